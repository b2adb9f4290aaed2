// Prepared and cached answers equal those of a world that keeps nothing, row for row.
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "tests/property/trial.h"

namespace entable::test {
namespace {

constexpr const char* kCachesSchema = R"(
CREATE COMPONENT Pos (x FLOAT DEFAULT 0, y FLOAT DEFAULT 0);
CREATE COMPONENT Life (hp INT DEFAULT 10, team TEXT DEFAULT 'red');
CREATE COMPONENT Aim (who ENTITY ON DELETE SET NULL);
CREATE COMPONENT Part (whole ENTITY ON DELETE CASCADE);
CREATE COMPONENT Code (id INT UNIQUE, uses INT DEFAULT 0);
CREATE COMPONENT Hot (heat INT DEFAULT 1) STORAGE SPARSE;
CREATE COMPONENT Mark;
CREATE RELATION Knows (years INT DEFAULT 0);
CREATE SINGLETON Rules (bonus INT DEFAULT 0);
CREATE VIEW Weak AS SELECT entity AS who, hp FROM Life WHERE hp < 8)";

// In both lists, :n is a small number.
constexpr auto kCachedQueries = std::to_array<std::string_view>({
    "SELECT entity FROM {}",
    "SELECT entity, * FROM Life",
    "SELECT count(*) FROM {Pos, NOT Mark}",
    "SELECT count(*), sum(x), avg(y), min(x), max(y) FROM Pos",
    "SELECT entity, x FROM Pos WHERE x > :n",
    "SELECT entity FROM Life WHERE hp = :n",
    "SELECT team, count(*), sum(hp), arg_max(entity, hp) FROM Life GROUP BY team",
    "SELECT count(DISTINCT hp), median(hp), string_agg(team, '') FROM Life",
    "SELECT entity, hp FROM Life ORDER BY hp DESC LIMIT 3",
    "SELECT count(*) FROM ONLY {Pos, Life}",
    "SELECT sum(heat), count(*) FROM {Pos, OPTIONAL Hot}",
    "SELECT sum(hp) FROM {Life, NOT Hot}",
    "SELECT count(*) FROM {Hot OR Mark}",
    "SELECT count(*) FROM Pos WHERE entity HAS Hot OR entity HAS Mark",
    "SELECT sum(who->Life.hp), count(who) FROM Aim",
    "SELECT entity FROM Aim WHERE who->Aim.who->Pos.x > :n",
    "SELECT count(*) FROM Aim WHERE who HAS Mark",
    "SELECT alive(#2), alive(#5), #3 HAS Mark",
    "SELECT count(*) FROM Part",
    "SELECT sum(hp + Rules.bonus) FROM Life",
    "SELECT count(*) FROM Life WHERE hp > (SELECT avg(x) FROM Pos)",
    "SELECT count(*), sum(uses) FROM Life JOIN Code ON hp = id",
    "SELECT count(*), sum(years) FROM Knows",
    "SELECT entity FROM {Life, Knows(*)}",
    "SELECT sum(hp) FROM Weak",
    "SELECT count(*) FROM sys.components",
});

// Some fail, depending on what came before; then they must fail in both worlds.
constexpr auto kInvalidatingWrites = std::to_array<std::string_view>({
    "INSERT INTO {Pos, Life} (x, y, hp) SELECT i * 0.7, i * 0.1, i + :n FROM range(9)",
    "INSERT INTO {Pos, Life, Hot} (x, hp, team) SELECT i * 1.3, i, 'blue' FROM range(:n)",
    "INSERT INTO Pos (x) VALUES (:n)",
    "INSERT INTO {Aim, Pos} (who) SELECT entity FROM Life WHERE hp = :n",
    "INSERT INTO {Part, Life} (whole) SELECT entity FROM Life WHERE hp = :n",
    "INSERT INTO Code (id) VALUES (:n) ON CONFLICT (id) DO UPDATE SET uses = Code.uses + 1",
    "INSERT INTO Code (id) VALUES (20 + :n), (:n)",
    "INSERT INTO Knows (source, target) SELECT entity, who FROM Aim WHERE alive(who) LIMIT :n",
    "UPDATE Knows SET years = years + :n",
    "DELETE FROM Knows WHERE years > :n",
    "UPDATE Pos SET x = x + y * 0.3",
    "UPDATE Pos SET y = :n WHERE x < :n",
    "UPDATE Life SET hp = hp - 1 WHERE hp = :n",
    "UPDATE Life SET hp = NULL, team = 'grey' WHERE hp = :n",
    "UPDATE Life SET hp = :n WHERE entity = #3",
    "UPDATE Life SET hp = CASE WHEN hp = :n THEN 3000000000 ELSE hp + 1 END",
    "UPDATE Life l SET hp = l.hp + count(*) FROM Aim a WHERE a.who = l.entity",
    "UPDATE Life ADD Aim(who = (SELECT min(entity) FROM Pos WHERE x > :n)) WHERE hp = :n",
    "UPDATE Life ADD Mark WHERE hp < :n",
    "UPDATE Pos ADD Mark",
    "UPDATE Mark REMOVE Mark",
    "UPDATE Pos ADD Hot(heat = :n) WHERE x < :n",
    "UPDATE Hot REMOVE Hot WHERE heat < :n",
    "UPDATE Life REMOVE Life WHERE hp = :n",
    "UPDATE Rules SET bonus = :n",
    "DELETE FROM {Life} WHERE hp = :n",
    "DELETE FROM {Pos, Mark}",
    "CREATE COMPONENT Extra",
    "UPDATE Life ADD Extra WHERE hp > :n",
    "DROP COMPONENT Extra",
    "DROP COMPONENT Mark; CREATE COMPONENT Mark",
    "ALTER COMPONENT Life ADD COLUMN mana INT DEFAULT 4",
    "ALTER COMPONENT Life DROP COLUMN mana",
    "ALTER COMPONENT Pos SET STORAGE SPARSE",
    "ALTER COMPONENT Pos SET STORAGE ARCHETYPE",
    "CREATE INDEX by_hp ON Life (hp)",
    "DROP INDEX by_hp",
    "DROP VIEW Weak; CREATE VIEW Weak AS SELECT hp FROM Life WHERE hp < 4",
    "BEGIN",
    "BEGIN; SAVEPOINT s",
    "SAVEPOINT s",
    "ROLLBACK TO s",
    "ROLLBACK TO s",
    "ROLLBACK",
    "ROLLBACK",
    "COMMIT",
});

Lines OutcomeOf(const Result<QueryResult>& result) {
  if (!result) return {Cat({"error: ", to_string(result.error().code)})};
  Lines outcome = FormatRows(*result);
  outcome.push_back("changed: " + std::to_string(result->changed()));
  return outcome;
}

World UncachedTwinOf(Mode mode) {
  mode.tuning.keep_plans = false;
  World world = MakeWorld(mode);
  world.query("SET result_cache = off; SET threads = 1").value();
  return world;
}

class CachesCheck {
 public:
  explicit CachesCheck(Trial& trial) : trial_(trial), twin_(UncachedTwinOf(trial.mode())) {
    trial_.Run(kCachesSchema);
    twin_.query(kCachesSchema).value();
    for (const std::string_view sql : kCachedQueries) {
      prepared_.push_back(trial_.world().prepare(sql).value());
    }
  }

  void Write() {
    const std::string_view sql = trial_.Pick(kInvalidatingWrites);
    const std::vector<Value> values = ValuesFor(sql, 11);
    const Result<QueryResult> result = trial_.world().query(sql, std::span(values));
    Require(result || result.error().code != ErrorCode::syntax, "the write does not parse");
    RequireSameRows(OutcomeOf(twin_.query(sql, std::span(values))), OutcomeOf(result));
  }

  // Each query is left out at times, so that an entry also has to survive several writes.
  void Read() {
    for (std::size_t i = 0; i < prepared_.size(); ++i) {
      if (trial_.Chance(50)) continue;
      const std::string_view sql = kCachedQueries[i];
      const std::vector<Value> values = ValuesFor(sql, 1);
      const Lines expected = OutcomeOf(twin_.query(sql, std::span(values)).value());
      RequireSameRows(expected, OutcomeOf(prepared_[i].run(std::span(values))));
      RequireSameRows(expected, OutcomeOf(trial_.world().query(sql, std::span(values))));
    }
  }

 private:
  std::vector<Value> ValuesFor(std::string_view sql, int largest) {
    trial_.Note(Cat({sql, ";"}));
    if (sql.find(":n") == std::string_view::npos) return {};
    const int n = trial_.Between(0, largest);
    trial_.Note("-- with: n = " + std::to_string(n));
    return {Value(n)};
  }

  Trial& trial_;
  World twin_;
  std::vector<Statement> prepared_;
};

TEST(Caches, NeverChangeAnAnswer) {
  RunTrials(4, [](Trial& trial) {
    CachesCheck check(trial);
    for (int step = 0; step < 150; ++step) {
      check.Read();
      check.Write();
    }
  });
}

}  // namespace
}  // namespace entable::test
