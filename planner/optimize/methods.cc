#include "planner/optimize/methods.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/access_paths.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/join_methods.h"
#include "planner/optimize/narrowing.h"
#include "planner/optimize/predicates.h"
#include "planner/optimize/proximity.h"
#include "planner/optimize/spatial_joins.h"

namespace entable::internal {
namespace {

// Turns a Filter that equates its input with outer columns, or bounds it or its distance by them,
// into a join of a single row to that input, which is then held once for the statement. Gives the
// join, or nullptr.
Plan* HashCorrelatedFilter(const OptimizerContext& context, PlanPtr& plan, Predicates predicates,
                           bool has_path) {
  PlanPtr input = plan->inputs[0];
  const ColumnSet inner = ProducedColumns(*input);
  if (ReadsOnly(*std::get<Filter>(plan->node).predicate, inner)) return nullptr;
  Join join;
  join.keys = TakeJoinKeys(predicates, inner);
  if (join.keys.empty() && !FindProximity(context.functions, predicates, inner) &&
      (has_path || !CanNarrow(predicates, inner) || !IsSearchedOften(context, *MakeSingleRow()))) {
    return nullptr;
  }
  if (!context.IsInvariant(*input) || IsVolatile(*input)) return nullptr;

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
  if (!path || !(path->correlated || path->unique) ||
      IsWorthHolding(context, target, *path, predicates, 1)) {
    if (Plan* join = HashCorrelatedFilter(context, plan, predicates, path.has_value())) return join;
  }
  if (!path) return plan.get();
  std::move(*path).Apply(*target.scan, predicates);
  filter.predicate = MakeAnd(std::move(predicates));
  if (filter.predicate == nullptr) plan = target.node;
  return plan.get();
}

[[gnu::noinline]] void LimitSortBelow(const OptimizerContext& context, Plan& plan) {
  const auto& limit = std::get<Limit>(plan.node);
  const auto repeatable = [](const ExprPtr& bound) {
    return bound == nullptr || (!HasSubquery(*bound) && !IsVolatile(*bound));
  };
  if (limit.limit == nullptr || !repeatable(limit.limit) || !repeatable(limit.offset)) return;
  if (Plan* below = SortBelow(plan)) {
    auto& sort = std::get<Sort>(below->node);
    sort.limit = limit.limit;
    sort.offset = limit.offset;
    UseNearestJoin(context, *below);
  }
}

}  // namespace

PlanPtr ChooseMethods(OptimizerContext& context, PlanPtr plan) {
  CheckInterrupt();
  Plan* parent = plan.get();
  if (std::holds_alternative<Filter>(plan->node)) {
    parent = ChooseForFilter(context, plan);
  } else if (std::holds_alternative<Limit>(plan->node)) {
    LimitSortBelow(context, *plan);
  } else if (std::holds_alternative<Aggregate>(plan->node)) {
    SortForLeastDistance(context, *plan);
  } else if (const auto* join = std::get_if<Join>(&plan->node)) {
    if (join->method == JoinMethod::kHash) ChooseJoinMethod(context, *plan);
    UseSpatialJoin(context, *plan);
  }
  context.RewriteInputs(*parent,
                        [&](PlanPtr input) { return ChooseMethods(context, std::move(input)); });
  if (std::holds_alternative<Filter>(plan->node)) UseSpatialJoinsBelow(context, *plan);
  return plan;
}

}  // namespace entable::internal
