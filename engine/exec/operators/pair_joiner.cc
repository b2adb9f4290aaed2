#include "engine/exec/operators/pair_joiner.h"

#include <algorithm>
#include <utility>

#include "common/interrupt.h"
#include "engine/functions/simd.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

constexpr std::size_t kFirstPairCapacity = 64;
constexpr std::size_t kGrowthOfTries = 4;

std::vector<ColumnId> ColumnsAmong(const Plan& side, std::span<const ColumnId> wanted) {
  const ColumnSet set(ColumnList(wanted.begin(), wanted.end()));
  std::vector<ColumnId> columns = side.output;
  std::erase_if(columns, [&](ColumnId column) { return !set.Contains(column); });
  return columns;
}

std::vector<ColumnId> ColumnsOfCondition(const Expr* condition) {
  if (condition == nullptr) return {};
  const ColumnSet read = ColumnsRead(*condition);
  return {read.begin(), read.end()};
}

}  // namespace

PairJoiner::Columns::Columns(const Plan& plan, std::span<const ColumnId> wanted)
    : left(PositionsIn(plan.inputs[0]->output, ColumnsAmong(*plan.inputs[0], wanted))),
      right(PositionsIn(plan.inputs[1]->output, ColumnsAmong(*plan.inputs[1], wanted))),
      layout_(ColumnsAmong(*plan.inputs[0], wanted)) {
  for (const ColumnId column : ColumnsAmong(*plan.inputs[1], wanted)) layout_.push_back(column);
}

Batch PairJoiner::Columns::Gather(const PairJoiner& joiner, std::size_t count,
                                  bool some_lack_right) {
  const std::span right_rows(joiner.right_rows_.data(), count);
  return Concatenate(left.Gather(joiner.left_.columns, {joiner.left_rows_.data(), count}),
                     some_lack_right ? right.GatherOrNull(*joiner.right_, right_rows)
                                     : right.Gather(*joiner.right_, right_rows));
}

Batch PairJoiner::Columns::Concatenate(const Batch& left_morsel, const Batch& right_morsel) {
  vectors_.assign(left_morsel.columns.begin(), left_morsel.columns.end());
  vectors_.insert(vectors_.end(), right_morsel.columns.begin(), right_morsel.columns.end());
  return {left_morsel.size, vectors_};
}

PairJoiner::PairJoiner(const Plan& plan, JoinKind kind, const Expr* condition, const Scope& scope)
    : kind_(kind),
      tests_only_(kind_ == JoinKind::kSemi || kind_ == JoinKind::kAnti),
      keeps_unmatched_(kind_ == JoinKind::kLeft || kind_ == JoinKind::kFull),
      has_condition_(condition != nullptr),
      stops_early_(std::get<Join>(plan.node).stops_early),
      profile_(scope.execution().ProfileOf(plan)),
      tested_(plan, ColumnsOfCondition(condition)),
      given_(plan, plan.output),
      output_order_(PositionsIn(given_.layout(), plan.output)),
      evaluator_(scope, tested_.layout()),
      left_rows_(kFirstPairCapacity),
      right_rows_(kFirstPairCapacity) {
  if (has_condition_) evaluator_.AddPredicate(*condition);
  for (const ColumnId column : ColumnsAmong(*plan.inputs[0], plan.output)) {
    null_left_.push_back(NullVector(scope.execution().plan.TypeOf(column)));
  }
}

void PairJoiner::Begin(const Batch& left, const std::vector<Vector>& right,
                       const Consumer& consumer, Bool* right_matched) {
  left_ = left;
  right_ = &right;
  consumer_ = &consumer;
  right_matched_ = right_matched;
  pairs_ = 0;
  if (kind_ != JoinKind::kInner) matched_.assign(left.size, 0);
  while (left_rows_.size() < left.size) MakeRoom();
}

bool PairJoiner::AddAll(std::span<const std::uint32_t> left_rows,
                        std::span<const std::uint32_t> right_rows) {
  for (std::size_t done = 0; done < left_rows.size();) {
    const std::size_t count = std::min(left_rows.size() - done, left_rows_.size() - pairs_);
    std::copy_n(&left_rows[done], count, &left_rows_[pairs_]);
    std::copy_n(&right_rows[done], count, &right_rows_[pairs_]);
    done += count;
    pairs_ += count;
    if (pairs_ == left_rows_.size() && !MakeRoom()) return false;
  }
  return true;
}

bool PairJoiner::AddAtMostOneEach(std::span<const std::uint32_t> right_rows) {
  if (keeps_unmatched_) {
    for (std::uint32_t row = 0; row < right_rows.size(); ++row) {
      if (right_rows[row] != kNoRow && !Add(row, right_rows[row])) return false;
      if ((has_condition_ || right_rows[row] == kNoRow) && !EndRow(row)) return false;
    }
    return true;
  }
  std::size_t pairs = 0;
  for (std::uint32_t row = 0; row < right_rows.size(); ++row) {
    left_rows_[pairs] = row;
    right_rows_[pairs] = right_rows[row];
    pairs += right_rows[row] != kNoRow ? 1 : 0;
  }
  pairs_ = pairs;
  return true;
}

bool PairJoiner::AddRuns(std::span<Candidates> candidates,
                         std::span<const std::uint32_t> right_rows) {
  if (tests_only_) {
    SettleRows(candidates, right_rows);
    return true;
  }
  std::size_t flush_at = stops_early_ ? 2 : kBatchRows;
  for (std::uint32_t row = 0; row < candidates.size(); ++row) {
    for (std::uint32_t i = candidates[row].begin; i < candidates[row].end; ++i) {
      if (!Add(row, right_rows[i])) return false;
      if (pairs_ < flush_at) continue;
      if (!Flush()) return false;
      flush_at *= kGrowthOfTries;
    }
    if (!EndRow(row)) return false;
  }
  return true;
}

// Nothing goes to the consumer meanwhile, so nothing here is refused.
void PairJoiner::SettleRows(std::span<Candidates> candidates,
                            std::span<const std::uint32_t> right_rows) {
  std::size_t share = 1;
  for (bool more = true; std::exchange(more, false);) {
    for (std::uint32_t row = 0; row < candidates.size(); ++row) {
      auto& [next, end] = candidates[row];
      if (matched_[row] != 0) continue;
      const std::size_t count = std::min<std::size_t>(end - next, share);
      for (const std::uint32_t right : right_rows.subspan(next, count)) Add(row, right);
      next += count;
      more = more || next < end;
    }
    Flush();
    share = std::min(share * kGrowthOfTries, kBatchRows);
  }
}

// The pairs of a batch are cut at kBatchRows whatever room there was at first, since where batches
// end decides how float sums round.
bool PairJoiner::MakeRoom() {
  if (left_rows_.size() == kBatchRows) return Flush();
  left_rows_.resize(2 * left_rows_.size());
  right_rows_.resize(left_rows_.size());
  return true;
}

bool PairJoiner::Flush() {
  std::size_t count = std::exchange(pairs_, 0);
  if (count == 0) return true;
  CheckInterrupt();
  if (profile_ != nullptr) profile_->examined += count;
  const Bool* passed = has_condition_ ? TestCondition(count) : nullptr;
  if (kind_ == JoinKind::kInner && passed != nullptr && given_.layout().empty()) {
    count = CountTrue(passed, count);
    return count == 0 || (*consumer_)({count, {}});
  }
  if (kind_ != JoinKind::kInner || passed != nullptr) count = KeepPairs(passed, count);
  if (tests_only_ || count == 0) return true;
  const bool some_lack_right =
      keeps_unmatched_ && std::count(right_rows_.data(), right_rows_.data() + count, kNoRow) > 0;
  return Emit(given_.Gather(*this, count, some_lack_right), *consumer_);
}

const Bool* PairJoiner::TestCondition(std::size_t count) {
  evaluator_.Load(tested_.Gather(*this, count, keeps_unmatched_));
  if (!keeps_unmatched_) return evaluator_.Test(0);
  real_.resize(count);
  for (std::size_t i = 0; i < count; ++i) real_[i] = right_rows_[i] != kNoRow ? 1 : 0;
  return evaluator_.Test(0, real_.data());
}

std::size_t PairJoiner::KeepPairs(const Bool* passed, std::size_t count) {
  std::size_t kept = 0;
  if (kind_ == JoinKind::kInner) {
    if (CountTrue(passed, count) == count) return count;
    for (const std::uint32_t pair : selector_.Of(passed, count)) {
      left_rows_[kept] = left_rows_[pair];
      right_rows_[kept++] = right_rows_[pair];
    }
    return kept;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t left = left_rows_[i];
    const std::uint32_t right = right_rows_[i];
    if (right == kNoRow ? matched_[left] != 0 : passed != nullptr && passed[i] == 0) continue;
    matched_[left] = 1;
    if (right_matched_ != nullptr && right != kNoRow) right_matched_[right] = 1;
    left_rows_[kept] = left;
    right_rows_[kept++] = right;
  }
  return kept;
}

bool PairJoiner::Finish() {
  if (!Flush()) return false;
  if (!tests_only_) return true;
  if (kind_ == JoinKind::kAnti) {
    for (Bool& matched : matched_) matched ^= 1;
  }
  const Batch kept = given_.left.Keep(left_, matched_.data());
  return kept.size == 0 || Emit(kept, *consumer_);
}

bool PairJoiner::EmitUnmatched(const std::vector<Vector>& right, std::span<const Bool> matched,
                               std::size_t morsel, Consumer consumer) {
  Array<std::uint32_t> rows;
  const std::size_t first = morsel * kBatchRows;
  for (std::size_t row = first; row < first + RowsInMorsel(morsel, matched.size()); ++row) {
    if (matched[row] == 0) rows.push_back(static_cast<std::uint32_t>(row));
  }
  return rows.empty() ||
         Emit(given_.Concatenate({rows.size(), null_left_}, given_.right.Gather(right, rows)),
              consumer);
}

}  // namespace entable::internal
