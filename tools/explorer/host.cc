#include "tools/explorer/host.h"

#include <utility>
#include <vector>

#include "entable/detail/file_ban.h"

namespace entable::explorer {
namespace {

Error Stopping() { return {ErrorCode::cancelled, "the explorer is stopping"}; }

}  // namespace

Host::Host(const World& world, Watchdog& watchdog)
    : watchdog_(watchdog), published_(world.snapshot()) {}

void Host::Sync(World& world, std::chrono::milliseconds wait) {
  std::list<Waiting> taken;
  {
    std::unique_lock lock(mutex_);
    if (wait.count() > 0) job_came_.wait_for(lock, wait, [this] { return !waiting_.empty(); });
    taken.swap(waiting_);
  }
  std::vector<Result<Answer>> answers;
  for (const Waiting& each : taken) answers.push_back(RunConfined(world, *each.job));
  // Whoever hears that a write is done must find it in the snapshot.
  Publish(world);
  auto answer = answers.begin();
  for (Waiting& each : taken) each.answer.set_value(std::move(*answer++));
}

World Host::Snapshot() {
  const std::scoped_lock lock(mutex_);
  published_.run_script("").value();  // fails if the host's world had been moved from
  const internal::FileBan ban(published_);
  return published_.snapshot();
}

World Host::Fork() { return Snapshot().fork(); }

Result<Answer> Host::RunInWorld(const Job& job) {
  std::unique_lock lock(mutex_);
  if (closed_) return Stopping();
  std::future<Result<Answer>> answer = waiting_.emplace_back(Waiting{&job}).answer.get_future();
  lock.unlock();
  job_came_.notify_one();

  if (answer.wait_for(watchdog_.limit()) == std::future_status::timeout) {
    lock.lock();
    if (waiting_.remove_if([&](const Waiting& each) { return each.job == &job; }) != 0) {
      return Error{ErrorCode::timeout, "the host did not take the statement, so it has not run",
                   "a host runs writes when it calls Explorer::sync"};
    }
    lock.unlock();
  }
  return answer.get();
}

void Host::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (Waiting& each : waiting_) each.answer.set_value(Stopping());
  waiting_.clear();
}

// A job may neither end a transaction of the host's, nor leave the host inside one of its own.
Result<Answer> Host::RunConfined(World& world, const Job& job) {
  // BEGIN warns inside a transaction, and ROLLBACK outside one.
  const Result<QueryResult> probe = world.query("BEGIN");
  if (!probe) {
    return Error{probe.error().code, "the host cannot run it now: " + probe.error().message};
  }
  if (!probe->warnings().empty()) {
    return Error{ErrorCode::transaction, "the host cannot run it now: it has a transaction open"};
  }
  if (const Result<QueryResult> ended = world.query("COMMIT"); !ended) return ended.error();
  const internal::FileBan ban(world);
  Result<Answer> answer = watchdog_.Run(world, job);
  const Result<QueryResult> undone = world.query("ROLLBACK");
  if (undone && undone->warnings().empty() && answer) {
    answer->warnings.emplace_back(
        "the transaction was left open, and has been rolled back; run BEGIN and COMMIT together");
  }
  return answer;
}

void Host::Publish(const World& world) {
  World snapshot = world.snapshot();
  const std::scoped_lock lock(mutex_);
  std::swap(published_, snapshot);
}

}  // namespace entable::explorer
