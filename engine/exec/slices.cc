#include "engine/exec/slices.h"

#include <algorithm>

#include "common/interrupt.h"

namespace entable::internal {

Slices::Slices(const Execution& execution, const Work& work) : size_(work.morsels) {
  // More than one each, so that a thread that comes late or runs slowly leaves some to the others.
  constexpr std::size_t kMostForWorker = 8;
  constexpr std::size_t kLeastCostOfSlice = 50'000;
  const std::size_t most = std::min(work.morsels, kMostForWorker * execution.workers);
  std::size_t count = execution.eager ? most : std::min(most, work.cost / kLeastCostOfSlice);
  if (count > execution.workers) count -= count % execution.workers;
  if (!ThreadsPay(execution, {count, work.cost, work.independent})) return;
  count_ = count;
  threads_ = execution.threads;
}

void Slices::ForEach(Step step) const {
  if (threads_ == nullptr) return step(At(0), 0);
  threads_->ForEach(count_, [&](std::size_t slice, std::size_t worker) {
    CheckInterrupt();
    step(At(slice), worker);
  });
}

}  // namespace entable::internal
