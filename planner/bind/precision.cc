#include "planner/bind/precision.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "common/assert.h"
#include "common/cell.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

// Each type holds every integer up to 2 to this power.
int SignificandBits(Type type) {
  ENTABLE_ASSERT(IsFloat(type));
  return type == Type::float32 ? std::numeric_limits<float>::digits
                               : std::numeric_limits<double>::digits;
}

double LastDenseInteger(Type type) { return std::ldexp(1.0, SignificandBits(type)); }

std::optional<double> FoldOperator(std::string_view name, double a, double b, bool whole) {
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return a * b;
  if (name == "/" && b != 0) return whole ? std::trunc(a / b) : a / b;
  if (name == "pow" || name == "power") return std::pow(a, b);
  return std::nullopt;
}

// The value of everyday arithmetic on constants. It is infinite once an integer reaches 2^53.
std::optional<double> FoldNumber(const Expr& expr) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!IsNumeric(expr.type)) return std::nullopt;
  std::optional<double> number;
  if (expr.kind == ExprKind::kConstant && !expr.value.is_null()) {
    number = expr.value.as<double>();
  } else if (expr.kind == ExprKind::kCall && !expr.args.empty() && expr.args.size() <= 2) {
    // From the right, where a long chain of operators is shallow.
    const std::optional<double> last = FoldNumber(*expr.args.back());
    const std::optional<double> first =
        !last || expr.args.size() == 1 ? last : FoldNumber(*expr.args[0]);
    if (!first) return std::nullopt;
    if (std::isinf(*first) || std::isinf(*last)) return kInfinity;
    if (expr.args.size() == 2) {
      number = FoldOperator(expr.function->name, *first, *last, IsInteger(expr.type));
    } else if (IsCall(expr, "-")) {
      number = -*first;
    } else if (IsCall(expr, "cast")) {
      number = IsInteger(expr.type) ? std::rint(*first) : *first;
    }
  }
  if (!number) return std::nullopt;
  if (expr.type == Type::float32) return static_cast<float>(*number);
  const bool may_be_rounded =
      IsInteger(expr.type) && std::abs(*number) >= LastDenseInteger(Type::float64);
  return may_be_rounded ? kInfinity : number;
}

// Whether `expr` is nearer to zero than any integer that `type` rounds, even after rounding.
bool IsBelowRounding(const Expr& expr, Type type) {
  if (expr.type == Type::null) return true;
  if (const auto number = FoldNumber(expr)) return std::abs(*number) <= LastDenseInteger(type) - 1;
  return IsInteger(expr.type) && MagnitudeBits(expr) < SignificandBits(type);
}

bool IsRandomCall(const Expr& expr) {
  return IsCall(IsCall(expr, "cast") ? *expr.args[0] : expr, "random");
}

// An operand as it was before it became a FLOAT to suit the others.
ExprPtr AsWritten(const Binding& binding, const ExprPtr& operand) {
  if (operand->type != Type::float32 || binding.explicit_casts.contains(operand)) return operand;
  if (IsCall(*operand, "cast")) return operand->args[0];
  const auto narrowed = binding.narrowed_constants.find(operand);
  return narrowed != binding.narrowed_constants.end() ? narrowed->second : operand;
}

ExprPtr Retyped(const Expr& expr, std::vector<ExprPtr> args, Type type) {
  auto copy = std::make_shared<Expr>(expr);
  copy->args = std::move(args);
  copy->type = type;
  return copy;
}

// For a call, a CASE or a coalesce.
ExprPtr WidenOperation(Binding& binding, const ExprPtr& operation) {
  std::vector<ExprPtr> args;
  bool changed = false;
  bool needs_double = false;
  for (const ExprPtr& arg : operation->args) {
    const ExprPtr written = AsWritten(binding, arg);
    args.push_back(WidenForInteger(binding, written));
    changed |= args.back() != written;
    needs_double |= arg->type == Type::float32 &&
                    (IsInteger(written->type) || args.back()->type != written->type);
  }
  const bool is_call = operation->kind == ExprKind::kCall;
  if (is_call && operation->function->is_host) needs_double = false;
  if (!changed && !needs_double) return operation;

  const Type type = needs_double ? Type::float64 : Type::float32;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (operation->args[i]->type == Type::float32) args[i] = Convert(binding, args[i], type);
  }
  if (!needs_double) return WithArgs(*operation, std::move(args));
  if (!is_call) return Retyped(*operation, std::move(args), type);
  return Apply(binding, operation->function->name, operation->span, std::move(args));
}

Computed* FindComputed(std::span<Computed> columns, ColumnId id) {
  const auto found = std::ranges::find(columns, id, &Computed::id);
  return found == columns.end() ? nullptr : &*found;
}

// How many of the node's own expressions read `column`.
std::size_t CountReads(const Plan& plan, ColumnId column) {
  std::size_t reads = 0;
  ForEachExpr(plan, [&](const ExprPtr& expr) {
    const bool is_column = expr->kind == ExprKind::kColumn;
    if (is_column ? expr->column == column : ColumnsRead(*expr).Contains(column)) ++reads;
  });
  return reads;
}

void WidenComputed(Binding& binding, Plan& plan, Computed& computed) {
  ExprPtr& expr = computed.expr;
  if (expr->kind != ExprKind::kColumn) {
    expr = WidenForInteger(binding, expr);
  } else if (expr->type == Type::float32 && CountReads(plan, expr->column) == 1) {
    WidenForInteger(binding, *plan.inputs[0], expr->column);  // under a DISTINCT
    expr = binding.Read(expr->column, expr->span);
  }
  binding.plan().columns[ToIndex(computed.id)].type = expr->type;
}

void WidenUnion(Binding& binding, Plan& plan, ColumnId column) {
  auto& node = std::get<SetOperation>(plan.node);
  const std::size_t position = std::ranges::find(node.columns, column) - node.columns.begin();
  if (node.kind != SetKind::kUnionAll || position == node.columns.size()) return;
  Type widest = binding.TypeOf(column);
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    const ColumnId id = node.input_columns[i][position];
    if (std::ranges::count(node.input_columns[i], id) > 1) continue;
    WidenForInteger(binding, *plan.inputs[i], id);
    widest = std::max(widest, binding.TypeOf(id));
  }
  binding.plan().columns[ToIndex(column)].type = widest;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    ColumnId& id = node.input_columns[i][position];
    if (binding.TypeOf(id) == widest) continue;
    ExprPtr cast = Convert(binding, binding.Read(id), widest);
    id = binding.AddColumn("widened", widest);
    plan.inputs[i] = binding.NewProject(std::move(plan.inputs[i]), {{id, std::move(cast)}});
  }
}

}  // namespace

bool IsLargeIntegerConstant(const Expr& expr) {
  return IsInteger(expr.type) &&
         std::abs(FoldNumber(expr).value_or(0)) > LastDenseInteger(Type::float32);
}

bool FitsExactly(const Expr& expr, Type type) {
  if (!IsInteger(expr.type) || MagnitudeBits(expr) <= SignificandBits(type)) return true;
  const std::optional<double> number = FoldNumber(expr);
  if (!number || std::isinf(*number)) return false;
  return type == Type::float64 || static_cast<float>(*number) == *number;
}

bool ComparesExactlyAs(Type type, const Expr& a, const Expr& b) {
  return !IsFloat(type) || (FitsExactly(a, type) && FitsExactly(b, type)) ||
         IsBelowRounding(a, type) || IsBelowRounding(b, type);
}

void WarnOfCoarseRandom(Binding& binding, std::string_view name, std::span<const ExprPtr> args) {
  if (args.size() != 2 || IsRandomCall(*args[0]) == IsRandomCall(*args[1])) return;
  const std::optional<double> number = FoldNumber(*args[IsRandomCall(*args[0]) ? 1 : 0]);
  if (!number) return;
  // Under so few of the possible draws, a chance may be off by more than a tenth.
  constexpr double kLeastChance = 10 * 0x1p-24;
  const double chance = std::min(*number, 1 - *number);
  if (name == "*" && std::abs(*number) > LastDenseInteger(Type::float32)) {
    binding.Warn(
        "random() has only 24 bits, so most values in a range this wide are never drawn; use "
        "random_int(low, high) or random_uniform(low, high)");
  } else if (name.find_first_of("<>") == 0 && chance > 0 && chance < kLeastChance) {
    binding.Warn(
        "random() has only 24 bits, too few for a chance this small; use random_uniform()");
  }
}

ExprPtr WidenForInteger(Binding& binding, const ExprPtr& value) {
  if (!IsNumeric(value->type)) return value;
  if (IsCall(*value, "cast")) {
    ExprPtr operand = WidenForInteger(binding, value->args[0]);
    return operand == value->args[0] ? value : Convert(binding, std::move(operand), value->type);
  }
  switch (value->kind) {
    case ExprKind::kCall:
    case ExprKind::kCase:
    case ExprKind::kCoalesce:
      return WidenOperation(binding, value);
    case ExprKind::kLet: {
      const ExprPtr body = WidenForInteger(binding, value->args[1]);
      return body == value->args[1] ? value : Retyped(*value, {value->args[0], body}, body->type);
    }
    case ExprKind::kScalarSubquery: {
      WidenForInteger(binding, *value->subquery, value->column);
      const Type type = binding.TypeOf(value->column);
      return type == value->type ? value : Retyped(*value, {}, type);
    }
    default:
      return value;
  }
}

void WidenForInteger(Binding& binding, Plan& query, ColumnId column) {
  if (!IsNumeric(binding.TypeOf(column))) return;
  if (auto* project = std::get_if<Project>(&query.node)) {
    if (Computed* computed = FindComputed(project->columns, column)) {
      return WidenComputed(binding, query, *computed);
    }
    if (CountReads(query, column) == 0) WidenForInteger(binding, *query.inputs[0], column);
  } else if (auto* aggregate = std::get_if<Aggregate>(&query.node)) {
    if (Computed* key = FindComputed(aggregate->keys, column)) WidenComputed(binding, query, *key);
  } else if (std::holds_alternative<SetOperation>(query.node)) {
    WidenUnion(binding, query, column);
  } else if (std::holds_alternative<Sort>(query.node) ||
             std::holds_alternative<Limit>(query.node) ||
             std::holds_alternative<With>(query.node)) {
    WidenForInteger(binding, *query.inputs.back(), column);
  }
}

}  // namespace entable::internal::binder
