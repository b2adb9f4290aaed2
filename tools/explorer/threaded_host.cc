#include "tools/explorer/threaded_host.h"

#include <new>
#include <utility>
#include <vector>

#include "entable/detail/file_ban.h"

namespace entable::explorer {
namespace {

Error Stopping() { return {ErrorCode::cancelled, "the explorer is stopping"}; }

std::optional<Error> FailureOf(const std::function<void(World&)>& work, World& world) {
  try {
    work(world);
    return std::nullopt;
  } catch (const Exception& failure) {
    return failure.error();
  } catch (const std::bad_alloc&) {
    return Error{ErrorCode::out_of_memory, "out of memory"};
  }
}

}  // namespace

void ThreadedHost::Sync(World& world, std::chrono::milliseconds wait) {
  std::list<Waiting> taken;
  {
    std::unique_lock lock(mutex_);
    if (wait.count() > 0) work_came_.wait_for(lock, wait, [this] { return !waiting_.empty(); });
    taken.swap(waiting_);
  }
  std::vector<std::optional<Error>> failures;
  for (const Waiting& each : taken) failures.push_back(FailureOf(*each.work, world));
  // Whoever hears that a write is done must find it in the snapshot.
  Publish(world);
  auto failure = failures.begin();
  for (Waiting& each : taken) each.failure.set_value(std::move(*failure++));
}

World ThreadedHost::Snapshot() {
  const std::scoped_lock lock(mutex_);
  published_.run_script("").value();  // fails if the host's world had been moved from
  const internal::FileBan ban(published_);
  return published_.snapshot();
}

void ThreadedHost::WithWorld(const std::function<void(World&)>& work) {
  std::unique_lock lock(mutex_);
  if (closed_) throw Exception(Stopping());
  auto failure = waiting_.emplace_back(Waiting{&work}).failure.get_future();
  lock.unlock();
  work_came_.notify_one();

  if (failure.wait_for(watchdog_.limit()) == std::future_status::timeout) {
    lock.lock();
    if (waiting_.remove_if([&](const Waiting& each) { return each.work == &work; }) != 0) {
      throw Exception({ErrorCode::timeout, "the host did not take the statement, so it has not run",
                       "a host runs writes when it calls Explorer::sync"});
    }
    lock.unlock();
  }
  if (std::optional<Error> error = failure.get()) throw Exception(std::move(*error));
}

void ThreadedHost::Close() {
  watchdog_.CancelAll();
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (Waiting& each : waiting_) each.failure.set_value(Stopping());
  waiting_.clear();
}

void ThreadedHost::Publish(const World& world) {
  World snapshot = world.snapshot();
  const std::scoped_lock lock(mutex_);
  std::swap(published_, snapshot);
}

}  // namespace entable::explorer
