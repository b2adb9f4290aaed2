#include "engine/session/systems/scheduler.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/cell.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/systems/host_system.h"
#include "engine/session/systems/system_sql.h"

namespace entable::internal {
namespace {

constexpr std::string_view kHostHasNoPlan = "A function of the host's, which has no plan";

// The same in every build and process.
std::uint64_t HashSystemName(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char byte : FoldCase(name))
    hash = MixBits(hash + static_cast<unsigned char>(byte) + 1);
  return hash;
}

std::uint64_t RandomStream(const Counters& counters, std::uint64_t name_hash, std::uint64_t turn) {
  const std::uint64_t system = MixBits(MixBits(counters.seed + 1) + name_hash);
  return MixBits(MixBits(system + static_cast<std::uint64_t>(counters.tick)) + turn);
}

SystemState AsOfTick(const SystemState& state, std::int64_t tick) {
  return state.tick == tick ? state : SystemState{state.seen, tick, 0};
}

bool IsInterruption(const Failure& failure) {
  return failure.code == ErrorCode::cancelled || failure.code == ErrorCode::timeout;
}

}  // namespace

std::uint64_t Scheduler::Tick(const SystemReport& report) {
  report_ = report;
  Refresh();
  interruption_.reset();
  must_finish_ = !session_.transactions().active() && session_.timeline().history() == 0;
  if (must_finish_) return RunSystemsWithoutUndo();
  return Atomically(session_.store(), [&] {
    const std::uint64_t changed = RunSystems();
    session_.timeline().KeepTick(session_.state());
    return changed;
  });
}

std::uint64_t Scheduler::Run(const System& system, const SystemReport& report) {
  report_ = report;
  interruption_.reset();
  must_finish_ = false;
  Entry& entry = EntryOf(system);
  if (entry.body.size() == 1) return TakeTurn(entry);
  return Atomically(session_.store(), [&] { return TakeTurn(entry); });
}

void Scheduler::Explain(const System& system, const SystemReport& report) {
  const Entry& entry = EntryOf(system);
  if (entry.condition) entry.condition->Explain(session_, report);
  if (system.host != nullptr) report.plans->push_back({.text = std::string(kHostHasNoPlan)});
  for (const SystemStatement& statement : entry.body) statement.Explain(session_, report);
}

Scheduler::Entry& Scheduler::EntryOf(const System& system) {
  Refresh();
  return *std::ranges::find(entries_, system.id, [](const Entry& each) { return each.system.id; });
}

std::shared_ptr<ResultData> Scheduler::EmptyResult() {
  if (last_result_.use_count() != 1) last_result_ = std::make_shared<ResultData>();
  // Copying it synchronises with the thread that last let go of it.
  std::shared_ptr<ResultData> result = last_result_;
  result->changed = 0;
  result->warnings.clear();
  return result;
}

SystemStatistics Scheduler::StatisticsOf(std::string_view name) const {
  const auto found = statistics_.find(FoldCase(name));
  return found == statistics_.end() ? SystemStatistics() : found->second;
}

void Scheduler::ResetStatistics(std::string_view name) {
  catalog_version_.reset();
  statistics_.erase(FoldCase(name));
}

void Scheduler::Refresh() {
  const Catalog& catalog = session_.catalog();
  if (catalog_version_ == catalog.version() && optimized_ == session_.settings().optimizer) return;
  catalog_version_.reset();
  entries_.clear();
  for (const System* system : catalog.systems()) {
    Entry entry{*system, HashSystemName(system->name), &statistics_[FoldCase(system->name)]};
    if (!system->when_sql.empty()) entry.condition.emplace(ConditionQuery(*system));
    for (const std::string& sql : system->body_sql) entry.body.emplace_back(sql);
    entries_.push_back(std::move(entry));
  }
  FindLossReaders();
  catalog_version_ = catalog.version();
  optimized_ = session_.settings().optimizer;
}

void Scheduler::FindLossReaders() {
  loss_readers_.clear();
  const std::span<const ComponentId> tracked = session_.state().tracked_components();
  for (const Entry& entry : entries_) {
    if (tracked.empty() || !entry.system.enabled) continue;
    Dependencies used;
    BindContext context = session_.Binding();
    context.dependencies = &used;
    // What a host's function reads is unknown, as is what SQL that no longer binds would.
    bool known = entry.system.host == nullptr;
    try {
      BindSystem(context, entry.system);
    } catch (const Failure&) {
      CheckInterrupt();
      known = false;
    }
    if (!known) used.removals.insert(tracked.begin(), tracked.end());
    for (const ComponentId component : used.removals)
      loss_readers_.push_back({component, entry.system.id});
  }
  std::ranges::sort(loss_readers_, {}, &LossReader::component);
}

void Scheduler::BeginTick() {
  Store& store = session_.store();
  const std::uint64_t now = store.CatchUp();
  store.counters().tick_began = now;
  auto reader = loss_readers_.begin();
  for (const ComponentId component : store.state().tracked_components()) {
    std::uint64_t seen_by_all = now;
    for (; reader != loss_readers_.end() && reader->component == component; ++reader) {
      seen_by_all = std::min(seen_by_all, store.state().system_state(reader->system).seen);
    }
    store.ForgetLosses(component, seen_by_all);
  }
}

std::uint64_t Scheduler::RunSystemsWithoutUndo() {
  try {
    return RunSystems();
  } catch (Failure& failure) {
    if (IsInterruption(failure)) throw;
    failure.hint += Concat(
        failure.hint.empty() ? "" : "; ",
        "what the tick did before it stays, unless it runs in a transaction or with history on");
    throw;
  }
}

std::uint64_t Scheduler::RunSystems() {
  BeginTick();
  const std::int64_t tick = session_.state().counters().tick;
  due_.clear();
  for (Entry& entry : entries_) {
    if (entry.system.enabled && tick % entry.system.every == 0) due_.push_back(&entry);
  }
  std::uint64_t changed = 0;
  for (std::size_t next = 0; next < due_.size();) {
    const std::size_t together = TakeTurnsTogether(std::span(due_).subspan(next), changed);
    next += together;
    if (together == 0) changed += TakeTurn(*due_[next++]);
  }
  ++session_.store().counters().tick;
  return changed;
}

std::size_t Scheduler::TakeTurnsTogether(std::span<Entry* const> due, std::uint64_t& changed) {
  // One thread gains only where the world is too large for the cache.
  constexpr std::size_t kFewEntities = 32'768;
  const bool may_gain = session_.settings().threads > 1 || session_.tuning().eager ||
                        session_.state().entity_count() > kFewEntities;
  if (!may_gain || interruption_) return 0;
  Store& store = session_.store();
  group_.Clear();
  for (Entry* entry : due) {
    if (entry->condition || entry->body.size() != 1 || !entry->body[0].Join(session_, group_))
      break;
    store.system_state(entry->system.id);  // so that storing it later needs no memory
  }
  if (group_.size() < 2) return 0;

  const auto started = std::chrono::steady_clock::now();
  const std::span<const UpdateGroup::Member> done = group_.Run(store, session_.Running());
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - started;
  double cost = 0;
  for (const UpdateGroup::Member& member : done) cost += static_cast<double>(member.work.cost + 1);
  for (std::size_t i = 0; i < done.size(); ++i) {
    SystemState& state = store.system_state(due[i]->system.id);
    state = AsOfTick(state, store.counters().tick);
    ++state.turns;
    state.seen = store.CatchUp();
    SystemStatistics& statistics = *due[i]->statistics;
    ++statistics.runs;
    statistics.rows += done[i].changed;
    statistics.time += std::chrono::ceil<std::chrono::nanoseconds>(
        time * static_cast<double>(done[i].work.cost + 1) / cost);
    changed += done[i].changed;
  }
  return done.size();
}

std::uint64_t Scheduler::TakeTurn(Entry& entry) {
  Store& store = session_.store();
  const System& system = entry.system;
  const Counters counters = store.counters();
  // Asking for it now means that storing it later needs no memory.
  SystemState state = AsOfTick(store.system_state(system.id), counters.tick);
  const std::uint64_t stream = RandomStream(counters, entry.name_hash, state.turns++);

  // No losses are kept for a system that is disabled.
  seen_ = system.enabled ? state.seen : std::max(state.seen, counters.tick_began);
  const auto started = std::chrono::steady_clock::now();
  const absl::Cleanup finish = [&] {
    seen_.reset();
    entry.statistics->time += std::chrono::steady_clock::now() - started;
  };
  try {
    std::uint64_t changed = 0;
    if (!entry.condition || RunStatement(*entry.condition, stream).returned != 0) {
      changed = RunBody(entry, stream);
      state.seen = store.CatchUp();
    }
    store.system_state(system.id) = state;
    return changed;
  } catch (const Failure& failure) {
    Fail(failure.code,
         Concat("system ", system.name, " failed at tick ", counters.tick, ": ", failure.message),
         {}, failure.hint);
  }
}

std::uint64_t Scheduler::RunBody(Entry& entry, std::uint64_t stream) {
  if (entry.system.host != nullptr) {
    if (report_.plans != nullptr) report_.plans->push_back({.text = std::string(kHostHasNoPlan)});
    entry.system.host->Run(session_);
  }
  std::uint64_t changed = 0;
  for (SystemStatement& statement : entry.body) {
    stream = MixBits(stream + 1);
    const SystemStatement::Counts counts = RunStatement(statement, stream);
    changed += counts.changed;
    entry.statistics->rows += std::max(counts.changed, counts.returned);
  }
  ++entry.statistics->runs;
  return changed;
}

SystemStatement::Counts Scheduler::RunStatement(SystemStatement& statement,
                                                std::uint64_t first_draw) {
  if (interruption_) return RunWithGrace(statement, first_draw);
  try {
    return statement.Run(session_, first_draw, report_);
  } catch (Failure& failure) {
    if (failure.hint.empty())
      failure.hint = Concat("the statement is ", Abbreviate(statement.sql(), 200));
    if (!must_finish_ || !IsInterruption(failure)) throw;
    interruption_ = failure;
  }
  // The statement was undone, so it can start again.
  constexpr std::int64_t kGraceMilliseconds = 1000;
  grace_.StartClock(kGraceMilliseconds);
  return RunWithGrace(statement, first_draw);
}

SystemStatement::Counts Scheduler::RunWithGrace(SystemStatement& statement,
                                                std::uint64_t first_draw) {
  const InterruptScope scope(&grace_);
  try {
    return statement.Run(session_, first_draw, report_);
  } catch (const Failure& failure) {
    if (!IsInterruption(failure)) throw;
    Fail(interruption_->code, interruption_->message, {},
         "the tick would not end, so it was left half done; with SET history = 1 it is undone");
  }
}

}  // namespace entable::internal
