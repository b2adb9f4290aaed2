// Every spelling of a spatial join, by every strategy, equals a form that the planner cannot see
// into and so runs as a nested loop. Coordinates lie on a lattice, so many pairs are on the
// boundary.
#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "tests/property/trial.h"

namespace entable::test {
namespace {

std::string Substitute(std::string text, std::string_view mark, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += with.size()) {
    text.replace(at, mark.size(), with);
  }
  return text;
}

class Space {
 public:
  explicit Space(Trial& trial)
      : trial_(trial),
        type_(trial.OneOf({"FLOAT", "FLOAT", "DOUBLE", "INT", "BIGINT"})),
        whole_(type_.ends_with("INT")),
        solid_(trial.Chance(35)),
        step_(whole_ ? "1" : trial.OneOf({"1", "0.1", "0.1", "1e-24", "1e17"})),
        offset_(step_ == "1e-24" ? "0" : trial.OneOf({"0", "0", "-7", "16777210"})),
        awkward_(trial.Pick(std::initializer_list<int>{0, 3, 12})),
        least_radius_(trial.Chance(30) ? -1 : 0) {
    trial.Run(
        Cat({"CREATE COMPONENT P (x ", type_, ", y ", type_, solid_ ? ", z " + type_ : "",
             "); CREATE COMPONENT C (r ", type_, ", team INT, me ENTITY); CREATE COMPONENT Odd"}));
    Lines rows;
    for (int i = trial.Between(1, 48); i > 0; --i) {
      rows.push_back(Cat({"(", Coordinate(), ", ", Coordinate(), solid_ ? ", " + Coordinate() : "",
                          ", ", Radius(), ", ", trial.OneOf({"0", "1", "1", "2", "NULL"}), ")"}));
    }
    trial.Run(Cat(
        {"INSERT INTO {P, C} (x, y, ", solid_ ? "z, " : "", "r, team) VALUES ", Join(rows, ", ")}));
    // The odd ones move, so storage order is not entity order.
    trial.Run("UPDATE C SET me = entity; UPDATE C ADD Odd WHERE team = 1");
  }

  void CheckJoin() {
    const std::string query = trial_.OneOf({
        "SELECT a.entity, b.entity FROM {P, C} a, {P, C} b WHERE @",
        "SELECT a.entity, count(*), max(b.r), a.r FROM {P, C} a, {P, C} b WHERE @ GROUP BY 1",
        "SELECT a.entity, s.r FROM {P, C} a, C s, {P, C} b WHERE s.entity = b.entity AND @",
        "SELECT a.entity, b.entity FROM {P, C} a LEFT JOIN {P, C, Odd} b ON @",
        "SELECT a.entity, b.entity FROM {P, C} a RIGHT JOIN {P, C, Odd} b ON @",
        "SELECT a.entity, b.entity, b.r FROM {P, C, Odd} a FULL JOIN {P, C} b ON @",
        "SELECT entity FROM {P, C} a WHERE EXISTS (SELECT 1 FROM {P, C, Odd} b WHERE @)",
        "SELECT entity FROM {P, C} a WHERE NOT EXISTS (SELECT 1 FROM {P, C, Odd} b WHERE @)",
        "SELECT entity, (SELECT count(*) FROM {P, C} b WHERE @) FROM {P, C} a",
        "SELECT a.entity, n.e FROM {P, C} a, LATERAL (SELECT entity AS e FROM {P, C} b WHERE @) n",
    });
    const std::string condition = Filter() + Bound();
    Compare(Substitute(query, "@", condition),
            Substitute(query, "@", Cat({"CASE WHEN ", condition, " THEN true END"})), "Spatial");
  }

  void CheckNearest() {
    const std::string query =
        Cat({"SELECT a.entity, n.e FROM {P, C} a, LATERAL (SELECT entity AS e FROM {P, C} b WHERE ",
             Filter(), trial_.Chance(30) ? Bound() : "true", " ORDER BY @ LIMIT ",
             trial_.Number(0, 4), trial_.OneOf({"", "", " OFFSET 2"}), ") n"});
    const std::string distance = trial_.Chance(80) ? Distance() : SquaredDistance();
    const std::string keys = trial_.OneOf({"", "", ", b.team DESC"});
    Compare(Substitute(query, "@", distance + keys),
            Substitute(query, "@", Cat({distance, " + 0", keys, ", b.entity"})), "");
  }

 private:
  void Compare(const std::string& query, const std::string& plain, std::string_view planned) {
    trial_.Run("SET spatial_join = nested_loop");
    const Lines expected = FormatRows(trial_.Run(plain));
    if (trial_.mode().name == "default") {
      const std::string plan = Join(FormatRows(trial_.Run("EXPLAIN " + query)), "\n");
      Require(plan.find(planned) != std::string::npos, "the join is not spatial:\n" + plan);
    }
    for (const std::string_view strategy : {"per_cell", "per_entity", "auto", "nested_loop"}) {
      // The comment keeps the result of one strategy from answering for the next.
      trial_.Run(Cat({"SET spatial_join = ", strategy}));
      trial_.ExpectRows(Cat({query, " -- ", strategy}), expected);
    }
  }

  std::string Typed(const std::string& value) const { return Cat({"(", value, ")::", type_}); }
  std::string Steps(int low, int high) { return Cat({trial_.Number(low, high), " * ", step_}); }

  std::string Awkward() {
    if (whole_) return trial_.OneOf({"NULL", "500000000", "-500000000", "40"});
    return trial_.OneOf(
        {"NULL", "'NaN'", "'Infinity'", "'-Infinity'", "3e38", "-3e38", "2e19", "1e9", "40"});
  }

  std::string Coordinate() {
    return Typed(trial_.Chance(awkward_) ? Awkward() : Cat({offset_, " + ", Steps(0, 12)}));
  }
  std::string Radius() {
    return Typed(trial_.Chance(awkward_) ? Awkward() : Steps(least_radius_, 4));
  }

  std::string Filter() {
    return trial_.OneOf({"", "", "a.entity <> b.entity AND ", "a.entity < b.entity AND ",
                         "b.entity < a.entity AND ", "a.team = b.team AND ",
                         "a.team IS NOT DISTINCT FROM b.team AND ", "a.team <> b.team AND "});
  }

  // `each` for each axis, which `#` stands for.
  std::string OnAxes(const std::string& each, std::string_view separator) const {
    Lines parts = {Substitute(each, "#", "x"), Substitute(each, "#", "y")};
    if (solid_) parts.push_back(Substitute(each, "#", "z"));
    return Join(parts, separator);
  }

  std::string Distance() {
    return trial_.OneOf({"distance(a.P, b.P)", "distance(b.me->P, a.me->P)",
                         Cat({"distance((", OnAxes("b.#", ", "), "), a.P)"}),
                         Cat({"hypot(", OnAxes("a.# - b.#", ", "), ")"}),
                         "distance((0, a.x), (0, b.x))", "distance((a.x, 1, a.y), (b.x, b.y, 2))",
                         "sqrt(" + SquaredDistance() + ")"});
  }

  std::string SquaredDistance() {
    return OnAxes(
        trial_.OneOf({"(a.# - b.#) * (a.# - b.#)", "pow(b.# - a.#, 2)", "(a.# - b.#) ^ 2"}), " + ");
  }

  std::string Bound() {
    const std::string constant = Steps(0, 5);
    const std::string reach = trial_.OneOf(
        {constant, constant, "a.r", "b.r", "a.r + b.r", "a.r + b.r", "a.r - b.r", "(a.r + b.r) / 2",
         "0.5 * (a.r + b.r)", "b.r + a.r + " + constant, "greatest(a.r, b.r)", "(a.r + b.r) * -1",
         "a.r + b.r + -a.r", "(SELECT min(r) FROM C)"});
    const std::string bound = trial_.OneOf({
        Distance() + " ? @",
        Distance() + " ? @",
        "@ >= " + Distance(),
        SquaredDistance() + trial_.OneOf({" ? @ * @", " ? @ ^ 2", " ? @"}),
        OnAxes("abs(a.# - b.#) ? @", " AND "),
        OnAxes("b.# BETWEEN a.# - @ AND a.# + @", " AND "),
        OnAxes("a.# - b.# BETWEEN -@ AND @", " AND "),
        OnAxes("a.# - a.r ? b.# + b.r AND b.# - b.r ? a.# + a.r", " AND "),
    });
    return Substitute(Substitute(bound, "@", "(" + reach + ")"), "?", trial_.OneOf({"<", "<="}));
  }

  Trial& trial_;
  std::string type_;
  bool whole_;
  bool solid_;
  std::string step_;
  std::string offset_;
  int awkward_;       // the percentage of values
  int least_radius_;  // one that is negative has every pair tested as written
};

TEST(Spatial, JoinsEqualTheNestedLoop) {
  RunTrials(6, [](Trial& trial) {
    Space space(trial);
    for (int step = 0; step < 8; ++step) space.CheckJoin();
  });
}

TEST(Spatial, NearestNeighboursEqualAFullSort) {
  RunTrials(6, [](Trial& trial) {
    Space space(trial);
    for (int step = 0; step < 4; ++step) space.CheckNearest();
  });
}

}  // namespace
}  // namespace entable::test
