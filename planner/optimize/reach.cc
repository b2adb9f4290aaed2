#include "planner/optimize/reach.h"

#include <utility>

#include "common/cell.h"
#include "planner/make.h"
#include "planner/mixed_comparison.h"
#include "planner/optimize/predicates.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

ExprPtr MakeDouble(double value) { return MakeConstant(value, Type::float64); }

bool IsScaleFactor(const Expr& expr) { return ColumnsRead(expr).empty() && IsHarmless(expr); }

bool IsWidening(const Expr& expr) {
  return IsCall(expr, "cast") && IsNumeric(expr.type) &&
         (IsInteger(expr.args[0]->type) ||
          (expr.args[0]->type == Type::float32 && expr.type == Type::float64));
}

}  // namespace

const ExprPtr& SkipNumberCasts(const ExprPtr& expr) {
  const ExprPtr* at = &expr;
  while (IsCall(**at, "cast") || IsCall(**at, kRoundUp) || IsCall(**at, kRoundDown)) {
    const Type from = (*at)->args[0]->type;
    const Type to = (*at)->type;
    if (!(IsInteger(from) && IsNumeric(to)) && !(IsFloat(from) && IsFloat(to))) break;
    at = (*at)->args.data();
  }
  return *at;
}

ExprPtr SquaredOperand(const ExprPtr& expr) {
  const Expr& call = *SkipNumberCasts(expr);
  if (IsCall(call, "*")) {
    const bool same = SameExpr(*SkipNumberCasts(call.args[0]), *SkipNumberCasts(call.args[1]));
    return same ? call.args[0] : nullptr;
  }
  if (!IsCall(call, "pow") && !IsCall(call, "power")) return nullptr;
  const Value& exponent = SkipNumberCasts(call.args[1])->value;
  return IsNumeric(exponent.type()) && exponent.as<double>() == 2 ? call.args[0] : nullptr;
}

ExprPtr ReachBuilder::Call(std::string_view name, std::vector<ExprPtr> args) const {
  for (const Signature* overload : functions_.Overloads(name)) {
    const bool fits = overload->variadic || overload->parameters.size() == args.size();
    if (fits && overload->parameters[0] == Type::float64) {
      return MakeCall(overload, std::move(args));
    }
  }
  Fail(ErrorCode::internal, "a function that spatial joins need is missing");
}

ExprPtr ReachBuilder::Sum(const ExprPtr& a, const ExprPtr& b) const {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return Call("+", {a, b});
}

ExprPtr ReachBuilder::Greater(const ExprPtr& a, const ExprPtr& b) const {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return SameExpr(*a, *b) ? a : Call("greatest", {a, b});
}

ExprPtr ReachBuilder::AsDouble(const ExprPtr& number) const {
  if (number->type == Type::float64) return number;
  return MakeCall(functions_.Cast(number->type, Type::float64), {number});
}

ExprPtr ReachBuilder::Size(const ExprPtr& number) const { return Call("abs", {AsDouble(number)}); }

Reach ReachBuilder::Roots(Reach reach) const {
  for (ExprPtr* side : {&reach.left, &reach.right}) {
    if (*side != nullptr) *side = Call("sqrt", {*side});
  }
  return reach;
}

std::optional<Reach> ReachBuilder::Of(const ExprPtr& bound) const {
  if (!IsNumeric(bound->type)) return std::nullopt;
  if (IsHarmless(*bound) || IsConstantSubquery(*bound)) {
    if (ReadsOnly(*bound, right_)) return Reach{nullptr, Size(bound)};
    if (!Reads(*bound, right_)) return Reach{Size(bound), nullptr};
  }
  if (SkipNumberCasts(bound) != bound) return Of(SkipNumberCasts(bound));
  return bound->kind == ExprKind::kCall ? OfCall(*bound) : std::nullopt;
}

std::optional<Reach> ReachBuilder::OfCall(const Expr& call) const {
  const std::vector<ExprPtr>& args = call.args;
  if (IsCall(call, "*") && IsScaleFactor(*args[0])) return Scale(Of(args[1]), "*", args[0]);
  if ((IsCall(call, "*") || IsCall(call, "/")) && IsScaleFactor(*args[1])) {
    return Scale(Of(args[0]), call.function->name, args[1]);
  }
  const bool skips_nulls = IsCall(call, "greatest") || IsCall(call, "least");
  if (!skips_nulls && !IsCall(call, "+") && !IsCall(call, "-") && !IsCall(call, "abs")) {
    return std::nullopt;
  }
  Reach total;
  for (const ExprPtr& arg : args) {
    std::optional<Reach> part = Of(arg);
    if (!part) return std::nullopt;
    for (ExprPtr* side : {&part->left, &part->right}) {
      if (!skips_nulls || *side == nullptr) continue;
      *side = MakeExpr(ExprKind::kCoalesce, Type::float64, {*side, MakeDouble(0)});
    }
    total = Sum(total, *part);
  }
  return total;
}

std::optional<Reach> ReachBuilder::Scale(std::optional<Reach> reach, std::string_view how,
                                         const ExprPtr& factor) const {
  if (!reach) return std::nullopt;
  for (ExprPtr* side : {&reach->left, &reach->right}) {
    if (*side == nullptr) continue;
    // Overflows wherever the written FLOATs might have, before a small factor hides that.
    const ExprPtr lifted = Call("*", {*side, MakeDouble(0x1p900)});
    *side = Call(how, {Call("*", {lifted, MakeDouble(0x1p-900)}), Size(factor)});
  }
  return reach;
}

std::optional<Reach> ReachBuilder::OfRoot(const ExprPtr& bound) const {
  if (const ExprPtr operand = SquaredOperand(bound)) return Of(operand);
  if (const std::optional<Reach> reach = Of(bound)) return Roots(*reach);
  const Expr& product = *SkipNumberCasts(bound);
  if (!IsCall(product, "*")) return std::nullopt;
  for (const std::size_t i : {0, 1}) {
    if (!IsScaleFactor(*product.args[i])) continue;
    return Scale(OfRoot(product.args[1 - i]), "*", Call("sqrt", {Size(product.args[i])}));
  }
  // The root of a product is at most the greater factor.
  const std::optional<Reach> first = Of(product.args[0]);
  const std::optional<Reach> second = Of(product.args[1]);
  if (!first || !second) return std::nullopt;
  return Greater(*first, *second);
}

std::optional<Reach> ReachBuilder::SignedSum(const ExprPtr& sum) const {
  if (ReadsOnly(*sum, right_)) return Reach{nullptr, AsDouble(sum)};
  if (!Reads(*sum, right_)) return Reach{AsDouble(sum), nullptr};
  if (IsWidening(*sum)) return SignedSum(sum->args[0]);
  if (!IsCall(*sum, "+")) return std::nullopt;
  const std::optional<Reach> first = SignedSum(sum->args[0]);
  const std::optional<Reach> second = SignedSum(sum->args[1]);
  if (!first || !second) return std::nullopt;
  return Sum(*first, *second);
}

std::optional<Reach> ReachBuilder::Signed(const ExprPtr& bound) const {
  if (std::optional<Reach> sum = SignedSum(bound)) return sum;
  if (IsWidening(*bound)) return Signed(bound->args[0]);
  const bool multiplies = IsCall(*bound, "*");
  if (!multiplies && !(IsCall(*bound, "/") && IsFloat(bound->type))) return std::nullopt;
  const std::size_t factor = multiplies && IsScaleFactor(*bound->args[0]) ? 0 : 1;
  std::optional<Reach> reach = SignedSum(bound->args[1 - factor]);
  if (!reach || !IsScaleFactor(*bound->args[factor])) return std::nullopt;
  for (ExprPtr* side : {&reach->left, &reach->right}) {
    if (*side == nullptr) continue;
    *side = Call(bound->function->name, {*side, AsDouble(bound->args[factor])});
  }
  return reach;
}

std::optional<Reach> ReachBuilder::SignedRoot(const ExprPtr& bound) const {
  if (const ExprPtr operand = SquaredOperand(bound)) return Signed(operand);
  const std::optional<Reach> reach = Signed(bound);
  if (!reach || (reach->left != nullptr && reach->right != nullptr)) return std::nullopt;
  return Roots(*reach);
}

}  // namespace entable::internal
