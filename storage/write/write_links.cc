// What links need besides their rows: living ends, and with StorageKind::kArchetype an archetype
// for each set of targets.
#include <algorithm>
#include <vector>

#include "common/interrupt.h"
#include "storage/state/slot_set.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

Array<Entity> EndsOfLinks(const State& state, FieldId end, std::span<const Entity> links) {
  const SideTable& side = state.side_table(end.component);
  const auto cells = side.table().column(kFirstFieldColumn + end.position).cells<Entity>();
  Array<Entity> ends;
  for (const Entity link : links) ends.push_back(cells[side.RowOf(link)]);
  return ends;
}

std::vector<LinkKey> LinkKeysDue(const State& state, ComponentId relation, Entity source,
                                 std::span<const LinkKey> old_keys) {
  std::vector<LinkKey> keys(old_keys.begin(), old_keys.end());
  std::erase_if(keys, [&](const LinkKey& key) { return key.relation == relation; });
  if (state.catalog().component(relation).storage == StorageKind::kSparse) return keys;
  const Vector source_key{&source, nullptr, Type::entity};
  Array<Entity> links;
  state.Lookup(state.SourceIndex(relation), {{&source_key, 1}}, links);
  for (const Entity target : EndsOfLinks(state, {relation, kTargetField}, links)) {
    keys.push_back({relation, target});
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

void WriteTransaction::RunAndRegroup(const ChangePlan& plan, std::span<const Entity> ids,
                                     absl::FunctionRef<void()> step) {
  const ComponentId relation = *plan.spec().table;
  Array<Entity> sources;
  if (plan.spec().kind != ChangePlan::Kind::kInsert) sources = SourcesOf(relation, ids);
  churn_ += sources.size();
  EnableUndo();
  step();
  if (plan.spec().kind != ChangePlan::Kind::kDelete) sources.append(SourcesOf(relation, ids));
  Regroup(relation, std::move(sources));
}

Array<Entity> WriteTransaction::SourcesOf(ComponentId relation,
                                          std::span<const Entity> links) const {
  return EndsOfLinks(state_, {relation, kSourceField}, links);
}

// NULLs and wrong types are left for the step to refuse.
void WriteTransaction::RequireLivingEnds(const ChangePlan& plan, std::span<const Vector> values,
                                         std::size_t count) const {
  for (std::size_t field = 0; field < plan.spec().fields.size(); ++field) {
    const FieldId end = plan.spec().fields[field].field;
    const Vector& ends = values[field];
    if (end.position > kTargetField || ends.type != Type::entity) continue;
    const std::span ids(ends.cells<Entity>(),
                        ends.constant ? std::min<std::size_t>(count, 1) : count);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i + Directory::kFetchAhead < ids.size())
        state_.directory().Prefetch(ids[i + Directory::kFetchAhead]);
      if (!ends.is_null(i) && !state_.Alive(ids[i])) FailDeadEnd(state_.catalog(), end, ids[i], i);
    }
  }
}

std::size_t WriteTransaction::DeleteLinks(ComponentId relation, std::span<const Entity> ids) {
  const Directory& directory = state_.side_table(relation).own_ids();
  Array<Entity> links;
  if (ids.size() != 1 || !directory.Locate(ids[0]).alive()) {
    SlotSet seen(directory);
    ids = links = DistinctLiving(directory, ids, seen);
  }
  Update(store_.OwnPlan(ChangePlan::Kind::kDelete, relation), ids, {});
  return ids.size();
}

void WriteTransaction::Regroup(ComponentId relation, Array<Entity> sources) {
  ENTABLE_ASSERT(undoable_);
  std::ranges::sort(sources);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i % 1024 == 0) CheckInterrupt();
    const Location at = state_.Locate(sources[i]);
    if (!at.alive() || (i != 0 && sources[i] == sources[i - 1])) continue;
    const Archetype& current = state_.archetype(at.archetype);
    const std::vector<LinkKey> keys = LinkKeysDue(state_, relation, sources[i], current.links());
    std::optional<ArchetypeId> to = state_.archetypes().Find(current.components(), keys);
    if (!to) {
      Checkpoint();
      to = state_.mutable_archetypes().FindOrCreate(state_.catalog(), current.components(), keys);
    }
    const Edge& edge = store_.OwnPlan(ChangePlan::Kind::kUpdate).Resolve(state_, at.archetype, *to);
    Follow({{{&edge, at.row}}}, sources[i], nullptr);
  }
}

}  // namespace entable::internal
