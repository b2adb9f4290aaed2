// Recognises the [NOT] EXISTS and IN predicates that are semi and anti joins.
#ifndef ENTABLE_PLANNER_OPTIMIZE_SEMI_JOINS_H_
#define ENTABLE_PLANNER_OPTIMIZE_SEMI_JOINS_H_

#include <optional>

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

struct SemiJoin {
  JoinKind kind = JoinKind::kSemi;
  // Part of the subquery's plan, so the predicate must be dropped if this is used.
  PlanPtr right;
  Predicates condition;
};

// The join of `left` that keeps the rows for which `predicate` is true. None if there is no such
// join, or if the subquery is as quick as it is. Changes nothing.
std::optional<SemiJoin> AsSemiJoin(const OptimizerContext& context, const PlanPtr& left,
                                   const Expr& predicate);

// The same rows by an inner join that starts from the distinct keys of the subquery, and looks them
// up in `left`; nullptr unless those are few beside its rows. The predicate must then be dropped.
PlanPtr DriveFromSubquery(OptimizerContext& context, const PlanPtr& left, const Expr& predicate);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_SEMI_JOINS_H_
