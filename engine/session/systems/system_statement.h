// One statement of a system, planned as any other is. Its plan follows from the present world
// alone, so a run replays bit for bit. It keeps the plans for several sizes of the tables, so a
// size that wavers costs no more planning.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/exec/runner.h"
#include "engine/session/systems/footprint.h"
#include "engine/session/timeline_use.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class Session;
class UpdateGroup;

// Where the statements of a TICK or a RUN say what they have to.
struct SystemReport {
  std::vector<std::string>* warnings;
  // If given, each adds its plan with what running it took.
  std::vector<PlanLine>* plans = nullptr;
};

class SystemStatement {
 public:
  struct Counts {
    std::uint64_t returned = 0;
    std::uint64_t changed = 0;
  };

  explicit SystemStatement(std::string sql) : sql_(std::move(sql)) {}

  const std::string& sql() const { return sql_; }
  // All or nothing. The rows that it returns are counted and dropped.
  Counts Run(Session& session, std::uint64_t first_draw, const SystemReport& report);
  // Reports the plan that Run would use now.
  void Explain(Session& session, const SystemReport& report) const;
  // False if it has no Footprint, has yet to be planned, or conflicts with the group.
  bool Join(const Session& session, UpdateGroup& group);

 private:
  struct Planned {
    Planned(Session& session, const std::string& sql, Profile* profile = nullptr);

    Counts Run(Session& session, std::uint64_t first_draw);

    StatementPlan plan;
    Runner runner;
    Rows rows;
    std::optional<Footprint> footprint;
    TimelineUse timeline_use;
    std::uint64_t extensions_version;
  };

  // The one for the present world, if it is made already.
  Planned* FindPlan(const Session& session);
  Counts Analyze(Session& session, std::uint64_t first_draw, const SystemReport& report) const;
  void Warn(const StatementPlan& plan, const SystemReport& report) const;
  void AddLines(std::vector<PlanLine> lines, const SystemReport& report) const;

  std::string sql_;
  std::vector<std::unique_ptr<Planned>> plans_;  // the one last used is last
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_
