// World::save and World::load.
#include "engine/api/guard.h"
#include "engine/save/save_load.h"
#include "engine/session/session.h"
#include "entable/world.h"

namespace entable {

Result<SavedWorld> World::save() const {
  return internal::Guard(session_.get(), {}, [&] {
    session_->RequireNoCallback();
    session_->BeginCall();
    SavedWorld saved;
    saved.warnings = internal::SaveToMemory(*session_, saved.bytes);
    return saved;
  });
}

Result<std::vector<std::string>> World::load(std::string_view bytes) {
  const std::shared_ptr<internal::Session> session = session_;  // a subscriber may do anything
  return internal::Guard(session.get(), {}, [&] {
    session->RequireNoCallback();
    session->BeginCall();
    std::vector<std::string> warnings = internal::LoadFromMemory(*session, bytes);
    session->subscriptions.Notify();
    return warnings;
  });
}

}  // namespace entable
