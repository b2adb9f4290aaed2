#include "engine/api/typed/row_change.h"

#include <string>

#include "common/strings.h"
#include "engine/api/typed/typed_state.h"

namespace entable::internal {
namespace {

Entity WriteRow(Store& store, const RowShape& shape, const RowChange& change) {
  if (change.kind == RowChange::Kind::kSpawn) return store.SpawnOne(shape, change.cells);
  if (change.kind == RowChange::Kind::kAdd) {
    store.AddOne(change.id, shape, change.cells);
  } else {
    store.SetOne(change.id, shape, change.cells);
  }
  return change.id;
}

Entity WriteRowWithCare(Session& session, const Mapping& mapping, RowChange change) {
  if (!mapping.complete) {
    return Atomically(session.store(), [&] {
      CreateMissing(session, *change.list);
      return ApplyRowChange(session, change);
    });
  }
  for (std::size_t i = 0; i < mapping.members.size(); ++i) {
    if (mapping.members[i].type != Type::text || change.cells[i] == nullptr) continue;
    RequireStorableText(session.catalog(), mapping.shape.fields[i],
                        *static_cast<const std::string*>(change.cells[i]));
  }
  if (!mapping.has_checks) return WriteRow(session.store(), mapping.shape, change);
  return Atomically(session.store(), [&] {
    const Entity id = WriteRow(session.store(), mapping.shape, change);
    VerifyChecks(session, mapping, {&id, 1});
    return id;
  });
}

}  // namespace

Entity ApplyRowChange(Session& session, const RowChange& change) {
  if (change.kind == RowChange::Kind::kDestroy) {
    if (session.store().Destroy({&change.id, 1}) == 0) FailDeadEntity(change.id);
    return change.id;
  }
  const Mapping& mapping = MappingOf(session, *change.list);
  if (change.kind == RowChange::Kind::kRemove) {
    session.store().RemoveOne(change.id, mapping.shape);
    return change.id;
  }
  if (change.kind == RowChange::Kind::kSet &&
      !(mapping.complete && session.state().Has(change.id, mapping.shape.components[0]))) {
    FailLacking(session.state(), change.id, *change.list);
  }
  return mapping.simple ? WriteRow(session.store(), mapping.shape, change)
                        : WriteRowWithCare(session, mapping, change);
}

void FailDeadEntity(Entity id) {
  Fail(ErrorCode::dead_entity, Concat("entity ", to_string(id), " is not alive"));
}

void FailLacking(const State& state, Entity id, const detail::TypeList& list) {
  if (!state.Alive(id)) FailDeadEntity(id);
  Fail(ErrorCode::missing_component,
       Concat("entity ", to_string(id), " has no ", ComponentNameOf(*list.types[0])), {},
       "has tests for a component, and add gives one");
}

}  // namespace entable::internal
