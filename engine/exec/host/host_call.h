// Calling the host's code from the middle of a statement, when its world is in no state to be used.
#ifndef ENTABLE_ENGINE_EXEC_HOST_HOST_CALL_H_
#define ENTABLE_ENGINE_EXEC_HOST_HOST_CALL_H_

#include <string_view>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"

namespace entable::internal {

// Marks this thread as inside such a call. A world is known by its Interrupt, which every thread
// that works for its statement obeys.
class HostCall {
 public:
  HostCall() : outer_(std::exchange(innermost_, this)) {
    if (world_ != nullptr) world_->CountHostCalls(1);
  }
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  ~HostCall() {
    if (world_ != nullptr) world_->CountHostCalls(-1);
    innermost_ = outer_;
  }

  static bool IsFrom(const Interrupt& world) {
    if (!world.has_host_calls()) return false;
    for (const HostCall* call = innermost_; call != nullptr; call = call->outer_) {
      if (call->world_ == &world) return true;
    }
    return false;
  }

 private:
  static inline thread_local constinit const HostCall* innermost_ = nullptr;
  const HostCall* outer_;
  const Interrupt* world_ = InterruptScope::current();
};

// The Failure for the exception that is being handled, which came out of `culprit`. An Exception
// keeps its code. std::bad_alloc is thrown again.
Failure HostFailure(std::string_view culprit);

// Runs the host's `code`, and throws the HostFailure of what that throws.
template <typename Code>
void BlameHost(std::string_view culprit, const Code& code) {
  try {
    code();
  } catch (...) {
    throw HostFailure(culprit);
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_HOST_HOST_CALL_H_
