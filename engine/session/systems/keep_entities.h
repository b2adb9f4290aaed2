// Lets a failure name its entity. Nobody can edit a running system's query to find the row at
// fault, so its plans carry the entity up to each expression that can fail.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_KEEP_ENTITIES_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_KEEP_ENTITIES_H_

#include "planner/statement_plan.h"

namespace entable::internal {

// For a plan that PruneColumns has finished.
void KeepEntities(StatementPlan& statement);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_KEEP_ENTITIES_H_
