// The functions of CREATE FUNCTION. A call is replaced by the body, so a plan has no trace of it.
#ifndef ENTABLE_PLANNER_BIND_FUNCTIONS_H_
#define ENTABLE_PLANNER_BIND_FUNCTIONS_H_

#include "planner/bind/scope.h"

namespace entable::internal::binder {

ExprPtr BindStoredCall(Scope& scope, const Function& function, const ast::Call& call, Span span);

// Finds what is wrong with the body whatever the arguments are.
void CheckFunctionBody(Binding& binding, const Function& function, const ast::Expr& body);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_FUNCTIONS_H_
