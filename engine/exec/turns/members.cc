#include "engine/exec/turns/members.h"

#include <algorithm>

#include "planner/matching.h"

namespace entable::internal {

Members::Members(const State& state, const Scan& scan)
    : table_(scan.table), pattern_(scan.pattern), driver_(scan.table) {
  pattern_.links.clear();
  const auto is_sparse = [&](ComponentId component) { return state.HasSideTable(component); };
  const auto has_sparse = [&](const auto& list) { return std::ranges::any_of(list, is_sparse); };
  is_dense_ = !has_sparse(pattern_.all) && !has_sparse(pattern_.none) &&
              std::ranges::none_of(pattern_.any, has_sparse);
  if (has_sparse(pattern_.all)) driver_ = *std::ranges::find_if(pattern_.all, is_sparse);
}

std::span<const Table* const> Members::Tables(const State& state) {
  if (state.layout().Is(epoch_)) return tables_;
  tables_.clear();
  if (driver_) {
    tables_.push_back(&state.table(*driver_));
  } else {
    ForEachMatchingArchetype(state, pattern_, 0, [&](ArchetypeId id) {
      tables_.push_back(&state.archetype(id).table());
    });
  }
  epoch_ = state.layout().current();
  return tables_;
}

std::size_t Members::CountRowsOfTables(const State& state) {
  std::size_t rows = 0;
  for (const Table* table : Tables(state)) rows += table->size();
  return rows;
}

bool Members::Matches(const State& state, const Archetype& archetype) const {
  return ArchetypeMatches(state.catalog(), pattern_, archetype);
}

bool Members::HasSparseTerms(const State& state, Entity id) const {
  const auto has = [&](ComponentId component) { return state.Has(id, component); };
  return std::ranges::all_of(pattern_.all, has) && std::ranges::none_of(pattern_.none, has) &&
         std::ranges::all_of(pattern_.any,
                             [&](const auto& any) { return std::ranges::any_of(any, has); });
}

}  // namespace entable::internal
