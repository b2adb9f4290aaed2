// Cuts a range into a few runs of neighbours, for threads to share; or leaves it whole.
//
// Unlike morsels, slices are cut by the number of threads. They suit only work whose result does
// not depend on where the cuts are.
#ifndef ENTABLE_ENGINE_EXEC_SLICES_H_
#define ENTABLE_ENGINE_EXEC_SLICES_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "engine/exec/execution.h"
#include "engine/exec/operator.h"

namespace entable::internal {

struct Slice {
  std::size_t number;
  std::size_t begin;
  std::size_t end;
};

class Slices {
 public:
  using Step = absl::FunctionRef<void(const Slice& slice, std::size_t worker)>;

  // One slice, for this thread.
  explicit Slices(std::size_t size) : size_(size) {}
  // Of the morsels of `work`, which may be single rows. Several if threads pay.
  Slices(const Execution& execution, const Work& work);

  std::size_t count() const { return count_; }

  // As ThreadPool::ForEach.
  void ForEach(Step step) const;

 private:
  Slice At(std::size_t number) const {
    return {number, size_ * number / count_, size_ * (number + 1) / count_};
  }

  std::size_t size_;
  std::size_t count_ = 1;
  ThreadPool* threads_ = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SLICES_H_
