// One typed call that changes one entity.
#ifndef ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
#define ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_

#include <cstdint>

#include "engine/api/typed/mapping.h"
#include "engine/session/session.h"
#include "entable/detail/calls.h"
#include "storage/write/row_shape.h"

namespace entable::internal {

struct RowChange {
  enum class Kind : std::uint8_t { kSpawn, kAdd, kSet, kRemove, kDestroy };

  Kind kind;
  Entity id;                         // none for kSpawn
  detail::TypeList* list = nullptr;  // none for kDestroy
  RowCells cells = nullptr;          // none for kRemove and kDestroy
};

[[noreturn]] void FailDeadEntity(Entity id);
// Says that the entity is dead, or else that it lacks the list's one component.
[[noreturn]] void FailLacking(const State& state, Entity id, const detail::TypeList& list);

// All or nothing. Returns the entity.
Entity ApplyRowChange(Session& session, const RowChange& change);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
