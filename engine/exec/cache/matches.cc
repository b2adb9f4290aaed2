#include "engine/exec/cache/matches.h"

#include "planner/matching.h"

namespace entable::internal {
namespace {

std::uint32_t PositionInArchetype(const ScanColumn& column, const Archetype& archetype,
                                  const State& state) {
  if (column.kind == ScanColumn::Kind::kId) return kIdColumn;
  if (state.HasSideTable(column.field.component)) return kFetchedColumn;
  if (column.kind == ScanColumn::Kind::kField) return archetype.ColumnOf(column.field);
  return archetype.Has(column.field.component) ? kPresentColumn : kAbsentColumn;
}

}  // namespace

void Matches::Extend(const State& state) {
  const ArchetypeGraph& graph = state.archetypes();
  if (graph.size() < is_match_.size() || !IsPrefixOf(graph)) {
    archetypes_.clear();
    is_match_.clear();
    positions_.clear();
    ++generation_;
  }
  epoch_ = 0;  // so that it starts again if this throws
  const std::size_t first = is_match_.size();
  counts_.misses += graph.size() - first;
  is_match_.resize(graph.size(), 0);
  for (const ArchetypeId id : MatchingArchetypes(state, scan_.pattern, first)) {
    is_match_[ToIndex(id)] = 1;
    archetypes_.push_back(id);
    for (const ScanColumn& column : scan_.columns) {
      positions_.push_back(PositionInArchetype(column, state.archetype(id), state));
    }
  }
  last_serial_ = graph[static_cast<ArchetypeId>(graph.size() - 1)].serial();
  epoch_ = graph.epoch();
}

std::size_t Matches::bytes() const {
  return sizeof *this + is_match_.size() +
         (archetypes_.size() + positions_.size()) * sizeof(std::uint32_t);
}

std::size_t MatchCache::bytes() const {
  std::size_t total = 0;
  for (const auto& [scan, matches] : matches_) total += matches.bytes();
  return total;
}

}  // namespace entable::internal
