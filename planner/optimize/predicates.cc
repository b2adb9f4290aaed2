#include "planner/optimize/predicates.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Factoring compares every conjunct of an OR's first arm with all the others.
constexpr std::size_t kMostFactors = 64;

bool HoldsPredicate(const Predicates& predicates, const Expr& wanted) {
  return std::ranges::any_of(predicates, [&](const ExprPtr& p) { return SameExpr(*p, wanted); });
}

// Appends what all arms of `either` share, then what is left of it.
void AppendFactored(const ExprPtr& either, Predicates& out) {
  Predicates common = Conjuncts(either->args[0]);
  if (common.size() > kMostFactors) common.clear();
  for (std::size_t i = 1; i < either->args.size() && !common.empty(); ++i) {
    const Predicates arm = Conjuncts(either->args[i]);
    std::erase_if(common, [&](const ExprPtr& p) { return !HoldsPredicate(arm, *p); });
  }
  std::erase_if(common, [](const ExprPtr& p) { return !IsHarmless(*p); });
  if (common.empty()) {
    out.push_back(either);
    return;
  }
  out.insert(out.end(), common.begin(), common.end());
  std::vector<ExprPtr> arms;
  for (const ExprPtr& arg : either->args) {
    Predicates arm = Conjuncts(arg);
    std::erase_if(arm, [&](const ExprPtr& p) { return HoldsPredicate(common, *p); });
    if (arm.empty()) return;
    arms.push_back(MakeAnd(std::move(arm)));
  }
  out.push_back(MakeOr(std::move(arms), either->span));
}

// The body of a kLet whose operand is a column, perhaps cast, with that put in; else nullptr.
ExprPtr InlineColumnLet(const Expr& let) {
  const ExprPtr& operand = let.args[0];
  if (!IsSmall(*operand, 2) || !IsHarmless(*operand) || HasSubquery(let)) return nullptr;
  return SubstituteColumns(let.args[1],
                           [&](ColumnId id) { return id == let.column ? operand : nullptr; });
}

void AppendSplit(const ExprPtr& predicate, Predicates& out) {
  if (predicate->kind == ExprKind::kAnd) {
    for (const ExprPtr& arg : predicate->args) AppendSplit(arg, out);
  } else if (predicate->kind == ExprKind::kOr) {
    AppendFactored(predicate, out);
  } else if (predicate->kind == ExprKind::kLet) {
    const ExprPtr body = InlineColumnLet(*predicate);
    body != nullptr ? AppendSplit(body, out) : out.push_back(predicate);
  } else if (predicate->kind != ExprKind::kConstant || predicate->value != Value(true)) {
    out.push_back(predicate);
  }
}

bool FitsNodeBudget(const Expr& expr, std::size_t& budget) {
  if (budget == 0 || expr.subquery != nullptr) return false;
  --budget;
  return std::ranges::all_of(expr.args,
                             [&](const ExprPtr& arg) { return FitsNodeBudget(*arg, budget); });
}

bool GivesOneRowAtMost(const Plan& plan) {
  const Plan& below = BelowRowByRow(plan);
  if (const auto* aggregate = std::get_if<Aggregate>(&below.node)) return aggregate->keys.empty();
  const auto* limit = std::get_if<Limit>(&below.node);
  return limit != nullptr && limit->limit != nullptr &&
         limit->limit->value == Value(std::int64_t{1});
}

bool IsNullWith(const Expr& expr, const ColumnSet& nulls) {
  const auto is_null = [&](const ExprPtr& arg) { return IsNullWith(*arg, nulls); };
  switch (expr.kind) {
    case ExprKind::kColumn:
      return nulls.Contains(expr.column);
    case ExprKind::kCall:
      return expr.function->strict && std::ranges::any_of(expr.args, is_null);
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kCoalesce:
      return std::ranges::all_of(expr.args, is_null);
    case ExprKind::kInList:
    case ExprKind::kAlive:
    case ExprKind::kHas:
    case ExprKind::kFollow:
      return is_null(expr.args[0]);
    default:
      return false;
  }
}

}  // namespace

Predicates SplitPredicate(const ExprPtr& predicate) {
  Predicates predicates;
  if (predicate != nullptr) AppendSplit(predicate, predicates);
  return predicates;
}

void AppendPredicates(Predicates& to, Predicates more) {
  if (to.empty()) {
    to = std::move(more);
  } else {
    std::ranges::move(more, std::back_inserter(to));
  }
}

PlanPtr AddFilter(PlanPtr plan, Predicates predicates) {
  if (predicates.empty()) return plan;
  auto* filter = std::get_if<Filter>(&plan->node);
  if (filter == nullptr) return MakeFilter(std::move(plan), MakeAnd(std::move(predicates)));
  predicates.insert(predicates.begin(), filter->predicate);
  filter->predicate = MakeAnd(std::move(predicates));
  return plan;
}

bool IsHarmless(const Expr& expr) { return !CanFail(expr) && !IsVolatile(expr); }

bool IsSmall(const Expr& expr, std::size_t nodes) { return FitsNodeBudget(expr, nodes); }

bool IsConstantSubquery(const Expr& expr) {
  if (expr.kind != ExprKind::kScalarSubquery) return false;
  const Plan& plan = *expr.subquery;
  return GivesOneRowAtMost(plan) && !CanFail(plan) && !IsVolatile(plan) &&
         OuterColumns(plan).empty() && OuterCtes(plan).empty();
}

bool EvaluatesVolatile(const Plan& node) {
  bool found = false;
  ForEachExpr(node, [&](const ExprPtr& expr) { found = found || IsVolatile(*expr); });
  return found;
}

bool Reads(const Expr& expr, const ColumnSet& columns) {
  return ColumnsRead(expr).Intersects(columns);
}

bool ReadsOnly(const Expr& expr, const ColumnSet& columns) {
  return std::ranges::all_of(ColumnsRead(expr), [&](ColumnId id) { return columns.Contains(id); });
}

const Expr& Unwidened(const Expr& expr) {
  const Type from = IsCall(expr, "cast") ? expr.args[0]->type : Type::null;
  const bool widens = expr.type == Type::float64 ? from == Type::int32 || from == Type::float32
                                                 : expr.type == Type::int64 && from == Type::int32;
  return widens ? *expr.args[0] : expr;
}

bool IsEquality(const Expr& expr) {
  return (IsCall(expr, "=") || IsCall(expr, "is not distinct from")) &&
         expr.args[0]->type != Type::null;
}

bool IsCorrelation(const Expr& predicate, const ColumnSet& inner) {
  if (!IsEquality(predicate)) return false;
  const ColumnSet first = ColumnsRead(*predicate.args[0]);
  const ColumnSet second = ColumnsRead(*predicate.args[1]);
  if (first.empty() || second.empty()) return false;
  const auto is_inner = [&](ColumnId id) { return inner.Contains(id); };
  return (std::ranges::all_of(first, is_inner) && !second.Intersects(inner)) ||
         (std::ranges::all_of(second, is_inner) && !first.Intersects(inner));
}

bool RejectsNulls(const Expr& predicate, const ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& arg) { return RejectsNulls(*arg, columns); };
  if (predicate.kind == ExprKind::kAnd) return std::ranges::any_of(predicate.args, rejects);
  if (predicate.kind == ExprKind::kOr) return std::ranges::all_of(predicate.args, rejects);
  if (predicate.kind == ExprKind::kInSubquery || IsCall(predicate, "is not null")) {
    return IsNullWith(*predicate.args[0], columns);
  }
  return IsNullWith(predicate, columns);
}

FilteredScan::FilteredScan(const PlanPtr& plan) : node(plan) {
  if (const auto* filter = std::get_if<Filter>(&plan->node)) {
    if (IsVolatile(*filter->predicate)) return;
    predicate = filter->predicate;
    node = plan->inputs[0];
  }
  scan = std::get_if<Scan>(&node->node);
}

const ScanColumn* FilteredScan::Find(ColumnId id) const {
  const auto found = std::ranges::find(scan->columns, id, &ScanColumn::id);
  return found == scan->columns.end() ? nullptr : &*found;
}

bool FilteredScan::IsEntity(const Expr& expr) const {
  if (scan == nullptr || scan->table || expr.kind != ExprKind::kColumn) return false;
  const ScanColumn* column = expr.type == Type::entity ? Find(expr.column) : nullptr;
  return column != nullptr && column->kind == ScanColumn::Kind::kId;
}

}  // namespace entable::internal
