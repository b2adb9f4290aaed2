#include "engine/session/session.h"

#include "planner/optimize/optimizer.h"

namespace entable::internal {

BindContext Session::Binding(std::span<const Type> parameter_types) {
  return {catalog(), functions(), environment_, parameter_types};
}

StatementPlan Session::Finish(StatementPlan bound) const {
  if (settings.optimizer)
    Optimize(bound, state(), functions(), {.use_indexes = tuning.use_indexes});
  PruneColumns(bound);
  return bound;
}

ThreadPool* Session::threads() {
  const auto wanted = static_cast<std::size_t>(settings.threads);
  if (wanted == 1) {
    threads_ = nullptr;
  } else if (threads_ == nullptr || threads_->workers() != wanted) {
    threads_ = std::make_unique<ThreadPool>(wanted);
  }
  return threads_.get();
}

}  // namespace entable::internal
