// Integers and floats compare as in SQLite, which is exact, where floats stop holding every
// integer.
#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

#include "tests/property/trial.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

std::int64_t IntegerNear(Trial& trial, int power) {
  const std::int64_t edge =
      power == 63 ? std::numeric_limits<std::int64_t>::max() - 2 : std::int64_t{1} << power;
  const std::int64_t size = edge + trial.Between(-2, 2);
  return trial.Chance(25) ? -size : size;
}

// With an exponent and all its digits, so that both engines read the same float.
template <typename Float>
std::string FloatNear(Trial& trial, int power) {
  if (trial.Chance(15)) return trial.OneOf({"0.5", "-0.5", "NULL"});
  const double number = static_cast<Float>(IntegerNear(trial, power));
  std::array<char, 40> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific, 18).ptr};
}

std::string MixedQuery(Trial& trial, int power) {
  const std::string whole = trial.OneOf({"n", "big"});
  const std::string real = trial.OneOf({"f", "d"});
  const std::string op =
      trial.OneOf({" = ", " <> ", " < ", " <= ", " > ", " >= ", " IS NOT DISTINCT FROM "});
  const std::string integer = std::to_string(IntegerNear(trial, power));
  const std::string other = std::to_string(IntegerNear(trial, power));
  const std::string decimal = FloatNear<double>(trial, power);
  const bool swap = trial.Chance(50);
  const std::string& a = swap ? real : whole;
  const std::string& b = swap ? whole : real;
  switch (trial.Between(0, 10)) {
    case 0:
      return Cat({"SELECT id FROM t WHERE ", real, op, integer});
    case 1:
      return Cat({"SELECT id FROM t WHERE ", decimal, op, whole});
    case 2:
      return Cat({"SELECT id, ", a, op, b, ", nullif(", a, ", ", b, ") IS NULL FROM t"});
    case 3:
      return Cat({"SELECT x.id, y.id FROM t x LEFT JOIN t y ON x.", a, op, "y.", b});
    case 4:
      return Cat({"SELECT id FROM t WHERE ", real, " IN (", integer, ", 0.5, ", other, ")"});
    case 5:
      return Cat({"SELECT id, ", whole, " IN (", decimal, ", ", integer, ") FROM t"});
    case 6:
      return Cat({"SELECT id FROM t WHERE ", a, trial.OneOf({" NOT", ""}), " IN (SELECT ", b,
                  " FROM t WHERE id < 4)"});
    case 7:
      return Cat({"SELECT id FROM t WHERE ", real, " BETWEEN ", integer, " AND ", other});
    case 8:
      return Cat({"SELECT x.", a, op, "y.", b, ", count(*) FROM t x, t y GROUP BY 1"});
    case 9:
      return Cat({"SELECT count(*) FROM (SELECT n AS v FROM t UNION ALL SELECT ", real,
                  " FROM t) u GROUP BY v"});
    default:
      return Cat({"SELECT count(*) FROM (SELECT ", a, " FROM t ",
                  trial.OneOf({"UNION", "INTERSECT", "EXCEPT"}), " SELECT ", b, " FROM t) u"});
  }
}

void CompareMixedNumbers(Trial& trial) {
  for (const int power : {24, 53, 63}) {
    Sqlite model;
    Lines script = {"CREATE TABLE t (id INT, n INT, big BIGINT, f FLOAT, d DOUBLE)"};
    for (int id = 0; id < 8; ++id) {
      script.push_back(
          Cat({"INSERT INTO t VALUES (", std::to_string(id), ", ",
               std::to_string(IntegerNear(trial, 24)), ", ",
               trial.Chance(10) ? "NULL" : std::to_string(IntegerNear(trial, power)), ", ",
               FloatNear<float>(trial, power), ", ", FloatNear<double>(trial, power), ")"}));
    }
    for (const std::string& sql : script) {
      trial.Run(sql);
      model.Run(sql);
    }
    for (const char* field : {"n", "big", "f", "d"}) {
      if (trial.Chance(60)) trial.Run(Cat({"CREATE INDEX by_", field, " ON t (", field, ")"}));
    }
    for (int step = 0; step < 40; ++step) {
      const std::string sql = MixedQuery(trial, power);
      trial.ExpectRows(sql, model.Run(sql));
    }
    trial.Run("DROP TABLE t");
  }
}

TEST(Numbers, IntegersAndFloatsCompareAsInSqlite) { RunTrials(3, CompareMixedNumbers); }

}  // namespace
}  // namespace entable::test
