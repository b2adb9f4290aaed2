#include "engine/exec/spatial/grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/interrupt.h"
#include "engine/exec/slices.h"

namespace entable::internal {
namespace {

constexpr std::int64_t kLeastWrappedWidth = 2 * static_cast<int>(Grid::kMostCellsReached) + 4;
constexpr std::size_t kBucketsPerPoint = 4;
constexpr std::size_t kLeastBudget = kLeastWrappedWidth * kLeastWrappedWidth * kLeastWrappedWidth;
constexpr std::size_t kMostBudget = std::size_t{1} << 29;
// From here on, DOUBLEs are whole numbers.
constexpr double kWhole = 0x1p52;
// A search that would take more rows of cells than this tries every point.
constexpr std::int32_t kMostRowsOfCells = 128;
constexpr std::size_t kCostOfBucket = 3;

std::uint64_t PrimeAbove(std::uint64_t number) {
  for (std::uint64_t odd = (number + 1) | 1;; odd += 2) {
    std::uint64_t divisor = 3;
    while (divisor * divisor <= odd && odd % divisor != 0) divisor += 2;
    if (divisor * divisor > odd) return odd;
  }
}

struct RunWriter {
  void Add(std::uint32_t begin, std::uint32_t end) {
    *next++ = {begin, end};
    length += end - begin;
  }

  Run* next;
  std::uint32_t length = 0;
};

double CellsIn(const std::array<std::int64_t, 3>& widths) {
  return static_cast<double>(widths[0]) * static_cast<double>(widths[1]) *
         static_cast<double>(widths[2]);
}

}  // namespace

// Never falls as the coordinate rises. Far out, each DOUBLE has a cell of its own.
inline std::int64_t Grid::CellAt(double coordinate) const {
  const double cells = coordinate * cells_per_unit_;
  if (std::abs(cells) < kWhole) [[likely]] {
    const auto truncated = static_cast<std::int64_t>(cells);
    return truncated - (cells < static_cast<double>(truncated) ? 1 : 0);
  }
  const std::int64_t far = std::bit_cast<std::int64_t>(std::abs(cells)) -
                           std::bit_cast<std::int64_t>(kWhole) + static_cast<std::int64_t>(kWhole);
  return cells < 0 ? -far : far;
}

// A numbering gives a coordinate's cell, counted from the low corner and kept between the corners,
// the bucket of such a cell, and the runs of a row of cells. It is a copy of
// the grid's numbers, so that they can stay in registers.
template <std::size_t kDimensions>
class Grid::Bounded {
 public:
  explicit Bounded(const Grid& grid)
      : cells_per_unit_(grid.cells_per_unit_),
        strides_(grid.strides_),
        starts_(grid.starts_.data()) {
    for (std::size_t axis = 0; axis < kDimensions; ++axis) {
      low_[axis] = static_cast<double>(grid.low_[axis]);
      last_[axis] = static_cast<double>(grid.widths_[axis] - 1);
    }
  }

  std::int64_t Along(std::size_t axis, double coordinate) const {
    if (axis >= kDimensions) return 0;
    const double cells = std::min(coordinate * cells_per_unit_ - low_[axis], last_[axis]);
    return static_cast<std::int64_t>(std::max(cells, first_[axis]));
  }
  std::uint64_t BucketOf(const Cell& cell, std::uint32_t group) const {
    return cell[0] + cell[1] * strides_[0] + cell[2] * strides_[1] + group * strides_[2];
  }
  bool Fits(const Cell& /*widths*/) const { return true; }
  void AddRow(std::uint64_t first, std::uint64_t width, RunWriter& out) const {
    out.Add(starts_[first], starts_[first + width]);
  }

 private:
  double cells_per_unit_;
  std::array<double, 3> low_{};
  std::array<double, 3> first_{};
  std::array<double, 3> last_{};
  std::array<std::uint64_t, 3> strides_;
  const std::uint32_t* starts_;
};

class Grid::Wrapped {
 public:
  explicit Wrapped(const Grid& grid) : grid_(grid) {}

  std::int64_t Along(std::size_t axis, double coordinate) const {
    if (axis >= grid_.dimensions_) return 0;
    const std::int64_t cell = std::min(grid_.CellAt(coordinate), grid_.high_[axis]);
    return std::max(cell, grid_.low_[axis]) - grid_.low_[axis];
  }
  std::uint64_t BucketOf(Cell cell, std::uint32_t group) const {
    const auto& strides = grid_.strides_;
    if ((cell[0] | cell[1] | cell[2]) >> 32 != 0) [[unlikely]] {
      for (std::int64_t& along : cell) along %= static_cast<std::int64_t>(grid_.buckets_);
    }
    return (cell[0] + cell[1] * strides[0] + cell[2] * strides[1] + group * strides[2]) %
           grid_.buckets_;
  }
  bool Fits(const Cell& widths) const {
    return std::ranges::equal(widths, grid_.widths_, std::less_equal());
  }
  void AddRow(std::uint64_t first, std::uint64_t width, RunWriter& out) const {
    const Array<std::uint32_t>& starts = grid_.starts_;
    out.Add(starts[first], starts[std::min(first + width, grid_.buckets_)]);
    if (first + width > grid_.buckets_) out.Add(0, starts[first + width - grid_.buckets_]);
  }

 private:
  const Grid& grid_;
};

template <typename Visitor>
void Grid::VisitNumbering(Visitor visit) const {
  if (wraps_) return visit(Wrapped(*this));
  return dimensions_ == 3 ? visit(Bounded<3>(*this)) : visit(Bounded<2>(*this));
}

void Grid::Build(std::span<const Point> points, Array<std::uint32_t>& members, const Extent& extent,
                 std::size_t dimensions, std::size_t groups, double cell_size) {
  dimensions_ = dimensions;
  cells_per_unit_ = 1 / cell_size;
  low_ = high_ = {};
  widths_ = {1, 1, 1};
  wraps_ = false;
  for (std::size_t axis = 0; axis < dimensions && !members.empty(); ++axis) {
    low_[axis] = CellAt(extent.low[axis]) - 1;
    high_[axis] = CellAt(extent.high[axis]) + 1;
    widths_[axis] = high_[axis] - low_[axis] + 1;
    wraps_ = wraps_ || static_cast<double>(std::max(-low_[axis], high_[axis])) >= kWhole;
  }
  const std::size_t budget =
      std::clamp(kBucketsPerPoint * members.size(), kLeastBudget, kMostBudget);
  wraps_ = wraps_ || CellsIn(widths_) * static_cast<double>(groups) > static_cast<double>(budget);
  if (wraps_) Wrap(points, members, budget);
  strides_[0] = widths_[0];
  strides_[1] = strides_[0] * widths_[1];
  strides_[2] = strides_[1] * widths_[2];
  buckets_ = wraps_ ? PrimeAbove(budget) : strides_[2] * groups;
  Sort(points, members, starts_);
}

void Grid::SortLike(std::span<const Point> points, Array<std::uint32_t>& rows) {
  Sort(points, rows, other_starts_);
}

// The widths follow the bulk of the points, not the outliers.
void Grid::Wrap(std::span<const Point> points, std::span<const std::uint32_t> members,
                std::size_t budget) {
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    const auto cell_at = [&](double share) {
      return CellAt(Quantile(points, members, share, [&](const Point& p) { return p.at[axis]; }));
    };
    const std::int64_t bulk = std::min<std::int64_t>(cell_at(0.9) - cell_at(0.1), kMostBudget);
    widths_[axis] = std::min(widths_[axis], bulk + bulk / 3 + kLeastWrappedWidth);
  }
  while (CellsIn(widths_) > static_cast<double>(budget)) {
    std::int64_t& widest = *std::ranges::max_element(widths_);
    widest = std::max(widest * 3 / 4, kLeastWrappedWidth);
  }
}

void Grid::Sort(std::span<const Point> points, Array<std::uint32_t>& rows,
                Array<std::uint32_t>& starts) {
  bucket_of_.resize(rows.size());
  const Slices slices(execution_, {rows.size(), kCostOfBucket * rows.size()});
  slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
    VisitNumbering([&](const auto cells) {
      for (std::size_t i = slice.begin; i < slice.end; ++i) {
        const auto& [at, reach, group] = points[rows[i]];
        bucket_of_[i] = static_cast<std::uint32_t>(
            cells.BucketOf({cells.Along(0, at[0]), cells.Along(1, at[1]), cells.Along(2, at[2])},
                           group == kNoRow ? 0 : group));
      }
    });
  });
  CheckInterrupt();
  // Counted two places up, so that filling moves each start into its own.
  starts.assign(buckets_ + 2, 0);
  for (const std::uint32_t bucket : bucket_of_) ++starts[bucket + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) sorted_[starts[bucket_of_[i] + 1]++] = rows[i];
  rows.swap(sorted_);
}

void Grid::FindRuns(std::span<const Point> points, double further, std::span<Probe> probes,
                    Array<Run>& runs) const {
  VisitNumbering([&](const auto cells) {
    const auto add_runs = [&](const Point& point, RunWriter& out) {
      const double reach = point.reach + further;
      const auto corner = [&](double offset) {
        return Cell{cells.Along(0, point.at[0] + offset), cells.Along(1, point.at[1] + offset),
                    cells.Along(2, point.at[2] + offset)};
      };
      const Cell low = corner(-reach);
      const Cell high = corner(reach);
      const Cell widths{high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1};
      if (!cells.Fits(widths) || widths[1] * widths[2] > kMostRowsOfCells) [[unlikely]] {
        return out.Add(0, starts_[buckets_]);
      }
      for (std::int64_t z = low[2]; z <= high[2]; ++z) {
        for (std::int64_t y = low[1]; y <= high[1]; ++y) {
          cells.AddRow(cells.BucketOf({low[0], y, z}, point.group), widths[0], out);
        }
      }
    };
    std::uint32_t used = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::size_t needed = used + std::size_t{2} * kMostRowsOfCells;
      if (runs.size() < needed) runs.resize(2 * needed);
      RunWriter out{&runs[used]};
      if (points[i].is_placed() && points[i].group != kNoRow) add_runs(points[i], out);
      probes[i].runs.begin = used;
      probes[i].runs.end = used = static_cast<std::uint32_t>(out.next - runs.data());
      probes[i].length = out.length;
    }
  });
}

}  // namespace entable::internal
