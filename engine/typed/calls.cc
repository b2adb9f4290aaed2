// The typed calls on one entity.
#include "entable/detail/calls.h"

#include "common/object.h"
#include "engine/typed/entry.h"
#include "engine/typed/mapping.h"
#include "engine/typed/queued_changes.h"
#include "entable/world.h"

namespace entable {
namespace internal {
namespace {

[[gnu::always_inline]] inline Entity MakeOrQueue(Session& session, const RowChange& change) {
  if (session.queued_changes != nullptr) return session.queued_changes->Push(change);
  session.RequireWritable();
  const Entity id = ApplyRowChange(session, change);
  NotifyOfTypedWrite(session);
  return id;
}

template <RowChange::Kind Kind>
Result<void> EnterChange(Session* session, Entity id, detail::TypeList* list = nullptr,
                         RowCells cells = nullptr) {
  const DeferredRelease objects;
  return Enter(session, [&](Session& entered) { MakeOrQueue(entered, {Kind, id, list, cells}); });
}

struct FoundRow {
  const PagedArray* columns = nullptr;  // the component's; past the table's end for a tag
  std::uint32_t row = kNoRow;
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
  return {&archetype.table().ids() + first, location.row};
}

void FindCells(Session& session, detail::TypeList& list, Entity id, const void** cells) {
  const State& state = session.state();
  const Mapping& mapping = session.mappings.Of(list, state.catalog());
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
}

}  // namespace
}  // namespace internal

namespace detail {

using internal::RowChange;
using internal::Session;

Result<void> Declare(Session* session, TypeList& list) {
  return Enter(session, [&](Session& entered) {
    if (entered.mappings.Of(list, entered.catalog()).complete) return;
    entered.RequireWritable();
    Atomically(entered.store, [&] { CreateMissing(entered, list); });
  });
}

Result<void> Reserve(Session* session, TypeList& list, std::size_t count) {
  return Enter(session, [&](Session& entered) {
    entered.RequireWritable();
    Atomically(entered.store, [&] {
      entered.mappings.Of(list, entered.catalog());
      CreateMissing(entered, list);
      entered.store.MakeRoom(entered.mappings.Of(list, entered.catalog()).shape.components, count);
    });
  });
}

Entity Spawn(Session* session, TypeList& list, const void* const* cells) {
  return EnterOrThrow(session, [&](Session& entered) {
    return internal::MakeOrQueue(entered, {RowChange::Kind::kSpawn, {}, &list, cells});
  });
}

Result<void> Add(Session* session, TypeList& list, Entity id, const void* const* cells) {
  return internal::EnterChange<RowChange::Kind::kAdd>(session, id, &list, cells);
}

Result<void> Set(Session* session, TypeList& list, Entity id, const void* const* cells) {
  return internal::EnterChange<RowChange::Kind::kSet>(session, id, &list, cells);
}

Result<void> Remove(Session* session, TypeList& list, Entity id) {
  return internal::EnterChange<RowChange::Kind::kRemove>(session, id, &list);
}

bool Has(Session* session, TypeList& list, Entity id) {
  return EnterOrThrow(session, [&](Session& entered) {
    const internal::Mapping& mapping = entered.mappings.Of(list, entered.catalog());
    return mapping.complete && entered.state().Has(id, mapping.shape.components[0]);
  });
}

Result<void> Get(Session* session, TypeList& list, Entity id, const void** cells) {
  return Enter(session, [&](Session& entered) { internal::FindCells(entered, list, id, cells); });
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
  return internal::EnterChange<internal::RowChange::Kind::kDestroy>(session_.get(), entity);
}

}  // namespace entable
