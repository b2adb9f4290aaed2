#include "storage/write/link_archetypes.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/interrupt.h"
#include "storage/write/edit.h"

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
  state.index(state.SourceIndex(relation)).Lookup({{&source_key, 1}}, links);
  for (const Entity target : EndsOfLinks(state, {relation, kTargetField}, links)) {
    keys.push_back({relation, target});
  }
  std::ranges::sort(keys);
  return keys;
}

void RegroupSource(State& state, ComponentId relation, Entity source) {
  ArchetypeGroups groups = GroupByArchetype(state, {&source, 1});
  const Archetype& current = state.archetype(groups[0].from);
  std::vector<LinkKey> keys = LinkKeysDue(state, relation, source, current.links());
  groups[0].to = state.mutable_archetypes().FindOrCreate(
      state.catalog(), {current.components().begin(), current.components().end()}, std::move(keys));
  Edit edit(state, {&source, 1}, {});
  edit.PlanMoves(groups);
  edit.Apply();
}

void ReclaimArchetypes(State& state, absl::FunctionRef<bool(const Archetype&)> unwanted) {
  for (const ArchetypeId id : state.mutable_archetypes().Reclaim(unwanted)) {
    const Table& table = state.archetype(id).table();
    const Selection rows = Selection::Run(0, table.size());
    state.mutable_directory().Reserve(table, rows);
    state.mutable_directory().Place(id, table, rows);
  }
}

}  // namespace

Array<Entity> SourcesOf(const State& state, ComponentId relation, std::span<const Entity> links) {
  return EndsOfLinks(state, {relation, kSourceField}, links);
}

void RegroupSources(State& state, ComponentId relation, Array<Entity> sources) {
  std::ranges::sort(sources);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i % 1024 == 0) CheckInterrupt();
    const bool repeated = i != 0 && sources[i] == sources[i - 1];
    if (!repeated && state.Alive(sources[i])) RegroupSource(state, relation, sources[i]);
  }
}

void NoteLinkChurn(State& state, std::size_t links) {
  std::size_t& churn = state.mutable_link_churn();
  churn += links;
  // Reclaiming visits every archetype, and at worst tells every entity its new number.
  if (churn < 16 + state.archetypes().size() / 4 + state.entity_count() / 1024) return;
  churn = 0;
  ReclaimArchetypes(state, [](const Archetype& archetype) { return !archetype.links().empty(); });
}

void ReclaimArchetypesWith(State& state, ComponentId component) {
  if (state.archetypes().With(component).empty()) return;
  ReclaimArchetypes(state, [&](const Archetype& archetype) {
    return archetype.Has(component) ||
           std::ranges::any_of(archetype.links(),
                               [&](const LinkKey& key) { return key.relation == component; });
  });
}

}  // namespace entable::internal
