#include "engine/exec/spatial/points.h"

#include <type_traits>

#include "common/cell.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Stands for NaN and infinity, and leaves room to add a reach.
constexpr double kEdge = 1e300;

const Proximity& ProximityOf(const Join& node) {
  if (!node.proximity) Fail(ErrorCode::internal, "a spatial join has no points");
  return *node.proximity;
}

std::vector<Type> GroupTypes(const Join& node) {
  std::vector<Type> types;
  types.reserve(node.keys.size());
  for (const JoinKey& key : node.keys) types.push_back(key.right->type);
  return types;
}

void CopyAxis(const Vector& values, std::size_t axis, std::span<Point> points) {
  VisitCell(values.type, [&]<typename T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      const T* cells = values.cells<T>();
      for (std::size_t i = 0; i < points.size(); ++i) {
        points[i].at[axis] = static_cast<double>(cells[i]);
      }
    }
  });
}

float ReachWithMargin(double reach) {
  return reach < kFar ? static_cast<float>(reach * kReachMargin + kTiny) : Point::kEverywhere;
}

// For a point that has a coordinate at or beyond kEdge, or NaN.
void PlaceAtEdge(Point& point, double reach, const Proximity& proximity) {
  bool finite = true;
  bool far = false;
  double magnitude = 0;
  for (double& at : point.at) {
    if (std::isfinite(at)) magnitude = std::max(magnitude, std::abs(at));
    far = far || std::abs(at) >= kFar;
    finite = finite && std::isfinite(at);
    at = std::isnan(at) ? kEdge : std::clamp(at, -kEdge, kEdge);
  }
  point.reach = ReachWithMargin(reach + magnitude * proximity.rounding);
  if (!finite && point.is_placed() && proximity.shape != Proximity::Shape::kRanges) {
    point.reach = far ? Point::kLost : Point::kNotANumber;
  }
}

}  // namespace

double Quantile(std::span<const Point> points, std::span<const std::uint32_t> members, double share,
                absl::FunctionRef<double(const Point&)> value) {
  std::array<double, 128> sample{};
  const std::size_t count = std::min(sample.size(), members.size());
  if (count == 0) return 0;
  const std::size_t stride = members.size() / count;
  for (std::size_t i = 0; i < count; ++i) {
    // Even steps could keep time with a pattern in the rows.
    sample[i] = value(points[members[i * members.size() / count + MixBits(i) % stride]]);
  }
  double* wanted = &sample[static_cast<std::size_t>(share * static_cast<double>(count - 1))];
  std::nth_element(sample.data(), wanted, sample.data() + count);
  return *wanted;
}

PointRows::PointRows(const Plan& plan, const Join& node, const Proximity& proximity, Side side,
                     const Scope& scope)
    : execution_(scope.execution()),
      node_(node),
      proximity_(proximity),
      side_(side),
      dimensions_(proximity_.left.axes.size()),
      source_(BuildOperator(*plan.inputs[ToIndex(side)], scope)),
      values_(scope, plan.inputs[ToIndex(side)]->output),
      keys_(scope, plan.inputs[ToIndex(side)]->output),
      slicer_(plan.inputs[ToIndex(side)]->output.size()),
      rows_(execution_.TypesOf(plan.inputs[ToIndex(side)]->output)) {
  const Proximity::Side& own = side == Side::kLeft ? proximity_.left : proximity_.right;
  for (const ExprPtr& axis : own.axes) values_.Add(*axis);
  if (own.reach != nullptr) values_.Add(*own.reach);
  for (const JoinKey& key : node.keys) keys_.Add(side == Side::kLeft ? *key.left : *key.right);
}

void PointRows::Hold() {
  rows_.Clear();
  Collect(execution_, *source_, rows_);
  ViewColumns(rows_, views_);
  execution_.held_bytes += rows_.bytes();
}

void PointRows::Locate(GroupTable& groups) {
  if (side_ == Side::kRight) groups.Clear();
  points_.clear();
  points_.resize(size());
  for (std::size_t part = 0; part < PartsFor(size()); ++part) {
    CheckInterrupt();
    const Batch batch = slicer_.Slice(rows_, part * kBatchRows, RowsInPart(part, size()));
    const std::span points(&points_[part * kBatchRows], batch.size);
    Place(values_.EvaluateAll(batch), points);
    if (!node_.keys.empty()) Group(keys_.EvaluateAll(batch), groups, points);
  }
  execution_.held_bytes += points_.bytes();
}

void PointRows::Place(const Batch& values, std::span<Point> points) const {
  std::ranges::fill(points, Point{});
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    CopyAxis(values.columns[axis], axis, points);
  }
  const double* reaches =
      values.columns.size() > dimensions_ ? values.columns.back().cells<double>() : nullptr;
  const double rounding = proximity_.rounding;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point& point = points[i];
    const double reach = reaches != nullptr ? reaches[i] : 0;
    const double extent = std::abs(point.at[0]) + std::abs(point.at[1]) + std::abs(point.at[2]);
    if (extent < kEdge) {
      point.reach = ReachWithMargin(reach + extent * rounding);
    } else {
      PlaceAtEdge(point, reach, proximity_);
    }
  }
  for (const Vector& column : values.columns) {
    for (std::size_t i = 0; column.nulls != nullptr && i < points.size(); ++i) {
      if (column.nulls[i] != 0) points[i].reach = Point::kNull;
    }
  }
}

void PointRows::Group(const Batch& keys, GroupTable& groups, std::span<Point> points) {
  const std::span<const std::uint32_t> found =
      side_ == Side::kRight ? groups.FindOrAdd(keys, lookup_) : groups.Find(keys, lookup_);
  for (std::size_t i = 0; i < points.size(); ++i) points[i].group = found[i];
  for (std::size_t key = 0; side_ == Side::kLeft && key < keys.columns.size(); ++key) {
    if (node_.keys[key].nulls_match) continue;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (keys.columns[key].is_null(i)) points[i].group = kNoRow;
    }
  }
}

SpatialInputs::SpatialInputs(const Plan& plan, const Join& node, const Scope& scope)
    : proximity(ProximityOf(node)),
      left(plan, node, proximity, PointRows::Side::kLeft, scope),
      right(plan, node, proximity, PointRows::Side::kRight, scope),
      groups(GroupTypes(node)),
      right_freshness_(*plan.inputs[1], scope),
      right_is_volatile_(IsVolatile(*plan.inputs[1])) {}

bool SpatialInputs::Hold() {
  left.Hold();
  const bool renews = left.size() != 0 && (right_freshness_.stale() || right_is_volatile_);
  if (renews) {
    right.Hold();
    right_freshness_.MarkFresh();
    probes = 0;
  }
  probes += left.size();
  return renews;
}

}  // namespace entable::internal
