// Runs one planned statement, as often as wanted, while the schema stays what it was planned for.
//
// From the second run on its operators are kept, with their scratch memory, unless a run fails,
// holds much that the next could not use, or meets objects. The archetype matches are kept in any
// case.
#ifndef ENTABLE_ENGINE_EXEC_RUNNER_H_
#define ENTABLE_ENGINE_EXEC_RUNNER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/exec/cache/matches.h"
#include "engine/exec/execution.h"
#include "engine/exec/expr/followed_rows.h"
#include "engine/exec/program/routine.h"
#include "planner/statement_plan.h"
#include "storage/write/store.h"

namespace entable::internal {

class PageUpdate;
class Procedure;
struct Work;

struct RunOptions {
  std::span<const Value> parameters;
  ThreadPool* threads = nullptr;
  Partials* partials = nullptr;
  KeyHashes* key_hashes = nullptr;
  bool eager = false;
  CacheCounts* join_tables = nullptr;
  // The most memory that may be kept for the sake of the next run.
  std::size_t reusable_bytes = 0;
  SpatialStrategy spatial_join = SpatialStrategy::kAuto;
  LoopOptions loops = {};
  // Where the statement's random() starts.
  std::uint64_t first_draw = 0;
  const Timeline* timeline = nullptr;
  std::uint64_t changes_since = 0;
  std::vector<WrittenRows>* written = nullptr;
};

class Runner {
 public:
  // The plan must outlive this. With a profile it fills that, and uses one thread.
  Runner(const StatementPlan& plan, CacheCounts& match_counts, Profile* profile = nullptr);
  ~Runner();

  // All or nothing. Appends the result's rows, and returns how many rows the statement changed.
  std::uint64_t Run(Store& store, const RunOptions& options, Rows& result);

  // In the place of Run, for a plan that has a Footprint. Gives its update, prepared, whose other
  // steps the caller takes; or nullptr if it must run alone this time. EndSteps follows in any
  // case.
  PageUpdate* PrepareInSteps(Store& store, const RunOptions& options, Work& work);
  void EndSteps(bool keeps_operators) noexcept;
  // With the memory that they hold.
  void DropOperators() noexcept;

  const Execution& execution() const { return execution_; }
  MatchCache& matches() { return matches_; }

 private:
  class Operators;

  std::unique_ptr<Operators> Begin(const State& state, const RunOptions& options);
  std::uint64_t RunProcedure(Store& store, const RunOptions& options);

  MatchCache matches_;
  FollowedRows followed_;
  program::Routines routines_;
  Execution execution_;
  std::unique_ptr<Operators> operators_;
  CacheCounts& match_counts_;
  std::unique_ptr<Procedure> procedure_;  // in the place of operators
  bool has_run_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_RUNNER_H_
