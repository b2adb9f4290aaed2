#include "engine/exec/spatial/bound_tester.h"

#include <cstring>

#include "planner/walk.h"

namespace entable::internal {
namespace {

std::vector<ColumnId> ColumnsOfBothSides(const Plan& plan) {
  std::vector<ColumnId> columns = plan.inputs[0]->output;
  columns.insert(columns.end(), plan.inputs[1]->output.begin(), plan.inputs[1]->output.end());
  return columns;
}

void ListRowsOfPairs(BoundTester::Side side, std::span<const Run> runs,
                     Array<std::uint32_t>& rows) {
  rows.clear();
  for (const Run run : runs) {
    const std::size_t at = rows.size();
    rows.resize(at + run.end - run.begin);
    std::transform(side.numbers + run.begin, side.numbers + run.end, rows.data() + at,
                   [&](std::uint32_t number) { return side.rows[number]; });
  }
}

}  // namespace

BoundTester::BoundTester(const Plan& plan, const Expr& bound, const SpatialInputs& inputs,
                         const Scope& scope)
    : inputs_(inputs),
      layout_(ColumnsOfBothSides(plan)),
      left_(*plan.inputs[0], ColumnsRead(bound)),
      right_(*plan.inputs[1], ColumnsRead(bound)),
      evaluator_(scope, layout_) {
  evaluator_.AddPredicate(bound);
}

std::size_t BoundTester::Settle(Side left, Side right, std::size_t count) {
  if (doubted_.empty()) return count;
  Test(left, right);
  const Bool* passed = passed_.data();
  std::size_t kept = 0;
  std::size_t next = 0;
  const auto keep_up_to = [&](std::size_t end) {
    for (std::uint32_t* numbers : {left.numbers, right.numbers}) {
      if (kept != next)
        std::memmove(numbers + kept, numbers + next, (end - next) * sizeof *numbers);
    }
    kept += end - next;
    next = end;
  };
  for (const Run run : doubted_) {
    for (keep_up_to(run.begin); next < run.end; ++next) {
      left.numbers[kept] = left.numbers[next];
      right.numbers[kept] = right.numbers[next];
      kept += *passed++;
    }
  }
  keep_up_to(count);
  doubted_.clear();
  return kept;
}

void BoundTester::Test(Side left, Side right) {
  ListRowsOfPairs(left, doubted_, left_rows_);
  ListRowsOfPairs(right, doubted_, right_rows_);
  passed_.clear();
  for (std::size_t morsel = 0; morsel < MorselsFor(left_rows_.size()); ++morsel) {
    const std::size_t first = morsel * kBatchRows;
    const std::size_t count = RowsInMorsel(morsel, left_rows_.size());
    both_ = left_.Gather(inputs_.left.columns(), {&left_rows_[first], count});
    right_.Gather(inputs_.right.columns(), {&right_rows_[first], count});
    both_.insert(both_.end(), right_.views().begin(), right_.views().end());
    evaluator_.Load({count, both_});
    passed_.append({evaluator_.Test(0), count});
  }
}

}  // namespace entable::internal
