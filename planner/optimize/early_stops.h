// Tells scans and joins that only their first rows are likely to be wanted, and lets a join that
// searches held rows give them in the order in which they are.
#ifndef ENTABLE_PLANNER_OPTIMIZE_EARLY_STOPS_H_
#define ENTABLE_PLANNER_OPTIMIZE_EARLY_STOPS_H_

#include "planner/optimize/context.h"

namespace entable::internal {

void StopEarly(Plan& plan);

// For a Limit, or an Aggregate, whose inputs are planned. If it wants the first rows by some order
// that a join below can give, the rest are never made.
void TakeFirstRows(const OptimizerContext& context, Plan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_EARLY_STOPS_H_
