#include "planner/optimize/narrowing.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/expr_text.h"
#include "planner/make.h"
#include "planner/optimize/early_stops.h"
#include "planner/optimize/estimate.h"
#include "planner/optimize/join_methods.h"

namespace entable::internal {
namespace {

// Sorting a row costs about as much as testing it this many times.
constexpr double kSearchesWorthSorting = 48;
// Of each side, for a warning.
constexpr double kManyRows = 1024;

std::optional<JoinRange> AsJoinRange(const Expr& predicate, const ColumnSet& right) {
  const bool is_less = IsCall(predicate, "<") || IsCall(predicate, "<=");
  if (!is_less && !IsCall(predicate, ">") && !IsCall(predicate, ">=")) return std::nullopt;
  const bool value_first = Reads(*predicate.args[0], right);
  const ExprPtr& value = predicate.args[value_first ? 0 : 1];
  const ExprPtr& bound = predicate.args[value_first ? 1 : 0];
  if (value->type != bound->type || !Reads(*value, right) || !ReadsOnly(*value, right) ||
      Reads(*bound, right) || ColumnsRead(*bound).empty() || HasSubquery(predicate) ||
      CanFail(*value) || IsVolatile(predicate)) {
    return std::nullopt;
  }
  const bool inclusive = predicate.function->name.size() == 2;
  return is_less == value_first ? JoinRange{value, nullptr, bound, true, inclusive}
                                : JoinRange{value, bound, nullptr, inclusive, true};
}

// `range` over `value`, if that is its own value or a wider form of it.
std::optional<JoinRange> RangeOver(JoinRange range, const ExprPtr& value) {
  if (SameExpr(*range.value, *value)) return range;
  if (!SameExpr(*range.value, Unwidened(*value))) return std::nullopt;
  ExprPtr& bound = range.lower ? range.lower : range.upper;
  bound = WithArgs(*value, {bound});
  range.value = value;
  return range;
}

// One with both ends, if there is one.
std::optional<JoinRange> FindJoinRange(const Predicates& predicates, const ColumnSet& right) {
  constexpr std::size_t kMostOpenRanges = 16;
  std::vector<JoinRange> open;
  for (const ExprPtr& predicate : predicates) {
    std::optional<JoinRange> range = AsJoinRange(*predicate, right);
    if (!range) continue;
    for (const JoinRange& other : open) {
      if (!other.lower == !range->lower) continue;
      for (const ExprPtr& value : {other.value, range->value}) {
        const std::optional<JoinRange> from = RangeOver(other.lower ? other : *range, value);
        const std::optional<JoinRange> to = RangeOver(other.lower ? *range : other, value);
        if (from && to)
          return JoinRange{value, from->lower, to->upper, from->lower_inclusive,
                           to->upper_inclusive};
      }
    }
    if (open.size() < kMostOpenRanges) open.push_back(std::move(*range));
  }
  return open.empty() ? std::nullopt : std::optional(open[0]);
}

// The keys of each arm of the first OR in which all arms have some.
std::vector<std::vector<JoinKey>> FindAlternatives(const Predicates& predicates,
                                                   const ColumnSet& right) {
  constexpr std::size_t kMostAlternatives = 32;
  for (const ExprPtr& either : predicates) {
    if (either->kind != ExprKind::kOr || either->args.size() > kMostAlternatives) continue;
    std::vector<std::vector<JoinKey>> alternatives;
    for (const ExprPtr& arg : either->args) {
      Predicates arm = SplitPredicate(arg);
      std::erase_if(arm, [](const ExprPtr& p) { return !IsHarmless(*p) || HasSubquery(*p); });
      std::vector<JoinKey> keys = TakeJoinKeys(arm, right);
      if (keys.empty()) break;
      alternatives.push_back(std::move(keys));
    }
    if (alternatives.size() == either->args.size()) return alternatives;
  }
  return {};
}

// The first of `predicates` that ties `inner` to other columns.
const Expr* FindTie(const Predicates& predicates, const ColumnSet& inner) {
  const auto found = std::ranges::find_if(predicates, [&](const ExprPtr& each) {
    return Reads(*each, inner) && !ReadsOnly(*each, inner);
  });
  return found == predicates.end() ? nullptr : found->get();
}

[[gnu::noinline]] void WarnOfEveryPair(const OptimizerContext& context, const Expr& condition) {
  StatementPlan& statement = context.statement;
  std::string warning = Concat(
      "every pair of rows of two large inputs is tried, since no index, hash table or grid "
      "can find those for which ",
      Abbreviate(ExprPrinter(statement, context.catalog, {}).Print(condition), 200));
  if (std::ranges::count(statement.warnings, warning) != 0) return;
  statement.warnings.push_back(std::move(warning));
  ++statement.size_warnings;
}

// `above` are predicates that each row of the join has yet to pass.
[[gnu::noinline]] void NarrowJoin(const OptimizerContext& context, Plan& plan,
                                  const Predicates& above) {
  auto& join = std::get<Join>(plan.node);
  const bool tests_only = join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti;
  if (join.method == JoinMethod::kLateral && tests_only) StopEarly(*plan.inputs[1]);
  if (join.method != JoinMethod::kHash || std::ranges::any_of(join.keys, &JoinKey::is_tentative))
    return;
  Predicates predicates = SplitPredicate(join.condition);
  if (join.kind == JoinKind::kInner) AppendPredicates(predicates, above);
  const ColumnSet right = ProducedColumns(*plan.inputs[1]);
  const Expr* tie = FindTie(predicates, right);
  if (tie == nullptr) return;
  if (CanNarrow(predicates, right)) {
    if (!IsSearchedOften(context, *plan.inputs[0])) return;
    join.alternatives = FindAlternatives(predicates, right);
    for (std::vector<JoinKey>& keys : join.alternatives)
      keys.insert(keys.end(), join.keys.begin(), join.keys.end());
    if (join.alternatives.empty()) join.range = FindJoinRange(predicates, right);
  } else if (join.keys.empty() && EstimateRows(context, *plan.inputs[1]).rows >= kManyRows &&
             EstimateStarts(context) * EstimateRows(context, *plan.inputs[0]).rows >= kManyRows) {
    WarnOfEveryPair(context, *tie);
  }
}

// For a Filter that reads all of its input again for each outer row.
[[gnu::noinline]] void WarnIfRescanned(const OptimizerContext& context, const Plan& filter,
                                       const Predicates& predicates) {
  const Plan& input = *filter.inputs[0];
  const auto* scan = std::get_if<Scan>(&input.node);
  if (context.outer_rows.empty() || (scan != nullptr && !scan->lookups.empty())) return;
  const Expr* tie = FindTie(predicates, ProducedColumns(input));
  if (tie != nullptr && OuterColumns(input).empty() &&
      EstimateRows(context, input).rows >= kManyRows && EstimateStarts(context) >= kManyRows) {
    WarnOfEveryPair(context, *tie);
  }
}

PlanPtr NarrowBelow(OptimizerContext& context, PlanPtr plan, const Predicates& above) {
  CheckInterrupt();
  Predicates for_input;
  const auto* join = std::get_if<Join>(&plan->node);
  if (join != nullptr) {
    NarrowJoin(context, *plan, above);
    if (join->kind == JoinKind::kInner) for_input = above;
  } else if (const auto* filter = std::get_if<Filter>(&plan->node)) {
    for_input = SplitPredicate(filter->predicate);
    WarnIfRescanned(context, *plan, for_input);
  }
  std::size_t side = 0;
  context.RewriteInputs(*plan, [&](PlanPtr input) {
    // What reads the other side of a join cannot be evaluated on this one.
    Predicates own = for_input;
    if (join != nullptr && !own.empty()) {
      const ColumnSet other = ProducedColumns(*plan->inputs[1 - side]);
      std::erase_if(own, [&](const ExprPtr& each) {
        return Reads(*each, other) || (side == 1 && !ReadsOnly(*each, ProducedColumns(*input)));
      });
    }
    ++side;
    return NarrowBelow(context, std::move(input), own);
  });
  if (std::holds_alternative<Limit>(plan->node) || std::holds_alternative<Aggregate>(plan->node))
    TakeFirstRows(context, *plan);
  return plan;
}

}  // namespace

bool IsSearchedOften(const OptimizerContext& context, const Plan& rows) {
  return context.options.eager ||
         EstimateStarts(context) * EstimateRows(context, rows).rows >= kSearchesWorthSorting;
}

bool CanNarrow(const Predicates& predicates, const ColumnSet& right) {
  return FindJoinRange(predicates, right) || !FindAlternatives(predicates, right).empty();
}

PlanPtr NarrowJoins(OptimizerContext& context, PlanPtr plan) {
  return NarrowBelow(context, std::move(plan), {});
}

}  // namespace entable::internal
