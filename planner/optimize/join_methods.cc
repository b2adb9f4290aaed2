#include "planner/optimize/join_methods.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <variant>

#include "planner/make.h"
#include "planner/optimize/access_paths.h"

namespace entable::internal {
namespace {

// Nanoseconds a row.
constexpr double kScanCost = 0.3;
constexpr double kHashProbeCost = 8;
constexpr double kHashBuildCost = 25;
constexpr double kEntityLookupCost = 7;
constexpr double kIndexProbeCost = 300;
constexpr double kIndexRowCost = 20;

std::optional<JoinKey> AsJoinKey(const Expr& predicate, const ColumnSet& right) {
  if (!IsCorrelation(predicate, right) || IsVolatile(predicate)) return std::nullopt;
  JoinKey key{predicate.args[0], predicate.args[1], !IsCall(predicate, "=")};
  if (Reads(*key.left, right)) std::swap(key.left, key.right);
  // A held key is not evaluated again when a CTE that it reads changes.
  bool reads_cte = false;
  ForEachSubquery(*key.right, [&](const Expr& each) {
    reads_cte = reads_cte || !OuterCtes(*each.subquery).empty();
  });
  if (reads_cte) return std::nullopt;
  return key;
}

// Makes `value` NULL unless the `earlier` predicates that `applies` picks hold. False if it cannot.
template <typename Applies>
bool GuardKey(ExprPtr& value, std::span<const ExprPtr> earlier, Applies applies) {
  if (!CanFail(*value)) return true;
  Predicates guards;
  for (const ExprPtr& predicate : earlier) {
    if (!applies(*predicate) || IsVolatile(*predicate)) continue;
    if (HasSubquery(*predicate)) return false;
    guards.push_back(predicate);
  }
  if (guards.empty()) return true;
  value = MakeExpr(ExprKind::kCase, value->type,
                   {MakeAnd(std::move(guards)), value, MakeConstant({}, value->type)});
  return true;
}

std::vector<JoinKey> TakeFailingKey(Predicates& condition, const ColumnSet& right) {
  for (auto predicate = condition.begin(); predicate != condition.end(); ++predicate) {
    std::optional<JoinKey> key = AsJoinKey(**predicate, right);
    const std::span<const ExprPtr> earlier(condition.begin(), predicate);
    // The guards stay in the condition, which rejects the rows that they make NULL.
    if (key && GuardKey(key->left, earlier, [&](const Expr& p) { return !Reads(p, right); }) &&
        GuardKey(key->right, earlier, [&](const Expr& p) { return ReadsOnly(p, right); })) {
      key->is_tentative = !earlier.empty();
      if (!key->is_tentative) condition.erase(predicate);
      return {std::move(*key)};
    }
  }
  return {};
}

// The position in `condition` of an equality of the scan's entity with the other side.
std::optional<std::size_t> FindEntityKey(const FilteredScan& right, const Predicates& condition) {
  for (std::size_t i = 0; i < condition.size(); ++i) {
    const Expr& predicate = *condition[i];
    if (IsCall(predicate, "=") &&
        (right.IsEntity(*predicate.args[0]) || right.IsEntity(*predicate.args[1])) &&
        IsCorrelation(predicate, ProducedColumns(*right.node)) && IsHarmless(predicate)) {
      return i;
    }
  }
  return std::nullopt;
}

Predicates FilterThenCondition(const FilteredScan& right, const Predicates& condition) {
  Predicates predicates = Conjuncts(right.predicate);
  AppendPredicates(predicates, condition);
  return predicates;
}

// An index that finds the rows of `right` for one row of the other side.
std::optional<AccessPath> FindIndexProbe(const OptimizerContext& context, const FilteredScan& right,
                                         const Predicates& predicates) {
  // The scan's own correlation would pass for a key of the join.
  if (right.predicate && !ReadsOnly(*right.predicate, ProducedColumns(*right.node))) {
    return std::nullopt;
  }
  std::optional<AccessPath> path = FindAccessPath(context, right, predicates);
  return path && path->correlated ? path : std::nullopt;
}

double HashJoinCost(RowEstimate left, RowEstimate right) {
  return left.rows * kHashProbeCost + right.rows * kHashBuildCost + right.unfiltered * kScanCost;
}

bool UseEntityLookup(Plan& plan, const FilteredScan& right, Predicates& condition) {
  const std::optional<std::size_t> position = FindEntityKey(right, condition);
  if (!position) return false;
  auto& join = std::get<Join>(plan.node);
  const std::vector<ExprPtr>& sides = condition[*position]->args;
  const bool entity_first = right.IsEntity(*sides[0]);
  join.method = JoinMethod::kEntityLookup;
  join.keys.push_back({sides[entity_first ? 1 : 0], sides[entity_first ? 0 : 1]});
  condition[*position] = nullptr;
  join.condition = MakeAnd(FilterThenCondition(right, condition));
  plan.inputs[1] = right.node;
  return true;
}

bool UseIndexProbe(const OptimizerContext& context, Plan& plan, const FilteredScan& right,
                   const Predicates& condition) {
  Predicates predicates = FilterThenCondition(right, condition);
  std::optional<AccessPath> path = FindIndexProbe(context, right, predicates);
  if (!path) return false;
  const RowEstimate left_rows = EstimateRows(context, *plan.inputs[0]);
  const RowEstimate right_rows = EstimateRows(context, *plan.inputs[1]);
  if (left_rows.rows * kIndexProbeCost >= HashJoinCost(left_rows, right_rows) ||
      IsWorthHolding(context, right, *path, predicates, left_rows.rows)) {
    return false;
  }
  std::move(*path).Apply(*right.scan, predicates);
  auto& join = std::get<Join>(plan.node);
  join.method = JoinMethod::kLateral;
  join.condition = MakeAnd(std::move(predicates));
  plan.inputs[1] = right.node;
  return true;
}

}  // namespace

double EstimateJoinCost(const OptimizerContext& context, RowEstimate left_rows,
                        const PlanPtr& right, RowEstimate right_rows, const Predicates& condition) {
  const double read_left = left_rows.unfiltered * kScanCost;
  double cost = HashJoinCost(left_rows, right_rows);
  const FilteredScan scan(right);
  if (scan.scan == nullptr) return read_left + cost;
  if (FindEntityKey(scan, condition)) {
    cost = left_rows.rows * kEntityLookupCost;
  } else if (const Predicates predicates = FilterThenCondition(scan, condition);
             const std::optional<AccessPath> path = FindIndexProbe(context, scan, predicates)) {
    const double vain = EstimateVainRows(context, scan, *path, predicates);
    cost = std::min(cost, left_rows.rows * (kIndexProbeCost + vain * kIndexRowCost));
  }
  return read_left + cost;
}

bool IsWorthHolding(const OptimizerContext& context, const FilteredScan& target,
                    const AccessPath& path, const Predicates& predicates, double lookups) {
  const double vain = EstimateVainRows(context, target, path, predicates);
  return vain != 0 && EstimateStarts(context) * lookups * vain * kIndexRowCost >
                          EstimateRows(context, *target.node).rows * kHashBuildCost;
}

void ChooseJoinMethod(const OptimizerContext& context, Plan& plan) {
  auto& join = std::get<Join>(plan.node);
  Predicates condition = Conjuncts(join.condition);
  if (condition.empty()) return;
  const FilteredScan right(plan.inputs[1]);
  if (right.scan != nullptr && !KeepsRight(join.kind) && join.keys.empty() &&
      (UseEntityLookup(plan, right, condition) || UseIndexProbe(context, plan, right, condition))) {
    return;
  }
  for (JoinKey& key : TakeJoinKeys(condition, ProducedColumns(*plan.inputs[1]))) {
    join.keys.push_back(std::move(key));
  }
  join.condition = MakeAnd(std::move(condition));
}

std::vector<JoinKey> TakeJoinKeys(Predicates& condition, const ColumnSet& right) {
  std::vector<JoinKey> keys;
  std::erase_if(condition, [&](const ExprPtr& predicate) {
    std::optional<JoinKey> key = AsJoinKey(*predicate, right);
    if (!key || CanFail(*predicate)) return false;
    keys.push_back(std::move(*key));
    return true;
  });
  return keys.empty() ? TakeFailingKey(condition, right) : keys;
}

}  // namespace entable::internal
