// The correspondence: a join on `entity` is a pattern. These fold a "guest" scan into the "host"
// scan whose entity it is joined to, wherever below the join that host is.
#ifndef ENTABLE_PLANNER_OPTIMIZE_ENTITY_JOINS_H_
#define ENTABLE_PLANNER_OPTIMIZE_ENTITY_JOINS_H_

#include "planner/optimize/context.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {

// The scan in `plan` whose entity is `expr` in every row of `plan`; nullptr if there is none.
Scan* FindHostScan(const PlanPtr& plan, const Expr& expr);

// The scans whose entities a predicate equates. `host` is nullptr if it is no such predicate.
struct EntityEquality {
  EntityEquality(const Expr& predicate, const PlanPtr& host_plan, const FilteredScan& guest);

  Scan* host = nullptr;
  ExprPtr entity;  // the host's
};

// An inner or semi join. The guest's filter is left to the caller. False, with nothing changed, if
// no one pattern can say both.
bool MergeScans(Scan& host, const Scan& guest);

// A join of any other kind than inner on `condition`, followed by the filter `above`. Gives the
// plan that replaces the join, and updates `above` to suit; nullptr if the join has to stay.
PlanPtr FoldEntityJoin(OptimizerContext& context, JoinKind kind, const PlanPtr& left,
                       const PlanPtr& right, const Predicates& condition, Predicates& above);

// Makes `entity HAS C`, its negation or an OR of them a term of the scan's pattern, if it can.
bool FoldIntoPattern(const Catalog& catalog, const FilteredScan& target, const Expr& predicate);

// Replaces `entity HAS C` in the expressions of `plan` by a column of the scan below.
void UsePresenceColumns(OptimizerContext& context, Plan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_ENTITY_JOINS_H_
