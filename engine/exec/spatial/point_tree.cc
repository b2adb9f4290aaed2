#include "engine/exec/spatial/point_tree.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "common/interrupt.h"

namespace entable::internal {
namespace {

constexpr std::uint32_t kLeafPoints = 12;

constexpr double kTakenUp = -1;  // after which nothing is left for later
constexpr double kBeyondAll = std::numeric_limits<double>::infinity();

[[gnu::always_inline]] inline double SquareDistance(const Point& point,
                                                    const std::array<double, 3>& low,
                                                    const std::array<double, 3>& high) {
  double square = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double gap = point.at[axis] - std::min(std::max(point.at[axis], low[axis]), high[axis]);
    square += gap * gap;
  }
  return square;
}

}  // namespace

double PointTree::Node::SquareDistanceTo(const Point& point) const {
  return SquareDistance(point, low, high);
}

void PointTree::Build(std::span<const Point> points, std::span<const std::uint32_t> members,
                      std::span<const std::uint32_t> labels) {
  entries_.clear();
  nodes_.clear();
  roots_.clear();
  rows_.clear();
  for (const std::uint32_t row : members)
    entries_.push_back({points[row], row, labels.empty() ? kNoRow : labels[row]});
  const auto by_group = [](const Entry& a, const Entry& b) {
    return a.point.group < b.point.group;
  };
  if (!std::is_sorted(entries_.begin(), entries_.end(), by_group)) {
    std::sort(entries_.begin(), entries_.end(), by_group);
  }
  for (Run run; run.begin < entries_.size(); run.begin = run.end) {
    const std::uint32_t group = entries_[run.begin].point.group;
    while (run.end < entries_.size() && entries_[run.end].point.group == group) ++run.end;
    roots_.resize(group, kNoRow);
    roots_.push_back(AddNode(run));
  }
  for (const Entry& entry : entries_) rows_.push_back(entry.row);
}

std::uint32_t PointTree::AddNode(Run run) {
  const std::span entries(&entries_[run.begin], run.end - run.begin);
  if (entries.size() >= kBatchRows) CheckInterrupt();
  Node node{entries[0].point.at, entries[0].point.at, 0, run, 0, entries[0].label};
  for (const Entry& entry : entries) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::min(node.low[axis], entry.point.at[axis]);
      node.high[axis] = std::max(node.high[axis], entry.point.at[axis]);
    }
    node.reach = std::max(node.reach, entry.point.reach);
    if (entry.label != node.label) node.label = kNoRow;
  }
  const auto number = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back(node);
  if (entries.size() <= kLeafPoints) return number;

  std::size_t widest = 0;
  for (std::size_t axis = 1; axis < 3; ++axis) {
    if (node.high[axis] - node.low[axis] > node.high[widest] - node.low[widest]) widest = axis;
  }
  const std::uint32_t half = (run.end - run.begin) / 2;
  std::nth_element(
      entries.begin(), entries.begin() + half, entries.end(),
      [widest](const Entry& a, const Entry& b) { return a.point.at[widest] < b.point.at[widest]; });
  AddNode({run.begin, run.begin + half});
  const std::uint32_t second_child = AddNode({run.begin + half, run.end});
  nodes_[number].second_child = second_child;
  return number;
}

std::size_t PointTree::FindRuns(const Point& point, std::vector<Run>& runs) const {
  runs.clear();
  return RootOf(point) == kNoRow ? 0 : AppendRuns(RootOf(point), point, runs);
}

std::size_t PointTree::AppendRuns(std::uint32_t number, const Point& point,
                                  std::vector<Run>& runs) const {
  const Node& node = nodes_[number];
  const double reach = static_cast<double>(point.reach) + node.reach;
  bool inside = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double below = point.at[axis] - node.low[axis];
    const double above = node.high[axis] - point.at[axis];
    if (below < -reach || above < -reach) return 0;
    inside = inside && below <= point.reach && above <= point.reach;
  }
  if (inside || node.second_child == 0) {
    runs.push_back(node.run);
    return node.run.end - node.run.begin;
  }
  const std::size_t length = AppendRuns(number + 1, point, runs);
  return length + AppendRuns(node.second_child, point, runs);
}

void PointTree::Walk::Start(const PointTree& tree, const Point& from, std::uint32_t shunned) {
  tree_ = &tree;
  shunned_ = shunned;
  from_ = from;
  last_square_ = 0;
  heap_.clear();
  later_.clear();
  most_square_ = nearest_row_ = nearest_later_ = kBeyondAll;
  if (tree.RootOf(from) != kNoRow) Push({0, tree.RootOf(from)});
}

std::uint32_t PointTree::Walk::Next(double most) {
  most_square_ = most * most;
  while (true) {
    if (!later_.empty() && nearest_later_ <= most_square_ &&
        (heap_.empty() || nearest_later_ < heap_[0].square))
      TakeUpLater();
    if (heap_.empty() || !(heap_[0].square <= most_square_)) return kNoRow;
    std::ranges::pop_heap(heap_, std::greater<>());
    const Step step = heap_.back();
    heap_.pop_back();
    if (step.is_row) {
      last_square_ = step.square;
      return step.number;
    }
    Descend(step.number);
  }
}

double PointTree::Walk::distance() const { return std::sqrt(last_square_); }

[[gnu::always_inline]] inline void PointTree::Walk::Push(Step step) {
  if (step.square > most_square_) return;
  if (step.square > nearest_row_) {
    later_.push_back(step);
    nearest_later_ = std::min(nearest_later_, step.square);
    return;
  }
  heap_.push_back(step);
  std::ranges::push_heap(heap_, std::greater<>());
}

void PointTree::Walk::TakeUpLater() {
  for (const Step& step : later_) {
    if (step.square <= most_square_) heap_.push_back(step);
  }
  std::ranges::make_heap(heap_, std::greater<>());
  later_.clear();
  nearest_row_ = kBeyondAll;
  nearest_later_ = kTakenUp;
}

// Goes down to a leaf by the nearer children, and leaves the others for later.
void PointTree::Walk::Descend(std::uint32_t number) {
  const Array<Node>& nodes = tree_->nodes_;
  while (const std::uint32_t second = nodes[number].second_child) {
    if (Shuns(nodes[number].label)) return;
    Step near{nodes[number + 1].SquareDistanceTo(from_), number + 1};
    Step far{nodes[second].SquareDistanceTo(from_), second};
    if (near > far) std::swap(near, far);
    Push(far);
    number = near.number;
  }
  std::array<Step, kLeafPoints> rows;
  std::size_t count = 0;
  double least = nearest_row_;
  for (std::uint32_t i = nodes[number].run.begin; i < nodes[number].run.end; ++i) {
    const Entry& entry = tree_->entries_[i];
    if (Shuns(entry.label)) continue;
    rows[count] = {SquareDistance(from_, entry.point.at, entry.point.at), entry.row, true};
    least = std::min(least, rows[count++].square);
  }
  if (nearest_later_ != kTakenUp) nearest_row_ = least;
  for (const Step& row : std::span(rows).first(count)) Push(row);
}

}  // namespace entable::internal
