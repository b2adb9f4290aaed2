#include "engine/session/systems/system_statement.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/object.h"
#include "engine/exec/host/host_call.h"
#include "engine/session/session.h"
#include "engine/session/systems/keep_entities.h"
#include "engine/session/systems/system_sql.h"
#include "engine/session/systems/update_group.h"

namespace entable::internal {
namespace {

// One TICK may run any number of statements.
void DestroyReleasedObjects() {
  const HostCall inside;
  DeferredRelease::DestroyWaiting();
}

}  // namespace

SystemStatement::Planned::Planned(Session& session, StatementPlan finished)
    : plan(std::move(finished)),
      runner(plan, session.match_counts()),
      footprint(FootprintOf(plan)),
      timeline_use(plan, session.timeline()),
      extensions_version(session.extensions().version()) {
  for (const ResultColumn& column : plan.result) rows.columns.emplace_back(plan.TypeOf(column.id));
}

bool SystemStatement::HasPlan(const Session& session) const {
  return planned_ != nullptr && !planned_->plan.single_use && session.tuning().keep_plans &&
         planned_->timeline_use.Holds(session.timeline()) &&
         planned_->extensions_version == session.extensions().version();
}

bool SystemStatement::Join(const Session& session, UpdateGroup& group) {
  return HasPlan(session) && planned_->footprint &&
         group.Add(*planned_->footprint, planned_->runner);
}

SystemStatement::Counts SystemStatement::Run(Session& session, std::uint64_t first_draw) {
  DestroyReleasedObjects();
  if (!HasPlan(session)) {
    StatementPlan plan = session.Finish(BindSystemSql(session.Binding(), sql_), false);
    KeepEntities(plan);
    planned_ = std::make_unique<Planned>(session, std::move(plan));
  }
  RunOptions options = session.Running();
  options.first_draw = first_draw;
  const absl::Cleanup drop_rows = [this] { planned_->rows.Clear(); };
  const auto run = [&]() -> Counts {
    const std::uint64_t changed = planned_->runner.Run(session.store(), options, planned_->rows);
    return {planned_->rows.size, changed};
  };
  const std::vector<Write>& writes = planned_->plan.writes;
  if (writes.size() != 1 || writes[0].kind != Write::Kind::kDelete) return run();
  const Overdraft overdraft = session.store().OverdraftToFree();
  return run();
}

}  // namespace entable::internal
