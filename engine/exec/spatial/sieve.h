// The vector loop that rules out most pairs before the written predicate sees them.
//
// It works on FLOATs whatever the coordinates' type, and widens each reach by what that loses. It
// keeps the same pairs in the same order on all instruction sets.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_SIEVE_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_SIEVE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace entable::internal {

// A sieve may read and write this many entries past those that it is asked about.
inline constexpr std::size_t kSieveSlack = 16;

struct RoughPoint {
  std::array<float, 3> at;
  float reach;
};

// Points side by side, and the row of each.
struct RoughColumns {
  std::array<const float*, 3> at{};
  const float* reach = nullptr;
  const std::uint32_t* rows = nullptr;
};

struct Run {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Writes a pair for each of the `runs` of `right` that `left` reaches, and returns how many.
using Sieve = std::size_t (*)(const RoughPoint& left, std::uint32_t left_row,
                              const RoughColumns& right, std::span<const Run> runs,
                              std::uint32_t* left_rows, std::uint32_t* right_rows);

Sieve ChooseSieve(std::size_t dimensions, bool round);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_SIEVE_H_
