#include "planner/optimize/entity_joins.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "common/strings.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

void AddPatternTerm(std::vector<ComponentId>& terms, ComponentId component) {
  if (std::ranges::count(terms, component) == 0) terms.push_back(component);
}

void CountMergedJoin(Scan& host, const Scan& guest) { host.merged_joins += guest.merged_joins + 1; }

// The one component that `scan` asks for, if it asks for nothing else.
std::optional<ComponentId> SoleTerm(const Scan& scan) {
  const Pattern& pattern = scan.pattern;
  if (pattern.all.size() != 1 || !pattern.none.empty() || !pattern.any.empty() || pattern.only ||
      !pattern.links.empty() || !pattern.changes.empty()) {
    return std::nullopt;
  }
  return pattern.all[0];
}

ExprPtr PresenceColumn(OptimizerContext& context, Scan& scan, ComponentId component) {
  for (const ScanColumn& column : scan.columns) {
    if (column.kind == ScanColumn::Kind::kPresence && column.field.component == component) {
      return MakeColumn(column.id, Type::boolean);
    }
  }
  const ColumnId id = context.statement.AddColumn(
      Concat("has(", context.catalog.component(component).name, ")"), Type::boolean);
  scan.columns.push_back({id, ScanColumn::Kind::kPresence, {component, 0}});
  return MakeColumn(id, Type::boolean);
}

// The guest's fields become OPTIONAL ones of the host.
PlanPtr FoldLeftJoin(OptimizerContext& context, const PlanPtr& left, const EntityEquality& equality,
                     const FilteredScan& guest, ComponentId component, Predicates& above) {
  const bool null_together = std::ranges::all_of(guest.scan->columns, [&](const ScanColumn& c) {
    return c.kind == ScanColumn::Kind::kId ||
           (c.kind == ScanColumn::Kind::kField && c.field.component == component);
  });
  if (!null_together) return nullptr;

  Scan& host = *equality.host;
  CountMergedJoin(host, *guest.scan);
  const auto tests_absence = [&](const ExprPtr& predicate) {
    return IsCall(*predicate, "is null") && guest.IsEntity(*predicate->args[0]);
  };
  if (std::erase_if(above, tests_absence) != 0) AddPatternTerm(host.pattern.none, component);

  const ExprPtr entity = MakeExpr(
      ExprKind::kCase, Type::entity,
      {PresenceColumn(context, host, component), equality.entity, MakeConstant({}, Type::entity)});
  std::vector<Computed> entities;
  for (const ScanColumn& column : guest.scan->columns) {
    if (column.kind == ScanColumn::Kind::kId) {
      entities.push_back({column.id, entity});
    } else {
      host.columns.push_back(column);
    }
  }
  return MakeProject(left, std::move(entities));
}

bool IsPresenceTest(const Catalog& catalog, const Expr& expr) {
  return expr.kind == ExprKind::kHas &&
         catalog.component(expr.field.component).kind == ComponentKind::kComponent;
}

}  // namespace

Scan* FindHostScan(const PlanPtr& plan, const Expr& expr) {
  if (expr.kind != ExprKind::kColumn || expr.type != Type::entity) return nullptr;
  if (auto* scan = std::get_if<Scan>(&plan->node)) {
    return FilteredScan(plan).IsEntity(expr) ? scan : nullptr;
  }
  Scan* host = nullptr;
  if (const auto* join = std::get_if<Join>(&plan->node)) {
    if (join->kind == JoinKind::kFull) return nullptr;
    if (join->kind != JoinKind::kRight) host = FindHostScan(plan->inputs[0], expr);
    const bool keeps_right = join->kind == JoinKind::kInner || join->kind == JoinKind::kRight;
    if (host == nullptr && keeps_right && join->method != JoinMethod::kLateral) {
      host = FindHostScan(plan->inputs[1], expr);
    }
  } else if (std::holds_alternative<Filter>(plan->node) ||
             std::holds_alternative<Project>(plan->node)) {
    host = FindHostScan(plan->inputs[0], expr);
  }
  return host != nullptr && !EvaluatesVolatile(*plan) ? host : nullptr;
}

EntityEquality::EntityEquality(const Expr& predicate, const PlanPtr& host_plan,
                               const FilteredScan& guest) {
  if (!IsEquality(predicate)) return;
  const bool guest_first = guest.IsEntity(*predicate.args[0]);
  if (!guest_first && !guest.IsEntity(*predicate.args[1])) return;
  entity = predicate.args[guest_first ? 1 : 0];
  host = FindHostScan(host_plan, *entity);
}

bool MergeScans(Scan& host, const Scan& guest) {
  Pattern& pattern = host.pattern;
  const Pattern& more = guest.pattern;
  if (pattern.only && more.only) return false;
  for (const ComponentId component : more.all) AddPatternTerm(pattern.all, component);
  for (const ComponentId component : more.none) AddPatternTerm(pattern.none, component);
  pattern.any.insert(pattern.any.end(), more.any.begin(), more.any.end());
  pattern.links.insert(pattern.links.end(), more.links.begin(), more.links.end());
  pattern.changes.insert(pattern.changes.end(), more.changes.begin(), more.changes.end());
  if (more.only) pattern.only = more.only;
  host.columns.insert(host.columns.end(), guest.columns.begin(), guest.columns.end());
  CountMergedJoin(host, guest);
  return true;
}

PlanPtr FoldEntityJoin(OptimizerContext& context, JoinKind kind, const PlanPtr& left,
                       const PlanPtr& right, const Predicates& condition, Predicates& above) {
  const FilteredScan guest(right);
  if (guest.scan == nullptr || kind == JoinKind::kFull) return nullptr;
  for (const ExprPtr& predicate : condition) {
    const EntityEquality equality(*predicate, left, guest);
    if (equality.host == nullptr) continue;
    if (kind == JoinKind::kSemi) {
      // An entity matches at most once, so this is an inner join.
      if (!MergeScans(*equality.host, *guest.scan)) return nullptr;
      Predicates filter = SplitPredicate(guest.predicate);
      AppendPredicates(filter, condition);
      above.insert(above.begin(), filter.begin(), filter.end());
      return left;
    }
    const std::optional<ComponentId> component = SoleTerm(*guest.scan);
    if (!component || guest.predicate != nullptr || condition.size() != 1) return nullptr;
    if (kind == JoinKind::kLeft) {
      return FoldLeftJoin(context, left, equality, guest, *component, above);
    }
    AddPatternTerm(equality.host->pattern.none, *component);
    CountMergedJoin(*equality.host, *guest.scan);
    return left;
  }
  return nullptr;
}

bool FoldIntoPattern(const Catalog& catalog, const FilteredScan& target, const Expr& predicate) {
  const auto is_term = [&](const Expr& expr) {
    return IsPresenceTest(catalog, expr) && target.IsEntity(*expr.args[0]);
  };
  Pattern& pattern = target.scan->pattern;
  if (is_term(predicate)) {
    AddPatternTerm(pattern.all, predicate.field.component);
    return true;
  }
  if (IsCall(predicate, "not") && is_term(*predicate.args[0])) {
    AddPatternTerm(pattern.none, predicate.args[0]->field.component);
    return true;
  }
  if (predicate.kind == ExprKind::kOr &&
      std::ranges::all_of(predicate.args, [&](const ExprPtr& arg) { return is_term(*arg); })) {
    std::vector<ComponentId>& any = pattern.any.emplace_back();
    for (const ExprPtr& arg : predicate.args) AddPatternTerm(any, arg->field.component);
    return true;
  }
  // What is left of a join that has been folded.
  return IsEquality(predicate) && target.IsEntity(*predicate.args[0]) &&
         target.IsEntity(*predicate.args[1]);
}

void UsePresenceColumns(OptimizerContext& context, Plan& plan) {
  if (plan.inputs.size() != 1) return;
  const auto presence = [&](const Expr& expr) -> ExprPtr {
    if (!IsPresenceTest(context.catalog, expr)) return nullptr;
    Scan* host = FindHostScan(plan.inputs[0], *expr.args[0]);
    return host == nullptr ? nullptr : PresenceColumn(context, *host, expr.field.component);
  };
  ForEachExprSlot(plan, [&](ExprPtr& expr) { expr = ReplaceSubtrees(expr, presence); });
}

}  // namespace entable::internal
