#include "engine/session/systems/system_statement.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/object.h"
#include "common/strings.h"
#include "engine/exec/host/host_call.h"
#include "engine/session/analysis.h"
#include "engine/session/session.h"
#include "engine/session/systems/keep_entities.h"
#include "engine/session/systems/system_sql.h"
#include "engine/session/systems/update_group.h"
#include "planner/explain.h"
#include "planner/optimize/optimizer.h"

namespace entable::internal {
namespace {

// One TICK may run any number of statements.
void DestroyReleasedObjects() {
  const HostCall inside;
  DeferredRelease::DestroyWaiting();
}

StatementPlan PlanSystemSql(Session& session, const std::string& sql) {
  StatementPlan plan = session.Finish(BindSystemSql(session.Binding(), sql));
  KeepEntities(plan);
  return plan;
}

}  // namespace

SystemStatement::Planned::Planned(Session& session, const std::string& sql, Profile* profile)
    : plan(PlanSystemSql(session, sql)),
      runner(plan, session.match_counts(), profile),
      footprint(FootprintOf(plan)),
      timeline_use(plan, session.timeline()),
      extensions_version(session.extensions().version()) {
  for (const ResultColumn& column : plan.result) rows.columns.emplace_back(plan.TypeOf(column.id));
}

SystemStatement::Counts SystemStatement::Planned::Run(Session& session, std::uint64_t first_draw) {
  RunOptions options = session.Running();
  options.first_draw = first_draw;
  options.join_tables = &session.systems().counts().join_tables;
  const absl::Cleanup drop_rows = [this] { rows.Clear(); };
  const auto run = [&]() -> Counts {
    const std::uint64_t changed = runner.Run(session.store(), options, rows);
    return {rows.size, changed};
  };
  if (plan.writes.size() != 1 || plan.writes[0].kind != Write::Kind::kDelete) return run();
  const Overdraft overdraft = session.store().OverdraftToFree();
  return run();
}

SystemStatement::Planned* SystemStatement::FindPlan(const Session& session) {
  std::erase_if(plans_, [&](const std::unique_ptr<Planned>& planned) {
    return planned->plan.single_use || !session.tuning().keep_plans ||
           !planned->timeline_use.Holds(session.timeline()) ||
           planned->extensions_version != session.extensions().version();
  });
  for (auto planned = plans_.end(); planned != plans_.begin();) {
    if (AssumedSizesHold((*--planned)->plan, session.state())) {
      std::rotate(planned, planned + 1, plans_.end());
      return plans_.back().get();
    }
    (*planned)->runner.DropOperators();
  }
  return nullptr;
}

bool SystemStatement::Join(const Session& session, UpdateGroup& group) {
  Planned* planned = FindPlan(session);
  return planned != nullptr && planned->footprint &&
         group.Add(*planned->footprint, planned->runner);
}

SystemStatement::Counts SystemStatement::Run(Session& session, std::uint64_t first_draw,
                                             const SystemReport& report) {
  DestroyReleasedObjects();
  if (report.plans != nullptr) return Analyze(session, first_draw, report);
  Planned* planned = FindPlan(session);
  CacheCounts& counts = session.systems().counts().plans;
  ++(planned != nullptr ? counts.hits : counts.misses);
  if (planned == nullptr) {
    if (plans_.size() == kMostPlansOfStatement) plans_.erase(plans_.begin());
    planned = plans_.emplace_back(std::make_unique<Planned>(session, sql_)).get();
  }
  Warn(planned->plan, report);
  return planned->Run(session, first_draw);
}

void SystemStatement::Explain(Session& session, const SystemReport& report) const {
  const StatementPlan plan = PlanSystemSql(session, sql_);
  Warn(plan, report);
  AddLines(internal::Explain(plan, session.state(), nullptr, {}), report);
}

SystemStatement::Counts SystemStatement::Analyze(Session& session, std::uint64_t first_draw,
                                                 const SystemReport& report) const {
  Profile profile;
  Planned planned(session, sql_, &profile);
  Warn(planned.plan, report);
  const State before = session.state();
  const auto start = std::chrono::steady_clock::now();
  const Counts counts = planned.Run(session, first_draw);
  const auto time = std::chrono::steady_clock::now() - start;
  std::vector<PlanLine> lines = DescribeRun(planned.runner.execution(), before, {});
  lines.push_back(DescribeOutcome(counts.returned, counts.changed, time));
  AddLines(std::move(lines), report);
  return counts;
}

// The others were given when the system was created.
void SystemStatement::Warn(const StatementPlan& plan, const SystemReport& report) const {
  for (const std::string& warning : std::span(plan.warnings).last(plan.size_warnings)) {
    std::string placed = Concat(warning, ", in ", Abbreviate(sql_, 100));
    if (std::ranges::count(*report.warnings, placed) == 0)
      report.warnings->push_back(std::move(placed));
  }
}

void SystemStatement::AddLines(std::vector<PlanLine> lines, const SystemReport& report) const {
  report.plans->push_back({.text = Abbreviate(sql_, 100)});
  for (PlanLine& line : lines) {
    ++line.depth;
    report.plans->push_back(std::move(line));
  }
}

}  // namespace entable::internal
