#include "engine/exec/spatial/grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/interrupt.h"

namespace entable::internal {
namespace {

constexpr std::int64_t kLeastWrappedWidth = 2 * static_cast<int>(Grid::kMostCellsReached) + 4;
constexpr std::size_t kBucketsPerPoint = 4;
constexpr std::size_t kLeastBudget = kLeastWrappedWidth * kLeastWrappedWidth * kLeastWrappedWidth;
constexpr std::size_t kMostBudget = std::size_t{1} << 29;

std::uint64_t PrimeAbove(std::uint64_t number) {
  for (std::uint64_t odd = (number + 1) | 1;; odd += 2) {
    std::uint64_t divisor = 3;
    while (divisor * divisor <= odd && odd % divisor != 0) divisor += 2;
    if (divisor * divisor > odd) return odd;
  }
}

double CellsIn(const Grid::Cell& widths) {
  return static_cast<double>(widths[0]) * static_cast<double>(widths[1]) *
         static_cast<double>(widths[2]);
}

}  // namespace

// Never falls as the coordinate rises. Far out, each DOUBLE has a cell of its own.
inline std::int64_t Grid::CellAt(double coordinate) const {
  constexpr double kWhole = 0x1p52;
  const double cells = coordinate * cells_per_unit_;
  if (std::abs(cells) < kWhole) [[likely]] {
    const auto truncated = static_cast<std::int64_t>(cells);
    return truncated - (cells < static_cast<double>(truncated) ? 1 : 0);
  }
  const std::int64_t far = std::bit_cast<std::int64_t>(std::abs(cells)) -
                           std::bit_cast<std::int64_t>(kWhole) + static_cast<std::int64_t>(kWhole);
  return cells < 0 ? -far : far;
}

// `cell` is between the corners.
inline std::uint32_t Grid::BucketOf(const Cell& cell, std::uint32_t group) const {
  auto x = static_cast<std::uint64_t>(cell[0] - low_[0]);
  auto y = static_cast<std::uint64_t>(cell[1] - low_[1]);
  auto z = static_cast<std::uint64_t>(cell[2] - low_[2]);
  if ((x | y | z) >> 32 != 0) [[unlikely]] {
    x %= buckets_;
    y %= buckets_;
    z %= buckets_;
  }
  const std::uint64_t number = x + y * strides_[0] + z * strides_[1] + group * strides_[2];
  return static_cast<std::uint32_t>(number < buckets_ ? number : number % buckets_);
}

void Grid::Build(std::span<const Point> points, Array<std::uint32_t>& members,
                 std::size_t dimensions, std::size_t groups, double cell_size) {
  dimensions_ = dimensions;
  cells_per_unit_ = 1 / cell_size;
  Measure(points, members);
  ChooseBuckets(points, members, groups);
  Sort(points, members, starts_);
}

void Grid::SortLike(std::span<const Point> points, Array<std::uint32_t>& rows) {
  Sort(points, rows, other_starts_);
}

void Grid::Measure(std::span<const Point> points, std::span<const std::uint32_t> members) {
  std::array<double, 3> low = members.empty() ? std::array<double, 3>{} : points[members[0]].at;
  std::array<double, 3> high = low;
  for (const std::uint32_t row : members) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], points[row].at[axis]);
      high[axis] = std::max(high[axis], points[row].at[axis]);
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    low_[axis] = CellAt(low[axis]);
    high_[axis] = CellAt(high[axis]);
    widths_[axis] = high_[axis] - low_[axis] + 1;
  }
}

void Grid::ChooseBuckets(std::span<const Point> points, std::span<const std::uint32_t> members,
                         std::size_t groups) {
  const std::size_t budget =
      std::clamp(kBucketsPerPoint * members.size(), kLeastBudget, kMostBudget);
  const bool wraps = CellsIn(widths_) * static_cast<double>(groups) > static_cast<double>(budget);
  // The widths follow the bulk of the points, not the outliers.
  for (std::size_t axis = 0; wraps && axis < dimensions_; ++axis) {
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
  strides_[0] = widths_[0];
  strides_[1] = strides_[0] * widths_[1];
  strides_[2] = strides_[1] * widths_[2];
  buckets_ = wraps ? PrimeAbove(budget) : strides_[2] * groups;
}

[[gnu::flatten]] void Grid::Sort(std::span<const Point> points, Array<std::uint32_t>& rows,
                                 Array<std::uint32_t>& starts) {
  CheckInterrupt();
  // Counted two places up, so that filling moves each start into its own.
  starts.assign(buckets_ + 2, 0);
  bucket_of_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Point& point = points[rows[i]];
    const auto along = [&](std::size_t axis) {
      return std::min(std::max(CellAt(point.at[axis]), low_[axis]), high_[axis]);
    };
    bucket_of_[i] = BucketOf({along(0), along(1), dimensions_ == 3 ? along(2) : 0}, point.group);
  }
  for (const std::uint32_t bucket : bucket_of_) ++starts[bucket + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) sorted_[starts[bucket_of_[i] + 1]++] = rows[i];
  rows.swap(sorted_);
}

[[gnu::flatten]] Grid::Box Grid::Around(const Point& point, double reach) const {
  Box box{.group = point.group};
  const auto span = [&](std::size_t axis) {
    box.low[axis] = std::max(CellAt(point.at[axis] - reach), low_[axis]);
    box.high[axis] = std::min(CellAt(point.at[axis] + reach), high_[axis]);
  };
  span(0);
  span(1);
  if (dimensions_ == 3) span(2);
  return box;
}

[[gnu::flatten]] std::size_t Grid::FindRuns(const Box& box, std::vector<Run>& runs) const {
  runs.clear();
  bool fits = true;
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    if (box.low[axis] > box.high[axis]) return 0;
    fits = fits && box.high[axis] - box.low[axis] < widths_[axis];
  }
  std::size_t length = 0;
  const auto add = [&](std::uint64_t first, std::uint64_t end) {
    runs.push_back({starts_[first], starts_[end]});
    length += starts_[end] - starts_[first];
  };
  if (!fits) {
    add(0, buckets_);
    return length;
  }
  const auto width = static_cast<std::uint64_t>(box.high[0] - box.low[0] + 1);
  for (std::int64_t z = box.low[2]; z <= box.high[2]; ++z) {
    for (std::int64_t y = box.low[1]; y <= box.high[1]; ++y) {
      const std::uint64_t first = BucketOf({box.low[0], y, z}, box.group);
      add(first, std::min(first + width, buckets_));
      if (first + width > buckets_) add(0, first + width - buckets_);
    }
  }
  return length;
}

}  // namespace entable::internal
