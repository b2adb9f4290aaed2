#include "storage/write/store.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "storage/write/checkpoint.h"
#include "storage/write/edit.h"
#include "storage/write/index_update.h"
#include "storage/write/log_update.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

using ComponentList = absl::InlinedVector<ComponentId, 8>;

bool Lists(std::span<const ComponentId> components, ComponentId component) {
  return std::ranges::find(components, component) != components.end();
}

struct ComponentsByStorage {
  ComponentsByStorage(const State& state, std::span<const ComponentId> components) {
    for (const ComponentId component : components) {
      if (!state.HasSideTable(component)) {
        archetype.push_back(component);
      } else if (!Lists(sparse, component)) {
        sparse.push_back(component);
      }
    }
  }

  ComponentList archetype;
  ComponentList sparse;
};

// A new archetype must not outlive a change that fails, as it would show in the order of rows.
ArchetypeId FollowEdge(State& state, Checkpoint& checkpoint, ArchetypeId from,
                       std::span<const ComponentId> add, std::span<const ComponentId> remove) {
  if (add.empty() && remove.empty()) return from;
  if (const auto known = state.archetypes().FindEdge(from, add, remove)) return *known;
  checkpoint.Take();
  return state.mutable_archetypes().AddEdge(state.catalog(), from, add, remove);
}

}  // namespace

void Store::Spawn(std::span<const ComponentId> components, std::span<const FieldWrite> writes,
                  std::span<Entity> ids) {
  if (ids.empty()) return;
  Checkpoint checkpoint(state_);
  IndexUpdate indexes(state_, ids);
  indexes.Touch(components);
  if (!indexes.empty()) checkpoint.Take();
  const ComponentsByStorage added(state_, components);
  const ArchetypeId archetype =
      FollowEdge(state_, checkpoint, kEmptyArchetype, added.archetype, {});

  state_.mutable_directory().ReserveNew(ids);
  Edit edit(state_, ids, writes);
  edit.PlanSpawn(archetype);
  for (const ComponentId component : added.sparse) edit.PlanSideWrite(component, true);
  LogUpdate logs(state_, ids);
  logs.Plan(components, {}, {});
  edit.Apply();
  logs.Apply();

  if (!indexes.empty()) indexes.After();
  checkpoint.Commit();
}

void Store::Change(std::span<const Entity> ids, std::span<const ComponentId> add,
                   std::span<const ComponentId> remove, std::span<const FieldWrite> writes) {
  RequireDistinctLiving(state_.directory(), ids);
  ChangeLiving(ids, add, remove, writes);
}

void Store::ChangeLiving(std::span<const Entity> ids, std::span<const ComponentId> add,
                         std::span<const ComponentId> remove, std::span<const FieldWrite> writes) {
  if (ids.empty()) return;
  const ComponentsByStorage added(state_, add);
  const ComponentsByStorage removed(state_, remove);
  bool touches_archetypes = !added.archetype.empty() || !removed.archetype.empty();
  ComponentList only_written;  // sparse ones
  for (const FieldWrite& write : writes) {
    const ComponentId component = write.field.component;
    if (!state_.HasSideTable(component)) {
      touches_archetypes = true;
    } else if (!Lists(added.sparse, component) && !Lists(removed.sparse, component) &&
               !Lists(only_written, component)) {
      only_written.push_back(component);
    }
  }

  Checkpoint checkpoint(state_);
  ArchetypeGroups groups = touches_archetypes ? GroupByArchetype(state_, ids) : ArchetypeGroups();
  for (ArchetypeGroup& group : groups) {
    group.to = FollowEdge(state_, checkpoint, group.from, added.archetype, removed.archetype);
  }
  IndexUpdate indexes(state_, ids);
  indexes.Touch(add);
  indexes.Touch(remove);
  indexes.Touch(writes);
  if (!indexes.empty()) {
    checkpoint.Take();
    indexes.Before();
  }

  Edit edit(state_, ids, writes);
  if (!groups.empty()) edit.PlanMoves(groups);
  for (const ComponentId component : added.sparse) edit.PlanSideWrite(component, true);
  for (const ComponentId component : only_written) edit.PlanSideWrite(component, false);
  for (const ComponentId component : removed.sparse) edit.PlanSideRemoval(component, ids);
  LogUpdate logs(state_, ids);
  logs.Plan(add, remove, writes);
  edit.Apply();
  logs.Apply();

  if (!indexes.empty()) indexes.After();
  checkpoint.Commit();
}

bool Store::AllowsDirectWrite(FieldId field) const {
  // The ends of a link are indexed.
  return !HasTextCells(catalog().field(field).type) &&
         !catalog().component(field.component).tracked &&
         std::ranges::none_of(catalog().IndexesOf(field.component), [&](IndexId id) {
           return HasKey(catalog().index(id), field.position);
         });
}

}  // namespace entable::internal
