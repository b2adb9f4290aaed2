// Which archetypes can hold the entities of a pattern.
//
// An archetype settles the terms on components that are stored in archetypes, and ONLY. What is
// left for each row: sparse components in `all` and `none`, an `any` list that has a sparse member
// and no member in the archetype, and every link term.
#ifndef ENTABLE_PLANNER_MATCHING_H_
#define ENTABLE_PLANNER_MATCHING_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/plan.h"
#include "storage/schema/ids.h"

namespace entable::internal {

class Archetype;
class Catalog;
class State;

bool ArchetypeMatches(const Catalog& catalog, const Pattern& pattern, const Archetype& archetype);

// Those that match among the archetypes from number `first` on, ascending, empty ones too. Tests
// only the archetypes of the pattern's rarest component.
std::vector<ArchetypeId> MatchingArchetypes(const State& state, const Pattern& pattern,
                                            std::size_t first = 0);
void ForEachMatchingArchetype(const State& state, const Pattern& pattern, std::size_t first,
                              absl::FunctionRef<void(ArchetypeId)> visit);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_MATCHING_H_
