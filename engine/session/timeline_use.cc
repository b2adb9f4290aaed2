#include "engine/session/timeline_use.h"

#include <variant>

#include "planner/walk.h"

namespace entable::internal {

TimelineUse::TimelineUse(const StatementPlan& plan, const Timeline& timeline) {
  const auto search = [&](const Plan& root) {
    ForEachNode(root, [&](const Plan& node) {
      const auto* scan = std::get_if<Scan>(&node.node);
      if (scan != nullptr && scan->past) version_ = timeline.version();
    });
  };
  ForEachStep(plan.steps, [&](const Step& step) {
    if (const TimelineUse inner(step.plan, timeline); inner.version_) version_ = inner.version_;
  });
  if (plan.query != nullptr) search(*plan.query);
  for (const SharedCte& cte : plan.shared_ctes) search(*cte.definition);
  for (const Write& write : plan.writes) {
    search(*write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) {
      ForEachSubquery(*expr, [&](const Expr& each) { search(*each.subquery); });
    });
  }
}

}  // namespace entable::internal
