// The half of a join that every method shares: from candidate pairs of rows to output batches.
//
// The method finds the candidates of each left row, in order. This tests the join's condition on a
// batch of pairs at a time, and adds or keeps the left rows that the join's kind asks for. It holds
// one batch of pairs at most, however many there are.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_PAIR_JOINER_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_PAIR_JOINER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/limits.h"
#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/operator.h"

namespace entable::internal {

// The candidates of one left row: places in some list of right rows.
struct Candidates {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

class PairJoiner {
 public:
  PairJoiner(const Plan& plan, const Join& node, const Scope& scope)
      : PairJoiner(plan, node.kind, node.condition.get(), scope) {}
  // For a method that has seen to the rest of the condition. It may be nullptr.
  PairJoiner(const Plan& plan, JoinKind kind, const Expr* condition, const Scope& scope);

  // Starts on a left batch. `right` has the right input's columns; its views may be replaced as
  // long as the rows of unflushed pairs stay. Right rows that match are flagged in `right_matched`.
  void Begin(const Batch& left, const std::vector<Vector>& right, const Consumer& consumer,
             Bool* right_matched = nullptr);

  // Those that return false do so once the consumer has.
  bool Add(std::uint32_t left_row, std::uint32_t right_row) {
    left_rows_[pairs_] = left_row;
    right_rows_[pairs_] = right_row;
    return ++pairs_ < left_rows_.size() || MakeRoom();
  }
  // Many pairs at once. A right row of kNoRow stands for EndRow, where keeps_unmatched().
  bool AddAll(std::span<const std::uint32_t> left_rows, std::span<const std::uint32_t> right_rows);
  bool keeps_unmatched() const { return keeps_unmatched_; }
  bool tests_only() const { return tests_only_; }
  // After the last candidate of a left row, also if it had none.
  bool EndRow(std::uint32_t left_row) { return !keeps_unmatched_ || Add(left_row, kNoRow); }
  // For a left batch whose row i has the one candidate right_rows[i], or none for kNoRow.
  bool AddAtMostOneEach(std::span<const std::uint32_t> right_rows);
  // For a left batch whose row i has candidates[i] among `right_rows`. It uses them up, and tries
  // few more than settle a row, or than a consumer that stops early takes.
  bool AddRuns(std::span<Candidates> candidates, std::span<const std::uint32_t> right_rows);
  // Whether further candidates of the row could change nothing.
  bool IsSettled(std::uint32_t left_row) const { return tests_only_ && matched_[left_row] != 0; }
  // Whether the first candidate of a row settles it.
  bool NeedsOneCandidate() const { return tests_only_ && !has_condition_; }
  bool Flush();
  bool Finish();

  // Gives the right rows of one morsel that have no flag in `matched`, with NULLs on the left.
  bool EmitUnmatched(const std::vector<Vector>& right, std::span<const Bool> matched,
                     std::size_t morsel, Consumer consumer);

 private:
  // Some columns of both sides, gathered for the pairs.
  class Columns {
   public:
    Columns(const Plan& plan, std::span<const ColumnId> wanted);

    // Those of the left, then those of the right.
    const std::vector<ColumnId>& layout() const { return layout_; }
    Batch Gather(const PairJoiner& joiner, std::size_t count, bool some_lack_right);
    Batch Concatenate(const Batch& left, const Batch& right);

    ColumnPicker left;
    ColumnPicker right;

   private:
    std::vector<ColumnId> layout_;
    std::vector<Vector> vectors_;
  };

  bool MakeRoom();
  void SettleRows(std::span<Candidates> candidates, std::span<const std::uint32_t> right_rows);
  const Bool* TestCondition(std::size_t count);
  // Notes the matches, moves the pairs to give to the front, and returns how many they are.
  std::size_t KeepPairs(const Bool* passed, std::size_t count);
  bool Emit(const Batch& both, Consumer consumer) { return consumer(output_order_.Pick(both)); }

  JoinKind kind_;
  bool tests_only_;       // semi and anti
  bool keeps_unmatched_;  // left and full
  bool has_condition_;
  bool stops_early_;
  NodeProfile* profile_;
  Columns tested_;
  Columns given_;
  ColumnPicker output_order_;
  std::vector<Vector> null_left_;
  Evaluator evaluator_;

  Batch left_;
  const std::vector<Vector>* right_ = nullptr;
  const Consumer* consumer_ = nullptr;
  Bool* right_matched_ = nullptr;
  Array<std::uint32_t> left_rows_;
  Array<std::uint32_t> right_rows_;
  std::size_t pairs_ = 0;
  Array<Bool> matched_;  // by left row
  Array<Bool> real_;     // by pair
  Selector selector_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_PAIR_JOINER_H_
