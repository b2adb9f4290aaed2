// The edge of the library: what every public call that does work goes through.
#ifndef ENTABLE_ENGINE_API_GUARD_H_
#define ENTABLE_ENGINE_API_GUARD_H_

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/current_error.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/object.h"
#include "engine/api/world_access.h"
#include "engine/exec/host/host_call.h"
#include "engine/session/session.h"
#include "entable/error.h"

namespace entable::internal {

inline std::shared_ptr<Session> Hold(Session* session) {
  return session == nullptr ? nullptr : session->shared_from_this();
}

// Turns what `call` throws into an Error, placed in `sql`.
template <typename Call>
Result<std::invoke_result_t<Call>> Catching(Call call, std::string_view sql = {}) {
  try {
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

// Runs `call`, which can be cancelled, and turns what it throws into an Error placed in `sql`. The
// session is held meanwhile, since the host's code may destroy the World.
template <typename Call>
Result<std::invoke_result_t<Call>> Guard(std::shared_ptr<Session> held, std::string_view sql,
                                         Call call) {
  const DeferredRelease objects;
  const std::shared_ptr<Session> session = std::move(held);
  const auto run = [&] {
    if (session == nullptr) Fail(ErrorCode::misuse, "the world has been destroyed or moved from");
    if (HostCall::IsFrom(session->interrupt())) {
      Fail(ErrorCode::misuse, "a function or an attached table cannot use the world that calls it");
    }
    const InterruptScope interrupt(&session->interrupt());
    const AccountScope account(&session->memory());
    return call();
  };
  return Catching(run, sql);
}

template <typename Call>
Result<std::invoke_result_t<Call>> Guard(Session* session, std::string_view sql, Call call) {
  return Guard(Hold(session), sql, std::move(call));
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_GUARD_H_
