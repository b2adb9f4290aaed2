#include "engine/session/systems/system_access.h"

#include <variant>

#include "common/exhaustion.h"
#include "engine/session/systems/system_sql.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

void NoteReads(const Expr& expr, SystemAccess& access) {
  for (const ExprPtr& arg : expr.args) NoteReads(*arg, access);
  if (expr.kind == ExprKind::kFollow || expr.kind == ExprKind::kSingleton ||
      expr.kind == ExprKind::kHas) {
    access.reads.insert(expr.field.component);
  }
}

void NoteReads(const Scan& scan, SystemAccess& access) {
  if (scan.past) return;
  if (scan.table) {
    access.reads.insert(*scan.table);
    return;
  }
  const Pattern& pattern = scan.pattern;
  access.patterns.push_back(pattern);
  access.reads.insert(pattern.all.begin(), pattern.all.end());
  access.reads.insert(pattern.none.begin(), pattern.none.end());
  for (const std::vector<ComponentId>& any : pattern.any)
    access.reads.insert(any.begin(), any.end());
  for (const LinkTerm& link : pattern.links) access.reads.insert(link.relation);
  for (const ScanColumn& column : scan.columns) {
    if (column.kind != ScanColumn::Kind::kId) access.reads.insert(column.field.component);
  }
}

void NoteReads(const Plan& root, SystemAccess& access) {
  ForEachNode(root, [&](const Plan& plan) {
    if (const auto* scan = std::get_if<Scan>(&plan.node)) NoteReads(*scan, access);
    ForEachExpr(plan, [&](const ExprPtr& expr) { NoteReads(*expr, access); });
  });
}

void NoteReads(const StatementPlan& plan, SystemAccess& access) {
  for (const SharedCte& cte : plan.shared_ctes) NoteReads(*cte.definition, access);
  for (const Write& write : plan.writes) {
    NoteReads(*write.source, access);
    ForEachExpr(write, [&](const ExprPtr& expr) {
      NoteReads(*expr, access);
      ForEachSubquery(*expr, [&](const Expr& each) { NoteReads(*each.subquery, access); });
    });
  }
  if (plan.query != nullptr) NoteReads(*plan.query, access);
  ForEachStep(plan.steps, [&](const Step& step) { NoteReads(step.plan, access); });
}

void NoteWrite(const Write& write, SystemAccess& access) {
  access.writes.insert(write.add.begin(), write.add.end());
  access.writes.insert(write.remove.begin(), write.remove.end());
  for (const Assignment& assignment : write.assignments)
    access.writes.insert(assignment.field.component);
  if (write.table) access.writes.insert(*write.table);
  if (write.table || write.kind == Write::Kind::kInsert) return;

  // The binder puts the target first in every join.
  const Plan* plan = write.source.get();
  while (!plan->inputs.empty()) plan = plan->inputs[0].get();
  const Pattern& target = access.targets.emplace_back(std::get<Scan>(plan->node).pattern);
  if (write.kind != Write::Kind::kUpdate)
    access.writes.insert(target.all.begin(), target.all.end());
}

}  // namespace

SystemAccess AccessOf(const BindContext& context, const System& system) {
  Dependencies used;
  BindContext noting = context;
  noting.dependencies = &used;
  std::vector<StatementPlan> plans;
  try {
    plans = BindSystem(noting, system);
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return {};
  }
  SystemAccess access{.reads = used.removals};
  for (const StatementPlan& plan : plans) {
    NoteReads(plan, access);
    for (const Write& write : plan.writes) NoteWrite(write, access);
  }
  return access;
}

std::vector<Pattern> PatternsOf(const StatementPlan& plan) {
  SystemAccess access;
  NoteReads(plan, access);
  return std::move(access.patterns);
}

}  // namespace entable::internal
