// Highway compiles this file once for each target.
#include <concepts>

#include "common/simd_targets.h"
#include "storage/page/physical_type.h"
#include "storage/write/row_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "storage/write/row_bits_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of the first cells, as many as `d` has lanes.
template <typename D, typename T>
HWY_INLINE std::uint64_t DifferingLanes(D d, const T* a, const T* b) {
  const auto first = hn::LoadU(d, a);
  const auto second = hn::LoadU(d, b);
  auto differs = hn::Not(hn::Eq(first, second));
  if constexpr (std::floating_point<T>) {
    differs = hn::And(differs, hn::Or(hn::Eq(first, first), hn::Eq(second, second)));
  }
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, differs, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

template <typename T>
void OrDifferingCells(const T* a, const T* b, std::size_t count, std::uint64_t* words) {
  std::size_t row = 0;
  if constexpr (!std::same_as<T, Text>) {
    const hn::ScalableTag<T> d;
    constexpr std::size_t kStep = hn::MaxLanes(d);
    for (; row + 64 <= count; row += 64) {
      std::uint64_t bits = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 64; i += kStep) {
        bits |= DifferingLanes(d, a + row + i, b + row + i) << i;
      }
      // The next run, while memory has nothing else to do.
      FetchBytes(a + count + row, 64 * sizeof(T));
      words[row / 64] |= bits;
    }
    for (; row + kStep <= count; row += kStep)
      words[row / 64] |= DifferingLanes(d, a + row, b + row) << row % 64;
  }
  for (; row < count; ++row) {
    words[row / 64] |= std::uint64_t{!AreSameCell<T>(a + row, b + row)} << row % 64;
  }
}

void OrDifferences(PhysicalType type, const void* a, const void* b, std::size_t count,
                   std::uint64_t* words) {
  VisitPhysical(type, [&]<typename T>(T) {
    OrDifferingCells(static_cast<const T*>(a), static_cast<const T*>(b), count, words);
  });
}

void StampCells(const std::uint64_t* words, std::size_t count, std::int64_t* cells,
                std::int64_t time) {
  const hn::ScalableTag<std::int64_t> d;
  constexpr std::size_t kStep = hn::MaxLanes(d);
  const auto now = hn::Set(d, time);
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t bits = words[first / 64];
    std::int64_t* cell = cells + first;
    // Stores that miss the cache wait for one another, and fetches do not.
    if (bits != 0) FetchBytes(cell + 256, 64 * sizeof *cell);
    if (bits == ~std::uint64_t{0}) {
      for (std::size_t i = 0; i < 64; i += kStep) hn::StoreU(now, d, cell + i);
    } else if (first + 64 <= count && std::popcount(bits) > 8) {
      for (std::size_t i = 0; i < 64; i += kStep, bits >>= kStep) {
        const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
        hn::StoreU(hn::IfThenElse(mask, now, hn::LoadU(d, cell + i)), d, cell + i);
      }
    } else {
      for (; bits != 0; bits &= bits - 1) cell[std::countr_zero(bits)] = time;
    }
  }
}

}  // namespace
}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal {
namespace {

HWY_EXPORT(OrDifferences);
HWY_EXPORT(StampCells);

}  // namespace

void RowBits::AddDifferences(const Vector& before, const Vector& after) {
  const auto compare = [&](PhysicalType type, const void* a, const void* b, RowBits& out) {
    HWY_DYNAMIC_DISPATCH(OrDifferences)(type, a, b, rows_, out.words_.data());
  };
  const PhysicalType type = PhysicalTypeOf(before.type);
  if (before.nulls == nullptr && after.nulls == nullptr) {
    return compare(type, before.data, after.data, *this);
  }
  const void* none = BoolVector(false).data;
  const void* old_nulls = before.nulls != nullptr ? before.nulls : none;
  compare(PhysicalType::kBits8, old_nulls, after.nulls != nullptr ? after.nulls : none, *this);
  RowBits cells(rows_);
  RowBits was_null(rows_);
  compare(type, before.data, after.data, cells);
  compare(PhysicalType::kBits8, old_nulls, none, was_null);
  for (std::size_t i = 0; i < word_count(); ++i) words_[i] |= cells.words_[i] & ~was_null.words_[i];
}

void RowBits::Stamp(std::int64_t* cells, std::int64_t time) const {
  HWY_DYNAMIC_DISPATCH(StampCells)(words_.data(), rows_, cells, time);
}

}  // namespace entable::internal
#endif  // HWY_ONCE
