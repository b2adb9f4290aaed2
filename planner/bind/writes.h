// INSERT and COPY FROM (insert.cc), UPDATE, DELETE and CLONE (update.cc), and what they share
// (writes.cc).
#ifndef ENTABLE_PLANNER_BIND_WRITES_H_
#define ENTABLE_PLANNER_BIND_WRITES_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/bind/patterns.h"
#include "planner/bind/scope.h"

namespace entable::internal::binder {

// These add a Write to the plan, and give the query of its RETURNING, or no plan. The statement's
// WITH must be open already.
BoundQuery BindInsert(Binding& binding, const ast::Insert& insert, Span span);
BoundQuery BindUpdate(Binding& binding, const ast::Update& update, Span span);
BoundQuery BindDelete(Binding& binding, const ast::Delete& deletion, Span span);
BoundQuery BindClone(Binding& binding, const ast::Clone& clone, Span span);

std::vector<CopyTarget> ListCopyTargets(Binding& binding, const ast::CopyFrom& copy);
void BindCopy(Binding& binding, const ast::CopyFrom& copy,
              std::shared_ptr<const ExternalTable> table, std::span<const std::size_t> feeds);
void BindInsertOfTable(Binding& binding, const Component& component,
                       std::shared_ptr<const ExternalTable> table, Span span);

// The keys may draw on the windows and the operands of `scope`.
std::vector<OrderKey> BindWriteOrder(Scope& scope, ast::List<ast::OrderItem> items);

// Fails for a view or a table of the catalogue.
void RequireWritable(Binding& binding, const ast::Pattern& target);

// A value that is, or will be, kept in the catalogue for `target`: one for each of its fields.
std::vector<ExprPtr> BindStoredValue(Binding& binding, const FieldRun& target,
                                     const ast::Expr& value, std::string_view clause);
// The value of a bundle among `values`, else the field's default; nullptr if it has neither.
ExprPtr BindStartingValue(Binding& binding, FieldRef target, std::span<const TermValue> values,
                          Span span);
// The same, or else NULL.
ExprPtr BindDefault(Binding& binding, FieldRef target, std::span<const TermValue> values,
                    Span span);
// Fails unless `given` is `width`, the number of leaves that `name` has.
void RequireLeafCount(std::string_view name, std::size_t width, std::size_t given, Span span);

bool IsAssigned(std::span<const Assignment> assignments, FieldId field);
// Fails if the field has a value already.
void Assign(std::vector<Assignment>& assignments, FieldRef target, ExprPtr value, Span span);
// Binds `value`, which may be DEFAULT, and assigns it to the fields of `target`, named at `span`.
void AssignValue(Scope& scope, std::vector<Assignment>& assignments, const FieldRun& target,
                 const ast::Expr& value, Span span, std::span<const TermValue> values = {});
// Assigns the values that the statement's own terms carry.
void AssignTermValues(Scope& scope, const Additions& additions, Write& write);
// Assigns starting values to the fields that have none yet.
void AssignStartingValues(Binding& binding, const Additions& additions, Write& write);

// Makes `source` show the fields of `members`, which it collects in `scanned`.
void ShowMembers(Source& source, Members members, std::vector<ScanColumn>& scanned);
std::vector<FetchedField> FieldsAmong(std::span<const ScanColumn> scanned);
// The id among `scanned`, or else a new column.
ColumnId IdAmong(Binding& binding, std::span<const ScanColumn> scanned);

Check BindCheck(Binding& binding, const Component& component, const ast::Expr& predicate);
std::vector<Check> BindStoredChecks(Binding& binding, const Component& component, Span span);
// The checks that `write` could break. `added` components are checked whole.
void AddChecks(Binding& binding, const Members& added, Write& write);

// `scope` holds the written rows, as `members`, in its first source, and then the tables of FROM.
// `carry` gives the column of the Write's source for one of theirs.
BoundQuery BindReturning(Scope& scope, ast::List<ast::SelectItem> items, Members members,
                         Write& write, absl::FunctionRef<ColumnId(const Expr&)> carry);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_WRITES_H_
