// A statement's plan as lines: a node a line, with its details and inputs below it and deeper.
// Rows flow from the innermost lines outward.
#ifndef ENTABLE_PLANNER_EXPLAIN_H_
#define ENTABLE_PLANNER_EXPLAIN_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "entable/detail/plan_line.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class State;

// Gives a node's figures, if it has any.
using PlanAnnotator = std::function<std::optional<NodeProfile>(const Plan&)>;

// For a statement that PruneColumns has finished. Scans list the archetypes that match in `state`.
// `parameter_names` are the parser's; without them, parameters are shown by number.
std::vector<PlanLine> Explain(const StatementPlan& statement, const State& state,
                              const PlanAnnotator& annotate = nullptr,
                              std::span<const std::string> parameter_names = {});

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_EXPLAIN_H_
