#include "engine/session/systems/system_matches.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "engine/session/systems/system_access.h"
#include "planner/matching.h"

namespace entable::internal {
namespace {

std::optional<Entity> WrittenTarget(const LinkTerm& link) {
  const bool is_written = link.target != nullptr && link.target->kind == ExprKind::kConstant &&
                          link.target->value.type() == Type::entity;
  return is_written ? std::optional(link.target->value.as<Entity>()) : std::nullopt;
}

bool EntityMatches(const State& state, const Pattern& pattern, Entity id,
                   bool heeds_targets = false) {
  const auto has = [&](ComponentId component) { return state.Has(id, component); };
  const auto has_any = [&](const std::vector<ComponentId>& any) {
    return std::ranges::any_of(any, has);
  };
  const auto may_hold = [&](const LinkTerm& link) {
    if (const std::optional<Entity> target = WrittenTarget(link); target && heeds_targets)
      return state.HasLink(link.relation, id, *target) != link.negated;
    return (link.negated && link.target != nullptr) ||
           state.HasLink(link.relation, id) != link.negated;
  };
  return ArchetypeMatches(state.catalog(), pattern, state.archetype(state.Locate(id).archetype)) &&
         std::ranges::all_of(pattern.all, has) && std::ranges::none_of(pattern.none, has) &&
         std::ranges::all_of(pattern.any, has_any) && std::ranges::all_of(pattern.links, may_hold);
}

// Whether an archetype that matches settles it for every row.
bool TakesWholeArchetypes(const State& state, const Pattern& pattern) {
  const auto has_sparse = [&](const std::vector<ComponentId>& components) {
    return std::ranges::any_of(components, [&](ComponentId id) { return state.HasSideTable(id); });
  };
  return pattern.links.empty() && !has_sparse(pattern.all) && !has_sparse(pattern.none) &&
         std::ranges::none_of(pattern.any, has_sparse);
}

// Those that have gained or lost one of `components`, each once.
Array<Entity> MovedEntities(const State& before, const State& after,
                            std::span<const ComponentId> components) {
  Array<Entity> moved;
  const auto add_missing = [&](const State& from, const State& to, ComponentId component) {
    CheckInterrupt();
    for (const Entity id : from.IdsWith(component)) {
      if (to.Alive(id) && !to.Has(id, component)) moved.push_back(id);
    }
  };
  for (const ComponentId component : components) {
    add_missing(before, after, component);
    add_missing(after, before, component);
  }
  std::ranges::sort(moved);
  moved.resize(std::unique(moved.begin(), moved.end()) - moved.begin());
  return moved;
}

// A bit for each slot.
std::vector<std::uint64_t> MatchingSlots(const State& state, std::span<const Pattern> patterns,
                                         bool heeds_targets = false) {
  std::vector<std::uint64_t> bits(state.directory().slot_limit() / 64 + 1);
  for (const Pattern& pattern : patterns) {
    for (const ArchetypeId archetype : MatchingArchetypes(state, pattern)) {
      const Table& table = state.archetype(archetype).table();
      for (std::size_t row = 0; row < table.size(); ++row) {
        if (row % kBatchRows == 0) CheckInterrupt();
        const Entity id = table.IdAt(row);
        if (EntityMatches(state, pattern, id, heeds_targets))
          bits[id.slot() / 64] |= std::uint64_t{1} << id.slot() % 64;
      }
    }
  }
  return bits;
}

}  // namespace

std::vector<MatchChange> CompareMatches(const BindContext& context, const State& before,
                                        const State& after,
                                        std::span<const ComponentId> components) {
  const Array<Entity> moved = MovedEntities(before, after, components);
  std::vector<MatchChange> changes;
  for (const System* system : before.catalog().systems()) {
    if (!system->enabled) continue;
    const SystemAccess access = AccessOf(context, *system);
    MatchChange& change = changes.emplace_back(MatchChange{system->name});
    for (std::size_t i = 0; i < moved.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      bool starts = false;
      bool stops = false;
      for (const Pattern& pattern : access.patterns) {
        const bool matched = EntityMatches(before, pattern, moved[i]);
        if (matched != EntityMatches(after, pattern, moved[i])) (matched ? stops : starts) = true;
      }
      change.starts += static_cast<std::size_t>(starts);
      change.stops += static_cast<std::size_t>(stops);
    }
  }
  return changes;
}

std::vector<Overlap> FindOverlaps(const BindContext& context, const State& state) {
  struct Writer {
    const System* system;
    std::set<ComponentId> writes;
    std::vector<std::uint64_t> slots;
  };
  std::vector<Writer> writers;
  for (const System* system : state.catalog().systems()) {
    if (!system->enabled) continue;
    SystemAccess access = AccessOf(context, *system);
    if (!access.targets.empty())
      writers.push_back({system, std::move(access.writes), MatchingSlots(state, access.targets)});
  }
  std::vector<Overlap> overlaps;
  for (auto first = writers.begin(); first != writers.end(); ++first) {
    for (auto second = first + 1; second != writers.end(); ++second) {
      CheckInterrupt();
      std::size_t shared = 0;
      for (std::size_t i = 0; i < first->slots.size(); ++i)
        shared += std::popcount(first->slots[i] & second->slots[i]);
      if (shared == 0) continue;
      Overlap& overlap =
          overlaps.emplace_back(Overlap{first->system->name, second->system->name, shared});
      std::ranges::set_intersection(first->writes, second->writes,
                                    std::back_inserter(overlap.both_write));
    }
  }
  return overlaps;
}

std::map<ArchetypeId, std::size_t> CountMatches(const State& state,
                                                std::span<const Pattern> patterns) {
  std::map<ArchetypeId, std::size_t> counts;
  std::vector<Pattern> by_row;
  for (const Pattern& pattern : patterns) {
    CheckInterrupt();
    if (!TakesWholeArchetypes(state, pattern)) {
      by_row.push_back(pattern);
      continue;
    }
    for (const ArchetypeId id : MatchingArchetypes(state, pattern))
      counts[id] = state.archetype(id).table().size();
  }
  if (by_row.empty()) return counts;
  const std::vector<std::uint64_t> slots = MatchingSlots(state, by_row, /*heeds_targets=*/true);
  for (const ArchetypeId id : MatchingArchetypes(state, {})) {
    const Table& table = state.archetype(id).table();
    std::size_t count = 0;
    for (std::size_t row = 0; row < table.size(); ++row)
      count += slots[table.IdAt(row).slot() / 64] >> table.IdAt(row).slot() % 64 & 1;
    if (count != 0) counts.emplace(id, count);
  }
  return counts;
}

}  // namespace entable::internal
