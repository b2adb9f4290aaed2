// Spares hash joins the pairs that an inequality or an OR of equalities rules out, and warns where
// two large inputs still have to try them all.
#ifndef ENTABLE_PLANNER_OPTIMIZE_NARROWING_H_
#define ENTABLE_PLANNER_OPTIMIZE_NARROWING_H_

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// Whether sorting or hashing held rows pays, if they are searched once for each of `rows`.
bool IsSearchedOften(const OptimizerContext& context, const Plan& rows);
// Whether `predicates` would give a join with this right side a range or alternatives.
bool CanNarrow(const Predicates& predicates, const ColumnSet& right);

// For a plan whose methods are chosen.
PlanPtr NarrowJoins(OptimizerContext& context, PlanPtr plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_NARROWING_H_
