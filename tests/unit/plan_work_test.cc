// What statements cost by the counts of EXPLAIN ANALYZE, by hand and in systems, as tables grow.
#include <gtest/gtest.h>

#include <cstdint>
#include <regex>
#include <string>

#include "engine/api/world_access.h"
#include "engine/session/session.h"
#include "entable/entable.h"
#include "tests/unit/answers.h"

namespace entable::test {
namespace {

// #1 is a hub, to which every unit links. The teams stand far apart.
World Units(int count) {
  World world;
  world
      .query(R"(
      CREATE COMPONENT Unit (id INT PRIMARY KEY, level BIGINT, side INT, x FLOAT, y FLOAT, boss ENTITY);
      CREATE INDEX by_side ON Unit (side);
      CREATE TABLE Hit (id INT);
      CREATE COMPONENT Hot STORAGE SPARSE;
      CREATE COMPONENT Cold STORAGE SPARSE;
      CREATE RELATION Serves;
      CREATE RELATION Inside STORAGE ARCHETYPE;
      INSERT INTO Unit (id, level, side, x, y)
        SELECT i, i * 7 % :n, i % 2, i % 2 * 5000 + random() * 100, random() * 100 FROM range(:n);
      UPDATE Unit a SET boss = b.entity FROM Unit b WHERE b.id = a.id - 1;
      INSERT INTO Hit VALUES (3), (8);
      UPDATE Unit ADD Hot WHERE id = 3;
      UPDATE Unit ADD Cold WHERE id = 8;
      INSERT INTO Serves SELECT entity, #1 FROM Unit;
      CREATE SYSTEM age AS UPDATE Unit SET y = y + 1;
      SET history = 4;
      TICK 4)",
             count)
      .value();
  return world;
}

std::int64_t WorkOf(World& world, const std::string& sql) {
  static const std::regex kCount(R"((rows|examined|archetypes|starts): (\d+))");
  const std::string plan = Join(FormatRows(world.query("EXPLAIN ANALYZE " + sql).value()), "\n");
  std::int64_t work = 0;
  for (std::sregex_iterator count(plan.begin(), plan.end(), kCount), end; count != end; ++count)
    work += std::stoll((*count)[2]);
  return work;
}

class PlanWork : public testing::Test {
 protected:
  // For ten times the rows.
  void ExpectGrowth(int most, std::initializer_list<std::string> statements) {
    for (const std::string& sql : statements) {
      for (const bool in_system : {false, true}) {
        const auto work_in = [&](const World& original) {
          World world = original.fork();
          if (in_system) world.query("CREATE SYSTEM tried AS " + sql).value();
          return WorkOf(world, in_system ? "RUN tried" : sql);
        };
        const std::int64_t before = work_in(small_);
        EXPECT_GT(before, 0) << sql;
        EXPECT_LE(work_in(large_), most * before) << sql << (in_system ? " in a system" : "");
      }
    }
  }

  World small_ = Units(300);
  World large_ = Units(3000);
};

TEST_F(PlanWork, StatementsThatWantFewRowsCostTheSame) {
  ExpectGrowth(
      1, {
             "UPDATE Unit SET level = level + 1 FROM Hit WHERE Hit.id = Unit.id",
             "SELECT level FROM Unit WHERE id IN (SELECT id FROM Hit)",
             "UPDATE Unit SET level = 0 WHERE EXISTS (SELECT 1 FROM Hit WHERE Hit.id = Unit.id)",
             "DELETE FROM {Unit} WHERE id IN (SELECT id + 10 FROM Hit)",
             "SELECT level FROM Unit WHERE side = 0 AND id BETWEEN 5 AND 10",
             "SELECT EXISTS (SELECT 1 FROM Serves WHERE target = #1)",
             "SELECT source FROM Serves WHERE target = #1 LIMIT 1",
             "SELECT id FROM {Unit, Serves(#1)} LIMIT 3",
             "SELECT count(*) FROM Serves WHERE source = #7 OR target = #7",
             "SELECT level FROM Unit WHERE id = 4 OR entity = #9",
             "SELECT count(*) FROM Hit JOIN Unit u USING (id) JOIN Serves ON source = u.entity OR "
             "target = u.entity",
             "SELECT level FROM {Unit, Hot OR Cold}",
         });
}

TEST_F(PlanWork, TurnsAndJoinsOnATorusCostInProportion) {
  const auto turns = [](const std::string& subquery) {
    return "FOR EACH Unit a BEGIN ATOMIC UPDATE a SET level = level + 1, side = 1 - side, y = id % "
           "7, x = id + (" +
           subquery + ") % 1; END";
  };
  for (World* world : {&small_, &large_})
    world->query("UPDATE Unit SET x = id, y = id % 7").value();
  ExpectGrowth(
      13, {
              turns("SELECT count(*) FROM Unit b WHERE (b.level, b.side) = (a.level, a.side)"),
              turns("SELECT count(*) FROM Unit b WHERE abs(b.level - a.level) <= 2"),
              turns("SELECT count(*) FROM Unit b WHERE distance((a.x, a.y), (b.x, b.y), 4000) < 3"),
              turns("SELECT id FROM Unit b WHERE b.id <> a.id ORDER BY hypot(a.x - b.x, a.y - b.y) "
                    "LIMIT 1"),
              turns("SELECT id FROM Unit b WHERE b.id % 3 = 0 ORDER BY random() LIMIT 1"),
              "SELECT count(*) FROM Unit a JOIN Unit b ON distance((a.x, a.y), (b.x, b.y), (4000, "
              "7)) < 3",
              "SELECT (SELECT id FROM Unit b ORDER BY distance((a.x, a.y), (b.x, b.y), 4000) LIMIT "
              "1) FROM Unit a",
          });
}

TEST_F(PlanWork, TiesBetweenRowsCostInProportion) {
  ExpectGrowth(
      13,
      {
          "UPDATE Unit t ADD Hot FROM Unit f, (VALUES (1), (-1)) d(step) WHERE t.level = f.level + "
          "step",
          R"(SELECT count(*) FROM Unit t, Unit f, (VALUES (1), (-1)) d(step)
             WHERE t.id <> f.id AND t.level + step = f.level)",
          "SELECT (SELECT sum(b.x) FROM Unit b WHERE b.side = a.side AND b.level = a.id) FROM Unit "
          "a",
          "UPDATE Unit SET x = 0 WHERE (level, side) IN (SELECT id, side FROM Unit)",
          "SELECT count(*) FROM Unit a JOIN Unit b ON b.level = a.id OR b.id = a.level",
          "SELECT count(*) FROM Unit a WHERE EXISTS (SELECT 1 FROM Unit b WHERE b.side = a.side "
          "AND b.id <> a.id)",
          "SELECT count(*) FROM Unit a WHERE NOT EXISTS (SELECT 1 FROM Unit b WHERE b.side = "
          "a.side AND b.level > a.level)",
          "SELECT count(*) FROM Unit a WHERE NOT EXISTS (SELECT 1 FROM Unit b WHERE b.x > a.x)",
          "SELECT count(*) FROM Unit a JOIN Unit b ON b.level BETWEEN a.level AND a.level + 2",
          "SELECT count(*) FROM Unit a LEFT JOIN Unit b ON b.id > a.id AND b.id < a.id + 3",
          "SELECT (SELECT b.id FROM Unit b WHERE b.level < a.level ORDER BY b.level DESC LIMIT 1) "
          "FROM Unit a",
          "SELECT (SELECT min(b.x) FROM Unit b WHERE b.x > a.x) FROM Unit a",
          R"(SELECT (SELECT count(*) FROM Unit b WHERE b.side = a.side
                 AND b.level IN (SELECT c.level FROM Unit c WHERE c.id = a.id)) FROM Unit a)",
          R"(SELECT count(*) FROM Unit a WHERE EXISTS (SELECT 1 FROM Unit b WHERE b.side = a.side
                 AND b.level IN (SELECT c.id FROM Unit c WHERE c.level = a.level)))",
          R"(SELECT (SELECT b.id FROM Unit b WHERE b.side <> a.side
                 ORDER BY distance((a.x, a.y), (b.x, b.y)) LIMIT 1) FROM Unit a)",
          R"(SELECT (SELECT min(distance((a.x, a.y), (b.x, b.y))) FROM Unit b WHERE b.side <> a.side)
             FROM Unit a)",
          "SELECT count(*) FROM Unit a JOIN Unit b ON abs(a.id - b.id) < 3",
          "SELECT count(*) FROM Unit a JOIN Unit b ON abs(a.id - b.id) + abs(a.side - b.side) = 2",
          R"(SELECT count(*) FROM range(1, 4) r, Unit AS OF TICK r.i a, Unit AS OF TICK r.i + 1 b
         WHERE a.entity = b.entity)",
          R"(WITH RECURSIVE reached(id) AS (SELECT 1 UNION
           SELECT u.id FROM reached r JOIN Unit u ON u.level = r.id OR u.id - 1 = r.id)
         SELECT count(*) FROM reached)",
          "UPDATE Unit SET level = coalesce(boss->Unit.level, 0) + 1 TOP DOWN BY boss",
      });
}

TEST_F(PlanWork, RecursionThroughArchetypesOfLinksCostsInProportion) {
  for (World* world : {&small_, &large_})
    world->query("INSERT INTO Inside SELECT entity, boss FROM Unit WHERE id % 3 <> 0").value();
  ExpectGrowth(13, {R"(WITH RECURSIVE below(e) AS (SELECT entity FROM Unit WHERE id % 3 = 0
      UNION ALL SELECT u.entity FROM below d, {Unit, Inside(d.e)} u) SELECT count(*) FROM below)"});
}

TEST_F(PlanWork, ALateralThatOnlyComputesNeverStartsAgain) {
  EXPECT_LE(WorkOf(large_, "SELECT sum(h) FROM Unit, LATERAL (SELECT x - y AS h) l"),
            2 * WorkOf(large_, "SELECT sum(x - y) FROM Unit"));
}

TEST_F(PlanWork, AJoinOnFewValuesComesLast) {
  large_.query("CREATE TABLE Squad AS SELECT i AS id, i % 2 AS side FROM range(100)").value();
  EXPECT_LT(WorkOf(large_, R"(SELECT count(*) FROM Squad s, Unit a, Unit b
      WHERE s.side = a.side AND a.level = b.level AND b.id = s.id)"),
            20'000);
}

TEST_F(PlanWork, TryingEveryPairOfLargeInputsCarriesAWarning) {
  const std::string sql = "SELECT a.id FROM Unit a, Unit b WHERE a.x * b.x = 7 LIMIT 0";
  EXPECT_TRUE(small_.query(sql)->warnings().empty());
  large_.query("CREATE SYSTEM pairs AS " + sql).value();
  for (const std::string& statement :
       {sql, std::string("TICK 2"), std::string("EXPLAIN RUN pairs")}) {
    const QueryResult result = large_.query(statement).value();
    ASSERT_EQ(result.warnings().size(), 1U) << statement;
    EXPECT_NE(result.warnings()[0].find("a.x * b.x = 7"), std::string::npos)
        << result.warnings()[0];
  }
  EXPECT_EQ(
      large_.query("EXPLAIN SELECT (SELECT sum(b.x) FROM Unit b WHERE b.x * a.x > 7) FROM Unit a")
          ->warnings()
          .size(),
      1U);
}

TEST(SystemPlans, ASizeThatWaversIsPlannedForOnce) {
  World world;
  world
      .query(R"(
      CREATE TABLE A AS SELECT i AS k FROM range(15);
      CREATE TABLE B AS SELECT i AS k FROM range(100);
      CREATE SYSTEM pair AS SELECT 1 FROM A JOIN B USING (k))")
      .value();
  for (int i = 0; i < 10; ++i)
    world.query("RUN pair; INSERT INTO A VALUES (-1); RUN pair; DELETE FROM A WHERE k < 0").value();
  EXPECT_EQ(internal::WorldAccess::SessionOf(world).systems().counts().plans.misses, 2U);
}

TEST(SystemPlans, KeepAHashTableUntilItsColumnsChange) {
  World world;
  world
      .query(R"(
      CREATE COMPONENT Price (item INT, gold INT, note INT);
      CREATE COMPONENT Cart (item INT, total INT);
      INSERT INTO Price SELECT i, 1, 0 FROM range(20);
      INSERT INTO Cart SELECT i % 20, 0 FROM range(400);
      CREATE SYSTEM pay AS UPDATE Cart c SET total = total + gold FROM Price p WHERE p.item = c.item;
      TICK 2)")
      .value();
  const auto& tables = internal::WorldAccess::SessionOf(world).systems().counts().join_tables;
  const std::uint64_t built = tables.misses;
  world.query("TICK 3; UPDATE Price SET note = 1; TICK 3").value();
  EXPECT_EQ(tables.misses, built);
  world.query("UPDATE Price SET gold = 10 WHERE item = 0; TICK 2").value();
  EXPECT_EQ(tables.misses, built + 1);
  EXPECT_EQ(AnswerOf(world.query("SELECT min(total), max(total) FROM Cart")), "10 | 28");
}

}  // namespace
}  // namespace entable::test
