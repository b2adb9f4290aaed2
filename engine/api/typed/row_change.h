// One typed call that changes one entity, link or singleton.
#ifndef ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
#define ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_

#include <string>

#include "engine/api/typed/mapping.h"
#include "engine/api/typed/typed_state.h"
#include "engine/session/session.h"
#include "entable/detail/calls.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

struct RowChange {
  bool Creates() const { return call == RowCall::kSpawn || call == RowCall::kClone; }

  RowCall call;
  // The entity, or the source of a link. For kSpawn and kClone, one that has been made in advance.
  Entity id;
  detail::TypeList* list = nullptr;  // none for kDestroy and kClone
  // As entable/detail/calls.h describes them, for the calls that are given structs.
  const void* const* members = nullptr;
  // The target of a link, or the entity to clone.
  Entity other = {};
  const std::string* bundle = nullptr;  // for kSpawn
};

[[noreturn]] void FailDeadEntity(Entity id);
// These say that the entity is dead, or else that it lacks the list's one component.
Error LackingError(const State& state, Entity id, const detail::TypeList& list);
[[noreturn, gnu::noinline]] void FailLacking(const State& state, Entity id,
                                             const detail::TypeList& list);

// One transaction, with all that may come before and after its step: creating components, making
// the cells of texts and objects, and verifying checks. The caller holds the session.
Entity ApplyRowChange(Session& session, const RowChange& change);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
