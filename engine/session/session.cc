#include "engine/session/session.h"

#include <algorithm>
#include <iterator>

#include "common/strings.h"
#include "engine/session/changes/recorder.h"
#include "planner/optimize/by_row.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/optimizer.h"

namespace entable::internal {

Session::Session(const Options& options, const Tuning& tuning, const StatementRegistry& features)
    : options_(options),
      tuning_(tuning),
      features_(features),
      store_(tuning.page_shift, [this](ComponentId id, auto rows) { checks_.Verify(id, rows); }) {
  settings_.timeout_ms = options.timeout_ms;
  settings_.threads = UsualThreads(options);
  settings_.jit = options.allow_jit;
  if (options.read_only) read_only_because_ = kOpenedReadOnly;
  if (options.memory_limit != 0) memory_->set_limit(options.memory_limit);
}

BindContext Session::Binding(std::span<const Type> parameter_types) const {
  return {catalog(), functions(), environment_, parameter_types};
}

StatementPlan Session::Finish(StatementPlan bound) const {
  ForEachStep(bound.steps, [&](Step& step) {
    step.plan = Finish(std::move(step.plan));
    std::ranges::copy(step.plan.assumed_sizes, std::back_inserter(bound.assumed_sizes));
    std::ranges::copy(step.plan.warnings, std::back_inserter(bound.warnings));
    bound.size_warnings += step.plan.size_warnings;
    if (step.by_row && !(settings_.optimizer && PlanByRow(*step.by_row, catalog(), functions())))
      step.by_row.reset();
  });
  if (settings_.optimizer)
    Optimize(bound, state(), functions(),
             {.use_indexes = tuning_.use_indexes, .eager = tuning_.eager});
  BreakDistanceTies(bound);
  PruneColumns(bound);
  return bound;
}

void Session::ShedCachesIfShort() {
  const bool is_short = memory_->used() > memory_->limit() / 2;
  if (is_short && !key_hashes_.empty()) key_hashes_.Clear();
  if (is_short) last_digest_.Forget();
  const std::size_t cached = results_.bytes();
  if (cached > 0 && (is_short || cached > memory_->limit() / 8)) results_.Clear();
}

void Session::KeepUpWithChanges() {
  if (is_in_callback()) return;
  if (recorder_ != nullptr && recorder_->has_failed()) Record(nullptr);
  last_digest_.KeepUp(state());
}

void Session::Record(std::shared_ptr<Recorder> recorder) {
  if (recorder != nullptr) subscriptions_.Add(recorder);
  const std::shared_ptr<Recorder> old = std::exchange(recorder_, std::move(recorder));
  if (old == nullptr) return;
  old->Finish();
  if (old->has_failed()) old->Raise();
}

ThreadPool* Session::threads() {
  const auto wanted = static_cast<std::size_t>(settings_.threads);
  if (wanted == 1) {
    threads_ = nullptr;
  } else if (threads_ == nullptr || threads_->workers() != wanted) {
    threads_ = std::make_unique<ThreadPool>(wanted, options_.submit_task);
  }
  return threads_.get();
}

RunOptions Session::Running() {
  return {.threads = threads(),
          .key_hashes = callback_ == Callback::kLoop ? nullptr : &key_hashes_,
          .eager = tuning_.eager,
          .reusable_bytes = memory_->used() > memory_->limit() / 2 ? 0 : memory_->limit() / 16,
          .spatial_join = settings_.spatial_join,
          .loops = {.jit = settings_.jit, .fusing = tuning_.fusing},
          .timeline = &timeline_,
          .changes_since = changes_since()};
}

std::shared_ptr<Session> Session::Fork() const {
  if (callback_ == Callback::kLoop) {
    throw Exception(
        {ErrorCode::not_allowed, "a world cannot be copied while each iterates over it"});
  }
  Options of_fork = options_;
  of_fork.read_only = false;
  of_fork.on_progress = nullptr;
  auto fork = std::make_shared<Session>(of_fork, tuning_, features_);
  fork->settings_ = settings_;
  fork->memory_->set_limit(memory_->limit());
  fork->store_.Restore(state());
  fork->timeline_ = timeline_;
  fork->last_digest_ = last_digest_;
  fork->systems_.CopyStatistics(systems_);
  fork->extensions_ = extensions_.Fork();
  if (attachment_ != nullptr) fork->attachment_ = attachment_->ForFork(*fork);
  return fork;
}

void Session::Freeze() {
  read_only_because_ = "it is a read-only snapshot";
  settings_.threads = 1;
}

void Session::RequireNoCallback() const {
  if (callback_ == Callback::kLoop) {
    Fail(ErrorCode::not_allowed, "only queries can run while each iterates over the world");
  }
  if (callback_ == Callback::kSystem) {
    Fail(ErrorCode::not_allowed, "a system runs only queries, INSERT, UPDATE and DELETE");
  }
}

void Session::RefuseWrite() const {
  Fail(ErrorCode::not_allowed, Concat("the world cannot be changed: ", read_only_because_));
}

}  // namespace entable::internal
