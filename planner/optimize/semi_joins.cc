#include "planner/optimize/semi_joins.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "planner/make.h"
#include "planner/optimize/entity_joins.h"
#include "planner/optimize/proximity.h"

namespace entable::internal {
namespace {

bool IsSoleUse(const OptimizerContext& context, const Expr& test) {
  const auto found = context.subquery_uses.find(test.subquery.get());
  return found != context.subquery_uses.end() && found->second == 1;
}

// Takes the subquery of `test` apart, and gives what it selects for IN.
ExprPtr UnwrapSubquery(const Expr& test, SemiJoin& join) {
  ExprPtr selected;
  if (test.kind == ExprKind::kInSubquery) selected = MakeColumn(test.column, test.args[0]->type);
  join.right = test.subquery;
  if (const auto* project = std::get_if<Project>(&join.right->node)) {
    const auto found = std::ranges::find(project->columns, test.column, &Computed::id);
    if (selected != nullptr && found != project->columns.end()) selected = found->expr;
    join.right = join.right->inputs[0];
  }
  if (const auto* filter = std::get_if<Filter>(&join.right->node)) {
    join.condition = SplitPredicate(filter->predicate);
    join.right = join.right->inputs[0];
  }
  return selected;
}

}  // namespace

std::optional<SemiJoin> AsSemiJoin(const OptimizerContext& context, const PlanPtr& left,
                                   const Expr& predicate) {
  const bool negated = IsCall(predicate, "not");
  const Expr& test = negated ? *predicate.args[0] : predicate;
  if (test.kind != ExprKind::kExists && test.kind != ExprKind::kInSubquery) return std::nullopt;
  if (!IsSoleUse(context, test) || !IsHarmless(test)) return std::nullopt;

  SemiJoin join{negated ? JoinKind::kAnti : JoinKind::kSemi};
  const ExprPtr selected = UnwrapSubquery(test, join);
  if (!context.IsInvariant(*join.right)) return std::nullopt;
  if (selected != nullptr) {
    const bool of_entities = FilteredScan(join.right).IsEntity(*selected);
    // NOT IN is an anti join only if neither side is ever NULL.
    if (negated && (!of_entities || FindHostScan(left, *test.args[0]) == nullptr)) {
      return std::nullopt;
    }
    // An uncorrelated IN is one hash table already.
    if (!of_entities && OuterColumns(*test.subquery).empty()) return std::nullopt;
    ExprPtr equality = MakeOperator(context.functions, "=", {test.args[0], selected}, test.span);
    if (equality == nullptr) return std::nullopt;
    join.condition.push_back(std::move(equality));
  }
  const ColumnSet inner = ProducedColumns(*join.right);
  const auto is_key = [&](const ExprPtr& each) { return IsCorrelation(*each, inner); };
  if (std::ranges::none_of(join.condition, is_key) &&
      !FindProximity(context.functions, join.condition, inner)) {
    return std::nullopt;
  }
  return join;
}

}  // namespace entable::internal
