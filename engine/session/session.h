// All that is behind one World: its storage, settings, transactions, caches and threads.
#ifndef ENTABLE_ENGINE_SESSION_SESSION_H_
#define ENTABLE_ENGINE_SESSION_SESSION_H_

#include <memory>
#include <span>

#include "common/interrupt.h"
#include "engine/api/world_access.h"
#include "engine/cache/result_cache.h"
#include "engine/exec/runner.h"
#include "engine/exec/thread_pool.h"
#include "engine/functions/registry.h"
#include "engine/session/environment.h"
#include "engine/session/plan_cache.h"
#include "engine/session/settings.h"
#include "engine/session/transactions.h"
#include "entable/world.h"
#include "planner/bind/binder.h"
#include "storage/store.h"

namespace entable::internal {

class Session {
 public:
  Session(const Options& options, const Tuning& tuning)
      : options(options), tuning(tuning), store(tuning.page_shift) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const State& state() const { return store.state(); }
  const Catalog& catalog() const { return store.catalog(); }
  const FunctionRegistry& functions() const { return *functions_; }

  BindContext Binding(std::span<const Type> parameter_types = {});
  // Makes a bound plan ready to run, as the settings say.
  StatementPlan Finish(StatementPlan bound) const;
  void ReportProgress(const Progress& progress) const {
    if (options.on_progress) options.on_progress(progress);
  }
  // nullptr for one thread.
  ThreadPool* threads();

  const Options options;
  const Tuning tuning;
  Settings settings;
  Store store;
  Transactions transactions{store};
  Interrupt interrupt;

  CacheCounts match_counts;
  PlanCache plans;
  ResultCache results;

 private:
  const FunctionRegistry* functions_ = &FunctionRegistry::Builtin();
  SessionEnvironment environment_{*this};
  std::unique_ptr<ThreadPool> threads_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SESSION_H_
