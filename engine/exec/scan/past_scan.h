// AS OF: runs an ordinary scan inside an earlier State, which it looks up each time that it starts.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_PAST_SCAN_H_
#define ENTABLE_ENGINE_EXEC_SCAN_PAST_SCAN_H_

#include "engine/exec/operator.h"
#include "planner/plan.h"

namespace entable::internal {

OperatorPtr MakePastScan(const Plan& plan, const Scan& scan, const Scope& scope);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_PAST_SCAN_H_
