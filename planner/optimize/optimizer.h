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
};

void Optimize(StatementPlan& statement, const State& state, const FunctionSignatures& functions,
              OptimizerOptions options = {});

// The last step of planning, with or without Optimize, which does not call it. Drops the scan
// columns, computed columns and aggregate calls that nothing reads, and sets every Plan::output to
// the columns that are read above the node, in the order in which its inputs and then the node
// itself give them. The exceptions:
//   - A Scan gives its `columns`, in order.
//   - A Limit gives the output of its input, and a With that of its body.
//   - A subquery gives its `column` only, or nothing for kExists. A Project of no columns is put
//     on top where that takes one.
// The column lists of a SetOperation of kUnionAll are pruned too. Those of Values, ExternalScan,
// CteScan, With, Recursion and the other set operations stay whole.
void PruneColumns(StatementPlan& statement);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_OPTIMIZER_H_
