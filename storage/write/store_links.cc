// The rows of relations and singletons.
#include <algorithm>
#include <utility>

#include "storage/state/slot_set.h"
#include "storage/write/checkpoint.h"
#include "storage/write/edit.h"
#include "storage/write/index_update.h"
#include "storage/write/link_archetypes.h"
#include "storage/write/store.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

bool MakesArchetypes(const Component& table) {
  return table.kind == ComponentKind::kRelation && table.storage == StorageKind::kArchetype;
}

bool WritesLinkEnd(const FieldWrite& write) { return write.field.position <= kTargetField; }

// NULLs and wrong types are left for PendingWrites to refuse.
void RequireLivingEnds(const State& state, std::span<const FieldWrite> writes, std::size_t count) {
  for (const FieldWrite& write : writes) {
    const Vector& ends = write.values;
    if (!WritesLinkEnd(write) || ends.type != Type::entity) continue;
    for (std::size_t i = 0; i < (ends.constant ? 1 : count); ++i) {
      const Entity end = ends.cells<Entity>()[i];
      if (!ends.is_null(i) && !state.Alive(end)) FailDeadEnd(state.catalog(), write.field, end, i);
    }
  }
}

}  // namespace

void Store::InsertLinks(ComponentId relation, std::span<const FieldWrite> writes,
                        std::span<Entity> ids) {
  if (ids.empty()) return;
  RequireLivingEnds(state_, writes, ids.size());
  Atomically(state_, [&] {
    AppendOwnRows(state_, relation, writes, ids);
    IndexUpdate indexes(state_, ids);
    indexes.Touch({&relation, 1});
    indexes.After();
    if (MakesArchetypes(catalog().component(relation))) {
      RegroupSources(state_, relation, SourcesOf(state_, relation, ids));
    }
  });
}

void Store::ChangeRows(ComponentId table, std::span<const Entity> ids,
                       std::span<const FieldWrite> writes) {
  if (ids.empty()) return;
  const Component& component = catalog().component(table);
  RequireDistinctLiving(state_.side_table(table).own_ids(), ids);
  if (component.kind == ComponentKind::kRelation) RequireLivingEnds(state_, writes, ids.size());
  const bool regroups = MakesArchetypes(component) && std::ranges::any_of(writes, WritesLinkEnd);
  Array<Entity> sources = regroups ? SourcesOf(state_, table, ids) : Array<Entity>();

  Checkpoint checkpoint(state_);
  IndexUpdate indexes(state_, ids);
  indexes.Touch(writes);
  if (!indexes.empty()) checkpoint.Take();
  indexes.Before();
  Edit edit(state_, ids, writes);
  edit.PlanSideWrite(table, false);
  edit.Apply();
  indexes.After();
  if (regroups) {
    sources.append(SourcesOf(state_, table, ids));
    RegroupSources(state_, table, std::move(sources));
    NoteLinkChurn(state_, ids.size());
  }
  checkpoint.Commit();
}

std::size_t Store::DeleteLinks(ComponentId relation, std::span<const Entity> ids) {
  SlotSet seen(state_.side_table(relation).own_ids());
  const Array<Entity> links = DistinctLiving(state_.side_table(relation).own_ids(), ids, seen);
  if (links.empty()) return 0;
  const bool regroups = MakesArchetypes(catalog().component(relation));
  Array<Entity> sources = regroups ? SourcesOf(state_, relation, links) : Array<Entity>();
  Atomically(state_, [&] {
    IndexUpdate indexes(state_, links);
    indexes.Touch({&relation, 1});
    indexes.Before();
    RemoveOwnRows(state_, relation, links);
    indexes.After();
    if (!regroups) return;
    RegroupSources(state_, relation, std::move(sources));
    NoteLinkChurn(state_, links.size());
  });
  return links.size();
}

}  // namespace entable::internal
