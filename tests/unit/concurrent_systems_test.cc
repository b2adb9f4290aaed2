// Neighbouring systems run together, and nothing but the time shows it.
#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <random>
#include <string>

#include "engine/api/world_access.h"
#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

// How many times the second tick of these systems asks for another thread. Each has too few rows to
// ask for itself.
int RequestsOfTick(const std::string& first, const std::string& second) {
  int requests = 0;
  World world({.threads = 2, .submit_task = [&](const std::function<void()>&) { ++requests; }});
  world
      .query(Cat({R"(CREATE COMPONENT A (a FLOAT DEFAULT 1, b FLOAT DEFAULT 2, c FLOAT DEFAULT 3);
                     INSERT INTO A (a) SELECT 1 FROM range(120000); CREATE SYSTEM one AS UPDATE A SET )",
                  first, "; CREATE SYSTEM two AS UPDATE A SET ", second, "; TICK"}))
      .value();
  requests = 0;
  world.query("TICK").value();
  return requests;
}

TEST(SystemsOnThreads, ShareThemUnlessOneReadsOtherRowsThatTheOtherWrites) {
  EXPECT_EQ(RequestsOfTick("a = a + c", "b = b + c"), 1);
  EXPECT_EQ(RequestsOfTick("a = a + c", "b = b + a"), 1);
  EXPECT_EQ(RequestsOfTick("a = b", "a = c"), 1);
  EXPECT_EQ(RequestsOfTick("a = a + c", "b = b + #1->A.a"), 0);
}

constexpr const char* kSystemsWorld = R"(
    CREATE SINGLETON Clock (dt FLOAT DEFAULT 0.5);
    CREATE COMPONENT F (f0 FLOAT, f1 FLOAT, f2 FLOAT, f3 FLOAT NOT NULL);
    CREATE COMPONENT N (n0 INT, n1 INT, n2 INT, n3 INT);
    CREATE COMPONENT Aim (who ENTITY);
    CREATE COMPONENT Seen (s INT) TRACKED;
    CREATE COMPONENT Flag STORAGE SPARSE;
    INSERT INTO {F, N} SELECT i, 1, 2, 3, i, i % 3, 5, 7 FROM range(20);
    INSERT INTO {F, Seen} SELECT i, 4, 5, 6, 0 FROM range(9);
    INSERT INTO {F, N, Aim} SELECT 1, f0, 1, 1, 2, 3, 4, 5, entity FROM F LIMIT 25;
    UPDATE N ADD Flag WHERE n0 % 2 = 0)";

// Each ? is a digit from 0 to 3.
constexpr auto kSystemShapes = std::to_array<std::string_view>({
    "AS UPDATE F SET f? = f? + Clock.dt",
    "AS UPDATE F SET f? = f? / 2 WHERE f? > ?",
    "EVERY 2 TICKS AS UPDATE {F, NOT N} SET f? = ?",
    "AS UPDATE N SET n? = n? + ?",
    "AS UPDATE N SET n? = n? * 4? WHERE n? > 2",
    "AS UPDATE N SET n? = n? * 100? + ?",
    "AS UPDATE {N, NOT Aim} SET n? = least(n? + n?, 5?000)",
    "AS UPDATE F SET f? = f? + #3->F.f?",
    "AS UPDATE N SET n? = 1? / (current_tick() - 5 - ?)",
    "AS UPDATE {N, Flag} SET n? = ?",
    "AS UPDATE {F, Aim} SET f? = who->F.f? + 1",
    "AS UPDATE F SET f? = nullif(current_tick(), 6 + ?)",
    "AS UPDATE {F, Seen} SET s = s + 1 WHERE f? > 4",
    "AS UPDATE {N, CHANGED Seen} SET n? = s",
    "AS UPDATE F SET f? = random()",
    "AS UPDATE Clock SET dt = dt + 1",
    "WHEN (SELECT max(n?) FROM N) > 20 AS UPDATE F SET f? = 0",
});

std::string StateAfter(World& world, const std::string& sql) {
  const Result<QueryResult> result = world.query(sql);
  return Cat({result ? std::to_string(result->changed()) : result.error().describe(), "\n",
              Join(FormatRows(*world.query("SELECT name, runs, rows FROM sys.systems")), "\n"),
              "\n", world.save()->bytes});
}

TEST(SystemsOnThreads, GiveTheWorldAndTheErrorsOfOneAfterAnother) {
  constexpr auto kSteps = std::to_array<const char*>(
      {"TICK 2", "TICK", "TICK 2", "SNAPSHOT s; TICK; DROP SNAPSHOT s", "SET history = 1; TICK",
       "SET history = 0; TICK", "BEGIN; TICK 2; COMMIT"});
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::string script = kSystemsWorld;
    for (int system = 0; system < 7; ++system) {
      script += Cat({";\nCREATE SYSTEM s", std::to_string(system), " "});
      for (const char letter : kSystemShapes[random() % kSystemShapes.size()])
        script += letter == '?' ? static_cast<char>('0' + random() % 4) : letter;
    }
    World alone =
        internal::WorldAccess::Make({}, {.page_shift = 2, .fusing = internal::Fusing::kNever});
    World together = internal::WorldAccess::Make({.threads = 1 + seed % 3},
                                                 {.page_shift = 2, .eager = seed % 5 != 0});
    for (int step = 0; step < 8; ++step) {
      const std::string sql = step == 0 ? script : kSteps[random() % kSteps.size()];
      if (step > 0) script += ";\n" + sql;
      const std::string expected = StateAfter(alone, sql);
      ASSERT_TRUE(step > 0 || expected.starts_with("0\n")) << expected;
      ASSERT_TRUE(StateAfter(together, sql) == expected) << script;
    }
    EXPECT_TRUE(together.check());
  }
}

TEST(TickResults, StayAsTheyWereWhileTheyAreHeld) {
  World world;
  world
      .query("CREATE COMPONENT C (n INT); CREATE SYSTEM double_up AS INSERT INTO C SELECT n FROM C")
      .value();
  const QueryResult first = world.query("INSERT INTO C VALUES (1); TICK").value();
  EXPECT_EQ(world.query("TICK")->changed(), 2U);
  EXPECT_EQ(world.query("TICK")->changed(), 4U);
  EXPECT_EQ(first.changed(), 1U);
}

TEST(SystemStatistics, AreKeptByForksAndSnapshots) {
  World world;
  world.query("CREATE SYSTEM idle AS SELECT 1; TICK 3").value();
  World fork = world.fork();
  EXPECT_EQ(fork.query("TICK; SELECT runs FROM sys.systems")->at(0, 0).as<int>(), 4);
  EXPECT_EQ(world.snapshot().query("SELECT runs FROM sys.systems")->at(0, 0).as<int>(), 3);
}

}  // namespace
}  // namespace entable::test
