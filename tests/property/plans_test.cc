// Joins and subqueries of the shapes that the optimiser rewrites agree with SQLite: as queries, in
// writes, and in systems. So does TOP DOWN with a recursive query.
#include <gtest/gtest.h>

#include <string>

#include "tests/property/trial.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

// Its tables are t0, which is written and is `x` in conditions, and t1 and t2, which are read.
class Shapes {
 public:
  explicit Shapes(Trial& trial) : trial_(trial) {
    for (const std::string table : {"t0", "t1", "t2"}) {
      Both("CREATE TABLE " + table + " (id INTEGER, k INTEGER, n BIGINT, f DOUBLE, s TEXT)");
      Fill(table, trial_.Chance(60) ? trial_.Between(64, 72) : trial_.Between(0, 6));
      for (const std::string_view keys : {"k", "n", "f, k", "s DESC"}) {
        if (!trial_.Chance(40)) continue;
        trial_.Run(
            Cat({"CREATE INDEX by_", table, keys.substr(0, 1), " ON ", table, " (", keys, ")"}));
      }
    }
  }

  void Step() {
    if (trial_.Chance(70)) {
      const std::string query = Query();
      return trial_.ExpectRows(query, model_.Run(query));
    }
    const std::string write = Write();
    if (trial_.Chance(50)) {
      Both(write);
    } else {
      // From its third run on, a system may use the tables that it hashed before.
      trial_.Run("CREATE OR REPLACE SYSTEM s AS " + write);
      for (int run = 0; run < 4; ++run) {
        if (run == 3) Both(Cat({"UPDATE ", Other(), " SET k = n, n = k WHERE id % 3 = 0"}));
        trial_.Run("RUN s");
        model_.Run(write);
      }
    }
    trial_.ExpectRows("SELECT * FROM t0", model_.Run("SELECT * FROM t0"));
    if (write.starts_with("DELETE")) Fill("t0", 8);
    if (write.starts_with("INSERT")) Both("DELETE FROM t0 WHERE id < 0");
  }

 private:
  void Both(const std::string& sql) {
    trial_.Run(sql);
    model_.Run(sql);
  }

  void Fill(const std::string& table, int count) {
    const auto or_null = [&](const std::string& value) {
      return trial_.Chance(8) ? "NULL" : value;
    };
    Lines rows(count);
    for (std::string& row : rows) {
      row = Cat({"(", std::to_string(++last_id_), ", ", or_null(trial_.Number(0, 3)), ", ",
                 or_null(trial_.Number(-2, 40)), ", ", or_null(trial_.Number(0, 9) + ".5"), ", ",
                 or_null(trial_.OneOf({"''", "'a'", "'b'", "'a long text to end in x'",
                                       "'a long text to end in y'"})),
                 ")"});
    }
    if (count != 0) Both(Cat({"INSERT INTO ", table, " VALUES ", Join(rows, ", ")}));
  }

  std::string Other() { return trial_.OneOf({"t1", "t2"}); }
  std::string Field() { return trial_.OneOf({"k", "n", "n", "f", "s"}); }

  // A value of `alias` that can be compared with the field.
  std::string Like(const std::string& field, const std::string& alias) {
    if (field == "s") return alias + ".s";
    return Cat({alias, trial_.OneOf({".k", ".n", ".n", ".f"}), trial_.OneOf({"", "", " + 2"})});
  }

  std::string Equality(const std::string& inner, const std::string& outer) {
    const std::string field = Field();
    return Cat({inner, ".", field, " = ", Like(field, outer)});
  }

  std::string Gap(const std::string& inner, const std::string& outer) {
    return Cat({"abs(", Like("k", inner), " - (", Like("k", outer), "))"});
  }

  std::string Term(const std::string& inner, const std::string& outer) {
    const std::string field = Field();
    const std::string own = Cat({inner, ".", field});
    const std::string comparison = trial_.OneOf({" < ", " <= ", " > ", " >= ", " <> "});
    switch (trial_.Between(0, 8)) {
      case 0:
        return Cat({own, comparison, Like(field, outer)});
      case 1:
        return Cat({Like(field, outer), comparison, own});
      case 2:
        return Cat({own, " BETWEEN ", Like(field, outer), " AND ", Like(field, outer)});
      case 3:
        return Cat({"(", Equality(inner, outer), " OR ", Equality(inner, outer),
                    trial_.Chance(40) ? " AND " + Local(inner) : "", ")"});
      case 4:
        return Local(inner);
      case 5:
        return Cat({Gap(inner, outer), trial_.Chance(50) ? " + " + Gap(inner, outer) : "",
                    trial_.OneOf({" < ", " <= ", " = "}), trial_.Number(0, 4)});
      default:
        return Equality(inner, outer);
    }
  }

  std::string Local(const std::string& alias) {
    const std::string k = Cat({alias, ".k = ", trial_.Number(0, 3)});
    const std::string n =
        Cat({alias, ".n BETWEEN ", trial_.Number(0, 9), " AND ", trial_.Number(5, 40)});
    return trial_.OneOf({k, n, Cat({k, " AND ", n}), Cat({"(", k, " OR ", n, ")"})});
  }

  std::string Tie(const std::string& inner, const std::string& outer) {
    const std::string first = Term(inner, outer);
    return trial_.Chance(50) ? first : Cat({first, " AND ", Term(inner, outer)});
  }

  std::string RowsOf(const std::string& inner, const std::string& outer) {
    std::string rows = Cat({" FROM ", Other(), " ", inner, " WHERE ", Tie(inner, outer)});
    if (inner != "y" || trial_.Chance(80)) return rows;
    return Cat({rows, " AND y.n IN (SELECT z.n", RowsOf("z", trial_.OneOf({"y", outer})), ")"});
  }

  // Of one row of y, or NULL.
  std::string Pick(const std::string& outer) {
    const std::string field = "y." + Field();
    if (trial_.Chance(40)) {
      return Cat({"(SELECT ", trial_.OneOf({"min(", "max(", "count("}), field, ")",
                  RowsOf("y", outer), ")"});
    }
    return Cat({"(SELECT y.id", RowsOf("y", outer), " ORDER BY ", field,
                trial_.OneOf({"", " DESC"}), trial_.OneOf({" NULLS FIRST", " NULLS LAST"}),
                ", y.id", trial_.OneOf({"", " DESC"}), " LIMIT 1",
                trial_.OneOf({"", "", " OFFSET 2"}), ")"});
  }

  std::string Test(const std::string& outer) {
    const std::string negation = trial_.Chance(30) ? "NOT " : "";
    const std::string few = Cat({" FROM ", Other(), " y WHERE ", Local("y"), ")"});
    switch (trial_.Between(0, 5)) {
      case 0:
        return Cat({outer, trial_.OneOf({".k ", ".n "}), negation, "IN (SELECT y.n", few});
      case 1:
        return Cat({"(", outer, ".k, ", outer, ".n) ", negation, "IN (SELECT y.k, y.n", few});
      case 2:
        return Local(outer);
      default:
        return Cat({negation, "EXISTS (SELECT 1", RowsOf("y", outer), ")"});
    }
  }

  std::string Query() {
    switch (trial_.Between(0, 5)) {
      case 0:
      case 1:
        return Cat({"SELECT count(*), sum(x.id), sum(y.id), sum(x.id * y.id) FROM t0 x ",
                    trial_.OneOf({"", "", "LEFT ", "FULL "}), "JOIN ", Other(), " y ON ",
                    Tie("y", "x")});
      case 2:
        return Cat({"SELECT x.id, ", trial_.Chance(70) ? Pick("x") : Test("x"), " FROM t0 x"});
      case 3:
        return Cat({"SELECT count(*) FROM (SELECT 1 FROM t0 x, ", Other(), " y WHERE ",
                    Tie("y", "x"), " LIMIT ", trial_.Number(0, 300), ") few"});
      case 4:
        return Cat({"SELECT x.id, ", Pick("x"), " FROM t0 x WHERE ", Test("x")});
      default:
        return "SELECT x.id FROM t0 x WHERE " + Test("x");
    }
  }

  std::string Write() {
    switch (trial_.Between(0, 4)) {
      case 0:
        return "DELETE FROM t0 WHERE id % 8 = 0 AND " + Test("t0");
      case 1:
        return "INSERT INTO t0 SELECT -id, k, n, f, s FROM t0 x WHERE id > 0 AND " + Test("x");
      case 2:
        return Cat({"UPDATE t0 SET n = (SELECT count(*)", RowsOf("y", "t0"), ")"});
      default:
        return "UPDATE t0 SET n = (n + 7) % 40 WHERE " + Test("t0");
    }
  }

  Trial& trial_;
  Sqlite model_;
  int last_id_ = 0;
};

TEST(Plans, AgreeWithSqlite) {
  RunTrials(4, [](Trial& trial) {
    Shapes shapes(trial);
    for (int step = 0; step < 60; ++step) shapes.Step();
  });
}

// Each node's parent has a lower rank, so there is no cycle. The rank says nothing of its row.
TEST(TopDown, AgreesWithRecursion) {
  RunTrials(3, [](Trial& trial) {
    trial.Run(Cat({"SET seed = ", trial.Number(1, 1000), R"(;
        CREATE COMPONENT Node (rank INT, parent ENTITY, step INT, total INT, path TEXT);
        CREATE COMPONENT Odd;
        INSERT INTO Node SELECT i, NULL, i % 5, i, 'old' FROM range(60) ORDER BY random();
        CREATE SYSTEM hand_on AS UPDATE Node
          SET total = coalesce(parent->Node.total, 0) % 1000 + step,
              path = right(coalesce(parent->Node.path, ''), 30) || step
          WHERE step <> 3 TOP DOWN BY parent)"}));
    for (int round = 0; round < 12; ++round) {
      const std::string some = Cat({" % 5 = ", trial.Number(0, 4)});
      if (round == 0 || trial.Chance(40)) {
        trial.Run(
            Cat({"UPDATE Node a SET parent = b.entity FROM Node b WHERE b.rank = a.rank - 1 - "
                 "a.rank * 7 % ",
                 trial.Number(1, 9)}));
      }
      if (trial.Chance(30)) trial.Run("UPDATE Node SET step = (step + 1) % 5 WHERE rank" + some);
      if (trial.Chance(20)) trial.Run("UPDATE Node ADD Odd WHERE rank" + some);
      if (trial.Chance(20)) trial.Run("DELETE FROM {Node} WHERE rank = " + trial.Number(0, 59));
      const Lines expected = FormatAsSqlite(trial.Run(R"(
          WITH RECURSIVE done(node, total, path) AS (
            SELECT entity, total, path FROM Node WHERE step = 3
            UNION ALL SELECT entity, step, step::TEXT FROM Node
              WHERE step <> 3 AND NOT coalesce(alive(parent), false)
            UNION ALL SELECT entity, (d.total % 1000 + step)::INT, right(d.path, 30) || step
              FROM done d JOIN Node ON parent = d.node WHERE step <> 3)
          SELECT * FROM done)"));
      trial.Run("TICK");
      trial.ExpectRows("SELECT entity, total, path FROM Node", expected);
    }
  });
}

}  // namespace
}  // namespace entable::test
