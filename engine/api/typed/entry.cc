#include "engine/api/typed/entry.h"

#include <memory>

namespace entable::internal {

void NotifyOutsideStatement(Session& session) {
  const std::shared_ptr<Session> alive = session.shared_from_this();
  session.BeginCall();
  const InterruptScope scope(&session.interrupt());
  session.subscriptions().Notify();
}

void FailUnusable(const Session* session) {
  Fail(ErrorCode::misuse,
       session == nullptr ? "the world has been destroyed or moved from"
                          : "a function or an attached table cannot use the world that calls it");
}

}  // namespace entable::internal
