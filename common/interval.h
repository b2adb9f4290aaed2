// The least and the greatest value that an integer can have.
#ifndef ENTABLE_COMMON_INTERVAL_H_
#define ENTABLE_COMMON_INTERVAL_H_

#include <algorithm>
#include <cstdint>
#include <limits>

namespace entable::internal {

// Empty unless given bounds.
struct Interval {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = std::numeric_limits<std::int64_t>::min();

  // Of a signed integer that has so many bits besides its sign.
  static constexpr Interval OfBits(int bits) {
    const auto most = static_cast<std::int64_t>((std::uint64_t{1} << bits) - 1);
    return {-most - 1, most};
  }

  bool operator==(const Interval&) const = default;
  bool empty() const { return low > high; }
  bool Contains(Interval other) const { return low <= other.low && other.high <= high; }
  bool Contains(std::int64_t value) const { return low <= value && value <= high; }
  bool FitsBits(int bits) const { return OfBits(bits).Contains(*this); }
  Interval Union(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

inline constexpr Interval kAnyInt = Interval::OfBits(31);
inline constexpr Interval kAnyBigint = Interval::OfBits(63);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_INTERVAL_H_
