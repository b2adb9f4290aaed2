#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/bind/ctes.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/grouping.h"
#include "planner/bind/precision.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/windows.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// A query between its FROM and its result.
struct Selection {
  Selection(Binding& binding, Scope* outer) : scope(binding, outer) {}

  struct Order {
    std::size_t item = 0;
    const ast::OrderItem* syntax = nullptr;
  };

  Scope scope;
  PlanPtr plan;
  // The result's columns, then those that only ORDER BY needs.
  std::vector<NamedExpr> items;
  std::size_t shown = 0;
  bool distinct = false;
  std::vector<std::size_t> distinct_on;
  bool groups = false;
  std::vector<ExprPtr> keys;
  std::vector<std::vector<ExprPtr>> rollup;
  ExprPtr having;
  ExprPtr qualify;
  std::vector<Order> order;
};

// Empty for an expression that has no name of its own.
std::string_view NameOfExpr(const ast::Expr& root) {
  for (const ast::Expr* expr = &root;;) {
    if (const auto* column = std::get_if<ast::ColumnRef>(&expr->node))
      return column->parts.back().text;
    if (const auto* follow = std::get_if<ast::Follow>(&expr->node))
      return follow->field.empty() ? follow->component.text : follow->field.text;
    if (const auto* member = std::get_if<ast::Member>(&expr->node)) return member->path.text;
    if (const auto* call = std::get_if<ast::Call>(&expr->node)) return call->name.text;
    if (const auto* cast = std::get_if<ast::Cast>(&expr->node)) {
      expr = cast->operand;
      continue;
    }
    const auto* subquery = std::get_if<ast::Subquery>(&expr->node);
    const auto* select =
        subquery == nullptr ? nullptr : std::get_if<ast::Select>(&subquery->query->body);
    if (select == nullptr || select->items.empty()) return {};
    if (!select->items[0].alias.empty()) return select->items[0].alias.text;
    expr = select->items[0].expr;
  }
}

[[gnu::noinline]] std::string_view NameOfItem(Binding& binding, const ast::Expr& expr,
                                              bool is_row) {
  const std::string_view name = NameOfExpr(expr);
  if (std::holds_alternative<ast::Call>(expr.node)) return binding.Keep(FoldCase(name));
  if (!name.empty()) return name;
  const std::string_view text = binding.Text(expr.span);
  const bool needs_parentheses = is_row && !std::holds_alternative<ast::Tuple>(expr.node);
  return needs_parentheses ? binding.Keep(Concat('(', text, ')')) : text;
}

// A row gives a column for each leaf.
[[gnu::noinline]] void AppendItem(Binding& binding, const ast::SelectItem& syntax, NamedExpr item,
                                  std::vector<NamedExpr>& out) {
  if (!syntax.alias.empty()) {
    item = {syntax.alias.text, std::move(item.expr)};
  } else if (item.name.empty()) {
    item.name = NameOfItem(binding, *syntax.expr, IsRow(item.expr));
  }
  if (!IsRow(item.expr)) return out.push_back(std::move(item));
  const std::vector<ExprPtr>& leaves = item.expr->args;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    out.push_back({binding.Keep(Concat(item.name, '.', LeafName(binding, item.expr, i))), leaves[i],
                   true, i == 0 ? leaves.size() : 1});
  }
}

// For each of `items`, whether `star` leaves it out.
std::vector<bool> FindExcluded(const Binding& binding, const ast::Star& star,
                               std::span<const NamedExpr> items) {
  std::vector<bool> is_excluded(items.size());
  for (const ast::Name& name : star.excluded) {
    CheckInterrupt();
    bool found = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (SameName(items[i].name, name.text) ||
          (items[i].is_leaf && IsBelowPath(items[i].name, name.text)))
        is_excluded[i] = found = true;
    }
    if (found) continue;
    std::vector<std::string> known;
    for (const NamedExpr& item : items) known.emplace_back(item.name);
    FailUnknownField(binding, name, "this *", known);
  }
  return is_excluded;
}

[[gnu::noinline]] void BindStar(Scope& scope, const ast::Star& star, Span span,
                                std::vector<NamedExpr>& out) {
  std::vector<NamedExpr> all;
  if (!star.qualifiers.empty()) {
    ExpandQualifiedStar(scope, star.qualifiers, span, all);
  } else if (scope.sources.empty()) {
    Fail(ErrorCode::invalid_statement, "* needs a FROM", span);
  } else {
    ExpandStar(scope, 0, span, all);
  }
  const std::vector<bool> is_excluded = FindExcluded(scope.binding, star, all);
  const auto append_kept = [&](auto items, auto& kept) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!is_excluded[i]) kept.push_back(std::move(items[i]));
    }
  };
  append_kept(std::move(all), out);
  if (scope.binding.stars == nullptr) return;
  std::vector<std::string> names;
  append_kept(SpellStar(scope, star.qualifiers), names);
  scope.binding.stars->push_back({span, JoinStrings(names, ", ")});
}

const ast::Name* BareName(const ast::Expr& expr) {
  const auto* column = std::get_if<ast::ColumnRef>(&expr.node);
  return column != nullptr && column->parts.size() == 1 ? column->parts.data() : nullptr;
}

// The result columns that `expr` gives the number or the name of: several, for a row.
[[gnu::noinline]] std::vector<std::size_t> FindItems(const Selection& selection,
                                                     const ast::Expr& expr,
                                                     std::string_view clause) {
  if (const auto* number = std::get_if<ast::IntegerLiteral>(&expr.node)) {
    if (number->value < 1 || std::cmp_greater(number->value, selection.shown)) {
      Fail(ErrorCode::invalid_statement,
           Concat(clause, " ", number->value, " names no column: the result has ", selection.shown),
           expr.span);
    }
    return {static_cast<std::size_t>(number->value - 1)};
  }
  const auto* column = std::get_if<ast::ColumnRef>(&expr.node);
  if (column == nullptr) return {};
  const ast::Name name = JoinPath(selection.scope.binding, column->parts);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < selection.shown; ++i) {
    const NamedExpr& item = selection.items[i];
    const bool is_named =
        (item.is_leaf || column->parts.size() == 1) && SameName(item.name, name.text);
    if (!is_named && !(item.is_leaf && IsBelowPath(item.name, name.text))) continue;
    const auto twin = std::ranges::find_if(
        found, [&](std::size_t other) { return SameName(selection.items[other].name, item.name); });
    if (twin == found.end()) {
      found.push_back(i);
    } else if (!Equivalent(*selection.items[*twin].expr, *item.expr)) {
      Fail(ErrorCode::ambiguous_name,
           Concat(name.text, " is ambiguous: it names result columns ", *twin + 1, " and ", i + 1),
           name.span, Concat("write its number, as in ", clause, " ", *twin + 1));
    }
  }
  return found;
}

// Here a column of FROM comes before a result column of the same name.
[[gnu::noinline]] std::vector<ExprPtr> BindGroupKey(Selection& selection, const ast::Expr& key) {
  Scope& scope = selection.scope;
  const ast::Name* name = BareName(key);
  std::vector<ExprPtr> leaves;
  if (name != nullptr ? !FindColumn(scope, 0, scope.sources.size(), *name)
                      : std::holds_alternative<ast::IntegerLiteral>(key.node)) {
    for (const std::size_t item : FindItems(selection, key, "GROUP BY"))
      leaves.push_back(selection.items[item].expr);
  }
  return leaves.empty() ? BindRow(scope, key) : leaves;
}

// Whether GROUP BY ALL takes it for a key.
bool IsUnaggregated(Scope& scope, const ExprPtr& item) {
  return !IsLiteral(scope.binding, item) &&
         std::ranges::none_of(ColumnsRead(*item), [&](ColumnId id) {
           const ColumnOrigin& origin = scope.binding.origin(id);
           if (origin.scope == scope.number) return origin.is_aggregate;
           const auto shared = std::ranges::find(scope.shared, id, &Computed::id);
           return shared != scope.shared.end() && !IsUnaggregated(scope, shared->expr);
         });
}

[[gnu::noinline]] void BindGroupBy(Selection& selection, const ast::Select& select) {
  selection.scope.clause = {"GROUP BY"};
  selection.groups = !select.group_by.empty() || select.having != nullptr;
  for (std::size_t i = 0; select.group_by_all && i < selection.shown; ++i) {
    if (!IsUnaggregated(selection.scope, selection.items[i].expr)) continue;
    selection.keys.push_back(selection.items[i].expr);
    selection.groups = true;
  }
  for (const ast::Expr* key : select.group_by) {
    const auto* call = std::get_if<ast::Call>(&key->node);
    if (call == nullptr || !SameName(call->name.text, "rollup")) {
      for (ExprPtr& leaf : BindGroupKey(selection, *key)) selection.keys.push_back(std::move(leaf));
    } else if (!selection.rollup.empty() || call->arguments.empty()) {
      Fail(ErrorCode::unsupported, "GROUP BY takes one ROLLUP, of one key or more", key->span,
           "join several groupings with UNION ALL");
    } else {
      CheckColumnCount(call->arguments.size(), "grouping key", key->span);
      for (const ast::Expr* step : call->arguments)
        selection.rollup.push_back(BindGroupKey(selection, *step));
    }
  }
}

std::vector<std::size_t> ItemsToSortBy(Selection& selection, const ast::Expr& key,
                                       ExprMap<std::size_t>& items, std::string_view clause) {
  std::vector<std::size_t> found = FindItems(selection, key, clause);
  if (!found.empty()) return found;
  for (ExprPtr& leaf : BindRow(selection.scope, key)) {
    const auto [item, is_new] = items.emplace(leaf.get(), selection.items.size());
    found.push_back(item->second);
    if (!is_new) continue;
    if (selection.distinct) {
      Fail(ErrorCode::invalid_statement, "SELECT DISTINCT can be ordered only by its own columns",
           key.span, "add this to the select list, or use GROUP BY and order by an aggregate");
    }
    selection.items.push_back({"order", std::move(leaf)});
  }
  return found;
}

[[gnu::noinline]] void BindOrder(Selection& selection, ast::List<ast::OrderItem> order,
                                 ast::ExprList distinct_on = {}) {
  if (order.empty() && distinct_on.empty()) return;
  ExprMap<std::size_t> items;
  for (std::size_t i = 0; i < selection.items.size(); ++i)
    items.emplace(selection.items[i].expr.get(), i);
  for (const ast::Expr* key : distinct_on) {
    for (const std::size_t position : ItemsToSortBy(selection, *key, items, "DISTINCT ON")) {
      RequireComparable(selection.items[position].expr->type, "DISTINCT ON", key->span);
      selection.distinct_on.push_back(position);
    }
    CheckColumnCount(selection.distinct_on.size(), "sort key", key->span);
  }
  for (const ast::OrderItem& item : order) {
    CheckInterrupt();
    for (const std::size_t position : ItemsToSortBy(selection, *item.expr, items, "ORDER BY"))
      selection.order.push_back({position, &item});
    CheckColumnCount(std::max(order.size(), selection.order.size()), "sort key", item.expr->span);
  }
}

[[gnu::noinline]] void GroupSelection(Selection& selection) {
  Scope& scope = selection.scope;
  if (!selection.groups && scope.aggregates.empty()) return;
  Grouping grouping(scope);
  for (const ExprPtr& key : selection.keys) grouping.AddKey(key);
  if (!selection.rollup.empty()) grouping.AddRollup(selection.rollup);
  selection.qualify = grouping.Lift(selection.qualify);
  for (NamedExpr& item : selection.items) item.expr = grouping.Lift(item.expr);
  for (Computed& operand : scope.shared) operand.expr = grouping.Lift(operand.expr);
  ExprPtr having = grouping.Lift(selection.having);
  selection.plan =
      scope.binding.NewFilter(grouping.Finish(std::move(selection.plan)), std::move(having));
}

[[gnu::noinline]] BoundQuery FinishSelection(Selection& selection) {
  Binding& binding = selection.scope.binding;
  GroupSelection(selection);
  selection.plan = binding.NewFilter(ComputeWindows(selection.scope, std::move(selection.plan)),
                                     std::move(selection.qualify));
  BoundQuery query = ProjectItems(selection.scope, std::move(selection.plan), selection.items);
  if (selection.distinct) {
    RequireComparableRows(binding, query, "DISTINCT");
    RemoveDuplicates(binding, query);
  }
  Sort sort = {.keys_are_hidden = selection.distinct_on.empty()};
  for (const Selection::Order& order : selection.order) {
    sort.keys_are_hidden &= order.item >= selection.shown;
    RequireComparable(binding.TypeOf(query.columns[order.item].id), "ORDER BY",
                      order.syntax->expr->span);
    const OrderKey key = MakeOrderKey(*order.syntax, nullptr);
    sort.keys.push_back({query.columns[order.item].id, key.descending, key.nulls_first});
  }
  if (!selection.distinct_on.empty()) {
    std::vector<ColumnId> keys;
    keys.reserve(selection.distinct_on.size());
    for (const std::size_t item : selection.distinct_on) keys.push_back(query.columns[item].id);
    query.plan = KeepFirstOfEach(binding, std::move(query.plan), std::move(keys), sort.keys);
  }
  if (!sort.keys.empty()) query.plan = binding.NewPlan(std::move(sort), std::move(query.plan));
  query.columns.resize(selection.shown);
  return query;
}

[[gnu::noinline]] BoundQuery BindSelect(Binding& binding, Scope* outer, const ast::Select& select,
                                        ast::List<ast::OrderItem> order) {
  Selection selection(binding, outer);
  Scope& scope = selection.scope;
  scope.items = select.items;
  selection.plan = BindFrom(scope, select.from);
  DefineWindows(scope, select.windows);
  scope.visible_items = select.items.size();
  ExprPtr where = BindCondition(scope, select.where, {"WHERE"});
  WarnOfProduct(scope, select.from, where);
  selection.plan = binding.NewFilter(std::move(selection.plan), std::move(where));

  scope.clause = {"SELECT", Allowed::kAggregates, true};
  selection.items = BindItems(scope, select.items);
  selection.shown = selection.items.size();
  selection.distinct = select.distinct;
  BindOrder(selection, order, select.distinct_on);
  selection.qualify = BindCondition(scope, select.qualify, {"QUALIFY", Allowed::kAggregates, true});
  selection.having = BindCondition(scope, select.having, {"HAVING", Allowed::kAggregates});
  BindGroupBy(selection, select);
  return FinishSelection(selection);
}

// ORDER BY over something other than a SELECT.
[[gnu::noinline]] void SortResult(Binding& binding, Scope* outer, BoundQuery& query,
                                  ast::List<ast::OrderItem> order) {
  Selection selection(binding, outer);
  selection.scope.clause = {"this ORDER BY"};
  selection.scope.AddSource().columns = std::move(query.columns);
  selection.plan = std::move(query.plan);
  ExpandStar(selection.scope, 0, order[0].expr->span, selection.items);
  selection.shown = selection.items.size();
  BindOrder(selection, order);
  query = FinishSelection(selection);
}

bool ComputesWhatCanFail(const Plan& plan) {
  const auto* project = std::get_if<Project>(&plan.node);
  return project != nullptr && std::ranges::any_of(project->columns, [](const Computed& each) {
           return CanFail(*each.expr);
         });
}

[[gnu::noinline]] void LimitResult(Binding& binding, Scope* outer, BoundQuery& query,
                                   const ast::Query& syntax) {
  // Rows that are left out must not fail the select list.
  PlanPtr& limited = ComputesWhatCanFail(*query.plan) ? query.plan->inputs[0] : query.plan;
  limited = binding.NewPlan(Limit{BindRowCount(binding, outer, syntax.limit, "LIMIT"),
                                  BindRowCount(binding, outer, syntax.offset, "OFFSET")},
                            std::move(limited));
}

BoundQuery BindBody(Binding& binding, Scope* outer, const ast::Query& query,
                    CommonTable* recursive) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    return BindSelect(binding, outer, *select, query.order_by);
  }
  if (const auto* values = std::get_if<ast::Values>(&query.body)) {
    return BindValues(binding, outer, *values);
  }
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body)) {
    return BindSetOperation(binding, outer, *operation, recursive, query.span);
  }
  return BindOperandQuery(binding, outer, *std::get<ast::Subquery>(query.body).query);
}

BoundQuery BindWholeQuery(Binding& binding, Scope* outer, const ast::Query& query,
                          CommonTable* recursive, WithClause::Position position) {
  const std::unique_ptr<WithClause> with = WithClause::Open(binding, outer, query.with, position);
  BoundQuery bound = BindBody(binding, outer, query, recursive);
  if (!query.order_by.empty() && !std::holds_alternative<ast::Select>(query.body)) {
    SortResult(binding, outer, bound, query.order_by);
  }
  if (query.limit != nullptr || query.offset != nullptr) LimitResult(binding, outer, bound, query);
  if (with != nullptr) with->Close(&bound.plan, query.span);
  binding.CheckDepth(*bound.plan, query.span);
  return bound;
}

}  // namespace

BoundQuery BindTopQuery(Binding& binding, const ast::Query& query) {
  return BindWholeQuery(binding, nullptr, query, nullptr, WithClause::Position::kTopQuery);
}

BoundQuery BindNestedQuery(Binding& binding, Scope* outer, const ast::Query& query,
                           CommonTable* recursive) {
  binding.Nest(query.span);
  BoundQuery bound =
      BindWholeQuery(binding, outer, query, recursive, WithClause::Position::kNested);
  binding.Unnest();
  return bound;
}

BoundQuery BindOperandQuery(Binding& binding, Scope* outer, const ast::Query& query) {
  binding.Descend(query.span);
  BoundQuery bound = BindWholeQuery(binding, outer, query, nullptr, WithClause::Position::kNested);
  binding.Ascend();
  return bound;
}

ExprPtr BindRowCount(Binding& binding, Scope* outer, const ast::Expr* count,
                     std::string_view clause) {
  if (count == nullptr) return nullptr;
  Scope scope(binding, outer, {clause});
  return Expect(binding, BindExpr(scope, *count), Type::int64, clause);
}

std::vector<NamedExpr> BindItems(Scope& scope, ast::List<ast::SelectItem> items) {
  std::vector<NamedExpr> bound;
  bound.reserve(items.size());
  scope.items = items;
  for (const ast::SelectItem& item : items) {
    const ast::Expr& expr = *item.expr;
    scope.visible_items = &item - items.data();
    if (const auto* star = std::get_if<ast::Star>(&expr.node)) {
      BindStar(scope, *star, expr.span, bound);
    } else if (const auto* column = std::get_if<ast::ColumnRef>(&expr.node)) {
      AppendItem(scope.binding, item, ResolveColumn(scope, column->parts, expr.span), bound);
    } else {
      AppendItem(scope.binding, item, {{}, BindValue(scope, expr)}, bound);
    }
    CheckColumnCount(bound.size(), "column", expr.span);
  }
  scope.visible_items = items.size();
  return bound;
}

BoundQuery ProjectItems(Scope& scope, PlanPtr input, std::span<const NamedExpr> items) {
  Binding& binding = scope.binding;
  BoundQuery query;
  query.columns.reserve(items.size());
  std::vector<Computed> computed;
  for (const auto& [name, expr, is_leaf, width] : items) {
    ColumnId id = expr->column;
    const int owner = expr->kind == ExprKind::kColumn ? binding.origin(id).scope : -1;
    if (owner != 0 && owner != scope.number) {
      id = binding.AddColumnFor(name, *expr);
      computed.push_back({id, expr});
    }
    query.columns.push_back({.name = name,
                             .id = id,
                             .span = expr->span,
                             .is_literal = IsLiteral(binding, expr),
                             .fits_float = FitsExactly(*expr, Type::float32),
                             .is_leaf = is_leaf,
                             .width = width});
  }
  input = ProjectShared(binding, std::move(input), TakeShared(scope));
  query.plan = binding.NewProject(std::move(input), std::move(computed));
  return query;
}

void ConvertColumns(Binding& binding, BoundQuery& query,
                    absl::FunctionRef<ExprPtr(std::size_t, const ExprPtr&)> convert) {
  std::vector<Computed> computed;
  for (std::size_t i = 0; i < query.columns.size(); ++i) {
    NamedColumn& column = query.columns[i];
    const ExprPtr value = binding.Read(column.id, column.span);
    ExprPtr converted = convert(i, value);
    if (converted == value) continue;
    column.id = binding.AddColumnFor(column.name, *converted);
    computed.push_back({column.id, std::move(converted)});
  }
  query.plan = binding.NewProject(std::move(query.plan), std::move(computed));
}

void RemoveDuplicates(Binding& binding, BoundQuery& query) {
  if (query.columns.empty()) {
    query.plan =
        binding.NewPlan(Limit{MakeConstant(std::int64_t{1}, Type::int64)}, std::move(query.plan));
    return;
  }
  Aggregate distinct;
  for (NamedColumn& column : query.columns) {
    ExprPtr key = binding.Read(column.id, column.span);
    column.id = binding.AddColumnFor(column.name, *key);
    distinct.keys.push_back({column.id, std::move(key)});
  }
  query.plan = binding.NewPlan(std::move(distinct), std::move(query.plan));
}

void RequireComparableRows(const Binding& binding, const BoundQuery& query, std::string_view what) {
  for (const NamedColumn& column : query.columns) {
    RequireComparable(binding.TypeOf(column.id), what, column.span);
  }
}

void RequireWidth(const BoundQuery& query, std::size_t width, Span span) {
  if (query.columns.size() == width) return;
  Fail(ErrorCode::invalid_statement,
       Concat("this query gives ", CountOf(query.columns.size(), "column"), ", but must give ",
              width),
       span);
}

void RenameColumns(std::span<NamedColumn> columns, ast::List<ast::Name> names) {
  if (names.size() > columns.size()) {
    Fail(ErrorCode::invalid_statement,
         Concat(CountOf(names.size(), "name"), " for a table of ",
                CountOf(columns.size(), "column")),
         names[columns.size()].span);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns[i].name = names[i].text;
    columns[i].is_leaf = false;
  }
}

std::vector<NamedColumn> CopyColumns(Binding& binding, std::span<const NamedColumn> columns) {
  std::vector<NamedColumn> copies(columns.begin(), columns.end());
  for (NamedColumn& copy : copies)
    copy.id = binding.AddColumn(copy.name, binding.TypeOf(copy.id), binding.EnumOf(copy.id));
  return copies;
}

std::vector<ColumnId> IdsOf(std::span<const NamedColumn> columns) {
  std::vector<ColumnId> ids;
  ids.reserve(columns.size());
  for (const NamedColumn& column : columns) ids.push_back(column.id);
  return ids;
}

}  // namespace entable::internal::binder
