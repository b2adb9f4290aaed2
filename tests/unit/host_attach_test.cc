// Tables over the host's own memory.
#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/modes.h"
#include "tests/unit/host_support.h"

namespace entable::host_test {
namespace {

struct Ship {
  std::string name;
  float x = 0;
  std::uint8_t crew = 0;
  std::optional<Entity> owner;
  std::shared_ptr<int> cargo;
};

std::vector<AttachedColumn> ColumnsOf(const std::vector<Ship>& ships) {
  return {{"name", &ships, &Ship::name},
          {"x", &ships, &Ship::x},
          {"crew", &ships, &Ship::crew},
          {"owner", &ships, &Ship::owner},
          {"cargo", &ships, &Ship::cargo}};
}

TEST(AttachedTables, ShowStructsAsTheyAreNow) {
  for (const test::Mode& mode : test::kModes) {
    World world = test::MakeWorld(mode);
    std::vector<Ship> ships;
    world.attach("Ships", ColumnsOf(ships)).value();
    Statement total = world.prepare("SELECT count(*), sum(x) FROM ships").value();
    EXPECT_EQ(total.run()->at(0, 0).as<int>(), 0);

    Do(world, "CREATE COMPONENT Player (nick TEXT); INSERT INTO Player VALUES ('ann')");
    const auto cargo = std::make_shared<int>(7);
    ships = {{"a rather long name", 1.5, 200, Entity(1, 0), cargo}, {"b", 2}};
    EXPECT_EQ(Answer(world, "SELECT * FROM ships"),
              "a rather long name 1.5 200 #1 <object>, b 2 0 NULL NULL");
    EXPECT_EQ(Answer(world,
                     "SELECT s.x, nick, owner->Player.nick FROM ships s JOIN Player p ON p.entity "
                     "= s.owner"),
              "1.5 ann ann");
    EXPECT_EQ(cargo.use_count(), 2);

    ships.resize(10'000, {"c", 1});
    for (int run = 0; run < 3; ++run) {
      ships[9999].x = static_cast<float>(run);
      EXPECT_EQ(total.run()->at(0, 1).as<double>(), 10'000.5 + run);
    }
    EXPECT_EQ(
        Answer(world,
               "SELECT name, count(*) FROM ships WHERE x > 1 GROUP BY 1 ORDER BY 1 DESC LIMIT 2"),
        "c 1, b 1");
  }
}

TEST(AttachedTables, TakeArraysOfFieldsAndAnyRandomAccessRange) {
  World world = test::MakeWorld(test::ModeNamed("threads"));
  std::vector<std::int64_t> ids(10'001);
  std::iota(ids.begin(), ids.end(), 0);
  const std::deque<double> paged(ids.begin(), ids.end());
  const std::vector<bool> bits(ids.size(), true);
  const std::vector<float> padded(ids.size() + 1, 2);
  world
      .attach("t", {{"id", &ids},
                    {"paged", &paged},
                    {"bit", &bits},
                    {"x", [&] { return std::span(padded).subspan(1); }}})
      .value();
  EXPECT_EQ(Answer(world, "SELECT sum(id), sum(x * x), max(id + 1) FROM t"),
            "50005000 40004 10001");
  EXPECT_EQ(Answer(world, "SELECT count(*) FROM t WHERE bit AND paged = id"), "10001");
  EXPECT_EQ(Answer(world, "CREATE COMPONENT C AS SELECT id FROM t; SELECT sum(id) FROM C"),
            "50005000");

  ids.pop_back();
  EXPECT_EQ(
      Answer(world, "SELECT id FROM t"),
      "invalid_argument: the columns of t differ in length: id has 10000 rows and paged has 10001");
}

TEST(AttachedTables, LendArraysWithoutCopying) {
  World world;
  std::array<int, 3> numbers = {1, 2, 3};
  world.attach("t", {{"n", &numbers}}).value();
  // Only a batch that is the array itself could show this write.
  world.create_function("poke", [&] { return numbers[2] = 30, true; }).value();
  EXPECT_EQ(Answer(world, "SELECT n FROM t WHERE poke()"), "1, 2, 30");
}

TEST(AttachedTables, GatherOnlyWhatIsRead) {
  World world;
  const std::vector<int> numbers(100'000, 1);
  int located = 0;
  int gathered = 0;
  const auto locate = [&] { return ++located, std::span(numbers); };
  world.attach("t", {{"n", &numbers}, {"dear", locate, [&](int n) { return ++gathered, n; }}})
      .value();
  EXPECT_EQ(Answer(world, "SELECT sum((SELECT sum(n + i) FROM t)) FROM range(3)"), "600000");
  EXPECT_EQ(located, 1);
  EXPECT_EQ(gathered, 0);
  EXPECT_EQ(Answer(world, "SELECT dear FROM t LIMIT 1"), "1");
  EXPECT_LE(gathered, 4096);
}

TEST(AttachedTables, AreReadOnly) {
  World world;
  const std::vector<Ship> ships(1);
  world.attach("ships", ColumnsOf(ships)).value();
  for (const char* sql : {"INSERT INTO ships (x) VALUES (1)", "UPDATE ships SET x = 1",
                          "DELETE FROM ships", "SELECT * FROM {ships}"}) {
    EXPECT_THAT(Answer(world, sql), testing::HasSubstr("ships is a read-only table")) << sql;
  }
  EXPECT_THAT(Answer(world, "CREATE COMPONENT Ships"), testing::StartsWith("duplicate_name"));
}

TEST(AttachedTables, DetachingEndsAllUse) {
  World world;
  const auto numbers = std::make_shared<std::vector<int>>(3, 1);
  world.attach("t", {{"n", [numbers] { return std::span(*numbers); }}}).value();
  Do(world,
     "CREATE SINGLETON S (n BIGINT); CREATE SYSTEM s AS UPDATE S SET n = (SELECT sum(n) FROM t); "
     "TICK");
  Statement sum = world.prepare("SELECT sum(n) FROM t").value();
  EXPECT_EQ(sum.run()->at(0, 0).as<int>(), 3);
  EXPECT_EQ(world.fork().query("SELECT * FROM t").error().code, ErrorCode::unknown_name);

  world.detach("T").value();
  EXPECT_EQ(numbers.use_count(), 1);
  EXPECT_EQ(sum.run().error().code, ErrorCode::unknown_name);
  EXPECT_EQ(world.query("TICK").error().code, ErrorCode::unknown_name);
  EXPECT_EQ(world.detach("t").error().code, ErrorCode::unknown_name);

  const std::array others = {5, 6};
  world.attach("t", {{"n", &others}}).value();
  EXPECT_EQ(sum.run()->at(0, 0).as<int>(), 11);
  EXPECT_EQ(Answer(world, "TICK; SELECT S.n"), "11");
}

TEST(AttachedTables, BadOnesAreErrors) {
  World world;
  const std::vector<std::string> texts = {"\xFF"};
  Do(world, "CREATE COMPONENT C");
  EXPECT_EQ(world.attach("c", {{"a", &texts}}).error().code, ErrorCode::duplicate_name);
  EXPECT_EQ(world.attach("", {{"a", &texts}}).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(world.attach("t", {}).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(world.attach("t", {{"a", &texts}, {"A", &texts}}).error().code,
            ErrorCode::duplicate_name);

  const auto meddle = [&](const std::string&) { return world.detach("t").value(), 1; };
  const auto fail = [](const std::string&) -> int { throw std::runtime_error("gone"); };
  world.attach("t", {{"a", &texts}, {"b", &texts, meddle}, {"c", &texts, fail}}).value();
  EXPECT_EQ(world.attach("t", {{"a", &texts}}).error().code, ErrorCode::duplicate_name);
  EXPECT_THAT(Answer(world, "SELECT a FROM t"), testing::HasSubstr("not valid UTF-8"));
  EXPECT_THAT(Answer(world, "SELECT b FROM t"), testing::StartsWith("misuse"));
  EXPECT_EQ(Answer(world, "SELECT c FROM t"), "host: reading t.c failed: gone");

  const std::vector<int>* nowhere = nullptr;
  world.attach("u", {{"a", nowhere}}).value();
  EXPECT_THAT(Answer(world, "SELECT a FROM u"), testing::StartsWith("invalid_argument"));
}

}  // namespace
}  // namespace entable::host_test
