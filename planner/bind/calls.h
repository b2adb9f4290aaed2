// What calls.cc, which binds functions and builds some itself, shares with aggregate_calls.cc.
#ifndef ENTABLE_PLANNER_BIND_CALLS_H_
#define ENTABLE_PLANNER_BIND_CALLS_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

void RequireArgumentCount(const ast::Call& call, std::size_t count, Span span);
std::vector<ExprPtr> BindArguments(Scope& scope, const ast::Call& call);
void RequireSingleValues(Binding& binding, std::span<const ExprPtr> args);

// `name` is the aggregate's own, which the call may have given a synonym of.
ExprPtr BindAggregateCall(Scope& scope, const ast::Call& call, std::string_view name, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_CALLS_H_
