#include "planner/bind/enums.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/label_table.h"
#include "common/strings.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

constexpr auto kComparingFunctions =
    std::to_array<std::string_view>({"=", "<>", "<", "<=", ">", ">=", "is distinct from",
                                     "is not distinct from", "nullif", "least", "greatest"});
// They give their first argument, or look only at its order or whether it is NULL.
constexpr auto kPickingFunctions = std::to_array<std::string_view>(
    {"is null", "is not null", "count", "min", "max", "arg_min", "arg_max", "$first", "$only",
     "first", "last", "any_value", "mode", "quantile_disc", "$quantile_from_top"});

bool IsEnum(const ExprPtr& expr) { return expr->enumeration != nullptr; }

ExprPtr CallWithLabels(Binding& binding, std::string_view function, ExprPtr expr,
                       const UserType& enumeration) {
  const Span span = expr->span;
  binding.Expand(enumeration.packed_labels.size() / 8, span);
  return MakeOperator(binding.functions(), function,
                      {std::move(expr), MakeBlob(enumeration.packed_labels)}, span);
}

// A CASE or a coalesce of labels becomes one of codes, so that no row looks up a text.
ExprPtr ChoiceOfCodes(Binding& binding, const Expr& choice, const UserTypePtr& enumeration) {
  auto codes = std::make_shared<Expr>(choice);
  codes->type = Type::int32;
  codes->enumeration = enumeration;
  for (std::size_t i = 0; i < choice.args.size(); ++i) {
    const bool is_result =
        choice.kind == ExprKind::kCoalesce || i % 2 == 1 || i + 1 == choice.args.size();
    if (is_result) codes->args[i] = AsCode(binding, choice.args[i], enumeration);
  }
  return codes;
}

bool IsUnknownLabel(const Expr& expr, const UserType& enumeration) {
  return expr.value.type() == Type::text && !FindLabel(enumeration, expr.value.text());
}

}  // namespace

ExprPtr Tagged(ExprPtr expr, const UserTypePtr& enumeration) {
  if (expr->enumeration == enumeration) return expr;
  auto copy = std::make_shared<Expr>(*expr);
  copy->enumeration = enumeration;
  return copy;
}

ExprPtr AsLabel(Binding& binding, ExprPtr expr) {
  if (!IsEnum(expr)) return expr;
  const UserTypePtr enumeration = expr->enumeration;
  return CallWithLabels(binding, "$label", std::move(expr), *enumeration);
}

ExprPtr AsCode(Binding& binding, ExprPtr expr, const UserTypePtr& enumeration) {
  if (IsCall(*expr, "$label")) expr = expr->args[0];
  if (IsEnum(expr) && IsPrefixOf(*expr->enumeration, *enumeration))
    return Tagged(std::move(expr), enumeration);
  expr = AsLabel(binding, std::move(expr));
  const Span span = expr->span;
  if (expr->type == Type::null || (expr->kind == ExprKind::kConstant && expr->value.is_null()))
    return Tagged(MakeConstant({}, Type::int32, span), enumeration);
  if (expr->value.type() == Type::text) {
    const std::int32_t code =
        LabelTable(enumeration->packed_labels).Require(expr->value.text(), span);
    return Tagged(MakeConstant(code, Type::int32, span), enumeration);
  }
  if (expr->kind == ExprKind::kCase || expr->kind == ExprKind::kCoalesce ||
      expr->kind == ExprKind::kLet) {
    return ChoiceOfCodes(binding, *expr, enumeration);
  }
  if (IsInteger(expr->type)) expr = Convert(binding, std::move(expr), Type::int64);
  return Tagged(CallWithLabels(binding, "$code", std::move(expr), *enumeration), enumeration);
}

UserTypePtr WiderEnum(const UserTypePtr& a, const UserTypePtr& b) {
  if (IsPrefixOf(*b, *a)) return a;
  return IsPrefixOf(*a, *b) ? b : nullptr;
}

void UnifyEnums(Binding& binding, std::span<ExprPtr> exprs, Purpose purpose,
                std::string_view what) {
  const auto first = std::ranges::find_if(exprs, IsEnum);
  if (first == exprs.end()) return;
  const UserTypePtr own = (*first)->enumeration;
  UserTypePtr common = own;
  for (const ExprPtr& expr : exprs) {
    if (IsEnum(expr)) {
      if (common != nullptr) common = WiderEnum(common, expr->enumeration);
    } else if (expr->type == Type::text) {
      // coalesce(mood, 'none') is a text, but mood = 'none' is a mistake.
      const bool is_other_text = purpose == Purpose::kValue && IsUnknownLabel(*expr, *own);
      if (is_other_text || !IsLiteral(binding, expr)) common = nullptr;
    } else if (expr->type != Type::null) {
      Fail(
          ErrorCode::type_mismatch,
          Concat(purpose == Purpose::kComparison ? "cannot compare " : Concat(what, " cannot mix "),
                 own->name, " with ", to_string(expr->type)),
          expr->span, "write a label in quotes, or cast the enum to INT for its position");
    }
  }
  for (ExprPtr& expr : exprs) {
    expr = common != nullptr ? AsCode(binding, std::move(expr), common)
                             : AsLabel(binding, std::move(expr));
  }
}

UserTypePtr PassEnums(Binding& binding, std::string_view function, std::span<ExprPtr> args) {
  if (std::ranges::none_of(args, IsEnum)) return nullptr;
  if (std::ranges::count(kComparingFunctions, function) != 0) {
    UnifyEnums(binding, args, Purpose::kComparison, function);
  } else if (std::ranges::count(kPickingFunctions, function) == 0) {
    for (ExprPtr& arg : args) arg = AsLabel(binding, std::move(arg));
  }
  return args[0]->enumeration;
}

std::string DescribeType(const Expr& expr) {
  const Expr& value = IsCall(expr, "$label") ? *expr.args[0] : expr;
  return TypeNameOf({.type = value.type, .enumeration = value.enumeration});
}

}  // namespace entable::internal::binder
