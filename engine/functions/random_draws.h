// The bits behind every random function. A draw is a number that nothing else is given.
#ifndef ENTABLE_ENGINE_FUNCTIONS_RANDOM_DRAWS_H_
#define ENTABLE_ENGINE_FUNCTIONS_RANDOM_DRAWS_H_

#include <cstdint>

#include "absl/numeric/int128.h"
#include "common/cell.h"

namespace entable::internal {

inline std::uint64_t BitsOfDraw(std::uint64_t draw) { return MixBits(MixBits(draw)); }

// From 0 up to 1.
inline double UnitDraw(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

// Each number below `count` is as likely as any other, by Lemire's method. REQUIRES: count > 0.
inline std::uint64_t UniformBelow(std::uint64_t bits, std::uint64_t count) {
  for (std::uint64_t round = 1;; bits = BitsOfDraw(bits + round++)) {
    const absl::uint128 scaled = absl::uint128(bits) * count;
    const std::uint64_t fraction = absl::Uint128Low64(scaled);
    if (fraction >= count || fraction >= (0 - count) % count) return absl::Uint128High64(scaled);
  }
}

inline std::uint32_t DrawBelow(std::uint64_t draw, std::uint32_t count) {
  return static_cast<std::uint32_t>(UniformBelow(BitsOfDraw(draw), count));
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_RANDOM_DRAWS_H_
