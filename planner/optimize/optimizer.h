// Rewrites a bound statement into one that gives the same answer sooner.
//
// Row counts steer the choices, but any plan is right for any data. No rewrite lets a row reach an
// expression that could fail on it if the written query kept it away, and none moves or repeats a
// volatile expression.
#ifndef ENTABLE_PLANNER_OPTIMIZE_OPTIMIZER_H_
#define ENTABLE_PLANNER_OPTIMIZE_OPTIMIZER_H_

#include "planner/signature.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class State;

struct OptimizerOptions {
  bool use_indexes = true;
  // For tests: takes the methods that pay only for many rows, however few there are.
  bool eager = false;
};

void Optimize(StatementPlan& statement, const State& state, const FunctionSignatures& functions,
              OptimizerOptions options = {});

// Whether optimising the statement now would give the same plan. Planning again when it would not
// keeps the order of rows independent of when a plan was made, and so of the plan cache.
bool AssumedSizesHold(const StatementPlan& statement, const State& state);

// The last step of planning, with or without Optimize, which does not call it. Drops the scan
// columns, computed columns and aggregate calls that nothing reads, and sets every Plan::output to
// exactly the columns that are read above the node: its inputs' first, then its own. So a Scan
// gives its `columns` in order, a Limit the output of its input, a With that of its body, and a
// subquery its `column` only, or nothing for kExists.
//
// The column lists of a kUnionAll are pruned too. Those of Values, ExternalScan, CteScan, With,
// Recursion and the other set operations stay whole.
void PruneColumns(StatementPlan& statement);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_OPTIMIZER_H_
