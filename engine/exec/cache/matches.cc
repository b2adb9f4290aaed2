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
  }
  epoch_ = occupied_epoch_ = 0;  // so that it starts again if this throws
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

void Matches::ListOccupied(const State& state) {
  ENTABLE_ASSERT(state.archetypes().size() == is_match_.size() && IsPrefixOf(state.archetypes()));
  occupied_epoch_ = 0;
  occupied_.clear();
  for (std::uint32_t match = 0; match < archetypes_.size(); ++match) {
    const Archetype& archetype = state.archetype(archetypes_[match]);
    if (archetype.table().size() == 0) continue;
    occupied_.push_back({&archetype.table(), positions_.data() + match * scan_.columns.size(),
                         &archetype, archetypes_[match], match + 1});
  }
  occupied_epoch_ = state.layout().current();
  occupied_fills_ = state.layout().fills();
}

std::size_t Matches::bytes() const {
  return sizeof *this + occupied_.size() * sizeof(MatchedTable) + is_match_.size() +
         (archetypes_.size() + positions_.size()) * sizeof(std::uint32_t);
}

std::size_t MatchCache::bytes() const {
  std::size_t total = 0;
  for (const auto& [scan, matches] : matches_) total += matches.bytes();
  return total;
}

}  // namespace entable::internal
