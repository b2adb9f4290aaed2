// Plain loops, which the compiler vectorises. Highway compiles this file once for each target.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "common/assert.h"
#include "common/simd_targets.h"
#include "engine/exec/program/machine_code.h"
#include "engine/exec/program/tile_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/exec/program/tile_loops_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace entable::internal::program::HWY_NAMESPACE {
namespace {

using I32 = std::int32_t;
using I64 = std::int64_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

template <Op kOp, typename T>
HWY_INLINE T Combine(T a, T b) {
  if constexpr (kOp == Op::kAdd) return a + b;
  if constexpr (kOp == Op::kSubtract) return a - b;
  if constexpr (kOp == Op::kMultiply) return a * b;
  if constexpr (kOp == Op::kDivide) return a / b;
  if constexpr (kOp == Op::kMin) return a < b ? a : b;
  if constexpr (kOp == Op::kMax) return a > b ? a : b;
  if constexpr (kOp == Op::kMultiplyHigh) return static_cast<T>(I64{a} * b >> 32);
  if constexpr (kOp == Op::kMultiplyHalves) return I64{static_cast<I32>(a)} * static_cast<I32>(b);
  if constexpr (kOp == Op::kAnd) return a & b;
  if constexpr (kOp == Op::kOr) return a | b;
  if constexpr (kOp == Op::kXor) return a ^ b;
}

template <typename T>
HWY_INLINE T AddProduct(T a, T b, T c) {
  return a + b * c;
}

template <typename T>
HWY_INLINE T Root(T x) {
  return std::sqrt(x);
}

template <Rounding kRounding, typename T>
HWY_INLINE T RoundTo(T x) {
  if constexpr (kRounding == Rounding::kToEven) return std::rint(x);
  if constexpr (kRounding == Rounding::kDown) return std::floor(x);
  if constexpr (kRounding == Rounding::kUp) return std::ceil(x);
  if constexpr (kRounding == Rounding::kTowardZero) return std::trunc(x);
}

template <typename To, typename From>
HWY_INLINE To ConvertTo(From x) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr From kLimit = 0x1p31;
    return static_cast<To>(std::abs(x) < kLimit ? x : -kLimit);
  } else {
    return static_cast<To>(x);
  }
}

template <Relation kRelation, typename T>
HWY_INLINE I32 Relate(T a, T b) {
  using enum Relation;
  if constexpr (kRelation == kEqual) return a == b ? -1 : 0;
  if constexpr (kRelation == kLess) return a < b ? -1 : 0;
  if constexpr (kRelation == kLessOrEqual) return a <= b ? -1 : 0;
  if constexpr (kRelation == kNotEqual) return a == b ? 0 : -1;
  if constexpr (kRelation == kNotLess) return a < b ? 0 : -1;
  if constexpr (kRelation == kNotLessOrEqual) return a <= b ? 0 : -1;
}

template <typename T>
HWY_INLINE T Choose(I32 mask, T yes, T no) {
  return no ^ ((yes ^ no) & mask);
}

template <typename T>
struct Cells {
  explicit Cells(const Operand& operand)
      : cells(static_cast<const T*>(operand.cells)), row_mask(operand.row_mask) {}
  HWY_INLINE const T* From(std::size_t row) const { return cells + (row & row_mask); }

  const T* cells;
  std::size_t row_mask;
};

template <auto kRow, typename Out, typename... In>
HWY_INLINE void MapBlock(Out* HWY_RESTRICT out, const In* HWY_RESTRICT... in) {
#if HWY_COMPILER_GCC && !HWY_COMPILER_CLANG
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
  for (std::size_t i = 0; i < kSlotRows; ++i) out[i] = kRow(in[i]...);
}

template <auto kRow, typename Out, typename... In>
HWY_INLINE std::size_t MapRows(const TileCall& call, Cells<In>... in) {
  auto* out = static_cast<Out*>(call.out);
  const std::size_t rows = call.rows;
  for (std::size_t row = 0; row < rows; row += kSlotRows)
    MapBlock<kRow>(out + row, in.From(row)...);
  return 0;
}

template <auto kRow, typename Out, typename In = Out>
std::size_t MapOne(const TileCall& call) {
  return MapRows<kRow, Out>(call, Cells<In>(call.a));
}

template <auto kRow, typename Out, typename In = Out>
std::size_t MapTwo(const TileCall& call) {
  return MapRows<kRow, Out>(call, Cells<In>(call.a), Cells<In>(call.b));
}

template <auto kRow, typename T, typename First = T>
std::size_t MapThree(const TileCall& call) {
  return MapRows<kRow, T>(call, Cells<First>(call.a), Cells<T>(call.b), Cells<T>(call.c));
}

template <bool kLeft, typename T>
std::size_t Shift(const TileCall& call) {
  auto* HWY_RESTRICT out = static_cast<T*>(call.out);
  const Cells<T> in(call.a);
  const auto bits = static_cast<int>(call.immediate % (8 * sizeof(T)));
  const std::size_t rows = call.rows;
  for (std::size_t row = 0; row < rows; row += kSlotRows) {
    const T* HWY_RESTRICT block = in.From(row);
    for (std::size_t i = 0; i < kSlotRows; ++i) {
      out[row + i] = kLeft ? block[i] << bits : block[i] >> bits;
    }
  }
  return 0;
}

std::size_t LoadMask(const TileCall& call) {
  auto* HWY_RESTRICT out = static_cast<I32*>(call.out);
  const auto* HWY_RESTRICT flags = static_cast<const std::uint8_t*>(call.a.cells);
  const std::size_t rows = call.rows;
  for (std::size_t row = 0; row < rows; ++row) out[row] = -I32{flags[row]};
  return 0;
}

template <typename Out, typename T>
std::size_t Store(const TileCall& call) {
  constexpr auto kKept = static_cast<T>(sizeof(Out) == 1 ? 1 : -1);
  auto* HWY_RESTRICT out = static_cast<Out*>(call.out);
  const auto* HWY_RESTRICT in = static_cast<const T*>(call.a.cells);
  const std::size_t rows = call.rows;
  if (call.a.row_mask == 0) {
    std::fill_n(out, rows, static_cast<Out>(*in & kKept));
  } else {
    for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<Out>(in[row] & kKept);
  }
  return 0;
}

std::size_t CountMask(const TileCall& call) {
  const auto* mask = static_cast<const I32*>(call.a.cells);
  if (call.a.row_mask == 0) return *mask != 0 ? call.rows : 0;
  I32 count = 0;
  for (std::size_t row = 0; row < call.rows; ++row) count -= mask[row];
  return static_cast<std::size_t>(count);
}

template <typename T>
std::size_t Bound(const TileCall& call) {
  const auto* in = static_cast<const T*>(call.a.cells);
  auto* slots = static_cast<Slot*>(call.out);
  T low = *reinterpret_cast<T*>(slots);
  T high = *reinterpret_cast<T*>(slots + 1);
  const std::size_t rows = call.a.row_mask == 0 ? 1 : call.rows;
  for (std::size_t row = 0; row < rows; ++row) {
    low = Combine<Op::kMin>(low, in[row]);
    high = Combine<Op::kMax>(high, in[row]);
  }
  *reinterpret_cast<T*>(slots) = low;
  *reinterpret_cast<T*>(slots + 1) = high;
  return 0;
}

template <typename T, bool kMasked>
std::size_t Sum(const TileCall& call) {
  const Cells<T> in(call.a);
  const Cells<I32> mask(call.b);
  std::array<T, kSlotRows> sums;
  const auto add = [&](std::size_t row, std::size_t count) HWY_ATTR {
    for (std::size_t i = 0; i < count; ++i) {
      const T value = in.From(row)[i];
      sums[i] += !kMasked || mask.From(row)[i] != 0 ? value : T{0};
    }
  };
  std::memcpy(sums.data(), call.out, sizeof sums);
  std::size_t row = 0;
  for (; row + kSlotRows <= call.rows; row += kSlotRows) add(row, kSlotRows);
  add(row, call.rows - row);
  std::memcpy(call.out, sums.data(), sizeof sums);
  return 0;
}

template <typename T>
TileLoop ComparisonOf(std::uint64_t relation) {
  using enum Relation;
  constexpr std::array<TileLoop, 6> kLoops = {
      MapTwo<Relate<kEqual, T>, I32, T>,       MapTwo<Relate<kLess, T>, I32, T>,
      MapTwo<Relate<kLessOrEqual, T>, I32, T>, MapTwo<Relate<kNotEqual, T>, I32, T>,
      MapTwo<Relate<kNotLess, T>, I32, T>,     MapTwo<Relate<kNotLessOrEqual, T>, I32, T>};
  return kLoops[relation];
}

template <typename T>
TileLoop RoundingOf(std::uint64_t rounding) {
  using enum Rounding;
  constexpr std::array<TileLoop, 4> kLoops = {
      MapOne<RoundTo<kToEven, T>, T>, MapOne<RoundTo<kDown, T>, T>, MapOne<RoundTo<kUp, T>, T>,
      MapOne<RoundTo<kTowardZero, T>, T>};
  return kLoops[rounding];
}

template <typename From>
TileLoop ConversionOf(Lane to) {
  if constexpr (std::is_same_v<From, I32>) {
    if (to == Lane::kI64) return MapOne<ConvertTo<I64, From>, I64, From>;
  } else {
    if (to == Lane::kI32) return MapOne<ConvertTo<I32, From>, I32, From>;
  }
  if constexpr (std::is_same_v<From, I32> || std::is_same_v<From, double>) {
    if (to == Lane::kF32) return MapOne<ConvertTo<float, From>, float, From>;
  }
  if constexpr (sizeof(From) == 4) return MapOne<ConvertTo<double, From>, double, From>;
  return nullptr;
}

// The operations that only move bits. T is signed.
template <typename T>
TileLoop BitLoopOf(const Instruction& instruction) {
  using U = std::make_unsigned_t<T>;
  switch (instruction.op) {
    case Op::kAnd:
      return MapTwo<Combine<Op::kAnd, T>, T>;
    case Op::kOr:
      return MapTwo<Combine<Op::kOr, T>, T>;
    case Op::kXor:
      return MapTwo<Combine<Op::kXor, T>, T>;
    case Op::kShiftLeft:
      return Shift<true, U>;
    case Op::kShiftRight:
      return Shift<false, U>;
    case Op::kShiftRightSigned:
      return Shift<false, I32>;
    case Op::kBitCast:
      return MapOne<ConvertTo<T, T>, T>;
    case Op::kSelect:
      return MapThree<Choose<T>, T, I32>;
    case Op::kLoad:
      return LoadMask;
    case Op::kStore:
      return instruction.lane == Lane::kMask ? Store<std::uint8_t, I32> : Store<T, T>;
    case Op::kGuard:
    case Op::kSkipUnless:
    case Op::kCount:
      return CountMask;
    default:
      return nullptr;
  }
}

// The others. Wrapping is the type in which sums and products are computed.
template <typename T, typename Wrapping = T>
TileLoop NumberLoopOf(const Instruction& instruction) {
  const Op op = instruction.op;
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Op::kAdd && instruction.args[2] != kNoValue) return MapThree<AddProduct<T>, T>;
    if (op == Op::kDivide) return MapTwo<Combine<Op::kDivide, T>, T>;
    if (op == Op::kSqrt) return MapOne<Root<T>, T>;
    if (op == Op::kRound) return RoundingOf<T>(instruction.immediate);
  } else {
    if (op == Op::kMultiplyHigh) return MapTwo<Combine<Op::kMultiplyHigh, I32>, I32>;
    if (op == Op::kMultiplyHalves) return MapTwo<Combine<Op::kMultiplyHalves, I64>, I64>;
    if (op == Op::kBound) return Bound<T>;
  }
  if (op == Op::kAdd) return MapTwo<Combine<Op::kAdd, Wrapping>, Wrapping>;
  if (op == Op::kSum)
    return instruction.args[1] == kNoValue ? Sum<Wrapping, false> : Sum<Wrapping, true>;
  if (op == Op::kSubtract) return MapTwo<Combine<Op::kSubtract, Wrapping>, Wrapping>;
  if (op == Op::kMultiply) return MapTwo<Combine<Op::kMultiply, Wrapping>, Wrapping>;
  if (op == Op::kMin) return MapTwo<Combine<Op::kMin, T>, T>;
  if (op == Op::kMax) return MapTwo<Combine<Op::kMax, T>, T>;
  if (op == Op::kCompare) return ComparisonOf<T>(instruction.immediate);
  ENTABLE_ASSERT(op == Op::kConvert);
  return ConversionOf<T>(instruction.lane);
}

TileLoop LoopOf(const Instruction& instruction, Lane from) {
  const TileLoop of_bits =
      IsWide(instruction.lane) ? BitLoopOf<I64>(instruction) : BitLoopOf<I32>(instruction);
  if (of_bits != nullptr) return of_bits;
  if (from == Lane::kF32) return NumberLoopOf<float>(instruction);
  if (from == Lane::kF64) return NumberLoopOf<double>(instruction);
  return from == Lane::kI64 ? NumberLoopOf<I64, U64>(instruction)
                            : NumberLoopOf<I32, U32>(instruction);
}

InstructionSet SetOfTarget() {
  if (HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
    return InstructionSet::kNeon;
  return HWY_TARGET == HWY_AVX3   ? InstructionSet::kAvx512
         : HWY_TARGET == HWY_AVX2 ? InstructionSet::kAvx2
                                  : InstructionSet::kNone;
}

}  // namespace
}  // namespace entable::internal::program::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal::program {

HWY_EXPORT(LoopOf);
HWY_EXPORT(SetOfTarget);

TileLoop FindTileLoop(const Instruction& instruction, Lane from) {
  return HWY_DYNAMIC_DISPATCH(LoopOf)(instruction, from);
}

InstructionSet CurrentInstructionSet() { return HWY_DYNAMIC_DISPATCH(SetOfTarget)(); }

}  // namespace entable::internal::program
#endif  // HWY_ONCE
