// Plans a statement of a FOR EACH to run a row at a time, which is quicker than batches for the few
// rows of one turn.
//
// Joins stay nested loops in their written order. Each condition moves down to the last scan that
// it reads, and each scan gets a Search. It looks at the schema and never at the data.
#ifndef ENTABLE_PLANNER_OPTIMIZE_BY_ROW_H_
#define ENTABLE_PLANNER_OPTIMIZE_BY_ROW_H_

#include "planner/signature.h"
#include "planner/statement_plan.h"

namespace entable::internal {

// For a plan as it was bound. False, leaving it of no use, if some part runs only in batches.
bool PlanByRow(StatementPlan& statement, const Catalog& catalog,
               const FunctionSignatures& functions);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_BY_ROW_H_
