// The join that gives the right rows nearest to each left row, and all that might tie with them.
//
// It tries right rows nearest first until enough have passed the condition, so a condition that few
// rows pass costs as many as lie nearer than those. But it skips whole regions that a `<>` rules
// out.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>

#include "engine/exec/operators/keyed_rows.h"
#include "engine/exec/operators/limit.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/pair_joiner.h"
#include "engine/exec/row_order.h"
#include "engine/exec/spatial/point_tree.h"

namespace entable::internal {
namespace {

// Building the tree costs about as much as trying every right row this many times.
constexpr std::size_t kScansWorthTree = 24;
constexpr double kNoLimit = std::numeric_limits<double>::infinity();

class NearestJoinOperator final : public Operator {
 public:
  NearestJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        execution_(scope.execution()),
        inputs_(plan, node, scope),
        proximity_(inputs_.proximity),
        window_(proximity_.limit, proximity_.offset, scope),
        slicer_(plan.inputs[0]->output.size()),
        joiner_(plan, node, scope) {
    if (proximity_.unequal) unequal_.emplace(plan, *proximity_.unequal, scope);
  }

  Work Open() override {
    if (inputs_.Hold()) {
      indexed_ = false;
      all_.resize(inputs_.right.size());
      std::iota(all_.begin(), all_.end(), 0);
    }
    if (inputs_.left.size() == 0) return {};
    const auto [limit, offset] = window_.Evaluate();
    wanted_ = limit + offset;
    if (!indexed_ && IndexPays()) BuildIndex();
    if (indexed_) inputs_.left.Locate(inputs_.groups);
    return {inputs_.left.size(), 0, false};
  }

  // A morsel is one left row.
  bool Produce(std::size_t morsel, std::size_t /*worker*/, Consumer consumer) override {
    const auto count = [&](const Batch& batch) {
      matches_ += batch.size;
      return consumer(batch);
    };
    const Consumer counter(count);
    const Batch left = slicer_.Slice(inputs_.left.rows(), morsel, 1);
    if (indexed_ && unequal_) {
      const Batch value = unequal_->left.EvaluateAll(left);
      if (value.columns[0].is_null(0)) return true;
      shunned_ = unequal_->right.table().Find(value, unequal_->lookup)[0];
    }
    joiner_.Begin(left, inputs_.right.columns(), counter);
    return (indexed_ ? TryNear(inputs_.left.points()[morsel]) : TryAll(all_)) && joiner_.Finish();
  }

 private:
  struct Unequal {
    Unequal(const Plan& plan, const JoinKey& sides, const Scope& scope)
        : left(scope, plan.inputs[0]->output, {&sides.left, 1}),
          right(*plan.inputs[1], {&sides, 1}, scope) {}

    Evaluator left;
    RowsByKey right;
    GroupTable::Lookup lookup;
  };

  bool IndexPays() const {
    if (execution_.spatial_join == SpatialStrategy::kAuto) return inputs_.probes > kScansWorthTree;
    return execution_.spatial_join != SpatialStrategy::kNestedLoop;
  }

  void BuildIndex() {
    inputs_.right.Locate(inputs_.groups);
    if (proximity_.tie_breaker != nullptr) {
      const std::size_t position =
          PositionsIn(plan_.inputs[1]->output, {&proximity_.tie_breaker->column, 1})[0];
      OrderRows(inputs_.right.rows(), std::array{OrderKey{position}}, all_);
    }
    near_.clear();
    lost_.clear();
    not_numbers_.clear();
    null_.clear();
    far_.clear();
    Array<std::uint32_t> placed;
    for (const std::uint32_t row : all_) {
      const Point& point = inputs_.right.points()[row];
      ListOf(point).push_back(row);
      if (point.is_placed()) placed.push_back(row);
    }
    if (unequal_) unequal_->right.Build(inputs_.right.rows());
    tree_.Build(inputs_.right.points(), placed,
                unequal_ ? unequal_->right.groups() : std::span<const std::uint32_t>());
    indexed_ = true;
  }

  Array<std::uint32_t>& ListOf(const Point& point) {
    if (point.is_placed()) return point.magnitude() < kFar ? near_ : far_;
    if (point.reach == Point::kNotANumber) return not_numbers_;
    return point.reach == Point::kNull ? null_ : lost_;
  }

  // Distances order as numbers, then infinity and NaN, then NULL.
  bool TryNear(const Point& point) {
    const bool bounded = proximity_.left.reach != nullptr && point.reach != Point::kEverywhere;
    if (point.group == kNoRow || (bounded && !point.is_placed())) return true;
    if (point.reach == Point::kNull) return TryTied(all_);
    if (point.reach == Point::kLost || point.reach == Point::kNotANumber) {
      return TryTied(near_) && TryAll(far_) && TryUnplaced(point);
    }
    double most = kNoLimit;
    if (bounded) most = point.reach;
    return TryNearest(point, most) && (most != kNoLimit || TryUnplaced(point));
  }

  // hypot is infinite, not NaN, if any one gap is.
  bool TryUnplaced(const Point& point) {
    const bool all_nan = point.reach == Point::kNotANumber || point.magnitude() < kFar;
    return TryAll(lost_) && (all_nan ? TryTied(not_numbers_) : TryAll(not_numbers_)) &&
           TryTied(null_);
  }

  // Lowers `most`, the distance within which it looks, once it has enough matches.
  bool TryNearest(const Point& point, double& most) {
    walk_.Start(tree_, point, shunned_);
    matches_ = 0;
    for (std::size_t tried = 0; matches_ < wanted_;) {
      for (std::size_t more = std::max(wanted_ - matches_, tried / 2); more > 0; --more, ++tried) {
        const std::uint32_t row = walk_.Next(most);
        if (row == kNoRow) return true;
        if (!joiner_.Add(0, row)) return false;
      }
      if (!joiner_.Flush()) return false;
    }
    // The written distance rounds, so a row a little further off may still come first.
    const double tie =
        walk_.distance() * kReachMargin + kTiny + 16 * proximity_.rounding * point.magnitude();
    if (tie < kFar) most = std::min(most, tie);
    for (std::uint32_t row = walk_.Next(most); row != kNoRow; row = walk_.Next(most)) {
      if (!joiner_.Add(0, row)) return false;
    }
    return true;
  }

  // For rows that are all at one distance.
  bool TryTied(std::span<const std::uint32_t> rows) {
    if (proximity_.tie_breaker == nullptr) return TryAll(rows);
    if (!joiner_.Flush()) return false;
    matches_ = 0;
    for (std::size_t tried = 0; tried < rows.size() && matches_ < wanted_;) {
      const std::size_t more = std::min(std::max(wanted_, tried), rows.size() - tried);
      if (!TryAll(rows.subspan(tried, more)) || !joiner_.Flush()) return false;
      tried += more;
    }
    return true;
  }

  bool TryAll(std::span<const std::uint32_t> rows) {
    return std::ranges::all_of(rows, [this](std::uint32_t row) { return joiner_.Add(0, row); });
  }

  const Plan& plan_;
  Execution& execution_;
  SpatialInputs inputs_;
  const Proximity& proximity_;
  RowWindow window_;
  ColumnPicker slicer_;
  PairJoiner joiner_;
  std::optional<Unequal> unequal_;
  std::uint32_t shunned_ = kNoRow;
  std::size_t wanted_ = 0;
  std::size_t matches_ = 0;

  bool indexed_ = false;
  // Right rows; once indexed, in the order of any tie breaker.
  Array<std::uint32_t> all_;
  Array<std::uint32_t> near_;
  Array<std::uint32_t> far_;  // placed too, but a gap to one could overflow
  Array<std::uint32_t> lost_;
  Array<std::uint32_t> not_numbers_;
  Array<std::uint32_t> null_;
  PointTree tree_;
  PointTree::Walk walk_;
};

}  // namespace

OperatorPtr MakeNearestJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<NearestJoinOperator>(plan, node, scope);
}

}  // namespace entable::internal
