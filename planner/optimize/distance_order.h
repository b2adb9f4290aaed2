// Sorts by the distance to outer columns, whose remaining ties go to the lowest entity.
#ifndef ENTABLE_PLANNER_OPTIMIZE_DISTANCE_ORDER_H_
#define ENTABLE_PLANNER_OPTIMIZE_DISTANCE_ORDER_H_

#include <optional>

#include "planner/plan.h"
#include "planner/statement_plan.h"

namespace entable::internal {

struct DistanceOrder {
  Plan* project = nullptr;  // computes the distance
  Proximity points;
};

// The Sort whose rows the Limit `plan` counts, or nullptr.
Plan* SortBelow(const Plan& plan);
// For a Sort.
std::optional<DistanceOrder> FindDistanceOrder(const Plan& plan);
// Makes the entity the last key unless it is one, and returns it, if the points are of entities.
std::optional<ColumnId> AddEntityKey(StatementPlan& statement, Sort& sort,
                                     const DistanceOrder& order);

// Does that for each such Sort below a Limit. It is part of the language, so it runs with or
// without Optimize, before PruneColumns.
void BreakDistanceTies(StatementPlan& statement);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_DISTANCE_ORDER_H_
