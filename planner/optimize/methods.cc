#include "planner/optimize/methods.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/access_paths.h"
#include "planner/optimize/join_methods.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {
namespace {

// Turns a Filter that equates its input with outer columns into a join of a single row to that
// input, which is then hashed once for the statement. Gives the join, or nullptr.
Plan* HashCorrelatedFilter(const OptimizerContext& context, PlanPtr& plan, Predicates predicates) {
  const auto has_columns_both_sides = [](const ExprPtr& each) {
    return IsEquality(*each) && !ColumnsRead(*each->args[0]).empty() &&
           !ColumnsRead(*each->args[1]).empty();
  };
  if (std::ranges::none_of(predicates, has_columns_both_sides)) return nullptr;
  PlanPtr input = plan->inputs[0];
  const ColumnSet inner = ProducedColumns(*input);
  Join join;
  join.keys = TakeJoinKeys(predicates, inner);
  if (join.keys.empty() || !context.IsInvariant(*input) || IsVolatile(*input)) return nullptr;

  Predicates local;
  std::erase_if(predicates, [&](const ExprPtr& each) {
    if (!ReadsOnly(*each, inner) || HasSubquery(*each) || !IsHarmless(*each)) return false;
    local.push_back(each);
    return true;
  });
  const PlanPtr joined =
      MakePlan(std::move(join), {MakeSingleRow(), AddFilter(std::move(input), std::move(local))});
  plan = AddFilter(joined, std::move(predicates));
  return joined.get();
}

// May replace the Filter `plan`. Gives the node whose inputs are still to be planned.
[[gnu::noinline]] Plan* ChooseForFilter(const OptimizerContext& context, PlanPtr& plan) {
  auto& filter = std::get<Filter>(plan->node);
  Predicates predicates = Conjuncts(filter.predicate);
  const FilteredScan target(plan->inputs[0]);
  std::optional<AccessPath> path;
  if (target.scan != nullptr && target.predicate == nullptr) {
    path = FindAccessPath(context, target, predicates);
  }
  if (!path || !(path->correlated || path->unique)) {
    if (Plan* join = HashCorrelatedFilter(context, plan, predicates)) return join;
  }
  if (!path) return plan.get();
  std::move(*path).Apply(*target.scan, predicates);
  filter.predicate = MakeAnd(std::move(predicates));
  if (filter.predicate == nullptr) plan = target.node;
  return plan.get();
}

void LimitSortBelow(Plan& plan) {
  const auto& limit = std::get<Limit>(plan.node);
  const auto repeatable = [](const ExprPtr& bound) {
    return bound == nullptr || (!HasSubquery(*bound) && !IsVolatile(*bound));
  };
  if (limit.limit == nullptr || !repeatable(limit.limit) || !repeatable(limit.offset)) return;
  Plan* below = plan.inputs[0].get();
  while (std::holds_alternative<Project>(below->node)) below = below->inputs[0].get();
  if (auto* sort = std::get_if<Sort>(&below->node)) {
    sort->limit = limit.limit;
    sort->offset = limit.offset;
  }
}

}  // namespace

PlanPtr ChooseMethods(OptimizerContext& context, PlanPtr plan) {
  CheckInterrupt();
  Plan* parent = plan.get();
  if (std::holds_alternative<Filter>(plan->node)) {
    parent = ChooseForFilter(context, plan);
  } else if (std::holds_alternative<Limit>(plan->node)) {
    LimitSortBelow(*plan);
  } else if (const auto* join = std::get_if<Join>(&plan->node)) {
    if (join->method == JoinMethod::kHash) ChooseJoinMethod(context, *plan);
  }
  context.RewriteInputs(*parent,
                        [&](PlanPtr input) { return ChooseMethods(context, std::move(input)); });
  return plan;
}

}  // namespace entable::internal
