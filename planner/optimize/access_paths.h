// Finds the entities or the index ranges that spare a scan from reading every row.
#ifndef ENTABLE_PLANNER_OPTIMIZE_ACCESS_PATHS_H_
#define ENTABLE_PLANNER_OPTIMIZE_ACCESS_PATHS_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

struct AccessPath {
  // Narrows `scan`. If it is unique, removes from the `predicates` that it was found in those that
  // it answers.
  void Apply(Scan& scan, Predicates& predicates) &&;

  // The first is likely to be the best. A path that is `unique` has no other.
  std::vector<RowLookup> lookups;

  // Positions in the predicates: those that the first lookup follows from, and those of them that
  // hold of all its rows.
  std::vector<std::size_t> used;
  std::vector<std::size_t> answered;
  // Each entity or range gives at most one row.
  bool unique = false;
  // It looks up a value of a row outside the scan.
  bool correlated = false;
};

// The lookups that `predicates` allow, if any is likely to beat reading all of `target`'s scan.
// One that is `correlated` comes first. Depends on the schema alone.
std::optional<AccessPath> FindAccessPath(const OptimizerContext& context,
                                         const FilteredScan& target, const Predicates& predicates);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_ACCESS_PATHS_H_
