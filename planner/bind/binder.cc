#include "planner/bind/binder.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "entable/syntax.h"
#include "parser/type_names.h"
#include "planner/bind/binding.h"
#include "planner/bind/ctes.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/functions.h"
#include "planner/bind/patterns.h"
#include "planner/bind/procedures.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

using binder::Binding;
using binder::BoundQuery;
using binder::PlanWith;

void SetResult(Binding& binding, BoundQuery query) {
  StatementPlan& plan = binding.plan();
  plan.result.reserve(query.columns.size());
  bool has_enums = false;
  for (const binder::NamedColumn& column : query.columns) {
    plan.result.push_back(
        {std::string(column.name), column.id, binding.EnumOf(column.id), column.is_leaf});
    has_enums |= plan.result.back().enumeration != nullptr;
  }
  if (has_enums && !binding.keeps_codes) {
    binder::ConvertColumns(binding, query, [&](std::size_t, const ExprPtr& value) {
      return binder::AsLabel(binding, value);
    });
    for (std::size_t i = 0; i < plan.result.size(); ++i) plan.result[i].id = query.columns[i].id;
  }
  plan.query = std::move(query.plan);
}

// The items of a tuple, through any tuples inside it.
void AppendTupleItems(const ast::Expr& value, std::vector<const ast::Expr*>& out) {
  const auto* tuple = std::get_if<ast::Tuple>(&value.node);
  if (tuple == nullptr) return out.push_back(&value);
  for (const ast::Expr* item : tuple->items) AppendTupleItems(*item, out);
}

template <typename Change>
BoundQuery BindChange(Binding& binding, const Change& change, Span span,
                      BoundQuery (*bind)(Binding&, const Change&, Span)) {
  using binder::WithClause;
  const auto with =
      WithClause::Open(binding, nullptr, change.with, WithClause::Position::kTopWrite);
  BoundQuery returning = bind(binding, change, span);
  if (with != nullptr) with->Close(nullptr, span);
  return returning;
}

void CheckBundleTerms(Binding& binding, const ast::Pattern& pattern) {
  if (pattern.only || !pattern.schema.empty()) {
    Fail(ErrorCode::invalid_statement, "a bundle takes only plain components and bundles",
         pattern.span);
  }
  const binder::Additions additions = binder::BindAdditions(binding, pattern.terms, "a bundle");
  Write write;
  binder::Scope scope(binding, nullptr, {"a bundle", binder::Allowed::kStored});
  binder::AssignTermValues(scope, additions, write);
  binder::RefuseShared(scope.shared, "a bundle");
}

void CheckViewColumns(std::span<binder::NamedColumn> columns, const ast::CreateView& view) {
  binder::RenameColumns(columns, view.columns);
  binder::NameSet names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (names.insert(columns[i].name).second) continue;
    Fail(ErrorCode::duplicate_name,
         Concat("the view has two columns named ", Abbreviate(columns[i].name)),
         i < view.columns.size() ? view.columns[i].span : columns[i].span, "rename one with AS");
  }
}

// A star that stands for nothing takes a comma with it.
std::string ReplaceStars(std::string sql, std::vector<binder::SpelledStar> stars) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const auto start = [](const binder::SpelledStar& star) { return star.span.begin; };
  std::ranges::sort(stars, std::greater(), start);
  // The step of a recursion is bound more than once.
  stars.erase(std::ranges::unique(stars, {}, start).begin(), stars.end());
  for (const auto& [span, names] : stars) {
    if (std::isalpha(static_cast<unsigned char>(sql[span.end])) != 0) sql.insert(span.end, " ");
    sql.replace(span.begin, span.end - span.begin,
                sql[span.begin - 1] == ' ' ? names : ' ' + names);
    if (!names.empty()) continue;
    const std::size_t next = sql.find_first_not_of(kSpaces, span.begin);
    const std::size_t comma = next != std::string::npos && sql[next] == ','
                                  ? next
                                  : sql.find_last_not_of(kSpaces, span.begin);
    if (sql[comma] == ',') sql[comma] = ' ';
  }
  return sql;
}

}  // namespace

StatementPlan binder::PlanWith(const BindContext& context, const ParsedStatement* parsed,
                               absl::FunctionRef<BoundQuery(Binding&)> bind) {
  StatementPlan plan;
  Binding binding(context, parsed, plan);
  plan.carries_objects = std::ranges::count(context.parameter_types, Type::object) > 0;
  BoundQuery query = bind(binding);
  SetResult(binding, std::move(query));
  binding.CheckDepthOfWrites();
  return plan;
}

BoundQuery binder::BindQueryOrChange(Binding& binding, const ast::Statement& statement) {
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) {
    return BindChange(binding, *insert, statement.span, binder::BindInsert);
  }
  if (const auto* update = std::get_if<ast::Update>(&statement.node)) {
    return BindChange(binding, *update, statement.span, binder::BindUpdate);
  }
  if (const auto* deletion = std::get_if<ast::Delete>(&statement.node)) {
    return BindChange(binding, *deletion, statement.span, binder::BindDelete);
  }
  if (const auto* clone = std::get_if<ast::Clone>(&statement.node)) {
    return binder::BindClone(binding, *clone, statement.span);
  }
  const ast::Query& syntax = *std::get<ast::QueryStatement>(statement.node).query;
  BoundQuery query = binder::BindTopQuery(binding, syntax);
  if (query.columns.empty()) {
    binding.Warn("the result has no columns; * leaves out entity, so for tags write SELECT entity");
  }
  return query;
}

StatementPlan BindStatement(const BindContext& context, const ParsedStatement& parsed,
                            const ast::Statement& statement) {
  if (IsProcedure(statement)) return binder::BindProcedure(context, parsed, statement);
  return PlanWith(context, &parsed,
                  [&](Binding& binding) { return binder::BindQueryOrChange(binding, statement); });
}

StatementPlan BindQuery(const BindContext& context, const ParsedStatement& parsed,
                        const ast::Query& query) {
  return PlanWith(context, &parsed, [&](Binding& binding) {
    return binder::BindOperandQuery(binding, nullptr, query);
  });
}

StatementPlan BindCopyTo(const BindContext& context, const ParsedStatement& parsed,
                         const ast::CopyTo& copy, bool has_header) {
  return PlanWith(context, &parsed, [&](Binding& binding) {
    BoundQuery rows =
        copy.pattern == nullptr || !has_header
            ? binder::BindOperandQuery(binding, nullptr, *copy.query)
            : binder::BindCopiedPattern(binding, std::get<ast::Select>(copy.query->body));
    binder::ConvertColumns(binding, rows, [&](std::size_t, const ExprPtr& value) {
      return value->type == Type::blob ? binder::Convert(binding, value, Type::text) : value;
    });
    return rows;
  });
}

StatementPlan BindPatternQuery(const BindContext& context, const ParsedStatement& parsed,
                               const ast::Pattern& pattern) {
  return PlanWith(context, &parsed, [&](Binding& binding) {
    binder::Scope scope(binding, nullptr);
    PlanPtr rows =
        binder::BindTable(scope, {.node = ast::PatternTable{pattern}, .span = pattern.span});
    std::vector<binder::NamedExpr> items;
    binder::ExpandStar(scope, 0, pattern.span, items);
    return binder::ProjectItems(scope, std::move(rows), items);
  });
}

StatementPlan BindValueQuery(const BindContext& context, const ParsedStatement& parsed,
                             const ast::Expr& expr, Type type) {
  return PlanWith(context, &parsed, [&](Binding& binding) {
    binder::Scope scope(binding, nullptr, {"this statement"});
    binder::NamedExpr item = {"value", binder::BindExpr(scope, expr)};
    if (type != Type::null) {
      item.expr =
          binder::ConvertForStore(binding, std::move(item.expr), {"the value wanted", type});
    }
    return binder::ProjectItems(scope, MakeSingleRow(), {&item, 1});
  });
}

StatementPlan BindDefaultRow(const BindContext& context, const Component& component) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  std::vector<Computed> columns;
  for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
    const Field& field = component.fields[i];
    columns.push_back({binding.AddColumn(field.name, field.type),
                       binder::BindDefault(binding, {&component, i}, {}, {})});
    plan.result.push_back({field.name, columns.back().id});
  }
  plan.query = binding.NewProject(MakeSingleRow(), std::move(columns));
  return plan;
}

std::vector<CopyTarget> CopyTargets(const BindContext& context, const ast::CopyFrom& copy) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  return binder::ListCopyTargets(binding, copy);
}

StatementPlan BindCopyFrom(const BindContext& context, const ParsedStatement& parsed,
                           const ast::CopyFrom& copy, std::shared_ptr<const ExternalTable> table,
                           std::span<const std::size_t> feeds) {
  return PlanWith(context, &parsed, [&](Binding& binding) {
    binding.plan().single_use = true;
    binder::BindCopy(binding, copy, std::move(table), feeds);
    return BoundQuery{};
  });
}

StatementPlan BindTableInsert(const BindContext& context, ComponentId component,
                              std::shared_ptr<const ExternalTable> table, Span span) {
  return PlanWith(context, nullptr, [&](Binding& binding) {
    binder::BindInsertOfTable(binding, context.catalog.component(component), std::move(table),
                              span);
    return BoundQuery{};
  });
}

DeclaredType ResolveType(const Catalog& catalog, const ast::TypeName& type) {
  if (type.builtin != Type::null) return {type.builtin};
  if (const UserTypePtr found = catalog.FindType(type.name.text)) return {.user_type = found->name};
  std::vector<std::string> names = {"VEC2", "VEC3", "VEC4"};
  for (const UserTypePtr& other : catalog.types()) names.push_back(other->name);
  FailUnknownType(type.name, std::move(names));
}

std::vector<std::string> SplitDefault(const BindContext& context, const ParsedStatement& parsed,
                                      const Component& component, std::string_view field,
                                      const ast::Expr& value) {
  StatementPlan plan;
  Binding binding(context, &parsed, plan);
  const binder::FieldRun run = binder::FindRun(component, field);
  binder::BindStoredValue(binding, run, value, "DEFAULT");
  const std::string_view text = parsed.Text(value.span);
  if (!run.is_row) return {std::string(text)};
  if (std::holds_alternative<ast::NullLiteral>(value.node))
    return std::vector<std::string>(run.range.count);
  std::vector<const ast::Expr*> items;
  AppendTupleItems(value, items);
  std::vector<std::string> defaults;
  binder::Scope scope(binding, nullptr, {"DEFAULT", binder::Allowed::kStored});
  for (const ast::Expr* item : items) {
    const ExprPtr bound = binder::BindValue(scope, *item);
    const std::string_view sql = parsed.Text(item->span);
    if (!binder::IsRow(bound)) defaults.emplace_back(sql);
    for (std::size_t i = 0; binder::IsRow(bound) && i < bound->args.size(); ++i)
      defaults.push_back(Concat('(', sql, ").", quote_name(binder::LeafName(binding, bound, i))));
  }
  defaults.resize(run.range.count);
  return defaults;
}

void ValidateCheck(const BindContext& context, const ParsedStatement& parsed,
                   const Component& component, const ast::Expr& predicate) {
  StatementPlan plan;
  Binding binding(context, &parsed, plan);
  binder::BindCheck(binding, component, predicate);
}

void ValidateView(const BindContext& context, const ParsedStatement& parsed,
                  const ast::CreateView& view) {
  Dependencies own;
  BindContext tracked = context;
  if (tracked.dependencies == nullptr) tracked.dependencies = &own;
  StatementPlan plan;
  Binding binding(tracked, &parsed, plan);
  binding.allows_parameters = false;
  BoundQuery query = binder::BindNestedQuery(binding, nullptr, *view.query);
  CheckViewColumns(query.columns, view);
  const View* replaced = context.catalog.FindView(view.name.text);
  if (view.or_replace && replaced != nullptr &&
      tracked.dependencies->views.contains(replaced->name)) {
    Fail(ErrorCode::dependency, Concat("view ", replaced->name, " would read itself"),
         view.name.span);
  }
}

void ValidateBundle(const BindContext& context, const ParsedStatement& parsed,
                    const ast::Pattern& pattern) {
  StatementPlan plan;
  Binding binding(context, &parsed, plan);
  binding.Nest(pattern.span);
  CheckBundleTerms(binding, pattern);
}

Function DeclareFunction(const Catalog& catalog, const ParsedStatement& parsed,
                         const ast::CreateFunction& create) {
  Function function{std::string(create.name.text), {}, std::string(parsed.Text(create.body->span))};
  binder::CheckColumnCount(create.parameters.size(), "parameter", create.name.span);
  binder::NameSet names;
  for (const auto& [name, type] : create.parameters) {
    if (!names.insert(name.text).second) {
      Fail(ErrorCode::duplicate_name, Concat("two parameters are named ", Abbreviate(name.text)),
           name.span);
    }
    function.parameters.push_back(
        {std::string(name.text), type.name.empty() ? DeclaredType() : ResolveType(catalog, type)});
  }
  return function;
}

void ValidateFunction(const BindContext& context, const ParsedStatement& parsed,
                      const ast::CreateFunction& create) {
  StatementPlan plan;
  Binding binding(context, &parsed, plan);
  binder::CheckFunctionBody(binding, *context.catalog.FindFunction(create.name.text), *create.body);
}

std::vector<Check> BindChecks(const BindContext& context, const Component& component,
                              StatementPlan& plan) {
  Binding binding(context, nullptr, plan);
  return binder::BindStoredChecks(binding, component, {});
}

std::string SpellOutStars(const BindContext& context, const View& view) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  std::vector<binder::SpelledStar> stars;
  binding.InView(view, {}, [&](const ast::Query& query) {
    binding.stars = &stars;
    binder::BindNestedQuery(binding, nullptr, query);
  });
  return ReplaceStars(view.query_sql, std::move(stars));
}

StatementPlan RebindView(const BindContext& context, const View& view) {
  return PlanWith(context, nullptr, [&](Binding& binding) {
    BoundQuery bound;
    binding.InView(view, {}, [&](const ast::Query& query) {
      bound = binder::BindNestedQuery(binding, nullptr, query);
    });
    for (std::size_t i = 0; i < std::min(view.column_names.size(), bound.columns.size()); ++i)
      bound.columns[i].name = view.column_names[i];
    return bound;
  });
}

void RebindBundle(const BindContext& context, const Bundle& bundle) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  binding.InBundle(bundle, {},
                   [&](const ast::Pattern& pattern) { CheckBundleTerms(binding, pattern); });
}

void RebindFunction(const BindContext& context, const Function& function) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  binding.InFunction(function, {}, [&](const ast::Expr& body) {
    binder::CheckFunctionBody(binding, function, body);
  });
}

void RebindComponent(const BindContext& context, const Component& component) {
  StatementPlan plan;
  Binding binding(context, nullptr, plan);
  for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
    binder::BindStartingValue(binding, {&component, i}, {}, {});
  }
  binder::BindStoredChecks(binding, component, {});
}

}  // namespace entable::internal
