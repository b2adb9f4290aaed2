// The operators + - * / and %.
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/overflow.h"
#include "engine/functions/row_function.h"
#include "engine/functions/simd.h"
#include "engine/functions/vector_ops.h"

namespace entable::internal {
namespace {

std::int64_t NegateBigint(std::int64_t a) {
  if (a == std::numeric_limits<std::int64_t>::min()) FailToFit(Concat("-(", a, ")"), Type::int64);
  return -a;
}

// Many CPUs divide 32 bits several times faster than 64.
bool BothFitUint32(std::int64_t a, std::int64_t b) { return (a | b) >> 32 == 0; }

std::optional<std::int64_t> DivideBigints(std::int64_t a, std::int64_t b) {
  if (b == 0) return std::nullopt;
  if (BothFitUint32(a, b)) return static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b);
  if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) FailOverflow(a, '/', b);
  return a / b;
}

std::optional<std::int64_t> BigintRemainder(std::int64_t a, std::int64_t b) {
  if (b == 0) return std::nullopt;
  if (BothFitUint32(a, b)) return static_cast<std::uint32_t>(a) % static_cast<std::uint32_t>(b);
  return b == -1 ? 0 : a % b;
}

std::string_view ProductName(bool subtract) {
  return subtract ? "$subtract_product" : "$add_product";
}

}  // namespace

void AddArithmetic(FunctionRegistry& registry) {
  constexpr std::string_view kMinus = "Subtracts, or negates. Integer overflow is an error.";
  constexpr std::string_view kTimes = "Multiplies. Integer overflow is an error.";
  constexpr std::string_view kDivide = "Divides. Integers truncate, and give NULL for / 0.";
  constexpr std::string_view kRemainder =
      "The remainder, with the sign of the dividend. Integers give NULL for a divisor of 0.";

  for (const Type type : {Type::int64, Type::float32, Type::float64}) {
    registry.Add(VectorFunction("+", VectorOp::kAdd, {type, type}, type),
                 "Adds. Integer overflow is an error.");
    registry.Add(VectorFunction("-", VectorOp::kSubtract, {type, type}, type), kMinus);
    registry.Add(VectorFunction("*", VectorOp::kMultiply, {type, type}, type), kTimes);
  }
  registry.Add(FallibleFunction<NegateBigint>("-"), kMinus);
  registry.Add(FallibleFunction<DivideBigints>("/"), kDivide);
  for (const Type type : {Type::float32, Type::float64}) {
    registry.Add(VectorFunction("-", VectorOp::kNegate, {type}, type), kMinus);
    registry.Add(VectorFunction("/", VectorOp::kDivide, {type, type}, type), kDivide);
    registry.Add(
        VectorFunction(ProductName(false), VectorOp::kAddProduct, {type, type, type}, type),
        "a + b * c");
    registry.Add(
        VectorFunction(ProductName(true), VectorOp::kSubtractProduct, {type, type, type}, type),
        "a - b * c");
  }
  for (const std::string_view name : {"%", "mod"}) {
    registry.Add(TotalFunction<BigintRemainder>(name), kRemainder);
    registry.Add(TotalFunction(name, [](float a, float b) { return std::fmod(a, b); }), kRemainder);
    registry.Add(TotalFunction(name, [](double a, double b) { return std::fmod(a, b); }),
                 kRemainder);
  }
}

const ScalarFunction* MultiplyAdd(Type type, bool subtract) {
  for (const Signature* function : FunctionRegistry::Builtin().Overloads(ProductName(subtract))) {
    if (function->result == type) return static_cast<const ScalarFunction*>(function);
  }
  return nullptr;
}

}  // namespace entable::internal
