#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "planner/bind/ctes.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/patterns.h"
#include "planner/bind/procedures.h"
#include "planner/bind/queries.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

[[gnu::noinline]] PlanPtr AddDerived(Scope& scope, BoundQuery&& query, std::string_view name,
                                     const ast::TableRef& table) {
  RenameColumns(query.columns, table.column_aliases);
  Source& source = scope.AddSource();
  source.has_alias = !table.alias.empty();
  source.name = source.has_alias ? table.alias.text : name;
  source.columns = std::move(query.columns);
  return std::move(query.plan);
}

[[gnu::noinline]] BoundQuery BindSystemTable(Binding& binding, const ast::Pattern& pattern) {
  const ast::Name& name = pattern.terms[0].name;
  if (!SameName(pattern.schema.text, "sys")) {
    Fail(ErrorCode::unknown_name, Concat("unknown schema ", Abbreviate(pattern.schema.text)),
         pattern.schema.span, "the only schema is sys, which holds the catalogue");
  }
  Environment& environment = binding.context().environment;
  if (auto table = environment.SystemTable(FoldCase(name.text))) {
    return ScanExternalTable(binding, std::move(table), binding.Place(pattern.span));
  }
  const std::vector<std::string> names = environment.SystemTableNames();
  const std::string hint = SuggestName(name.text, names);
  Fail(ErrorCode::unknown_name, Concat("unknown table sys.", Abbreviate(name.text)), name.span,
       hint.empty() ? Concat("sys has ", ListNames(names)) : hint);
}

[[gnu::noinline]] BoundQuery BindView(Binding& binding, const View& view, Span span) {
  BoundQuery query;
  binding.InView(view, span, [&](const ast::Query& syntax) {
    query = BindNestedQuery(binding, nullptr, syntax);
  });
  for (std::size_t i = 0; i < view.column_names.size() && i < query.columns.size(); ++i) {
    query.columns[i].name = view.column_names[i];
  }
  return query;
}

// nullptr unless `name` is that of an attached table, and nothing in the catalogue hides it.
[[gnu::noinline]] PlanPtr BindAttached(Scope& scope, const ast::Name& name,
                                       const ast::TableRef& table) {
  Binding& binding = scope.binding;
  auto attached = binding.context().environment.FindAttached(name.text);
  if (attached == nullptr || binding.catalog().HasName(name.text)) return nullptr;
  return AddDerived(scope,
                    ScanExternalTable(binding, std::move(attached), binding.Place(name.span)),
                    name.text, table);
}

PlanPtr BindPatternTable(Scope& scope, const ast::PatternTable& node, const ast::TableRef& table) {
  Binding& binding = scope.binding;
  const ast::Pattern& pattern = node.pattern;
  if (!pattern.braces && node.as_of == nullptr) {
    const ast::Name& name = pattern.terms[0].name;
    if (!pattern.schema.empty()) {
      return AddDerived(scope, BindSystemTable(binding, pattern), name.text, table);
    }
    if (CommonTable* common = FindCommonTable(binding, name.text)) {
      return AddDerived(scope, ReadCommonTable(binding, *common, name.span), name.text, table);
    }
    if (PlanPtr turn = BindTurnTable(scope, pattern, table.alias, /*is_target=*/false)) return turn;
    if (const View* view = binding.catalog().FindView(name.text)) {
      return AddDerived(scope, BindView(binding, *view, name.span), name.text, table);
    }
    if (PlanPtr attached = BindAttached(scope, name, table)) return attached;
  }
  PlanPtr scan = node.as_of != nullptr ? BindPastScan(scope, node, table.alias)
                                       : BindScan(scope, pattern, table.alias);
  if (!table.column_aliases.empty()) RenameSources(scope, scope.sources.size() - 1, table);
  return scan;
}

BoundQuery BindFile(Binding& binding, const FileRequest& request) {
  binding.plan().single_use = true;
  try {
    return ScanExternalTable(
        binding, binding.context().environment.OpenFile(request, binding.plan().warnings),
        request.span);
  } catch (Failure& failure) {
    if (failure.span.empty()) failure.span = request.span;
    throw;
  }
}

Value ConstantArgument(Scope& scope, const ast::Expr& expr, std::string_view what) {
  const ExprPtr bound = BindExpr(scope, expr);
  if (bound->kind != ExprKind::kConstant) {
    Fail(ErrorCode::unsupported, Concat(what, " must be a literal"), expr.span,
         "a file's columns have to be known before the statement runs");
  }
  return bound->value;
}

BoundQuery BindFileFunction(Scope& scope, const ast::FunctionTable& call, Span span) {
  FileRequest request = {.function = FoldCase(call.name.text), .span = scope.binding.Place(span)};
  const Value path = call.arguments.size() == 1
                         ? ConstantArgument(scope, *call.arguments[0], "the path")
                         : Value();
  if (path.type() != Type::text) {
    Fail(ErrorCode::invalid_argument, Concat(request.function, " takes a path, then named options"),
         span, Concat("as in ", request.function, "('file', name = value)"));
  }
  request.path = path.text();
  for (const ast::Option& option : call.options) {
    request.options.push_back(
        {std::string(option.name.text), ConstantArgument(scope, *option.value, "an option"),
         scope.binding.Place({option.name.span.begin, option.value->span.end})});
  }
  return BindFile(scope.binding, request);
}

BoundQuery BindRange(Scope& scope, const ast::FunctionTable& call, Span span) {
  if (call.arguments.empty() || call.arguments.size() > 3 || !call.options.empty()) {
    Fail(ErrorCode::invalid_argument, Concat(call.name.text, " takes one to three numbers"), span,
         "give the stop alone, or start, stop [, step]");
  }
  Binding& binding = scope.binding;
  const auto argument = [&](std::size_t i) {
    return Expect(binding, BindExpr(scope, *call.arguments[i]), Type::int64, "range");
  };
  const std::size_t count = call.arguments.size();
  const ColumnId id = binding.AddColumn("i", Type::int64);
  Range range = {id, count > 1 ? argument(0) : MakeConstant(std::int64_t{0}, Type::int64),
                 argument(count > 1 ? 1 : 0),
                 count > 2 ? argument(2) : MakeConstant(std::int64_t{1}, Type::int64)};
  return {binding.NewPlan(std::move(range)), {{"i", id, binding.Place(span)}}};
}

// As range, but with its stop.
BoundQuery BindSeries(Scope& scope, const ast::FunctionTable& call, Span span) {
  Binding& binding = scope.binding;
  BoundQuery query = BindRange(scope, call, span);
  query.columns[0].name = "generate_series";
  auto& range = std::get<Range>(query.plan->node);
  if (IsVolatile(*range.step) || HasSubquery(*range.step)) {
    Fail(ErrorCode::unsupported, "the step of generate_series cannot be random or a subquery",
         range.step->span, "use range");
  }
  range.stop = Apply(binding, "+", range.stop->span, range.stop,
                     Apply(binding, "sign", range.step->span, range.step));
  return query;
}

BoundQuery BindRemoved(Binding& binding, const ast::FunctionTable& call, Span span) {
  const auto* name =
      call.arguments.size() == 1 ? std::get_if<ast::ColumnRef>(&call.arguments[0]->node) : nullptr;
  if (name == nullptr || name->parts.size() != 1 || !call.options.empty()) {
    Fail(ErrorCode::invalid_argument, "removed takes the name of a tracked component", span,
         "as in removed(Health)");
  }
  const Component& component = TrackedComponent(binding, name->parts[0]);
  const BindContext& context = binding.context();
  if (context.dependencies != nullptr) context.dependencies->removals.insert(component.id);
  return ScanExternalTable(binding, context.environment.RemovedTable(component),
                           binding.Place(span));
}

BoundQuery BindChanges(Scope& scope, const ast::FunctionTable& call, Span span) {
  Binding& binding = scope.binding;
  const auto* name =
      call.since != nullptr ? std::get_if<ast::ColumnRef>(&call.arguments[0]->node) : nullptr;
  if (name == nullptr || name->parts.size() != 1) {
    Fail(ErrorCode::invalid_argument, "changes takes the name of a component, and a moment", span,
         "as in changes(Health, SNAPSHOT s) or changes(Health, TICK 3)");
  }
  const Component* component = binding.FindComponent(name->parts[0]);
  if (component == nullptr) binding.FailNoSuch("component", name->parts[0]);
  const auto table =
      binding.context().environment.ChangesTable(*component, call.since->snapshot.text);
  CheckColumnCount(table->columns().size(), "column", span);
  binding.Keep(table);
  BoundQuery query;
  const auto add = [&](std::size_t position, const Field& field) {
    const Column& column = table->columns()[position];
    query.columns.push_back({.name = column.name,
                             .id = binding.AddColumn(column.name, column.type, field.enumeration),
                             .span = binding.Place(span),
                             .is_leaf = !field.composite.empty()});
  };
  add(0, {});
  add(1, {});
  for (std::uint32_t i = 0; i < component->fields.size(); ++i) {
    binding.Use(FieldId{component->id, i});
    add(2 + 2 * i, component->fields[i]);
    add(3 + 2 * i, component->fields[i]);
  }
  ExternalScan scan = {table, IdsOf(query.columns)};
  if (call.since->tick != nullptr)
    scan.argument = Expect(binding, BindExpr(scope, *call.since->tick), Type::int64, "TICK");
  query.plan = binding.NewPlan(std::move(scan));
  return query;
}

BoundQuery BindComponentsOf(Scope& scope, const ast::FunctionTable& call, Span span) {
  if (call.arguments.size() != 1 || !call.options.empty()) {
    Fail(ErrorCode::invalid_argument, "components takes one entity", span, "as in components(#12)");
  }
  Binding& binding = scope.binding;
  ExprPtr entity = Expect(binding, BindExpr(scope, *call.arguments[0]), Type::entity, "components");
  BoundQuery query = ScanExternalTable(binding, binding.context().environment.ComponentsTable(),
                                       binding.Place(span));
  std::get<ExternalScan>(query.plan->node).argument = std::move(entity);
  return query;
}

[[gnu::noinline]] BoundQuery BindFunctionTable(Scope& scope, const ast::FunctionTable& call,
                                               Span span) {
  scope.clause = {"FROM"};
  const std::string_view name = call.name.text;
  if (SameName(name, "range")) return BindRange(scope, call, span);
  if (SameName(name, "generate_series")) return BindSeries(scope, call, span);
  if (SameName(name, "read_csv") || SameName(name, "read_json")) {
    return BindFileFunction(scope, call, span);
  }
  if (SameName(name, "removed")) return BindRemoved(scope.binding, call, span);
  if (SameName(name, "changes")) return BindChanges(scope, call, span);
  if (SameName(name, "components")) return BindComponentsOf(scope, call, span);
  Fail(ErrorCode::unknown_name, Concat("unknown table function ", Abbreviate(name)), call.name.span,
       scope.binding.catalog().HasName(name)
           ? Concat("a term goes in braces: {", name, "(...)}")
           : "the table functions are range, generate_series, "
             "removed, changes, read_csv and read_json, and components");
}

[[gnu::noinline]] BoundQuery BindFileTable(Binding& binding, const ast::String& path) {
  return BindFile(binding, {.path = std::string(path.text), .span = binding.Place(path.span)});
}

}  // namespace

PlanPtr BindTable(Scope& scope, const ast::TableRef& table) {
  if (const auto* pattern = std::get_if<ast::PatternTable>(&table.node)) {
    return BindPatternTable(scope, *pattern, table);
  }
  if (const auto* call = std::get_if<ast::FunctionTable>(&table.node)) {
    return AddDerived(scope, BindFunctionTable(scope, *call, table.span), call->name.text, table);
  }
  if (const auto* file = std::get_if<ast::FileTable>(&table.node)) {
    return AddDerived(scope, BindFileTable(scope.binding, file->path), {}, table);
  }
  const auto& subquery = std::get<ast::SubqueryTable>(table.node);
  scope.clause = {"FROM"};
  Scope* outer = subquery.lateral ? &scope : scope.outer;
  return AddDerived(scope, BindNestedQuery(scope.binding, outer, *subquery.query), {}, table);
}

[[gnu::noinline]] void RenameSources(Scope& scope, std::size_t first, const ast::TableRef& table) {
  std::vector<NamedExpr> items;
  ExpandStar(scope, first, table.span, items);
  BoundQuery renamed;
  for (const NamedExpr& item : items)
    renamed.columns.push_back(
        {.name = item.name, .id = item.expr->column, .is_leaf = item.is_leaf});
  RenameColumns(renamed.columns, table.column_aliases);

  for (std::size_t i = first; i < scope.sources.size(); ++i) {
    Source& source = *scope.sources[i];
    if (source.merged_names.contains(kEntityName)) continue;
    if (source.has_entity) {
      renamed.columns.push_back(
          {.name = kEntityName, .id = ReadId(scope, source, table.span)->column, .in_star = false});
    }
    for (const NamedColumn& column : source.columns) {
      if (!column.in_star) renamed.columns.push_back(column);
    }
  }
  scope.sources.resize(first);
  AddDerived(scope, std::move(renamed), {}, table);
}

BoundQuery ScanExternalTable(Binding& binding, std::shared_ptr<const ExternalTable> table,
                             Span span) {
  CheckColumnCount(table->columns().size(), "column", span);
  BoundQuery query;
  for (const Column& column : table->columns()) {
    query.columns.push_back({column.name, binding.AddColumn(column.name, column.type), span});
  }
  binding.Keep(table);
  query.plan = binding.NewPlan(ExternalScan{std::move(table), IdsOf(query.columns)});
  return query;
}

}  // namespace entable::internal::binder
