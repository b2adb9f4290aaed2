// What the typed calls keep for each world.
#ifndef ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_
#define ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_

#include <memory>
#include <vector>

#include "engine/api/typed/loop_plan.h"
#include "engine/api/typed/mapping.h"
#include "engine/session/session.h"

namespace entable::internal {

class QueuedChanges;

struct TypedState final : Session::Attachment {
  explicit TypedState(Session& session) : mappings(session) {}
  TypedState(Session& fork, const TypedState& original) : mappings(fork, original.mappings) {}

  static TypedState& Of(Session& session) {
    if (session.attachment() == nullptr) [[unlikely]]
      AttachTo(session);
    return *static_cast<TypedState*>(session.attachment());
  }
  [[gnu::noinline]] static void AttachTo(Session& session) {
    session.Attach(std::make_unique<TypedState>(session));
  }

  std::unique_ptr<Attachment> ForFork(Session& fork) const override {
    return std::make_unique<TypedState>(fork, *this);
  }

  Mappings mappings;
  // By the number of their terms. One that is in use is taken out.
  std::vector<std::unique_ptr<LoopPlan>> loop_plans;
  // Where changes go while a loop runs, unless the world is read-only.
  QueuedChanges* queue = nullptr;
};

inline const Mapping& MappingOf(Session& session, detail::TypeList& list) {
  return TypedState::Of(session).mappings.Of(list, session.catalog());
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_TYPED_STATE_H_
