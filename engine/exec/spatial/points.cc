#include "engine/exec/spatial/points.h"

#include <cstring>
#include <numeric>
#include <optional>
#include <type_traits>

#include "common/cell.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "engine/exec/slices.h"
#include "engine/functions/vector_ops.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Stands for NaN and infinity, and leaves room to add a reach.
constexpr double kEdge = 1e300;
constexpr std::size_t kCostOfPlacing = 4;
constexpr std::size_t kLeastVectorRows = 16;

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

const double* ZeroDoubles() { return NullVector(Type::float64).cells<double>(); }

float WithMargin(double reach) { return static_cast<float>(reach * kReachMargin + kTiny); }
float ReachWithMargin(double reach) {
  return reach < kFar ? WithMargin(reach) : Point::kEverywhere;
}

double ExtremeNumber(const Vector& numbers, std::size_t count, bool greatest) {
  return VisitCell(numbers.type, [&]<typename T>(T cell) {
    if constexpr (std::is_arithmetic_v<T>) {
      FindExtreme(numbers, count, greatest, &cell);
      return static_cast<double>(cell);
    }
    return 0.0;
  });
}

// By vector loops, if no value is NULL, NaN or far out.
std::optional<Extent> OrdinaryExtent(const Batch& values, std::size_t dimensions,
                                     const double* reaches) {
  const auto has_nulls = [](const Vector& column) { return column.nulls != nullptr; };
  const double longest = ExtremeNumber({reaches, nullptr, Type::float64}, values.size, true);
  if (std::ranges::any_of(values.columns, has_nulls) || !(longest < kFar)) return std::nullopt;
  Extent extent{values.size, {}, {}, WithMargin(longest)};
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    extent.low[axis] = ExtremeNumber(values.columns[axis], values.size, false);
    extent.high[axis] = ExtremeNumber(values.columns[axis], values.size, true);
    if (!(extent.low[axis] > -kFar && extent.high[axis] < kFar)) return std::nullopt;
  }
  return extent;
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

PointRows::Placer::Placer(const PointRows& owner)
    : owner_(owner),
      slicer_(owner.input_.output.size()),
      values_(owner.scope_, owner.input_.output, owner.own_.axes) {
  if (owner.own_.reach != nullptr) values_.Add(*owner.own_.reach);
  if (owner.own_.signed_reach != nullptr) values_.Add(*owner.own_.signed_reach);
}

Extent PointRows::Placer::Place(std::size_t first, std::span<Point> points) {
  const std::size_t count = points.size();
  const Batch values = values_.EvaluateAll(slicer_.Slice(owner_.rows_, first, count));
  const Proximity::Side& own = owner_.own_;
  const std::size_t dimensions = own.axes.size();
  const double* x = AxisOf(values, 0);
  const double* y = AxisOf(values, 1);
  const double* z = dimensions == 3 ? AxisOf(values, 2) : ZeroDoubles();
  const double* reaches =
      own.reach != nullptr ? values.columns[dimensions].cells<double>() : ZeroDoubles();
  const double* signed_reaches =
      own.signed_reach != nullptr ? values.columns.back().cells<double>() : reaches;
  const Proximity& proximity = owner_.proximity_;

  const bool may_be_quick = count >= kLeastVectorRows && proximity.rounding == 0;
  if (std::optional<Extent> extent =
          may_be_quick ? OrdinaryExtent(values, dimensions, reaches) : std::nullopt) {
    for (std::size_t i = 0; i < count; ++i)
      points[i] = {{x[i], y[i], z[i]}, WithMargin(reaches[i])};
    extent->tight = std::memcmp(reaches, signed_reaches, count * sizeof *reaches) == 0;
    return *extent;
  }
  Extent extent;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = std::abs(x[i]) + std::abs(y[i]) + std::abs(z[i]);
    Point& point = points[i];
    point = {{x[i], y[i], z[i]}, ReachWithMargin(reaches[i] + size * proximity.rounding)};
    if (!(size < kEdge)) PlaceAtEdge(point, reaches[i], proximity);
    for (const Vector& column : values.columns) {
      if (column.is_null(i)) point.reach = Point::kNull;
    }
    if (!point.is_placed()) continue;
    extent.Add({1, point.at, point.at, point.reach, signed_reaches[i] >= reaches[i]});
  }
  return extent;
}

const double* PointRows::Placer::AxisOf(const Batch& values, std::size_t axis) {
  const Vector& column = values.columns[axis];
  if (column.type == Type::float64) return column.cells<double>();
  axes_[axis].resize(values.size);
  VisitCell(column.type, [&]<typename T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::copy_n(column.cells<T>(), values.size, axes_[axis].data());
    }
  });
  return axes_[axis].data();
}

PointRows::PointRows(const Plan& plan, const Join& node, const Proximity& proximity, Side side,
                     const Scope& scope)
    : scope_(scope),
      execution_(scope.execution()),
      input_(*plan.inputs[ToIndex(side)]),
      node_(node),
      proximity_(proximity),
      side_(side),
      own_(side == Side::kLeft ? proximity.left : proximity.right),
      source_(BuildOperator(input_, scope)),
      placers_(execution_),
      keys_(scope, input_.output),
      slicer_(input_.output.size()),
      rows_(execution_.TypesOf(input_.output)) {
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
  extents_.resize(MorselsFor(size()));
  const Slices slices(execution_, {extents_.size(), kCostOfPlacing * size()});
  slices.ForEach([&](const Slice& slice, std::size_t worker) {
    for (std::size_t morsel = slice.begin; morsel < slice.end; ++morsel) {
      CheckInterrupt();
      const std::size_t first = morsel * kBatchRows;
      extents_[morsel] =
          placers_.Get(worker, *this).Place(first, {&points_[first], RowsInMorsel(morsel, size())});
    }
  });
  extent_ = {};
  for (const Extent& extent : extents_) extent_.Add(extent);
  for (std::size_t morsel = 0; !node_.keys.empty() && morsel < MorselsFor(size()); ++morsel) {
    CheckInterrupt();
    const Batch batch = slicer_.Slice(rows_, morsel * kBatchRows, RowsInMorsel(morsel, size()));
    Group(keys_.EvaluateAll(batch), groups, {&points_[morsel * kBatchRows], batch.size});
  }
  execution_.held_bytes += points_.bytes();
}

void PointRows::ListPlaced(Array<std::uint32_t>& rows) const {
  rows.resize(size());
  std::iota(rows.begin(), rows.end(), 0);
  if (extent_.placed == size()) return;
  const auto is_unplaced = [&](std::uint32_t row) { return !points_[row].is_placed(); };
  rows.resize(std::remove_if(rows.begin(), rows.end(), is_unplaced) - rows.begin());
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
    : keeps_right(KeepsRight(node.kind)),
      proximity(ProximityOf(node)),
      left(plan, node, proximity, PointRows::Side::kLeft, scope),
      right(plan, node, proximity, PointRows::Side::kRight, scope),
      groups(GroupTypes(node)),
      right_freshness_(*plan.inputs[1], scope),
      right_is_volatile_(IsVolatile(*plan.inputs[1])) {}

bool SpatialInputs::Hold() {
  left.Hold();
  const bool renews =
      (left.size() != 0 || keeps_right) && (right_freshness_.stale() || right_is_volatile_);
  if (renews) {
    right.Hold();
    right_freshness_.MarkFresh();
    probes = 0;
  }
  probes += left.size();
  return renews;
}

}  // namespace entable::internal
