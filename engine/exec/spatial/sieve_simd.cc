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
static_assert(kSieveSlack % kMostLanes == 0);

// For each mask, its lanes in order. Highway's CompressStore has such a table too, but g++ copies
// that one to the stack at each call.
constexpr auto ListLanesOfMasks() {
  std::array<std::array<std::uint32_t, kMostLanes>, 1 << kMostLanes> lists{};
  for (std::size_t mask = 0; mask < lists.size(); ++mask) {
    std::size_t size = 0;
    for (std::size_t lane = 0; lane < kMostLanes; ++lane) {
      if ((mask >> lane & 1) != 0) lists[mask][size++] = static_cast<std::uint32_t>(lane);
    }
  }
  return lists;
}
alignas(32) constexpr auto kLanesOfMask = ListLanesOfMasks();

using Floats = hn::CappedTag<float, kMostLanes>;
using Words = hn::RebindToUnsigned<Floats>;
using SignedWords = hn::RebindToSigned<Floats>;

// The squares of the distances if round, and else the widest gaps.
template <bool kSolid, bool kRound>
HWY_INLINE auto GapsTo(const RoughPoint& left, const RoughColumns& right, std::size_t first) {
  const Floats d;
  const auto dx = hn::Sub(hn::Set(d, left.at[0]), hn::LoadU(d, right.at[0] + first));
  const auto dy = hn::Sub(hn::Set(d, left.at[1]), hn::LoadU(d, right.at[1] + first));
  auto gap = kRound ? hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)) : hn::Max(hn::Abs(dx), hn::Abs(dy));
  if constexpr (kSolid) {
    const auto dz = hn::Sub(hn::Set(d, left.at[2]), hn::LoadU(d, right.at[2] + first));
    gap = kRound ? hn::Add(gap, hn::Mul(dz, dz)) : hn::Max(gap, hn::Abs(dz));
  }
  return gap;
}

// Unsigned words order as signed ones do once their top bits are flipped.
HWY_INLINE auto AreInRange(TagRange range, const std::uint32_t* tags) {
  constexpr std::uint32_t kTopBit = 1U << 31;
  const Words words;
  const auto steps = hn::Add(hn::Set(words, kTopBit - range.first), hn::LoadU(words, tags));
  const auto count = hn::Set(SignedWords(), static_cast<std::int32_t>(range.count ^ kTopBit));
  return hn::RebindMask(Floats(), hn::Lt(hn::BitCast(SignedWords(), steps), count));
}

template <bool kSolid, bool kRound>
Sifted SiftRuns(const SieveCall& borrowed) {
  const Floats d;
  const Words words;
  // Copies, which the stores cannot alias.
  const SieveCall call = borrowed;
  const RoughColumns right = *call.right;
  std::uint32_t done = 0;
  std::uint32_t count = 0;
  for (; done < call.probes.size() && count < call.room; ++done) {
    const Probe left = call.probes[done];
    const std::uint32_t before = count;
    const auto own_row = hn::Set(words, call.first_row + done);
    // As unsigned words, floats keep their order, and the negative ones come last.
    auto least_spare = hn::Set(words, ~0U);
    std::uint32_t tried = 0;
    for (const Run run : std::span(call.runs + left.runs.begin, call.runs + left.runs.end)) {
      tried += run.end - run.begin;
      if (HWY_UNLIKELY(tried > call.most_tried)) return {done, before, before, true};
      // Most runs are shorter than kSieveSlack. Trying that many whatever their length is quicker
      // than a branch that cannot be predicted.
      for (std::size_t first = run.begin; first < run.end; first += kSieveSlack) {
        const unsigned in_run = (1U << std::min(run.end - first, kSieveSlack)) - 1;
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < kSieveSlack; lane += hn::MaxLanes(d)) {
          const std::size_t i = first + lane;
          const auto gap = GapsTo<kSolid, kRound>(left.point, right, i);
          auto reach = hn::Add(hn::Set(d, left.point.reach), hn::LoadU(d, right.reach + i));
          if constexpr (kRound) reach = hn::Mul(reach, reach);
          least_spare = hn::Min(least_spare, hn::BitCast(words, hn::Sub(reach, gap)));
          std::array<std::uint8_t, 8> bits{};
          hn::StoreMaskBits(d, hn::And(hn::Le(gap, reach), AreInRange(left.tags, right.tags + i)),
                            bits.data());
          const unsigned near = bits[0] & in_run >> lane;
          const auto start = hn::Set(words, static_cast<std::uint32_t>(i));
          hn::StoreU(hn::Add(start, hn::Load(words, kLanesOfMask[near].data())), words,
                     call.positions + count);
          hn::StoreU(own_row, words, call.left_rows + count);
          count += static_cast<std::uint32_t>(hwy::PopCount(near));
        }
      }
    }
    const auto near_edge = hn::Lt(least_spare, hn::BitCast(words, hn::Set(d, left.edge)));
    if (HWY_UNLIKELY(!hn::AllFalse(words, near_edge))) return {done + 1, count, before};
  }
  return {done, count, count};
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
