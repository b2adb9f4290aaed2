// Points sorted by the cell that they are in, with a counting sort.
//
// Cells are numbered along x, then y, z and the group of keys. Where that would take more than a
// few buckets a point, the numbers wrap around a prime, so memory is linear in the points however
// far apart they lie. Cells that are neighbours along x always have neighbouring buckets.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_GRID_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_GRID_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/memory.h"
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

class Grid {
 public:
  // A search that reaches more cells than this each way may have to try every point.
  static constexpr double kMostCellsReached = 4;

  using Cell = std::array<std::int64_t, 3>;
  struct Box {
    Cell low{};
    Cell high{};
    std::uint32_t group = kNoRow;

    // Without the branches and calls of the default, as it runs for each left row.
    bool operator==(const Box& other) const {
      std::int64_t differs = group ^ other.group;
      for (std::size_t axis = 0; axis < low.size(); ++axis) {
        differs |= (low[axis] ^ other.low[axis]) | (high[axis] ^ other.high[axis]);
      }
      return differs == 0;
    }
  };

  // Sorts `members`, which are rows of `points`. Runs are positions in them.
  void Build(std::span<const Point> points, Array<std::uint32_t>& members, std::size_t dimensions,
             std::size_t groups, double cell_size);
  // Sorts rows of other points likewise. Costs buckets() besides the rows.
  void SortLike(std::span<const Point> points, Array<std::uint32_t>& rows);

  std::size_t buckets() const { return buckets_; }

  // The cells within `reach` of a point on each axis.
  Box Around(const Point& point, double reach) const;
  // Replaces `runs` with some that hold each member in `box` once, and returns their length.
  std::size_t FindRuns(const Box& box, std::vector<Run>& runs) const;

 private:
  std::int64_t CellAt(double coordinate) const;
  std::uint32_t BucketOf(const Cell& cell, std::uint32_t group) const;
  void Measure(std::span<const Point> points, std::span<const std::uint32_t> members);
  void ChooseBuckets(std::span<const Point> points, std::span<const std::uint32_t> members,
                     std::size_t groups);
  void Sort(std::span<const Point> points, Array<std::uint32_t>& rows,
            Array<std::uint32_t>& starts);

  std::size_t dimensions_ = 0;
  double cells_per_unit_ = 0;
  Cell low_{};  // the corners of the members
  Cell high_{};
  Cell widths_{};                           // no two cells of a box this size share a bucket
  std::array<std::uint64_t, 3> strides_{};  // of y, z and the group
  std::uint64_t buckets_ = 0;
  Array<std::uint32_t> starts_;

  Array<std::uint32_t> other_starts_;
  Array<std::uint32_t> bucket_of_;
  Array<std::uint32_t> sorted_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_GRID_H_
