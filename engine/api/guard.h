// The edge of the library: what every public call that does work goes through.
#ifndef ENTABLE_ENGINE_API_GUARD_H_
#define ENTABLE_ENGINE_API_GUARD_H_

#include <memory>
#include <string_view>
#include <type_traits>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/object.h"
#include "engine/host/host_call.h"
#include "engine/session/session.h"
#include "entable/error.h"

namespace entable::internal {

// The Error for the exception that is being handled.
Error CurrentError(std::string_view sql) noexcept;

// Runs `call`, which can be cancelled, and turns what it throws into an Error placed in `sql`.
template <typename Call>
Result<std::invoke_result_t<Call>> Guard(Session* session, std::string_view sql, Call call) {
  const DeferredRelease objects;
  try {
    if (session == nullptr) Fail(ErrorCode::misuse, "the world has been destroyed or moved from");
    if (HostCall::IsFrom(session->interrupt)) {
      Fail(ErrorCode::misuse, "a function or an attached table cannot use the world that calls it");
    }
    // The host's code may destroy the World while this runs.
    const std::shared_ptr<Session> alive = session->shared_from_this();
    const InterruptScope interrupt(&session->interrupt);
    const AccountScope account(session->memory.get());
    if constexpr (std::is_void_v<std::invoke_result_t<Call>>) {
      call();
      return {};
    } else {
      return call();
    }
  } catch (...) {
    return CurrentError(sql);
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_GUARD_H_
