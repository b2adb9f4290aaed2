// World::save, load and merge.
#include "engine/api/guard.h"
#include "engine/session/save/save_load.h"
#include "engine/session/session.h"
#include "entable/world.h"

namespace entable {
namespace {

// Options::read_only does not bind the host's own load, though any other reason does.
std::vector<std::string> LoadForHost(internal::Session& session, std::string_view bytes) {
  const std::string_view reason = session.read_only_because();
  const internal::Session::ReadOnlyScope scope(session,
                                               reason == internal::kOpenedReadOnly ? "" : reason);
  return internal::LoadFromMemory(session, bytes);
}

}  // namespace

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
  internal::Session* const session = session_.get();  // a subscriber may destroy this World
  return internal::Guard(session, {}, [&] {
    session->RequireNoCallback();
    session->BeginCall();
    std::vector<std::string> warnings = LoadForHost(*session, bytes);
    session->subscriptions().Notify();
    return warnings;
  });
}

Result<QueryResult> World::merge(std::string_view bytes) {
  internal::Session* const session = session_.get();
  return internal::Guard(session, {}, [&] {
    session->RequireNoCallback();
    session->BeginCall();
    internal::ResultPtr merged = internal::MergeFromMemory(*session, bytes);
    session->subscriptions().Notify();
    return internal::ResultAccess::Wrap(std::move(merged));
  });
}

}  // namespace entable
