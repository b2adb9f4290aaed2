// Highway compiles this file once for each target.
#include <algorithm>
#include <array>
#include <bit>
#include <concepts>

#include "common/simd_targets.h"
#include "storage/page/physical_type.h"
#include "storage/write/changed_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "storage/write/changed_rows_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// All columns go through so many rows together, which keeps memory busy with all at once.
constexpr std::size_t kWordRows = 64;

// A bit for each of the first cells, as many as `d` has lanes.
template <typename D, typename T>
HWY_INLINE std::uint64_t DifferingLanes(D d, const T* a, const T* b) {
  const auto first = hn::LoadU(d, a);
  const auto second = hn::LoadU(d, b);
  auto differs = hn::Not(hn::Eq(first, second));
  if constexpr (std::floating_point<T>)
    differs = hn::And(differs, hn::Or(hn::Eq(first, first), hn::Eq(second, second)));
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, differs, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// A bit for each of `count` rows from `first`.
template <typename T>
std::uint64_t DifferingCells(const void* stored, const void* other, std::size_t first,
                             std::size_t count) {
  const T* a = static_cast<const T*>(stored) + first;
  const T* b = static_cast<const T*>(other) + first;
  std::uint64_t bits = 0;
  std::size_t row = 0;
  if constexpr (!std::same_as<T, Text>) {
    const hn::ScalableTag<T> d;
    constexpr std::size_t kStep = hn::MaxLanes(d);
    if (count == kWordRows) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kWordRows; i += kStep) {
        if (i * sizeof(T) % kBlockAlignment == 0) FetchPast(a + i, kComparedRows * sizeof(T));
        bits |= DifferingLanes(d, a + i, b + i) << i;
      }
      return bits;
    }
    for (; row + kStep <= count; row += kStep) bits |= DifferingLanes(d, a + row, b + row) << row;
  }
  for (; row < count; ++row) bits |= std::uint64_t{!AreSameCell<T>(a + row, b + row)} << row;
  return bits;
}

// By PhysicalType.
constexpr std::array kDifferingCells{DifferingCells<std::uint8_t>,  DifferingCells<std::uint32_t>,
                                     DifferingCells<std::uint64_t>, DifferingCells<float>,
                                     DifferingCells<double>,        DifferingCells<Text>};

HWY_INLINE std::uint64_t DifferingRows(std::span<const Overwrite> columns, std::size_t first,
                                       std::size_t count) {
  std::uint64_t bits = 0;
  for (const auto& [stored, other] : columns) {
    std::uint64_t cells = kDifferingCells[static_cast<int>(PhysicalTypeOf(stored.type))](
        stored.data, other.data, first, count);
    if (stored.nulls != nullptr || other.nulls != nullptr) {
      const auto nulls_of = [&](const Bool* flags) {
        return flags != nullptr ? DifferingCells<Bool>(flags, BoolVector(false).data, first, count)
                                : 0;
      };
      const std::uint64_t nulls = nulls_of(stored.nulls);
      cells = (cells & ~nulls) | (nulls ^ nulls_of(other.nulls));
    }
    bits |= cells;
  }
  return bits;
}

void StampRows(std::span<const Overwrite> columns, std::span<std::int64_t> stamps,
               std::int64_t time) {
  const hn::ScalableTag<std::int64_t> d;
  constexpr std::size_t kStep = hn::MaxLanes(d);
  const auto now = hn::Set(d, time);
  for (std::size_t first = 0; first < stamps.size(); first += kWordRows) {
    const std::size_t count = std::min(kWordRows, stamps.size() - first);
    std::uint64_t bits = DifferingRows(columns, first, count);
    std::int64_t* cell = &stamps[first];
    // Stores that miss the cache wait for one another, and fetches do not.
    for (std::size_t i = 0; bits != 0 && i < kWordRows * sizeof *cell; i += kBlockAlignment)
      FetchPast(cell, kComparedRows * sizeof *cell + i);
    if (bits == ~std::uint64_t{0}) {
      for (std::size_t i = 0; i < kWordRows; i += kStep) hn::StoreU(now, d, cell + i);
    } else if (count == kWordRows && std::popcount(bits) > 8) {
      for (std::size_t i = 0; i < kWordRows; i += kStep, bits >>= kStep) {
        const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
        hn::StoreU(hn::IfThenElse(mask, now, hn::LoadU(d, cell + i)), d, cell + i);
      }
    } else {
      for (; bits != 0; bits &= bits - 1) cell[std::countr_zero(bits)] = time;
    }
  }
}

void VisitRuns(std::span<const Overwrite> columns, std::size_t count,
               absl::FunctionRef<void(std::size_t, std::size_t)> visit) {
  for (std::size_t first = 0; first < count; first += kWordRows) {
    std::uint64_t bits = DifferingRows(columns, first, std::min(kWordRows, count - first));
    // Adding its lowest bit clears a run of ones.
    for (; bits != 0; bits &= bits + (bits & -bits)) {
      const int start = std::countr_zero(bits);
      visit(first + start, std::countr_one(bits >> start));
    }
  }
}

}  // namespace
}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal {

HWY_EXPORT(StampRows);
HWY_EXPORT(VisitRuns);

void StampChangedRows(std::span<const Overwrite> columns, std::span<std::int64_t> stamps,
                      std::int64_t time) {
  HWY_DYNAMIC_DISPATCH(StampRows)(columns, stamps, time);
}

void ForEachChangedRun(std::span<const Overwrite> columns, std::size_t count,
                       absl::FunctionRef<void(std::size_t, std::size_t)> visit) {
  HWY_DYNAMIC_DISPATCH(VisitRuns)(columns, count, visit);
}

}  // namespace entable::internal
#endif  // HWY_ONCE
