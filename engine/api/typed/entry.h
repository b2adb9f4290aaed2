// The edge of the library for typed calls, which are too short to be cancelled.
#ifndef ENTABLE_ENGINE_API_TYPED_ENTRY_H_
#define ENTABLE_ENGINE_API_TYPED_ENTRY_H_

#include <type_traits>

#include "common/failure.h"
#include "common/memory_account.h"
#include "engine/api/guard.h"
#include "engine/exec/host/host_call.h"
#include "engine/session/session.h"
#include "entable/error.h"

namespace entable::internal {

[[gnu::noinline]] void NotifyOutsideStatement(Session& session);

// For the end of a call that may have written. The session may be gone afterwards.
inline void NotifyOfTypedWrite(Session& session) {
  if (session.store().HasWatchedWrites()) NotifyOutsideStatement(session);
}

[[noreturn, gnu::noinline]] void FailUnusable(const Session* session);

inline Session& RequireUsable(Session* session) {
  if (session == nullptr || HostCall::IsFrom(session->interrupt())) FailUnusable(session);
  return *session;
}

// Returns call(*session), and throws its failure as an Exception.
template <typename Call>
auto EnterOrThrow(Session* session, const Call& call) {
  try {
    const AccountScope account(&RequireUsable(session).memory());
    return call(*session);
  } catch (...) {
    throw Exception(CurrentError({}));
  }
}

template <typename Call>
Result<std::invoke_result_t<Call, Session&>> Enter(Session* session, const Call& call) {
  try {
    const AccountScope account(&RequireUsable(session).memory());
    if constexpr (std::is_void_v<std::invoke_result_t<Call, Session&>>) {
      call(*session);
      return {};
    } else {
      return call(*session);
    }
  } catch (...) {
    return CurrentError({});
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_ENTRY_H_
