#include "engine/exec/spatial/prober.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/interrupt.h"

namespace entable::internal {
namespace {

bool IsTight(const Extent& extent) {
  return extent.tight && extent.longest_reach <= kLongestTightReach;
}

}  // namespace

Prober::Prober(const Plan& plan, JoinKind kind, const PairTests& tests, const SpatialInputs& inputs,
               const RightIndex* index, const Scope& scope)
    : tests_(tests),
      inputs_(inputs),
      index_(index),
      left_(*plan.inputs[0], tests.read),
      joiner_(plan, kind, tests.rest.get(), scope),
      only_counts_(kind == JoinKind::kInner && tests.read.empty()),
      // A semi join needs one match of a row, so it looks at what it has more often.
      piece_(joiner_.tests_only() ? 128 : kBatchRows),
      left_rows_(kBatchRows + piece_ + kSieveSlack),
      right_rows_(left_rows_.size()),
      doubted_(left_rows_.size()) {
  if (tests.sifted != nullptr) tester_.emplace(plan, *tests.sifted, inputs, scope);
}

bool Prober::JoinRows(std::span<const std::uint32_t> rows, const Consumer& consumer,
                      Bool* right_matched) {
  rows_ = rows;
  pairs_ = 0;
  joiner_.Begin({rows.size(), left_.Gather(inputs_.left.columns(), rows)}, right_columns(),
                consumer, right_matched);
  if (index_ != nullptr) Prepare();
  if (NeedsOnlyGrid()) {
    if (!AddFromGrid(0, rows.size())) return false;
  } else {
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      if (!AddCandidates(row) || (joiner_.keeps_unmatched() && !EndRow(row))) return false;
    }
  }
  return HandOver() && joiner_.Finish();
}

inline float Prober::EdgeOf(const RoughPoint& left, float longest_right_reach) const {
  return tests_.sifts_bound ? EdgeAround(left, longest_right_reach) : 0;
}

void Prober::Prepare() {
  if (tester_) tester_->Forget();
  doubts_sieve_ =
      tests_.sifts_bound && !(IsTight(inputs_.left.extent()) && IsTight(inputs_.right.extent()));
  points_.resize(rows_.size());
  probes_.resize(rows_.size());
  const std::span<const Point> all = inputs_.left.points();
  const float further = index_->usual_reach();
  const std::optional<EntityTest> test = tests_.entities;
  const Entity* ids = test ? inputs_.left.columns()[test->left].cells<Entity>() : nullptr;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const std::uint32_t ahead = RowAhead(rows_, row);
    Fetch(&all[ahead]);
    if (test) Fetch(&ids[ahead]);
    const Point& point = all[rows_[row]];
    const RoughPoint rough = Roughen(point);
    points_[row] = point;
    Probe& probe = probes_[row];
    probe.point = rough;
    probe.edge = EdgeOf(rough, further);
    probe.tags = test ? test->SlotsFor(ids[rows_[row]].slot()) : TagRange();
  }
  index_->grid().FindRuns(points_, further, probes_, grid_runs_);
}

bool Prober::NeedsOnlyGrid() const {
  return index_ != nullptr && index_->IsJustGrid() && !joiner_.keeps_unmatched() &&
         (inputs_.left.extent().placed == inputs_.left.size() ||
          std::ranges::count(points_, Point::kEverywhere, &Point::reach) == 0);
}

bool Prober::AddCandidates(std::uint32_t row) {
  const Run every_row{0, static_cast<std::uint32_t>(inputs_.right.size())};
  if (index_ == nullptr) return AddAll(row, every_row);
  const Point& point = points_[row];
  if (point.reach == Point::kNull || point.group == kNoRow) return true;
  if (point.reach == Point::kEverywhere) return AddAll(row, every_row);
  if (point.is_placed()) {
    const RightIndex::Tree* tree = index_->TreeFor(point);
    if (!(tree != nullptr ? AddFromTree(row, *tree) : AddFromGrid(row, 1))) return false;
    const RightIndex::Tree& far_reaching = index_->far_reaching();
    if (!far_reaching.tree.empty() && !AddFromTree(row, far_reaching)) return false;
  }
  return AddAll(row, index_->everywhere());
}

bool Prober::AddFromGrid(std::uint32_t row, std::size_t count) {
  return Sift({index_->in_grid().columns(), nullptr}, row, {&probes_[row], count},
              grid_runs_.data());
}

bool Prober::AddFromTree(std::uint32_t row, const RightIndex::Tree& tree) {
  Probe probe = probes_[row];
  probe.length = static_cast<std::uint32_t>(tree.tree.FindRuns(points_[row], tree_runs_));
  probe.edge = EdgeOf(probe.point, tree.longest_reach);
  probe.runs = {0, static_cast<std::uint32_t>(tree_runs_.size())};
  return Sift({tree.rough.columns(), tree.positions.data()}, row, {&probe, 1}, tree_runs_.data());
}

bool Prober::Sift(const Target& target, std::uint32_t row, std::span<const Probe> probes,
                  const Run* runs) {
  const bool lists_all = !only_counts_ || doubts_sieve_ || target.positions != nullptr;
  for (std::uint32_t done = 0; done < probes.size();) {
    if (probes[done].length > piece_) {
      if (!SiftInPieces(target, row + done, probes[done], runs)) return false;
      ++done;
      continue;
    }
    const std::uint32_t first = pairs_;
    const Sifted sifted =
        index_->sieve()({probes.subspan(done), row + done, runs, &target.columns, piece_,
                         static_cast<std::uint32_t>(kBatchRows) - first, lists_all,
                         &left_rows_[first], &right_rows_[first], doubted_.data()});
    done += sifted.probes;
    pairs_ += sifted.pairs;
    NoteDoubts(first, sifted.doubted);
    for (std::uint32_t i = first; target.positions != nullptr && i < pairs_; ++i) {
      right_rows_[i] = target.positions[right_rows_[i]];
    }
    if (pairs_ >= kBatchRows && !HandOver()) return false;
  }
  return true;
}

// The sieve has just added the pairs from `first` on, and doubted some `runs` of them.
void Prober::NoteDoubts(std::uint32_t first, std::size_t runs) {
  if (!tester_) return;
  if (doubts_sieve_) return tester_->Doubt({first, pairs_});
  for (const Run run : std::span(doubted_.data(), runs)) {
    tester_->Doubt({first + run.begin, first + run.end});
  }
}

bool Prober::SiftInPieces(const Target& target, std::uint32_t row, Probe probe, const Run* runs) {
  CheckInterrupt();
  const Run which = std::exchange(probe.runs, {0, 1});
  for (const Run run : std::span(runs + which.begin, runs + which.end)) {
    for (Run piece{run.begin, run.begin}; piece.end < run.end; piece.begin = piece.end) {
      if (joiner_.IsSettled(row)) return true;
      piece.end += std::min(run.end - piece.begin, piece_);
      probe.length = piece.end - piece.begin;
      if (!Sift(target, row, {&probe, 1}, &piece)) return false;
      if (pairs_ >= piece_ / 2 && !TestEarly()) return false;
    }
  }
  return true;
}

bool Prober::AddAll(std::uint32_t row, Run positions) {
  for (std::uint32_t first = positions.begin, count = 0; first < positions.end; first += count) {
    if (first != positions.begin && !TestEarly()) return false;
    if (joiner_.IsSettled(row)) break;
    count = std::min(piece_, positions.end - first);
    std::fill_n(&left_rows_[pairs_], count, row);
    std::iota(&right_rows_[pairs_], &right_rows_[pairs_ + count], first);
    if (tester_) tester_->Doubt({pairs_, pairs_ + count});
    pairs_ += count;
    if (pairs_ >= kBatchRows && !HandOver()) return false;
  }
  return true;
}

bool Prober::EndRow(std::uint32_t row) {
  left_rows_[pairs_] = row;
  right_rows_[pairs_] = kNoRow;
  return ++pairs_ < kBatchRows || HandOver();
}

bool Prober::TestEarly() { return !joiner_.tests_only() || (HandOver() && joiner_.Flush()); }

bool Prober::HandOver() {
  CheckInterrupt();
  std::size_t count = std::exchange(pairs_, 0);
  if (tester_) {
    count =
        tester_->Settle({left_rows_.data(), rows_}, {right_rows_.data(), index_->order()}, count);
  }
  return joiner_.AddAll({left_rows_.data(), count}, {right_rows_.data(), count});
}

}  // namespace entable::internal
