// C++ functions as SQL functions.
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "tests/support/modes.h"
#include "tests/unit/host_support.h"

namespace entable::host_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

enum class Team : std::uint8_t { kRed, kBlue };

int Twice(int number) { return 2 * number; }

TEST(HostFunctions, TypesAreDeduced) {
  World world;
  world.create_function("twice", Twice).value();
  world.create_function("Half", [](float x) { return x / 2; }).value();
  world.create_function("rival", [](Team team) { return team == Team::kRed; }).value();
  world.create_function("slot", [](Entity id) { return id.slot(); }).value();
  world.create_function("huge", [](std::uint64_t n) { return ~n; }).value();
  world.create_function("yes", [](bool b) -> const char* { return b ? "yes" : nullptr; }).value();
  world.create_function("tail", [](std::string_view text) { return text.substr(1); }).value();
  world
      .create_function(
          "pad", [](const std::string& text, std::size_t n) { return text + std::string(n, '.'); })
      .value();
  world.create_function("owned", [held = std::make_unique<double>(0.5)] { return *held; }).value();

  EXPECT_EQ(Answer(world, "SELECT twice(i), HALF(i), half(0.5), rival(i) FROM range(2)"),
            "0 0 0.25 true, 2 0.5 0.25 false");
  EXPECT_EQ(Answer(world, "SELECT slot(#7), yes(true), yes(false), owned()"), "7 yes NULL 0.5");
  EXPECT_EQ(Answer(world, "SELECT tail(pad('ab', 14)), tail('xy')"), "b.............. y");
  EXPECT_THAT(Answer(world, "SELECT twice('1')"), StartsWith("type_mismatch"));
  EXPECT_THAT(Answer(world, "SELECT twice(1.5)"), StartsWith("type_mismatch"));
  EXPECT_THAT(Answer(world, "SELECT twice(1, 2)"), StartsWith("type_mismatch"));
  for (const char* sql :
       {"SELECT twice(3000000000)", "SELECT rival(256)", "SELECT pad('', -1)", "SELECT huge(1)"}) {
    EXPECT_THAT(Answer(world, sql), StartsWith("out_of_range")) << sql;
  }
  EXPECT_THAT(Answer(world, "SELECT tail('é')"), HasSubstr("not valid UTF-8"));
}

TEST(HostFunctions, OnlyOptionalParametersSeeNull) {
  World world;
  world.create_function("add", [](int a, std::optional<int> b) { return a + b.value_or(100); })
      .value();
  world.create_function("odd", [](int a) { return a % 2 == 1 ? std::optional(a) : std::nullopt; })
      .value();
  EXPECT_EQ(
      Answer(world, "SELECT add(a, b), odd(a) FROM (VALUES (1, 2), (2, NULL), (NULL, 3)) t(a, b)"),
      "3 1, 102 NULL, NULL NULL");
  EXPECT_EQ(Answer(world, "SELECT add(1, NULL), odd(NULL)"), "101 NULL");
}

TEST(HostFunctions, AreCalledForEachRowOnTheCallersThreadUnlessPure) {
  World world = test::MakeWorld(test::ModeNamed("threads"));
  Do(world, "CREATE COMPONENT N (n INT); INSERT INTO N SELECT i FROM range(1000)");
  std::atomic<int> calls = 0;
  std::atomic<bool> elsewhere = false;
  const auto note = [&, caller = std::this_thread::get_id()](int n) {
    ++calls;
    if (std::this_thread::get_id() != caller) elsewhere = true;
    return n;
  };
  world.create_function("f", note).value();
  for (const char* sql : {"SELECT sum(f(1)) FROM N", "SELECT n FROM N WHERE f(n) < 0",
                          "SELECT n FROM N ORDER BY f(n) LIMIT 1",
                          "SELECT count(*) FROM N GROUP BY f(n) % 2", "UPDATE N SET n = f(n)",
                          "SELECT count(*) FROM N a JOIN N b ON a.n = b.n AND f(a.n + b.n) >= 0"}) {
    calls = 0;
    for (int run = 0; run < 3; ++run) Do(world, sql);
    EXPECT_EQ(calls, 3000) << sql;
  }
  EXPECT_FALSE(elsewhere);

  calls = 0;
  Do(world, "SELECT CASE WHEN n < 10 THEN f(n) END FROM N");
  EXPECT_EQ(calls, 10);
  EXPECT_THAT(Answer(world, "CREATE COMPONENT C (n INT CHECK (f(n) > 0))"),
              StartsWith("invalid_statement"));

  world.create_function("f", note, {.pure = true}).value();
  calls = 0;
  for (int run = 0; run < 3; ++run) EXPECT_EQ(Answer(world, "SELECT sum(f(n)) FROM N"), "499500");
  EXPECT_EQ(calls, 1000);
  Do(world, "CREATE COMPONENT C (n INT CHECK (f(n) > 0))");
  EXPECT_THAT(Answer(world, "INSERT INTO C VALUES (0)"), StartsWith("constraint"));
}

TEST(HostFunctions, ReplacingOneReachesPlansResultsAndSystemsButNotForks) {
  World world;
  world.create_function("f", [](int n) { return n + 1; }, {.pure = true}).value();
  Do(world,
     "CREATE COMPONENT N (n INT); INSERT INTO N VALUES (0); CREATE SYSTEM s AS UPDATE N SET n = "
     "f(n); TICK");
  Statement sum = world.prepare("SELECT sum(f(n)) FROM N").value();
  for (int run = 0; run < 2; ++run) EXPECT_EQ(sum.run()->at(0, 0).as<int>(), 2);
  World snapshot = world.snapshot();

  world.create_function("F", [](int n) { return n + 10; }, {.pure = true, .help = "Adds."}).value();
  world.create_function("f", [](std::string_view text) { return text.size(); }).value();
  EXPECT_EQ(sum.run()->at(0, 0).as<int>(), 11);
  EXPECT_EQ(Answer(world, "TICK; SELECT n, f('abc') FROM N"), "11 3");
  EXPECT_EQ(Answer(world, "SELECT signature, help FROM sys.functions WHERE name = 'f'"),
            "f(INT) -> INT Adds., f(TEXT) -> BIGINT Adds.");
  world = World();
  EXPECT_EQ(Answer(snapshot, "SELECT f(n) FROM N"), "2");
}

TEST(HostFunctions, HideBuiltInOnesFromTheUserAlone) {
  World world;
  world.create_function("sqrt", [](double) { return -1.0; }).value();
  world.create_function("alive", [](int hp) { return hp > 0; }).value();
  EXPECT_EQ(Answer(world, "SELECT sqrt(4), distance((0, 0), (3, 4)), alive(5)"), "-1 5 true");
  for (const char* name : {"", "+", "is null", "$first", "9lives", "host.abs"}) {
    EXPECT_EQ(world.create_function(name, Twice).error().code, ErrorCode::invalid_argument) << name;
  }
}

TEST(HostFunctions, AnExceptionIsAnErrorAtTheCallAndUndoesTheStatement) {
  for (const test::Mode& mode : test::kModes) {
    World world = test::MakeWorld(mode);
    Do(world, "CREATE COMPONENT N (n INT); INSERT INTO N SELECT i FROM range(5000)");
    const auto risky = [](int n, int kind) {
      if (n != 4500) return n + 1;
      if (kind == 0) throw std::runtime_error("no mesh");
      if (kind == 1) throw Exception({ErrorCode::io, "no disk"});
      throw kind;
    };
    world.create_function("risky", risky, {.pure = true}).value();
    const Error error = world.query("UPDATE N SET n = risky(n, 0)").error();
    EXPECT_EQ(to_string(error.code), "host");
    EXPECT_EQ(error.message, "function risky failed: no mesh, at entity #4501");
    EXPECT_EQ(error.column, 18);
    EXPECT_THAT(Answer(world, "UPDATE N SET n = risky(n, 1)"), StartsWith("io"));
    EXPECT_THAT(Answer(world, "UPDATE N SET n = risky(n, 2)"), StartsWith("host"));
    EXPECT_EQ(Answer(world, "SELECT sum(n) FROM N"), "12497500");
  }
}

TEST(HostFunctions, CannotUseTheirOwnWorld) {
  World world = test::MakeWorld(test::ModeNamed("threads"));
  Do(world, "CREATE COMPONENT N (n INT); INSERT INTO N SELECT i FROM range(100)");
  Statement wipe = world.prepare("DELETE FROM N").value();
  const auto refused = [](const auto& result) {
    return !result && result.error().code == ErrorCode::misuse;
  };
  const auto fork_is_refused = [&] {
    try {
      world.fork();
    } catch (const Exception& exception) {
      return exception.error().code == ErrorCode::misuse;
    }
    return false;
  };
  const auto meddle = [&](int /*n*/) {
    return refused(world.query("DROP COMPONENT N")) && refused(wipe.run()) &&
           refused(world.prepare("SELECT 1")) && refused(world.run_script("SELECT 1")) &&
           refused(world.create_function("meddle", Twice)) && refused(world.detach("t")) &&
           fork_is_refused() && World().query("SELECT 1").has_value();
  };
  for (const bool pure : {false, true}) {
    world.create_function("meddle", meddle, {.pure = pure}).value();
    EXPECT_EQ(Answer(world, "SELECT count(*) FROM N WHERE meddle(n)"), "100");
  }
}

TEST(HostFunctions, MayCancelOrDestroyTheirWorld) {
  auto world = std::make_unique<World>();
  std::optional<Statement> statement;
  world->create_function("stop", [&] { return world->cancel(), 1; }).value();
  world->create_function("wreck", [&] { return world.reset(), statement.reset(), 1; }).value();
  EXPECT_THAT(Answer(*world, "SELECT sum(stop()) FROM range(1000)"), StartsWith("cancelled"));
  statement = world->prepare("SELECT sum(wreck()) FROM range(5000)").value();
  EXPECT_EQ(statement->run()->at(0, 0).as<int>(), 5000);
}

struct Fuse {
  int length = 0;
};
ENTABLE_COMPONENT(Fuse, length);

TEST(HostFunctions, MayDestroyTheirWorldFromACheckOfATypedWrite) {
  auto world = std::make_unique<World>();
  const auto burns = [&](int length) {
    if (length == 0) world.reset();
    return true;
  };
  world->create_function("burns", burns, {.pure = true}).value();
  world->query("CREATE COMPONENT Fuse (length INT CHECK (burns(length)))").value();
  const Entity id = world->spawn(Fuse{1});
  EXPECT_TRUE(world->set(id, Fuse{0}));
  EXPECT_EQ(world, nullptr);
}

TEST(HostFunctions, CannotReadWhatTheHostHasJustRead) {
  World world;
  const Entity id = world.spawn(Fuse{1});
  world.create_function("peek", [&] { return world.get<Fuse>(id)->length; }).value();
  EXPECT_EQ(world.get<Fuse>(id)->length, 1);
  EXPECT_THAT(Answer(world, "SELECT peek()"), StartsWith("misuse"));
}

}  // namespace
}  // namespace entable::host_test
