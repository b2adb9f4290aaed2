// What the typed calls keep for each world.
#ifndef ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_
#define ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_

#include <memory>

#include "engine/api/typed/mapping.h"
#include "engine/session/session.h"

namespace entable::internal {

class QueuedChanges;

struct TypedState final : Session::Attachment {
  explicit TypedState(Session& session) : mappings(session) {}

  // nullptr until the first typed call.
  static TypedState* Find(const Session& session) {
    return static_cast<TypedState*>(session.attachment());
  }
  static TypedState& Of(Session& session) {
    if (Find(session) == nullptr) session.Attach(std::make_unique<TypedState>(session));
    return *Find(session);
  }

  Mappings mappings;
  // Where changes go while a loop runs, unless the world is read-only.
  QueuedChanges* queue = nullptr;
};

inline const Mapping& MappingOf(Session& session, detail::TypeList& list) {
  return TypedState::Of(session).mappings.Of(list, session.catalog());
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_
