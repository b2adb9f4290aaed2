// The vector loop that rules out most pairs before the written predicate sees them, and tells which
// of the others lie near the edge of their reach.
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

// Points side by side.
struct RoughColumns {
  std::array<const float*, 3> at{};
  const float* reach = nullptr;
  const std::uint32_t* tags = nullptr;
};

struct Run {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// `count` tags from `first` on, which wrap around.
struct TagRange {
  std::uint32_t first = 0;
  std::uint32_t count = ~0U;
};

// A left row. It pairs with the points in its runs that it reaches, if their tags are in range.
struct Probe {
  RoughPoint point;
  // In a ball, a pair is near the edge if the squares of its reach and distance differ by less.
  float edge;
  TagRange tags;
  Run runs;              // which of the runs
  std::uint32_t length;  // of them all
};

struct SieveCall {
  std::span<const Probe> probes;
  std::uint32_t first_row;
  const Run* runs;
  const RoughColumns* right;
  std::uint32_t most_tried;  // it stops before a probe of greater length
  std::uint32_t room;        // and once there are this many pairs
  bool lists_all;            // or else it may only count the pairs that are not near the edge
  // Where the pairs go, and runs of them that hold all that are near the edge.
  std::uint32_t* left_rows;
  std::uint32_t* positions;
  Run* doubted;
};

struct Sifted {
  std::uint32_t probes = 0;
  std::uint32_t pairs = 0;
  std::uint32_t doubted = 0;  // runs, none of them empty
};

using Sieve = Sifted (*)(const SieveCall& call);

Sieve ChooseSieve(std::size_t dimensions, bool round);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_SIEVE_H_
