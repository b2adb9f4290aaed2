// Statements that a plain plan would make quadratic, or would answer with a scan. Each is timed in
// two worlds, one a tenth of the other. Some are also timed beside the same work by hand.
#include <memory>
#include <string>
#include <vector>

#include "bench/entable_world.h"

namespace entable::bench {
namespace {

// Two teams that stand apart, and two events. `b` has each value of `k` once.
constexpr const char* kUnits = R"(
    CREATE COMPONENT A (k INT PRIMARY KEY, b INT, team INT, x FLOAT, y FLOAT, hits INT DEFAULT 0);
    CREATE TABLE Ev (k INT);
    INSERT INTO A (k, b, team, x, y)
      SELECT i, i * 7 % :n, i % 2, i % 2 * 5000 + random() * 1000, random() * 1000 FROM range(:n);
    INSERT INTO Ev VALUES (3), (8);)";
constexpr const char* kTeamIndex = "CREATE INDEX by_team ON A (team)";
constexpr const char* kHub = "CREATE RELATION R; INSERT INTO R SELECT entity, #1 FROM A";
constexpr const char* kSparseTags = R"(
    CREATE COMPONENT S1 STORAGE SPARSE; CREATE COMPONENT S2 STORAGE SPARSE;
    UPDATE A ADD S1 WHERE k = 3; UPDATE A ADD S2 WHERE k = 8)";
constexpr const char* kHistory =
    "CREATE SYSTEM age AS UPDATE A SET hits = hits + 1; SET history = 8; TICK 8";
// One chain, a hundredth as long as the world is large.
constexpr const char* kChain = R"(CREATE RELATION R STORAGE ARCHETYPE;
    INSERT INTO R SELECT c.entity, p.entity FROM A c JOIN A p ON p.k = c.k - 1 WHERE c.k < :n / 100)";
// A square of cells, one row of which burns.
constexpr const char* kForest = R"(
    CREATE COMPONENT Cell (cx INT, cy INT);
    CREATE COMPONENT Green; CREATE COMPONENT Burning; CREATE COMPONENT Lit;
    INSERT INTO {Cell, Green} SELECT i % sqrt(:n)::INT, i / sqrt(:n)::INT FROM range(:n);
    UPDATE Cell ADD Burning REMOVE Green WHERE cy = 20)";

constexpr const char* kFire = R"(UPDATE {Cell, Green} t ADD Lit
    FROM {Cell, Burning} f, (VALUES (1, 0), (-1, 0), (0, 1), (0, -1)) d(dx, dy)
    WHERE t.cx = f.cx + dx AND t.cy = f.cy + dy)";
constexpr const char* kEventJoin = "UPDATE A SET hits = hits + 1 FROM Ev WHERE Ev.k = A.k";
constexpr const char* kRowIn = " WHERE (b, team) IN (SELECT k, team FROM A WHERE k % 1000 = 0)";
constexpr const char* kExists =
    " WHERE EXISTS (SELECT 1 FROM A y WHERE y.b = A.k AND y.b % 1000 = 1)";

struct Case {
  std::string name;
  std::string sql;
  std::string setup = {};
  bool in_system = false;
};

std::vector<Case> GrowthCases() {
  const std::string hit = "UPDATE A SET hits = hits + 1";
  return {
      {"event_join", kEventJoin, "", true},
      {"in_events", "SELECT b FROM A WHERE k IN (SELECT k FROM Ev)"},
      {"two_indexes", "SELECT b FROM A WHERE team = 0 AND k BETWEEN 5 AND 10", kTeamIndex},
      {"hub_exists", "SELECT EXISTS (SELECT 1 FROM R WHERE target = #1)", kHub},
      {"hub_limit", "SELECT source FROM R WHERE target = #1 LIMIT 1", kHub},
      {"either_end", "SELECT count(*) FROM R WHERE source = #7 OR target = #7", kHub},
      {"sparse_or", "SELECT b FROM {A, S1 OR S2}", kSparseTags},
      {"fire", kFire, kForest, true},
      {"row_in", hit + kRowIn},
      {"exists_equal", hit + kExists},
      {"or_join", "SELECT count(*) FROM A x JOIN A y ON y.b = x.k OR y.k = x.b"},
      {"or_recursion", R"(WITH RECURSIVE reached(k) AS (SELECT 1 UNION
          SELECT y.k FROM reached r JOIN A y ON y.b = r.k OR y.k - 1 = r.k)
        SELECT count(*) FROM reached)"},
      {"other_in_team", R"(SELECT count(*) FROM A x
        WHERE EXISTS (SELECT 1 FROM A y WHERE y.team = x.team AND y.k <> x.k))"},
      {"best_in_team", R"(SELECT count(*) FROM A x
        WHERE NOT EXISTS (SELECT 1 FROM A y WHERE y.team = x.team AND y.b > x.b))"},
      {"between", "SELECT count(*) FROM A x JOIN A y ON y.k BETWEEN x.k AND x.k + 2"},
      {"previous",
       "SELECT sum((SELECT y.k FROM A y WHERE y.k < x.k ORDER BY y.k DESC LIMIT 1)) FROM A x"},
      {"nested_in", R"(SELECT sum((SELECT count(*) FROM A y WHERE y.team = x.team
          AND y.b IN (SELECT z.b FROM A z WHERE z.k = x.k))) FROM A x)"},
      {"nearest_enemy", R"(SELECT sum((SELECT b.k FROM A b WHERE b.team <> a.team
          ORDER BY distance((a.x, a.y), (b.x, b.y)) LIMIT 1)) FROM A a)"},
      {"tick_pairs", R"(SELECT sum(b.hits - a.hits)
        FROM range(1, 8) r, A AS OF TICK r.i a, A AS OF TICK r.i + 1 b WHERE a.entity = b.entity)",
       kHistory},
      {"lateral", "SELECT sum(h) FROM A, LATERAL (SELECT x - y AS h) l"},
      {"depth", R"(WITH RECURSIVE below(e) AS (SELECT #1
          UNION ALL SELECT n.entity FROM below d, {A, R(d.e)} n) SELECT count(*) FROM below)",
       kChain},
  };
}

// A write's answer is the number of rows that it changed.
Trial Timed(const Case& timed, std::int64_t rows) {
  const WorldPtr world = EmptyWorld();
  world->query(kUnits + timed.setup, rows).value();
  const QueryResult by_hand = world->fork().query(timed.sql).value();
  const auto answer = timed.sql.starts_with("SELECT count(*)")
                          ? DigestOf(by_hand)
                          : static_cast<double>(by_hand.changed());
  if (timed.in_system) world->query("CREATE SYSTEM timed AS " + timed.sql).value();
  return {.run = Prepared(world, timed.in_system ? "RUN timed" : timed.sql),
          .answer = [=] { return answer; },
          .operations = 1};
}

std::vector<Workload> PlanWorkloads() {
  std::vector<Workload> workloads;
  const auto add = [&](const std::string& name, const Case& timed, std::int64_t divisor = 1) {
    workloads.push_back({name, [=](std::int64_t rows) { return Timed(timed, rows / divisor); }});
  };
  for (const Case& timed : GrowthCases()) {
    add("plan_" + timed.name, timed);
    add("plan_" + timed.name + "_tenth", timed, 10);
  }
  for (Case timed : {Case{"fire_system", kFire, kForest}, Case{"event_system", kEventJoin}}) {
    add(timed.name + "_by_hand", timed);
    timed.in_system = true;
    add(timed.name, timed);
  }
  const auto add_write = [&](const std::string& name, const char* write, const std::string& where) {
    add(name, {name, write + where});
    add(name + "_by_hand", {name, "SELECT count(*) FROM A" + where});
  };
  add_write("update_in", "UPDATE A SET hits = hits + 1", kRowIn);
  add_write("update_exists", "UPDATE A SET hits = hits + 1", kExists);
  add_write("delete_exists", "DELETE FROM A", kExists);
  return workloads;
}

const Registration kPlans(PlanWorkloads());

}  // namespace
}  // namespace entable::bench
