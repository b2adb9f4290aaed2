#include "common/interrupt.h"

#include "common/failure.h"
#include "common/strings.h"

namespace entable::internal {

void Interrupt::CheckSlowly() const {
  if (cancelled_.load(std::memory_order_relaxed) || (is_cancelled_ != nullptr && is_cancelled_())) {
    Fail(ErrorCode::cancelled, "the statement was cancelled");
  }
  if (timeout_ms_ == 0) return;
  const auto elapsed = std::chrono::steady_clock::now() - started_;
  if (std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count() >= timeout_ms_) {
    Fail(ErrorCode::timeout, Concat("the statement ran past timeout_ms = ", timeout_ms_));
  }
}

}  // namespace entable::internal
