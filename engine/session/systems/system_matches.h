// Which entities the enabled systems are about, going by their patterns alone: WHERE and WHEN are
// not evaluated, ADDED C and CHANGED C count as C, and Likes(e) as Likes(*).
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_MATCHES_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_MATCHES_H_

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "planner/bind/binder.h"
#include "planner/plan.h"
#include "storage/state/state.h"

namespace entable::internal {

// For EXPLAIN SYSTEMS: how many entities start and stop matching one of a system's patterns.
struct MatchChange {
  std::string system;
  std::size_t starts = 0;
  std::size_t stops = 0;
};
// The two states differ in who has `components`. Every system is listed, in order.
std::vector<MatchChange> CompareMatches(const BindContext& context, const State& before,
                                        const State& after,
                                        std::span<const ComponentId> components);

// For sys.system_overlaps: two systems whose UPDATEs or DELETEs match the same entities.
struct Overlap {
  std::string first;  // runs earlier
  std::string second;
  std::size_t entities = 0;
  std::vector<ComponentId> both_write;
};
std::vector<Overlap> FindOverlaps(const BindContext& context, const State& state);

// How many entities of each archetype match one of the patterns. An archetype where none does is
// there only if it is empty, and a pattern would take all its rows.
std::map<ArchetypeId, std::size_t> CountMatches(const State& state,
                                                std::span<const Pattern> patterns);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_MATCHES_H_
