#include "planner/bind/types.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "common/assert.h"
#include "common/cell.h"
#include "common/cell_text.h"
#include "common/strings.h"
#include "planner/bind/enums.h"
#include "planner/bind/precision.h"
#include "planner/make.h"
#include "planner/mixed_comparison.h"

namespace entable::internal::binder {
namespace {

constexpr int kNoConversion = -1;
constexpr const char* kObjectHint =
    "SQL only carries an OBJECT and tests it for NULL; a C++ function can look inside";

float NearestFloat(const Binding& binding, const ExprPtr& constant) {
  if (IsInteger(constant->type)) return constant->value.as<float>();
  const auto exact = binding.exact_floats.find(constant);
  return exact != binding.exact_floats.end() ? exact->second : constant->value.as<float>();
}

// Nothing if the cast has to wait for run time, where only a row that reaches it can fail it.
std::optional<Value> FoldCast(const Binding& binding, const ExprPtr& constant, Type type) {
  const Value& value = constant->value;
  if (value.is_null()) return Value();
  if (value.type() == Type::text && type == Type::entity) {
    Entity entity;
    if (ParseCell(value.text(), entity)) return entity;
  }
  if (!IsNumeric(value.type())) return std::nullopt;
  if (type == Type::float64) return value.as<double>();
  if (type == Type::float32) {
    const float nearest = NearestFloat(binding, constant);
    if (std::isfinite(nearest)) return nearest;
  }
  if (!IsInteger(value.type())) return std::nullopt;
  const auto integer = value.as<std::int64_t>();
  if (type == Type::int64) return integer;
  if (type == Type::int32 && std::in_range<std::int32_t>(integer)) {
    return static_cast<std::int32_t>(integer);
  }
  return std::nullopt;
}

ExprPtr ConvertAt(Binding& binding, ExprPtr expr, Type type, Span span) {
  if (type == Type::text) expr = AsLabel(binding, std::move(expr));
  if (expr->type == type) return expr;
  if (expr->type == Type::null) {
    if (expr->kind != ExprKind::kParameter) return MakeConstant({}, type, span);
    auto typed = std::make_shared<Expr>(*expr);
    typed->type = type;
    return typed;
  }
  const Signature* cast = binding.functions().Cast(expr->type, type);
  if (cast == nullptr) {
    Fail(ErrorCode::type_mismatch,
         Concat("cannot cast ", DescribeType(*expr), " to ", to_string(type)), span,
         expr->type == Type::object ? kObjectHint : "");
  }
  if (expr->kind == ExprKind::kConstant) {
    if (auto folded = FoldCast(binding, expr, type)) {
      return MakeConstant(*std::move(folded), type, span);
    }
  }
  std::vector<ExprPtr> args;
  args.push_back(std::move(expr));
  return MakeCall(cast, std::move(args), span);
}

// Unlike a store, arithmetic never fails: a decimal beyond FLOAT is infinite beside one.
ExprPtr ConvertOperand(Binding& binding, ExprPtr expr, Type type) {
  if (type != Type::float32 || expr->type == type || !IsNumeric(expr->value.type())) {
    return Convert(binding, std::move(expr), type);
  }
  ExprPtr narrowed = MakeConstant(NearestFloat(binding, expr), type, expr->span);
  binding.narrowed_constants.emplace(narrowed, std::move(expr));
  return narrowed;
}

// How far `arg` is from `type`. `as_float` is StaysFloat of all the arguments.
int ConversionCost(const Binding& binding, const ExprPtr& arg, Type type, bool as_float) {
  const Type from = arg->type;
  if (from == type) return 0;
  if (from == Type::null) return type == Type::float32 && !as_float ? 2 : 1;
  if (type == Type::int64) return from == Type::int32 ? 1 : kNoConversion;
  if (type == Type::float64) return IsNumeric(from) ? 3 : kNoConversion;
  if (type == Type::float32 && as_float && IsNumeric(from)) return IsInteger(from) ? 2 : 0;
  if (type == Type::entity && from == Type::text && IsLiteral(binding, arg)) return 4;
  return kNoConversion;
}

bool NarrowsForHost(Type from, Type to) {
  return (to == Type::float32 && IsNumeric(from)) || (to == Type::int32 && from == Type::int64);
}

Type ParameterType(const Signature& function, std::size_t position, Type given) {
  if (position < function.parameters.size()) return function.parameters[position];
  if (!function.is_aggregate) return function.parameters.back();
  return given == Type::null ? Type::boolean : given;
}

int OverloadCost(const Binding& binding, const Signature& function, std::span<const ExprPtr> args,
                 bool as_float) {
  const std::size_t count = function.parameters.size();
  if (args.size() < count || (args.size() > count && !function.variadic)) return kNoConversion;
  int total = 0;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const Type type = ParameterType(function, i, args[i]->type);
    int cost = ConversionCost(binding, args[i], type, as_float);
    if (cost == kNoConversion && function.is_host && NarrowsForHost(args[i]->type, type)) cost = 5;
    if (cost == kNoConversion) return kNoConversion;
    total += cost;
  }
  return total;
}

std::string ConversionHint(Type from, Type to) {
  if (from == Type::object) return kObjectHint;
  if (to == Type::object) return "an OBJECT comes from the host, as a parameter or from a function";
  if (to == Type::boolean && IsNumeric(from)) return "compare it with something, as in x <> 0";
  if (from == Type::text && IsNumeric(to)) {
    return Concat("text never becomes a number by itself; write CAST(... AS ", to_string(to), ")");
  }
  if (to == Type::entity && IsNumeric(from)) return "an entity is written #12";
  if (from == Type::entity && to != Type::text) return "an entity is written #12";
  return Concat("convert it with CAST(... AS ", to_string(to), ")");
}

[[noreturn]] void FailNoOverload(const Binding& binding, std::string_view name,
                                 std::span<const ExprPtr> args, Span span) {
  std::vector<std::string> given;
  for (const ExprPtr& arg : args) given.push_back(DescribeType(*arg));
  const bool is_word = name[0] >= 'a' && name[0] <= 'z';
  if (!is_word) {
    const bool has_object = args.front()->type == Type::object || args.back()->type == Type::object;
    const bool adds_text = name == "+" && args.front()->type == args.back()->type &&
                           args.size() == 2 && args[0]->type == Type::text;
    Fail(ErrorCode::type_mismatch,
         Concat("cannot apply ", name, " to ", JoinStrings(given, " and ")), span,
         has_object  ? kObjectHint
         : adds_text ? "join texts with ||"
                     : "it takes numbers; convert with CAST");
  }
  std::vector<std::string> forms;
  for (const Signature* function : binding.functions().Overloads(name)) {
    std::vector<std::string> types;
    for (const Type type : function->parameters) types.emplace_back(to_string(type));
    if (function->variadic) types.emplace_back("...");
    forms.push_back(Concat("(", JoinStrings(types, ", "), ")"));
  }
  Fail(ErrorCode::type_mismatch, Concat(name, " does not take (", ListNames(given), ")"), span,
       Concat("it takes ", ListNames(forms)));
}

[[noreturn]] void FailToUnify(Type so_far, const Expr& next, Purpose purpose,
                              std::string_view what) {
  const std::string types = Concat(to_string(so_far), " with ", to_string(next.type));
  const bool so_far_converts = so_far == Type::text || next.type == Type::entity;
  Fail(ErrorCode::type_mismatch,
       purpose == Purpose::kComparison ? Concat("cannot compare ", types)
                                       : Concat(what, " cannot mix ", types),
       next.span,
       so_far_converts ? ConversionHint(so_far, next.type) : ConversionHint(next.type, so_far));
}

bool HasFloat(std::span<const ExprPtr> exprs) {
  return std::ranges::any_of(exprs, [](const ExprPtr& e) { return e->type == Type::float32; });
}

Type CommonType(const Binding& binding, std::span<const ExprPtr> exprs, Purpose purpose,
                std::string_view what) {
  const bool has_entity =
      std::ranges::any_of(exprs, [](const ExprPtr& expr) { return expr->type == Type::entity; });
  Type common = Type::null;
  for (const ExprPtr& expr : exprs) {
    if (purpose == Purpose::kComparison) RequireComparable(expr->type, what, expr->span);
    if (has_entity && expr->type == Type::text && IsLiteral(binding, expr)) continue;
    const std::optional<Type> wider = WiderType(common, expr->type);
    if (!wider) FailToUnify(common, *expr, purpose, what);
    common = *wider;
  }
  if (common == Type::null && purpose == Purpose::kComparison) return Type::boolean;
  if (!IsFloat(common)) return common;
  if (purpose == Purpose::kValue) return StaysFloat(binding, exprs) ? Type::float32 : Type::float64;
  const bool needs_double = std::ranges::any_of(exprs, [&](const ExprPtr& expr) {
    return IsNumeric(expr->type) && expr->type != Type::float32 && !IsLiteral(binding, expr);
  });
  return needs_double || !HasFloat(exprs) ? Type::float64 : Type::float32;
}

// The function `name` of planner/mixed_comparison.h that takes `number` to `type`.
ExprPtr MapForComparison(Binding& binding, std::string_view name, ExprPtr number, Type type) {
  const Span span = number->span;
  const Type from = IsInteger(number->type) ? Type::int64 : type;
  const auto& overloads = binding.functions().Overloads(name);
  const auto found = std::ranges::find_if(overloads, [&](const Signature* function) {
    return function->parameters[0] == from && function->result == type;
  });
  ENTABLE_ASSERT(found != overloads.end());
  return MakeCall(*found, {ConvertOperand(binding, std::move(number), from)}, span);
}

bool FirstComparesExactlyAs(Type type, std::span<const ExprPtr> exprs) {
  return std::ranges::all_of(exprs.subspan(1), [&](const ExprPtr& other) {
    return ComparesExactlyAs(type, *exprs[0], *other);
  });
}

// For the two sides of <, <=, > or >=.
void UnifyForOrder(Binding& binding, std::span<ExprPtr> sides, std::string_view name) {
  UnifyEnums(binding, sides, Purpose::kComparison, name);
  const Type type = CommonType(binding, sides, Purpose::kComparison, name);
  if (!FirstComparesExactlyAs(type, sides)) {
    const bool on_right = IsInteger(sides[1]->type);
    const bool up = (name == "<" || name == ">=") == on_right;
    ExprPtr& integer = sides[on_right ? 1 : 0];
    integer = MapForComparison(binding, up ? kRoundUp : kRoundDown, integer, type);
  }
  for (ExprPtr& side : sides) side = ConvertOperand(binding, std::move(side), type);
}

}  // namespace

bool IsLiteral(const Binding& binding, const ExprPtr& expr) {
  if (expr->type == Type::float64 && binding.explicit_casts.contains(expr)) return false;
  switch (expr->kind) {
    case ExprKind::kConstant:
    case ExprKind::kParameter:
      return !expr->is_variable;
    case ExprKind::kCall:
      if (expr->function->is_volatile) return false;
      break;
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kCoalesce:
    case ExprKind::kCase:
    case ExprKind::kInList:
      break;
    default:
      return false;
  }
  // From the right, where a long chain of operators is shallow.
  for (std::size_t i = expr->args.size(); i-- > 0;) {
    if (!IsLiteral(binding, expr->args[i])) return false;
  }
  return true;
}

ExprPtr Convert(Binding& binding, ExprPtr expr, Type type) {
  const Span span = expr->span;
  return ConvertAt(binding, std::move(expr), type, span);
}

ExprPtr CastExplicitly(Binding& binding, ExprPtr expr, const Field& field, Span span) {
  if (field.enumeration != nullptr) {
    if (!IsInteger(expr->type) && !WiderType(expr->type, Type::text)) {
      Fail(ErrorCode::type_mismatch,
           Concat("cannot cast ", DescribeType(*expr), " to ", field.enumeration->name), span,
           "give a label, or its position as an integer");
    }
    return AsCode(binding, std::move(expr), field.enumeration);
  }
  // A real operation, since a bare column would be taken for its enum again.
  if (expr->enumeration != nullptr && IsNumeric(field.type))
    expr = ConvertAt(binding, std::move(expr), Type::int64, span);
  expr = ConvertAt(binding, AsLabel(binding, std::move(expr)), field.type, span);
  if (IsFloat(field.type)) binding.explicit_casts.insert(expr);
  return expr;
}

ExprPtr Expect(Binding& binding, ExprPtr expr, Type type, std::string_view what) {
  expr = AsLabel(binding, std::move(expr));
  if (ConversionCost(binding, expr, type, false) == kNoConversion) {
    Fail(ErrorCode::type_mismatch,
         Concat(what, " needs ", to_string(type), ", not ", DescribeType(*expr)), expr->span,
         ConversionHint(expr->type, type));
  }
  return Convert(binding, std::move(expr), type);
}

ExprPtr ConvertForStore(Binding& binding, ExprPtr expr, const Field& field, bool is_literal) {
  const bool is_enum = field.enumeration != nullptr;
  if (is_enum && (expr->enumeration != nullptr || WiderType(expr->type, Type::text)))
    return AsCode(binding, std::move(expr), field.enumeration);
  expr = AsLabel(binding, std::move(expr));
  const bool is_spelled = (field.type == Type::entity || field.type == Type::blob) &&
                          expr->type == Type::text && (is_literal || IsLiteral(binding, expr));
  if (is_enum || !(is_spelled || WiderType(expr->type, field.type))) {
    Fail(ErrorCode::type_mismatch,
         Concat(field.name, " is ", TypeNameOf(field), ", but this is ", DescribeType(*expr)),
         expr->span,
         is_enum                       ? "write a label, in single quotes"
         : field.type == Type::boolean ? "write TRUE, FALSE or a condition"
                                       : ConversionHint(expr->type, field.type));
  }
  if (IsInteger(field.type)) expr = WidenForInteger(binding, expr);
  return Convert(binding, std::move(expr), field.type);
}

void RequireComparable(Type type, std::string_view what, Span span) {
  if (type != Type::object) return;
  Fail(ErrorCode::type_mismatch, Concat(what, " cannot compare OBJECT values"), span, kObjectHint);
}

std::optional<Type> WiderType(Type a, Type b) {
  if (a == b || b == Type::null) return a;
  if (a == Type::null) return b;
  if (IsNumeric(a) && IsNumeric(b)) return std::max(a, b);
  return std::nullopt;
}

bool StaysFloat(const Binding& binding, std::span<const ExprPtr> exprs) {
  return HasFloat(exprs) && std::ranges::all_of(exprs, [&](const ExprPtr& e) {
           return e->type == Type::float64 ? IsLiteral(binding, e) : !IsLargeIntegerConstant(*e);
         });
}

bool UnifiesExactly(const Binding& binding, std::span<const ExprPtr> exprs, std::string_view what) {
  return FirstComparesExactlyAs(CommonType(binding, exprs, Purpose::kComparison, what), exprs);
}

Type UnifyForEquality(Binding& binding, std::span<ExprPtr> exprs, std::string_view what) {
  UnifyEnums(binding, exprs, Purpose::kComparison, what);
  const Type type = CommonType(binding, exprs, Purpose::kComparison, what);
  const bool exact = FirstComparesExactlyAs(type, exprs);
  for (ExprPtr& expr : exprs) {
    expr = exact ? ConvertOperand(binding, std::move(expr), type)
                 : MapForComparison(binding, kEqualityKey, std::move(expr), type);
  }
  return type;
}

Type Unify(Binding& binding, std::span<ExprPtr> exprs, Purpose purpose, std::string_view what) {
  UnifyEnums(binding, exprs, purpose, what);
  const Type type = CommonType(binding, exprs, purpose, what);
  for (ExprPtr& expr : exprs) expr = ConvertOperand(binding, std::move(expr), type);
  return type;
}

Overload ResolveOverload(Binding& binding, std::string_view name, std::vector<ExprPtr>& args,
                         Span span) {
  UserTypePtr enumeration = PassEnums(binding, name, args);
  const bool as_float = StaysFloat(binding, args);
  Overload best;
  int lowest = std::numeric_limits<int>::max();
  for (const Signature* function : binding.functions().Overloads(name)) {
    const int cost = OverloadCost(binding, *function, args, as_float);
    if (cost == kNoConversion || cost > lowest) continue;
    if (cost < lowest) {
      best = {function};
      lowest = cost;
      if (cost == 0) break;
    } else if (!function->is_host && !WiderType(function->result, best.function->result)) {
      best.is_open = true;
    }
  }
  if (best.function == nullptr) FailNoOverload(binding, name, args, span);
  if (best.function->result == Type::int32) best.enumeration = std::move(enumeration);
  for (std::size_t i = 0; i < args.size(); ++i) {
    const Type type = ParameterType(*best.function, i, args[i]->type);
    args[i] = ConvertOperand(binding, std::move(args[i]), type);
  }
  return best;
}

ExprPtr Apply(Binding& binding, std::string_view name, Span span, std::vector<ExprPtr> args) {
  const Overload overload = ResolveOverload(binding, name, args, span);
  if (overload.is_open) return MakeConstant({}, Type::null, span);
  return Tagged(MakeCall(overload.function, std::move(args), span), overload.enumeration);
}

ExprPtr Apply(Binding& binding, std::string_view name, Span span, ExprPtr arg) {
  std::vector<ExprPtr> args;
  args.push_back(std::move(arg));
  return Apply(binding, name, span, std::move(args));
}

ExprPtr Apply(Binding& binding, std::string_view name, Span span, ExprPtr left, ExprPtr right) {
  std::vector<ExprPtr> args(2);
  args[0] = std::move(left);
  args[1] = std::move(right);
  return Apply(binding, name, span, std::move(args));
}

ExprPtr Compare(Binding& binding, std::string_view name, Span span, ExprPtr left, ExprPtr right) {
  std::array<ExprPtr, 2> sides = {std::move(left), std::move(right)};
  if (name == "<" || name == "<=" || name == ">" || name == ">=") {
    WarnOfCoarseRandom(binding, name, sides);
    UnifyForOrder(binding, sides, name);
  } else {
    UnifyForEquality(binding, sides, name);
  }
  return Apply(binding, name, span, std::move(sides[0]), std::move(sides[1]));
}

}  // namespace entable::internal::binder
