// Highway compiles this file once for each target.
#include <algorithm>

#include "common/simd_targets.h"
#include "engine/exec/spatial/sieve.h"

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

template <typename Mask>
HWY_INLINE std::uint32_t BitsOf(Mask mask) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Floats(), mask, bits.data());
  return bits[0];
}

// A bit for each of kSieveSlack points.
struct BlockBits {
  std::uint32_t kept = 0;
  std::uint32_t near_edge = 0;
};

template <bool kSolid, bool kRound>
HWY_INLINE BlockBits SiftBlock(const Probe& left, const RoughColumns& right, std::size_t first) {
  const Floats d;
  BlockBits bits;
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < kSieveSlack; lane += hn::MaxLanes(d)) {
    const std::size_t i = first + lane;
    const auto gap = GapsTo<kSolid, kRound>(left.point, right, i);
    auto reach = hn::Add(hn::Set(d, left.point.reach), hn::LoadU(d, right.reach + i));
    if constexpr (kRound) {
      reach = hn::Mul(reach, reach);
      bits.near_edge |= BitsOf(hn::Gt(gap, hn::Sub(reach, hn::Set(d, left.edge)))) << lane;
    }
    bits.kept |= BitsOf(hn::And(hn::Le(gap, reach), AreInRange(left.tags, right.tags + i))) << lane;
  }
  return bits;
}

struct SiftedBlock {
  std::uint32_t row;
  std::uint32_t first;  // position
  std::uint32_t pairs_before;
  std::uint16_t kept;
  std::uint16_t near_edge;
};

// Returns the end of the doubted runs. It is a loop of its own because in one with SiftBlock, the
// chain from points to pairs is too long for turns to overlap.
HWY_NOINLINE Run* ListPairs(std::span<const SiftedBlock> blocks, std::uint32_t* left_rows,
                            std::uint32_t* positions, Run* doubted) {
  const Words words;
  constexpr std::uint32_t kLanes = hn::MaxLanes(words);
  for (const SiftedBlock block : blocks) {
    const auto row = hn::Set(words, block.row);
    auto first = hn::Set(words, block.first);
    std::uint32_t kept = block.kept;
    std::size_t count = block.pairs_before;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kSieveSlack; lane += kLanes, kept >>= kLanes) {
      const std::uint32_t mask = kept & ((1U << kLanes) - 1);
      hn::StoreU(hn::Add(first, hn::Load(words, kLanesOfMask[mask].data())), words,
                 positions + count);
      hn::StoreU(row, words, left_rows + count);
      count += hwy::PopCount(mask);
      first = hn::Add(first, hn::Set(words, kLanes));
    }
    if (block.near_edge != 0) *doubted++ = {block.pairs_before, static_cast<std::uint32_t>(count)};
  }
  return doubted;
}

template <bool kSolid, bool kRound>
Sifted SiftRuns(const SieveCall& call) {
  const RoughColumns right = *call.right;  // a copy, which the stores cannot alias
  const bool lists_all = call.lists_all;
  std::array<SiftedBlock, 128> blocks;
  SiftedBlock* block = blocks.data();
  Run* doubted = call.doubted;
  std::uint32_t done = 0;
  std::uint32_t count = 0;
  for (; done < call.probes.size() && count < call.room; ++done) {
    const Probe left = call.probes[done];
    if (HWY_UNLIKELY(left.length > call.most_tried)) break;
    const std::uint32_t row = call.first_row + done;
    for (const Run run : std::span(call.runs + left.runs.begin, call.runs + left.runs.end)) {
      // Most runs are shorter than a block. Trying a whole one whatever their length is quicker
      // than a branch that cannot be predicted.
      for (std::uint32_t first = run.begin; first < run.end; first += kSieveSlack) {
        auto [kept, near_edge] = SiftBlock<kSolid, kRound>(left, right, first);
        kept &= (1U << std::min<std::size_t>(run.end - first, kSieveSlack)) - 1;
        near_edge &= kept;
        if (lists_all || near_edge != 0) {
          *block++ = {row, first, count, static_cast<std::uint16_t>(kept),
                      static_cast<std::uint16_t>(near_edge)};
          if (HWY_UNLIKELY(block == blocks.data() + blocks.size())) {
            doubted = ListPairs(blocks, call.left_rows, call.positions, doubted);
            block = blocks.data();
          }
        }
        count += static_cast<std::uint32_t>(hwy::PopCount(kept));
      }
    }
  }
  doubted = ListPairs({blocks.data(), block}, call.left_rows, call.positions, doubted);
  return {done, count, static_cast<std::uint32_t>(doubted - call.doubted)};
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
