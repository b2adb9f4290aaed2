#include "planner/bind/vectors.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

bool IsNumberOrNull(const ExprPtr& value) {
  return !IsRow(value) && value->enumeration == nullptr &&
         (IsNumeric(value->type) || value->type == Type::null);
}

// Gives their size.
std::size_t RequireVectors(Binding& binding, std::span<ExprPtr> values, std::string_view what) {
  if (std::ranges::none_of(values, IsRow)) RequireVector(values[0], what);
  const std::size_t size = RequireOneWidth(binding, values, what);
  for (const ExprPtr& value : values) RequireVector(value, what);
  return size;
}

void RequireNumber(const ExprPtr& value, std::string_view what) {
  if (IsNumberOrNull(value)) return;
  Fail(ErrorCode::type_mismatch,
       Concat(what, " needs a number here, not ", IsRow(value) ? "a vector" : DescribeType(*value)),
       value->span, IsRow(value) && what == "*" ? "two vectors have dot and cross" : "");
}

ExprPtr Total(Binding& binding, std::span<const ExprPtr> terms, Span span) {
  ExprPtr sum = terms[0];
  for (const ExprPtr& term : terms.subspan(1)) sum = Apply(binding, "+", span, sum, term);
  return sum;
}

void ConvertToFloats(Binding& binding, std::vector<ExprPtr>& numbers) {
  const Type type = StaysFloat(binding, numbers) ? Type::float32 : Type::float64;
  for (ExprPtr& number : numbers) number = Convert(binding, std::move(number), type);
}

// The optimiser knows this shape, where `axes` are differences, as a distance.
ExprPtr LengthOfAxes(Binding& binding, std::vector<ExprPtr> axes, Span span) {
  for (ExprPtr& axis : axes) {
    SharedOperands shared(binding);
    const ExprPtr factor = shared.ShareUnlessSmall(std::move(axis));
    axis = shared.Wrap(Apply(binding, "*", span, factor, factor));
  }
  return Apply(binding, "sqrt", span, Total(binding, axes, span));
}

ExprPtr WrapNumber(Binding& binding, std::vector<ExprPtr> args, Span span) {
  for (const ExprPtr& arg : args) RequireNumber(arg, "wrap");
  return Apply(binding, "$wrap", span, std::move(args));
}

ExprPtr AsVectorOf(Scope& scope, const ExprPtr& value, std::size_t size, Span span) {
  if (IsRow(value)) return value;
  return MakeRow(scope.binding, std::vector(size, ShareAmongLeaves(scope, value, size)), span);
}

}  // namespace

void RequireVector(const ExprPtr& value, std::string_view what) {
  const std::span<const ExprPtr> leaves = Leaves(value);
  if (leaves.size() >= 2 && leaves.size() <= 4 && std::ranges::all_of(leaves, IsNumberOrNull))
    return;
  Fail(ErrorCode::type_mismatch, Concat(what, " needs points or vectors, of two to four numbers"),
       value->span, "give a composite field, a component such as a.Position, or a tuple: (x, y)");
}

ExprPtr ApplyToVectors(Scope& scope, ast::BinaryOp op, ExprPtr left, ExprPtr right, Span span) {
  using enum ast::BinaryOp;
  Binding& binding = scope.binding;
  const std::string_view name = OperatorName(op);
  std::array<ExprPtr, 2> sides = {std::move(left), std::move(right)};
  if (op == kAdd || op == kSubtract) {
    RequireVectors(binding, sides, name);
  } else if (op == kMultiply || op == kDivide) {
    const bool vector_is_left = op == kDivide || IsRow(sides[0]);
    const ExprPtr& vector = sides[vector_is_left ? 0 : 1];
    ExprPtr& number = sides[vector_is_left ? 1 : 0];
    RequireNumber(number, name);
    RequireVector(vector, name);
    const std::size_t size = vector->args.size();
    number = AsVectorOf(scope, number, size, span);
  } else {
    Fail(ErrorCode::type_mismatch, Concat("cannot apply ", name, " to a vector"), span,
         "vectors have + and -, and * and / by a number");
  }
  std::vector<ExprPtr> leaves;
  for (std::size_t i = 0; i < sides[0]->args.size(); ++i)
    leaves.push_back(Apply(binding, name, span, LeavesAt(sides, i)));
  return MakeRowLike(binding, std::move(leaves), span, sides);
}

ExprPtr MakeLength(Binding& binding, const ExprPtr& vector, Span span) {
  RequireVector(vector, "length");
  std::vector<ExprPtr> axes = vector->args;
  ConvertToFloats(binding, axes);
  return LengthOfAxes(binding, std::move(axes), span);
}

ExprPtr MakeLerp(Scope& scope, std::span<ExprPtr> args, Span span) {
  const std::span<ExprPtr> ends = args.first(2);
  RequireNumber(args[2], "lerp");
  const std::size_t size = RequireVectors(scope.binding, ends, "lerp");
  const ExprPtr share = ShareAmongLeaves(scope, args[2], size);
  std::vector<ExprPtr> leaves;
  for (std::size_t i = 0; i < size; ++i)
    leaves.push_back(
        Apply(scope.binding, "lerp", span, {ends[0]->args[i], ends[1]->args[i], share}));
  return MakeRowLike(scope.binding, std::move(leaves), span, ends);
}

ExprPtr MakeWrapped(Scope& scope, std::span<ExprPtr> args, Span span) {
  Binding& binding = scope.binding;
  if (!IsRow(args[0])) return WrapNumber(binding, {args.begin(), args.end()}, span);
  const std::size_t size = args[0]->args.size();
  for (ExprPtr& end : args.subspan(1)) end = AsVectorOf(scope, end, size, span);
  std::vector<ExprPtr> leaves(RequireVectors(binding, args, "wrap"));
  for (std::size_t i = 0; i < size; ++i) leaves[i] = WrapNumber(binding, LeavesAt(args, i), span);
  return MakeRowLike(binding, std::move(leaves), span, args);
}

ExprPtr MakeCross(Scope& scope, std::span<ExprPtr> args, Span span) {
  Binding& binding = scope.binding;
  const std::size_t size = RequireVectors(binding, args, "cross");
  if (size == 4)
    Fail(ErrorCode::type_mismatch, "cross needs vectors of two or three numbers", span);
  std::array<std::vector<ExprPtr>, 2> sides = {args[0]->args, args[1]->args};
  const auto area = [&](std::size_t i, std::size_t j) {
    return Apply(binding, "-", span, Apply(binding, "*", span, sides[0][i], sides[1][j]),
                 Apply(binding, "*", span, sides[0][j], sides[1][i]));
  };
  if (size == 2) return area(0, 1);
  for (std::vector<ExprPtr>& side : sides) {
    for (ExprPtr& leaf : side) leaf = ShareAmongLeaves(scope, std::move(leaf), 2);
  }
  return MakeRowLike(binding, {area(1, 2), area(2, 0), area(0, 1)}, span, args);
}

ExprPtr MakeDistance(Scope& scope, std::span<ExprPtr> args, Span span) {
  Binding& binding = scope.binding;
  const std::size_t size = RequireVectors(binding, args, "distance");
  std::vector<ExprPtr> both = args[0]->args;
  both.insert(both.end(), args[1]->args.begin(), args[1]->args.end());
  ConvertToFloats(binding, both);
  std::vector<ExprPtr> gaps;
  for (std::size_t i = 0; i < size; ++i)
    gaps.push_back(Apply(binding, "-", span, both[i], both[size + i]));
  return LengthOfAxes(binding, std::move(gaps), span);
}

ExprPtr MakeTorusDistance(Scope& scope, std::span<ExprPtr> args, Span span) {
  Binding& binding = scope.binding;
  const std::size_t size = RequireVectors(binding, args.first(2), "distance");
  if (!IsRow(args[2])) RequireNumber(args[2], "distance");
  args[2] = AsVectorOf(scope, args[2], size, span);
  RequireVectors(binding, args, "distance");
  std::vector<ExprPtr> both = args[0]->args;
  both.insert(both.end(), args[1]->args.begin(), args[1]->args.end());
  const Type type = StaysFloat(binding, both) ? Type::float32 : Type::float64;
  std::vector<ExprPtr> gaps;
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<ExprPtr> operands = LeavesAt(args, i);
    for (ExprPtr& operand : operands) operand = Convert(binding, operand, Type::float64);
    gaps.push_back(Convert(binding, Apply(binding, "$gap", span, std::move(operands)), type));
  }
  return LengthOfAxes(binding, std::move(gaps), span);
}

ExprPtr MakeDot(Scope& scope, std::span<ExprPtr> args, Span span) {
  const std::size_t size = RequireVectors(scope.binding, args, "dot");
  std::vector<ExprPtr> products;
  for (std::size_t i = 0; i < size; ++i)
    products.push_back(Apply(scope.binding, "*", span, LeavesAt(args, i)));
  return Total(scope.binding, products, span);
}

ExprPtr MakeNormalized(Scope& scope, std::span<ExprPtr> args, Span span) {
  Binding& binding = scope.binding;
  const std::size_t size = RequireVectors(binding, args, "normalize");
  std::vector<ExprPtr> axes = args[0]->args;
  ConvertToFloats(binding, axes);
  for (ExprPtr& axis : axes) axis = ShareAmongLeaves(scope, std::move(axis), 2);
  SharedOperands shared(binding);
  const ExprPtr length = shared.ShareUnlessSmall(LengthOfAxes(binding, axes, span));
  const auto number = [&](int value) {
    return Convert(binding, MakeConstant(value, Type::int32), length->type);
  };
  ExprPtr divisor = shared.Wrap(
      MakeExpr(ExprKind::kCase, length->type,
               {Compare(binding, "=", span, length, number(0)), number(1), length}, span));
  divisor = ShareAmongLeaves(scope, std::move(divisor), size);
  for (ExprPtr& axis : axes) axis = Apply(binding, "/", span, std::move(axis), divisor);
  return MakeRowLike(binding, std::move(axes), span, args);
}

}  // namespace entable::internal::binder
