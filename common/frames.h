// The frame of a window function: the rows around one row that its value is made from.
#ifndef ENTABLE_COMMON_FRAMES_H_
#define ENTABLE_COMMON_FRAMES_H_

#include <cstdint>

namespace entable::internal {

// What an offset counts: rows, the distance in the one sort key, or runs of peers.
enum class FrameUnit : std::uint8_t { kRows, kRange, kGroups };

// Where a bound lies from the current row. Without an offset, the outer two are unbounded.
enum class FrameSide : std::int8_t { kPreceding = -1, kCurrentRow = 0, kFollowing = 1 };

// The rows from `begin` up to `end`, which is not before it.
struct RowFrame {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_FRAMES_H_
