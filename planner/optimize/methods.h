// The second pass: chooses how each node runs. Joins get their method and keys, scans their access
// path, correlated filters a hash table, and sorts the limit above them.
#ifndef ENTABLE_PLANNER_OPTIMIZE_METHODS_H_
#define ENTABLE_PLANNER_OPTIMIZE_METHODS_H_

#include "planner/optimize/context.h"

namespace entable::internal {

// For a plan that PushDown has given.
PlanPtr ChooseMethods(OptimizerContext& context, PlanPtr plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_METHODS_H_
