#include "planner/bind/depth.h"

#include <algorithm>
#include <unordered_map>
#include <variant>

#include "common/interrupt.h"
#include "common/limits.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

class DepthGauge {
 public:
  explicit DepthGauge(Span span) : span_(span) { CheckInterrupt(); }

  // These give the deepest level that is reached from `level`.
  int Deepest(const Expr& expr, int level) {
    int deepest = Reach(++level);
    for (const ExprPtr& arg : expr.args) deepest = std::max(deepest, Deepest(*arg, level));
    return expr.subquery == nullptr ? deepest : std::max(deepest, Deepest(*expr.subquery, level));
  }

  int Deepest(const Plan& plan, int level) {
    level = Reach(level + kLevelsOfPlanNode);
    if (const auto* scan = std::get_if<CteScan>(&plan.node)) return Reach(level + held_[scan->cte]);
    if (const auto* with = std::get_if<With>(&plan.node)) {
      const int deepest = Hold(with->cte, *plan.inputs[0], level);
      return std::max(deepest, Deepest(*plan.inputs[1], level));
    }
    int deepest = level;
    for (const PlanPtr& input : plan.inputs) deepest = std::max(deepest, Deepest(*input, level));
    ForEachExpr(plan, [&](const ExprPtr& e) { deepest = std::max(deepest, Deepest(*e, level)); });
    return deepest;
  }

  int Hold(CteId cte, const Plan& definition, int level) {
    const int deepest = Deepest(definition, level);
    held_[cte] = deepest - level;
    return deepest;
  }

 private:
  int Reach(int level) const {
    if (level > kMaxPlanLevels) FailTooDeep(span_);
    return level;
  }

  Span span_;
  std::unordered_map<CteId, int> held_;
};

}  // namespace

void RequireShallow(const Plan& plan, Span span) { DepthGauge(span).Deepest(plan, 0); }

void RequireShallow(const StatementPlan& statement) {
  DepthGauge gauge(statement.writes.back().span);
  for (const SharedCte& shared : statement.shared_ctes)
    gauge.Hold(shared.cte, *shared.definition, 0);
  for (const Write& write : statement.writes) {
    gauge.Deepest(*write.source, 0);
    ForEachExpr(write, [&](const ExprPtr& expr) { gauge.Deepest(*expr, 0); });
  }
  if (statement.query != nullptr) gauge.Deepest(*statement.query, 0);
}

void FailTooDeep(Span span) {
  Fail(ErrorCode::limit, "the statement nests too deeply, with its views and WITH items", span,
       "store a step of it with CREATE COMPONENT ... AS");
}

}  // namespace entable::internal::binder
