// What the optimiser's passes share while they rewrite one statement.
#ifndef ENTABLE_PLANNER_OPTIMIZE_CONTEXT_H_
#define ENTABLE_PLANNER_OPTIMIZE_CONTEXT_H_

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "planner/optimize/optimizer.h"
#include "planner/walk.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

struct OptimizerContext {
  // Whether `plan` gives the same rows however often the nodes above it restart.
  bool IsInvariant(const Plan& plan) const {
    if (!OuterColumns(plan).empty()) return false;
    return working_ctes.empty() || std::ranges::none_of(OuterCtes(plan), [this](CteId cte) {
             return std::ranges::count(working_ctes, cte) != 0;
           });
  }

  // Replaces each input of `plan` by `rewrite` of it.
  template <typename Rewrite>
  void RewriteInputs(Plan& plan, Rewrite rewrite) {
    const auto* recursion = std::get_if<Recursion>(&plan.node);
    if (recursion != nullptr) working_ctes.push_back(recursion->cte);
    const auto* join = std::get_if<Join>(&plan.node);
    for (PlanPtr& input : plan.inputs) {
      const bool restarts =
          join != nullptr && join->method == JoinMethod::kLateral && &input != plan.inputs.data();
      if (restarts) outer_rows.push_back(plan.inputs[0].get());
      input = rewrite(std::move(input));
      if (restarts) outer_rows.pop_back();
    }
    if (recursion != nullptr) working_ctes.pop_back();
  }

  StatementPlan& statement;
  const State& state;
  const Catalog& catalog;
  const FunctionSignatures& functions;
  OptimizerOptions options;

  // How many places evaluate each subquery that has not been optimised yet.
  std::unordered_map<const Plan*, int> subquery_uses;
  // Those of the recursions that enclose the node being rewritten.
  std::vector<CteId> working_ctes;
  // That node starts again for each row of each of these.
  std::vector<const Plan*> outer_rows;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_CONTEXT_H_
