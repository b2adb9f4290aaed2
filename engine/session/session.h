// All that is behind one World: its storage, settings, transactions, caches and threads.
#ifndef ENTABLE_ENGINE_SESSION_SESSION_H_
#define ENTABLE_ENGINE_SESSION_SESSION_H_

#include <memory>
#include <span>
#include <string_view>

#include "common/interrupt.h"
#include "common/memory_account.h"
#include "engine/api/world_access.h"
#include "engine/cache/result_cache.h"
#include "engine/exec/runner.h"
#include "engine/exec/thread_pool.h"
#include "engine/functions/registry.h"
#include "engine/host/extensions.h"
#include "engine/host/host_call.h"
#include "engine/session/environment.h"
#include "engine/session/plan_cache.h"
#include "engine/session/settings.h"
#include "engine/session/subscriptions.h"
#include "engine/session/transactions.h"
#include "engine/systems/scheduler.h"
#include "engine/typed/mapping.h"
#include "entable/world.h"
#include "planner/bind/binder.h"
#include "storage/store.h"
#include "storage/timeline.h"

namespace entable::internal {

class QueuedChanges;

inline constexpr std::string_view kOpenedReadOnly = "it was opened read-only";

class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(const Options& options, const Tuning& tuning);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const State& state() const { return store.state(); }
  const Catalog& catalog() const { return store.catalog(); }
  const FunctionRegistry& functions() const { return extensions.functions(); }

  PlanBasis plan_basis() const {
    return {catalog().version(), extensions.version(), settings.optimizer};
  }
  BindContext Binding(std::span<const Type> parameter_types = {}) const;
  // Makes a bound plan ready to run, as the settings say.
  StatementPlan Finish(StatementPlan bound, bool use_table_sizes = true) const;
  // What any statement runs with.
  RunOptions Running();
  // For rows that no planned statement wrote.
  void VerifyChecks(ComponentId component, std::span<const Entity> ids);
  // ADDED, CHANGED and removed() give what is later than this.
  std::uint64_t changes_since() const {
    return systems.seen().value_or(state().counters().tick_began);
  }

  // A session that starts as this one is now, with no transaction and empty caches.
  std::shared_ptr<Session> Fork() const;
  void RequireWritable() const {
    if (!read_only_because.empty()) RefuseWrite();
  }
  // For all but queries, INSERT, UPDATE and DELETE.
  void RequireNoCallback() const;
  bool is_in_callback() const { return callback != Callback::kNone || subscriptions.notifying(); }
  // If so, a call shares that statement's clock and its cancellation.
  bool is_inside_statement() const { return systems.seen() || subscriptions.notifying(); }
  void BeginCall() {
    if (!is_inside_statement()) interrupt.Reset();
  }
  void StartClock() {
    if (!is_inside_statement()) interrupt.StartClock(settings.timeout_ms);
  }
  void ReportProgress(const Progress& progress) const {
    if (options.on_progress) BlameHost("on_progress", [&] { options.on_progress(progress); });
  }
  // nullptr for one thread.
  ThreadPool* threads();

  Options options;
  const Tuning tuning;
  Settings settings;
  const MemoryAccount::Owner memory = MemoryAccount::Open();
  Extensions extensions;
  Store store;
  Timeline timeline;
  Transactions transactions{store, timeline};
  // Empty if the world may be changed.
  std::string_view read_only_because;
  Interrupt interrupt;

  CacheCounts match_counts;
  PlanCache plans;
  ResultCache results;
  Scheduler systems{*this};
  Subscriptions subscriptions{*this};

  Mappings mappings{*this};
  // The innermost that is running, of a C++ system and the callback of a loop.
  enum class Callback : std::uint8_t { kNone, kSystem, kLoop };
  Callback callback = Callback::kNone;
  // Where typed changes go while a loop runs, unless the world is read-only.
  QueuedChanges* queued_changes = nullptr;

 private:
  [[noreturn]] void RefuseWrite() const;

  mutable SessionEnvironment environment_{*this};
  std::unique_ptr<ThreadPool> threads_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SESSION_H_
