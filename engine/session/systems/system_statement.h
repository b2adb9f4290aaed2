// One statement of a system, planned when it first runs and kept while the schema stays. Its plan
// follows from the schema alone, so a run replays bit for bit.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "engine/exec/runner.h"
#include "engine/session/systems/footprint.h"
#include "engine/session/timeline_use.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class Session;
class UpdateGroup;

class SystemStatement {
 public:
  struct Counts {
    std::uint64_t returned = 0;
    std::uint64_t changed = 0;
  };

  explicit SystemStatement(std::string sql) : sql_(std::move(sql)) {}

  const std::string& sql() const { return sql_; }
  // All or nothing. The rows that it returns are counted and dropped.
  Counts Run(Session& session, std::uint64_t first_draw);
  // False if it has no Footprint, has yet to be planned, or conflicts with the group.
  bool Join(const Session& session, UpdateGroup& group);

 private:
  struct Planned {
    Planned(Session& session, StatementPlan finished);

    StatementPlan plan;
    Runner runner;
    Rows rows;
    std::optional<Footprint> footprint;
    TimelineUse timeline_use;
    std::uint64_t extensions_version;
  };

  bool HasPlan(const Session& session) const;

  std::string sql_;
  std::unique_ptr<Planned> planned_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SYSTEM_STATEMENT_H_
