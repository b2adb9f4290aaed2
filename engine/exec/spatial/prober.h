// Joins left rows of a spatial join to their candidates, on one thread.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_PROBER_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_PROBER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/operators/pair_joiner.h"
#include "engine/exec/spatial/bound_tester.h"
#include "engine/exec/spatial/right_index.h"

namespace entable::internal {

// Calls give false once the consumer has.
class Prober {
 public:
  // Without an index, every right row is a candidate.
  Prober(const Plan& plan, JoinKind kind, const PairTests& tests, const SpatialInputs& inputs,
         const RightIndex* index, const Scope& scope);

  // See PairJoiner for the flags. With an index they are in its order.
  bool JoinRows(std::span<const std::uint32_t> rows, const Consumer& consumer, Bool* right_matched);
  bool EmitUnmatched(std::span<const Bool> right_matched, std::size_t morsel, Consumer consumer) {
    return joiner_.EmitUnmatched(right_columns(), right_matched, morsel, consumer);
  }

 private:
  // Some right points that a sieve can read.
  struct Target {
    const RoughColumns& columns;
    const std::uint32_t* positions;  // nullptr if they are in the index's order
  };

  const std::vector<Vector>& right_columns() const {
    return index_ != nullptr ? index_->columns() : inputs_.right.columns();
  }
  void Prepare();
  float EdgeOf(const RoughPoint& left, float longest_right_reach) const;
  bool NeedsOnlyGrid() const;
  bool AddCandidates(std::uint32_t row);
  bool AddFromGrid(std::uint32_t row, std::size_t count);
  bool AddFromTree(std::uint32_t row, const RightIndex::Tree& tree);
  bool Sift(const Target& target, std::uint32_t row, std::span<const Probe> probes,
            const Run* runs);
  void NoteDoubts(std::uint32_t first, std::size_t runs);
  bool SiftInPieces(const Target& target, std::uint32_t row, Probe probe, const Run* runs);
  bool AddAll(std::uint32_t row, Run positions);
  bool EndRow(std::uint32_t row);
  bool TestEarly();
  bool HandOver();

  const PairTests& tests_;
  const SpatialInputs& inputs_;
  const RightIndex* index_;
  PickedColumns left_;
  std::optional<BoundTester> tester_;
  PairJoiner joiner_;
  bool only_counts_;     // nothing reads which rows a pair has
  std::uint32_t piece_;  // the most pairs that are added at once

  // A "row" here is a place in these.
  std::span<const std::uint32_t> rows_;
  Array<Point> points_;
  Array<Probe> probes_;
  Array<Run> grid_runs_;
  std::vector<Run> tree_runs_;
  bool doubts_sieve_ = false;

  Array<std::uint32_t> left_rows_;
  Array<std::uint32_t> right_rows_;
  Array<Run> doubted_;
  std::uint32_t pairs_ = 0;  // below kBatchRows between calls
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_PROBER_H_
