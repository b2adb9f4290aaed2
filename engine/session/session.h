// All that is behind one World: its storage, settings, transactions, caches and threads.
#ifndef ENTABLE_ENGINE_SESSION_SESSION_H_
#define ENTABLE_ENGINE_SESSION_SESSION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "common/interrupt.h"
#include "common/memory_account.h"
#include "engine/exec/cache/key_hash.h"
#include "engine/exec/cache/result_cache.h"
#include "engine/exec/host/host_call.h"
#include "engine/exec/runner.h"
#include "engine/exec/thread_pool.h"
#include "engine/functions/registry.h"
#include "engine/session/changes/last_digest.h"
#include "engine/session/environment.h"
#include "engine/session/extensions.h"
#include "engine/session/plan_cache.h"
#include "engine/session/settings.h"
#include "engine/session/statements/registry.h"
#include "engine/session/stored_checks.h"
#include "engine/session/subscriptions.h"
#include "engine/session/systems/scheduler.h"
#include "engine/session/transactions.h"
#include "engine/session/tuning.h"
#include "entable/world.h"
#include "planner/bind/binder.h"
#include "storage/state/timeline.h"
#include "storage/write/store.h"

namespace entable::internal {

class Recorder;

inline constexpr std::string_view kOpenedReadOnly = "it was opened read-only";

// Bytes that SQL may read as a table, by the name of a file.
struct LentFile {
  std::string_view name;
  std::string_view bytes;
};

class Session : public std::enable_shared_from_this<Session> {
 public:
  // What a layer above keeps for each world.
  class Attachment {
   public:
    virtual ~Attachment() = default;
    virtual std::unique_ptr<Attachment> ForFork(Session& fork) const = 0;
  };

  // The host's code that the world is waiting for: a C++ system, or the body of a loop.
  enum class Callback : std::uint8_t { kNone, kSystem, kLoop };
  class CallbackScope {
   public:
    CallbackScope(Session& session, Callback callback)
        : session_(session), outer_(std::exchange(session.callback_, callback)) {}
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope() { session_.callback_ = outer_; }

   private:
    Session& session_;
    Callback outer_;
  };

  // Refuses writes for that reason while it exists, or allows them for an empty one.
  class ReadOnlyScope {
   public:
    ReadOnlyScope(Session& session, std::string_view because)
        : session_(session), outer_(std::exchange(session.read_only_because_, because)) {}
    ReadOnlyScope(const ReadOnlyScope&) = delete;
    ReadOnlyScope& operator=(const ReadOnlyScope&) = delete;
    ~ReadOnlyScope() { session_.read_only_because_ = outer_; }

   private:
    Session& session_;
    std::string_view outer_;
  };

  // `features` must outlive this and its forks.
  Session(const Options& options, const Tuning& tuning, const StatementRegistry& features);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // A session that starts as this one is now, with no transaction and empty caches.
  std::shared_ptr<Session> Fork() const;
  // Makes a fork a read-only snapshot.
  void Freeze();

  // How it is set up.
  const Options& options() const { return options_; }
  const Tuning& tuning() const { return tuning_; }
  const StatementRegistry& features() const { return features_; }
  const Settings& settings() const { return settings_; }
  Settings& mutable_settings() { return settings_; }
  // Returns whether they were.
  bool AllowFiles(bool allow) { return std::exchange(options_.allow_files, allow); }
  // Whether files are banned only for now, so that SQL which is stored meanwhile may yet reach
  // them.
  bool files_return() const { return files_return_; }
  bool NoteFilesReturn(bool files_return) { return std::exchange(files_return_, files_return); }
  const std::optional<LentFile>& lent_file() const { return lent_file_; }
  void Lend(std::optional<LentFile> file) { lent_file_ = file; }
  void OnProgress(std::function<void(const Progress&)> tell) {
    options_.on_progress = std::move(tell);
  }

  // The world.
  const State& state() const { return store_.state(); }
  const Catalog& catalog() const { return store_.catalog(); }
  Store& store() { return store_; }
  const Timeline& timeline() const { return timeline_; }
  Timeline& timeline() { return timeline_; }
  const Transactions& transactions() const { return transactions_; }
  Transactions& transactions() { return transactions_; }

  // Its services.
  MemoryAccount& memory() const { return *memory_; }
  const Interrupt& interrupt() const { return interrupt_; }
  Interrupt& interrupt() { return interrupt_; }
  const Extensions& extensions() const { return extensions_; }
  Extensions& extensions() { return extensions_; }
  const FunctionRegistry& functions() const { return extensions_.functions(); }
  const CacheCounts& match_counts() const { return match_counts_; }
  CacheCounts& match_counts() { return match_counts_; }
  const PlanCache& plans() const { return plans_; }
  PlanCache& plans() { return plans_; }
  const ResultCache& results() const { return results_; }
  ResultCache& results() { return results_; }
  StoredChecks& checks() { return checks_; }
  const Scheduler& systems() const { return systems_; }
  Scheduler& systems() { return systems_; }
  const Subscriptions& subscriptions() const { return subscriptions_; }
  Subscriptions& subscriptions() { return subscriptions_; }
  const LastDigest& last_digest() const { return last_digest_; }
  LastDigest& last_digest() { return last_digest_; }
  // nullptr ends the recording. Either way it fails as the one before did.
  void Record(std::shared_ptr<Recorder> recorder);
  // nullptr for one thread.
  ThreadPool* threads();
  Attachment* attachment() const { return attachment_.get(); }
  void Attach(std::unique_ptr<Attachment> attachment) { attachment_ = std::move(attachment); }
  // The part of it that the shortest calls need, one load nearer.
  std::vector<RecentEdge>& attached_edges() { return attached_edges_; }

  // Planning and running.
  PlanBasis plan_basis() const {
    return {catalog().version(), extensions_.version(), settings_.optimizer};
  }
  BindContext Binding(std::span<const Type> parameter_types = {}) const;
  // Makes a bound plan ready to run, as the settings say.
  StatementPlan Finish(StatementPlan bound) const;
  // What any statement runs with.
  RunOptions Running();
  // What is only cached must not be why a statement runs out of memory.
  void ShedCachesIfShort();
  // For the start of a statement or a tick. A recording that has failed fails it, once.
  void KeepUpWithChanges();
  // ADDED, CHANGED and removed() give what is later than this.
  std::uint64_t changes_since() const {
    return systems_.seen().value_or(state().counters().tick_began);
  }
  // Not in a system, nor in a loop, whose pages change without taking new versions.
  bool uses_result_cache() const {
    return settings_.result_cache && !systems_.seen() && callback_ != Callback::kLoop;
  }

  // What may be called now.
  // Empty if the world may be changed.
  std::string_view read_only_because() const { return read_only_because_; }
  void RequireWritable() const {
    if (!read_only_because_.empty()) RefuseWrite();
  }
  // For all but queries, INSERT, UPDATE and DELETE.
  void RequireNoCallback() const;
  bool is_in_callback() const { return callback_ != Callback::kNone || subscriptions_.notifying(); }
  // If so, a call shares that statement's clock and its cancellation.
  bool is_inside_statement() const { return systems_.seen() || subscriptions_.notifying(); }
  void BeginCall() {
    if (!is_inside_statement()) interrupt_.Reset();
  }
  void StartClock() {
    if (!is_inside_statement()) interrupt_.StartClock(settings_.timeout_ms);
  }
  void ReportProgress(const Progress& progress) const {
    if (options_.on_progress) BlameHost("on_progress", [&] { options_.on_progress(progress); });
  }

 private:
  [[noreturn]] void RefuseWrite() const;

  Options options_;
  const Tuning tuning_;
  const StatementRegistry& features_;
  Settings settings_;
  bool files_return_ = false;
  std::optional<LentFile> lent_file_;
  const MemoryAccount::Owner memory_ = MemoryAccount::Open();
  Extensions extensions_;
  Store store_;
  Timeline timeline_;
  Transactions transactions_{store_, timeline_};
  std::string_view read_only_because_;
  Callback callback_ = Callback::kNone;
  Interrupt interrupt_;

  CacheCounts match_counts_;
  PlanCache plans_;
  ResultCache results_;
  KeyHashes key_hashes_;
  StoredChecks checks_{*this};
  Scheduler systems_{*this};
  Subscriptions subscriptions_{*this};
  LastDigest last_digest_;
  std::shared_ptr<Recorder> recorder_;
  std::unique_ptr<Attachment> attachment_;
  std::vector<RecentEdge> attached_edges_;

  mutable SessionEnvironment environment_{*this};
  std::unique_ptr<ThreadPool> threads_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SESSION_H_
