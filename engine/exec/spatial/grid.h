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

#include "common/memory.h"
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

class Grid {
 public:
  // A search that reaches more cells than this each way may have to try every point.
  static constexpr double kMostCellsReached = 4;

  explicit Grid(const Execution& execution) : execution_(execution) {}

  // Sorts `members`, which are rows of `points` within `extent`. Runs are positions in them.
  void Build(std::span<const Point> points, Array<std::uint32_t>& members, const Extent& extent,
             std::size_t dimensions, std::size_t groups, double cell_size);
  // Sorts rows of other points likewise. Costs buckets() besides the rows.
  void SortLike(std::span<const Point> points, Array<std::uint32_t>& rows);

  std::size_t buckets() const { return buckets_; }

  // Gives each point's probe some of `runs`, which hold once each member within its reach and
  // `further`. One that is not placed gets none.
  void FindRuns(std::span<const Point> points, double further, std::span<Probe> probes,
                Array<Run>& runs) const;

 private:
  using Cell = std::array<std::int64_t, 3>;
  // The two ways to number cells.
  template <std::size_t kDimensions>
  class Bounded;
  class Wrapped;

  template <typename Visitor>
  void VisitNumbering(Visitor visit) const;
  std::int64_t CellAt(double coordinate) const;
  void Wrap(std::span<const Point> points, std::span<const std::uint32_t> members,
            std::size_t budget);
  void Sort(std::span<const Point> points, Array<std::uint32_t>& rows,
            Array<std::uint32_t>& starts);

  const Execution& execution_;
  std::size_t dimensions_ = 0;
  double cells_per_unit_ = 0;
  bool wraps_ = false;
  Cell low_{};  // the corners: an empty cell lies beyond the members each way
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
