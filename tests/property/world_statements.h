// Random statements of every kind, for a world with one of everything. Some are meant to fail.
#ifndef ENTABLE_TESTS_PROPERTY_WORLD_STATEMENTS_H_
#define ENTABLE_TESTS_PROPERTY_WORLD_STATEMENTS_H_

#include <array>
#include <string>

#include "tests/property/trial.h"

namespace entable::test {

inline constexpr const char* kSavedSchema = R"(
  CREATE COMPONENT Gone (n INT);
  CREATE COMPONENT A (n INT DEFAULT 1, f FLOAT DEFAULT random(), t TEXT) TRACKED;
  CREATE COMPONENT B (n BIGINT NOT NULL DEFAULT 2, d DOUBLE, flag BOOL) STORAGE SPARSE TRACKED;
  CREATE COMPONENT C (n INT CHECK (n < 90), who ENTITY ON DELETE SET NULL);
  CREATE COMPONENT D (n INT UNIQUE, who ENTITY ON DELETE CASCADE);
  CREATE COMPONENT Tag;
  CREATE RELATION Likes (n INT);
  CREATE RELATION Owns (n INT) STORAGE ARCHETYPE;
  CREATE SINGLETON Tally (n BIGINT DEFAULT 0, f FLOAT);
  CREATE BUNDLE Pack AS {A(n = 7), B, Tag};
  CREATE VIEW Large (id, n) AS SELECT entity, n FROM A WHERE n > 20;
  DROP COMPONENT Gone)";

inline constexpr auto kSavedViews = std::to_array<const char*>({
    "SELECT entity, * FROM {OPTIONAL A, OPTIONAL B, OPTIONAL C, OPTIONAL D}",
    "SELECT entity FROM Tag",
    "SELECT * FROM Likes",
    "SELECT * FROM Owns",
    "SELECT *, current_tick(), random() FROM Tally",
    "SELECT * FROM Large",
    "SELECT entity FROM A WHERE n = 7",
    "SELECT entity FROM {ADDED A}",
    "SELECT entity FROM {CHANGED A}",
    "SELECT entity FROM {CHANGED B}",
    "SELECT entity FROM removed(A)",
    "SELECT entity FROM removed(B)",
    "SELECT id, components, entities FROM sys.archetypes",
    "SELECT * FROM sys.edges",
    "SELECT * FROM sys.indexes",
    "SELECT * FROM sys.schema",
    "SELECT name, value FROM sys.settings",
});

inline Lines RowsOrMessageOf(const Result<QueryResult>& result) {
  if (!result) return {result.error().message};
  Lines lines = FormatRows(*result);
  lines.push_back(std::to_string(result->changed()));
  return lines;
}

class WorldStatements {
 public:
  explicit WorldStatements(Trial& trial) : trial_(trial) {}

  std::string Table() { return trial_.OneOf({"A", "A", "B", "C", "D"}); }
  std::string Relation() { return trial_.OneOf({"Likes", "Owns"}); }
  std::string Some() { return Cat({" WHERE random() < 0.", trial_.Number(1, 5)}); }
  std::string Any(const std::string& table) {
    return Cat({"(SELECT entity FROM ", table, " LIMIT 1 OFFSET ", trial_.Number(0, 5), ")"});
  }

  std::string Write() {
    const std::string rows = Cat({" FROM range(", trial_.Number(1, 9), ")"});
    switch (trial_.Between(0, 13)) {
      case 0:
        return Cat({"INSERT INTO ", trial_.OneOf({"A", "{A, Tag}", "{A, C}"}),
                    " (A.n, t) SELECT i * 7, CASE i % 3 WHEN 0 THEN 'é' || i WHEN 1 THEN ",
                    "'a text that is longer than its cell ' || i END", rows,
                    " RETURNING entity, f"});
      case 1:
        return Cat({"INSERT INTO Pack (d, flag) SELECT nullif(i, 1) / 3.0, nullif(i, 2) > 3", rows,
                    " RETURNING entity"});
      case 2:
        return Cat({"INSERT INTO ", trial_.OneOf({"C", "D"}), " (n, who) VALUES (",
                    trial_.Number(0, 99), ", ", Any("{}"), ") RETURNING entity"});
      case 3:
        return Cat({"UPDATE ", Table(), " SET n = n + ", trial_.Number(0, 3), Some()});
      case 4:
        return Cat(
            {"UPDATE {} ADD ", trial_.OneOf({"A", "B", "C", "Tag", "Pack", "C, Tag"}), Some()});
      case 5:
        return Cat({"UPDATE {} REMOVE ", trial_.OneOf({"A", "B", "C", "Tag", "A, D"}), Some()});
      case 6:
        return Cat({"DELETE FROM {", Table(), "}", Some(), " RETURNING entity"});
      case 7:
      case 8:
      case 9:
        return Cat({"INSERT INTO ", Relation(), " SELECT entity, ", Any("{}"), ", 1 FROM ", Table(),
                    Some(), " ON CONFLICT DO NOTHING"});
      case 10:
        return Cat({"DELETE FROM ", Relation(), trial_.Chance(50) ? Some() : ""});
      case 11:
        return Cat({"UPDATE ", Relation(), " SET n = n + 1, target = ", Any("A"), Some()});
      case 12:
        return Cat(
            {"UPDATE A SET f = ", trial_.OneOf({"random()", "-f", "NULL", "f / 0"}), Some()});
      default:
        return "INSERT INTO {} DEFAULT VALUES RETURNING entity, random()";
    }
  }

  std::string SystemBody() {
    const std::string seen = trial_.OneOf({"{ADDED A}", "{CHANGED B}", "removed(A)", "removed(B)"});
    const std::string count = Cat(
        {"UPDATE Tally SET f = random(), n = (n * 3 + (SELECT count(*) FROM ", seen, ")) % 9973"});
    return trial_.Chance(50) ? count : Cat({"BEGIN ATOMIC ", count, "; ", Write(), "; END"});
  }

  std::string Time() {
    const std::string system = "s" + trial_.Number(1, 3);
    switch (trial_.Between(0, 8)) {
      case 0:
      case 1:
        return Cat({"CREATE OR REPLACE SYSTEM ", system,
                    trial_.OneOf({"", "", " BEFORE s1", " EVERY 3 TICKS", " WHEN random() < 0.5"}),
                    " AS ", SystemBody()});
      case 2:
        return trial_.Chance(20)
                   ? "DROP SYSTEM " + system
                   : Cat({"ALTER SYSTEM ", system, trial_.OneOf({" ENABLE", " DISABLE"})});
      case 3:
      case 4:
        return "RUN " + system;
      case 5:
        return Cat({"SET ", trial_.OneOf({"seed", "history"}), " = ", trial_.Number(0, 2)});
      default:
        return "TICK " + trial_.Number(1, 2);
    }
  }

  std::string Alter() {
    const std::string index = "i" + trial_.Number(1, 2);
    const std::string field = "x" + trial_.Number(1, 2);
    switch (trial_.Between(0, 6)) {
      case 0:
        return Cat({"ALTER COMPONENT ", trial_.Chance(70) ? Table() : Relation(), " SET STORAGE ",
                    trial_.OneOf({"SPARSE", "ARCHETYPE"})});
      case 1:
        return Cat({"CREATE INDEX ", index, " ON ", Table(), " (n DESC)"});
      case 2:
        return "DROP INDEX " + index;
      case 3:
        return Cat({"ALTER COMPONENT ", Table(), " ADD COLUMN ", field,
                    trial_.OneOf({" INT DEFAULT 3", " TEXT", " ENTITY ON DELETE RESTRICT"})});
      case 4:
        return Cat({"ALTER COMPONENT ", Table(),
                    trial_.OneOf({" DROP COLUMN x1", " RENAME COLUMN x2 TO x1", " SET TRACKED"})});
      case 5:
        return Cat({"CREATE COMPONENT Extra (n INT); UPDATE A ADD Extra", Some()});
      default:
        return "DROP COMPONENT Extra";
    }
  }

 private:
  Trial& trial_;
};

}  // namespace entable::test

#endif  // ENTABLE_TESTS_PROPERTY_WORLD_STATEMENTS_H_
