#include "planner/optimize/semi_joins.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "planner/expr_text.h"
#include "planner/make.h"
#include "planner/optimize/access_paths.h"
#include "planner/optimize/entity_joins.h"
#include "planner/optimize/estimate.h"
#include "planner/optimize/narrowing.h"
#include "planner/optimize/proximity.h"
#include "planner/optimize/pushdown.h"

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

bool IsSubqueryTest(const Expr& expr) {
  return expr.kind == ExprKind::kExists || expr.kind == ExprKind::kInSubquery;
}

// A subquery's rows, parted into the equalities that tie them to `left` and the rest.
struct TiedRows {
  PlanPtr rows;
  Predicates filter;
  Predicates ties;  // in each, the first argument reads the rows
};

std::optional<TiedRows> PartSubquery(const OptimizerContext& context, const ColumnSet& left,
                                     const Expr& test) {
  SemiJoin join;
  if (const ExprPtr selected = UnwrapSubquery(test, join)) {
    join.condition.push_back(
        MakeOperator(context.functions, "=", {selected, test.args[0]}, test.span));
    if (join.condition.back() == nullptr) return std::nullopt;
  }
  if (OuterColumns(*join.right).Intersects(left)) return std::nullopt;
  TiedRows tied{join.right};
  const ColumnSet inner = ProducedColumns(*join.right);
  for (const ExprPtr& each : join.condition) {
    if (!Reads(*each, left)) {
      tied.filter.push_back(each);
    } else if (!IsCorrelation(*each, inner) || HasSubquery(*each)) {
      return std::nullopt;
    } else {
      const std::size_t own = Reads(*each->args[0], inner) ? 0 : 1;
      tied.ties.push_back(WithArgs(*each, {each->args[own], each->args[1 - own]}));
    }
  }
  return tied.ties.empty() ? std::nullopt : std::optional(std::move(tied));
}

// Whether they are those of one row of a query further out.
bool FollowOuterRow(const TiedRows& tied) {
  const ColumnSet inner = ProducedColumns(*tied.rows);
  return !OuterColumns(*tied.rows).empty() ||
         std::ranges::any_of(tied.filter,
                             [&](const ExprPtr& p) { return IsCorrelation(*p, inner); });
}

bool AreFewToLookUp(const OptimizerContext& context, const TiedRows& tied, const PlanPtr& left) {
  // A lookup costs about as much as finding this many rows in the subquery's hash table.
  constexpr double kRowsWorthLookup = 64;
  const FilteredScan target(left);
  if (target.scan == nullptr) return false;
  const std::optional<AccessPath> path = FindAccessPath(context, target, tied.ties);
  if (!path || !path->correlated) return false;
  const double keys = EstimateRows(context, *MakeFilter(tied.rows, MakeAnd(tied.filter))).rows;
  const RowEstimate rows = EstimateRows(context, *left);
  return context.options.eager || (keys * kRowsWorthLookup < rows.unfiltered && keys < rows.rows);
}

}  // namespace

PlanPtr DriveFromSubquery(OptimizerContext& context, const PlanPtr& left, const Expr& predicate) {
  if (!IsSubqueryTest(predicate) || !IsSoleUse(context, predicate) || !IsHarmless(predicate) ||
      IsVolatile(*left)) {
    return nullptr;
  }
  const ColumnSet columns = ProducedColumns(*left);
  std::optional<TiedRows> tied = PartSubquery(context, columns, predicate);
  if (!tied) return nullptr;
  PlanPtr searched = left;
  Predicates condition;
  if (FollowOuterRow(*tied)) {
    // What ties `left` to that row too goes into the join, so that `left` is held once.
    if (const auto* filter = std::get_if<Filter>(&left->node)) {
      if (CanFail(*filter->predicate)) return nullptr;
      Predicates local;
      for (ExprPtr& each : Conjuncts(filter->predicate))
        (ReadsOnly(*each, columns) ? local : condition).push_back(std::move(each));
      searched = MakeFilter(left->inputs[0], MakeAnd(std::move(local)));
    }
    if (!context.IsInvariant(*searched)) return nullptr;
  } else if (!AreFewToLookUp(context, *tied, left)) {
    return nullptr;
  }

  Aggregate distinct;
  for (const ExprPtr& tie : tied->ties) {
    const ExprPtr& key = tie->args[0];
    const std::string name = ExprPrinter(context.statement, context.catalog, {}).Print(*key);
    distinct.keys.push_back({context.statement.AddColumn(name, key->type), key});
    condition.push_back(
        WithArgs(*tie, {MakeColumn(distinct.keys.back().id, key->type), tie->args[1]}));
  }
  PlanPtr keys =
      MakePlan(std::move(distinct), {PushDown(context, tied->rows, std::move(tied->filter))});
  return MakePlan(Join{.condition = MakeAnd(std::move(condition))}, {std::move(keys), searched});
}

std::optional<SemiJoin> AsSemiJoin(const OptimizerContext& context, const PlanPtr& left,
                                   const Expr& predicate) {
  const bool negated = IsCall(predicate, "not");
  const Expr& test = negated ? *predicate.args[0] : predicate;
  if (!IsSubqueryTest(test)) return std::nullopt;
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
      !FindProximity(context.functions, join.condition, inner) &&
      (!CanNarrow(join.condition, inner) || !IsSearchedOften(context, *left))) {
    return std::nullopt;
  }
  // A join would run this for each pair, where the subquery can be driven from it.
  const auto ties_both = [&](const ExprPtr& each) {
    return IsSubqueryTest(*each) && Reads(*each, inner) &&
           OuterColumns(*each->subquery).Intersects(ProducedColumns(*left));
  };
  if (std::ranges::any_of(join.condition, ties_both)) return std::nullopt;
  return join;
}

}  // namespace entable::internal
