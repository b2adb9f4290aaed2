#include "planner/bind/writes.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <variant>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/bind/ctes.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

std::vector<ExprPtr> BindForStore(Scope& scope, const FieldRun& target, const ast::Expr& syntax) {
  Binding& binding = scope.binding;
  const ExprPtr value = target.is_row ? BindValue(scope, syntax) : BindExpr(scope, syntax);
  const bool is_null = !IsRow(value) && value->type == Type::null;
  if (!is_null)
    RequireLeafCount(target.name(), target.range.count, Leaves(value).size(), value->span);
  std::vector<ExprPtr> leaves;
  for (std::size_t i = 0; i < target.range.count; ++i)
    leaves.push_back(ConvertForStore(binding, Leaves(value)[is_null ? 0 : i], target.field(i)));
  return leaves;
}

}  // namespace

void RequireWritable(Binding& binding, const ast::Pattern& target) {
  if (target.braces) return;
  const ast::Name& name = target.terms[0].name;
  if (!target.schema.empty()) {
    Fail(ErrorCode::invalid_statement,
         Concat(target.schema.text, ".", name.text, " cannot be written"), target.span,
         "the tables of sys only describe the world");
  }
  const bool is_view = binding.catalog().FindView(name.text) != nullptr;
  if (is_view || (!binding.catalog().HasName(name.text) && FindCommonTable(binding, name.text))) {
    Fail(ErrorCode::invalid_statement,
         Concat(name.text, " is a ", is_view ? "view" : "WITH item", ", which cannot be written"),
         name.span, "write to the components that it reads");
  }
}

std::vector<ExprPtr> BindStoredValue(Binding& binding, const FieldRun& target,
                                     const ast::Expr& value, std::string_view clause) {
  Scope scope(binding, nullptr, {clause, Allowed::kStored});
  std::vector<ExprPtr> leaves = BindForStore(scope, target, value);
  RefuseShared(scope.shared, clause);
  return leaves;
}

ExprPtr BindStartingValue(Binding& binding, FieldRef target, std::span<const TermValue> values,
                          Span span) {
  const Field& field = target.field();
  ExprPtr bound;
  const auto given = std::find_if(values.rbegin(), values.rend(), [&](const TermValue& each) {
    return each.bundle != nullptr && each.Gives(target);
  });
  if (given != values.rend() && !std::holds_alternative<ast::Default>(given->value->node)) {
    binding.InStoredSql("bundle", given->bundle->name, given->span, [&] {
      const FieldRun& run = given->target;
      binding.Expand(run.range.count - 1, span);
      bound = BindStoredValue(binding, run, *given->value,
                              "a bundle")[target.position - run.range.first];
    });
  } else if (!field.default_sql.empty()) {
    binding.InExpression(
        field.default_sql, "the default of", field.name, span, [&](const ast::Expr& value) {
          bound = BindStoredValue(binding, {target.component, {target.position, 1}}, value,
                                  "DEFAULT")[0];
        });
  }
  if (bound != nullptr) binding.UseDefault(target.id());
  return bound;
}

ExprPtr BindDefault(Binding& binding, FieldRef target, std::span<const TermValue> values,
                    Span span) {
  ExprPtr start = BindStartingValue(binding, target, values, span);
  return start != nullptr ? start : MakeConstant({}, target.field().type, span);
}

void RequireLeafCount(std::string_view name, std::size_t width, std::size_t given, Span span) {
  if (given == width) return;
  Fail(ErrorCode::type_mismatch,
       Concat(name, " has ", CountOf(width, "value"), ", but this has ", given), span,
       width == 1 ? "" : "write a tuple of as many");
}

bool IsAssigned(std::span<const Assignment> assignments, FieldId field) {
  return std::ranges::find(assignments, field, &Assignment::field) != assignments.end();
}

void Assign(std::vector<Assignment>& assignments, FieldRef target, ExprPtr value, Span span) {
  if (IsAssigned(assignments, target.id())) {
    Fail(ErrorCode::invalid_statement,
         Concat(target.component->name, ".", target.field().name, " is written twice"), span);
  }
  assignments.push_back({target.id(), std::move(value)});
}

void AssignValue(Scope& scope, std::vector<Assignment>& assignments, const FieldRun& target,
                 const ast::Expr& value, Span span, std::span<const TermValue> values) {
  const bool is_default = std::holds_alternative<ast::Default>(value.node);
  const std::vector<ExprPtr> leaves =
      is_default ? std::vector<ExprPtr>() : BindForStore(scope, target, value);
  for (std::uint32_t i = 0; i < target.range.count; ++i) {
    const FieldRef field = {target.component, target.range.first + i};
    Assign(assignments, field,
           is_default ? BindDefault(scope.binding, field, values, value.span) : leaves[i], span);
  }
}

void AssignTermValues(Scope& scope, const Additions& additions, Write& write) {
  for (const TermValue& given : additions.values) {
    if (given.bundle != nullptr) continue;
    AssignValue(scope, write.assignments, given.target, *given.value, given.span, additions.values);
  }
}

void AssignStartingValues(Binding& binding, const Additions& additions, Write& write) {
  const std::size_t given = write.assignments.size();
  for (const Member& member : additions.members) {
    CheckInterrupt();
    for (std::uint32_t i = 0; i < member.component->fields.size(); ++i) {
      const FieldRef target = {member.component, i};
      if (IsAssigned(std::span(write.assignments).first(given), target.id())) continue;
      if (ExprPtr value = BindStartingValue(binding, target, additions.values, write.span)) {
        write.assignments.push_back({target.id(), std::move(value), true});
      }
    }
  }
}

void ShowMembers(Source& source, Members members, std::vector<ScanColumn>& scanned) {
  source.members = std::move(members);
  source.scanned = &scanned;
  source.has_dotted_names.reset();
  source.index.clear();
}

std::vector<FetchedField> FieldsAmong(std::span<const ScanColumn> scanned) {
  std::vector<FetchedField> fields;
  for (const ScanColumn& column : scanned) {
    if (column.kind == ScanColumn::Kind::kField) fields.push_back({column.id, column.field});
  }
  return fields;
}

ColumnId IdAmong(Binding& binding, std::span<const ScanColumn> scanned) {
  const auto id = std::ranges::find(scanned, ScanColumn::Kind::kId, &ScanColumn::kind);
  return id != scanned.end() ? id->id : binding.AddColumn(kEntityName, Type::entity);
}

Check BindCheck(Binding& binding, const Component& component, const ast::Expr& predicate) {
  std::vector<ScanColumn> scanned;
  Scope scope(binding, nullptr, {"CHECK", Allowed::kFieldsOnly});
  ShowMembers(scope.AddSource(), {{&component}}, scanned);
  ExprPtr bound = Expect(binding, BindExpr(scope, predicate), Type::boolean, "CHECK");
  return {component.id, FieldsAmong(scanned), std::move(bound)};
}

std::vector<Check> BindStoredChecks(Binding& binding, const Component& component, Span span) {
  std::vector<Check> checks;
  for (const std::string& sql : component.checks_sql) {
    binding.InExpression(sql, "a check of", component.name, span, [&](const ast::Expr& predicate) {
      checks.push_back(BindCheck(binding, component, predicate));
    });
    checks.back().sql = sql;
  }
  return checks;
}

void AddChecks(Binding& binding, const Members& added, Write& write) {
  Members changed;
  for (const Member& member : added) {
    if (!member.component->checks_sql.empty()) changed.push_back(member);
  }
  const std::size_t whole = changed.size();
  for (const Assignment& assignment : write.assignments) {
    const Component& component = binding.catalog().component(assignment.field.component);
    if (!component.checks_sql.empty()) AddMember(changed, {&component});
  }
  const auto is_written = [&](const FetchedField& each) {
    return IsAssigned(write.assignments, each.field);
  };
  for (std::size_t i = 0; i < changed.size(); ++i) {
    for (Check& check : BindStoredChecks(binding, *changed[i].component, write.span)) {
      if (i < whole || std::ranges::any_of(check.fields, is_written)) {
        write.checks.push_back(std::move(check));
      }
    }
  }
}

BoundQuery BindReturning(Scope& scope, ast::List<ast::SelectItem> items, Members members,
                         Write& write, absl::FunctionRef<ColumnId(const Expr&)> carry) {
  Binding& binding = scope.binding;
  std::vector<ScanColumn> scanned;
  Source& written = *scope.sources[0];
  ShowMembers(written, std::move(members), scanned);
  scope.clause = {"RETURNING"};
  std::vector<NamedExpr> bound = BindItems(scope, items);
  written.scanned = nullptr;

  Returned& returned = write.returned.emplace(Returned{binding.NewCte()});
  CteScan scan = {returned.cte, {IdAmong(binding, scanned)}, "returning"};
  for (const FetchedField& field : FieldsAmong(scanned)) {
    returned.fields.push_back(field.field);
    scan.columns.push_back(field.id);
  }
  std::unordered_map<ColumnId, ColumnId> copies;
  const auto copy_from_column = [&](const Expr& expr) -> ExprPtr {
    if (expr.kind != ExprKind::kColumn) return nullptr;
    const ColumnOrigin origin = binding.origin(expr.column);
    const bool is_fetched = std::ranges::count(scanned, expr.column, &ScanColumn::id) != 0;
    if (origin.scope != scope.number || (origin.source == &written && is_fetched)) return nullptr;
    if (expr.type == Type::null) return MakeConstant({}, Type::null, expr.span);
    if (!copies.contains(expr.column)) {
      returned.source_columns.push_back(carry(expr));
      scan.columns.push_back(
          binding.AddColumnFor(binding.plan().columns[ToIndex(expr.column)].name, expr));
      copies.emplace(expr.column, scan.columns.back());
    }
    return binding.Read(copies.at(expr.column), expr.span);
  };
  for (NamedExpr& item : bound) item.expr = ReplaceEverywhere(item.expr, copy_from_column);
  for (Computed& operand : scope.shared)
    operand.expr = ReplaceEverywhere(operand.expr, copy_from_column);
  return ProjectItems(scope, binding.NewPlan(std::move(scan)), bound);
}

}  // namespace entable::internal::binder
