// Dropping empty archetypes. When that happens follows from the State alone, since it shows in the
// order of rows. Each costs time in proportion to the archetypes, and to the entities of those that
// are renumbered.
#ifndef ENTABLE_STORAGE_WRITE_ARCHETYPE_COLLECTION_H_
#define ENTABLE_STORAGE_WRITE_ARCHETYPE_COLLECTION_H_

#include <cstddef>

#include "storage/state/state.h"

namespace entable::internal {

// Counts the churn. Once there has been enough to pay for a look, drops the empty archetypes of
// links, and all empty ones if they far outnumber the rest. Where the system refuses the
// memory for that, it is put off until the next call.
void CollectArchetypesIfDue(State& state, std::size_t churn) noexcept;

// Drops those that name a component or a relation. REQUIRES: they are empty.
void DropArchetypesWith(State& state, ComponentId component);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_ARCHETYPE_COLLECTION_H_
