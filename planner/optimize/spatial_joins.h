// Turns joins that bound a distance into spatial joins, and sorts by distance into searches.
#ifndef ENTABLE_PLANNER_OPTIMIZE_SPATIAL_JOINS_H_
#define ENTABLE_PLANNER_OPTIMIZE_SPATIAL_JOINS_H_

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// For a Join whose method has been chosen.
void UseSpatialJoin(const OptimizerContext& context, Plan& plan);
// The same for the inner joins below a Filter, which has the bounds that could fail or that read
// outer columns.
void UseSpatialJoinsBelow(const OptimizerContext& context, Plan& filter);

// For an Aggregate. Puts a Sort with a Limit of 1 below one that only takes the least distance.
void SortForLeastDistance(const OptimizerContext& context, Plan& plan);
// For a Sort with a limit, before the nodes below it have their methods.
void UseNearestJoin(const OptimizerContext& context, Plan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_SPATIAL_JOINS_H_
