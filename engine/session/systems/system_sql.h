// The SQL that the catalogue keeps for a system, bound. Spans count from the start of each piece,
// and so mean nothing to a user.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_SQL_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_SQL_H_

#include <string>
#include <vector>

#include "planner/bind/binder.h"
#include "planner/statement_plan.h"
#include "storage/schema/schema.h"

namespace entable::internal {

// A query that gives a row if the system's WHEN holds.
std::string ConditionQuery(const System& system);

StatementPlan BindSystemSql(const BindContext& context, const std::string& sql);
// Its WHEN, if it has one, and then its statements.
std::vector<StatementPlan> BindSystem(const BindContext& context, const System& system);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_SQL_H_
