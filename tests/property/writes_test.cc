// Random writes agree with SQLite holding one table a component.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "tests/property/trial.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

constexpr const char* kWritesSchema = R"(
CREATE COMPONENT P (n INT DEFAULT 1, x DOUBLE);
CREATE COMPONENT Q (m INT NOT NULL DEFAULT 7 CHECK (m < 38), w TEXT);
CREATE COMPONENT K (u INT UNIQUE);
CREATE COMPONENT S (v INT DEFAULT 3) STORAGE SPARSE;
CREATE COMPONENT T)";

// Constraints hold at the end of a statement, not row by row, so Broken checks them instead.
constexpr const char* kWritesModelSchema = R"(
CREATE TABLE E (entity TEXT PRIMARY KEY);
CREATE TABLE P (entity TEXT PRIMARY KEY, n INT DEFAULT 1, x DOUBLE);
CREATE TABLE Q (entity TEXT PRIMARY KEY, m INT DEFAULT 7, w TEXT);
CREATE TABLE K (entity TEXT PRIMARY KEY, u INT);
CREATE TABLE S (entity TEXT PRIMARY KEY, v INT DEFAULT 3);
CREATE TABLE T (entity TEXT PRIMARY KEY);
CREATE VIEW Wide AS
  SELECT E.entity AS entity, n, x, m, w, u, v, P.entity IS NOT NULL AS hasP,
    Q.entity IS NOT NULL AS hasQ, K.entity IS NOT NULL AS hasK, S.entity IS NOT NULL AS hasS,
    T.entity IS NOT NULL AS hasT
  FROM E LEFT JOIN P USING (entity) LEFT JOIN Q USING (entity) LEFT JOIN K USING (entity)
    LEFT JOIN S USING (entity) LEFT JOIN T USING (entity);
CREATE VIEW Broken AS
  SELECT m FROM Q WHERE m IS NULL OR m >= 38
  UNION ALL SELECT u FROM K WHERE u IS NOT NULL GROUP BY u HAVING count(*) > 1;
CREATE TABLE Matched (entity TEXT PRIMARY KEY, n, x, m, w, u, v);)";

struct ModelComponent {
  std::string name;
  Lines fields;
};

// A pattern and a filter over it, as Entable and as SQLite take them.
struct Selection {
  std::string pattern;
  std::string filter;
  std::string model;  // FROM and WHERE
  std::set<std::string> components;
  Lines fields;

  bool Reads(const std::string& field) const { return std::ranges::count(fields, field) > 0; }
};

// An UPDATE in the making. The model first copies every new value to Matched, under its field's
// name, so that all are computed from the rows as they were.
struct ModelUpdate {
  Lines sets;
  Lines adds;
  Lines removes;
  Lines staged_fields = {"entity"};
  Lines staged_values = {"entity"};
  std::string model_writes;
};

class WritesCheck {
 public:
  explicit WritesCheck(Trial& trial) : trial_(trial) {
    trial_.Run(kWritesSchema);
    model_.Run(kWritesModelSchema);
  }

  void Run(int steps) {
    for (int step = 0; step < steps; ++step) {
      Step();
      CompareRandomSelection();
      if (step % 8 == 0) CompareEverything();
    }
    CompareEverything();
  }

  void InsertRange(int count) {
    const QueryResult added =
        trial_.Run(Cat({"INSERT INTO {P, Q} (n, x, m) SELECT i % 40, i * 0.25, i % 30 FROM range(",
                        std::to_string(count), ") RETURNING entity, n, x, m"}));
    for (const std::string& row : FormatRows(added)) {
      const Lines cells = Split(row, '|');
      model_.Run(Cat({"INSERT INTO E VALUES ('", cells[0], "'); INSERT INTO P VALUES ('", cells[0],
                      "', ", cells[1], ", ", cells[2], "); INSERT INTO Q VALUES ('", cells[0],
                      "', ", cells[3], ", NULL)"}));
    }
    Require(added.row_count() == static_cast<std::size_t>(count), "wrong number of new rows");
  }

 private:
  void Step() {
    const int choice = trial_.Between(0, 99);
    if (choice < 25) {
      Insert();
    } else if (choice < 70) {
      Update();
    } else if (choice < 78) {
      Delete();
    } else if (choice < 92) {
      ControlTransaction();
    } else {
      ChangeLayout();
    }
  }

  std::string Literal(const std::string& field) {
    if (trial_.Chance(field == "m" ? 1 : 15)) return "NULL";
    if (field == "x") return trial_.Number(-9, 30) + trial_.OneOf({".0", ".25", ".5"});
    if (field == "w") return trial_.OneOf({"''", "'ab'", "'b'", "'long enough to be on the heap'"});
    return field == "u" ? trial_.Number(0, 600) : trial_.Number(-5, 38);
  }

  std::string NewValue(const std::string& field, const Selection& selection) {
    if (trial_.Chance(25) || selection.fields.empty()) return Literal(field);
    const bool own = selection.Reads(field) && trial_.Chance(60);
    const std::string& source = own ? field : trial_.Pick(selection.fields);
    if (field == "w") return source == "w" ? "substr(w || 'c', 2)" : Literal(field);
    if (source == "w") return "length(w)";
    if (source == "x") return field == "x" ? "x + x * 0.5 - x" : Literal(field);
    return source + trial_.OneOf({"", " + 1", " - 3", " / 2", " % 7"});
  }

  std::string Comparison(const Selection& selection) {
    if (trial_.Chance(10) || selection.fields.empty()) return trial_.OneOf({"1 = 1", "2 > 1"});
    const std::string& field = trial_.Pick(selection.fields);
    switch (trial_.Between(0, 5)) {
      case 0:
        return field + trial_.OneOf({" IS NULL", " IS NOT NULL"});
      case 1:
        return Cat({field, " BETWEEN ", Literal(field), " AND ", Literal(field)});
      case 2:
        return Cat({field, " IN (", Literal(field), ", ", Literal(field), ")"});
      default:
        return Cat(
            {field, trial_.OneOf({" = ", " <> ", " < ", " <= ", " > ", " >= "}), Literal(field)});
    }
  }

  static void Expose(const ModelComponent& component, Selection& selection) {
    selection.components.insert(component.name);
    for (const std::string& field : component.fields) selection.fields.push_back(field);
  }

  Selection Select() {
    Selection selection;
    Lines terms;
    Lines tests;
    for (std::size_t i = 0; i < components_.size(); ++i) {
      const std::string& name = components_[i].name;
      const int role = trial_.Between(0, 9);
      if (role < 4) continue;
      if (role == 4) {
        terms.push_back("NOT " + name);
        tests.push_back("NOT has" + name);
        continue;
      }
      Expose(components_[i], selection);
      if (role < 7) {
        terms.push_back("OPTIONAL " + name);
      } else if (role == 7 && i + 1 < components_.size()) {
        Expose(components_[++i], selection);
        terms.push_back(Cat({name, " OR ", components_[i].name}));
        tests.push_back(Cat({"(has", name, " OR has", components_[i].name, ")"}));
      } else {
        terms.push_back(name);
        tests.push_back("has" + name);
      }
    }
    selection.pattern = Cat({"{", Join(terms, ", "), "}"});
    AddFilter(selection, tests);
    return selection;
  }

  void AddFilter(Selection& selection, Lines tests) {
    if (const int form = trial_.Between(0, 9); form == 0) {
      const std::string& name = trial_.Pick(components_).name;
      selection.filter = " WHERE entity HAS " + name;
      tests.push_back("has" + name);
    } else if (form < 8) {
      std::string test = Comparison(selection);
      if (form < 3) test += Cat({trial_.OneOf({" AND ", " OR "}), Comparison(selection)});
      selection.filter = " WHERE " + test;
      tests.push_back("(" + test + ")");
    }
    selection.model = " FROM Wide" + (tests.empty() ? "" : " WHERE " + Join(tests, " AND "));
  }

  // Applies `model_sql`, unless that breaks a constraint; then `sql` must be refused.
  bool ApplyToModel(const std::string& model_sql, const std::string& sql) {
    const bool broken =
        !model_.Run(Cat({"SAVEPOINT write;", model_sql, "SELECT * FROM Broken"})).empty();
    model_.Run(broken ? "ROLLBACK TO write; RELEASE write" : "RELEASE write");
    if (broken) trial_.ExpectError(sql, ErrorCode::constraint);
    return !broken;
  }

  // The model's new rows are keyed by their number until Entable has given them ids.
  void Insert() {
    const int count = trial_.Between(1, 11);
    Lines names;
    Lines fields;
    std::vector<Lines> rows(count);
    std::string model_sql;
    for (const ModelComponent& component : components_) {
      if (component.name != "P" && trial_.Chance(50)) continue;
      names.push_back(component.name);
      Lines own_fields = {"entity"};
      for (const std::string& field : component.fields) {
        if (field == "n" || trial_.Chance(70)) own_fields.push_back(field);
      }
      fields.insert(fields.end(), own_fields.begin() + 1, own_fields.end());
      for (int row = 0; row < count; ++row) {
        Lines values = {std::to_string(row)};
        for (std::size_t i = 1; i < own_fields.size(); ++i)
          values.push_back(Literal(own_fields[i]));
        rows[row].insert(rows[row].end(), values.begin() + 1, values.end());
        model_sql += Cat({"INSERT INTO ", component.name, " (", Join(own_fields, ", "),
                          ") VALUES (", Join(values, ", "), ");"});
      }
    }
    Lines tuples;
    for (const Lines& row : rows) tuples.push_back(Cat({"(", Join(row, ", "), ")"}));
    const std::string sql = Cat({"INSERT INTO {", Join(names, ", "), "} (", Join(fields, ", "),
                                 ") VALUES ", Join(tuples, ", "), " RETURNING entity"});
    if (ApplyToModel(model_sql, sql)) AdoptIds(FormatRows(trial_.Run(sql)), names);
  }

  void AdoptIds(const Lines& ids, const Lines& components) {
    for (std::size_t row = 0; row < ids.size(); ++row) {
      model_.Run(Cat({"INSERT INTO E VALUES ('", ids[row], "')"}));
      for (const std::string& name : components) {
        model_.Run(Cat({"UPDATE ", name, " SET entity = '", ids[row], "' WHERE entity = '",
                        std::to_string(row), "'"}));
      }
    }
  }

  Lines Assign(const ModelComponent& component, const Selection& selection, ModelUpdate& update) {
    Lines assignments;
    for (const std::string& field : component.fields) {
      if (trial_.Chance(35)) continue;
      update.staged_fields.push_back(field);
      update.staged_values.push_back(NewValue(field, selection));
      assignments.push_back(Cat({field, " = ", update.staged_values.back()}));
      update.model_writes +=
          Cat({"UPDATE ", component.name, " SET ", field, " = Matched.", field,
               " FROM Matched WHERE Matched.entity = ", component.name, ".entity;"});
    }
    return assignments;
  }

  void ChangeComponent(const ModelComponent& component, const Selection& selection,
                       ModelUpdate& update) {
    const std::string& name = component.name;
    const int action = trial_.Between(0, 9);
    if (action == 0) {
      update.removes.push_back(name);
      update.model_writes +=
          Cat({"DELETE FROM ", name, " WHERE entity IN (SELECT entity FROM Matched);"});
    } else if (action == 1) {
      update.model_writes +=
          Cat({"INSERT OR IGNORE INTO ", name, " (entity) SELECT entity FROM Matched;"});
      const Lines values = Assign(component, selection, update);
      update.adds.push_back(values.empty() ? name : Cat({name, "(", Join(values, ", "), ")"}));
    } else if (action < 7 && selection.components.contains(name)) {
      for (const std::string& set : Assign(component, selection, update))
        update.sets.push_back(set);
    }
  }

  void Update() {
    const Selection selection = Select();
    ModelUpdate update;
    for (const ModelComponent& each : components_) ChangeComponent(each, selection, update);
    std::string clauses;
    if (!update.sets.empty()) clauses += " SET " + Join(update.sets, ", ");
    if (!update.adds.empty()) clauses += " ADD " + Join(update.adds, ", ");
    if (!update.removes.empty()) clauses += " REMOVE " + Join(update.removes, ", ");
    if (clauses.empty()) return;

    const std::string sql = Cat({"UPDATE ", selection.pattern, clauses, selection.filter});
    const std::string model_sql = Cat(
        {"DELETE FROM Matched; INSERT INTO Matched (", Join(update.staged_fields, ", "),
         ") SELECT ", Join(update.staged_values, ", "), selection.model, ";", update.model_writes});
    if (ApplyToModel(model_sql, sql)) trial_.Run(sql);
  }

  void Delete() {
    const Selection selection = Select();
    const Lines doomed = model_.Run("SELECT entity" + selection.model);
    const QueryResult result =
        trial_.Run(Cat({"DELETE FROM ", selection.pattern, selection.filter}));
    Require(result.changed() == doomed.size(), "wrong count of destroyed entities");
    model_.Run(Cat({"DELETE FROM E WHERE entity IN (SELECT entity", selection.model, ")"}));
    for (const ModelComponent& component : components_) {
      model_.Run(Cat({"DELETE FROM ", component.name, " WHERE entity NOT IN E"}));
    }
  }

  void ControlTransaction() {
    std::string sql;
    const int choice = trial_.Between(0, 9);
    if (depth_ == 0) {
      sql = "BEGIN";
      depth_ = 1;
    } else if (choice < 3) {
      sql = trial_.OneOf({"COMMIT", "ROLLBACK"});
      depth_ = 0;
    } else if (choice < 6 || depth_ == 1) {
      sql = "SAVEPOINT s" + std::to_string(++depth_);
    } else {
      depth_ = trial_.Between(2, depth_);
      sql = (choice < 9 ? "ROLLBACK TO s" : "RELEASE s") + std::to_string(depth_);
      if (choice == 9) --depth_;
    }
    trial_.Run(sql);
    model_.Run(sql);
  }

  // None of these may change an answer, so the model does not hear of them.
  void ChangeLayout() {
    const std::string index = trial_.OneOf(
        {"by_n ON P (n)", "by_x ON P (x DESC, n)", "by_w ON Q (w, m)", "by_v ON S (v)"});
    const std::string name = index.substr(0, index.find(' '));
    if (trial_.Chance(35)) {
      trial_.Run(Cat({"ALTER COMPONENT ", trial_.Pick(components_).name, " SET STORAGE ",
                      trial_.OneOf({"SPARSE", "ARCHETYPE"})}));
    } else if (trial_.Run(Cat({"SELECT 1 FROM sys.indexes WHERE name = '", name, "'"}))
                   .row_count() == 0) {
      trial_.Run("CREATE INDEX " + index);
    } else {
      trial_.Run("DROP INDEX " + name);
    }
  }

  void CompareRandomSelection() {
    const Selection selection = Select();
    std::string select = "SELECT entity";
    for (const std::string& field : selection.fields) select += ", " + field;
    trial_.ExpectRows(Cat({select, " FROM ", selection.pattern, selection.filter}),
                      model_.Run(select + selection.model));
  }

  void CompareEverything() {
    trial_.ExpectRows("SELECT entity FROM {}", model_.Run("SELECT entity FROM E"));
    for (const ModelComponent& component : components_) {
      trial_.ExpectRows("SELECT entity, * FROM " + component.name,
                        model_.Run("SELECT * FROM " + component.name));
    }
    const std::string joins = Cat({"SELECT n, m FROM P ", trial_.OneOf({"", "LEFT ", "FULL "}),
                                   "JOIN Q USING (entity) WHERE ", trial_.OneOf({"", "NOT "}),
                                   "EXISTS (SELECT 1 FROM T WHERE T.entity = P.entity)"});
    trial_.ExpectRows(joins, model_.Run(joins));
    trial_.world().check().value();
  }

  const std::vector<ModelComponent> components_ = {
      {"P", {"n", "x"}}, {"Q", {"m", "w"}}, {"K", {"u"}}, {"S", {"v"}}, {"T", {}}};
  Trial& trial_;
  Sqlite model_;
  int depth_ = 0;  // 0 outside a transaction, else one more than the savepoints
};

TEST(Writes, AgreeWithSqlite) {
  RunTrials(6, [](Trial& trial) { WritesCheck(trial).Run(150); });
}

TEST(Writes, AgreeWithSqliteAcrossFullSizePages) {
  RunTrials(1, [](Trial& trial) {
    if (trial.mode().name != "default" && trial.mode().name != "sparse") return;
    WritesCheck check(trial);
    check.InsertRange(9000);
    check.Run(24);
  });
}

}  // namespace
}  // namespace entable::test
