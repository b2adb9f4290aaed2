// The archetypes of relations with StorageKind::kArchetype, and reclaiming archetypes that are no
// longer wanted. These may throw half done, so they need a checkpoint.
#ifndef ENTABLE_STORAGE_WRITE_LINK_ARCHETYPES_H_
#define ENTABLE_STORAGE_WRITE_LINK_ARCHETYPES_H_

#include <cstddef>
#include <span>

#include "storage/state/state.h"

namespace entable::internal {

// The sources of links that exist.
Array<Entity> SourcesOf(const State& state, ComponentId relation, std::span<const Entity> links);

// Moves each living source to the archetype that its links in the relation now call for.
void RegroupSources(State& state, ComponentId relation, Array<Entity> sources);

// Counts links that went. Once they would pay for it, reclaims the link archetypes left empty.
void NoteLinkChurn(State& state, std::size_t links);

// Reclaims the archetypes that name a component or a relation. They must be empty.
void ReclaimArchetypesWith(State& state, ComponentId component);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_LINK_ARCHETYPES_H_
