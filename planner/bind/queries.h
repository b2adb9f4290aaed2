// Binding queries. The work is spread over select.cc and set_operations.cc.
//
// The plan of a BoundQuery gives all of its columns itself: none of them is an outer column.
#ifndef ENTABLE_PLANNER_BIND_QUERIES_H_
#define ENTABLE_PLANNER_BIND_QUERIES_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

struct CommonTable;

// The query that is a whole statement, whose WITH may write.
BoundQuery BindTopQuery(Binding& binding, const ast::Query& query);
// `recursive` is the item of WITH RECURSIVE that `query` defines, if any.
BoundQuery BindNestedQuery(Binding& binding, Scope* outer, const ast::Query& query,
                           CommonTable* recursive = nullptr);
// An operand of a set operation, which nests no deeper than the operation.
BoundQuery BindOperandQuery(Binding& binding, Scope* outer, const ast::Query& query);

BoundQuery BindSetOperation(Binding& binding, Scope* outer, const ast::SetOperation& operation,
                            CommonTable* recursive, Span span);
BoundQuery BindValues(Binding& binding, Scope* outer, const ast::Values& values);

// The BIGINT of a LIMIT or an OFFSET. nullptr for nullptr.
ExprPtr BindRowCount(Binding& binding, Scope* outer, const ast::Expr* count,
                     std::string_view clause);
// A select list or RETURNING, with its stars expanded.
std::vector<NamedExpr> BindItems(Scope& scope, ast::List<ast::SelectItem> items);
// Computes `items` over `input`.
BoundQuery ProjectItems(Scope& scope, PlanPtr input, std::span<const NamedExpr> items);
// Replaces each column for which `convert` gives another expression than it is handed.
void ConvertColumns(Binding& binding, BoundQuery& query,
                    absl::FunctionRef<ExprPtr(std::size_t, const ExprPtr&)> convert);
// Keeps the first of each set of equal rows.
void RemoveDuplicates(Binding& binding, BoundQuery& query);

void RequireComparableRows(const Binding& binding, const BoundQuery& query, std::string_view what);
void RequireWidth(const BoundQuery& query, std::size_t width, Span span);
// Gives `names` to the first of `columns`.
void RenameColumns(std::span<NamedColumn> columns, ast::List<ast::Name> names);
// New columns with the names and types of `columns`.
std::vector<NamedColumn> CopyColumns(Binding& binding, std::span<const NamedColumn> columns);
std::vector<ColumnId> IdsOf(std::span<const NamedColumn> columns);

// `select` has the pattern, and * or the fields that were listed.
BoundQuery BindCopiedPattern(Binding& binding, const ast::Select& select);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_QUERIES_H_
