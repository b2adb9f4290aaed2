// A statement's plan as lines of text: a node a line, its details and inputs indented below it.
// Rows flow from the innermost lines outward.
#ifndef ENTABLE_PLANNER_EXPLAIN_H_
#define ENTABLE_PLANNER_EXPLAIN_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "planner/statement_plan.h"

namespace entable::internal {

class State;

// Gives text for the end of a node's line, or "".
using PlanAnnotator = std::function<std::string(const Plan&)>;

// For a statement that PruneColumns has finished. Scans list the archetypes that match in `state`.
// `parameter_names` are the parser's; without them, parameters are shown by number.
std::vector<std::string> Explain(const StatementPlan& statement, const State& state,
                                 const PlanAnnotator& annotate = nullptr,
                                 std::span<const std::string> parameter_names = {});

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_EXPLAIN_H_
