// For a handler that takes a Failure as its verdict on some SQL, such as "this view is broken".
// Running out of time or memory is no verdict, and has to fail the statement that asked.
#ifndef ENTABLE_COMMON_EXHAUSTION_H_
#define ENTABLE_COMMON_EXHAUSTION_H_

#include "common/failure.h"
#include "common/interrupt.h"

namespace entable::internal {

// `failure` is the one that is being handled.
inline void RethrowIfExhausted(const Failure& failure) {
  CheckInterrupt();
  if (failure.code == ErrorCode::out_of_memory) throw;
}

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_EXHAUSTION_H_
