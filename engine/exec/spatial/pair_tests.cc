#include "engine/exec/spatial/pair_tests.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "engine/exec/operator.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

std::optional<EntityTest> AsEntityTest(const Expr& test, const Plan& join) {
  if (!IsCall(test, "<") && !IsCall(test, ">") && !IsCall(test, "<>")) return std::nullopt;
  for (const std::size_t first : {0, 1}) {
    const Expr& left = *test.args[first];
    const Expr& right = *test.args[1 - first];
    if (!IsIdOfEachRow(left, *join.inputs[0]) || !IsIdOfEachRow(right, *join.inputs[1])) continue;
    return EntityTest{PositionsIn(join.inputs[0]->output, {&left.column, 1})[0],
                      PositionsIn(join.inputs[1]->output, {&right.column, 1})[0],
                      !IsCall(test, first == 0 ? "<" : ">"), !IsCall(test, first == 0 ? ">" : "<")};
  }
  return std::nullopt;
}

}  // namespace

PairTests::PairTests(const Plan& plan, const Join& node, bool has_sieve)
    : sifts_bound(has_sieve && node.proximity && node.proximity->tight) {
  std::vector<ExprPtr> decided;
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : Conjuncts(node.condition)) {
    bool decides = sifts_bound && decided.empty();
    if (!decides && has_sieve && !entities) {
      entities = AsEntityTest(*conjunct, plan);
      decides = entities.has_value();
    }
    (decides ? decided : others).push_back(conjunct);
  }
  sifted = MakeAnd(std::move(decided));
  rest = MakeAnd(std::move(others));
  ColumnList columns(plan.output.begin(), plan.output.end());
  if (rest != nullptr) std::ranges::copy(ColumnsRead(*rest), std::back_inserter(columns));
  read = ColumnSet(std::move(columns));
}

}  // namespace entable::internal
