// Patches and recordings that are damaged, and subscriptions and observers from C++.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "entable/entable.h"
#include "tests/support/lines.h"
#include "tests/support/sample.h"
#include "tests/support/scratch_folder.h"

struct Rigid {
  std::int8_t layer = 0;
  std::optional<std::string> name;
  std::shared_ptr<int> body;
};
ENTABLE_COMPONENT(Rigid, layer, name, body);

namespace entable::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

World CountingWorld(const Options& options = {}) {
  World world(options);
  world
      .query(
          "CREATE COMPONENT N AS SELECT i AS n FROM range(9); CREATE SYSTEM up AS UPDATE N SET n = "
          "n + 1")
      .value();
  return world;
}

std::string WithBitFlipped(std::string bytes, std::size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
  return bytes;
}

TEST(Patch, IsRefusedIfDamagedOrForAnotherState) {
  World world = CountingWorld();
  World replica = world.fork();
  world.query("TICK").value();
  const std::string patch = world.diff(replica).value();
  for (std::size_t bit = 0; bit < 8 * patch.size(); ++bit) {
    EXPECT_EQ(replica.apply(WithBitFlipped(patch, bit)).error().code, ErrorCode::bad_file);
    EXPECT_EQ(replica.apply(patch.substr(0, bit / 8)).error().code, ErrorCode::bad_file);
  }
  EXPECT_THAT(replica.load(patch).error().message, HasSubstr("it is a patch"));
  EXPECT_THAT(replica.apply(world.save()->bytes).error().message, HasSubstr("not a patch"));
  for (const char* sql :
       {"UPDATE N SET n = 7 WHERE n = 3", "SET seed = 4", "CREATE VIEW v AS SELECT 1",
        "INSERT INTO N VALUES (-1); DELETE FROM N WHERE n = -1"}) {
    World other = replica.fork();
    other.query(sql).value();
    EXPECT_THAT(other.apply(patch).error().message, HasSubstr("another state")) << sql;
  }
  replica.query("SELECT random(); BEGIN; DELETE FROM N; ROLLBACK").value();
  EXPECT_TRUE(replica.apply(patch));
  EXPECT_THAT(replica.apply(patch).error().message,
              HasSubstr("was at tick 0, and this one is at tick 1"));
}

TEST(Patch, FeedsAReadOnlyWorldThatLacksTheHostsSystems) {
  World world = CountingWorld();
  world.add_system("own", [](World& running) { running.query("UPDATE N SET n = n * 2").value(); })
      .value();
  World viewer({.read_only = true});
  world.query("SET history = 2").value();
  viewer.load(world.save()->bytes).value();
  for (int tick = 0; tick < 3; ++tick) {
    const World before = world.snapshot();
    world.query("TICK").value();
    viewer.apply(world.diff(before).value()).value();
  }
  EXPECT_THAT(
      FormatRows(viewer.query("SELECT min(old_n), min(new_n) FROM changes(N, TICK 2)").value()),
      ElementsAre("6 | 14"));
  EXPECT_EQ(world.snapshot().apply(world.diff(world).value()).error().code, ErrorCode::not_allowed);
}

TEST(Patch, IsSmallForASmallChangeOfSchema) {
  World world;
  world.query("CREATE COMPONENT N AS SELECT random() AS x, random() AS y FROM range(20000)")
      .value();
  for (const char* sql :
       {"CREATE COMPONENT M", "ALTER COMPONENT N RENAME TO P", "ALTER COMPONENT P DROP x",
        "CREATE INDEX i ON P (y)", "CREATE VIEW v AS SELECT 1", "DELETE FROM P LIMIT 3"}) {
    World before = world.fork();
    world.query(sql).value();
    const std::string patch = world.diff(before).value();
    EXPECT_LT(patch.size(), 500) << sql;
    EXPECT_TRUE(before.apply(patch)) << sql;
  }
}

TEST(Patch, LeavesEachObjectWithItsEntity) {
  World world;
  std::vector<Entity> ids;
  for (int i = 0; i < 3; ++i) ids.push_back(world.spawn(Rigid{.body = std::make_shared<int>(i)}));
  const World before = world.snapshot();
  world.destroy(ids[0]).value();
  world.apply(before.diff(world).value()).value();
  EXPECT_EQ(world.get<Rigid>(ids[0])->body, nullptr);
  EXPECT_EQ(*world.get<Rigid>(ids[1])->body, 1);
  EXPECT_EQ(*world.get<Rigid>(ids[2])->body, 2);
}

TEST(Patch, OfAnEarlierReleaseStillApplies) {
  World world;
  world.load(ReadBytes(ENTABLE_TESTS "/saved/version2.entable")).value();
  EXPECT_EQ(world.checksum().value(), -7221459701205152993);
  world.apply(ReadBytes(ENTABLE_TESTS "/saved/version2.patch")).value();
  World recorded;
  recorded.load(ReadBytes(ENTABLE_TESTS "/saved/version2_recording.entable")).value();
  EXPECT_EQ(recorded.checksum().value(), world.checksum().value());
}

TEST(Recording, CutOrDamagedGivesAWholeEarlierMomentOrARefusal) {
  const ScratchFolder folder;
  World world = CountingWorld({.allow_files = true});
  world.query("RECORD TO 'run'").value();
  std::vector<std::int64_t> moments = {world.checksum().value()};
  for (const char* sql :
       {"TICK", "DELETE FROM N WHERE n = 4", "ALTER COMPONENT N ADD m INT", "TICK"}) {
    world.query(sql).value();
    moments.push_back(world.checksum().value());
  }
  world.query("RECORD OFF").value();
  const std::string bytes = ReadBytes("run");
  // -1 for a refusal.
  const auto moment_of = [&](std::string_view damaged, bool warns) -> std::ptrdiff_t {
    World loaded;
    const auto warnings = loaded.load(damaged);
    EXPECT_TRUE(warnings ? !warns || !warnings->empty()
                         : warnings.error().code == ErrorCode::bad_file);
    return warnings ? std::ranges::find(moments, loaded.checksum().value()) - moments.begin() : -1;
  };
  std::vector<std::ptrdiff_t> by_length;
  for (std::size_t size = 0; size <= bytes.size(); ++size)
    by_length.push_back(moment_of(bytes.substr(0, size), false));
  EXPECT_TRUE(std::ranges::is_sorted(by_length));
  EXPECT_THAT(std::set(by_length.begin(), by_length.end()), ElementsAre(-1, 0, 1, 2, 3, 4));
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit)
    ASSERT_EQ(moment_of(WithBitFlipped(bytes, bit), true), by_length[bit / 8]) << bit;
}

TEST(Recording, IsNotReplayedFromItsStartToFindATick) {
  const ScratchFolder folder;
  for (const std::uint32_t threads : {1U, 2U}) {
    CountingWorld({.allow_files = true, .threads = threads})
        .query("RECORD TO 'run'; TICK 1000")
        .value();
    std::string bytes = ReadBytes("run");
    bytes[100] ^= 1;
    std::ofstream("run", std::ios::binary) << bytes;
    World world({.allow_files = true});
    EXPECT_EQ(world.query("LOAD 'run' AT TICK 3").error().code, ErrorCode::bad_file);
    EXPECT_EQ(world.query("LOAD 'run' AT TICK 900; SELECT min(n) FROM N")->at(0, 0),
              Value(std::int64_t{900}));
  }
}

TEST(Subscription, SaysWhetherItIsIncremental) {
  World world = CountingWorld();
  world.query("CREATE INDEX i ON N (n)").value();
  const auto is_incremental = [&](const char* sql) {
    return world.subscribe(sql, [](auto&, auto&) {})->is_incremental();
  };
  for (const char* sql : {"SELECT entity FROM N WHERE n < 3",
                          "SELECT n * 2 AS m FROM (SELECT * FROM N) WHERE n > current_tick()",
                          "SELECT n % 2, count(*), avg(n) FROM N GROUP BY 1 HAVING sum(n) > 1",
                          "SELECT DISTINCT n FROM N"}) {
    EXPECT_TRUE(is_incremental(sql)) << sql;
  }
  for (const char* sql :
       {"SELECT max(n) FROM N", "SELECT n FROM N ORDER BY n LIMIT 1", "SELECT random() FROM N",
        "SELECT * FROM N a JOIN N b USING (n)", "SELECT checksum()"}) {
    EXPECT_FALSE(is_incremental(sql)) << sql;
  }
}

TEST(Subscription, ComputesOnlyTheRowsThatChange) {
  World world;
  std::size_t calls = 0;
  world.create_function("seen", [&](std::int64_t n) { return ++calls, n; }, {.pure = true}).value();
  world.query("CREATE COMPONENT N AS SELECT i AS n FROM range(20000)").value();
  std::int64_t total = 0;
  const Subscription subscription = world
                                        .subscribe("SELECT sum(seen(n)) FROM N",
                                                   [&](const QueryResult& entered, auto&) {
                                                     total = entered.at(0, 0).as<std::int64_t>();
                                                   })
                                        .value();
  const auto calls_for = [&](const char* sql) {
    calls = 0;
    world.query(sql).value();
    EXPECT_EQ(Value(total), world.query("SELECT sum(n) FROM N")->at(0, 0));
    return calls;
  };
  constexpr const char* kOneWrite = "UPDATE N SET n = n + 1 WHERE entity = #5";
  EXPECT_EQ(calls_for(kOneWrite), 1);
  // Bulk changes make it run its query for a while.
  for (int i = 0; i < 3; ++i) calls_for("UPDATE N SET n = n + 1");
  EXPECT_EQ(calls_for(kOneWrite), 20000);
  for (int i = 0; i < 70; ++i) calls_for(kOneWrite);
  EXPECT_EQ(calls_for(kOneWrite), 1);
}

TEST(Subscription, TakesTermsOutOfAFloatSumWithoutATrace) {
  World world;
  world.query("CREATE COMPONENT N (x DOUBLE); INSERT INTO N VALUES (0.1)").value();
  Lines sums;
  const Subscription subscription =
      world
          .subscribe("SELECT sum(x) FROM N", [&](const QueryResult& entered,
                                                 auto&) { sums.push_back(FormatRows(entered)[0]); })
          .value();
  for (const char* term : {"1e20", "1.7e308", "'nan'::DOUBLE", "'-inf'::DOUBLE"})
    world
        .query(
            Cat({"INSERT INTO N VALUES (", term, "), (", term, "); DELETE FROM N WHERE x <> 0.1"}))
        .value();
  EXPECT_THAT(sums, ElementsAre("0.1", "2e+20", "0.1", "Infinity", "0.1", "NaN", "0.1", "-Infinity",
                                "0.1"));
}

TEST(Observer, HandsOverALostValueAtOnceAndLetsItGo) {
  World world;
  const Entity old = world.spawn(Rigid{1});
  Lines told;
  const auto tell = [&](const char* what) {
    return [&told, what](Entity id, const Rigid& rigid) {
      told.push_back(Cat(
          {what, to_string(id), " ", rigid.name.value_or("-"), rigid.body ? " with a body" : ""}));
    };
  };
  const Subscription observer = world.observe<Rigid>(tell("gained "), tell("lost ")).value();
  auto body = std::make_shared<int>();
  const std::weak_ptr<int> watched = body;
  const Entity id = world.spawn(Rigid{2, "crate", std::move(body)});
  world
      .query(
          "CREATE COMPONENT Tag; UPDATE Rigid ADD Tag SET name = name || ', which has a long name'")
      .value();
  world.query("BEGIN; DELETE FROM {Rigid}; ROLLBACK").value();
  world.destroy(id).value();
  EXPECT_TRUE(watched.expired());
  EXPECT_THAT(std::exchange(told, {}),
              ElementsAre("gained #2 crate with a body",
                          "lost #2 crate, which has a long name with a body"));

  const World before = world.snapshot();
  const std::string saved = world.save()->bytes;
  world.query("SNAPSHOT s; DROP COMPONENT Rigid; RESTORE s").value();
  world.remove<Rigid>(old).value();
  world.apply(before.diff(world).value()).value();
  world.load(World().save()->bytes).value();
  world.load(saved).value();
  EXPECT_EQ(Join(told, ", "),
            "lost #1 -, gained #1 -, lost #1 -, gained #1 -, lost #1 -, gained #1 -");
  EXPECT_TRUE(observer.status());
}

TEST(Observer, MayComeBeforeItsComponentAndOutlastsAFailure) {
  World world;
  int gains = 0;
  const Subscription observer = world
                                    .observe<Rigid>(
                                        [&](Entity, const Rigid&) {
                                          if (++gains == 1) throw std::runtime_error("no room");
                                        },
                                        nullptr)
                                    .value();
  world.declare<Rigid>().value();
  world.query("INSERT INTO Rigid (layer) VALUES (1), (2); ").value();
  EXPECT_EQ(gains, 2);
  EXPECT_THAT(observer.status().error().message, HasSubstr("no room"));
  world.query("DELETE FROM Rigid").value();
  EXPECT_TRUE(observer.status());
  EXPECT_EQ(world.observe("Rigd", [](auto&, auto&) {}).error().code, ErrorCode::unknown_name);
}

}  // namespace
}  // namespace entable::test
