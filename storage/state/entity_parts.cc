#include "storage/state/entity_parts.h"

#include <algorithm>

#include "common/interrupt.h"
#include "storage/state/slot_set.h"

namespace entable::internal {

std::vector<ComponentId> ComponentsOf(const State& state, Entity id) {
  const Location at = state.Locate(id);
  if (!at.alive()) return {};
  const std::span<const ComponentId> dense = state.archetype(at.archetype).components();
  std::vector<ComponentId> all(dense.begin(), dense.end());
  for (const ComponentId sparse : state.sparse_components()) {
    if (state.side_table(sparse).RowOfLiving(id) != kNoRow) all.push_back(sparse);
  }
  std::ranges::sort(all);
  return all;
}

void FindLinks(const State& state, FieldId end, Entity id, Array<Entity>& links) {
  const Vector key{&id, nullptr, Type::entity};
  state.Lookup(end.position == kSourceField ? state.SourceIndex(end.component)
                                            : state.TargetIndex(end.component),
               {{&key, 1}}, links);
}

Array<Entity> WithDependents(const State& state, std::span<const Entity> ids) {
  std::vector<IndexId> cascades;
  for (const Reference& reference : state.references()) {
    if (reference.rule == DeleteRule::kCascade && state.index(reference.index).size() != 0 &&
        state.catalog().component(reference.field.component).kind == ComponentKind::kComponent) {
      cascades.push_back(reference.index);
    }
  }
  SlotSet seen(state.directory());
  Array<Entity> all = DistinctLiving(state.directory(), ids, seen);
  Array<Entity> referrers;
  for (std::size_t i = 0; !cascades.empty() && i < all.size(); ++i) {
    if (i % 1024 == 0) CheckInterrupt();
    const Entity target = all[i];
    const Vector key{&target, nullptr, Type::entity};
    referrers.clear();
    for (const IndexId index : cascades) state.Lookup(index, {{&key, 1}}, referrers);
    for (const Entity referrer : referrers) {
      if (seen.Insert(referrer)) all.push_back(referrer);
    }
  }
  return all;
}

}  // namespace entable::internal
