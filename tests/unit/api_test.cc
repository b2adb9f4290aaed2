#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

template <typename T>
std::string ErrorNameOf(const Result<T>& result) {
  return result ? "no error" : std::string(to_string(result.error().code));
}

std::string AnswerOf(const Result<QueryResult>& result) {
  return result ? Join(FormatRows(*result), "; ") : result.error().describe();
}

World WorldWithHealth() {
  World world;
  world.query("CREATE COMPONENT Health (hp INT); INSERT INTO Health VALUES (10), (20), (30)")
      .value();
  return world;
}

TEST(Parameters, ComeInThreeForms) {
  World world;
  EXPECT_EQ(AnswerOf(world.query("SELECT ? - ?", 5, 3)), "2");
  EXPECT_EQ(AnswerOf(world.query("SELECT $2 - $1, $2", 5, 3)), "-2 | 3");
  EXPECT_EQ(AnswerOf(world.query("SELECT :b - :a, :b", 5, 3)), "2 | 5");
}

TEST(Parameters, MayBeGivenByName) {
  World world;
  EXPECT_EQ(AnswerOf(world.query("SELECT :b - :a", NamedValues{{"a", 5}, {"b", 3}})), "-2");
  EXPECT_EQ(AnswerOf(world.query("SELECT $2 - $1", NamedValues{{"1", 5}, {"2", 3}})), "-2");
  EXPECT_EQ(AnswerOf(world.query("SELECT ? - ?", NamedValues{{"1", 5}, {"2", 3}})), "2");
}

TEST(Parameters, KeepTheirValues) {
  World world;
  const std::vector<Value> values = {
      true,          7,      std::numeric_limits<std::int64_t>::max(), 0.1F, 0.1, "it's; -- text",
      Entity(12, 3), Value()};
  Statement echo = world.prepare("SELECT ?").value();
  for (const Value& value : values) EXPECT_EQ(AnswerOf(echo.run(value)), to_string(value));
}

TEST(Parameters, MustAllBeGiven) {
  World world;
  Statement sum = world.prepare("SELECT :first + :second").value();
  EXPECT_EQ(ErrorNameOf(sum.run()), "invalid_argument");
  EXPECT_EQ(ErrorNameOf(sum.run(1)), "invalid_argument");
  EXPECT_EQ(ErrorNameOf(sum.run(1, 2, 3)), "invalid_argument");
  const Result<QueryResult> missing = sum.run(NamedValues{{"first", 1}});
  ASSERT_EQ(ErrorNameOf(missing), "invalid_argument");
  EXPECT_NE(missing.error().message.find("second"), std::string::npos);
  EXPECT_EQ(AnswerOf(sum.run(1, 2)), "3");
}

TEST(Parameters, MayChangeTypeButTextIsNeverANumber) {
  World world = WorldWithHealth();
  Statement count = world.prepare("SELECT count(*) FROM Health WHERE hp >= ?").value();
  EXPECT_EQ(AnswerOf(count.run(20)), "2");
  EXPECT_EQ(ErrorNameOf(count.run("20")), "type_mismatch");
  EXPECT_EQ(AnswerOf(count.run(20.5)), "1");
  EXPECT_EQ(AnswerOf(count.run(std::nullopt)), "0");
  EXPECT_EQ(AnswerOf(count.run(std::int64_t{-5'000'000'000})), "3");
}

TEST(Parameters, NameAnEntityByIdOrByText) {
  World world = WorldWithHealth();
  Statement lookup = world.prepare("SELECT hp FROM Health WHERE entity = ?").value();
  EXPECT_EQ(AnswerOf(lookup.run(Entity(2, 0))), "20");
  EXPECT_EQ(AnswerOf(lookup.run("#3")), "30");
  EXPECT_EQ(AnswerOf(lookup.run(Entity(2, 1))), "");
  EXPECT_EQ(AnswerOf(lookup.run(Entity())), "");
  EXPECT_EQ(AnswerOf(lookup.run(Entity(4'000'000'000, 0))), "");
  EXPECT_EQ(ErrorNameOf(lookup.run("three")), "invalid_cast");
}

TEST(Results, ConvertToTuples) {
  World world = WorldWithHealth();
  std::vector<std::pair<Entity, std::optional<int>>> rows;
  const QueryResult result =
      world.query("SELECT entity, nullif(hp, 20) AS hp FROM Health WHERE hp < 30").value();
  for (auto [id, hp] : result.rows<Entity, std::optional<int>>()) rows.emplace_back(id, hp);
  EXPECT_EQ(rows, (decltype(rows){{Entity(1, 0), 10}, {Entity(2, 0), std::nullopt}}));
  EXPECT_THROW(result.at(2, 0), Exception);
  EXPECT_THROW(result.at(0, 2), Exception);
  EXPECT_THROW(result.at(0, 1).as<std::string>(), Exception);
}

TEST(Results, OutliveWritesAndTheWorld) {
  const std::string text(100, 'x');
  QueryResult result;
  {
    World world;
    world.query("CREATE COMPONENT Note (n INT, body TEXT)").value();
    world.query("INSERT INTO Note VALUES (1, ?)", text).value();
    result = world.query("SELECT n, body FROM Note").value();
    world.query("UPDATE Note SET n = n + 1, body = 'short'").value();
  }
  EXPECT_EQ(AnswerOf(result), "1 | " + text);
}

TEST(Statements, FailOnceTheirWorldHasGone) {
  std::optional<World> world = WorldWithHealth();
  Statement count = world->prepare("SELECT count(*) FROM Health").value();
  EXPECT_EQ(AnswerOf(count.run()), "3");
  world.reset();
  EXPECT_EQ(ErrorNameOf(count.run()), "misuse");
}

TEST(Statements, FollowTheirWorldWhenItMoves) {
  World first = WorldWithHealth();
  Statement count = first.prepare("SELECT count(*) FROM Health").value();
  World second = std::move(first);
  second.query("INSERT INTO Health VALUES (40)").value();
  EXPECT_EQ(AnswerOf(count.run()), "4");
  second = WorldWithHealth();
  EXPECT_EQ(ErrorNameOf(count.run()), "misuse");
}

TEST(Statements, SeeLaterSchemas) {
  World world = WorldWithHealth();
  Statement all = world.prepare("SELECT * FROM Health").value();
  world.query("DROP COMPONENT Health").value();
  EXPECT_EQ(ErrorNameOf(all.run()), "unknown_name");
  world.query("CREATE COMPONENT Health (a TEXT, b INT); INSERT INTO Health VALUES ('x', 1)")
      .value();
  EXPECT_EQ(AnswerOf(all.run()), "x | 1");
}

TEST(Statements, AreCheckedWhenPrepared) {
  World world = WorldWithHealth();
  EXPECT_EQ(ErrorNameOf(world.prepare("SELECT mana FROM Health")), "unknown_name");
  EXPECT_EQ(ErrorNameOf(world.prepare("SELECT 1 +")), "syntax");
  EXPECT_FALSE(world.prepare("SELECT 1; SELECT 2"));
}

TEST(Worlds, AnswerWithAnErrorOnceMovedFrom) {
  World world;
  const World other = std::move(world);
  // NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  EXPECT_EQ(ErrorNameOf(world.query("SELECT 1")), "misuse");
  EXPECT_EQ(ErrorNameOf(world.prepare("SELECT 1")), "misuse");
  EXPECT_EQ(ErrorNameOf(world.run_script("SELECT 1")), "misuse");
  world.cancel();
  // NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
}

TEST(Worlds, ReadNoFilesUnlessAllowed) {
  World world = WorldWithHealth();
  EXPECT_EQ(ErrorNameOf(world.query("SELECT * FROM 'ships.csv'")), "not_allowed");
  EXPECT_EQ(ErrorNameOf(world.query("COPY Health FROM 'ships.csv'")), "not_allowed");
}

TEST(Worlds, RunNothingOfAQueryWithASyntaxError) {
  World world = WorldWithHealth();
  EXPECT_EQ(ErrorNameOf(world.query("DELETE FROM Health; SELEC 1")), "syntax");
  EXPECT_EQ(AnswerOf(world.query("SELECT 1; SELECT count(*) FROM Health")), "3");
}

TEST(Worlds, RunAScriptUpToItsFirstError) {
  World world;
  Lines answers;
  const Result<void> outcome =
      world.run_script("SELECT 1;\nSELECT 2;\nSELECT 'é', nothing_here;\nSELECT 4;",
                       [&](const QueryResult& result) { answers.push_back(AnswerOf(result)); });
  EXPECT_EQ(answers, (Lines{"1", "2"}));
  ASSERT_EQ(ErrorNameOf(outcome), "unknown_name");
  EXPECT_EQ(outcome.error().line, 3U);
  EXPECT_EQ(outcome.error().column, 13U);
  EXPECT_EQ(outcome.error().offset, 33U);
  EXPECT_EQ(outcome.error().length, 12U);
}

TEST(Cancel, StopsAStatementFromAnotherThreadAndKeepsTheWorld) {
  World world = WorldWithHealth();
  std::atomic<bool> finished = false;
  std::thread canceller([&] {
    while (!finished) {
      world.cancel();
      std::this_thread::yield();
    }
  });
  const Result<QueryResult> result =
      world.query("INSERT INTO Health SELECT i FROM range(1000000000000000) WHERE i % 7 = i");
  finished = true;
  canceller.join();
  EXPECT_EQ(ErrorNameOf(result), "cancelled");
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM Health")), "3");
}

TEST(Cancel, DoesNothingBetweenStatements) {
  World world;
  world.cancel();
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM range(100000)")), "100000");
}

TEST(Scale, CascadeOfAMillion) {
  World world;
  world
      .query(R"(
    CREATE COMPONENT Link (previous ENTITY ON DELETE CASCADE);
    INSERT INTO Link SELECT NULL FROM range(1000000);
    UPDATE Link SET previous = CAST('#' || CAST(CAST(substr(CAST(entity AS TEXT), 2) AS INT) - 1
                                                AS TEXT) AS ENTITY)
    WHERE entity > #1)")
      .value();
  EXPECT_EQ(AnswerOf(world.query("DELETE FROM Link WHERE entity = #2; SELECT entity FROM {}")),
            "#1");
}

TEST(Scale, ValuesOfAHundredThousandRows) {
  World world = WorldWithHealth();
  Lines rows;
  for (int i = 0; i < 100'000; ++i) rows.push_back(Cat({"(", std::to_string(i), ")"}));
  EXPECT_EQ(world.query("INSERT INTO Health VALUES " + Join(rows, ",")).value().changed(),
            100'000U);
  EXPECT_EQ(AnswerOf(world.query("SELECT sum(hp) FROM Health")), "4999950060");
}

TEST(Scale, InListOfFiftyThousand) {
  World world;
  Lines evens;
  for (int i = 0; i < 50'000; ++i) evens.push_back(std::to_string(2 * i));
  EXPECT_EQ(AnswerOf(world.query(
                Cat({"SELECT count(*) FROM range(200000) WHERE i IN (", Join(evens, ","), ")"}))),
            "50000");
}

TEST(Scale, FiveThousandComponents) {
  World world;
  for (int i = 0; i < 5000; ++i) {
    const std::string n = std::to_string(i);
    world.query(Cat({"CREATE COMPONENT C", n, " (v INT); INSERT INTO C", n, " VALUES (", n, ")"}))
        .value();
  }
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM {NOT C7}")), "4999");
  EXPECT_EQ(AnswerOf(world.query("UPDATE {} ADD C0(v = 1); SELECT sum(v) FROM C0")), "5000");
  EXPECT_EQ(AnswerOf(world.query("SELECT * FROM {C0, C4999}")), "1 | 4999");
}

TEST(Scale, SubqueriesCorrelatedByEquality) {
  World world;
  world.query("CREATE COMPONENT N AS SELECT i FROM range(100000)").value();
  EXPECT_EQ(AnswerOf(world.query(R"(
    SELECT count(*), sum((SELECT count(*) FROM N c WHERE c.i = a.i + 10)) FROM N a
    WHERE NOT EXISTS (SELECT 1 FROM N b WHERE b.i = a.i * 2))")),
            "50000 | 49990");
}

TEST(Scale, JoinOfSixtyFourTables) {
  World world = WorldWithHealth();
  Lines tables;
  Lines links;
  for (int i = 0; i < 64; ++i) {
    tables.push_back("Health h" + std::to_string(i * 27 % 64));
    if (i > 0)
      links.push_back(Cat({"h", std::to_string(i - 1), ".hp = h", std::to_string(i), ".hp"}));
  }
  EXPECT_EQ(AnswerOf(world.query(Cat({"SELECT sum(h63.hp) FROM ", Join(tables, ", "), " WHERE ",
                                      Join(links, " AND ")}))),
            "60");
}

TEST(Scale, NestingPastTheLimitIsAnError) {
  World world;
  EXPECT_EQ(ErrorNameOf(world.query(
                Cat({"SELECT ", std::string(100'000, '('), "1", std::string(100'000, ')')}))),
            "limit");
  EXPECT_EQ(ErrorNameOf(world.query("SELECT " + Join(Lines(100'000, "1"), " + "))), "limit");
}

TEST(Scale, ArchetypesOfDeadTargetsAreReclaimed) {
  World world;
  world
      .query(
          "CREATE COMPONENT Unit; CREATE COMPONENT Zone; CREATE RELATION Within STORAGE ARCHETYPE")
      .value();
  world.query("INSERT INTO Unit DEFAULT VALUES").value();
  for (int round = 0; round < 600; ++round) {
    const QueryResult archetypes = world
                                       .query(R"(
        INSERT INTO Zone DEFAULT VALUES;
        INSERT INTO Within SELECT u.entity, z.entity FROM Unit u CROSS JOIN Zone z;
        DELETE FROM Zone;
        SELECT count(*) FROM sys.archetypes)")
                                       .value();
    ASSERT_LT(archetypes.at(0, 0).as<int>(), 50) << "in round " << round;
  }
}

// The promise of 512 KB is for optimised builds. Others have far larger frames.
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__)
constexpr std::size_t kSmallStackBytes = std::size_t{512} << 10;
#else
constexpr std::size_t kSmallStackBytes = std::size_t{16} << 20;
#endif

// Wraps `1` ever deeper until the statement is refused.
void NestUntilRefused(std::string_view before, std::string_view after) {
  World world;
  std::string expression = "1";
  for (int depth = 0; depth < 1000; ++depth) {
    const Result<QueryResult> result = world.query("SELECT " + expression);
    if (!result) {
      EXPECT_EQ(ErrorNameOf(result), "limit") << before << after;
      EXPECT_GT(depth, 30) << before << after;
      return;
    }
    ASSERT_EQ(AnswerOf(result), "1") << before << after;
    expression = Cat({before, expression, after});
  }
}

TEST(Scale, DeepestStatementsRunOnASmallStack) {
  const auto body = [](void* /*unused*/) -> void* {
    NestUntilRefused("(", ")");
    NestUntilRefused("", " * 1");
    NestUntilRefused("abs(", ")");
    NestUntilRefused("CASE WHEN random() < 1 THEN ", " END");
    NestUntilRefused("(SELECT max(i) + ", " FROM range(1))");
    NestUntilRefused("(SELECT v FROM (SELECT ", " AS v) q ORDER BY v LIMIT 1)");
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, kSmallStackBytes), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace entable::test
