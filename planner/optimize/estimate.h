// Guesses at row counts, from the sizes of today's tables and fixed selectivities. They steer the
// optimiser's choices and never reach an answer. A guess costs a pass over the plan.
#ifndef ENTABLE_PLANNER_OPTIMIZE_ESTIMATE_H_
#define ENTABLE_PLANNER_OPTIMIZE_ESTIMATE_H_

#include <algorithm>
#include <optional>

#include "planner/optimize/access_paths.h"
#include "planner/optimize/context.h"

namespace entable::internal {

// Both are at least 1.
struct RowEstimate {
  double rows = 1;
  // How many there would be without filters.
  double unfiltered = 1;
};

// Keeps products of many tables finite, and those with an empty one apart.
inline double ClampRows(double rows) { return std::clamp(rows, 1.0, 1e100); }

RowEstimate EstimateRows(const OptimizerContext& context, const Plan& plan);
// The share of the scan's rows that have any one value of `key`, if it is a column of it and that
// is known. With many values that are not unique, it is only the most that the share may be.
struct KeyShare {
  double share = 1;
  bool is_bound = false;
};
std::optional<KeyShare> EstimateKeyShare(const OptimizerContext& context,
                                         const FilteredScan& source, const Expr& key);
// How many rows a lookup by a row outside the scan gives in vain: those that only other
// `predicates` on that row turn away.
double EstimateVainRows(const OptimizerContext& context, const FilteredScan& target,
                        const AccessPath& path, const Predicates& predicates);
// How often the node that is being rewritten starts in one run of the statement.
double EstimateStarts(const OptimizerContext& context);
// The share of rows that pass.
double Selectivity(const Expr& predicate);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_ESTIMATE_H_
