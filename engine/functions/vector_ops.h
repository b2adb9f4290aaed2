// The kernels and reductions that have vector code, for the built-in functions' own use. Like those
// of simd.h, they choose their instructions at run time and give the same bits on all of them.
#ifndef ENTABLE_ENGINE_FUNCTIONS_VECTOR_OPS_H_
#define ENTABLE_ENGINE_FUNCTIONS_VECTOR_OPS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"
#include "common/cell.h"
#include "common/vector.h"
#include "engine/functions/function.h"
#include "entable/value.h"

namespace entable::internal {

enum class VectorOp : std::uint8_t {
  // Of any number. The last two take two arguments, and ignore NULL flags.
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kLeast,
  kGreatest,
  // Of FLOAT, DOUBLE or BIGINT. The first three fail if a BIGINT overflows.
  kAdd,
  kSubtract,
  kMultiply,
  kClamp,
  // Of FLOAT or DOUBLE.
  kDivide,
  kNegate,
  kAbs,
  kSqrt,
  kAddProduct,
  kSubtractProduct,
  // From BIGINT, failing if it does not fit; from INT; from INT; from INT or FLOAT.
  kToInt,
  kToBigint,
  kToFloat,
  kToDouble,
};

using Kernel = void (*)(const KernelCall& call);

// The kernel takes scalars. `op` must be one that exists for `operand`.
Kernel VectorKernel(VectorOp op, Type operand);

inline ScalarFunction VectorFunction(std::string_view name, VectorOp op,
                                     std::vector<Type> parameters, Type result) {
  const Type operand = parameters[0];
  ScalarFunction function{{name, std::move(parameters), result}, VectorKernel(op, operand)};
  function.can_fail =
      op == VectorOp::kToInt ||
      (operand == Type::int64 &&
       (op == VectorOp::kAdd || op == VectorOp::kSubtract || op == VectorOp::kMultiply));
  function.takes_scalars = function.is_vector_loop = true;
  return function;
}

// These skip NULLs. The last is of FLOAT or DOUBLE.
std::int64_t SumInts(const Vector& values, std::size_t count);
absl::int128 SumBigints(const Vector& values, std::size_t count);
double SumFloats(const Vector& values, std::size_t count);

// The greater or lesser cell; `a` for a tie.
template <bool kGreatest, typename T>
T ExtremeCell(const T& a, const T& b) {
  return (kGreatest ? CellLess(a, b) : CellLess(b, a)) ? b : a;
}

// Writes the first greatest or least of one or more numbers to the cell `out`. Ignores NULL flags.
void FindExtreme(const Vector& numbers, std::size_t count, bool greatest, void* out);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_VECTOR_OPS_H_
