// A query or a write with its plan and its operators, for one schema and one set of parameter
// types.
#ifndef ENTABLE_ENGINE_SESSION_COMPILED_H_
#define ENTABLE_ENGINE_SESSION_COMPILED_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "engine/exec/cache/result_cache.h"
#include "engine/exec/cache/result_data.h"
#include "engine/exec/runner.h"
#include "engine/session/timeline_use.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class Session;

inline constexpr std::size_t kMostPlansOfStatement = 8;

// What every plan assumes of its session. One that was made for another may point to what has gone.
struct PlanBasis {
  std::uint64_t catalog_version = 0;
  std::uint64_t extensions_version = 0;
  bool optimized = false;

  friend bool operator==(const PlanBasis&, const PlanBasis&) = default;
};

class Compiled {
 public:
  // Optimises `bound`. With a profile, runs fill that.
  Compiled(Session& session, StatementPlan bound, Profile* profile = nullptr);
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  const StatementPlan& plan() const { return plan_; }
  const TimelineUse& timeline_use() const { return timeline_use_; }
  const Execution& execution() const { return runner_.execution(); }
  MatchCache& matches() { return runner_.matches(); }
  void DropOperators() { runner_.DropOperators(); }

  // Never null.
  ResultPtr Run(Session& session, std::span<const Value> parameters);
  // Through the result cache, if the statement can use it.
  ResultPtr RunCached(Session& session, std::span<const Value> parameters);
  // nullptr if the result is never cached.
  CacheClient* cache_client(const Session& session);

 private:
  ResultPtr Compute(Session& session, std::span<const Value> parameters, Partials* partials);
  std::shared_ptr<ResultData> EmptyResult();

  StatementPlan plan_;
  Runner runner_;
  TimelineUse timeline_use_;
  bool is_volatile_;
  std::optional<CacheClient> cache_client_;
  // The last result, if small, whose memory is used again once nobody else holds it.
  std::shared_ptr<ResultData> spare_result_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_COMPILED_H_
