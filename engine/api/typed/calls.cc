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

// It holds the session, as a function of the host's in a CHECK may destroy the World.
[[gnu::noinline]] Entity MakeOrQueue(Session& session, const RowChange& change) {
  if (QueuedChanges* queue = TypedState::Of(session).queue) return queue->Push(change);
  session.RequireWritable();
  const std::shared_ptr<Session> alive = session.shared_from_this();
  const Entity id = ApplyRowChange(session, change);
  NotifyOfTypedWrite(session);
  return id;
}

// The same, less what a call that has nothing around its step can do without.
[[gnu::always_inline]] inline Entity Make(Session& session, const RowChange& change) {
  if (!session.read_only_because().empty()) return MakeOrQueue(session, change);
  const Mapping& mapping = MappingOf(session, *change.list);
  if (!mapping.is_bare) return MakeOrQueue(session, change);
  WriteTransaction transaction(session.store());
  const Entity id = WriteRow(transaction, mapping, change, change.members);
  transaction.Commit();
  NotifyOfTypedWrite(session);
  return id;
}

[[gnu::always_inline]] inline Result<void> EnterChange(Session* session, const RowChange& change) {
  const DeferredRelease objects;
  return Enter(session,
               [&](Session& entered) __attribute__((always_inline)) { Make(entered, change); });
}

void FindCells(Session& session, detail::TypeList& list, Entity id, const void** cells,
               detail::Finder& finder) {
  const State& state = session.state();
  const Mapping& mapping = MappingOf(session, list);
  const FoundRow found = mapping.complete ? state.FindRow(id, mapping.components[0]) : FoundRow();
  if (!found) FailLacking(state, id, list);
  const std::span<const FieldId> fields = mapping.fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const PagedArray& column = found.columns[fields[i].position];
    const bool null = column.is_null(found.row);
    if (null && !mapping.members[i].optional) FailNullInMember(state.catalog(), fields[i], id);
    cells[i] = null ? nullptr : column.CellAt(found.row);
  }
  if (found.archetype != kNoArchetype) {
    mapping.finder_tables.Add(session, found.archetype, found.columns, fields, mapping.members,
                              finder);
  }
}

}  // namespace
}  // namespace internal

namespace detail {

using internal::EnterChange;
using internal::RowCall;
using internal::Session;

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
      internal::WriteTransaction transaction(entered.store());
      transaction.MakeRoom(MappingOf(entered, list).PlanOf(RowCall::kSpawn, entered.state()),
                           count);
      transaction.Commit();
    });
  });
}

[[gnu::flatten]] Entity Spawn(Session* session, TypeList& list, const void* const* cells) {
  return EnterOrThrow(session, [&](Session& entered) {
    return internal::Make(entered, {RowCall::kSpawn, {}, &list, cells});
  });
}

[[gnu::flatten]] Result<void> Add(Session* session, TypeList& list, Entity id,
                                  const void* const* cells) {
  return EnterChange(session, {RowCall::kAdd, id, &list, cells});
}

[[gnu::flatten]] Result<void> Set(Session* session, TypeList& list, Entity id,
                                  const void* const* cells) {
  return EnterChange(session, {RowCall::kSet, id, &list, cells});
}

[[gnu::flatten]] Result<void> Remove(Session* session, TypeList& list, Entity id) {
  return EnterChange(session, {RowCall::kRemove, id, &list});
}

bool Has(Session* session, TypeList& list, Entity id) {
  return EnterOrThrow(session, [&](Session& entered) {
    const internal::Mapping& mapping = MappingOf(entered, list);
    return mapping.complete && entered.state().Has(id, mapping.components[0]);
  });
}

Result<void> Get(Session* session, TypeList& list, Entity id, const void** cells, Finder& finder) {
  return Enter(session,
               [&](Session& entered) { internal::FindCells(entered, list, id, cells, finder); });
}

Value LoadObject(const void* cell) {
  return internal::ObjectOfCell(*static_cast<const internal::Text*>(cell));
}

const std::shared_ptr<const void>* FindOwner(const void* cell, const void* type) noexcept {
  return internal::OwnerOfObject(*static_cast<const internal::Text*>(cell), type);
}

}  // namespace detail

bool World::alive(Entity entity) const {
  return session_ != nullptr && session_->state().Alive(entity);
}

Result<void> World::destroy(Entity entity) {
  const internal::DeferredRelease objects;
  return Enter(session_.get(), [&](internal::Session& entered) {
    internal::MakeOrQueue(entered, {internal::RowCall::kDestroy, entity});
  });
}

}  // namespace entable
