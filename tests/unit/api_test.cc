#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/unit/answers.h"

namespace entable::test {
namespace {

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

TEST(Results, NameTheCellThatDoesNotConvert) {
  const QueryResult result = World().query("SELECT i, nullif(i, 1) AS gap FROM range(3)").value();
  try {
    for (const auto [i, gap] : result.rows<int, int>()) EXPECT_EQ(i, gap);
    ADD_FAILURE() << "a NULL was read as an int";
  } catch (const Exception& exception) {
    EXPECT_EQ(exception.error().code, ErrorCode::type_mismatch);
    EXPECT_EQ(exception.error().message, "column gap, row 1: the value is NULL");
  }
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

TEST(Statements, PreparedOnAnEmptyWorldSeeLaterRows) {
  World world;
  world.query("CREATE COMPONENT A (n INT); CREATE COMPONENT B").value();
  Statement sum = world.prepare("SELECT sum(n) FROM A").value();
  EXPECT_EQ(AnswerOf(sum.run()), "NULL");
  world.query("INSERT INTO A VALUES (1); BEGIN; INSERT INTO {A, B} VALUES (20)").value();
  EXPECT_EQ(AnswerOf(sum.run()), "21");
  world.query("ROLLBACK; INSERT INTO {A, B} VALUES (300)").value();
  EXPECT_EQ(AnswerOf(sum.run()), "301");
}

TEST(Statements, NeverRunAgainstAnotherWorld) {
  World world = WorldWithHealth();
  Statement clear = world.prepare("DELETE FROM Health").value();
  World copy = world.fork();
  EXPECT_EQ(clear.run().value().changed(), 3U);
  world = std::move(copy);
  EXPECT_EQ(ErrorNameOf(clear.run()), "misuse");
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM Health")), "3");
}

TEST(Statements, ExplainAnalyzeTellsRowsTimeAndCacheUse) {
  World world = WorldWithHealth();
  const std::string query = "SELECT sum(hp) FROM Health WHERE hp > 10";
  const std::string analyzed = AnswerOf(world.query("EXPLAIN ANALYZE " + query));
  for (const char* part : {"rows: 3", "rows: 2", "time: ", "result cache: miss"})
    EXPECT_NE(analyzed.find(part), std::string::npos) << analyzed;
  for (int run = 0; run < 2; ++run) world.query(query).value();
  const std::string again = AnswerOf(world.query("EXPLAIN ANALYZE " + query));
  EXPECT_NE(again.find("Plan cache: hit, result cache: hit"), std::string::npos) << again;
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

// No order is promised, but the order shows which table drove the scan.
TEST(SparseTerms, DriveFromTheSmallerSide) {
  World world;
  world
      .query(
          R"(CREATE COMPONENT Rank (n INT); CREATE COMPONENT Few; CREATE COMPONENT Lit STORAGE SPARSE;
      INSERT INTO Rank SELECT i FROM range(100);
      UPDATE Rank ADD Few WHERE n < 2;
      UPDATE Rank ADD Lit WHERE n = 50; UPDATE Rank ADD Lit WHERE n = 1; UPDATE Rank ADD Lit WHERE n = 0)")
      .value();
  EXPECT_EQ(AnswerOf(world.query("SELECT string_agg(n::TEXT, ' ') FROM {Rank, Lit}")), "50 1 0");
  EXPECT_EQ(AnswerOf(world.query("SELECT string_agg(n::TEXT, ' ') FROM {Rank, Few, Lit}")), "0 1");
}

}  // namespace
}  // namespace entable::test
