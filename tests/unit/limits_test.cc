// memory_limit, timeout_ms and cancellation: whose they are, and that every operator heeds them.
#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <string>
#include <thread>

#include "entable/entable.h"
#include "tests/unit/answers.h"

namespace entable::test {
namespace {

TEST(HostLimits, SqlCanTightenThemButNotLoosenThem) {
  World world({.memory_limit = 32 << 20, .timeout_ms = 60'000});
  for (const char* looser :
       {"SET memory_limit = '33MB'", "SET timeout_ms = 60001", "SET timeout_ms = 0"}) {
    EXPECT_EQ(world.query(looser).error().code, ErrorCode::not_allowed) << looser;
  }
  EXPECT_TRUE(world.query("SET memory_limit = '2MB'; SET timeout_ms = 50000"));
  EXPECT_EQ(world.query("SELECT i FROM range(500000)").error().code, ErrorCode::out_of_memory);

  EXPECT_TRUE(world.query("SET memory_limit = DEFAULT; SELECT i FROM range(500000)"));
  EXPECT_EQ(world.query("SELECT i FROM range(5000000)").error().code, ErrorCode::out_of_memory);
  EXPECT_EQ(world.snapshot().query("SET memory_limit = '1GB'").error().code,
            ErrorCode::not_allowed);
}

TEST(HostLimits, AResultCountsUntilItIsLetGo) {
  World world({.memory_limit = 16 << 20});
  const char* const big = "SELECT i FROM range(?)";
  std::optional<QueryResult> held = world.query(big, 1'000'000).value();
  EXPECT_EQ(world.query(big, 1'000'001).error().code, ErrorCode::out_of_memory);
  held.reset();
  EXPECT_EQ(world.query(big, 1'000'001).value().row_count(), 1'000'001U);
}

World WorldOfPoints(const Options& options = {}) {
  World world(options);
  world
      .query(
          "CREATE COMPONENT P (n BIGINT, x FLOAT, y FLOAT);"
          "INSERT INTO P SELECT i, i % 2, i % 3 FROM range(20000)")
      .value();
  return world;
}

void ExpectPointsWhole(World& world) {
  EXPECT_EQ(ErrorNameOf(world.check()), "no error");
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*), sum(n) FROM P")), "20000 | 199990000");
}

// Each would run for hours, so one that is not stopped hangs the test.
constexpr const char* kEndless[] = {
    "SELECT count(*) FROM range(1000000000000000)",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
    "SELECT repeat('a', 3000000) LIKE '%' || repeat('a_', 500000) || 'b%'",
    "SELECT count(*) FROM P a CROSS JOIN P b CROSS JOIN P c",
    "SELECT count(*) FROM P a JOIN P b USING (x) JOIN P c USING (x) WHERE a.n + b.n + c.n < 0",
    "SELECT count(*) FROM P a JOIN P b ON distance((a.x, a.y), (b.x, b.y)) < 9 "
    "JOIN P c ON distance((b.x, b.y), (c.x, c.y)) < 9",
    "SELECT max((SELECT max((SELECT c.n FROM P c WHERE c.n + a.n + b.n < 0 "
    "ORDER BY distance((b.x, b.y), (c.x, c.y)) LIMIT 1)) FROM P b)) FROM P a",
    "SELECT a.n FROM P a CROSS JOIN P b CROSS JOIN P c ORDER BY a.n + b.n + c.n LIMIT 1",
    "UPDATE P a SET n = count(*) FROM P b CROSS JOIN P c",
    "DELETE FROM P a WHERE EXISTS (SELECT 1 FROM range(1000000000000000) WHERE i + a.n < 0)",
    "INSERT INTO P (n) SELECT i FROM range(1000000000000000) WHERE i % 7 = i",
    "TICK 1000000000000000",
};

TEST(Stopping, ATimeoutEndsEveryOperatorAndKeepsTheWorld) {
  World world = WorldOfPoints();
  for (const char* sql : kEndless) {
    world.query("SET timeout_ms = 20").value();
    EXPECT_EQ(ErrorNameOf(world.query(sql)), "timeout") << sql;
    world.query("SET timeout_ms = DEFAULT").value();
  }
  ExpectPointsWhole(world);
}

TEST(Stopping, ATimeoutEndsABatchOfHugeTexts) {
  World world;
  world.query("CREATE SINGLETON S (t TEXT DEFAULT repeat('a', 30000000)); SET timeout_ms = 20")
      .value();
  for (const char* list : {"count(DISTINCT t)", "length(max(t))", "arg_min(i, t)"}) {
    EXPECT_EQ(ErrorNameOf(world.query(Cat({"SELECT ", list, " FROM S, range(4096)"}))), "timeout")
        << list;
  }
}

TEST(Stopping, ATimeoutEndsParsingAndPlanning) {
  World world;
  world.query("CREATE VIEW V0 AS SELECT 1 AS n").value();
  for (int i = 1; i <= 3; ++i) {
    const Lines parts(20, "SELECT n FROM V" + std::to_string(i - 1));
    world.query(Cat({"CREATE VIEW V", std::to_string(i), " AS ", Join(parts, " UNION ALL ")}))
        .value();
  }
  world.query("SET timeout_ms = 1").value();
  EXPECT_EQ(ErrorNameOf(world.prepare("SELECT 1 FROM V3 a, V3 b, V3 c, V3 d, V3 e")), "timeout");
  // Parsed to its end, it would be a syntax error.
  const std::string unfinished = "SELECT " + Join(Lines(2'000'000, "1"), ",") + " FROM";
  EXPECT_EQ(ErrorNameOf(world.query(unfinished)), "timeout");
  EXPECT_EQ(ErrorNameOf(world.run_script(unfinished)), "timeout");
}

TEST(Stopping, AnotherThreadCancelsEveryOperatorAndKeepsTheWorld) {
  World world = WorldOfPoints({.threads = 2});
  for (const char* sql : kEndless) {
    const std::jthread canceller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        world.cancel();
      }
    });
    EXPECT_EQ(ErrorNameOf(world.query(sql)), "cancelled") << sql;
  }
  ExpectPointsWhole(world);
}

TEST(Stopping, TheMemoryLimitEndsWhateverHoldsRows) {
  World world = WorldOfPoints({.memory_limit = 4 << 20});
  world.query("CREATE VIEW Many AS SELECT i FROM range(1000000000)").value();
  for (const char* sql : {
           "SELECT i FROM Many ORDER BY -i OFFSET 999999999",
           "SELECT count(DISTINCT i) FROM Many",
           "SELECT median(i) FROM Many",
           "SELECT length(string_agg(i::TEXT, ',')) FROM Many",
           "SELECT count(*) FROM Many a JOIN Many b USING (i)",
           "SELECT count(*) FROM Many a JOIN Many b ON distance((a.i, 0), (b.i, 0)) < 1",
           "SELECT count(*) FROM (SELECT i FROM Many EXCEPT SELECT i FROM Many)",
           "SELECT count(*) FROM P WHERE n NOT IN (SELECT i FROM Many)",
           "WITH RECURSIVE r(n) AS (SELECT n FROM P UNION SELECT n + 20000 FROM r) SELECT max(n) "
           "FROM r",
           "SELECT length(repeat('x', 500000000))",
           "SELECT 'a' LIKE repeat('%a', 500000)",
           "INSERT INTO P (n) SELECT i FROM Many",
       }) {
    EXPECT_EQ(ErrorNameOf(world.query(sql)), "out_of_memory") << sql;
  }
  ExpectPointsWhole(world);
}

TEST(Stopping, TheMemoryLimitCountsSyntaxAndPlans) {
  World world({.memory_limit = 2 << 20});
  const std::string long_list = Cat({"SELECT 0 IN (", Join(Lines(40'000, "1"), ","), ")"});
  EXPECT_EQ(ErrorNameOf(world.prepare(long_list)), "out_of_memory");

  world.query("CREATE VIEW V0 AS SELECT 1 AS n").value();
  std::string error = "no error";
  for (int i = 1; i < 16 && error == "no error"; ++i) {
    const std::string half = "SELECT n FROM V" + std::to_string(i - 1);
    error = ErrorNameOf(
        world.query(Cat({"CREATE VIEW V", std::to_string(i), " AS ", half, " UNION ALL ", half})));
  }
  EXPECT_EQ(error, "out_of_memory");
  EXPECT_EQ(AnswerOf(world.query("SELECT sum(n) FROM V5")), "32");
}

TEST(Stopping, TheMemoryLimitCountsTicksThatShareEveryPage) {
  World world({.memory_limit = 1 << 20});
  EXPECT_EQ(ErrorNameOf(world.query("SET history = 1000000; TICK 1000000")), "out_of_memory");
  EXPECT_EQ(ErrorNameOf(world.query("SET history = 0; TICK")), "no error");
}

TEST(Stopping, SpatialPairsAreNotHeld) {
  World world({.memory_limit = 4 << 20});
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*), max(a.i - b.i) FROM range(1500) a "
                                 "JOIN range(1500) b ON distance((a.i, 0), (b.i, 0)) < 2000")),
            "2250000 | 1499");
}

}  // namespace
}  // namespace entable::test
