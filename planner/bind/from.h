// FROM: its tables (tables.cc) and the joins between them (joins.cc).
#ifndef ENTABLE_PLANNER_BIND_FROM_H_
#define ENTABLE_PLANNER_BIND_FROM_H_

#include <cstddef>
#include <memory>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

// The product of `left` and `tables`, whose sources it adds to `scope`. `left` is the plan of the
// sources that are there already, or nullptr. With neither, it is a single row.
PlanPtr BindFrom(Scope& scope, ast::TableList tables, PlanPtr left = nullptr);
// One item that is not a join. Adds one source.
PlanPtr BindTable(Scope& scope, const ast::TableRef& table);
// Makes one source, named as `table` says, of those from `first` on.
void RenameSources(Scope& scope, std::size_t first, const ast::TableRef& table);

BoundQuery ScanExternalTable(Binding& binding, std::shared_ptr<const ExternalTable> table,
                             Span span);

// Warns of two patterns in the list `tables` that nothing in `where` links.
void WarnOfProduct(Scope& scope, ast::TableList tables, const ExprPtr& where);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_FROM_H_
