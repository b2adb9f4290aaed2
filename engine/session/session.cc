#include "engine/session/session.h"

#include "common/strings.h"
#include "engine/exec/write/check_verifier.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/optimizer.h"

namespace entable::internal {

Session::Session(const Options& options, const Tuning& tuning)
    : options(options),
      tuning(tuning),
      store(tuning.page_shift, [this](ComponentId id, auto rows) { VerifyChecks(id, rows); }) {
  settings.timeout_ms = options.timeout_ms;
  settings.threads = UsualThreads(options);
  if (options.read_only) read_only_because = kOpenedReadOnly;
  if (options.memory_limit != 0) memory->set_limit(options.memory_limit);
}

BindContext Session::Binding(std::span<const Type> parameter_types) const {
  return {catalog(), functions(), environment_, parameter_types};
}

StatementPlan Session::Finish(StatementPlan bound, bool use_table_sizes) const {
  if (settings.optimizer)
    Optimize(bound, state(), functions(),
             {.use_indexes = tuning.use_indexes, .use_table_sizes = use_table_sizes});
  BreakDistanceTies(bound);
  PruneColumns(bound);
  return bound;
}

void Session::VerifyChecks(ComponentId component, std::span<const Entity> ids) {
  // A typed call has no scope, by which a host's function knows its world.
  const bool is_typed_call = InterruptScope::current() != &interrupt;
  if (is_typed_call) BeginCall();
  const InterruptScope interruptible(&interrupt);
  StatementPlan plan;
  const std::vector<Check> checks = BindChecks(Binding(), catalog().component(component), plan);
  MatchCache matches(match_counts);
  Execution execution(plan, matches);
  execution.state = &state();
  execution.run_started = ++execution.clock;
  const Scope scope(execution);
  for (const Check& check : checks) CheckVerifier(check, scope).Verify(state(), ids);
}

ThreadPool* Session::threads() {
  const auto wanted = static_cast<std::size_t>(settings.threads);
  if (wanted == 1) {
    threads_ = nullptr;
  } else if (threads_ == nullptr || threads_->workers() != wanted) {
    threads_ = std::make_unique<ThreadPool>(wanted, options.submit_task);
  }
  return threads_.get();
}

RunOptions Session::Running() {
  return {.threads = threads(),
          .eager = tuning.eager,
          .spatial_join = settings.spatial_join,
          .timeline = &timeline,
          .changes_since = changes_since()};
}

std::shared_ptr<Session> Session::Fork() const {
  if (callback == Callback::kLoop) {
    throw Exception(
        {ErrorCode::not_allowed, "a world cannot be copied while each iterates over it"});
  }
  Options of_fork = options;
  of_fork.read_only = false;
  of_fork.on_progress = nullptr;
  auto fork = std::make_shared<Session>(of_fork, tuning);
  fork->settings = settings;
  fork->memory->set_limit(memory->limit());
  fork->store.Restore(state());
  fork->timeline = timeline;
  fork->systems.CopyStatistics(systems);
  fork->extensions = extensions.Fork();
  return fork;
}

void Session::RequireNoCallback() const {
  if (callback == Callback::kLoop) {
    Fail(ErrorCode::not_allowed, "only queries can run while each iterates over the world");
  }
  if (callback == Callback::kSystem) {
    Fail(ErrorCode::not_allowed, "a system runs only queries, INSERT, UPDATE and DELETE");
  }
}

void Session::RefuseWrite() const {
  Fail(ErrorCode::not_allowed, Concat("the world cannot be changed: ", read_only_because));
}

}  // namespace entable::internal
