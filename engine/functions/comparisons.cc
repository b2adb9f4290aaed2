// Comparisons, tests for NULL, and the functions that choose an argument by comparing.
#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "common/cell.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"
#include "engine/functions/vector_ops.h"

namespace entable::internal {
namespace {

template <VectorOp kOp, typename T>
bool CompareTwoCells(const T& a, const T& b) {
  if constexpr (kOp == VectorOp::kEqual) return CellEqual(a, b);
  if constexpr (kOp == VectorOp::kNotEqual) return !CellEqual(a, b);
  if constexpr (kOp == VectorOp::kLess) return CellLess(a, b);
  if constexpr (kOp == VectorOp::kLessOrEqual) return !CellLess(b, a);
  if constexpr (kOp == VectorOp::kGreater) return CellLess(b, a);
  if constexpr (kOp == VectorOp::kGreaterOrEqual) return !CellLess(a, b);
}

// The first bytes of a text, which its cell holds, as a number that orders as they do.
std::uint32_t HeadOf(const Text& text) {
  return boost::endian::endian_reverse(static_cast<std::uint32_t>(text.word(0) >> 32));
}

// The cells alone decide most rows, without a branch. The others are compared in full afterwards.
template <VectorOp kOp>
void CompareTexts(const KernelCall& call) {
  constexpr bool kOrders = kOp != VectorOp::kEqual && kOp != VectorOp::kNotEqual;
  const Text* a = call.args[0].cells<Text>();
  const Text* b = call.args[1].cells<Text>();
  const std::size_t a_mask = call.args[0].constant ? 0 : ~std::size_t{0};
  const std::size_t b_mask = call.args[1].constant ? 0 : ~std::size_t{0};
  auto* out = static_cast<Bool*>(call.out);
  TextWorkMeter meter;
  DecideInTwoSteps(
      call,
      [=](std::size_t row) {
        const Text x = a[row & a_mask];
        const Text y = b[row & b_mask];
        if constexpr (kOrders) {
          out[row] = Bool{CompareTwoCells<kOp>(HeadOf(x), HeadOf(y))};
          return HeadOf(x) != HeadOf(y);
        } else {
          const std::uint64_t head = x.word(0) ^ y.word(0);
          out[row] = Bool{CompareTwoCells<kOp>(head | (x.word(1) ^ y.word(1)), std::uint64_t{0})};
          return (head | std::uint64_t{x.is_inline()}) != 0;
        }
      },
      [&](std::size_t row) {
        meter.Spend(a[row & a_mask].size());
        return CompareTwoCells<kOp>(a[row & a_mask].view(), b[row & b_mask].view());
      });
}

template <VectorOp kOp>
void AddComparison(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  for (const Type type : {Type::int32, Type::int64, Type::float32, Type::float64}) {
    registry.Add(VectorFunction(name, kOp, {type, type}, Type::boolean), help);
  }
  registry.Add(TotalFunction<CompareTwoCells<kOp, Bool>>(name), help);
  ScalarFunction of_texts{{name, {Type::text, Type::text}, Type::boolean}, CompareTexts<kOp>};
  of_texts.takes_scalars = of_texts.is_vector_loop = true;
  registry.Add(std::move(of_texts), help);
  registry.Add(TotalFunction<CompareTwoCells<kOp, Entity>>(name), help);
}

template <bool kWantNull>
void NullTestKernel(const KernelCall& call) {
  const Bool* nulls = call.args[0].nulls;
  auto* out = static_cast<Bool*>(call.out);
  const std::size_t count = call.count;
  if (nulls == nullptr) {
    std::fill_n(out, count, Bool{!kWantNull});
    return;
  }
  for (std::size_t row = 0; row < count; ++row) out[row] = nulls[row] ^ Bool { !kWantNull };
}

template <bool kWantDistinct, typename T>
void DistinctKernel(const KernelCall& call) {
  const Vector a = call.args[0];
  const Vector b = call.args[1];
  auto* out = static_cast<Bool*>(call.out);
  for (std::size_t row = 0; row < call.count; ++row) {
    const bool same = a.is_null(row) || b.is_null(row)
                          ? a.is_null(row) == b.is_null(row)
                          : CellEqual(a.cells<T>()[row], b.cells<T>()[row]);
    out[row] = Bool{same != kWantDistinct};
  }
}

template <typename T>
void NullIfKernel(const KernelCall& call) {
  const Vector a = call.args[0];
  const Vector b = call.args[1];
  auto* out = static_cast<T*>(call.out);
  for (std::size_t row = 0; row < call.count; ++row) {
    const T cell = a.cells<T>()[row];
    call.out_nulls[row] =
        Bool{a.is_null(row) || (!b.is_null(row) && CellEqual(cell, b.cells<T>()[row]))};
    out[row] = cell;
  }
}

template <bool kGreatest, typename T>
void ExtremeKernel(const KernelCall& call) {
  if (IsNumeric(kTypeOf<T>) && call.args.size() == 2 && call.args[0].nulls == nullptr &&
      call.args[1].nulls == nullptr) {
    return VectorKernel(kGreatest ? VectorOp::kGreatest : VectorOp::kLeast, kTypeOf<T>)(call);
  }
  // Backwards, because `out` may be the cells of a constant, whose first one every row reads.
  for (std::size_t row = call.count; row-- > 0;) {
    T best{};
    bool found = false;
    for (const Vector& argument : call.args) {
      const std::size_t at = argument.constant ? 0 : row;
      if (argument.is_null(at)) continue;
      const T& cell = argument.cells<T>()[at];
      best = found ? ExtremeCell<kGreatest>(best, cell) : cell;
      found = true;
    }
    static_cast<T*>(call.out)[row] = best;
    call.out_nulls[row] = Bool{!found};
  }
}

ScalarFunction NeverNullTest(std::string_view name, std::vector<Type> parameters, Kernel kernel) {
  ScalarFunction function{{name, std::move(parameters), Type::boolean}, kernel};
  function.strict = false;
  function.never_null = true;
  return function;
}

template <typename T>
void AddNullAwareFunctions(FunctionRegistry& registry) {
  registry.Add(NeverNullTest("is distinct from", {kTypeOf<T>, kTypeOf<T>}, DistinctKernel<true, T>),
               "Like <>, but NULL is a value like any other.");
  registry.Add(
      NeverNullTest("is not distinct from", {kTypeOf<T>, kTypeOf<T>}, DistinctKernel<false, T>),
      "Like =, but NULL is a value like any other.");

  ScalarFunction null_if{{"nullif", {kTypeOf<T>, kTypeOf<T>}, kTypeOf<T>}, NullIfKernel<T>};
  null_if.strict = false;
  null_if.makes_nulls = true;
  registry.Add(std::move(null_if), "NULL if the arguments are equal, else the first.");

  const auto extreme = [](std::string_view name, Kernel kernel) {
    ScalarFunction function{{name, {kTypeOf<T>}, kTypeOf<T>}, kernel};
    function.variadic = true;
    function.strict = false;
    function.takes_scalars = function.is_vector_loop = true;
    return function;
  };
  registry.Add(extreme("least", ExtremeKernel<false, T>), "The least argument that is not NULL.");
  registry.Add(extreme("greatest", ExtremeKernel<true, T>),
               "The greatest argument that is not NULL.");
}

}  // namespace

void AddComparisons(FunctionRegistry& registry) {
  AddComparison<VectorOp::kEqual>(registry, "=", "Equal. NaN equals NaN, and -0 equals 0.");
  AddComparison<VectorOp::kNotEqual>(registry, "<>", "Not equal.");
  AddComparison<VectorOp::kLess>(registry, "<", "Less. NaN is above every number.");
  AddComparison<VectorOp::kLessOrEqual>(registry, "<=", "Less or equal.");
  AddComparison<VectorOp::kGreater>(registry, ">", "Greater. NaN is above every number.");
  AddComparison<VectorOp::kGreaterOrEqual>(registry, ">=", "Greater or equal.");
  registry.Add(TotalFunction("not", [](Bool a) { return static_cast<Bool>(a ^ 1); }),
               "The opposite; NULL for NULL.");
  for (const Type type : kCarriedTypes) {
    registry.Add(NeverNullTest("is null", {type}, NullTestKernel<true>),
                 "Whether the value is NULL.");
    registry.Add(NeverNullTest("is not null", {type}, NullTestKernel<false>),
                 "Whether the value is not NULL.");
  }
  for (const Type type : kOverloadTypes) {
    VisitCell(type, [&]<typename T>(T) { AddNullAwareFunctions<T>(registry); });
  }
}

}  // namespace entable::internal
