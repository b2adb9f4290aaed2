// The loops over masks, and the reductions. Highway compiles this file once for each target.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "absl/numeric/int128.h"
#include "common/cell.h"
#include "common/simd_targets.h"
#include "engine/functions/simd.h"
#include "engine/functions/vector_ops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/functions/loops_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

#include "engine/functions/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {
namespace {

std::uint64_t EightFlags(const Bool* mask) {
  std::uint64_t flags = 0;
  std::memcpy(&flags, mask, sizeof flags);
  return flags;
}

// These products gather the eight Bools in their top byte: added up, or a bit each.
std::size_t CountEight(std::uint64_t flags) { return flags * 0x0101'0101'0101'0101 >> 56; }
std::size_t PackEight(std::uint64_t flags) { return flags * 0x0102'0408'1020'4080 >> 56; }

std::size_t CountFlags(const Bool* mask, std::size_t count) {
  constexpr std::size_t kStep = kLanes<Bool>;
  const hn::ScalableTag<Bool> d;
  const hn::ScalableTag<std::uint64_t> words;
  auto sums = hn::Zero(words);
  std::size_t row = 0;
  for (; row + 2 * kStep <= count; row += 2 * kStep) {
    const auto pairs = hn::Add(hn::LoadU(d, mask + row), hn::LoadU(d, mask + row + kStep));
    sums = hn::Add(sums, hn::SumsOf8(pairs));
  }
  std::size_t total = hn::GetLane(hn::SumOfLanes(words, sums));
  for (; row + 8 <= count; row += 8) total += CountEight(EightFlags(mask + row));
  for (; row < count; ++row) total += mask[row];
  return total;
}

constexpr auto ListSetBits() {
  std::array<std::array<std::uint8_t, 8>, 256> lists{};
  for (std::size_t byte = 0; byte < lists.size(); ++byte) {
    std::size_t size = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) lists[byte][size++] = bit;
    }
  }
  return lists;
}

constexpr auto kSetBits = ListSetBits();

std::size_t SelectFlags(const Bool* mask, std::size_t count, std::uint32_t* rows) {
  const hn::CappedTag<std::uint32_t, 8> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  auto first_row = hn::Zero(d);
  std::size_t selected = 0;
  std::size_t row = 0;
  for (; row + 8 <= count; row += 8) {
    const std::uint64_t flags = EightFlags(mask + row);
    const std::uint8_t* offsets = kSetBits[PackEight(flags)].data();
    for (std::size_t i = 0; i < 8; i += hn::MaxLanes(d)) {
      const auto numbers = hn::Add(first_row, hn::PromoteTo(d, hn::LoadU(bytes, offsets + i)));
      hn::StoreU(numbers, d, rows + selected + i);
    }
    selected += CountEight(flags);
    first_row = hn::Add(first_row, hn::Set(d, 8));
  }
  for (; row < count; ++row) {
    rows[selected] = static_cast<std::uint32_t>(row);
    selected += mask[row];
  }
  return selected;
}

enum class MaskOp : std::uint8_t { kAnd, kOr, kAndNot };

template <MaskOp kOp, typename D>
HWY_INLINE std::size_t CombineFrom(D d, std::size_t row, const Bool* a, const Bool* b, Bool* out,
                                   std::size_t count) {
  for (; row + hn::MaxLanes(d) <= count; row += hn::MaxLanes(d)) {
    const auto x = hn::LoadU(d, a + row);
    const auto y = hn::LoadU(d, b + row);
    if constexpr (kOp == MaskOp::kAnd) hn::StoreU(hn::And(x, y), d, out + row);
    if constexpr (kOp == MaskOp::kOr) hn::StoreU(hn::Or(x, y), d, out + row);
    if constexpr (kOp == MaskOp::kAndNot) hn::StoreU(hn::AndNot(y, x), d, out + row);
  }
  return row;
}

template <MaskOp kOp>
void CombineFlags(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  std::size_t row = CombineFrom<kOp>(hn::ScalableTag<Bool>(), 0, a, b, out, count);
  row = CombineFrom<kOp>(hn::CappedTag<Bool, 4>(), row, a, b, out, count);
  CombineFrom<kOp>(hn::CappedTag<Bool, 1>(), row, a, b, out, count);
}

void AndFlags(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  CombineFlags<MaskOp::kAnd>(a, b, out, count);
}

void OrFlags(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  CombineFlags<MaskOp::kOr>(a, b, out, count);
}

void AndNotFlags(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  CombineFlags<MaskOp::kAndNot>(a, b, out, count);
}

// The lanes whose flag is 0.
template <typename D>
HWY_INLINE auto ClearLanes(D d, const Bool* flags) {
  const auto bytes = hn::LoadU(hn::Rebind<Bool, D>(), flags);
  const hn::RebindToUnsigned<D> bits;
  const hn::Rebind<std::uint32_t, D> words;
  if constexpr (sizeof(hn::TFromD<D>) == 1) {
    return hn::Eq(bytes, hn::Zero(d));
  } else if constexpr (sizeof(hn::TFromD<D>) == 4) {
    return hn::RebindMask(d, hn::Eq(hn::PromoteTo(words, bytes), hn::Zero(bits)));
  } else {
    const auto wide = hn::PromoteTo(bits, hn::PromoteTo(words, bytes));
    return hn::RebindMask(d, hn::Eq(wide, hn::Zero(bits)));
  }
}

// Returns the number of rows done, which are whole vectors.
template <typename T>
std::size_t BlendVectors(const Bool* mask, const void* if_true, const void* if_false, void* out,
                         std::size_t count) {
  // Cells move as bytes, since their real type is unknown.
  const hn::ScalableTag<T> d;
  const hn::ScalableTag<std::uint8_t> bytes;
  std::size_t row = 0;
  if constexpr (kLanes<std::uint8_t> == kLanes<T> * sizeof(T)) {
    for (; row + kLanes<T> <= count; row += kLanes<T>) {
      const std::size_t at = row * sizeof(T);
      const auto yes = hn::LoadU(bytes, static_cast<const std::uint8_t*>(if_true) + at);
      const auto no = hn::LoadU(bytes, static_cast<const std::uint8_t*>(if_false) + at);
      const auto cells =
          hn::IfThenElse(ClearLanes(d, mask + row), hn::BitCast(d, no), hn::BitCast(d, yes));
      hn::StoreU(hn::BitCast(bytes, cells), bytes, static_cast<std::uint8_t*>(out) + at);
    }
  }
  return row;
}

template <std::size_t kBytes>
void BlendWidth(const Bool* mask, const void* if_true, const void* if_false, void* out,
                std::size_t count) {
  std::size_t row = 0;
  if constexpr (kBytes <= 8) {
    row = BlendVectors<hwy::UnsignedFromSize<kBytes>>(mask, if_true, if_false, out, count);
  }
  const std::array sources = {static_cast<const char*>(if_false),
                              static_cast<const char*>(if_true)};
  for (; row < count; ++row) {
    std::memmove(static_cast<char*>(out) + row * kBytes, sources[mask[row]] + row * kBytes, kBytes);
  }
}

void BlendCells(const Bool* mask, const void* if_true, const void* if_false, void* out,
                std::size_t cell_bytes, std::size_t count) {
  if (cell_bytes == 1) return BlendWidth<1>(mask, if_true, if_false, out, count);
  if (cell_bytes == 4) return BlendWidth<4>(mask, if_true, if_false, out, count);
  if (cell_bytes == 8) return BlendWidth<8>(mask, if_true, if_false, out, count);
  BlendWidth<16>(mask, if_true, if_false, out, count);
}

// Where Highway's Compress needs a table, g++ copies that to the stack for every vector.
template <typename T>
void CompressWidth(const Bool* mask, const void* cells, void* out, std::size_t count) {
  [[maybe_unused]] const hn::ScalableTag<T> d;
  const auto* from = static_cast<const T*>(cells);
  auto* to = static_cast<T*>(out);
  std::size_t row = 0;
  if constexpr (kLanes<T> > 8) {
    for (; row + kLanes<T> <= count; row += kLanes<T>) {
      FetchPast(from + row, 1024);
      const auto kept = hn::Not(ClearLanes(d, mask + row));
      hn::StoreU(hn::Compress(hn::LoadU(d, from + row), kept), d, to);
      to += hn::CountTrue(d, kept);
    }
  } else if constexpr (kLanes<T> > 2) {
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    const hn::Rebind<std::uint32_t, decltype(d)> words;
    for (; row + kLanes<T> <= count; row += kLanes<T>) {
      std::uint64_t flags = 0;
      std::memcpy(&flags, mask + row, kLanes<T>);
      const auto lanes = hn::PromoteTo(words, hn::LoadU(bytes, kSetBits[PackEight(flags)].data()));
      auto order = hn::Zero(d);
      if constexpr (sizeof(T) == 4) {
        order = lanes;
      } else {
        order = hn::PromoteTo(d, lanes);
      }
      hn::StoreU(hn::TableLookupLanes(hn::LoadU(d, from + row), hn::IndicesFromVec(d, order)), d,
                 to);
      to += CountEight(flags);
    }
  }
  for (; row < count; to += mask[row++]) std::memcpy(to, from + row, sizeof(T));
}

void CompressCells(const Bool* mask, const void* cells, void* out, std::size_t cell_bytes,
                   std::size_t count) {
  if (cell_bytes == 4) return CompressWidth<std::uint32_t>(mask, cells, out, count);
  CompressWidth<std::uint64_t>(mask, cells, out, count);
}

// Row i goes to running sum i % kWays, whatever the width of a vector, and a NULL adds 0. So the
// rounding depends on neither the target nor whether there are flags.
template <typename Sum, typename T>
Sum SumInWays(const Vector& values, std::size_t count) {
  constexpr std::size_t kWays = 16;
  const hn::ScalableTag<Sum> d;
  const T* cells = values.cells<T>();
  const Bool* nulls = values.nulls;
  constexpr std::size_t kSums = kWays / kLanes<Sum>;
  hn::Vec<decltype(d)> sums[kSums];
  for (auto& sum : sums) sum = hn::Zero(d);
  std::size_t row = 0;
  for (; row + kWays <= count; row += kWays) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kSums; ++i) {
      const std::size_t at = row + i * kLanes<Sum>;
      auto terms = hn::Zero(d);
      if constexpr (std::is_same_v<Sum, T>) {
        terms = hn::LoadU(d, cells + at);
      } else {
        terms = hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, decltype(d)>(), cells + at));
      }
      if (nulls != nullptr) terms = hn::IfThenElseZero(ClearLanes(d, nulls + at), terms);
      sums[i] = hn::Add(sums[i], terms);
    }
  }
  std::array<Sum, kWays> ways;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kSums; ++i) hn::StoreU(sums[i], d, &ways[i * kLanes<Sum>]);
  for (; row < count; ++row) {
    if (!values.is_null(row)) ways[row % kWays] += cells[row];
  }
  return std::accumulate(ways.begin(), ways.end(), Sum{0});
}

std::int64_t SumIntCells(const Vector& values, std::size_t count) {
  return SumInWays<std::int64_t, std::int32_t>(values, count);
}

// The upper halves add up without overflow. With them, a sum that wraps tells the whole one.
absl::int128 SumBigintCells(const Vector& values, std::size_t count) {
  constexpr std::uint64_t kBias = std::uint64_t{1} << 63;
  const hn::ScalableTag<std::uint64_t> d;
  const std::uint64_t* cells = values.cells<std::uint64_t>();
  const Bool* nulls = values.nulls;
  auto wrapped = hn::Zero(d);
  auto uppers = hn::Zero(d);
  std::size_t row = 0;
  for (; row + kLanes<std::uint64_t> <= count; row += kLanes<std::uint64_t>) {
    auto terms = hn::LoadU(d, cells + row);
    if (nulls != nullptr) terms = hn::IfThenElseZero(ClearLanes(d, nulls + row), terms);
    wrapped = hn::Add(wrapped, terms);
    uppers = hn::Add(uppers, hn::ShiftRight<32>(hn::Xor(terms, hn::Set(d, kBias))));
  }
  absl::int128 sum =
      (absl::int128{hn::GetLane(hn::SumOfLanes(d, uppers))} << 32) - absl::int128{kBias} * row;
  sum += hn::GetLane(hn::SumOfLanes(d, wrapped)) - static_cast<std::uint64_t>(sum);
  for (; row < count; ++row) sum += values.is_null(row) ? 0 : values.cells<std::int64_t>()[row];
  return sum;
}

double SumFloatCells(const Vector& values, std::size_t count) {
  return values.type == Type::float32 ? SumInWays<double, float>(values, count)
                                      : SumInWays<double, double>(values, count);
}

template <bool kGreatest, typename T>
T ExtremeValue(const T* cells, std::size_t count) {
  constexpr std::size_t kChains = 4;
  constexpr std::size_t kStep = kChains * kLanes<T>;
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> chains[kChains];
  for (auto& chain : chains) chain = hn::Set(d, cells[0]);
  std::size_t row = 0;
  for (; row + kStep <= count; row += kStep) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kChains; ++i) {
      chains[i] = LanesExtreme<kGreatest>(chains[i], hn::LoadU(d, cells + row + i * kLanes<T>));
    }
  }
  std::array<T, kLanes<T>> lanes;
  hn::StoreU(LanesExtreme<kGreatest>(LanesExtreme<kGreatest>(chains[0], chains[1]),
                                     LanesExtreme<kGreatest>(chains[2], chains[3])),
             d, lanes.data());
  T best = cells[0];
  for (const T cell : lanes) best = ExtremeCell<kGreatest>(best, cell);
  for (; row < count; ++row) best = ExtremeCell<kGreatest>(best, cells[row]);
  return best;
}

template <typename T>
void ExtremeOf(const T* cells, std::size_t count, bool greatest, void* out) {
  T best = greatest ? ExtremeValue<true>(cells, count) : ExtremeValue<false>(cells, count);
  if constexpr (std::is_floating_point_v<T>) {
    // Zeros are equal but differ in their bits, as do NaNs, and the first one wins.
    if (best == 0 || best != best) {
      while (!CellEqual(*cells, best)) ++cells;
      best = *cells;
    }
  }
  *static_cast<T*>(out) = best;
}

void ExtremeCells(const Vector& numbers, std::size_t count, bool greatest, void* out) {
  const Type type = numbers.type;
  if (type == Type::int32) return ExtremeOf(numbers.cells<std::int32_t>(), count, greatest, out);
  if (type == Type::int64) return ExtremeOf(numbers.cells<std::int64_t>(), count, greatest, out);
  if (type == Type::float32) return ExtremeOf(numbers.cells<float>(), count, greatest, out);
  ExtremeOf(numbers.cells<double>(), count, greatest, out);
}

}  // namespace
}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal {

HWY_EXPORT(CountFlags);
HWY_EXPORT(SelectFlags);
HWY_EXPORT(AndFlags);
HWY_EXPORT(OrFlags);
HWY_EXPORT(AndNotFlags);
HWY_EXPORT(BlendCells);
HWY_EXPORT(CompressCells);
HWY_EXPORT(SumIntCells);
HWY_EXPORT(SumBigintCells);
HWY_EXPORT(SumFloatCells);
HWY_EXPORT(ExtremeCells);

std::size_t CountTrue(const Bool* mask, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(CountFlags)(mask, count);
}

std::size_t SelectTrue(const Bool* mask, std::size_t count, std::uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(SelectFlags)(mask, count, rows);
}

void AndMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(AndFlags)(a, b, out, count);
}

void OrMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(OrFlags)(a, b, out, count);
}

void AndNotMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(AndNotFlags)(a, b, out, count);
}

void Blend(const Bool* mask, const void* if_true, const void* if_false, void* out,
           std::size_t cell_bytes, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(BlendCells)(mask, if_true, if_false, out, cell_bytes, count);
}

void Compress(const Bool* mask, const void* cells, void* out, std::size_t cell_bytes,
              std::size_t count) {
  HWY_DYNAMIC_DISPATCH(CompressCells)(mask, cells, out, cell_bytes, count);
}

absl::int128 SumBigints(const Vector& values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(SumBigintCells)(values, count);
}

std::int64_t SumInts(const Vector& values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(SumIntCells)(values, count);
}

double SumFloats(const Vector& values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(SumFloatCells)(values, count);
}

void FindExtreme(const Vector& numbers, std::size_t count, bool greatest, void* out) {
  HWY_DYNAMIC_DISPATCH(ExtremeCells)(numbers, count, greatest, out);
}

std::vector<SimdTarget> SimdTargets() {
  // Asked once, before any is forced: afterwards Highway admits to the forced one only.
  static const std::vector<std::int64_t> ids = hwy::SupportedAndGeneratedTargets();
  std::vector<SimdTarget> targets;
  targets.reserve(ids.size());
  for (const std::int64_t id : ids) targets.push_back({id, hwy::TargetName(id)});
  return targets;
}

void ForceSimdTarget(SimdTarget target) { hwy::SetSupportedTargetsForTest(target.id); }

}  // namespace entable::internal
#endif  // HWY_ONCE
