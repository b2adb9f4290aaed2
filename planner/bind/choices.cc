#include "planner/bind/choices.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// The values to choose from, and the operands that the leaves of each share.
struct Arms {
  void Add(Scope& scope, const ast::Expr& syntax) {
    const std::size_t first = scope.shared.size();
    values.push_back(BindValue(scope, syntax));
    shared.push_back(TakeShared(scope, first));
  }

  std::vector<ExprPtr> values;
  std::vector<std::vector<Computed>> shared;
};

// Without `conditions` it is a coalesce.
[[gnu::noinline]] ExprPtr MakeChoice(Binding& binding, std::span<const ExprPtr> conditions,
                                     std::vector<ExprPtr> results, Span span) {
  const Type type =
      Unify(binding, results, Purpose::kValue, conditions.empty() ? "coalesce" : "CASE");
  if (type == Type::null) return MakeConstant({}, type, span);
  if (results.size() == 1) return results[0];
  const UserTypePtr enumeration = results[0]->enumeration;
  std::vector<ExprPtr> args;
  args.reserve(conditions.size() + results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i < conditions.size()) args.push_back(conditions[i]);
    args.push_back(std::move(results[i]));
  }
  const ExprKind kind = conditions.empty() ? ExprKind::kCoalesce : ExprKind::kCase;
  return Tagged(MakeExpr(kind, type, std::move(args), span), enumeration);
}

ExprPtr MakeChoiceOfRows(Binding& binding, std::span<const ExprPtr> conditions,
                         std::span<const ExprPtr> rows, Span span) {
  std::vector<ExprPtr> leaves;
  for (std::size_t i = 0; i < rows[0]->args.size(); ++i)
    leaves.push_back(MakeChoice(binding, conditions, LeavesAt(rows, i), span));
  return MakeRowLike(binding, std::move(leaves), span, rows);
}

[[gnu::noinline]] ExprPtr ArmCondition(Binding& binding, const ExprPtr& operand, ExprPtr when) {
  if (operand == nullptr) return Expect(binding, std::move(when), Type::boolean, "WHEN");
  const Span place = when->span;
  return Compare(binding, "=", place, operand, std::move(when));
}

[[gnu::noinline]] ExprPtr CaseOfValues(Binding& binding, ExprPtr operand,
                                       std::vector<ExprPtr>& conditions, Arms& arms, Span span) {
  SharedOperands shared(binding);
  if (operand != nullptr) operand = shared.Share(std::move(operand));
  for (ExprPtr& when : conditions) when = ArmCondition(binding, operand, std::move(when));
  return shared.Wrap(MakeChoice(binding, conditions, std::move(arms.values), span));
}

// True where `a` is, and then `b`, which is evaluated only there.
ExprPtr AndThen(const ExprPtr& a, const ExprPtr& b) {
  return MakeExpr(ExprKind::kCase, Type::boolean, {a, b, MakeBool(false)}, b->span);
}

[[gnu::noinline]] ExprPtr CaseOfRows(Scope& scope, ExprPtr operand,
                                     std::vector<ExprPtr>& conditions, Arms& arms, Span span) {
  Binding& binding = scope.binding;
  const std::size_t width = RequireOneWidth(binding, arms.values, "CASE");
  if (operand != nullptr) operand = ShareAmongLeaves(scope, std::move(operand), conditions.size());
  // Where none of the first `passed` conditions holds. Only a shared operand needs to know.
  ExprPtr reached = MakeBool(true);
  std::size_t passed = 0;
  const auto reaching = [&](std::size_t arm) {
    for (; passed < arm; ++passed) {
      const ExprPtr fails =
          Apply(binding, "is distinct from", span, conditions[passed], MakeBool(true));
      reached = ShareAmongLeaves(scope, AndThen(reached, fails), 2);
    }
    return reached;
  };
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const std::size_t first = scope.shared.size();
    conditions[i] = ShareAmongLeaves(scope, ArmCondition(binding, operand, conditions[i]), width);
    std::vector<Computed> own = TakeShared(scope, first);
    if (!own.empty()) RestoreShared(scope, std::move(own), reaching(i));
    if (!arms.shared[i].empty())
      RestoreShared(scope, std::move(arms.shared[i]), AndThen(reaching(i), conditions[i]));
  }
  if (!arms.shared.back().empty())
    RestoreShared(scope, std::move(arms.shared.back()), reaching(conditions.size()));
  return MakeChoiceOfRows(binding, conditions, arms.values, span);
}

[[gnu::noinline]] ExprPtr CoalesceRows(Scope& scope, Arms& arms, Span span) {
  Binding& binding = scope.binding;
  RequireOneWidth(binding, arms.values, "coalesce");
  ExprPtr reached = MakeBool(true);
  std::size_t passed = 0;
  for (std::size_t i = 0; i < arms.values.size(); ++i) {
    if (arms.shared[i].empty()) continue;
    for (; passed < i; ++passed) {
      ExprPtr& row = arms.values[passed];
      const std::size_t first = scope.shared.size();
      std::vector<ExprPtr> leaves;
      std::vector<ExprPtr> gaps;
      for (const ExprPtr& leaf : row->args) {
        leaves.push_back(ShareAmongLeaves(scope, leaf, 2));
        gaps.push_back(Apply(binding, "is null", span, leaves.back()));
      }
      RestoreShared(scope, TakeShared(scope, first), reached);
      row = MakeRowLike(binding, std::move(leaves), row->span, {&row, 1});
      reached = ShareAmongLeaves(scope, AndThen(reached, MakeOr(std::move(gaps), span)), 2);
    }
    RestoreShared(scope, std::move(arms.shared[i]), reached);
  }
  return MakeChoiceOfRows(binding, {}, arms.values, span);
}

}  // namespace

[[gnu::noinline]] ExprPtr BindCase(Scope& scope, const ast::Case& node, Span span) {
  ExprPtr operand = node.operand == nullptr ? nullptr : BindExpr(scope, *node.operand);
  std::vector<ExprPtr> conditions;
  Arms arms;
  for (const ast::When& arm : node.arms) {
    conditions.push_back(BindExpr(scope, *arm.condition));
    arms.Add(scope, *arm.result);
  }
  if (node.otherwise != nullptr) {
    arms.Add(scope, *node.otherwise);
  } else {
    arms.values.push_back(MakeConstant({}, Type::null, span));
    arms.shared.emplace_back();
  }
  return std::ranges::any_of(arms.values, IsRow)
             ? CaseOfRows(scope, std::move(operand), conditions, arms, span)
             : CaseOfValues(scope.binding, std::move(operand), conditions, arms, span);
}

[[gnu::noinline]] ExprPtr BindCoalesce(Scope& scope, ast::ExprList arguments, Span span) {
  Arms arms;
  for (const ast::Expr* argument : arguments) arms.Add(scope, *argument);
  if (std::ranges::any_of(arms.values, IsRow)) return CoalesceRows(scope, arms, span);
  return MakeChoice(scope.binding, {}, std::move(arms.values), span);
}

}  // namespace entable::internal::binder
