#include "planner/optimize/optimizer.h"

#include <memory>
#include <utility>
#include <variant>

#include "planner/optimize/context.h"
#include "planner/optimize/early_stops.h"
#include "planner/optimize/entity_joins.h"
#include "planner/optimize/methods.h"
#include "planner/optimize/narrowing.h"
#include "planner/optimize/pushdown.h"
#include "planner/walk.h"
#include "storage/state/state.h"

namespace entable::internal {
namespace {

void CountSubqueryUses(OptimizerContext& context, const Plan& plan);

void CountSubqueryUses(OptimizerContext& context, const Expr& expr) {
  ForEachSubquery(expr, [&](const Expr& each) {
    if (++context.subquery_uses[each.subquery.get()] == 1) {
      CountSubqueryUses(context, *each.subquery);
    }
  });
}

void CountSubqueryUses(OptimizerContext& context, const Plan& plan) {
  ForEachExpr(plan, [&](const ExprPtr& expr) { CountSubqueryUses(context, *expr); });
  for (const PlanPtr& input : plan.inputs) CountSubqueryUses(context, *input);
}

PlanPtr OptimizePlan(OptimizerContext& context, PlanPtr plan);

// Expressions do not change, so a subquery's root is rewritten in its place.
[[gnu::noinline]] void OptimizeSubquery(OptimizerContext& context, const Expr& holder) {
  Plan& root = *holder.subquery;
  if (context.subquery_uses.erase(&root) == 0) return;
  const PlanPtr optimized = OptimizePlan(context, std::make_shared<Plan>(std::move(root)));
  root = std::move(*optimized);
  if (holder.kind == ExprKind::kExists) StopEarly(root);
}

// `expr` is evaluated for each row of `rows`, or once if that is nullptr.
void OptimizeSubqueries(OptimizerContext& context, const Expr& expr, const Plan* rows) {
  if (rows != nullptr) context.outer_rows.push_back(rows);
  ForEachSubquery(expr, [&](const Expr& each) { OptimizeSubquery(context, each); });
  if (rows != nullptr) context.outer_rows.pop_back();
}

// The last pass, once every expression has found its node.
PlanPtr OptimizeExprs(OptimizerContext& context, PlanPtr plan) {
  UsePresenceColumns(context, *plan);
  if (!context.subquery_uses.empty()) {
    const Plan* rows = plan->inputs.empty() ? nullptr : plan->inputs[0].get();
    ForEachExpr(*plan, [&](const ExprPtr& expr) { OptimizeSubqueries(context, *expr, rows); });
  }
  context.RewriteInputs(*plan,
                        [&](PlanPtr input) { return OptimizeExprs(context, std::move(input)); });
  return plan;
}

PlanPtr OptimizePlan(OptimizerContext& context, PlanPtr plan) {
  plan = PushDown(context, std::move(plan));
  plan = ChooseMethods(context, std::move(plan));
  plan = NarrowJoins(context, std::move(plan));
  return OptimizeExprs(context, std::move(plan));
}

void OptimizeWrite(OptimizerContext& context, Write& write) {
  write.source = OptimizePlan(context, std::move(write.source));
  ForEachExpr(write,
              [&](const ExprPtr& expr) { OptimizeSubqueries(context, *expr, write.source.get()); });
}

}  // namespace

void Optimize(StatementPlan& statement, const State& state, const FunctionSignatures& functions,
              OptimizerOptions options) {
  OptimizerContext context{statement, state, state.catalog(), functions, options};
  for (const SharedCte& cte : statement.shared_ctes) CountSubqueryUses(context, *cte.definition);
  for (const Write& write : statement.writes) {
    CountSubqueryUses(context, *write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) { CountSubqueryUses(context, *expr); });
  }
  if (statement.query != nullptr) CountSubqueryUses(context, *statement.query);

  for (SharedCte& cte : statement.shared_ctes) {
    cte.definition = OptimizePlan(context, std::move(cte.definition));
  }
  for (Write& write : statement.writes) OptimizeWrite(context, write);
  if (statement.query != nullptr) {
    statement.query = OptimizePlan(context, std::move(statement.query));
  }
}

}  // namespace entable::internal
