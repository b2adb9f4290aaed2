// Points in the form that a sieve reads.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_ROUGH_POINTS_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_ROUGH_POINTS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/memory.h"
#include "engine/exec/slices.h"
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

// Clamping brings no two points further apart.
inline RoughPoint Roughen(const Point& point) {
  const auto narrow = [](double x, double y, double z) {
    return std::array{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  };
  const auto clamp = [](double at) { return std::clamp(at, -kFar, kFar); };
  const auto [x, y, z] = point.at;
  const double size = std::abs(x) + std::abs(y) + std::abs(z);
  if (size <= kFar) [[likely]] {
    return {narrow(x, y, z), point.reach + static_cast<float>(size) * 0x1p-23F};
  }
  const std::array<float, 3> at = narrow(clamp(x), clamp(y), clamp(z));
  return {at, point.reach + (std::abs(at[0]) + std::abs(at[1]) + std::abs(at[2])) * 0x1p-23F};
}

// Probe::edge. Where no reach is above kLongestTightReach, it covers all that the reaches of `left`
// and of any point near it were widened by, and all that their coordinates lost.
inline constexpr float kLongestTightReach = 1e10F;
inline float EdgeAround(const RoughPoint& left, float longest_right_reach) {
  const float reach = left.reach + longest_right_reach;
  const float size = std::abs(left.at[0]) + std::abs(left.at[1]) + std::abs(left.at[2]);
  return 2 * reach * (reach * 0x1p-12F + size * 0x1p-21F + static_cast<float>(4 * kTiny));
}

// The row whose point to fetch while working on rows[i].
inline std::uint32_t RowAhead(std::span<const std::uint32_t> rows, std::size_t i) {
  return rows[std::min(i + 24, rows.size() - 1)];
}

class RoughPoints {
 public:
  // Holds these `rows` of `points`, in that order.
  void Assign(const Execution& execution, std::span<const Point> points,
              std::span<const std::uint32_t> rows) {
    const std::size_t stride = rows.size() + kSieveSlack;
    cells_.clear();
    cells_.resize(4 * stride);
    float* cells = cells_.data();
    const auto put = [=](std::size_t i, const RoughPoint& rough) {
      cells[i] = rough.at[0];
      cells[stride + i] = rough.at[1];
      cells[2 * stride + i] = rough.at[2];
      cells[3 * stride + i] = rough.reach;
    };
    const Slices slices(execution, {rows.size(), kCostOfRow * rows.size()});
    slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
      for (std::size_t i = slice.begin; i < slice.end; ++i) {
        Fetch(&points[RowAhead(rows, i)]);
        put(i, Roughen(points[rows[i]]));
      }
    });
    for (std::size_t i = rows.size(); i < stride; ++i) put(i, {});
    tags_.assign(stride, 0);
    columns_ = {{cells, cells + stride, cells + 2 * stride}, cells + 3 * stride, tags_.data()};
  }
  // One for each point. They start as 0.
  std::uint32_t* tags() { return tags_.data(); }

  const RoughColumns& columns() const { return columns_; }

 private:
  static constexpr std::size_t kCostOfRow = 5;

  Array<float> cells_;
  Array<std::uint32_t> tags_;
  RoughColumns columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_ROUGH_POINTS_H_
