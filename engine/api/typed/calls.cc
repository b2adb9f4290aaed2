// The typed calls on one entity, link or singleton.
#include "entable/detail/calls.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "common/object.h"
#include "common/strings.h"
#include "engine/api/typed/entry.h"
#include "engine/api/typed/mapping.h"
#include "engine/api/typed/migration.h"
#include "engine/api/typed/queued_changes.h"
#include "engine/api/typed/typed_state.h"
#include "engine/session/statements/definitions.h"
#include "entable/world.h"
#include "storage/state/entity_parts.h"

namespace entable {
namespace internal {
namespace {

// It holds the session, as a function of the host's in a CHECK may destroy the World.
Entity MakeOrQueue(Session& session, const RowChange& change) {
  if (QueuedChanges* queue = TypedState::Of(session).queue) return queue->Push(change);
  session.RequireWritable();
  const std::shared_ptr<Session> alive = session.shared_from_this();
  const Entity id = ApplyRowChange(session, change);
  NotifyOfTypedWrite(session);
  return id;
}

// nullptr unless the call has been made before, and has nothing around its step.
[[gnu::always_inline]] inline RecentEdge* BareEdge(Session* session, const detail::TypeList& list,
                                                   RowCall call) {
  if (session == nullptr || session->interrupt().has_host_calls() ||
      !session->read_only_because().empty()) {
    return nullptr;
  }
  std::vector<RecentEdge>& edges = session->attached_edges();
  const std::size_t place = PlaceOfEdge(list, call);
  return place < edges.size() && edges[place].plan != nullptr ? &edges[place] : nullptr;
}

[[gnu::always_inline]] inline bool QuickUpdate(Session* session, detail::TypeList& list,
                                               RowCall call, Entity id, RowCells cells) {
  RecentEdge* edge = BareEdge(session, list, call);
  return edge != nullptr && WriteTransaction::TryUpdateRow(session->store(), *edge, id, cells);
}

Result<Entity> EnterChange(Session* session, const RowChange& change) {
  const DeferredRelease objects;
  return Enter(session, [&](Session& entered) { return MakeOrQueue(entered, change); });
}

Result<void> WithoutEntity(const Result<Entity>& result) {
  return result ? Result<void>() : result.error();
}

// False if the row lacks the component. `finder` may be nullptr.
bool FindCells(Session& session, detail::TypeList& list, Entity id, const void** cells,
               detail::Finder* finder) {
  const State& state = session.state();
  const Mapping& mapping = MappingOf(session, list);
  const FoundRow found = mapping.complete ? state.FindRow(id, mapping.components[0]) : FoundRow();
  if (!found) return false;
  const std::span<const FieldId> fields = mapping.fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const PagedArray& column = found.columns[fields[i].position];
    const bool null = column.is_null(found.row);
    if (null && !mapping.members[i].optional) FailNullInMember(state.catalog(), fields[i], id);
    cells[i] = null ? nullptr : column.CellAt(found.row);
  }
  for (const std::size_t i : mapping.unguarded) {
    if (cells[i] == nullptr) continue;
    const detail::FieldType& member = mapping.members[i];
    RequireWithinMember(state.catalog(), fields[i], member, {cells[i], nullptr, member.type},
                        {&id, 1});
  }
  if (finder != nullptr && found.archetype != kNoArchetype && mapping.unguarded.empty()) {
    mapping.finder_tables.Add(session, found.archetype, found.columns, fields, mapping.members,
                              *finder);
  }
  return true;
}

std::vector<std::string> DeclareAll(Session& session, detail::TypeList& list, bool migrates) {
  std::vector<std::string> done;
  if (!migrates && MappingOf(session, list).complete) return done;
  session.RequireWritable();
  Atomically(session.store(), [&] {
    for (const detail::ComponentType* type : list.types) {
      if (FindComponentOf(session.catalog(), *type) == nullptr) {
        CreateComponentFor(session, *type, migrates, done);
      } else if (migrates) {
        Migrate(session, *type, done);
      }
    }
    for (const detail::ComponentType* type : list.types) {
      if (migrates) TypedState::Of(session).mappings.Adopt(*type);
    }
    MappingOf(session, list);
  });
  return done;
}

}  // namespace
}  // namespace internal

namespace detail {

using internal::DeclareAll;
using internal::EnterChange;
using internal::FindCells;
using internal::QuickUpdate;
using internal::RowCall;
using internal::Session;
using internal::WithoutEntity;

Result<void> Declare(Session* session, TypeList& list) {
  return Enter(session, [&](Session& entered) { DeclareAll(entered, list, false); });
}

Result<std::vector<std::string>> Declare(Session* session, TypeList& list, bool migrates) {
  if (!migrates)
    return Enter(session, [&](Session& entered) { return DeclareAll(entered, list, false); });
  return internal::Guard(session, {}, [&] {
    session->RequireNoCallback();
    session->BeginCall();
    std::vector<std::string> done = DeclareAll(*session, list, true);
    session->subscriptions().Notify();
    return done;
  });
}

Result<void> Reserve(Session* session, TypeList& list, std::size_t count) {
  return Enter(session, [&](Session& entered) {
    entered.RequireWritable();
    Atomically(entered.store(), [&] {
      MappingOf(entered, list);
      CreateMissing(entered, list);
      internal::WriteTransaction transaction(entered.store());
      transaction.MakeRoom(MappingOf(entered, list).PlanOf(RowCall::kSpawn, entered), count);
      transaction.Commit();
    });
  });
}

Entity Spawn(Session* session, TypeList& list, const void* const* cells) {
  return EnterOrThrow(session, [&](Session& entered) {
    return internal::MakeOrQueue(entered, {RowCall::kSpawn, {}, &list, cells});
  });
}

Result<Entity> TrySpawn(Session* session, TypeList& list, const void* const* cells) {
  return internal::Catching([&] { return Spawn(session, list, cells); });
}

Result<Entity> SpawnBundle(Session* session, std::string_view name, TypeList& list,
                           const void* const* cells) {
  const internal::DeferredRelease objects;
  return Enter(session, [&](Session& entered) {
    const internal::Bundle* found = entered.catalog().FindBundle(name);
    if (found == nullptr) {
      const std::string shown =
          internal::Abbreviate(name.substr(0, internal::FindInvalidUtf8(name)));
      FailUnknown(entered.catalog(), internal::ast::ObjectKind::kBundle, {shown, {}});
    }
    const std::string bundle = found->name;
    return internal::MakeOrQueue(entered, {RowCall::kSpawn, {}, &list, cells, {}, &bundle});
  });
}

Result<void> Add(Session* session, TypeList& list, Entity id, const void* const* cells) {
  return WithoutEntity(EnterChange(session, {RowCall::kAdd, id, &list, cells}));
}

Result<void> Set(Session* session, TypeList& list, Entity id, const void* const* cells) {
  return WithoutEntity(EnterChange(session, {RowCall::kSet, id, &list, cells}));
}

Result<void> Remove(Session* session, TypeList& list, Entity id) {
  return WithoutEntity(EnterChange(session, {RowCall::kRemove, id, &list}));
}

Entity QuickSpawn(Session* session, TypeList& list, const void* const* cells) noexcept {
  internal::RecentEdge* edge = internal::BareEdge(session, list, RowCall::kSpawn);
  return edge != nullptr ? internal::WriteTransaction::TryInsertRow(session->store(), *edge, cells)
                         : Entity();
}

bool QuickAdd(Session* session, TypeList& list, Entity id, const void* const* cells) noexcept {
  return QuickUpdate(session, list, RowCall::kAdd, id, cells);
}

bool QuickSet(Session* session, TypeList& list, Entity id, const void* const* cells) noexcept {
  return QuickUpdate(session, list, RowCall::kSet, id, cells);
}

bool QuickRemove(Session* session, TypeList& list, Entity id) noexcept {
  return QuickUpdate(session, list, RowCall::kRemove, id, nullptr);
}

bool Has(Session* session, TypeList& list, Entity id) {
  return EnterOrThrow(session, [&](Session& entered) {
    const internal::Mapping& mapping = MappingOf(entered, list);
    return mapping.complete && entered.state().Has(id, mapping.components[0]);
  });
}

Result<bool> TryHas(Session* session, TypeList& list, Entity id) {
  return internal::Catching([&] { return Has(session, list, id); });
}

Result<void> Get(Session* session, TypeList& list, Entity id, const void** cells, Finder& finder) {
  Result<void> lacking;
  const Result<void> entered_well = Enter(session, [&](Session& entered) {
    if (!FindCells(entered, list, id, cells, &finder))
      lacking = LackingError(entered.state(), id, list);
  });
  if (!entered_well) lacking = entered_well;
  return lacking;
}

bool Find(Session* session, TypeList& list, Entity id, const void** cells, Finder& finder) {
  return EnterOrThrow(
      session, [&](Session& entered) { return FindCells(entered, list, id, cells, &finder); });
}

Result<void> Link(Session* session, TypeList& list, Entity source, Entity target,
                  const void* const* cells) {
  return WithoutEntity(EnterChange(session, {RowCall::kLink, source, &list, cells, target}));
}

Result<void> Unlink(Session* session, TypeList& list, Entity source, Entity target) {
  return WithoutEntity(EnterChange(session, {RowCall::kUnlink, source, &list, nullptr, target}));
}

Result<std::vector<Entity>> OtherEnds(Session* session, TypeList& list, Entity end,
                                      bool is_source) {
  using internal::kSourceField, internal::kTargetField;
  return Enter(session, [&](Session& entered) {
    const internal::State& state = entered.state();
    const internal::Mapping& mapping = MappingOf(entered, list);
    if (!state.Alive(end)) internal::FailDeadEntity(end);
    std::vector<Entity> ends;
    if (!mapping.complete) return ends;
    const internal::ComponentId relation = mapping.components[0];
    internal::Array<Entity> links;
    FindLinks(state, {relation, is_source ? kSourceField : kTargetField}, end, links);
    for (const Entity link : links)
      ends.push_back(
          state.ValueOf(link, {relation, is_source ? kTargetField : kSourceField}).as<Entity>());
    std::ranges::sort(ends);
    return ends;
  });
}

Result<void> GetSingleton(Session* session, TypeList& list, const void** cells) {
  return Enter(session, [&](Session& entered) {
    if (FindCells(entered, list, internal::kSingletonRow, cells, nullptr)) return;
    internal::Fail(
        ErrorCode::unknown_name,
        internal::Concat("there is no singleton named ", internal::ComponentNameOf(*list.types[0])),
        {}, "set_singleton creates it");
  });
}

Result<void> SetSingleton(Session* session, TypeList& list, const void* const* cells) {
  return WithoutEntity(EnterChange(session, {RowCall::kSetSingleton, {}, &list, cells}));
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

Result<Entity> World::clone(Entity entity) {
  return internal::EnterChange(session_.get(),
                               {.call = internal::RowCall::kClone, .other = entity});
}

Result<std::vector<std::string>> World::components(Entity entity) const {
  return Enter(session_.get(), [&](internal::Session& entered) {
    if (!entered.state().Alive(entity)) internal::FailDeadEntity(entity);
    std::vector<std::string> names;
    for (const internal::ComponentId id : ComponentsOf(entered.state(), entity))
      names.push_back(entered.catalog().component(id).name);
    return names;
  });
}

}  // namespace entable
