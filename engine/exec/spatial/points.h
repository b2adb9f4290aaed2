// The rows of one side of a spatial join, and where each of them is.
//
// A reach here is a little more than the plan's, enough to cover the rounding of the written
// predicate and of every search in this folder.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_POINTS_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_POINTS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operator.h"

namespace entable::internal {

// The square of a FLOAT overflows a little above kFar, and loses its digits a little below kTiny.
inline constexpr double kFar = 1e18;
inline constexpr double kTiny = 1e-18;
inline constexpr double kReachMargin = 1 + 0x1p-14;

struct Point {
  // What stands in `reach` for a row that cannot be looked for by its place.
  static constexpr float kEverywhere = std::numeric_limits<float>::infinity();
  static constexpr float kLost = -1;  // at NaN or infinity, where only kEverywhere reaches
  // Lost, and at the distance NaN from every point that is nowhere near kFar.
  static constexpr float kNotANumber = -2;
  static constexpr float kNull = -3;

  bool is_placed() const { return reach >= 0 && reach < kEverywhere; }
  double magnitude() const { return std::max({std::abs(at[0]), std::abs(at[1]), std::abs(at[2])}); }

  std::array<double, 3> at;  // always finite; the third is 0 on a plane
  float reach;
  std::uint32_t group;  // of the join's keys; kNoRow if no right row has them
};

// Roughly the `value` that a `share` of the `members` of `points` are below. Takes constant time.
double Quantile(std::span<const Point> points, std::span<const std::uint32_t> members, double share,
                absl::FunctionRef<double(const Point&)> value);

// What the placed ones among some points have in common.
struct Extent {
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  void Add(const Extent& other) {
    placed += other.placed;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
    longest_reach = std::max(longest_reach, other.longest_reach);
    tight = tight && other.tight;
  }

  std::size_t placed = 0;
  std::array<double, 3> low = {kNone, kNone, kNone};
  std::array<double, 3> high = {-kNone, -kNone, -kNone};
  float longest_reach = 0;
  bool tight = true;  // each reach equals the signed one, if the plan has those
};

class PointRows {
 public:
  enum class Side : std::uint8_t { kLeft, kRight };

  PointRows(const Plan& plan, const Join& node, const Proximity& proximity, Side side,
            const Scope& scope);

  // Runs the input, and holds its rows.
  void Hold();
  // Finds their points. The right side numbers the keys in `groups`, and the left looks them up.
  void Locate(GroupTable& groups);

  std::size_t size() const { return rows_.size; }
  const Rows& rows() const { return rows_; }
  const std::vector<Vector>& columns() const { return views_; }
  std::span<const Point> points() const { return points_; }
  const Extent& extent() const { return extent_; }
  void ListPlaced(Array<std::uint32_t>& rows) const;

 private:
  // Finds the points of a batch, on one thread.
  class Placer {
   public:
    explicit Placer(const PointRows& owner);

    Extent Place(std::size_t first, std::span<Point> points);

   private:
    const double* AxisOf(const Batch& values, std::size_t axis);

    const PointRows& owner_;
    ColumnPicker slicer_;
    Evaluator values_;  // the axes, then any reach and signed reach
    std::array<Array<double>, 3> axes_;
  };

  void Group(const Batch& keys, GroupTable& groups, std::span<Point> points);

  const Scope& scope_;
  Execution& execution_;
  const Plan& input_;
  const Join& node_;
  const Proximity& proximity_;
  Side side_;
  const Proximity::Side& own_;
  OperatorPtr source_;
  PerWorker<Placer> placers_;
  Evaluator keys_;
  ColumnPicker slicer_;
  GroupTable::Lookup lookup_;
  Rows rows_;
  std::vector<Vector> views_;
  Array<Point> points_;
  Array<Extent> extents_;  // by batch
  Extent extent_;
};

// What the two operators share: both inputs, of which the right is kept while it stays the same.
class SpatialInputs {
 public:
  SpatialInputs(const Plan& plan, const Join& node, const Scope& scope);

  // Holds the left rows and, if the join can give any row, the right. True if those are new.
  bool Hold();

  const bool keeps_right;
  const Proximity& proximity;
  PointRows left;
  PointRows right;
  GroupTable groups;
  // How many left rows have met these right rows. An index does not pay for the first few.
  std::size_t probes = 0;

 private:
  Freshness right_freshness_;
  bool right_is_volatile_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_POINTS_H_
