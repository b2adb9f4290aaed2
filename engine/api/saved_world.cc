// World::save, load and merge; and diff, apply and checksum.
#include <optional>

#include "engine/api/guard.h"
#include "engine/api/typed/entry.h"
#include "engine/session/save/save_load.h"
#include "engine/session/session.h"
#include "entable/world.h"

namespace entable {
namespace {

// Options::read_only does not bind the host's own load and apply, though any other reason does.
template <typename Replace>
Result<std::vector<std::string>> ReplaceForHost(internal::Session* session, std::string_view bytes,
                                                Replace replace) {
  return internal::Guard(session, {}, [&] {
    session->RequireNoCallback();
    session->BeginCall();
    const std::string_view reason = session->read_only_because();
    std::optional<internal::Session::ReadOnlyScope> scope;
    scope.emplace(*session, reason == internal::kOpenedReadOnly ? "" : reason);
    std::vector<std::string> warnings = replace(*session, bytes);
    scope.reset();
    session->subscriptions().Notify();
    return warnings;
  });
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
  return ReplaceForHost(session_.get(), bytes,
                        [](internal::Session& session, std::string_view saved) {
                          return internal::LoadFromMemory(session, saved, std::nullopt);
                        });
}

Result<std::string> World::diff(const World& earlier) const {
  return internal::Guard(session_.get(), {}, [&] {
    for (internal::Session* each : {session_.get(), earlier.session_.get()})
      internal::RequireUsable(each).RequireNoCallback();
    session_->BeginCall();
    return internal::MakePatch(*session_, earlier.session_->state());
  });
}

Result<std::vector<std::string>> World::apply(std::string_view patch) {
  return ReplaceForHost(session_.get(), patch, internal::ApplyPatch);
}

Result<std::int64_t> World::checksum() const {
  return internal::Guard(session_.get(), {}, [&] {
    session_->BeginCall();
    internal::LastDigest& last = session_->last_digest();
    const internal::State& state = session_->state();
    const internal::Digest digest =
        session_->is_in_callback() ? last.Peek(state) : last.Of(state)->digest;
    return static_cast<std::int64_t>(digest.content);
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
