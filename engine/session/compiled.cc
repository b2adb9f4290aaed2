#include "engine/session/compiled.h"

#include <algorithm>
#include <utility>

#include "engine/session/session.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostSpareRows = 256;

bool DrawsRandomNumbers(const StatementPlan& plan) {
  bool draws = false;
  ForEachStep(plan.steps, [&](const Step& step) {
    draws = draws || step.shuffles || DrawsRandomNumbers(step.plan);
  });
  draws |= plan.query != nullptr && IsVolatile(*plan.query);
  for (const SharedCte& cte : plan.shared_ctes) draws = draws || IsVolatile(*cte.definition);
  for (const Write& write : plan.writes) {
    draws = draws || IsVolatile(*write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) { draws = draws || IsVolatile(*expr); });
  }
  return draws;
}

// Statements that only read count their own draws, so they never affect those that write.
std::uint64_t FirstDraw(const Counters& counters, bool writes) {
  const std::uint64_t history = MixBits(MixBits(counters.seed + 1) + counters.draws);
  return writes ? history : MixBits(history + counters.read_draws + 1);
}

}  // namespace

Compiled::Compiled(Session& session, StatementPlan bound, Profile* profile)
    : plan_(session.Finish(std::move(bound))),
      runner_(plan_, session.match_counts(), profile),
      timeline_use_(plan_, session.timeline()),
      is_volatile_(DrawsRandomNumbers(plan_)) {}

ResultPtr Compiled::Run(Session& session, std::span<const Value> parameters) {
  return Compute(session, parameters, nullptr);
}

ResultPtr Compiled::RunCached(Session& session, std::span<const Value> parameters) {
  CacheClient* client = session.uses_result_cache() ? cache_client(session) : nullptr;
  if (client == nullptr) return Run(session, parameters);
  return session.results().FindOrCompute(
      *client, session.state(), parameters,
      [&](Partials* partials) { return Compute(session, parameters, partials); });
}

[[gnu::noinline]] CacheClient* Compiled::cache_client(const Session& session) {
  if (!plan_.only_reads() || plan_.carries_objects) return nullptr;
  if (!cache_client_) cache_client_.emplace(ReadSet(plan_, session.state(), matches()));
  const ReadSet& reads = cache_client_->reads();
  const bool pays = !reads.is_point_read() || session.tuning().eager;
  return reads.determines_result() && pays ? &*cache_client_ : nullptr;
}

[[gnu::noinline, gnu::flatten]] ResultPtr Compiled::Compute(Session& session,
                                                            std::span<const Value> parameters,
                                                            Partials* partials) {
  const bool writes = !plan_.only_reads();
  if (writes) session.RequireWritable();
  RunOptions options = session.Running();
  options.parameters = parameters;
  options.partials = partials;
  if (is_volatile_) options.first_draw = FirstDraw(session.state().counters(), writes);
  std::shared_ptr<ResultData> result = EmptyResult();
  result->changed = runner_.Run(session.store(), options, result->rows);
  if (is_volatile_) {
    Counters& counters = session.store().counters();
    ++(writes ? counters.draws : counters.read_draws);
  }
  if (result->rows.size <= kMostSpareRows && !plan_.carries_objects) spare_result_ = result;
  return result;
}

std::shared_ptr<ResultData> Compiled::EmptyResult() {
  if (spare_result_.use_count() == 1) {
    // Copying it synchronises with the thread that last let go of it.
    std::shared_ptr<ResultData> result = spare_result_;
    spare_result_ = nullptr;
    result->rows.Clear();
    return result;
  }
  std::vector<Column> columns;
  columns.reserve(plan_.result.size());
  for (const ResultColumn& column : plan_.result)
    columns.push_back({column.name, plan_.TypeOf(column.id)});
  auto result = std::make_shared<ResultData>(std::move(columns));
  result->warnings = plan_.warnings;
  return result;
}

}  // namespace entable::internal
