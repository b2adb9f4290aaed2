// What a system reads and writes, and which entities it is about, found by binding its SQL.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_ACCESS_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_ACCESS_H_

#include <set>
#include <vector>

#include "planner/bind/binder.h"
#include "planner/plan.h"
#include "planner/statement_plan.h"
#include "storage/schema/schema.h"

namespace entable::internal {

struct SystemAccess {
  std::set<ComponentId> reads;
  // A DELETE counts as writing the components of its pattern.
  std::set<ComponentId> writes;
  // Every pattern over the present, and those of them whose entities it updates or deletes.
  std::vector<Pattern> patterns;
  std::vector<Pattern> targets;
};

// Empty for a host's function, and for SQL that no longer binds.
SystemAccess AccessOf(const BindContext& context, const System& system);
// Every pattern over the present that a statement scans.
std::vector<Pattern> PatternsOf(const StatementPlan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_ACCESS_H_
