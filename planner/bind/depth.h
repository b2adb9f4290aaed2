// Keeps plans shallow enough for later passes to recurse over them on a small stack.
//
// An expression node is one level, and a plan node two. A held WITH item is computed when it is
// first read, so its levels count on top of those of each reader. The time is linear in the plan.
#ifndef ENTABLE_PLANNER_BIND_DEPTH_H_
#define ENTABLE_PLANNER_BIND_DEPTH_H_

#include "common/failure.h"
#include "planner/statement_plan.h"

namespace entable::internal::binder {

inline constexpr int kLevelsOfPlanNode = 2;

// These fail past kMaxPlanLevels.
void RequireShallow(const Plan& plan, Span span);
// For one that writes.
void RequireShallow(const StatementPlan& statement);

[[noreturn]] void FailTooDeep(Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_DEPTH_H_
