#include "engine/session/systems/system_sql.h"

#include "common/strings.h"
#include "parser/parser.h"

namespace entable::internal {

std::string ConditionQuery(const System& system) {
  return Concat("SELECT 1 WHERE ", system.when_sql);
}

StatementPlan BindSystemSql(const BindContext& context, const std::string& sql) {
  const ParsedStatement parsed = ScriptReader(sql).Next().value();
  return BindStatement(context, parsed, *parsed);
}

std::vector<StatementPlan> BindSystem(const BindContext& context, const System& system) {
  std::vector<StatementPlan> plans;
  if (!system.when_sql.empty()) plans.push_back(BindSystemSql(context, ConditionQuery(system)));
  for (const std::string& sql : system.body_sql) {
    StatementPlan plan = BindSystemSql(context, sql);
    ForEachStep(plan.steps, [&](Step& step) { plans.push_back(std::move(step.plan)); });
    if (plan.steps.empty()) plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace entable::internal
