#include "planner/matching.h"

#include <algorithm>
#include <optional>
#include <span>

#include "storage/state/state.h"

namespace entable::internal {
namespace {

bool IsKeptInArchetypes(const Catalog& catalog, ComponentId component) {
  return catalog.component(component).storage == StorageKind::kArchetype;
}

// A list of archetypes that holds all that match, if some term gives one.
std::optional<std::span<const ArchetypeId>> FewestCandidates(const State& state,
                                                             const Pattern& pattern) {
  std::optional<std::span<const ArchetypeId>> fewest;
  for (const ComponentId component : pattern.all) {
    if (!IsKeptInArchetypes(state.catalog(), component)) continue;
    const std::span<const ArchetypeId> with = state.archetypes().With(component);
    if (!fewest || with.size() < fewest->size()) fewest = with;
  }
  return fewest;
}

}  // namespace

bool ArchetypeMatches(const Catalog& catalog, const Pattern& pattern, const Archetype& archetype) {
  const auto has = [&](ComponentId component) { return archetype.Has(component); };
  const auto may_have = [&](ComponentId component) {
    return has(component) || !IsKeptInArchetypes(catalog, component);
  };
  const auto may_have_any = [&](const std::vector<ComponentId>& components) {
    return std::ranges::any_of(components, may_have);
  };
  const auto may_link = [&](const LinkTerm& link) {
    return link.negated || !IsKeptInArchetypes(catalog, link.relation) ||
           std::ranges::binary_search(archetype.links(), link.relation, {}, &LinkKey::relation);
  };
  const auto is_allowed = [&](ComponentId component) {
    return std::ranges::find(*pattern.only, component) != pattern.only->end();
  };
  return std::ranges::all_of(pattern.all, may_have) && std::ranges::none_of(pattern.none, has) &&
         std::ranges::all_of(pattern.any, may_have_any) &&
         std::ranges::all_of(pattern.links, may_link) &&
         (!pattern.only || std::ranges::all_of(archetype.components(), is_allowed));
}

void ForEachMatchingArchetype(const State& state, const Pattern& pattern, std::size_t first,
                              absl::FunctionRef<void(ArchetypeId)> visit) {
  const auto consider = [&](ArchetypeId id) {
    if (ArchetypeMatches(state.catalog(), pattern, state.archetype(id))) visit(id);
  };
  if (const auto candidates = FewestCandidates(state, pattern)) {
    const auto from = std::ranges::lower_bound(*candidates, static_cast<ArchetypeId>(first));
    std::for_each(from, candidates->end(), consider);
  } else {
    for (std::size_t i = first; i < state.archetypes().size(); ++i) {
      consider(static_cast<ArchetypeId>(i));
    }
  }
}

std::vector<ArchetypeId> MatchingArchetypes(const State& state, const Pattern& pattern,
                                            std::size_t first) {
  std::vector<ArchetypeId> matches;
  ForEachMatchingArchetype(state, pattern, first, [&](ArchetypeId id) { matches.push_back(id); });
  return matches;
}

}  // namespace entable::internal
