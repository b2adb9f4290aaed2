#include "planner/optimize/early_stops.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "planner/make.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/narrowing.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {
namespace {

// The join of a single row to held rows, if `plan` only filters and extends what that gives.
Plan* SearchBelow(Plan& plan) {
  Plan* below = &plan;
  for (; below != &BelowRowByRow(*below); below = below->inputs[0].get()) {
    if (EvaluatesVolatile(*below)) return nullptr;
  }
  const auto* join = std::get_if<Join>(&below->node);
  const bool searches = join != nullptr && join->kind == JoinKind::kInner &&
                        join->method == JoinMethod::kHash && join->alternatives.empty() &&
                        IsSingleRow(*below->inputs[0]) && !EvaluatesVolatile(*below) &&
                        std::ranges::none_of(join->keys, &JoinKey::is_tentative);
  return searches ? below : nullptr;
}

// `expr` in terms of what lies below the Projects of `plan`.
ExprPtr BelowProjects(ExprPtr expr, const Plan& plan) {
  for (const Plan* at = &plan; at != &BelowRowByRow(*at); at = at->inputs[0].get()) {
    const auto* project = std::get_if<Project>(&at->node);
    if (project == nullptr || !IsSmall(*expr)) continue;
    expr = SubstituteColumns(expr, [&](ColumnId id) {
      const auto found = std::ranges::find(project->columns, id, &Computed::id);
      return found == project->columns.end() ? nullptr : found->expr;
    });
  }
  return expr;
}

bool RangesOver(const Join& join, const Expr& value) {
  return join.range && SameExpr(Unwidened(*join.range->value), Unwidened(value));
}

[[gnu::noinline]] void ReplaceSort(const OptimizerContext& context, Plan& sort) {
  Plan* search = SearchBelow(*sort.inputs[0]);
  if (search == nullptr || !IsSearchedOften(context, *search->inputs[0])) return;
  const ColumnSet right = ProducedColumns(*search->inputs[1]);
  std::vector<JoinOrderKey> order;
  for (const SortKey& key : std::get<Sort>(sort.node).keys) {
    const ExprPtr value = BelowProjects(
        MakeColumn(key.column, context.statement.TypeOf(key.column)), *sort.inputs[0]);
    if (!ReadsOnly(*value, right) || !IsSmall(*value) || !IsHarmless(*value)) return;
    order.push_back({value, key.descending, key.nulls_first});
  }
  auto& join = std::get<Join>(search->node);
  if (!RangesOver(join, *order[0].value)) {
    if (join.range && join.range->lower != nullptr && join.range->upper != nullptr) return;
    join.range.reset();
  }
  join.order = std::move(order);
  const PlanPtr input = std::move(sort.inputs[0]);
  sort = std::move(*input);
}

// The least or the greatest of a range is at one of its ends.
[[gnu::noinline]] void TakeExtreme(Plan& plan) {
  const auto& aggregate = std::get<Aggregate>(plan.node);
  if (!aggregate.keys.empty() || aggregate.calls.size() != 1) return;
  const AggregateCall& call = aggregate.calls[0];
  const bool greatest = call.function->name == "max";
  if (call.filter != nullptr || (!greatest && call.function->name != "min")) return;
  Plan* search = SearchBelow(*plan.inputs[0]);
  if (search == nullptr) return;
  auto& join = std::get<Join>(search->node);
  if (!RangesOver(join, *BelowProjects(call.args[0], *plan.inputs[0]))) return;
  join.order = {{join.range->value, greatest}};
  StopEarly(*plan.inputs[0]);
  plan.inputs[0] = MakePlan(Limit{MakeConstant(std::int64_t{1}, Type::int64)}, {plan.inputs[0]});
}

}  // namespace

void StopEarly(Plan& plan) {
  Plan* below = &plan;
  for (; !below->inputs.empty(); below = below->inputs[0].get()) {
    const auto* set = std::get_if<SetOperation>(&below->node);
    if (set != nullptr && set->kind == SetKind::kUnionAll) {
      for (const PlanPtr& input : below->inputs) StopEarly(*input);
      return;
    }
    if (auto* join = std::get_if<Join>(&below->node)) {
      join->stops_early = true;
    } else if (below == &BelowRowByRow(*below)) {
      return;
    }
  }
  if (auto* scan = std::get_if<Scan>(&below->node)) scan->stops_early = true;
}

void TakeFirstRows(const OptimizerContext& context, Plan& plan) {
  const auto* limit = std::get_if<Limit>(&plan.node);
  if (limit == nullptr) return TakeExtreme(plan);
  if (limit->limit == nullptr) return;
  if (Plan* sort = SortBelow(plan)) ReplaceSort(context, *sort);
  StopEarly(*plan.inputs[0]);
}

}  // namespace entable::internal
