// UPDATE and DELETE.
#include <algorithm>
#include <utility>

#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/grouping.h"
#include "planner/bind/procedures.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/terms.h"
#include "planner/bind/top_down.h"
#include "planner/bind/types.h"
#include "planner/bind/windows.h"
#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

using Owner = UpdateTerms::Owner;

// The target becomes the first source of `scope`. Gives whether it is the alias of a FOR EACH.
bool BindTarget(Scope& scope, const ast::Pattern& target, const ast::Name& alias, Write& write) {
  write.source = BindTurnTable(scope, target, alias, /*is_target=*/true);
  const bool is_turn = write.source != nullptr;
  if (!is_turn) {
    RequireWritable(scope.binding, target);
    write.source = BindScan(scope, target, alias);
    write.table = std::get<Scan>(write.source->node).table;
  }
  scope.tables = 1;
  write.id = ReadId(scope, *scope.sources[0], target.span);
  return is_turn;
}

void BindMatches(Scope& scope, ast::TableList from, const ast::Expr* where, Write& write) {
  PlanPtr rows = BindFrom(scope, from, std::move(write.source));
  write.source = scope.binding.NewFilter(std::move(rows), BindCondition(scope, where, {"WHERE"}));
}

// The same, with the terms that the entities and the joined rows have.
void BindMatchesAndTerms(Scope& scope, const ast::Update& update, UpdateTerms& terms,
                         Write& write) {
  Binding& binding = scope.binding;
  const bool joins = !update.from.empty();
  const PlanPtr target = write.source;
  // FROM needs an input before the terms are known.
  const PlanPtr entities = joins ? binding.NewPlan(Filter{MakeBool(true)}, target) : target;
  PlanPtr rows = BindFrom(scope, update.from, entities);
  terms.BindAll();
  if (joins) entities->inputs[0] = ProjectShared(binding, target, terms.Take(Owner::kEntity));
  const Owner owner = joins ? Owner::kJoinedRow : Owner::kEntity;
  ExprPtr where = BindCondition(scope, update.where, {"WHERE"});
  rows = ProjectShared(binding, std::move(rows), terms.TakeNeededBy(where, owner));
  rows = binding.NewFilter(std::move(rows), std::move(where));
  std::vector<Computed> rest = terms.Take(owner);
  if (update.top_down_by != nullptr) RefuseShared(rest, "an UPDATE ... TOP DOWN");
  write.source = ProjectShared(binding, std::move(rows), std::move(rest));
}

void BindRemovals(Binding& binding, ast::List<ast::Name> names, Write& write) {
  Members removed;
  for (const ast::Name& name : names) {
    for (const Member& member : MembersOfName(binding, name)) {
      if (std::ranges::find(write.add, member.component->id) != write.add.end()) {
        Fail(ErrorCode::invalid_statement,
             Concat(member.component->name, " is both added and removed"), name.span);
      }
      AddMember(removed, member);
    }
  }
  for (const Member& member : removed) write.remove.push_back(member.component->id);
}

void CheckClauses(const ast::Update& update, const Source& target) {
  if (!target.has_entity && (!update.add.empty() || !update.remove.empty())) {
    const Component& table = *target.members[0].component;
    Fail(ErrorCode::invalid_statement,
         Concat(table.name, " is a ", KindName(table), ", whose rows are not entities"),
         update.add.empty() ? update.remove[0].span : update.add[0].span, "only SET changes them");
  }
  if (update.top_down_by != nullptr && !(update.add.empty() && update.remove.empty() &&
                                         update.from.empty() && update.returning.empty())) {
    Fail(ErrorCode::invalid_statement, "TOP DOWN ends an UPDATE that has only SET and WHERE",
         update.top_down_by->span);
  }
  if (update.having != nullptr && update.from.empty()) {
    Fail(ErrorCode::invalid_statement, "HAVING needs a FROM, whose matching rows it tests",
         update.having->span, "use WHERE");
  }
}

BoundQuery BindUpdateReturning(Scope& scope, const ast::Update& update, const Members& added,
                               Write& write, absl::FunctionRef<ColumnId(const Expr&)> carry) {
  if (update.returning.empty()) return {};
  Members members = scope.sources[0]->members;
  for (const Member& member : added) AddMember(members, member);
  return BindReturning(scope, update.returning, std::move(members), write, carry);
}

// Computes the windows and then `shared` over the rows that match, and sorts those.
void OrderMatches(Scope& scope, std::vector<Computed> shared, std::vector<OrderKey> order,
                  Write& write) {
  write.source = ComputeWindows(scope, std::move(write.source));
  write.source = ProjectShared(scope.binding, std::move(write.source), std::move(shared));
  write.source = SortRows(scope.binding, std::move(write.source), std::move(order));
}

void LimitMatches(Binding& binding, const ast::Expr* limit, Write& write) {
  if (limit == nullptr) return;
  write.source = binding.NewPlan(Limit{BindRowCount(binding, nullptr, limit, "LIMIT")},
                                 std::move(write.source));
}

// Makes one row of each target's matches.
BoundQuery GroupByTarget(Scope& scope, const ast::Update& update, const Members& added,
                         std::vector<Computed> terms, std::vector<OrderKey> order, Write& write) {
  ExprPtr having = BindCondition(scope, update.having, {"HAVING", Allowed::kAggregates});
  // With aggregates, several rows are meant to match, and `*` could not choose among them.
  for (std::size_t i = 1; i < scope.sources.size(); ++i) {
    scope.sources[i]->in_star = scope.aggregates.empty();
  }
  Grouping grouping(scope, true);
  grouping.AddKey(write.id);
  write.id = grouping.Lift(write.id);
  for (Assignment& assignment : write.assignments)
    assignment.value = grouping.Lift(assignment.value);
  having = grouping.Lift(having);
  for (OrderKey& key : order) key.expr = grouping.Lift(key.expr);
  std::vector<Computed> shared = TakeShared(scope);
  for (Computed& operand : shared) operand.expr = grouping.Lift(operand.expr);
  for (Computed& term : terms) term.expr = grouping.Lift(term.expr);
  BoundQuery returning = BindUpdateReturning(scope, update, added, write, [&](const Expr& column) {
    return grouping.Lift(scope.binding.Read(column.column, column.span))->column;
  });
  write.source =
      ProjectShared(scope.binding, grouping.Finish(std::move(write.source)), std::move(terms));
  write.source = scope.binding.NewFilter(std::move(write.source), std::move(having));
  OrderMatches(scope, std::move(shared), std::move(order), write);
  return returning;
}

// A default must not fail for an entity that has the component, and so does not take it.
void GuardStartingValues(Write& write) {
  for (auto& [field, value, only_if_added] : write.assignments) {
    if (!only_if_added || !CanFail(*value)) continue;
    value = MakeExpr(
        ExprKind::kCase, value->type,
        {MakeHas(write.id, field.component, value->span), MakeConstant({}, value->type), value},
        value->span);
  }
}

ColumnId SameColumn(const Expr& column) { return column.column; }

}  // namespace

std::vector<OrderKey> BindWriteOrder(Scope& scope, ast::List<ast::OrderItem> items) {
  std::vector<OrderKey> order;
  for (const ast::OrderItem& item : items) {
    for (ExprPtr& leaf : BindRow(scope, *item.expr)) {
      RequireComparable(leaf->type, "ORDER BY", item.expr->span);
      order.push_back(MakeOrderKey(item, std::move(leaf)));
    }
    CheckColumnCount(order.size(), "sort key", item.expr->span);
  }
  return order;
}

BoundQuery BindUpdate(Binding& binding, const ast::Update& update, Span span) {
  Write write = {.kind = Write::Kind::kUpdate, .span = span};
  Scope scope(binding, nullptr);
  BindTarget(scope, update.target, update.alias, write);
  const Source& target = *scope.sources[0];
  UpdateTerms terms(scope, update.terms, !update.from.empty());
  if (update.terms.empty()) {
    BindMatches(scope, update.from, update.where, write);
  } else {
    BindMatchesAndTerms(scope, update, terms, write);
  }
  CheckClauses(update, target);

  scope.clause = update.from.empty() ? Clause{"an UPDATE without FROM"}
                                     : Clause{"UPDATE", Allowed::kAggregates};
  scope.clause.allows_windows = update.top_down_by == nullptr;
  if (update.top_down_by != nullptr) scope.clause.name = "an UPDATE ... TOP DOWN";
  write.assignments.reserve(update.set.size());
  for (const ast::Assignment& assignment : update.set) {
    AssignValue(scope, write.assignments,
                ResolveWrittenField(binding, target.members, assignment.target, target.name),
                *assignment.value, assignment.target.span);
  }
  if (update.top_down_by != nullptr) BindTopDown(scope, update, write);
  const Additions additions = BindAdditions(binding, update.add, "ADD");
  for (const Member& member : additions.members) write.add.push_back(member.component->id);
  AssignTermValues(scope, additions, write);
  BindRemovals(binding, update.remove, write);

  std::vector<OrderKey> order = BindWriteOrder(scope, update.first_rows.order_by);
  if (update.from.empty()) OrderMatches(scope, TakeShared(scope), order, write);
  BoundQuery returning =
      update.from.empty() ? BindUpdateReturning(scope, update, additions.members, write, SameColumn)
                          : GroupByTarget(scope, update, additions.members,
                                          terms.Take(Owner::kGroup), std::move(order), write);
  LimitMatches(binding, update.first_rows.limit, write);
  AssignStartingValues(binding, additions, write);
  GuardStartingValues(write);
  AddChecks(binding, additions.members, write);
  binding.plan().writes.push_back(std::move(write));
  return returning;
}

BoundQuery BindDelete(Binding& binding, const ast::Delete& deletion, Span span) {
  Write write = {.kind = Write::Kind::kDelete, .span = span};
  Scope scope(binding, nullptr);
  const bool is_turn = BindTarget(scope, deletion.target, deletion.alias, write);
  BindMatches(scope, deletion.from, deletion.where, write);
  if (write.table && binding.catalog().component(*write.table).kind == ComponentKind::kSingleton) {
    const std::string& name = binding.catalog().component(*write.table).name;
    Fail(ErrorCode::invalid_statement, Concat(name, " is a singleton, which always has one row"),
         deletion.target.span, Concat("write UPDATE ", name, " SET ..., or DROP SINGLETON ", name));
  }
  if (!write.table && !deletion.target.braces && !is_turn) {
    const ast::Name& name = deletion.target.terms[0].name;
    const Component* component = binding.FindComponent(name);
    if (component == nullptr) {
      Fail(ErrorCode::invalid_statement,
           Concat("DELETE destroys whole entities, and ", name.text, " is a bundle"), name.span,
           Concat("write DELETE FROM {", name.text, "} to destroy them, or UPDATE ", name.text,
                  " REMOVE ", name.text, " to keep them"));
    }
    write.sole_component = component->id;
  }
  if (const ast::Expr* limit = deletion.first_rows.limit) {
    scope.clause = {"DELETE", Allowed::kSubqueries, true};
    std::vector<OrderKey> order = BindWriteOrder(scope, deletion.first_rows.order_by);
    OrderMatches(scope, TakeShared(scope), std::move(order), write);
    // With USING, a target counts once, at the place of its first match.
    if (!deletion.from.empty())
      write.source = KeepFirstOfEach(binding, std::move(write.source), {write.id->column}, {});
    LimitMatches(binding, limit, write);
  }
  BoundQuery returning;
  if (!deletion.returning.empty()) {
    returning =
        BindReturning(scope, deletion.returning, scope.sources[0]->members, write, SameColumn);
  }
  binding.plan().writes.push_back(std::move(write));
  return returning;
}

BoundQuery BindClone(Binding& binding, const ast::Clone& clone, Span span) {
  Write write = {.kind = Write::Kind::kClone, .span = span};
  Scope scope(binding, nullptr);
  BindTarget(scope, clone.target, clone.alias, write);
  BindMatches(scope, {}, clone.where, write);
  if (write.table) {
    const Component& table = binding.catalog().component(*write.table);
    Fail(ErrorCode::invalid_statement,
         Concat(table.name, " is a ", KindName(table), ", whose rows are not entities"),
         clone.target.span, "CLONE copies entities, and their links with them");
  }
  const NamedColumn original = {"original", binding.AddColumn("original", Type::entity), span};
  const NamedColumn copy = {"copy", binding.AddColumn("copy", Type::entity), span};
  write.returned = Returned{binding.NewCte(), {}, {write.id->column}};
  PlanPtr pairs = binding.NewPlan(CteScan{write.returned->cte, {copy.id, original.id}, "copies"});
  binding.plan().writes.push_back(std::move(write));
  return {std::move(pairs), {original, copy}};
}

}  // namespace entable::internal::binder
