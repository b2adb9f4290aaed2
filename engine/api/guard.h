// The edge of the library: what every public call that does work goes through.
#ifndef ENTABLE_ENGINE_API_GUARD_H_
#define ENTABLE_ENGINE_API_GUARD_H_

#include <string_view>
#include <type_traits>

#include "common/failure.h"
#include "common/interrupt.h"
#include "engine/session/session.h"
#include "entable/error.h"

namespace entable::internal {

// The Error for the exception that is being handled.
Error CurrentError(std::string_view sql) noexcept;

// Runs `call`, which can be cancelled, and turns what it throws into an Error placed in `sql`.
template <typename Call>
Result<std::invoke_result_t<Call>> Guard(Session* session, std::string_view sql, Call call) {
  try {
    if (session == nullptr) Fail(ErrorCode::misuse, "the world has been destroyed or moved from");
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
