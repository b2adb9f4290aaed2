// Folds the rows of each frame of a window, in constant time a frame on average.
//
// It is a queue made of two stacks, so it needs no inverse: nothing is ever subtracted from a sum.
// It starts afresh wherever a frame shares no row with the one before, so the rounding within a
// partition depends on that partition alone.
#ifndef ENTABLE_ENGINE_FUNCTIONS_SLIDING_H_
#define ENTABLE_ENGINE_FUNCTIONS_SLIDING_H_

#include <cstdint>
#include <type_traits>

#include "common/frames.h"
#include "common/memory.h"

namespace entable::internal {

// of_row(row) is the state of one row, and merge(state, later) adds to a state. A state that is
// made with {} has no rows.
template <typename OfRow, typename Merge>
class SlidingFold {
 public:
  using State = std::invoke_result_t<OfRow, std::uint32_t>;

  SlidingFold(OfRow of_row, Merge merge) : of_row_(of_row), merge_(merge) {}

  // Neither bound of `frame` is before that of the last call.
  State Over(RowFrame frame) {
    if (frame.begin >= end_) {
      middle_ = end_ = frame.begin;
      newer_ = {};
    }
    for (; end_ < frame.end; ++end_) merge_(newer_, of_row_(end_));
    if (frame.begin > middle_) Turn(frame.begin);
    if (frame.begin == middle_) return newer_;
    State whole = older_[middle_ - frame.begin];
    merge_(whole, newer_);
    return whole;
  }

 private:
  void Turn(std::uint32_t begin) {
    middle_ = end_;
    newer_ = {};
    older_.resize(middle_ - begin + 1);
    older_[0] = {};
    for (std::uint32_t count = 1; count < older_.size(); ++count) {
      older_[count] = of_row_(middle_ - count);
      merge_(older_[count], older_[count - 1]);
    }
  }

  OfRow of_row_;
  Merge merge_;
  Array<State> older_;  // for each count, the state of so many rows before middle_
  State newer_{};       // of the rows from middle_ up to end_
  std::uint32_t middle_ = 0;
  std::uint32_t end_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_SLIDING_H_
