#include "engine/exec/spatial/right_index.h"

#include <algorithm>

#include "common/interrupt.h"
#include "engine/exec/slices.h"

namespace entable::internal {
namespace {

// Building a tree costs about as much as sifting every right row this many times.
constexpr std::size_t kSiftsWorthTree = 256;

double UsualReach(std::span<const Point> points, std::span<const std::uint32_t> placed) {
  return Quantile(points, placed, 0.9, [](const Point& point) { return point.reach; });
}

}  // namespace

RightIndex::RightIndex(const Plan& plan, const PairTests& tests, const SpatialInputs& inputs,
                       const Execution& execution)
    : tests_(tests),
      inputs_(inputs),
      execution_(execution),
      columns_(*plan.inputs[1], tests.read),
      grid_(execution) {}

void RightIndex::Build() {
  const std::size_t dimensions = inputs_.proximity.left.axes.size();
  sieve_ = ChooseSieve(dimensions, inputs_.proximity.shape == Proximity::Shape::kBall);
  inputs_.left.ListPlaced(order_);
  const double left_reach = UsualReach(inputs_.left.points(), order_);
  const Array<std::uint32_t> far_reaching = Divide();
  cell_size_ = std::max(left_reach + usual_reach(), kTiny);
  grid_.Build(inputs_.right.points(), order_, inputs_.right.extent(), dimensions,
              std::max<std::size_t>(inputs_.groups.size(), 1), cell_size_);
  in_grid_.Assign(execution_, inputs_.right.points(), order_);
  Tag(in_grid_, order_);
  usual_ = {0, static_cast<std::uint32_t>(order_.size())};

  order_.append(far_reaching);
  far_reaching_.longest_reach = inputs_.right.extent().longest_reach;
  BuildTree(far_reaching_, {usual_.end, static_cast<std::uint32_t>(order_.size())});
  AppendUnplaced();
  CopyColumns();

  BuildTree(usual_tree_, {});
  misfits_ = 0;
  reused_ = false;
  if (IsMisfit(inputs_.left.extent().longest_reach)) CountMisfits();
}

void RightIndex::Reuse() {
  reused_ = true;
  if (usual_tree_.tree.empty()) CountMisfits();
}

void RightIndex::SortLeft(Array<std::uint32_t>& rows) {
  if (SidesLieAlike()) {
    std::ranges::copy(order_, rows.begin());
  } else if (rows.size() * 64 >= grid_.buckets()) {
    // Sorting costs as much as there are buckets, which a few rows must not pay again and again.
    grid_.SortLike(inputs_.left.points(), rows);
  }
}

// As in a self-join. A sample will do, since any order of the left rows gives the same pairs.
bool RightIndex::SidesLieAlike() const {
  constexpr std::size_t kSamples = 64;
  const std::span<const Point> left = inputs_.left.points();
  const std::span<const Point> right = inputs_.right.points();
  if (left.size() != right.size()) return false;
  for (std::size_t row = 0; row < left.size(); row += left.size() / kSamples + 1) {
    if (left[row].at != right[row].at) return false;
  }
  return true;
}

Array<std::uint32_t> RightIndex::Divide() {
  const std::span<const Point> points = inputs_.right.points();
  inputs_.right.ListPlaced(order_);
  const double most = 2 * UsualReach(points, order_);
  float& longest = usual_tree_.longest_reach;
  longest = inputs_.right.extent().longest_reach;
  Array<std::uint32_t> far_reaching;
  if (longest <= most) return far_reaching;
  longest = 0;
  std::size_t count = 0;
  for (const std::uint32_t row : order_) {
    if (points[row].reach > most) {
      far_reaching.push_back(row);
    } else {
      order_[count++] = row;
      longest = std::max(longest, points[row].reach);
    }
  }
  order_.resize(count);
  return far_reaching;
}

void RightIndex::AppendUnplaced() {
  const std::span<const Point> points = inputs_.right.points();
  const auto append = [&](auto is_wanted) {
    for (std::uint32_t row = 0; order_.size() < points.size() && row < points.size(); ++row) {
      if (is_wanted(points[row].reach)) order_.push_back(row);
    }
  };
  everywhere_.begin = static_cast<std::uint32_t>(order_.size());
  append([](float reach) { return reach == Point::kEverywhere; });
  everywhere_.end = static_cast<std::uint32_t>(order_.size());
  append([](float reach) { return reach < 0; });
}

void RightIndex::CopyColumns() {
  const Slices slices(execution_, {columns_.size(), 2 * columns_.size() * order_.size()});
  slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
    for (std::size_t pick = slice.begin; pick < slice.end; ++pick) {
      CheckInterrupt();
      columns_.GatherOne(pick, inputs_.right.columns(), order_);
    }
  });
}

void RightIndex::BuildTree(Tree& tree, Run positions) {
  Array<Point> points;
  tree.positions.clear();
  for (std::uint32_t position = positions.begin; position < positions.end; ++position) {
    tree.positions.push_back(position - positions.begin);
    points.push_back(inputs_.right.points()[order_[position]]);
  }
  tree.tree.Build(points, tree.positions);
  tree.rough.Assign(execution_, points, tree.tree.rows());
  std::ranges::transform(tree.tree.rows(), tree.positions.begin(),
                         [&](std::uint32_t member) { return positions.begin + member; });
  Array<std::uint32_t> rows = tree.positions;
  for (std::uint32_t& row : rows) row = order_[row];
  Tag(tree.rough, rows);
}

void RightIndex::Tag(RoughPoints& rough, std::span<const std::uint32_t> rows) const {
  if (!tests_.entities) return;
  const Entity* ids = inputs_.right.columns()[tests_.entities->right].cells<Entity>();
  std::uint32_t* tags = rough.tags();
  const Slices slices(execution_, {rows.size(), 2 * rows.size()});
  slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
    for (std::size_t i = slice.begin; i < slice.end; ++i) tags[i] = ids[rows[i]].slot();
  });
}

void RightIndex::CountMisfits() {
  for (const Point& point : inputs_.left.points()) {
    misfits_ += point.is_placed() && IsMisfit(point.reach) ? 1 : 0;
  }
  if (misfits_ > kSiftsWorthTree) BuildTree(usual_tree_, usual_);
}

}  // namespace entable::internal
