// Runs a world's systems: TICK and RUN. Holds their plans and their statistics; all that decides a
// run is in the State.
//
// A tick takes a checkpoint only in a transaction or with history on. Without one it cannot be
// undone, so a cancellation or a timeout lets it finish, unless that takes over a second more.
//
// With threads, systems that follow one another and do not conflict run as an UpdateGroup.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_SCHEDULER_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_SCHEDULER_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/interrupt.h"
#include "engine/exec/cache/result_data.h"
#include "engine/session/systems/system_statement.h"
#include "engine/session/systems/update_group.h"
#include "storage/schema/schema.h"

namespace entable::internal {

class Session;

struct SystemStatistics {
  std::uint64_t runs = 0;
  // Those that its statements changed, or returned if they only read.
  std::uint64_t rows = 0;
  std::chrono::nanoseconds time{};
};

class Scheduler {
 public:
  struct Counts {
    CacheCounts plans;
    CacheCounts join_tables;
  };

  explicit Scheduler(Session& session) : session_(session) {}

  // These return how many rows were changed. RUN is atomic, and heeds WHEN but not EVERY or
  // DISABLE.
  std::uint64_t Tick(const SystemReport& report);
  std::uint64_t Run(const System& system, const SystemReport& report);
  // Reports the plans that its statements would have now.
  void Explain(const System& system, const SystemReport& report);
  // For such a statement to fill. Its memory is used again once nobody else holds it.
  std::shared_ptr<ResultData> EmptyResult();

  // While a system runs, the time up to which it has seen changes.
  std::optional<std::uint64_t> seen() const { return seen_; }

  Counts& counts() { return counts_; }
  SystemStatistics StatisticsOf(std::string_view name) const;
  void ResetStatistics(std::string_view name);
  // For a scheduler that has not run yet.
  void CopyStatistics(const Scheduler& other) { statistics_ = other.statistics_; }

 private:
  struct Entry {
    System system;
    std::uint64_t name_hash;
    SystemStatistics* statistics;
    std::optional<SystemStatement> condition;
    std::vector<SystemStatement> body;
  };
  // An enabled system that reads removed(component).
  struct LossReader {
    ComponentId component;
    SystemId system;
  };

  // Brings the entries up to date with the catalogue.
  void Refresh();
  Entry& EntryOf(const System& system);
  void FindLossReaders();
  void BeginTick();
  std::uint64_t RunSystems();
  std::uint64_t RunSystemsWithoutUndo();
  // Runs as many of the first of `due` as can run together, and returns how many: perhaps none.
  std::size_t TakeTurnsTogether(std::span<Entry* const> due, std::uint64_t& changed);
  std::uint64_t TakeTurn(Entry& entry);
  std::uint64_t RunBody(Entry& entry, std::uint64_t stream);
  SystemStatement::Counts RunStatement(SystemStatement& statement, std::uint64_t first_draw);
  SystemStatement::Counts RunWithGrace(SystemStatement& statement, std::uint64_t first_draw);

  Session& session_;
  std::map<std::string, SystemStatistics> statistics_;  // by name in lower case

  // What the entries were made for.
  std::optional<std::uint64_t> catalog_version_;
  bool optimized_ = false;
  std::vector<Entry> entries_;
  std::vector<LossReader> loss_readers_;

  Counts counts_;
  SystemReport report_{};  // of the running statement
  std::shared_ptr<ResultData> last_result_;
  std::vector<Entry*> due_;  // in this tick
  UpdateGroup group_;
  std::optional<std::uint64_t> seen_;
  // Whether the running tick has no checkpoint; why it should have stopped; and its extra time.
  bool must_finish_ = false;
  std::optional<Failure> interruption_;
  Interrupt grace_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_SCHEDULER_H_
