#include "planner/bind/grouping.h"

#include <algorithm>
#include <set>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

using LetPairs = std::vector<std::pair<ColumnId, ColumnId>>;

bool EquivalentUnder(const Expr& a, const Expr& b, LetPairs& lets) {
  if (a.kind != b.kind || a.type != b.type || a.function != b.function || a.field != b.field ||
      a.enumeration != b.enumeration || a.args.size() != b.args.size()) {
    return false;
  }
  if (a.kind == ExprKind::kColumn) {
    return a.column == b.column ||
           std::ranges::find(lets, std::pair(a.column, b.column)) != lets.end();
  }
  if (a.args.empty() || a.subquery != nullptr) return SameExpr(a, b);
  if (a.kind == ExprKind::kLet) lets.emplace_back(a.column, b.column);
  for (std::size_t i = a.args.size(); i-- > 0;) {
    if (!EquivalentUnder(*a.args[i], *b.args[i], lets)) return false;
  }
  if (a.kind == ExprKind::kLet) lets.pop_back();
  return true;
}

bool Repeats(const ExprPtr& a, const ExprPtr& b) {
  if (a == nullptr || b == nullptr) return a == b;
  return Equivalent(*a, *b) && !IsVolatile(*a);
}

bool SameAggregate(const AggregateCall& a, const AggregateCall& b) {
  return a.function == b.function && a.distinct == b.distinct && Repeats(a.filter, b.filter) &&
         std::ranges::equal(a.args, b.args, Repeats);
}

bool SameOrderKey(const OrderKey& a, const OrderKey& b) {
  return a.descending == b.descending && a.nulls_first == b.nulls_first &&
         Equivalent(*a.expr, *b.expr);
}

[[noreturn]] void FailNestedAggregate(Span span) {
  Fail(ErrorCode::invalid_statement, "an aggregate cannot hold another", span,
       "compute the inner one in a subquery in FROM");
}

// The innermost scope whose columns the call reads.
Scope& OwnerOf(Scope& scope, const AggregateCall& call, std::span<const OrderKey> order) {
  int innermost = 0;
  int innermost_aggregate = 0;
  const auto note = [&](const ExprPtr& expr) {
    for (const ColumnId id : ColumnsRead(*expr)) {
      const ColumnOrigin& origin = scope.binding.origin(id);
      innermost = std::max(innermost, origin.scope);
      if (origin.is_aggregate) innermost_aggregate = std::max(innermost_aggregate, origin.scope);
    }
  };
  std::ranges::for_each(call.args, note);
  if (call.filter != nullptr) note(call.filter);
  for (const OrderKey& key : order) note(key.expr);
  if (innermost == 0) return scope;
  if (innermost == innermost_aggregate) FailNestedAggregate(call.span);
  Scope* owner = &scope;
  while (owner != nullptr && owner->number > innermost) owner = owner->outer;
  // The arguments of a function are values to its body.
  return owner != nullptr && owner->number == innermost ? *owner : scope;
}

void AdoptOrder(Scope& owner, std::vector<OrderKey>& order, Span span) {
  if (order.empty()) return;
  CheckColumnCount(order.size(), "sort key", span);
  if (owner.aggregate_order.empty()) {
    owner.aggregate_order = std::move(order);
  } else if (!std::ranges::equal(owner.aggregate_order, order, SameOrderKey)) {
    Fail(ErrorCode::unsupported, "the aggregates of one query cannot have different ORDER BYs",
         span, "compute one of them in a subquery");
  }
}

// That of an earlier call that is the same, or else a new one. May move from `call`.
ColumnId ColumnOfAggregate(Scope& owner, std::string_view name, AggregateCall& call,
                           const UserTypePtr& enumeration) {
  std::size_t hash = call.filter != nullptr ? HashExpr(*call.filter) : 0;
  for (const ExprPtr& arg : call.args) hash = hash * 31 + HashExpr(*arg);
  for (auto [each, end] = owner.aggregates_by_hash.equal_range(hash); each != end; ++each) {
    const AggregateCall& earlier = owner.aggregates[each->second];
    if (SameAggregate(earlier, call)) return earlier.id;
  }
  CheckColumnCount(owner.aggregates.size() + 1, "aggregate", call.span);
  call.id = owner.binding.AddColumn(name, call.function->result, enumeration);
  owner.binding.origin(call.id) = {nullptr, owner.number, true};
  owner.aggregates_by_hash.emplace(hash, owner.aggregates.size());
  return owner.aggregates.emplace_back(std::move(call)).id;
}

void ReplaceInPlan(Plan& plan, absl::FunctionRef<ExprPtr(const Expr&)> replacement) {
  ForEachExprSlot(plan, [&](ExprPtr& expr) { expr = ReplaceEverywhere(expr, replacement); });
  for (const PlanPtr& input : plan.inputs) ReplaceInPlan(*input, replacement);
}

}  // namespace

Overload ResolveAggregate(Binding& binding, std::string_view name, AggregateCall& call) {
  // Past the first, an argument is a key or a separator.
  for (std::size_t i = call.distinct ? 0 : 1; i < call.args.size(); ++i) {
    RequireComparable(call.args[i]->type, call.distinct ? "DISTINCT" : name, call.args[i]->span);
  }
  Overload overload = ResolveOverload(binding, name, call.args, call.span);
  call.function = overload.function;
  return overload;
}

[[gnu::noinline]] ExprPtr RegisterAggregate(Scope& scope, std::string_view name,
                                            AggregateCall& call, std::vector<OrderKey>& order) {
  Binding& binding = scope.binding;
  const Span span = call.span;
  Scope& owner = OwnerOf(scope, call, order);
  RequireAllowed(owner, Allowed::kAggregates, "an aggregate", span);
  for (const OrderKey& key : order) RequireComparable(key.expr->type, "ORDER BY", key.expr->span);
  const Overload overload = ResolveAggregate(binding, name, call);
  AdoptOrder(owner, order, span);

  CheckInterrupt();
  const ColumnId id = ColumnOfAggregate(owner, name, call, overload.enumeration);
  return overload.is_open ? MakeConstant({}, Type::null, span) : binding.Read(id, span);
}

void ShareWithAggregates(Scope& scope, std::size_t first, Span span) {
  for (Computed& operand : TakeShared(scope, first)) {
    for (const ColumnId id : ColumnsRead(*operand.expr)) {
      const ColumnOrigin& origin = scope.binding.origin(id);
      if (origin.is_aggregate && origin.scope == scope.number) FailNestedAggregate(span);
    }
    scope.binding.origin(operand.id) = {nullptr, scope.number};
    scope.shared_by_aggregates.push_back(std::move(operand));
  }
}

PlanPtr SortRows(Binding& binding, PlanPtr rows, std::vector<OrderKey> order) {
  if (order.empty()) return rows;
  Sort sort = {.keys_are_hidden = true};
  std::vector<Computed> columns;
  for (OrderKey& key : order) {
    columns.push_back({binding.AddColumn("order", key.expr->type), std::move(key.expr)});
    sort.keys.push_back({columns.back().id, key.descending, key.nulls_first});
  }
  return binding.NewPlan(std::move(sort), binding.NewProject(std::move(rows), std::move(columns)));
}

bool Equivalent(const Expr& a, const Expr& b) {
  LetPairs lets;
  return &a == &b || EquivalentUnder(a, b, lets);
}

ExprPtr ReplaceEverywhere(const ExprPtr& expr,
                          absl::FunctionRef<ExprPtr(const Expr&)> replacement) {
  return ReplaceSubtrees(expr, [&](const Expr& each) {
    ExprPtr replaced = replacement(each);
    if (replaced == nullptr && each.subquery != nullptr) ReplaceInPlan(*each.subquery, replacement);
    return replaced;
  });
}

void Grouping::CheckKey(const ExprPtr& key) const {
  Binding& binding = scope_.binding;
  for (const ColumnId id : ColumnsRead(*key)) {
    const ColumnOrigin& origin = binding.origin(id);
    if (origin.is_aggregate && origin.scope == scope_.number) {
      Fail(ErrorCode::invalid_statement, "an aggregate is not allowed in GROUP BY", key->span);
    }
    const auto shared = std::ranges::find(scope_.shared, id, &Computed::id);
    RefuseShared({shared, scope_.shared.end()}, "GROUP BY");
  }
  RequireComparable(key->type, "GROUP BY", key->span);
  CheckColumnCount(keys_.size() + 1, "grouping key", key->span);
}

void Grouping::AddKey(const ExprPtr& key) {
  Binding& binding = scope_.binding;
  CheckKey(key);
  if (key->kind != ExprKind::kColumn) {
    if (computed_keys_.contains(key.get())) return;
    keys_.push_back({binding.AddColumnFor("key", *key), key});
    // A literal stays as it is above the groups, where an IN list may need it to be one.
    if (!IsLiteral(binding, key)) computed_keys_.emplace(key.get(), keys_.back().id);
    return;
  }
  if (lifted_.contains(key->column)) return;
  const ColumnOrigin origin = binding.origin(key->column);
  const ColumnId id = binding.AddColumnFor(binding.plan().columns[ToIndex(key->column)].name, *key);
  keys_.push_back({id, key});
  if (origin.scope != scope_.number) return;
  lifted_.emplace(key->column, id);
  key_columns_.insert(key->column);
}

void Grouping::AddRollup(std::span<const std::vector<ExprPtr>> steps) {
  Binding& binding = scope_.binding;
  const ExprPtr level = binding.Read(binding.AddColumn("level", Type::int32));
  const ExprPtr present = binding.Read(binding.AddColumn("present", Type::boolean));
  rollup_ = {steps.size(), level, present, keys_.empty()};
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const ExprPtr is_kept = Compare(binding, ">", {}, level,
                                    MakeConstant(static_cast<std::int32_t>(step), Type::int32));
    for (const ExprPtr& key : steps[step]) {
      CheckKey(key);
      if (IsLiteral(binding, key)) continue;
      const ColumnId id = binding.AddColumnFor("key", *key);
      const bool is_new = key->kind == ExprKind::kColumn
                              ? lifted_.emplace(key->column, id).second
                              : computed_keys_.emplace(key.get(), id).second;
      if (!is_new) continue;
      keys_.push_back({id, MakeExpr(ExprKind::kCase, key->type,
                                    {is_kept, key, MakeConstant({}, key->type)}, key->span)});
    }
  }
  keys_.push_back({binding.AddColumnFor("level", *level), level});
}

// The grand total has its row even if the input has none.
PlanPtr Grouping::RepeatForEachLevel(PlanPtr input, const Rollup& rollup) {
  Binding& binding = scope_.binding;
  Values levels = {{rollup.level->column}};
  for (std::size_t level = rollup.steps + 1; level-- > 0;)
    levels.rows.push_back({MakeConstant(static_cast<std::int32_t>(level), Type::int32)});
  input = binding.NewProject(std::move(input), {{rollup.present->column, MakeBool(true)}});
  input = binding.NewPlan(Join{rollup.has_grand_total ? JoinKind::kLeft : JoinKind::kInner},
                          binding.NewPlan(std::move(levels)), std::move(input));
  if (!rollup.has_grand_total) return input;
  for (AggregateCall& call : scope_.aggregates)
    call.filter = MakeAnd({rollup.present, call.filter});
  return binding.NewFilter(std::move(input),
                           MakeOr({rollup.present, Compare(binding, "=", {}, rollup.level,
                                                           MakeConstant(0, Type::int32))}));
}

bool Grouping::IdentifiesRow(const Source& source) const {
  if (source.scanned == nullptr) return false;
  std::set<FieldId> grouped;
  for (const ScanColumn& column : *source.scanned) {
    if (!key_columns_.contains(column.id)) continue;
    if (column.kind == ScanColumn::Kind::kId) return true;
    if (column.kind == ScanColumn::Kind::kField) grouped.insert(column.field);
  }
  if (grouped.empty()) return false;
  const Catalog& catalog = scope_.binding.catalog();
  return std::ranges::any_of(source.members, [&](const Member& member) {
    const ComponentId component = member.component->id;
    const auto is_grouped = [&](const IndexKey& key) {
      return grouped.contains({component, key.field});
    };
    return !member.optional && std::ranges::any_of(catalog.IndexesOf(component), [&](IndexId id) {
      const IndexSchema& index = catalog.index(id);
      return index.origin == IndexSchema::Origin::kPrimaryKey &&
             std::ranges::all_of(index.keys, is_grouped);
    });
  });
}

ExprPtr Grouping::Lift(const ExprPtr& expr) {
  if (expr == nullptr) return nullptr;
  CheckInterrupt();
  return ReplaceEverywhere(expr, [this](const Expr& each) { return LiftNode(each); });
}

ExprPtr Grouping::LiftNode(const Expr& expr) {
  Binding& binding = scope_.binding;
  if (expr.kind != ExprKind::kColumn) {
    if (computed_keys_.empty()) return nullptr;
    const auto key = computed_keys_.find(&expr);
    return key == computed_keys_.end() ? nullptr : binding.Read(key->second, expr.span);
  }
  const ColumnOrigin origin = binding.origin(expr.column);
  if (origin.scope != scope_.number || origin.is_aggregate) return nullptr;
  auto found = lifted_.find(expr.column);
  if (found == lifted_.end()) found = lifted_.emplace(expr.column, Carry(expr)).first;
  if (expr.type == Type::null) return MakeConstant({}, Type::null, expr.span);
  return binding.Read(found->second, expr.span);
}

ColumnId Grouping::Carry(const Expr& column) {
  Binding& binding = scope_.binding;
  const std::string name = binding.plan().columns[ToIndex(column.column)].name;
  const Source* source = binding.origin(column.column).source;
  if (!identified_.contains(source) && IdentifiesRow(*source)) identified_.insert(source);
  const bool determined = identified_.contains(source);
  if (!determined && !one_row_each_) {
    Fail(ErrorCode::invalid_statement, Concat(name, " must be in GROUP BY or inside an aggregate"),
         column.span, Concat("group by it, or pick one of its values, as with min(", name, ")"));
  }
  AggregateCall call = {.args = {binding.Read(column.column, column.span)}, .span = column.span};
  call.function =
      ResolveOverload(binding, determined ? "$first" : "$only", call.args, column.span).function;
  call.id = binding.AddColumn(name, call.function->result, column.enumeration);
  return scope_.aggregates.emplace_back(std::move(call)).id;
}

PlanPtr Grouping::Finish(PlanPtr input) {
  Binding& binding = scope_.binding;
  for (Computed& operand : scope_.window_inputs) operand.expr = Lift(operand.expr);
  scope_.aggregates_by_hash.clear();
  input = ProjectShared(binding, std::move(input), std::move(scope_.shared_by_aggregates));
  input = SortRows(binding, std::move(input), std::move(scope_.aggregate_order));
  if (rollup_) input = RepeatForEachLevel(std::move(input), *rollup_);
  return binding.NewPlan(Aggregate{std::move(keys_), std::move(scope_.aggregates)},
                         std::move(input));
}

}  // namespace entable::internal::binder
