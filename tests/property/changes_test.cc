// Patches, checksums, recordings, subscriptions and observers, beside writes of every kind.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "tests/property/world_statements.h"
#include "tests/support/saved_blocks.h"
#include "tests/support/scratch_folder.h"

namespace entable::test {
namespace {

// The world's saved bytes, but for the settings and the draws of queries, with which those start.
std::string StateOf(const World& world) {
  std::string content = ContentOfSaved(world.save()->bytes);
  return content.erase(32, 8).erase(0, 8);
}

// All that checksum() covers.
Lines ContentsOf(World world) {
  Lines lines = FormatRows(world.query("SELECT entity FROM {}").value());
  for (const auto& [name, kind] :
       world.query("SELECT name, kind FROM sys.components")->rows<std::string, std::string>()) {
    const QueryResult rows =
        world.query(Cat({"SELECT ", kind == "component" ? "entity, " : "", "* FROM ", name}))
            .value();
    for (std::size_t row = 0; row < rows.row_count(); ++row) {
      const std::string key = Cat(
          {name, to_string(rows.at(row, 0)), kind == "relation" ? to_string(rows.at(row, 1)) : ""});
      for (std::size_t i = 0; i < rows.columns().size(); ++i) {
        const Column& column = rows.columns()[i];
        lines.push_back(
            Cat({key, " ", column.name, to_string(column.type), to_string(rows.at(row, i))}));
      }
    }
  }
  return Sorted(lines);
}

class ChangingWorld {
 public:
  explicit ChangingWorld(Trial& trial) : trial_(trial) {
    trial.Run(kSavedSchema);
    trial.Run(
        "CREATE TYPE Mood AS ENUM ('calm', 'wild'); CREATE COMPONENT E (mood Mood, pos VEC2); "
        "SNAPSHOT s");
  }

  std::string Next() {
    if (trial_.Chance(68)) return statements_.Write();
    if (trial_.Chance(45)) return statements_.Time();
    if (trial_.Chance(35)) return statements_.Alter();
    return trial_.OneOf({"SNAPSHOT s", "RESTORE s", "UPDATE Tally SET n = n + 1",
                         "UPDATE A ADD E(mood = 'wild', pos = (n, 1)) WHERE n % 2 = 0",
                         "UPDATE E SET mood = if(pos.y > 1, NULL, 'calm'), pos = pos * 2",
                         "ALTER TYPE Mood ADD VALUE 'odd'", "CREATE FUNCTION twice(x) AS 2 * x",
                         "DROP FUNCTION twice", "DROP INDEX IF EXISTS i1",
                         "CREATE INDEX i1 ON A (t, n)", "BEGIN; DELETE FROM {A}; ROLLBACK",
                         "BEGIN; DELETE FROM {B}; UPDATE A ADD B; COMMIT"});
  }

  void Step() {
    static_cast<void>(trial_.Try(Next()));
    static_cast<void>(trial_.world().query("ROLLBACK"));
  }

 private:
  Trial& trial_;
  WorldStatements statements_{trial_};
};

TEST(Patches, LeadFromAnyMomentToAnyOther) {
  RunTrials(2, [](Trial& trial) {
    ChangingWorld changing(trial);
    World& world = trial.world();
    World replica = MakeWorld(trial.Pick(kModes));
    replica.load(world.save()->bytes).value();
    std::vector<World> moments;
    moments.push_back(world.snapshot());
    for (int step = 0; step < 70; ++step) {
      for (int count = trial.Between(1, 3); count > 0; --count) changing.Step();
      trial.Note("-- a patch");
      Require(replica.apply(world.diff(moments.back()).value()).value().empty(),
              "apply gave a warning");
      replica.check().value();
      Require(StateOf(replica) == StateOf(world), "the replica differs");

      const World& other = trial.Pick(moments);
      World moved = trial.Chance(50) ? world.fork() : replica.fork();
      moved.apply(other.diff(trial.Chance(80) ? world : replica).value()).value();
      moved.check().value();
      Require(StateOf(moved) == StateOf(other), "a reverse patch does not undo");
      moments.push_back(world.snapshot());
    }
  });
}

TEST(Patches, LeaveAReplicaThatGoesOnBitForBit) {
  RunTrials(2, [](Trial& trial) {
    World replica = MakeWorld(trial.mode());
    World known = trial.world().snapshot();
    ChangingWorld changing(trial);
    for (int step = 0; step < 20; ++step) {
      for (int count = 0; count < 3; ++count) changing.Step();
      replica.apply(trial.world().diff(known).value()).value();
      // It decides how much of a failed tick stays, and is no part of a patch.
      const QueryResult history =
          trial.Run("SELECT value FROM sys.settings WHERE name = 'history'");
      replica.query("SET history = " + to_string(history.at(0, 0))).value();
      for (const std::string& sql :
           {WorldStatements(trial).Write(), WorldStatements(trial).Write(), std::string("TICK")})
        RequireSameRows(RowsOrMessageOf(trial.Try(sql)), RowsOrMessageOf(replica.query(sql)));
      known = trial.world().snapshot();
    }
  });
}

TEST(Checksums, AreEqualExactlyWhenContentsAre) {
  RunTrials(2, [](Trial& trial) {
    ChangingWorld changing(trial);
    std::map<Lines, std::int64_t> by_contents;
    std::set<std::int64_t> seen;
    for (int step = 0; step < 120; ++step) {
      changing.Step();
      const std::int64_t checksum =
          trial.Chance(50) ? trial.world().checksum().value()
                           : trial.Run("SELECT checksum()").at(0, 0).as<std::int64_t>();
      const auto [known, is_new] = by_contents.emplace(ContentsOf(trial.world().fork()), checksum);
      Require(known->second == checksum && seen.insert(checksum).second == is_new,
              "the checksum is wrong");
      if (!trial.Chance(10)) continue;
      World other = MakeWorld(trial.Pick(kModes));
      other.load(trial.world().save()->bytes).value();
      other
          .query(
              "ALTER COMPONENT A SET STORAGE SPARSE; ALTER COMPONENT Likes SET STORAGE ARCHETYPE; "
              "CREATE COMPONENT Gone; UPDATE {} ADD Gone WHERE random() < 0.5; UPDATE {} REMOVE "
              "Gone")
          .value();
      Require(other.checksum().value() == checksum, "the checksum depends on storage");
    }
  });
}

TEST(Recordings, HoldEveryTickOfTheRun) {
  const ScratchFolder folder;
  RunTrials(1, [](Trial& trial) {
    ChangingWorld changing(trial);
    World& world = trial.world();
    trial.Run("RECORD TO 'run'");
    std::map<std::int64_t, std::string> ticks;
    std::int64_t last = -1;
    const auto note = [&] {
      const auto tick = world.query("SELECT current_tick()")->at(0, 0).as<std::int64_t>();
      if (std::exchange(last, tick) != tick) ticks[tick] = StateOf(world);
    };
    note();
    for (int step = 0; step < 250; ++step) {
      const std::string sql = trial.Chance(25) ? "TICK" : changing.Next();
      if (sql == "TICK 2" || sql.starts_with("BEGIN")) continue;
      static_cast<void>(trial.Try(sql));
      note();
    }
    trial.Run("RECORD OFF");
    World loaded = MakeWorld(trial.Pick(kModes));
    Require(loaded.query("LOAD 'run'").has_value() && StateOf(loaded) == StateOf(world),
            "the end differs");
    for (int i = 0; i < 10; ++i) {
      const auto& [tick, state] = trial.Pick(ticks);
      loaded.query("LOAD 'run' AT TICK ?", tick).value();
      Require(StateOf(loaded) == state, Cat({"tick ", std::to_string(tick), " differs"}));
    }
  });
}

// Adds up what it is told.
struct Follower {
  OnChange Callback() {
    return [this](const QueryResult& entered, const QueryResult& left) {
      const Lines come = Sorted(FormatRows(entered));
      for (const std::string& row : FormatRows(left)) {
        is_sound &= rows.contains(row);
        if (is_sound) rows.erase(rows.find(row));
      }
      rows.insert(come.begin(), come.end());
    };
  }

  std::string sql;
  Subscription subscription;
  std::multiset<std::string> rows;
  bool is_sound = true;
};

TEST(Subscriptions, EqualRunningTheirQueriesAgain) {
  RunTrials(2, [](Trial& trial) {
    ChangingWorld changing(trial);
    std::deque<Follower> followers;
    for (const char* sql :
         {"SELECT entity, t FROM A WHERE n < 20",
          "SELECT n % 3 FROM A",
          "SELECT entity FROM {}",
          "SELECT entity, * FROM {OPTIONAL A, OPTIONAL B, NOT Tag}",
          "SELECT d, entity HAS C FROM B",
          "SELECT entity FROM {A OR B, NOT D}",
          "SELECT entity FROM ONLY {A}",
          "SELECT * FROM Likes WHERE n > 1",
          "SELECT A.n + C.n, who FROM A JOIN C USING (entity)",
          "SELECT * FROM Large",
          "SELECT * FROM E",
          "SELECT n + Tally.n FROM A WHERE n > current_tick()",
          "SELECT 100 % n, (n - 8)::TEXT FROM A WHERE 2147483630 + n > 0",
          "SELECT t, count(*), sum(n), avg(n), count(f) FROM A GROUP BY t",
          "SELECT flag, round(sum(d), 6), count_if(n > 2), sum(n) FILTER (WHERE d > 1) "
          "FROM B GROUP BY flag HAVING count(*) > 1",
          "SELECT count(*), round(avg(f), 5), sum(n) + Tally.n FROM A",
          "SELECT DISTINCT mood FROM E",
          "SELECT target, count(*) FROM Owns GROUP BY 1",
          "SELECT max(n) FROM A",
          "SELECT who->A.n FROM C"}) {
      Follower& follower = followers.emplace_back(Follower{sql});
      follower.subscription = trial.world().subscribe(sql, follower.Callback()).value();
    }
    for (int step = 0; step < 100; ++step) {
      changing.Step();
      for (const Follower& follower : followers) {
        const Result<QueryResult> rerun = trial.world().query(follower.sql);
        Require(
            follower.is_sound && rerun.has_value() == follower.subscription.status().has_value(),
            "this went astray: " + follower.sql);
        if (rerun)
          RequireSameRows(Sorted(FormatRows(*rerun)), {follower.rows.begin(), follower.rows.end()});
      }
    }
  });
}

TEST(Observers, TellOfEachGainAndLossAsChangesDoes) {
  RunTrials(2, [](Trial& trial) {
    ChangingWorld changing(trial);
    const std::string name = trial.OneOf({"B", "C", "E"});
    const std::string field = name == "E" ? "mood" : "n";
    Lines told;
    const Subscription observer =
        trial.world()
            .observe(name,
                     [&](const QueryResult& added, const QueryResult& removed) {
                       for (const QueryResult* rows : {&added, &removed}) {
                         for (std::size_t row = 0; row < rows->row_count(); ++row)
                           told.push_back(Cat({to_string(rows->at(row, 0)),
                                               rows == &added ? " added " : " removed ",
                                               to_string(rows->at(row, 1))}));
                       }
                     })
            .value();
    for (int step = 0; step < 150; ++step) {
      const std::string sql = changing.Next();
      if (sql.find(';') != std::string::npos || sql == "TICK 2") continue;
      trial.Run("SNAPSHOT last");
      static_cast<void>(trial.Try(sql));
      const auto changes = trial.world().query(Cat(
          {"SELECT concat_ws(' ', entity, change, coalesce(coalesce(old_", field, ", new_", field,
           ")::TEXT, 'NULL')) FROM changes(", name, ", SNAPSHOT last) WHERE change <> 'changed'"}));
      if (sql != "RESTORE s") changes.value();
      if (changes) RequireSameRows(Sorted(FormatRows(*changes)), Sorted(told));
      told.clear();
    }
  });
}

}  // namespace
}  // namespace entable::test
