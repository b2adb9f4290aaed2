#include "planner/optimize/estimate.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "planner/make.h"
#include "planner/optimize/predicates.h"
#include "planner/optimize/statistics.h"

namespace entable::internal {
namespace {

constexpr double kEqualShare = 0.1;
constexpr double kOtherShare = 0.3;
constexpr double kUnknownRows = 1000;
constexpr double kWorkingRows = 10;

RowEstimate UnfilteredRows(double rows) { return {ClampRows(rows), ClampRows(rows)}; }

double EstimateScan(const OptimizerContext& context, const Scan& scan) {
  if (scan.must_look_up)
    return static_cast<double>(scan.lookups[0].entities.size() + scan.lookups[0].ranges.size());
  return static_cast<double>(AssumeRows(context, scan));
}

std::optional<double> ConstantNumber(const ExprPtr& bound) {
  if (bound == nullptr) return std::nullopt;
  const Value& value = IsCall(*bound, "cast") ? bound->args[0]->value : bound->value;
  if (!IsInteger(value.type())) return std::nullopt;
  return value.as<double>();
}

double EstimateRange(const Range& range) {
  const std::optional<double> stop = ConstantNumber(range.stop);
  const double step = ConstantNumber(range.step).value_or(1);
  if (!stop || step == 0) return kUnknownRows;
  return (*stop - ConstantNumber(range.start).value_or(0)) / step;
}

[[gnu::noinline]] double EstimateLeaf(const OptimizerContext& context, const Plan& plan) {
  if (const auto* scan = std::get_if<Scan>(&plan.node)) return EstimateScan(context, *scan);
  if (const auto* values = std::get_if<Values>(&plan.node)) {
    return static_cast<double>(values->rows.size());
  }
  if (const auto* range = std::get_if<Range>(&plan.node)) return EstimateRange(*range);
  if (const auto* external = std::get_if<ExternalScan>(&plan.node)) {
    return external->table->EstimatedRows();
  }
  const CteId cte = std::get<CteScan>(plan.node).cte;
  return std::ranges::count(context.working_ctes, cte) != 0 ? kWorkingRows : kUnknownRows;
}

[[gnu::noinline]] double EstimateFilter(const OptimizerContext& context, const Plan& plan,
                                        double input_rows) {
  const ExprPtr& predicate = std::get<Filter>(plan.node).predicate;
  const double rows = input_rows * Selectivity(*predicate);
  const FilteredScan target(plan.inputs[0]);
  if (target.scan == nullptr) return rows;
  const std::optional<AccessPath> path = FindAccessPath(context, target, Conjuncts(predicate));
  if (!path || !path->unique) return rows;
  return std::min(
      rows, static_cast<double>(path->lookups[0].entities.size() + path->lookups[0].ranges.size()));
}

// Whether `condition` gives a unique key of `side` from the other side.
bool IsMetOnce(const OptimizerContext& context, const PlanPtr& side, const ExprPtr& condition) {
  const FilteredScan target(side);
  if (target.scan == nullptr) return false;
  const std::optional<AccessPath> path = FindAccessPath(context, target, Conjuncts(condition));
  return path && path->unique && path->correlated;
}

[[gnu::noinline]] RowEstimate EstimateJoin(const OptimizerContext& context, const Plan& plan,
                                           RowEstimate left, RowEstimate right) {
  const Join& join = std::get<Join>(plan.node);
  if (join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti) {
    return {left.rows / 2, left.unfiltered};
  }
  if (join.condition == nullptr && join.keys.empty()) {
    return {left.rows * right.rows, left.unfiltered * right.unfiltered};
  }
  double rows = left.rows * right.rows / std::min(left.unfiltered, right.unfiltered);
  if (rows > left.rows && IsMetOnce(context, plan.inputs[1], join.condition)) rows = left.rows;
  if (rows > right.rows && IsMetOnce(context, plan.inputs[0], join.condition)) rows = right.rows;
  if (join.kind != JoinKind::kInner) rows = std::max(rows, left.rows);
  return {rows, std::max(left.unfiltered, right.unfiltered)};
}

RowEstimate EstimateNode(const OptimizerContext& context, const Plan& plan) {
  if (plan.inputs.empty()) return UnfilteredRows(EstimateLeaf(context, plan));
  if (std::holds_alternative<With>(plan.node)) return EstimateRows(context, *plan.inputs[1]);
  if (std::holds_alternative<Recursion>(plan.node)) return UnfilteredRows(kUnknownRows);
  RowEstimate estimate = EstimateRows(context, *plan.inputs[0]);
  if (std::holds_alternative<Join>(plan.node)) {
    return EstimateJoin(context, plan, estimate, EstimateRows(context, *plan.inputs[1]));
  }
  if (std::holds_alternative<Filter>(plan.node)) {
    estimate.rows = EstimateFilter(context, plan, estimate.rows);
  } else if (const auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
    return UnfilteredRows(aggregate->keys.empty() ? 1 : estimate.rows * kOtherShare);
  } else if (const auto* limit = std::get_if<Limit>(&plan.node)) {
    estimate.rows = std::min(estimate.rows, ConstantNumber(limit->limit).value_or(kUnknownRows));
  } else if (const auto* set = std::get_if<SetOperation>(&plan.node)) {
    for (std::size_t i = 1; set->kind == SetKind::kUnionAll && i < plan.inputs.size(); ++i) {
      const RowEstimate more = EstimateRows(context, *plan.inputs[i]);
      estimate.rows += more.rows;
      estimate.unfiltered += more.unfiltered;
    }
  }
  return estimate;
}

}  // namespace

RowEstimate EstimateRows(const OptimizerContext& context, const Plan& plan) {
  const RowEstimate estimate = EstimateNode(context, plan);
  return {ClampRows(estimate.rows), ClampRows(estimate.unfiltered)};
}

std::optional<KeyShare> EstimateKeyShare(const OptimizerContext& context,
                                         const FilteredScan& source, const Expr& key) {
  const Expr& value = IsCall(key, "cast") ? *key.args[0] : key;
  if (source.scan == nullptr || value.kind != ExprKind::kColumn) return std::nullopt;
  const ScanColumn* column = source.Find(value.column);
  const auto one_row = [&] { return 1 / static_cast<double>(AssumeRows(context, *source.scan)); };
  if (source.IsEntity(value)) return KeyShare{one_row()};
  if (column == nullptr || column->kind != ScanColumn::Kind::kField) return std::nullopt;
  for (const IndexId id : context.catalog.IndexesOf(column->field.component)) {
    const IndexSchema& index = context.catalog.index(id);
    if (index.unique && index.keys.size() == 1 && index.keys[0].field == column->field.position)
      return KeyShare{one_row()};
  }
  const std::optional<std::size_t> values = AssumeDistinct(context, *source.scan, column->field);
  if (!values) return std::nullopt;
  return KeyShare{std::max(one_row(), 1 / static_cast<double>(*values)),
                  *values == kMostSeenValues};
}

double EstimateVainRows(const OptimizerContext& context, const FilteredScan& target,
                        const AccessPath& path, const Predicates& predicates) {
  const ColumnSet inner = ProducedColumns(*target.node);
  std::vector<const Expr*> keys;
  bool leaves_tie = false;
  for (std::size_t i = 0; !path.unique && i < predicates.size(); ++i) {
    const Expr& predicate = *predicates[i];
    if (std::ranges::count(path.used, i) == 0) {
      leaves_tie = leaves_tie || (Reads(predicate, inner) && !ReadsOnly(predicate, inner));
    } else if (IsEquality(predicate)) {
      keys.push_back(predicate.args[Reads(*predicate.args[0], inner) ? 0 : 1].get());
    } else {
      return 0;
    }
  }
  if (!leaves_tie) return 0;
  auto rows = static_cast<double>(AssumeRows(context, *target.scan));
  for (const Expr* key : keys) {
    const std::optional<KeyShare> share = EstimateKeyShare(context, target, *key);
    if (!share || share->is_bound) return 0;
    rows *= share->share;
  }
  return rows;
}

double EstimateStarts(const OptimizerContext& context) {
  double starts = context.working_ctes.empty() ? 1 : kUnknownRows;
  for (const Plan* outer : context.outer_rows)
    starts = ClampRows(starts * EstimateRows(context, *outer).rows);
  return starts;
}

double Selectivity(const Expr& predicate) {
  if (predicate.kind == ExprKind::kAnd || predicate.kind == ExprKind::kOr) {
    const bool all = predicate.kind == ExprKind::kAnd;
    double share = all ? 1 : 0;
    for (const ExprPtr& arg : predicate.args) {
      const double part = Selectivity(*arg);
      share = all ? share * part : share + part - share * part;
    }
    return share;
  }
  if (predicate.kind == ExprKind::kInList) {
    return std::min(0.5, kEqualShare * static_cast<double>(predicate.args.size() - 1));
  }
  if (IsEquality(predicate) || IsCall(predicate, "is null")) return kEqualShare;
  if (IsCall(predicate, "<>") || IsCall(predicate, "is not null")) return 1 - kEqualShare;
  return IsCall(predicate, "not") ? 1 - Selectivity(*predicate.args[0]) : kOtherShare;
}

}  // namespace entable::internal
