// Highway compiles this file once for each target.
#include <algorithm>

#include "engine/exec/spatial/sieve.h"
#include "engine/functions/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/exec/spatial/sieve_simd.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMostLanes = 8;
static_assert(kMostLanes <= kSieveSlack);

// For each mask, its lanes in order. Highway's CompressStore has such a table too, but g++ copies
// that one to the stack at each call.
constexpr auto ListLanesOfMasks() {
  std::array<std::array<std::int32_t, kMostLanes>, 1 << kMostLanes> lists{};
  for (std::size_t mask = 0; mask < lists.size(); ++mask) {
    std::size_t size = 0;
    for (std::size_t lane = 0; lane < kMostLanes; ++lane) {
      if ((mask >> lane & 1) != 0) lists[mask][size++] = static_cast<std::int32_t>(lane);
    }
  }
  return lists;
}
alignas(32) constexpr auto kLanesOfMask = ListLanesOfMasks();

template <bool kSolid, bool kRound>
std::size_t SiftRuns(const RoughPoint& left, std::uint32_t left_row, const RoughColumns& right,
                     std::span<const Run> runs, std::uint32_t* left_rows,
                     std::uint32_t* right_rows) {
  const hn::CappedTag<float, kMostLanes> d;
  const hn::RebindToUnsigned<decltype(d)> words;
  const auto x = hn::Set(d, left.at[0]);
  const auto y = hn::Set(d, left.at[1]);
  const auto z = hn::Set(d, left.at[2]);
  const auto own_reach = hn::Set(d, left.reach);
  const auto own_row = hn::Set(words, left_row);
  const RoughColumns columns = right;  // a copy, which the stores cannot alias
  std::size_t count = 0;
  for (const Run run : runs) {
    for (std::size_t i = run.begin; i < run.end; i += hn::Lanes(d)) {
      const auto dx = hn::Sub(hn::LoadU(d, columns.at[0] + i), x);
      const auto dy = hn::Sub(hn::LoadU(d, columns.at[1] + i), y);
      auto gap =
          kRound ? hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)) : hn::Max(hn::Abs(dx), hn::Abs(dy));
      if constexpr (kSolid) {
        const auto dz = hn::Sub(hn::LoadU(d, columns.at[2] + i), z);
        gap = kRound ? hn::Add(gap, hn::Mul(dz, dz)) : hn::Max(gap, hn::Abs(dz));
      }
      const auto reach = hn::Add(hn::LoadU(d, columns.reach + i), own_reach);
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::Le(gap, kRound ? hn::Mul(reach, reach) : reach), bits.data());
      const unsigned near = bits[0] & ((1U << std::min(run.end - i, kMostLanes)) - 1);
      const auto lanes = hn::SetTableIndices(words, kLanesOfMask[near].data());
      hn::StoreU(hn::TableLookupLanes(hn::LoadU(words, columns.rows + i), lanes), words,
                 right_rows + count);
      hn::StoreU(own_row, words, left_rows + count);
      count += hwy::PopCount(near);
    }
  }
  return count;
}

Sieve PickSieve(std::size_t dimensions, bool round) {
  if (dimensions == 3) return round ? SiftRuns<true, true> : SiftRuns<true, false>;
  return round ? SiftRuns<false, true> : SiftRuns<false, false>;
}

}  // namespace
}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace entable::internal {

HWY_EXPORT(PickSieve);

Sieve ChooseSieve(std::size_t dimensions, bool round) {
  return HWY_DYNAMIC_DISPATCH(PickSieve)(dimensions, round);
}

}  // namespace entable::internal
#endif  // HWY_ONCE
