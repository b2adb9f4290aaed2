// Window functions.
//
// A call is bound as a column. What it reads is named in Scope::window_inputs, which a Grouping
// lifts like any other expression, and the calls of one partition and order share one sort.
#ifndef ENTABLE_PLANNER_BIND_WINDOWS_H_
#define ENTABLE_PLANNER_BIND_WINDOWS_H_

#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

// nullptr unless `name` is one that only a window has, such as rank or lag.
const WindowFunctionName* FindWindowFunction(std::string_view name);

void DefineWindows(Scope& scope, ast::List<ast::NamedWindow> windows);

ExprPtr BindWindowFunction(Scope& scope, const ast::Call& call, const WindowFunctionName& function,
                           Span span);
// `call` has its arguments and its filter, and gets its function.
ExprPtr BindWindowAggregate(Scope& scope, const ast::Window& over, std::string_view name,
                            AggregateCall& call);
// Fails unless a window function may stand here.
void RequireWindowsAllowed(const Scope& scope, Span span);
// Has the operands of Scope::shared from `first` on computed before the windows.
void ShareWithWindows(Scope& scope, std::size_t first);

// Computes the scope's window functions over `rows`.
PlanPtr ComputeWindows(Scope& scope, PlanPtr rows);

// Keeps the first row in `order` of those that agree on `keys`.
PlanPtr KeepFirstOfEach(Binding& binding, PlanPtr rows, std::vector<ColumnId> keys,
                        std::vector<SortKey> order);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_WINDOWS_H_
