// Destroying entities, and what that does to whatever refers to them.
#include <algorithm>
#include <vector>

#include "common/interrupt.h"
#include "storage/state/slot_set.h"
#include "storage/write/checkpoint.h"
#include "storage/write/edit.h"
#include "storage/write/index_update.h"
#include "storage/write/log_update.h"
#include "storage/write/store.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// The rows in which one field names a doomed entity.
struct Referrers {
  Reference reference;
  bool destroys_entities = false;
  Array<Entity> ids;
};

// Adds to `doomed` what cascades from it, breadth first, and returns the other referrers.
std::vector<Referrers> FollowReferences(const State& state, Array<Entity>& doomed, SlotSet& seen) {
  std::vector<Referrers> all;
  for (const Reference& reference : state.references()) {
    if (state.index(reference.index).size() == 0) continue;
    const ComponentKind kind = state.catalog().component(reference.field.component).kind;
    all.push_back({reference,
                   reference.rule == DeleteRule::kCascade && kind == ComponentKind::kComponent,
                   {}});
  }
  for (std::size_t i = 0; !all.empty() && i < doomed.size(); ++i) {
    if (i % 1024 == 0) CheckInterrupt();
    const Entity target = doomed[i];
    const Vector key{&target, nullptr, Type::entity};
    for (Referrers& referrers : all) {
      state.index(referrers.reference.index).Lookup({{&key, 1}}, referrers.ids);
      if (!referrers.destroys_entities) continue;
      for (const Entity referrer : referrers.ids) {
        if (seen.Insert(referrer)) doomed.push_back(referrer);
      }
      referrers.ids.clear();
    }
  }
  std::erase_if(all, [](const Referrers& referrers) { return referrers.ids.empty(); });
  return all;
}

std::vector<ComponentId> TrackedAmong(const State& state, const ArchetypeGroups& groups,
                                      std::span<const ComponentId> sparse) {
  std::vector<ComponentId> held;
  for (const ComponentId component : state.tracked_components()) {
    const auto has_it = [&](const ArchetypeGroup& group) {
      return state.archetype(group.from).Has(component);
    };
    if (std::ranges::binary_search(sparse, component) || std::ranges::any_of(groups, has_it)) {
      held.push_back(component);
    }
  }
  return held;
}

// Those of `ids` that are in a small table, found from its side.
Array<Entity> MembersAmong(const Table& table, const SlotSet& ids) {
  Array<Entity> members;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (ids.Contains(table.IdAt(row))) members.push_back(table.IdAt(row));
  }
  return members;
}

// The ids are alive and distinct. `as_set`, if given, has them too.
void EraseEntities(State& state, Checkpoint& checkpoint, std::span<const Entity> ids,
                   const SlotSet* as_set) {
  const auto is_small = [&](const Table& table) {
    return as_set != nullptr && table.size() < ids.size() / 8;
  };
  ArchetypeGroups groups = GroupByArchetype(state, ids);
  IndexUpdate indexes(state, ids);
  for (ArchetypeGroup& group : groups) {
    group.to = kNoArchetype;
    indexes.Touch(state.archetype(group.from).components());
  }
  absl::InlinedVector<ComponentId, 8> sparse;
  for (const ComponentId component : state.sparse_components()) {
    const SideTable& side = state.side_table(component);
    if (is_small(side.table())
            ? !MembersAmong(side.table(), *as_set).empty()
            : std::ranges::any_of(ids, [&](Entity id) { return side.RowOf(id) != kNoRow; })) {
      sparse.push_back(component);
    }
  }
  indexes.Touch(sparse);
  if (!indexes.empty()) {
    checkpoint.Take();
    indexes.Before();
  }

  Edit edit(state, ids, {});
  edit.PlanMoves(groups);
  for (const ComponentId component : sparse) {
    if (is_small(state.table(component))) {
      edit.PlanSideRemoval(component, MembersAmong(state.table(component), *as_set));
    } else {
      edit.PlanSideRemoval(component, ids);
    }
  }
  LogUpdate logs(state, ids);
  logs.Plan({}, TrackedAmong(state, groups, sparse), {});
  edit.Apply();
  logs.Apply();
  if (!indexes.empty()) indexes.After();
}

// RESTRICT and SET NULL, for the referrers that are still there.
void SettleSurvivors(Store& store, const Referrers& referrers) {
  const FieldId field = referrers.reference.field;
  Array<Entity> survivors;
  for (const Entity id : referrers.ids) {
    if (store.state().Has(id, field.component)) survivors.push_back(id);
  }
  if (survivors.empty()) return;
  if (referrers.reference.rule == DeleteRule::kRestrict) {
    FailRestricted(store.state(), field, survivors[0]);
  }
  if (store.catalog().field(field).not_null) {
    FailNotNull(store.catalog(), field, survivors[0], std::nullopt);
  }
  const FieldWrite write{field, NullVector(Type::entity)};
  if (store.catalog().component(field.component).kind == ComponentKind::kComponent) {
    store.Change(survivors, {}, {}, {&write, 1});
  } else {
    store.ChangeRows(field.component, survivors, {&write, 1});
  }
}

}  // namespace

std::size_t Store::Destroy(std::span<const Entity> ids) {
  Checkpoint checkpoint(state_);
  if (ids.size() == 1 && state_.references().empty()) {
    if (!state_.Alive(ids[0])) return 0;
    EraseEntities(state_, checkpoint, ids, nullptr);
    checkpoint.Commit();
    return 1;
  }
  SlotSet seen(state_.directory());
  Array<Entity> doomed = DistinctLiving(state_.directory(), ids, seen);
  const std::size_t count = doomed.size();
  if (count == 0) return 0;
  const std::vector<Referrers> all = FollowReferences(state_, doomed, seen);
  if (!all.empty()) checkpoint.Take();
  EraseEntities(state_, checkpoint, doomed, &seen);
  for (const Referrers& referrers : all) {
    if (referrers.reference.rule != DeleteRule::kCascade) continue;
    DeleteLinks(referrers.reference.field.component, referrers.ids);
  }
  for (const Referrers& referrers : all) {
    if (referrers.reference.rule != DeleteRule::kCascade) SettleSurvivors(*this, referrers);
  }
  for (const Referrers& referrers : all) {
    const ComponentId component = referrers.reference.field.component;
    if (referrers.reference.rule == DeleteRule::kSetNull &&
        !catalog().component(component).checks_sql.empty())
      verify_checks_(component, referrers.ids);
  }
  checkpoint.Commit();
  return count;
}

}  // namespace entable::internal
