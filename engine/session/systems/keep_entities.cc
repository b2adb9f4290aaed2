#include "engine/session/systems/keep_entities.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "planner/walk.h"

namespace entable::internal {
namespace {

// Whether the node's rows are made of those of its inputs, whose columns it may pass on.
bool PassesOnColumns(const Plan& plan) {
  return std::holds_alternative<Filter>(plan.node) || std::holds_alternative<Project>(plan.node) ||
         std::holds_alternative<Join>(plan.node) || std::holds_alternative<Sort>(plan.node) ||
         std::holds_alternative<Limit>(plan.node) || std::holds_alternative<Window>(plan.node);
}

// The nodes from `top` down to the first scan of entities whose columns reach it, or none.
std::vector<Plan*> ChainToScan(Plan& top) {
  std::vector<std::vector<Plan*>> chains = {{&top}};
  while (!chains.empty()) {
    std::vector<Plan*> chain = std::move(chains.back());
    chains.pop_back();
    for (; PassesOnColumns(*chain.back()); chain.push_back(chain.back()->inputs[0].get())) {
      const auto* join = std::get_if<Join>(&chain.back()->node);
      if (join == nullptr || join->kind == JoinKind::kSemi || join->kind == JoinKind::kAnti)
        continue;
      chains.emplace_back(chain).push_back(chain.back()->inputs[1].get());
    }
    const auto* scan = std::get_if<Scan>(&chain.back()->node);
    if (scan != nullptr && !scan->table && !scan->past) return chain;
  }
  return {};
}

// Makes `top` give the entity of that scan.
[[gnu::noinline]] void GiveEntity(StatementPlan& statement, Plan& top) {
  const std::vector<Plan*> chain = ChainToScan(top);
  if (chain.empty()) return;
  auto* scan = &std::get<Scan>(chain.back()->node);
  const auto is_given = [&](const ScanColumn& column) {
    return column.kind == ScanColumn::Kind::kId && std::ranges::count(top.output, column.id) != 0;
  };
  if (std::ranges::any_of(scan->columns, is_given)) return;
  const ColumnId id = statement.AddColumn("entity", Type::entity);
  scan->columns.insert(scan->columns.begin(), ScanColumn{id});
  for (Plan* plan : chain) plan->output.insert(plan->output.begin(), id);
}

template <typename Node>
bool HasFallibleExpr(const Node& node) {
  bool can_fail = false;
  ForEachExpr(node, [&](const ExprPtr& expr) { can_fail = can_fail || CanFail(*expr); });
  return can_fail;
}

void KeepEntitiesBelow(StatementPlan& statement, const Plan& root) {
  ForEachNode(root, [&](const Plan& plan) {
    if (!plan.inputs.empty() && HasFallibleExpr(plan)) GiveEntity(statement, *plan.inputs[0]);
  });
}

}  // namespace

void KeepEntities(StatementPlan& statement) {
  ForEachStep(statement.steps, [](Step& step) { KeepEntities(step.plan); });
  for (const SharedCte& cte : statement.shared_ctes) KeepEntitiesBelow(statement, *cte.definition);
  for (const Write& write : statement.writes) {
    if (HasFallibleExpr(write)) GiveEntity(statement, *write.source);
    KeepEntitiesBelow(statement, *write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) {
      ForEachSubquery(*expr,
                      [&](const Expr& each) { KeepEntitiesBelow(statement, *each.subquery); });
    });
  }
  if (statement.query != nullptr) KeepEntitiesBelow(statement, *statement.query);
}

}  // namespace entable::internal
