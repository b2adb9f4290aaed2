// Where the server's threads meet the host's: snapshots go one way, and work the other.
//
// No lock is held while SQL runs, so a slow query never holds up Sync.
#ifndef ENTABLE_TOOLS_EXPLORER_THREADED_HOST_H_
#define ENTABLE_TOOLS_EXPLORER_THREADED_HOST_H_

#include <chrono>
#include <condition_variable>
#include <future>
#include <list>
#include <mutex>

#include "tools/explorer/calls/host.h"
#include "tools/explorer/watchdog.h"

namespace entable::explorer {

class ThreadedHost final : public Host {
 public:
  ThreadedHost(const World& world, std::chrono::milliseconds time_limit)
      : watchdog_(time_limit), published_(world.snapshot()) {}

  // For the host's thread. The rest are for any.
  void Sync(World& world, std::chrono::milliseconds wait);

  World Snapshot() override;
  // Waits for the next Sync, and gives up if none comes within the time limit.
  void WithWorld(const std::function<void(World&)>& work) override;
  void Watch(World& world, std::string_view job, const std::function<void()>& work) override {
    watchdog_.Run(world, job, work);
  }
  void Cancel(std::string_view job) override { watchdog_.Cancel(job); }
  // Cancels what is running, and turns away the work that is waiting and all later work.
  void Close();

 private:
  struct Waiting {
    const std::function<void(World&)>* work;
    std::promise<std::optional<Error>> failure;
  };

  void Publish(const World& world);

  Watchdog watchdog_;
  std::mutex mutex_;
  std::condition_variable work_came_;
  World published_;
  std::list<Waiting> waiting_;
  bool closed_ = false;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_THREADED_HOST_H_
