// One typed call that changes one entity. The common case is inline, so that the tests of its kind
// fold away in each caller.
#ifndef ENTABLE_ENGINE_TYPED_ROW_CHANGE_H_
#define ENTABLE_ENGINE_TYPED_ROW_CHANGE_H_

#include <cstdint>

#include "engine/session/session.h"
#include "engine/typed/mapping.h"
#include "entable/detail/calls.h"
#include "storage/row_shape.h"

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

[[gnu::always_inline]] inline Entity WriteRow(Store& store, const RowShape& shape,
                                              const RowChange& change) {
  if (change.kind == RowChange::Kind::kSpawn) return store.SpawnOne(shape, change.cells);
  if (change.kind == RowChange::Kind::kAdd) {
    store.AddOne(change.id, shape, change.cells);
  } else {
    store.SetOne(change.id, shape, change.cells);
  }
  return change.id;
}

// For when there is more to do than that.
Entity WriteRowWithCare(Session& session, const Mapping& mapping, RowChange change);

// All or nothing. Returns the entity.
[[gnu::always_inline]] inline Entity ApplyRowChange(Session& session, const RowChange& change) {
  if (change.kind == RowChange::Kind::kDestroy) {
    if (session.store.Destroy({&change.id, 1}) == 0) FailDeadEntity(change.id);
    return change.id;
  }
  const Mapping& mapping = session.mappings.Of(*change.list, session.catalog());
  if (change.kind == RowChange::Kind::kRemove) {
    session.store.RemoveOne(change.id, mapping.shape);
    return change.id;
  }
  if (change.kind == RowChange::Kind::kSet &&
      !(mapping.complete && session.state().Has(change.id, mapping.shape.components[0]))) {
    FailLacking(session.state(), change.id, *change.list);
  }
  const bool simple = mapping.complete && !mapping.has_text && !mapping.has_checks;
  return simple ? WriteRow(session.store, mapping.shape, change)
                : WriteRowWithCare(session, mapping, change);
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_TYPED_ROW_CHANGE_H_
