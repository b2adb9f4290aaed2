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
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

// Clamping brings no two points further apart.
inline RoughPoint Roughen(const Point& point) {
  const auto narrow = [](double at) {
    return static_cast<float>(std::min(std::max(at, -kFar), kFar));
  };
  const float x = narrow(point.at[0]);
  const float y = narrow(point.at[1]);
  const float z = narrow(point.at[2]);
  return {{x, y, z}, point.reach + (std::abs(x) + std::abs(y) + std::abs(z)) * 0x1p-23F};
}

class RoughPoints {
 public:
  // Holds these `rows` of `points`, in that order.
  void Assign(std::span<const Point> points, std::span<const std::uint32_t> rows) {
    const std::size_t stride = rows.size() + kSieveSlack;
    cells_.clear();
    cells_.resize(4 * stride);
    rows_.clear();
    rows_.append(rows);
    rows_.resize(stride, 0);
    float* cells = cells_.data();
    for (std::size_t i = 0; i < stride; ++i) {
      const RoughPoint rough = i < rows.size() ? Roughen(points[rows[i]]) : RoughPoint{};
      cells[i] = rough.at[0];
      cells[stride + i] = rough.at[1];
      cells[2 * stride + i] = rough.at[2];
      cells[3 * stride + i] = rough.reach;
    }
    columns_ = {{cells, cells + stride, cells + 2 * stride}, cells + 3 * stride, rows_.data()};
  }

  const RoughColumns& columns() const { return columns_; }

 private:
  Array<float> cells_;
  Array<std::uint32_t> rows_;
  RoughColumns columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_ROUGH_POINTS_H_
