// The kernels of VectorOp. Highway compiles this file once for each target.
#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "common/cell.h"
#include "common/platform/compiler.h"
#include "common/simd_targets.h"
#include "engine/functions/overflow.h"
#include "engine/functions/vector_ops.h"

#ifndef HWY_TARGET_INCLUDE  // only once, although foreach_target.h includes this file again
namespace entable::internal {
namespace {

constexpr std::size_t kVectorOps = static_cast<std::size_t>(VectorOp::kToDouble) + 1;
constexpr std::size_t kVectorTypes = 4;

constexpr std::size_t KernelSlot(VectorOp op, Type number) {
  return static_cast<std::size_t>(op) * kVectorTypes + static_cast<std::size_t>(number) -
         static_cast<std::size_t>(Type::int32);
}

}  // namespace
}  // namespace entable::internal
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/functions/kernels_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

#include "engine/functions/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {
namespace {

// The rows of one turn of an unrolled loop: as many as give a whole vector of Bools.
constexpr std::size_t kBlockRows = kLanes<Bool>;

template <typename T>
using Block = std::array<T, kBlockRows>;

// An argument. A constant one is a Block of copies that the loop never advances through, so one
// loop serves every mix of constants and columns.
template <typename T>
struct Operand {
  const T* cells;
  std::size_t row_mask;

  HWY_INLINE T operator[](std::size_t row) const { return cells[row & row_mask]; }
  template <typename D>
  HWY_INLINE auto Load(D /*d*/, std::size_t row, std::size_t offset = 0) const {
    return hn::LoadU(hn::Rebind<T, D>(), cells + (row & row_mask) + offset);
  }
  // The CPU's own prefetcher starts afresh at each 4 KB, and a column's page is only a few of
  // those.
  HWY_INLINE void FetchAheadOfBlock(std::size_t row) const {
    constexpr std::size_t kBytesAhead = 1024;
    const auto block = reinterpret_cast<std::uintptr_t>(cells + (row & row_mask));
#pragma GCC unroll 8
    for (std::size_t line = 0; line < sizeof(Block<T>); line += kBlockAlignment) {
      Prefetch(reinterpret_cast<const void*>(block + kBytesAhead + line));
    }
  }
};

template <typename T>
HWY_INLINE Operand<T> Open(const Vector& argument, Block<T>& copies) {
  if (!argument.constant) return {argument.cells<T>(), ~std::size_t{0}};
  const hn::ScalableTag<T> d;
  const auto value = hn::Set(d, *argument.cells<T>());
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBlockRows; i += kLanes<T>) hn::StoreU(value, d, &copies[i]);
  return {copies.data(), 0};
}

// A constant that stays in a register.
template <typename T>
struct RegisterOperand {
  T value;

  template <typename D>
  HWY_INLINE auto Load(D d, std::size_t /*row*/, std::size_t /*offset*/ = 0) const {
    return hn::Set(d, value);
  }
  HWY_INLINE void FetchAheadOfBlock(std::size_t /*row*/) const {}
};

template <VectorOp kOp, typename D, typename V>
HWY_INLINE auto Apply([[maybe_unused]] D d, V a) {
  if constexpr (kOp == VectorOp::kNegate) return hn::Xor(a, hn::SignBit(d));
  if constexpr (kOp == VectorOp::kAbs) return hn::AndNot(hn::SignBit(d), a);
  if constexpr (kOp == VectorOp::kSqrt) return hn::Sqrt(a);
  if constexpr (kOp == VectorOp::kToFloat) return hn::ConvertTo(d, a);
  if constexpr (kOp == VectorOp::kToBigint || kOp == VectorOp::kToDouble)
    return hn::PromoteTo(d, a);
}

template <VectorOp kOp, typename D, typename V>
HWY_INLINE V Apply(D /*d*/, V a, V b) {
  if constexpr (kOp == VectorOp::kAdd) return hn::Add(a, b);
  if constexpr (kOp == VectorOp::kSubtract) return hn::Sub(a, b);
  if constexpr (kOp == VectorOp::kMultiply) return hn::Mul(a, b);
  if constexpr (kOp == VectorOp::kDivide) return hn::Div(a, b);
  if constexpr (kOp == VectorOp::kLeast) return LanesExtreme<false>(a, b);
  if constexpr (kOp == VectorOp::kGreatest) return LanesExtreme<true>(a, b);
}

template <VectorOp kOp, typename D, typename V>
HWY_INLINE V Apply(D /*d*/, V a, V b, V c) {
  if constexpr (kOp == VectorOp::kAddProduct) return hn::Add(a, hn::Mul(b, c));
  if constexpr (kOp == VectorOp::kSubtractProduct) return hn::Sub(a, hn::Mul(b, c));
  if constexpr (kOp == VectorOp::kClamp) return LanesExtreme<false>(LanesExtreme<true>(a, b), c);
}

template <VectorOp kOp, typename Out, typename... Operands>
HWY_INLINE void MapRows(Out* out, std::size_t count, Operands... operands) {
  const hn::ScalableTag<Out> d;
  std::size_t row = 0;
  for (; row + kBlockRows <= count; row += kBlockRows) {
    (operands.FetchAheadOfBlock(row), ...);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBlockRows; i += kLanes<Out>) {
      hn::StoreU(Apply<kOp>(d, operands.Load(d, row, i)...), d, out + row + i);
    }
  }
  for (; row + kLanes<Out> <= count; row += kLanes<Out>) {
    hn::StoreU(Apply<kOp>(d, operands.Load(d, row)...), d, out + row);
  }
  const hn::CappedTag<Out, 1> one;
  for (; row < count; ++row)
    hn::StoreU(Apply<kOp>(one, operands.Load(one, row)...), one, out + row);
}

template <VectorOp kOp, typename In, typename Out, std::size_t... kArgument>
void Map(const KernelCall& call) {
  HWY_ALIGN std::array<Block<In>, sizeof...(kArgument)> copies;
  MapRows<kOp>(static_cast<Out*>(call.out), call.count,
               Open(call.args[kArgument], copies[kArgument])...);
}

// A column plus a column times a constant is the commonest update, so it saves the third load.
template <VectorOp kOp, typename T>
void MapProduct(const KernelCall& call) {
  const Vector& factor = call.args[2];
  if (!factor.constant || call.args[0].constant || call.args[1].constant) {
    return Map<kOp, T, T, 0, 1, 2>(call);
  }
  constexpr std::size_t kEveryRow = ~std::size_t{0};
  MapRows<kOp>(
      static_cast<T*>(call.out), call.count, Operand<T>{call.args[0].cells<T>(), kEveryRow},
      Operand<T>{call.args[1].cells<T>(), kEveryRow}, RegisterOperand<T>{*factor.cells<T>()});
}

#if HWY_TARGET != HWY_SCALAR
// A 32-bit lane a row, all ones where the comparison holds, for one quarter of the block at `row`.
template <bool kLess, typename T, typename A, typename B>
HWY_INLINE auto CompareQuarter(A a, B b, std::size_t row, std::size_t quarter) {
  const hn::ScalableTag<T> d;
  const hn::ScalableTag<std::uint32_t> words;
  constexpr std::size_t kParts = sizeof(T) / 4;
  hn::Vec<decltype(words)> parts[kParts];
#pragma GCC unroll 2
  for (std::size_t i = 0; i < kParts; ++i) {
    const std::size_t offset = (quarter * kParts + i) * kLanes<T>;
    const auto x = a.Load(d, row, offset);
    const auto y = b.Load(d, row, offset);
    parts[i] = hn::BitCast(words, hn::VecFromMask(d, kLess ? LanesLess(x, y) : LanesEqual(x, y)));
  }
  if constexpr (sizeof(T) == 8) return hn::ConcatEven(words, parts[1], parts[0]);
  return parts[0];
}

constexpr auto QuarterOrder() {
  constexpr std::uint32_t kWordsInQuarter = kLanes<std::uint32_t> / 4;
  std::array<std::uint32_t, kLanes<std::uint32_t>> order{};
  for (std::uint32_t i = 0; i < order.size(); ++i) {
    order[i] = i % kWordsInQuarter * 4 + i / kWordsInQuarter;
  }
  return order;
}

// Each quarter of a block takes one byte of every 32-bit lane, and two shuffles put the bytes in
// row order, so that the block is one store. There must be at least one block.
template <bool kLess, typename T, typename A, typename B>
HWY_INLINE void CompareBlocks(A a, B b, Bool negate, Bool* out, std::size_t count) {
  alignas(16) static constexpr std::array<std::uint8_t, 16> kTranspose = {
      0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  static constexpr auto kQuarterOrder = QuarterOrder();
  const hn::ScalableTag<std::uint32_t> words;
  const hn::ScalableTag<Bool> bools;
  const auto transpose = hn::BitCast(words, hn::LoadDup128(bools, kTranspose.data()));
  const auto order = hn::SetTableIndices(words, kQuarterOrder.data());
  const auto flip = hn::Set(bools, negate);
  const std::size_t last = count - kBlockRows;
  for (std::size_t next = 0; next < count; next += kBlockRows) {
    const std::size_t row = std::min(next, last);  // the last block may overlap the one before
    a.FetchAheadOfBlock(row);
    b.FetchAheadOfBlock(row);
    auto flags = hn::Zero(words);
#pragma GCC unroll 4
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
      flags = hn::OrAnd(flags, CompareQuarter<kLess, T>(a, b, row, quarter),
                        hn::Set(words, 1U << (8 * quarter)));
    }
    flags = hn::TableLookupLanes(hn::TableLookupBytes(flags, transpose), order);
    hn::StoreU(hn::Xor(hn::BitCast(bools, flags), flip), bools, out + row);
  }
}
#endif

template <bool kLess, typename T>
HWY_NOINLINE void CompareRows(const KernelCall& call, std::size_t left, Bool negate) {
  HWY_ALIGN std::array<Block<T>, 2> copies;
  const Operand<T> a = Open(call.args[left], copies[0]);
  const Operand<T> b = Open(call.args[1 - left], copies[1]);
  auto* out = static_cast<Bool*>(call.out);
  const std::size_t count = call.count;
#if HWY_TARGET != HWY_SCALAR
  if (count >= kBlockRows) {
    const auto compare = [&](auto x, auto y)
                             HWY_ATTR { CompareBlocks<kLess, T>(x, y, negate, out, count); };
    if (b.row_mask == 0) return compare(a, RegisterOperand<T>{b[0]});
    if (a.row_mask == 0) return compare(RegisterOperand<T>{a[0]}, b);
    return compare(a, b);
  }
#endif
  for (std::size_t row = 0; row < count; ++row) {
    out[row] = negate ^ Bool { kLess ? CellLess(a[row], b[row]) : CellEqual(a[row], b[row]) };
  }
}

// The order is total, so all six comparisons follow from two.
template <VectorOp kOp, typename T>
void Compare(const KernelCall& call) {
  using enum VectorOp;
  constexpr bool kSwap = kOp == kGreater || kOp == kLessOrEqual;
  constexpr bool kInvert = kOp == kNotEqual || kOp == kLessOrEqual || kOp == kGreaterOrEqual;
  CompareRows<kOp != kEqual && kOp != kNotEqual, T>(call, kSwap ? 1 : 0, Bool{kInvert});
}

bool IsWanted(const KernelCall& call, std::size_t row) {
  return call.wanted == nullptr || call.wanted[row] != 0;
}

// This and the next two stop before they store a vector that overflowed, so the loop that finds the
// row still has its operands when `out` is one of them.
template <bool kSubtract>
void CheckedSum(const KernelCall& call) {
  HWY_ALIGN std::array<Block<std::int64_t>, 2> copies;
  const auto a = Open(call.args[0], copies[0]);
  const auto b = Open(call.args[1], copies[1]);
  auto* out = static_cast<std::int64_t*>(call.out);
  const std::size_t count = call.count;
  const hn::ScalableTag<std::int64_t> d;
  std::size_t row = 0;
  for (; row + kLanes<std::int64_t> <= count; row += kLanes<std::int64_t>) {
    const auto x = a.Load(d, row);
    const auto y = b.Load(d, row);
    const auto result = kSubtract ? hn::Sub(x, y) : hn::Add(x, y);
    const auto wrong_sign = hn::And(hn::Xor(x, result), hn::Xor(y, kSubtract ? x : result));
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Lt(wrong_sign, hn::Zero(d))))) break;
    hn::StoreU(result, d, out + row);
  }
  for (; row < count; ++row) {
    std::int64_t result = 0;
    const bool overflow = kSubtract ? SubtractOverflows(a[row], b[row], result)
                                    : AddOverflows(a[row], b[row], result);
    if (overflow && IsWanted(call, row)) FailOverflow(a[row], kSubtract ? '-' : '+', b[row], row);
    out[row] = result;
  }
}

// Most BIGINTs that are multiplied are widened INTs, whose products cannot overflow.
void CheckedProduct(const KernelCall& call) {
  HWY_ALIGN std::array<Block<std::int64_t>, 2> copies;
  const auto a = Open(call.args[0], copies[0]);
  const auto b = Open(call.args[1], copies[1]);
  auto* out = static_cast<std::int64_t*>(call.out);
  const std::size_t count = call.count;
  std::size_t row = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::int64_t> d;
  const hn::ScalableTag<std::int32_t> halves;
  const auto bias = hn::Set(d, std::int64_t{1} << 31);
  for (; row + kLanes<std::int64_t> <= count; row += kLanes<std::int64_t>) {
    const auto x = a.Load(d, row);
    const auto y = b.Load(d, row);
    const auto excess =
        hn::And(hn::Or(hn::Add(x, bias), hn::Add(y, bias)), hn::Set(d, -(std::int64_t{1} << 32)));
    if (HWY_UNLIKELY(!hn::AllTrue(d, hn::Eq(excess, hn::Zero(d))))) break;
    hn::StoreU(hn::MulEven(hn::BitCast(halves, x), hn::BitCast(halves, y)), d, out + row);
  }
#endif
  for (; row < count; ++row) {
    std::int64_t product = 0;
    if (MultiplyOverflows(a[row], b[row], product) && IsWanted(call, row)) {
      FailOverflow(a[row], '*', b[row], row);
    }
    out[row] = product;
  }
}

void NarrowToInt(const KernelCall& call) {
  HWY_ALIGN Block<std::int64_t> copies;
  const auto wide = Open(call.args[0], copies);
  auto* out = static_cast<std::int32_t*>(call.out);
  const std::size_t count = call.count;
  const hn::ScalableTag<std::uint64_t> d;
  const hn::Rebind<std::uint32_t, decltype(d)> halves;
  std::size_t row = 0;
  for (; row + kLanes<std::int64_t> <= count; row += kLanes<std::int64_t>) {
    const auto x = hn::BitCast(d, wide.Load(d, row));
    const auto excess = hn::ShiftRight<32>(hn::Add(x, hn::Set(d, std::uint64_t{1} << 31)));
    if (HWY_UNLIKELY(!hn::AllTrue(d, hn::Eq(excess, hn::Zero(d))))) break;
    hn::StoreU(hn::TruncateTo(halves, x), halves, reinterpret_cast<std::uint32_t*>(out + row));
  }
  for (; row < count; ++row) {
    if (!std::in_range<std::int32_t>(wide[row]) && IsWanted(call, row)) {
      FailToFit(std::to_string(wide[row]), Type::int32, row);
    }
    out[row] = static_cast<std::int32_t>(wide[row]);
  }
}

template <typename T>
constexpr Kernel KernelOf(VectorOp op) {
  using enum VectorOp;
  if (op == kEqual) return Compare<kEqual, T>;
  if (op == kNotEqual) return Compare<kNotEqual, T>;
  if (op == kLess) return Compare<kLess, T>;
  if (op == kLessOrEqual) return Compare<kLessOrEqual, T>;
  if (op == kGreater) return Compare<kGreater, T>;
  if (op == kGreaterOrEqual) return Compare<kGreaterOrEqual, T>;
  if (op == kLeast) return Map<kLeast, T, T, 0, 1>;
  if (op == kGreatest) return Map<kGreatest, T, T, 0, 1>;
  if constexpr (sizeof(T) == 4) {
    if (op == kToDouble) return Map<kToDouble, T, double, 0>;
  }
  if constexpr (std::same_as<T, std::int32_t>) {
    if (op == kToBigint) return Map<kToBigint, T, std::int64_t, 0>;
    if (op == kToFloat) return Map<kToFloat, T, float, 0>;
  } else if (op == kClamp) {
    return Map<kClamp, T, T, 0, 1, 2>;
  }
  if constexpr (std::same_as<T, std::int64_t>) {
    if (op == kAdd) return CheckedSum<false>;
    if (op == kSubtract) return CheckedSum<true>;
    if (op == kMultiply) return CheckedProduct;
    if (op == kToInt) return NarrowToInt;
  }
  if constexpr (std::floating_point<T>) {
    if (op == kAdd) return Map<kAdd, T, T, 0, 1>;
    if (op == kSubtract) return Map<kSubtract, T, T, 0, 1>;
    if (op == kMultiply) return Map<kMultiply, T, T, 0, 1>;
    if (op == kDivide) return Map<kDivide, T, T, 0, 1>;
    if (op == kNegate) return Map<kNegate, T, T, 0>;
    if (op == kAbs) return Map<kAbs, T, T, 0>;
    if (op == kSqrt) return Map<kSqrt, T, T, 0>;
    if (op == kAddProduct) return MapProduct<kAddProduct, T>;
    if (op == kSubtractProduct) return MapProduct<kSubtractProduct, T>;
  }
  return nullptr;
}

constexpr auto MakeKernelTable() {
  std::array<Kernel, kVectorOps * kVectorTypes> table{};
  for (std::size_t i = 0; i < kVectorOps; ++i) {
    const auto op = static_cast<VectorOp>(i);
    table[KernelSlot(op, Type::int32)] = KernelOf<std::int32_t>(op);
    table[KernelSlot(op, Type::int64)] = KernelOf<std::int64_t>(op);
    table[KernelSlot(op, Type::float32)] = KernelOf<float>(op);
    table[KernelSlot(op, Type::float64)] = KernelOf<double>(op);
  }
  return table;
}

void RunKernel(const KernelCall& call, std::size_t slot) {
  static constexpr auto kTable = MakeKernelTable();
  kTable[slot](call);
}

}  // namespace
}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal {
namespace {

HWY_EXPORT(RunKernel);

template <std::size_t kSlot>
void DispatchKernel(const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(RunKernel)(call, kSlot);
}

template <std::size_t... kSlot>
constexpr std::array<Kernel, sizeof...(kSlot)> MakeDispatchers(std::index_sequence<kSlot...>) {
  return {DispatchKernel<kSlot>...};
}

}  // namespace

Kernel VectorKernel(VectorOp op, Type operand) {
  static constexpr auto kDispatchers =
      MakeDispatchers(std::make_index_sequence<kVectorOps * kVectorTypes>());
  return kDispatchers[KernelSlot(op, operand)];
}

}  // namespace entable::internal
#endif  // HWY_ONCE
