// Random simulations: replaying them, and what change tracking says of them.
#include <gtest/gtest.h>

#include <string>

#include "tests/property/trial.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

void CreateSimulation(Trial& trial) {
  trial.Run(Cat({"SET seed = ", trial.Number(0, 1000)}));
  trial.Run(R"(
      CREATE COMPONENT P (x FLOAT) TRACKED;
      CREATE COMPONENT Tag;
      CREATE COMPONENT Aim (who ENTITY ON DELETE SET NULL);
      CREATE SINGLETON Sums (total DOUBLE DEFAULT 0, lost BIGINT DEFAULT 0);
      CREATE SYSTEM spawn AS INSERT INTO P SELECT random() FROM range(3);
      CREATE SYSTEM drift WHEN random() < 0.8 AS UPDATE P SET x = x + random() / 7 WHERE random() < 0.5;
      CREATE SYSTEM tag AS UPDATE {CHANGED P} ADD Tag, Aim(who = (SELECT entity FROM P LIMIT 1)) WHERE x > 0.5;
      CREATE SYSTEM cull EVERY 2 TICKS AS DELETE FROM {P, Tag} WHERE random() < 0.4;
      CREATE SYSTEM add_up EVERY 3 TICKS AS UPDATE Sums SET
          total = total + (SELECT coalesce(sum(a.x * b.x), 0) FROM P a JOIN Aim ON true JOIN P b ON b.entity = who),
          lost = lost + (SELECT count(*) FROM removed(P)))");
}

// In the order of storage, with floats that read back exactly.
Lines WholeWorld(World& world) {
  return FormatRows(world
                        .query(R"(
      SELECT entity, x, entity HAS Tag, who, Sums.total, Sums.lost, current_tick()
      FROM {OPTIONAL P, OPTIONAL Aim})")
                        .value());
}

Lines RandomSteps(Trial& trial) {
  Lines steps;
  for (int i = 0; i < 8; ++i) {
    steps.push_back(trial.OneOf({"TICK", "TICK 3", "RUN spawn", "RUN drift", "RUN add_up",
                                 "INSERT INTO P VALUES (random())",
                                 "UPDATE Tag REMOVE Tag WHERE random() < 0.5"}));
  }
  return steps;
}

TEST(Time, RestoringAndRunningAgainGivesTheSameBitsAndIds) {
  RunTrials(3, [](Trial& trial) {
    CreateSimulation(trial);
    trial.Run(Cat({Join(RandomSteps(trial), "; "), "; SET history = 100; TICK; SNAPSHOT s"}));
    World fork = trial.world().fork();
    const std::string steps = Join(RandomSteps(trial), "; ");
    trial.Run(steps);
    const Lines first = WholeWorld(trial.world());

    trial.Run(Cat({"RESTORE TICK (SELECT tick FROM sys.snapshots WHERE name = 's'); ", steps}));
    RequireSameRows(first, WholeWorld(trial.world()));
    trial.Run(
        Cat({"INSERT INTO {P, Aim} (x) SELECT i FROM range(300); DROP SYSTEM cull; RESTORE s; SET "
             "history = 0; ",
             steps}));
    RequireSameRows(first, WholeWorld(trial.world()));
    fork.query(steps).value();
    RequireSameRows(first, WholeWorld(fork));
  });
}

TEST(Time, ReadsAndRolledBackTransactionsDoNotChangeARun) {
  RunTrials(3, [](Trial& trial) {
    CreateSimulation(trial);
    World quiet = trial.world().fork();
    for (const std::string& step : RandomSteps(trial)) {
      trial.Run(
          trial.OneOf({"SELECT random() FROM {CHANGED P}", "SELECT * FROM removed(P), sys.systems",
                       "EXPLAIN SYSTEMS UPDATE P ADD Tag WHERE random() < 0.5", "SNAPSHOT s"}));
      trial.Run(Cat(
          {"BEGIN; ",
           trial.OneOf({"TICK 2", "DELETE FROM {P}; RUN add_up", "ALTER SYSTEM tag DISABLE; TICK",
                        "INSERT INTO {Aim, Tag} DEFAULT VALUES; SET seed = 1"}),
           "; ROLLBACK"}));
      trial.Run(step);
      quiet.query(step).value();
      RequireSameRows(WholeWorld(quiet), WholeWorld(trial.world()));
    }
  });
}

TEST(Time, ASystemDrawsTheSameNumbersWhateverElseRuns) {
  const auto draws = [](const std::string& others) {
    World world;
    world
        .query(Cat({"CREATE COMPONENT A (x FLOAT); CREATE COMPONENT B (x FLOAT); ", others,
                    "; CREATE SYSTEM a AS INSERT INTO A VALUES (random()); TICK 3; INSERT INTO A "
                    "VALUES (random())"}))
        .value();
    return FormatRows(world.query("SELECT x FROM A").value());
  };
  EXPECT_EQ(draws(""), draws("CREATE SYSTEM b AS INSERT INTO B VALUES (random())"));
  EXPECT_NE(draws(""), draws("SET seed = 1"));
}

// Values only rise, and an entity that loses H never regains it, so that comparing two moments
// shows all that happened between them, but for entities that came and went.
std::string RandomWrite(Trial& trial) {
  const std::string some = Cat({" WHERE k % ", trial.Number(2, 9), " = ", trial.Number(0, 1)});
  switch (trial.Between(0, 6)) {
    case 0:
      return Cat({"INSERT INTO {K, H} SELECT i, 0 FROM range(", trial.Number(1, 300), ")"});
    case 1:
      return Cat({"INSERT INTO K SELECT i FROM range(", trial.Number(1, 9), ")"});
    case 2:
      return Cat({"UPDATE {K, H} SET v = greatest(v, ", trial.Number(0, 9), ")", some});
    case 3:
      return Cat({"UPDATE {K, NOT Gone} ADD H", some});
    case 4:
      return Cat({"UPDATE K ADD Gone REMOVE H", some});
    case 5:
      return Cat({"UPDATE K ", trial.OneOf({"ADD", "REMOVE"}), " Other", some});
    default:
      return Cat({"DELETE FROM {K}", some});
  }
}

TEST(Time, TrackingAgreesWithComparingSnapshots) {
  RunTrials(3, [](Trial& trial) {
    trial.Run(
        "CREATE COMPONENT K (k INT); CREATE COMPONENT H (v INT) TRACKED; CREATE COMPONENT Gone; "
        "CREATE COMPONENT Other");
    const auto agree = [&](const char* tracked, const char* compared) {
      RequireSameRows(Sorted(FormatRows(trial.Run(compared))),
                      Sorted(FormatRows(trial.Run(tracked))));
    };
    for (int round = 0; round < 8; ++round) {
      trial.Run("TICK; SNAPSHOT s");
      for (int i = trial.Between(0, 4); i > 0; --i) trial.Run(RandomWrite(trial));
      agree("SELECT entity FROM {ADDED H}",
            "SELECT entity FROM H EXCEPT SELECT entity FROM H AS OF SNAPSHOT s");
      agree("SELECT entity, v FROM {CHANGED H}",
            "SELECT entity, v FROM H EXCEPT SELECT entity, v FROM H AS OF SNAPSHOT s");
      agree("SELECT entity, v FROM {CHANGED H, Other}",
            "SELECT entity, v FROM {H, Other} EXCEPT SELECT entity, v FROM H AS OF SNAPSHOT s");
      agree("SELECT entity FROM removed(H) JOIN H AS OF SNAPSHOT s USING (entity)",
            "SELECT entity FROM H AS OF SNAPSHOT s EXCEPT SELECT entity FROM H");
      agree("SELECT entity FROM removed(H) WHERE entity HAS H", "SELECT entity FROM H WHERE false");
    }
  });
}

TEST(Time, EachReaderSeesEachChangeOnceWhateverTheOrderOfSystems) {
  RunTrials(4, [](Trial& trial) {
    trial.Run(
        "CREATE COMPONENT H (born BIGINT, v INT) TRACKED; CREATE COMPONENT Saw (reader INT, what "
        "TEXT, who ENTITY)");
    Lines systems = {
        "spawn WHEN current_tick() < 6 AS INSERT INTO H SELECT current_tick(), 0 FROM range(2)",
        "hurt AS UPDATE H SET v = 1 WHERE current_tick() = born + 5",
        "reap AS DELETE FROM H WHERE current_tick() = born + 10"};
    for (const char* reader : {"1", "2", "3"}) {
      systems.push_back(Cat(
          {"reader", reader, " EVERY ", reader, " TICKS AS INSERT INTO Saw SELECT ", reader,
           R"(, * FROM (SELECT 'added', entity FROM {ADDED H} UNION ALL SELECT 'changed ' || v, entity FROM {CHANGED H}
                             UNION ALL SELECT 'removed', entity FROM removed(H)) seen)"}));
    }
    while (!systems.empty()) {
      const auto next = systems.begin() + trial.Between(0, static_cast<int>(systems.size()) - 1);
      trial.Run(Cat({"CREATE SYSTEM ", *next}));
      systems.erase(next);
    }
    trial.Run("TICK 22");
    trial.ExpectRows(
        "SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM Saw GROUP BY reader, "
        "what, who) g",
        {Cat({std::to_string(3 * 4 * 12), " | 1 | 1"})});
  });
}

}  // namespace
}  // namespace entable::test
