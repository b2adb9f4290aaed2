// What all the operators of one statement share. It lasts from run to run, as the plan does.
#ifndef ENTABLE_ENGINE_EXEC_EXECUTION_H_
#define ENTABLE_ENGINE_EXEC_EXECUTION_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "entable/detail/plan_line.h"
#include "entable/value.h"
#include "planner/statement_plan.h"

namespace entable::internal {

struct CacheCounts;
class FollowedRows;
class KeyHashes;
class MatchCache;
class Partials;
class State;
class ThreadPool;
class Timeline;
namespace program {
class Routines;
}  // namespace program

using Profile = std::map<const Plan*, NodeProfile>;

// Some of the rows that a Write has inserted or updated.
struct WrittenRows {
  const Write* write;
  std::vector<Entity> ids;
};

// The `spatial_join` setting.
enum class SpatialStrategy : std::uint8_t { kAuto, kPerCell, kPerEntity, kNestedLoop };

// When expressions become loops, and those machine code. Only tests choose.
enum class Fusing : std::uint8_t { kWhenItPays, kAlways, kNever };

struct LoopOptions {
  bool jit = true;  // the setting
  Fusing fusing = Fusing::kWhenItPays;
};

struct Execution {
  Execution(const StatementPlan& plan, MatchCache& matches) : plan(plan), matches(matches) {}

  std::vector<Type> TypesOf(std::span<const ColumnId> columns) const {
    std::vector<Type> types;
    types.reserve(columns.size());
    for (const ColumnId column : columns) types.push_back(plan.TypeOf(column));
    return types;
  }

  NodeProfile* ProfileOf(const Plan& node) const {
    return profile == nullptr ? nullptr : &(*profile)[&node];
  }

  const StatementPlan& plan;
  MatchCache& matches;

  // These stay as they are while operators exist.
  std::size_t workers = 1;
  Profile* profile = nullptr;
  FollowedRows* followed = nullptr;       // null if nothing is to be packed
  program::Routines* routines = nullptr;  // null if nothing is to be fused

  // These are set for each run.
  const State* state = nullptr;  // the world as it was before the statement
  const Timeline* timeline = nullptr;
  // ADDED, CHANGED and removed() give what is later than this; see Counters::clock.
  std::uint64_t changes_since = 0;
  std::span<const Value> parameters;
  ThreadPool* threads = nullptr;
  Partials* partials = nullptr;        // null when the result cache is not in use
  KeyHashes* key_hashes = nullptr;     // null when rows may differ from their index entries
  bool eager = false;                  // see Tuning
  CacheCounts* join_tables = nullptr;  // null unless joins are to keep theirs from run to run
  SpatialStrategy spatial_join = SpatialStrategy::kAuto;
  LoopOptions loops;
  std::vector<WrittenRows>* written = nullptr;  // receives them, if it is set
  std::uint64_t next_draw = 0;

  // Counts runs and changes of scopes; see Freshness.
  std::uint64_t clock = 0;
  std::uint64_t run_started = 0;

  // Operators that hold rows add their bytes here, so that big ones are not kept between runs.
  std::size_t held_bytes = 0;
  // Those of what the next run could use again go here instead.
  std::size_t reusable_bytes = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXECUTION_H_
