// Plans a whole tree of inner and cross joins at once: gives each predicate to the inputs that it
// reads, folds joins on `entity`, and has the rest ordered.
#ifndef ENTABLE_PLANNER_OPTIMIZE_INNER_JOINS_H_
#define ENTABLE_PLANNER_OPTIMIZE_INNER_JOINS_H_

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// An inner join whose sides may trade places.
bool IsPlainInnerJoin(const Plan& plan);

// PushDown for such a join.
PlanPtr PlanInnerJoins(OptimizerContext& context, const PlanPtr& plan, Predicates& predicates);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_INNER_JOINS_H_
