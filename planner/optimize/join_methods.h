// Chooses how a join runs: by entity lookup, by probing an index, or by hashing on its keys.
#ifndef ENTABLE_PLANNER_OPTIMIZE_JOIN_METHODS_H_
#define ENTABLE_PLANNER_OPTIMIZE_JOIN_METHODS_H_

#include <vector>

#include "planner/optimize/context.h"
#include "planner/optimize/estimate.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// Rough nanoseconds for the method that ChooseJoinMethod would take.
double EstimateJoinCost(const OptimizerContext& context, RowEstimate left_rows,
                        const PlanPtr& right, RowEstimate right_rows, const Predicates& condition);

// Whether `path`, taken so many times at each start, would give so many rows in vain that it is
// cheaper to hold the scan's rows once.
bool IsWorthHolding(const OptimizerContext& context, const FilteredScan& target,
                    const AccessPath& path, const Predicates& predicates, double lookups);

// For a kHash join whose right side has no access path yet.
void ChooseJoinMethod(const OptimizerContext& context, Plan& plan);

// Moves the equalities between `right` and other columns out of `condition`. One that can fail is
// taken only if there is no other. If predicates come before it, it is tentative and stays too.
std::vector<JoinKey> TakeJoinKeys(Predicates& condition, const ColumnSet& right);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_JOIN_METHODS_H_
