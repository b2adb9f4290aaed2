// The first pass: moves predicates toward the scans, and on the way simplifies outer joins, folds
// joins on `entity` into patterns, makes semi joins of subqueries and orders inner joins.
//
// A predicate that can fail moves only through nodes that keep every row, and only together with
// all those before it. It leaves joins with a `condition` and no keys.
#ifndef ENTABLE_PLANNER_OPTIMIZE_PUSHDOWN_H_
#define ENTABLE_PLANNER_OPTIMIZE_PUSHDOWN_H_

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// A plan for the rows of `plan` that pass `predicates`.
PlanPtr PushDown(OptimizerContext& context, PlanPtr plan, Predicates predicates = {});

// The same for a `plan` that PushDown has given: the predicates stay above it.
PlanPtr PlacePredicates(OptimizerContext& context, PlanPtr plan, Predicates predicates);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_PUSHDOWN_H_
