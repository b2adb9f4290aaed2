// The typed calls on one entity.
#include "entable/detail/calls.h"

#include <memory>

#include "common/object.h"
#include "engine/api/typed/entry.h"
#include "engine/api/typed/mapping.h"
#include "engine/api/typed/queued_changes.h"
#include "engine/api/typed/typed_state.h"
#include "entable/world.h"

namespace entable {
namespace internal {
namespace {

// The list's shape, if a write has nothing to see to but its cells. Only its routes may be trusted.
inline const RowShape* SimpleShape(const Session* session, const detail::TypeList& list) {
  const TypedState* typed = session == nullptr ? nullptr : TypedState::Find(*session);
  if (typed == nullptr || !session->read_only_because().empty() ||
      !session->subscriptions().empty() || HostCall::IsFrom(session->interrupt())) {
    return nullptr;
  }
  const Mapping* mapping = typed->mappings.Latest(list);
  return mapping != nullptr && mapping->simple ? &mapping->shape : nullptr;
}

Entity MakeOrQueue(Session& session, const RowChange& change) {
  if (TypedState::Of(session).queue != nullptr) return TypedState::Of(session).queue->Push(change);
  session.RequireWritable();
  const Entity id = ApplyRowChange(session, change);
  NotifyOfTypedWrite(session);
  return id;
}

// These two hold the session, as a function of the host's in a CHECK may destroy the World.
[[gnu::noinline]] Result<void> EnterChange(Session* session, RowChange::Kind kind, Entity id,
                                           detail::TypeList* list = nullptr,
                                           RowCells cells = nullptr) {
  const DeferredRelease objects;
  const std::shared_ptr<Session> alive = Hold(session);
  return Enter(session, [&](Session& entered) { MakeOrQueue(entered, {kind, id, list, cells}); });
}

[[gnu::noinline]] Entity EnterSpawn(Session* session, detail::TypeList& list, RowCells cells) {
  const std::shared_ptr<Session> alive = Hold(session);
  return EnterOrThrow(session, [&](Session& entered) {
    return MakeOrQueue(entered, {RowChange::Kind::kSpawn, {}, &list, cells});
  });
}

struct FoundRow {
  const PagedArray* columns = nullptr;  // the component's; past the table's end for a tag
  std::uint32_t row = kNoRow;
  ArchetypeId archetype = kNoArchetype;
};

FoundRow FindRow(const State& state, Entity id, ComponentId component) {
  if (state.HasSideTable(component)) {
    return {&state.table(component).ids() + kFirstFieldColumn, state.RowOf(component, id)};
  }
  const Location location = state.Locate(id);
  if (!location.alive()) return {};
  const Archetype& archetype = state.archetype(location.archetype);
  const std::uint32_t first = archetype.FirstColumn(component);
  if (first == kNoColumn) return {};
  return {&archetype.table().ids() + first, location.row, location.archetype};
}

void FindCells(Session& session, detail::TypeList& list, Entity id, const void** cells,
               detail::Finder& finder) {
  const State& state = session.state();
  const Mapping& mapping = MappingOf(session, list);
  const FoundRow found =
      mapping.complete ? FindRow(state, id, mapping.shape.components[0]) : FoundRow();
  if (found.row == kNoRow) FailLacking(state, id, list);
  const std::span<const FieldId> fields = mapping.shape.fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const PagedArray& column = found.columns[fields[i].position];
    const bool null = column.is_null(found.row);
    if (null && !mapping.members[i].optional) FailNullInMember(state.catalog(), fields[i], id);
    cells[i] = null ? nullptr : column.CellAt(found.row);
  }
  if (found.archetype != kNoArchetype) {
    mapping.finder_tables.Add(session, found.archetype, found.columns, fields, finder);
  }
}

}  // namespace
}  // namespace internal

namespace detail {

using internal::EnterChange;
using internal::EnterSpawn;
using internal::RowChange;
using internal::Session;
using internal::SimpleShape;

Result<void> Declare(Session* session, TypeList& list) {
  return Enter(session, [&](Session& entered) {
    if (MappingOf(entered, list).complete) return;
    entered.RequireWritable();
    Atomically(entered.store(), [&] { CreateMissing(entered, list); });
  });
}

Result<void> Reserve(Session* session, TypeList& list, std::size_t count) {
  return Enter(session, [&](Session& entered) {
    entered.RequireWritable();
    Atomically(entered.store(), [&] {
      MappingOf(entered, list);
      CreateMissing(entered, list);
      entered.store().MakeRoom(MappingOf(entered, list).shape.components, count);
    });
  });
}

Entity Spawn(Session* session, TypeList& list, const void* const* cells) {
  const internal::RowShape* shape = SimpleShape(session, list);
  const Entity id = shape != nullptr ? session->store().TrySpawnOne(*shape, cells) : Entity();
  return id != Entity() ? id : EnterSpawn(session, list, cells);
}

Result<void> Add(Session* session, TypeList& list, Entity id, const void* const* cells) {
  const internal::RowShape* shape = SimpleShape(session, list);
  if (shape != nullptr && session->store().TryAddOne(id, *shape, cells)) return {};
  return EnterChange(session, RowChange::Kind::kAdd, id, &list, cells);
}

Result<void> Set(Session* session, TypeList& list, Entity id, const void* const* cells) {
  const internal::RowShape* shape = SimpleShape(session, list);
  if (shape != nullptr && session->store().TrySetOne(id, *shape, cells)) return {};
  return EnterChange(session, RowChange::Kind::kSet, id, &list, cells);
}

Result<void> Remove(Session* session, TypeList& list, Entity id) {
  const internal::RowShape* shape = SimpleShape(session, list);
  if (shape != nullptr && session->store().TryRemoveOne(id, *shape)) return {};
  return EnterChange(session, RowChange::Kind::kRemove, id, &list);
}

bool Has(Session* session, TypeList& list, Entity id) {
  return EnterOrThrow(session, [&](Session& entered) {
    const internal::Mapping& mapping = MappingOf(entered, list);
    return mapping.complete && entered.state().Has(id, mapping.shape.components[0]);
  });
}

Result<void> Get(Session* session, TypeList& list, Entity id, const void** cells, Finder& finder) {
  return Enter(session,
               [&](Session& entered) { internal::FindCells(entered, list, id, cells, finder); });
}

std::string_view LoadText(const void* cells, std::size_t row) {
  return static_cast<const internal::Text*>(cells)[row].view();
}

Value LoadObject(const void* cells, std::size_t row) {
  return internal::ObjectOfCell(static_cast<const internal::Text*>(cells)[row]);
}

}  // namespace detail

bool World::alive(Entity entity) const {
  return session_ != nullptr && session_->state().Alive(entity);
}

Result<void> World::destroy(Entity entity) {
  return internal::EnterChange(session_.get(), internal::RowChange::Kind::kDestroy, entity);
}

}  // namespace entable
