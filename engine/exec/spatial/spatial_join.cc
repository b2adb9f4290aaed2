// The join that tries only the pairs of rows that lie near each other.
//
// Most right rows go in a grid whose cells suit the usual reach. The few that reach much further go
// in a tree, and so do all of them once many left rows have a reach that the cells do not suit.
#include <algorithm>
#include <numeric>
#include <vector>

#include "common/interrupt.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/pair_joiner.h"
#include "engine/exec/spatial/grid.h"
#include "engine/exec/spatial/point_tree.h"
#include "engine/exec/spatial/rough_points.h"

namespace entable::internal {
namespace {

constexpr std::size_t kLeftRowsInPart = 1024;
// Building a grid costs about as much as trying every right row this many times.
constexpr std::size_t kScansWorthGrid = 6;
// And building a tree as much as sifting them all this many times.
constexpr std::size_t kSiftsWorthTree = 256;
constexpr std::size_t kCostOfLeftRow = 100;

void ListPlaced(std::span<const Point> points, Array<std::uint32_t>& rows) {
  rows.resize(points.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < points.size(); ++row) {
    rows[count] = row;
    count += points[row].is_placed() ? 1 : 0;
  }
  rows.resize(count);
}

double UsualReach(std::span<const Point> points, std::span<const std::uint32_t> placed) {
  return Quantile(points, placed, 0.9, [](const Point& point) { return point.reach; });
}

struct SiftedTree {
  void Build(std::span<const Point> points, std::span<const std::uint32_t> members) {
    tree.Build(points, members);
    rough.Assign(points, tree.rows());
  }

  PointTree tree;
  RoughPoints rough;
};

// The right rows, arranged for searching.
struct RightIndex {
  void Build(const SpatialInputs& inputs, std::size_t dimensions) {
    const std::span<const Point> points = inputs.right.points();
    ListPlaced(inputs.left.points(), usual);
    const double left_reach = UsualReach(inputs.left.points(), usual);
    Divide(points);
    cell_size = std::max(left_reach + usual_reach, kTiny);
    grid.Build(points, usual, dimensions, std::max<std::size_t>(inputs.groups.size(), 1),
               cell_size);
    in_grid.Assign(points, usual);
    usual_tree.Build(points, {});
    misfits = 0;
  }

  void Divide(std::span<const Point> points) {
    ListPlaced(points, usual);
    everywhere.clear();
    for (std::uint32_t row = 0; usual.size() < points.size() && row < points.size(); ++row) {
      if (points[row].reach == Point::kEverywhere) everywhere.push_back(row);
    }
    const double most = 2 * UsualReach(points, usual);
    Array<std::uint32_t> others;
    std::size_t count = 0;
    float longest = 0;
    for (const std::uint32_t row : usual) {
      if (points[row].reach > most) {
        others.push_back(row);
      } else {
        usual[count++] = row;
        longest = std::max(longest, points[row].reach);
      }
    }
    usual.resize(count);
    usual_reach = longest;
    far_reaching.Build(points, others);
  }

  // Cells that are too large matter only if they were chosen for other left rows.
  bool IsMisfit(const Point& point) const {
    const double reach = point.reach + usual_reach;
    return reach > cell_size * Grid::kMostCellsReached ||
           (reused && reach * Grid::kMostCellsReached < cell_size);
  }

  void PrepareFor(const SpatialInputs& inputs) {
    if (!usual_tree.tree.empty()) return;
    for (const Point& point : inputs.left.points()) {
      misfits += point.is_placed() && IsMisfit(point) ? 1 : 0;
    }
    if (misfits > kSiftsWorthTree) usual_tree.Build(inputs.right.points(), usual);
  }

  Array<std::uint32_t> usual;  // in the grid's order
  double usual_reach = 0;      // the longest of theirs
  double cell_size = 0;
  Grid grid;
  RoughPoints in_grid;
  SiftedTree usual_tree;  // empty until it pays
  std::size_t misfits = 0;
  bool reused = false;
  SiftedTree far_reaching;
  Array<std::uint32_t> everywhere;
};

// Joins left rows to their candidates, on one thread. Calls give false once the consumer has.
class Prober {
 public:
  Prober(const Plan& plan, const Join& node, const Scope& scope, const SpatialInputs& inputs)
      : inputs_(inputs),
        picker_(plan.inputs[0]->output.size()),
        joiner_(plan, node, scope),
        // A semi join needs one match of a row, so it looks at what it has more often.
        piece_(joiner_.tests_only() ? 128 : kBatchRows),
        left_rows_(kBatchRows + piece_ + kSieveSlack),
        right_rows_(left_rows_.size()) {}

  // Without an index, every right row is a candidate.
  bool JoinRows(std::span<const std::uint32_t> rows, const RightIndex* index, Sieve sieve,
                const Consumer& consumer) {
    joiner_.Begin(picker_.Gather(inputs_.left.columns(), rows), inputs_.right.columns(), consumer);
    sieve_ = sieve;
    pairs_ = 0;
    box_ = {};
    points_.resize(index != nullptr ? rows.size() : 0);
    for (std::size_t i = 0; i < points_.size(); ++i) points_[i] = inputs_.left.points()[rows[i]];
    for (row_ = 0; row_ < rows.size(); ++row_) {
      if (!(index != nullptr ? AddNear(points_[row_], *index) : AddEveryRow())) return false;
      if (joiner_.keeps_unmatched() && !AddPair(kNoRow)) return false;
    }
    return HandOver() && joiner_.Finish();
  }

 private:
  bool AddNear(const Point& point, const RightIndex& index) {
    if (point.reach == Point::kNull || point.group == kNoRow) return true;
    if (point.reach == Point::kEverywhere) return AddEveryRow();
    if (point.is_placed()) {
      const RoughPoint rough = Roughen(point);
      const bool by_tree = !index.usual_tree.tree.empty() && index.IsMisfit(point);
      if (!(by_tree ? AddFromTree(point, rough, index.usual_tree)
                    : AddFromGrid(point, rough, index))) {
        return false;
      }
      if (!index.far_reaching.tree.empty() && !AddFromTree(point, rough, index.far_reaching)) {
        return false;
      }
    }
    for (const std::uint32_t right : index.everywhere) {
      if (joiner_.IsSettled(row_)) break;
      if (!AddPair(right)) return false;
    }
    return true;
  }

  // Left rows that come cell by cell share their runs.
  bool AddFromGrid(const Point& point, const RoughPoint& rough, const RightIndex& index) {
    const Grid::Box box = index.grid.Around(point, point.reach + index.usual_reach);
    if (box != box_) {
      box_ = box;
      box_length_ = index.grid.FindRuns(box, box_runs_);
    }
    return Sift(rough, index.in_grid, box_runs_, box_length_);
  }

  bool AddFromTree(const Point& point, const RoughPoint& rough, const SiftedTree& sifted) {
    const std::size_t length = sifted.tree.FindRuns(point, tree_runs_);
    return Sift(rough, sifted.rough, tree_runs_, length);
  }

  bool Sift(const RoughPoint& rough, const RoughPoints& right, std::span<const Run> runs,
            std::size_t length) {
    if (length > piece_) return SiftInPieces(rough, right, runs);
    pairs_ += sieve_(rough, row_, right.columns(), runs, &left_rows_[pairs_], &right_rows_[pairs_]);
    return pairs_ < kBatchRows || HandOver();
  }

  [[gnu::noinline]] bool SiftInPieces(const RoughPoint& rough, const RoughPoints& right,
                                      std::span<const Run> runs) {
    CheckInterrupt();
    for (const Run run : runs) {
      for (Run piece{run.begin, run.begin}; piece.end < run.end; piece.begin = piece.end) {
        if (joiner_.IsSettled(row_)) return true;
        piece.end += std::min(run.end - piece.begin, piece_);
        if (!Sift(rough, right, {&piece, 1}, piece.end - piece.begin)) return false;
        if (pairs_ >= piece_ / 2 && !TestEarly()) return false;
      }
    }
    return true;
  }

  bool AddEveryRow() {
    for (std::size_t first = 0; first < inputs_.right.size(); first += piece_) {
      if (first != 0 && !TestEarly()) return false;
      if (joiner_.IsSettled(row_)) break;
      const std::size_t count = std::min<std::size_t>(piece_, inputs_.right.size() - first);
      std::fill_n(&left_rows_[pairs_], count, row_);
      std::iota(&right_rows_[pairs_], &right_rows_[pairs_ + count], first);
      pairs_ += count;
      if (pairs_ >= kBatchRows && !HandOver()) return false;
    }
    return true;
  }

  bool AddPair(std::uint32_t right) {
    left_rows_[pairs_] = row_;
    right_rows_[pairs_] = right;
    return ++pairs_ < kBatchRows || HandOver();
  }

  bool TestEarly() { return !joiner_.tests_only() || (HandOver() && joiner_.Flush()); }

  bool HandOver() {
    const std::size_t count = std::exchange(pairs_, 0);
    return joiner_.AddAll({left_rows_.data(), count}, {right_rows_.data(), count});
  }

  const SpatialInputs& inputs_;
  ColumnPicker picker_;
  PairJoiner joiner_;
  std::uint32_t piece_;  // the most pairs that are added at once
  Sieve sieve_ = nullptr;
  Array<Point> points_;
  std::uint32_t row_ = 0;

  Array<std::uint32_t> left_rows_;
  Array<std::uint32_t> right_rows_;
  std::size_t pairs_ = 0;  // below kBatchRows between calls

  Grid::Box box_;
  std::vector<Run> box_runs_;
  std::size_t box_length_ = 0;
  std::vector<Run> tree_runs_;
};

class SpatialJoinOperator final : public Operator {
 public:
  SpatialJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        independent_(HasIndependentExprs(plan)),
        inputs_(plan, node, scope),
        probers_(scope.execution()) {}

  Work Open() override {
    if (inputs_.Hold()) indexed_ = false;
    const std::size_t rows = inputs_.left.size();
    const bool needs_match = node_.kind == JoinKind::kInner || node_.kind == JoinKind::kSemi;
    if (rows == 0 || (needs_match && inputs_.right.size() == 0)) return {};
    const SpatialStrategy strategy = ChooseStrategy();
    order_.resize(rows);
    std::iota(order_.begin(), order_.end(), 0);
    if (strategy != SpatialStrategy::kNestedLoop) PrepareIndex();
    // Sorting costs as much as there are buckets, which a few rows must not pay again and again.
    if (strategy == SpatialStrategy::kPerCell && rows * 64 >= index_.grid.buckets()) {
      index_.grid.SortLike(inputs_.left.points(), order_);
    }
    const std::size_t cost = indexed_ ? kCostOfLeftRow : std::min(inputs_.right.size(), kBatchRows);
    return {(rows + kLeftRowsInPart - 1) / kLeftRowsInPart, rows * cost, independent_};
  }

  bool Produce(std::size_t part, std::size_t worker, Consumer consumer) override {
    const std::size_t first = part * kLeftRowsInPart;
    const std::span rows(&order_[first], std::min(kLeftRowsInPart, order_.size() - first));
    return probers_.Get(worker, plan_, node_, scope_, inputs_)
        .JoinRows(rows, indexed_ ? &index_ : nullptr, sieve_, consumer);
  }

 private:
  SpatialStrategy ChooseStrategy() const {
    const SpatialStrategy setting = scope_.execution().spatial_join;
    if (setting != SpatialStrategy::kAuto) return setting;
    if (std::min(inputs_.probes, inputs_.right.size()) <= kScansWorthGrid) {
      return SpatialStrategy::kNestedLoop;
    }
    // Going by cell pays when left rows are dense enough to share the right rows that they read.
    return inputs_.left.size() * 8 >= inputs_.right.size() ? SpatialStrategy::kPerCell
                                                           : SpatialStrategy::kPerEntity;
  }

  void PrepareIndex() {
    index_.reused = indexed_;
    if (!indexed_) inputs_.right.Locate(inputs_.groups);
    inputs_.left.Locate(inputs_.groups);
    if (!indexed_) {
      const Proximity& proximity = inputs_.proximity;
      index_.Build(inputs_, proximity.left.axes.size());
      sieve_ = ChooseSieve(proximity.left.axes.size(), proximity.shape == Proximity::Shape::kBall);
      indexed_ = true;
    }
    index_.PrepareFor(inputs_);
  }

  const Plan& plan_;
  const Join& node_;
  const Scope& scope_;
  bool independent_;
  SpatialInputs inputs_;
  RightIndex index_;
  bool indexed_ = false;
  Sieve sieve_ = nullptr;
  Array<std::uint32_t> order_;  // of the left rows
  PerWorker<Prober> probers_;
};

}  // namespace

OperatorPtr MakeSpatialJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<SpatialJoinOperator>(plan, node, scope);
}

}  // namespace entable::internal
