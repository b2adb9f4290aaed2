// CASE and coalesce, of single values or of rows. An arm that is not taken raises nothing.
#ifndef ENTABLE_PLANNER_BIND_CHOICES_H_
#define ENTABLE_PLANNER_BIND_CHOICES_H_

#include "planner/bind/scope.h"

namespace entable::internal::binder {

ExprPtr BindCase(Scope& scope, const ast::Case& node, Span span);
// Of rows, it goes leaf by leaf. There is at least one argument.
ExprPtr BindCoalesce(Scope& scope, ast::ExprList arguments, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_CHOICES_H_
