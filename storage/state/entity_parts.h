// What belongs to an entity: its components, its links, and the entities that would die with it.
#ifndef ENTABLE_STORAGE_STATE_ENTITY_PARTS_H_
#define ENTABLE_STORAGE_STATE_ENTITY_PARTS_H_

#include <span>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

// In order of creation; none for a dead entity. Costs a look into each sparse set.
std::vector<ComponentId> ComponentsOf(const State& state, Entity id);

// Appends the links that have `id` at the end `end`, which is kSourceField or kTargetField.
void FindLinks(const State& state, FieldId end, Entity id, Array<Entity>& links);

// `ids`, which are alive and distinct, and then all that ON DELETE CASCADE would destroy with them.
Array<Entity> WithDependents(const State& state, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_ENTITY_PARTS_H_
