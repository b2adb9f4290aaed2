// TOP DOWN BY: the UPDATE that takes a hierarchy from its roots to its leaves.
#ifndef ENTABLE_PLANNER_BIND_TOP_DOWN_H_
#define ENTABLE_PLANNER_BIND_TOP_DOWN_H_

#include "planner/bind/scope.h"
#include "planner/statement_plan.h"

namespace entable::internal::binder {

// For a write whose assignments are bound. Makes them read the parent's new values.
void BindTopDown(Scope& scope, const ast::Update& update, Write& write);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_TOP_DOWN_H_
