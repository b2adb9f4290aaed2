#include "engine/statements/meanings.h"

#include <variant>

#include "common/exhaustion.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/systems/system_sql.h"
#include "planner/optimize/optimizer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

void AddFieldsRead(const Plan& plan, std::set<FieldId>& fields);

void AddFieldsRead(const Expr& expr, std::set<FieldId>& fields) {
  if (expr.kind == ExprKind::kFollow || expr.kind == ExprKind::kSingleton)
    fields.insert(expr.field);
  for (const ExprPtr& arg : expr.args) AddFieldsRead(*arg, fields);
  if (expr.subquery != nullptr) AddFieldsRead(*expr.subquery, fields);
}

void AddFieldsRead(const Plan& plan, std::set<FieldId>& fields) {
  if (const auto* scan = std::get_if<Scan>(&plan.node)) {
    for (const ScanColumn& column : scan->columns) {
      if (column.kind == ScanColumn::Kind::kField) fields.insert(column.field);
    }
  }
  ForEachExpr(plan, [&](const ExprPtr& expr) { AddFieldsRead(*expr, fields); });
  for (const PlanPtr& input : plan.inputs) AddFieldsRead(*input, fields);
}

// Pruning leaves out what a * gives in vain, as under EXISTS.
void AddFieldsNeeded(StatementPlan& plan, std::set<FieldId>& fields) {
  PruneColumns(plan);
  if (plan.query != nullptr) AddFieldsRead(*plan.query, fields);
  for (const SharedCte& cte : plan.shared_ctes) AddFieldsRead(*cte.definition, fields);
  for (const Write& write : plan.writes) {
    AddFieldsRead(*write.source, fields);
    for (const Assignment& assignment : write.assignments) {
      if (assignment.only_if_added) continue;
      fields.insert(assignment.field);
      AddFieldsRead(*assignment.value, fields);
    }
  }
}

}  // namespace

Meanings::Meanings(Session& session, std::span<const Dependent> dependents) : session_(session) {
  for (const Dependent& dependent : dependents) {
    if (dependent.kind == ast::ObjectKind::kView) {
      const View& view = *session.catalog().FindView(dependent.name);
      all_.push_back({&dependent, MeaningOf(dependent), SpellOutStars(session.Binding(), view)});
    } else if (dependent.kind == ast::ObjectKind::kSystem) {
      all_.push_back({&dependent, MeaningOf(dependent)});
    }
  }
}

// Each view comes after those that it reads, and before the systems.
void Meanings::Keep() const {
  for (const Before& before : all_) {
    if (IsUnchanged(before)) continue;
    const Dependent& dependent = *before.dependent;
    if (dependent.kind == ast::ObjectKind::kView) {
      const std::string written = session_.catalog().FindView(dependent.name)->query_sql;
      session_.store.SetViewQuery(dependent.name, before.spelled_out);
      if (IsUnchanged(before)) continue;
      session_.store.SetViewQuery(dependent.name, written);
    }
    RequireStillValid(session_, {&dependent, 1});
    Fail(ErrorCode::dependency,
         Concat("the change would alter which fields ", Describe(dependent), " uses"), {},
         Concat("drop ", Describe(dependent), " first, and create it again afterwards"));
  }
}

Meanings::Meaning Meanings::MeaningOf(const Dependent& dependent) const {
  const Catalog& catalog = session_.catalog();
  Meaning meaning;
  if (dependent.kind == ast::ObjectKind::kSystem) {
    for (StatementPlan& plan : BindSystem(session_.Binding(), *catalog.FindSystem(dependent.name)))
      AddFieldsNeeded(plan, meaning.fields);
    return meaning;
  }
  StatementPlan plan = RebindView(session_.Binding(), *catalog.FindView(dependent.name));
  AddFieldsNeeded(plan, meaning.fields);
  for (const ResultColumn& column : plan.result) meaning.columns.push_back(column.name);
  return meaning;
}

bool Meanings::IsUnchanged(const Before& before) const {
  try {
    return MeaningOf(*before.dependent) == before.meaning;
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return false;
  }
}

}  // namespace entable::internal
