#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

// The sources of a join: [left, right) and [right, the last).
struct Sides {
  std::size_t left = 0;
  std::size_t right = 0;
};

PlanPtr BindFromItem(Scope& scope, const ast::TableRef& table);

std::size_t ReadsOfLeft(const Scope& scope, Sides sides) {
  std::size_t reads = 0;
  for (std::size_t i = sides.left; i < sides.right; ++i) reads += scope.sources[i]->reads;
  return reads;
}

// Joins `left`, the plan of the sources from `first` on, to `right`, with no condition yet.
PlanPtr JoinTo(Scope& scope, std::size_t first, PlanPtr left, const ast::TableRef& right,
               JoinKind kind) {
  const Sides sides = {first, scope.sources.size()};
  const std::size_t reads = ReadsOfLeft(scope, sides);
  PlanPtr right_plan = BindFromItem(scope, right);
  const bool lateral = ReadsOfLeft(scope, sides) != reads;
  if (lateral && KeepsRight(kind)) {
    Fail(ErrorCode::invalid_statement,
         "the right side of a RIGHT or FULL join cannot read the left side", right.span);
  }
  return scope.binding.NewPlan(Join{kind, lateral ? JoinMethod::kLateral : JoinMethod::kHash},
                               std::move(left), std::move(right_plan));
}

JoinKind PlanKindOf(ast::JoinKind kind) {
  if (kind == ast::JoinKind::kLeft) return JoinKind::kLeft;
  if (kind == ast::JoinKind::kRight) return JoinKind::kRight;
  return kind == ast::JoinKind::kFull ? JoinKind::kFull : JoinKind::kInner;
}

NameSet StarNameSet(Scope& scope, std::size_t first, std::size_t last) {
  const std::vector<std::string_view> names = StarNames(scope, first, last);
  return {names.begin(), names.end()};
}

// The columns that both sides give. `entity` counts if a side gives it as a column, or if nothing
// else is shared, so that tables with keys of their own join on those.
std::vector<ast::Name> NaturalNames(Scope& scope, Sides sides, Span span) {
  const std::size_t end = scope.sources.size();
  const NameSet right = StarNameSet(scope, sides.right, end);
  std::vector<ast::Name> names;
  bool left_has_entity = false;
  for (const std::string_view name : StarNames(scope, sides.left, sides.right)) {
    if (right.contains(name)) names.push_back({name, span});
    left_has_entity = left_has_entity || SameName(name, kEntityName);
  }
  const ast::Name entity = {kEntityName, span};
  if ((names.empty() || left_has_entity != right.contains(kEntityName)) &&
      FindColumn(scope, sides.left, sides.right, entity) &&
      FindColumn(scope, sides.right, end, entity)) {
    names.push_back(entity);
  }
  return names;
}

NamedExpr UsingColumn(Scope& scope, std::size_t first, std::size_t last, const ast::Name& name,
                      std::string_view side) {
  if (auto found = FindColumn(scope, first, last, name)) return *std::move(found);
  const std::vector<std::string_view> names = StarNames(scope, first, last);
  const std::vector<std::string> known(names.begin(), names.end());
  FailUnknownField(scope.binding, name, Concat("the ", side, " side of the join"), known);
}

// Those of NATURAL or USING, with the names of its leaves in the place of a composite's.
std::vector<ast::Name> JoinedNames(Scope& scope, Sides sides, const ast::Join& syntax, Span span) {
  if (syntax.natural) return NaturalNames(scope, sides, span);
  Binding& binding = scope.binding;
  std::vector<ast::Name> names;
  for (const ast::Name& name : syntax.using_columns) {
    const ExprPtr value = UsingColumn(scope, sides.left, sides.right, name, "left").expr;
    if (!IsRow(value)) names.push_back(name);
    for (std::size_t i = 0; IsRow(value) && i < value->args.size(); ++i)
      names.push_back(
          {binding.Keep(Concat(name.text, '.', LeafName(binding, value, i))), name.span});
  }
  return names;
}

struct JoinedColumns {
  NamedExpr left;
  NamedExpr right;
  ExprPtr equality;
};

JoinedColumns EquateColumns(Scope& scope, Sides sides, const ast::Name& name) {
  NamedExpr left = UsingColumn(scope, sides.left, sides.right, name, "left");
  NamedExpr right = UsingColumn(scope, sides.right, scope.sources.size(), name, "right");
  if (IsRow(right.expr)) FailNotSingle(scope.binding, right.expr);
  ExprPtr equality = Compare(scope.binding, "=", left.expr->span, left.expr, right.expr);
  return {std::move(left), std::move(right), std::move(equality)};
}

ExprPtr MergedValue(Binding& binding, JoinKind kind, ExprPtr left, ExprPtr right) {
  std::vector<ExprPtr> both = {std::move(left), std::move(right)};
  // A key that no float matches is kept too, and a FLOAT would round it.
  const bool keeps_left = kind == JoinKind::kLeft || kind == JoinKind::kFull;
  for (const std::size_t i : {0, 1}) {
    const bool is_kept = i == 0 ? keeps_left : KeepsRight(kind);
    if (is_kept && IsInteger(both[i]->type) && IsFloat(both[1 - i]->type)) {
      both[i] = Convert(binding, both[i], Type::float64);
    }
  }
  const Type type = Unify(binding, both, Purpose::kValue, "USING");
  if (kind == JoinKind::kRight) return both[1];
  if (kind != JoinKind::kFull || type == Type::null) return both[0];
  return Tagged(MakeExpr(ExprKind::kCoalesce, type, both, both[0]->span), both[0]->enumeration);
}

bool StarShowsEntity(Scope& scope, Sides sides) {
  return StarNameSet(scope, sides.left, scope.sources.size()).contains(kEntityName);
}

[[gnu::noinline]] PlanPtr MergeColumns(Scope& scope, Sides sides, PlanPtr plan,
                                       const ast::Join& syntax, Span span) {
  Binding& binding = scope.binding;
  auto& join = std::get<Join>(plan->node);
  const std::vector<ast::Name> names = JoinedNames(scope, sides, syntax, span);

  auto merge = std::make_unique<Source>();
  merge->is_merge = true;
  NameSet merged;
  std::vector<ExprPtr> equalities;
  std::vector<Computed> computed;
  for (const ast::Name& name : names) {
    CheckInterrupt();
    if (!merged.insert(name.text).second) {
      Fail(ErrorCode::duplicate_name, Concat(name.text, " is in USING twice"), name.span);
    }
    const auto [left, right, equality] = EquateColumns(scope, sides, name);
    equalities.push_back(equality);
    ExprPtr value = MergedValue(binding, join.kind, left.expr, right.expr);
    ColumnId id = value->column;
    if (value->kind != ExprKind::kColumn) {
      id = binding.AddColumnFor(left.name, *value);
      computed.push_back({id, std::move(value)});
    }
    const bool in_star = !SameName(name.text, kEntityName) || StarShowsEntity(scope, sides);
    merge->columns.push_back(
        {.name = left.name, .id = id, .in_star = in_star, .is_leaf = left.is_leaf});
  }
  join.condition = MakeAnd(std::move(equalities));

  for (std::size_t i = sides.left; i < scope.sources.size(); ++i) {
    scope.sources[i]->merged_names.insert(merged.begin(), merged.end());
  }
  scope.sources.insert(scope.sources.begin() + sides.left, std::move(merge));
  return binding.NewProject(std::move(plan), std::move(computed));
}

[[noreturn, gnu::noinline]] void FailUnsupportedJoin(const ast::Name& kind) {
  std::string_view instead = "join a subquery with LEFT JOIN LATERAL (... ORDER BY ... LIMIT 1)";
  if (SameName(kind.text, "positional")) instead = "join on a key";
  Fail(ErrorCode::unsupported, Concat(kind.text, " JOIN is not supported"), kind.span,
       Concat(instead, "; if ", kind.text, " is an alias, put AS before it"));
}

// A semi or an anti join is [NOT] EXISTS, and its right side goes out of sight after it.
[[gnu::noinline]] PlanPtr KeepByMatch(Scope& scope, Sides sides, const PlanPtr& plan,
                                      const ast::Join& syntax, Span span) {
  Binding& binding = scope.binding;
  std::vector<ExprPtr> tests = {std::get<Join>(plan->node).condition};
  for (const ast::Name& name : JoinedNames(scope, sides, syntax, span))
    tests.push_back(EquateColumns(scope, sides, name).equality);
  for (; scope.sources.size() > sides.right; scope.sources.pop_back())
    binding.Keep(std::shared_ptr<const void>(std::move(scope.sources.back())));
  ExprPtr exists = MakeSubquery(ExprKind::kExists, Type::boolean,
                                binding.NewFilter(plan->inputs[1], MakeAnd(std::move(tests))), {},
                                binding.Place(span));
  return binding.NewFilter(
      plan->inputs[0], NegateIf(binding, syntax.kind == ast::JoinKind::kAnti, std::move(exists)));
}

PlanPtr BindJoin(Scope& scope, const ast::Join& join, const ast::TableRef& table) {
  if (!join.unsupported_kind.empty()) FailUnsupportedJoin(join.unsupported_kind);
  Sides sides = {scope.sources.size()};
  PlanPtr plan = BindFromItem(scope, *join.left);
  sides.right = scope.sources.size();
  plan = JoinTo(scope, sides.left, std::move(plan), *join.right, PlanKindOf(join.kind));
  if (join.on != nullptr) {
    scope.first_visible = sides.left;
    std::get<Join>(plan->node).condition = BindCondition(scope, join.on, {"ON"});
    scope.first_visible = 0;
  }
  if (join.kind == ast::JoinKind::kSemi || join.kind == ast::JoinKind::kAnti) {
    plan = KeepByMatch(scope, sides, plan, join, table.span);
  } else if (join.natural || !join.using_columns.empty()) {
    plan = MergeColumns(scope, sides, std::move(plan), join, table.span);
  }
  if (!table.alias.empty()) RenameSources(scope, sides.left, table);
  return plan;
}

[[gnu::noinline]] void CheckNewTable(Scope& scope, const ast::TableRef& table) {
  if (++scope.tables > kMaxJoinedTables) {
    Fail(ErrorCode::limit, Concat("a FROM joins at most ", kMaxJoinedTables, " tables"),
         table.span);
  }
  for (const auto& source : scope.sources) {
    if (source->has_alias && SameName(source->name, table.alias.text)) {
      Fail(ErrorCode::duplicate_name, Concat("the alias ", table.alias.text, " is used twice"),
           table.alias.span);
    }
  }
}

PlanPtr BindFromItem(Scope& scope, const ast::TableRef& table) {
  const auto* join = std::get_if<ast::Join>(&table.node);
  if (join == nullptr) {
    CheckNewTable(scope, table);
    return BindTable(scope, table);
  }
  scope.binding.Descend(table.span);
  PlanPtr plan = BindJoin(scope, *join, table);
  scope.binding.Ascend();
  return plan;
}

// For each source, a number that it shares with those that `where` links it to.
std::vector<std::size_t> LinkedGroups(Scope& scope, const ExprPtr& where) {
  std::vector<std::size_t> groups(scope.sources.size());
  std::iota(groups.begin(), groups.end(), 0);
  for (const ExprPtr& conjunct : Conjuncts(where)) {
    std::optional<std::size_t> first;
    for (const ColumnId id : ColumnsRead(*conjunct)) {
      const ColumnOrigin& origin = scope.binding.origin(id);
      if (origin.scope != scope.number) continue;
      const auto source = std::ranges::find_if(
          scope.sources, [&](const auto& each) { return each.get() == origin.source; });
      const std::size_t group = groups[source - scope.sources.begin()];
      if (!first) first = group;
      if (group != *first) std::ranges::replace(groups, group, *first);
    }
  }
  return groups;
}

std::string SpellMembers(const Source& source) {
  std::vector<std::string> names;
  for (const Member& member : source.members) names.push_back(member.component->name);
  return ListNames(names);
}

bool IsPlainPattern(const Source& source) { return source.has_entity && !source.members.empty(); }

}  // namespace

PlanPtr BindFrom(Scope& scope, ast::TableList tables, PlanPtr left) {
  for (const ast::TableRef* table : tables) {
    left = left == nullptr ? BindFromItem(scope, *table)
                           : JoinTo(scope, 0, std::move(left), *table, JoinKind::kInner);
  }
  return left != nullptr ? std::move(left) : MakeSingleRow();
}

[[gnu::noinline]] void WarnOfProduct(Scope& scope, ast::TableList tables, const ExprPtr& where) {
  const auto may_link = [](const ast::TableRef* table) {
    const auto* pattern = std::get_if<ast::PatternTable>(&table->node);
    return std::holds_alternative<ast::Join>(table->node) ||
           (pattern != nullptr &&
            std::ranges::any_of(pattern->pattern.terms,
                                [](const ast::Term& term) { return term.link_target != nullptr; }));
  };
  if (tables.size() < 2 || std::ranges::any_of(tables, may_link)) return;
  const std::vector<std::size_t> groups = LinkedGroups(scope, where);
  for (std::size_t right = 1; right < groups.size(); ++right) {
    for (std::size_t left = 0; left < right; ++left) {
      const Source& a = *scope.sources[left];
      const Source& b = *scope.sources[right];
      if (groups[left] == groups[right] || !IsPlainPattern(a) || !IsPlainPattern(b) ||
          std::ranges::equal(a.members, b.members, {}, &Member::component, &Member::component)) {
        continue;
      }
      const std::string first = SpellMembers(a);
      const std::string second = SpellMembers(b);
      return scope.binding.Warn(
          Concat("nothing links ", first, " and ", second,
                 ", so every row of one is paired with every row of the other; for the entities "
                 "that have both write {",
                 first, ", ", second, "}, or write CROSS JOIN if this is meant"));
    }
  }
}

}  // namespace entable::internal::binder
