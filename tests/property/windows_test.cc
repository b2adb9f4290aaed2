// Window functions agree with SQLite, or with a subquery for each row where SQLite lacks them.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>

#include "tests/property/trial.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

std::string WindowTable(Trial& trial) {
  const auto number = [&](int most) { return trial.Chance(15) ? "NULL" : trial.Number(-2, most); };
  std::string sql = "CREATE TABLE t (id INT, p INT, k INT, d DOUBLE, v INT, s TEXT);";
  for (int id = trial.Between(0, 40); id > 0; --id) {
    sql += Cat({"INSERT INTO t VALUES (", std::to_string(id), ", ", number(0), ", ", number(6),
                ", ", number(9), " / 2.0, ", number(9), ", ",
                trial.OneOf({"NULL", "'a'", "'b'", "'a text too long to be inline'"}), ");"});
  }
  return sql;
}

std::string RandomFrame(Trial& trial, const std::string& unit) {
  std::array sides = {trial.Between(0, 3), trial.Between(1, 4)};
  std::ranges::sort(sides);
  const auto bound = [&](int side) -> std::string {
    const std::string offset = unit == "RANGE" && trial.Chance(25) ? "1.5" : trial.Number(0, 4);
    return std::array<std::string, 5>{"UNBOUNDED PRECEDING", offset + " PRECEDING", "CURRENT ROW",
                                      offset + " FOLLOWING", "UNBOUNDED FOLLOWING"}[side];
  };
  return Cat({" ", unit, " BETWEEN ", bound(sides[0]), " AND ", bound(sides[1])});
}

// Unless `id` breaks the ties, the call must not tell tied rows apart.
std::string RandomWindowCall(Trial& trial) {
  const std::string unit = trial.OneOf({"ROWS", "RANGE", "GROUPS"});
  const bool is_total = unit == "ROWS" || (unit == "GROUPS" && trial.Chance(30));
  const std::string call =
      is_total && trial.Chance(60)
          ? trial.OneOf({"row_number()", "ntile(3)", "ntile(50)", "lag(s)", "lead(v, 2)",
                         "lag(v, 0)", "lead(s, 3, 'none')", "lag(v, 1, id)", "first_value(s)",
                         "last_value(v)", "nth_value(s, 3)"})
          : trial.OneOf({"rank()", "dense_rank()", "percent_rank()", "cume_dist()", "count(*)",
                         "count(s)", "sum(v)", "sum(d)", "avg(v)", "min(s)", "max(d)", "min(v)",
                         "sum(v) FILTER (WHERE k > 1)", "count(*) FILTER (WHERE s = 'a')"});
  return Cat({call, " OVER (", trial.OneOf({"", "PARTITION BY p ", "PARTITION BY s, p > 0 "}),
              "ORDER BY ", unit == "RANGE" ? trial.OneOf({"k", "d"}) : trial.OneOf({"k", "s", "d"}),
              trial.OneOf({"", " DESC"}), trial.OneOf({" NULLS FIRST", " NULLS LAST"}),
              is_total ? ", id" : "", is_total || trial.Chance(85) ? RandomFrame(trial, unit) : "",
              ")"});
}

TEST(Windows, AgreeWithSqlite) {
  RunTrials(6, [](Trial& trial) {
    Sqlite sqlite;
    const std::string table = WindowTable(trial);
    sqlite.Run(table);
    trial.Run(table);
    for (int i = 0; i < 80; ++i) {
      const std::string sql =
          Cat({"SELECT id, ", RandomWindowCall(trial), ", ", RandomWindowCall(trial), " FROM t",
               trial.OneOf({"", " WHERE v <> 3"})});
      trial.ExpectRows(sql, sqlite.Run(sql));
    }
  });
}

TEST(Windows, AggregateEachFrameAsAGroupWould) {
  RunTrials(4, [](Trial& trial) {
    trial.Run(WindowTable(trial));
    for (const std::string call :
         {"median(v)", "quantile_cont(d, 0.25)", "quantile_disc(s, 0.7)", "mode(v)", "mode(s)",
          "first(v)", "last(s)", "any_value(s)", "arg_min(s, v)", "arg_max(id, (k, v))",
          "count_if(v > 2)", "bool_or(v = 1)", "string_agg(s, ', ')", "var_pop(v)", "corr(v, d)",
          "covar_samp(v, k)", "regr_intercept(v, d)"}) {
      const std::string before = trial.Number(0, 12);
      const std::string after = trial.Number(0, 3);
      const bool is_rounded =
          call.starts_with("var") || call.starts_with("co") || call.starts_with("regr");
      trial.ExpectRows(
          Cat({"SELECT * FROM (SELECT id, ", call,
               " OVER (PARTITION BY p ORDER BY id RANGE BETWEEN ", before, " PRECEDING AND ", after,
               " FOLLOWING) AS slid, (SELECT ", call,
               " FROM (SELECT * FROM t WHERE p IS NOT DISTINCT FROM o.p AND id BETWEEN o.id - ",
               before, " AND o.id + ", after, " ORDER BY id) f) AS grouped FROM t o) WHERE ",
               is_rounded ? "coalesce(abs(slid - grouped) > 1e-9, true) AND " : "",
               "slid IS DISTINCT FROM grouped"}),
          {});
    }
  });
}

}  // namespace
}  // namespace entable::test
