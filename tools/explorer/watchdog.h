// Runs SQL under a time limit that the SQL cannot change, by cancelling it from another thread.
// Any thread may call.
#ifndef ENTABLE_TOOLS_EXPLORER_WATCHDOG_H_
#define ENTABLE_TOOLS_EXPLORER_WATCHDOG_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string_view>
#include <thread>

#include "entable/world.h"

namespace entable::explorer {

class Watchdog {
 public:
  explicit Watchdog(std::chrono::milliseconds limit) : limit_(limit) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  std::chrono::milliseconds limit() const { return limit_; }

  // Calls `work` on this thread. If that throws for being cancelled at the limit, it is a timeout.
  void Run(World& world, std::string_view job, const std::function<void()>& work);
  void Cancel(std::string_view name);
  // Cancels every job, present and future.
  void CancelAll();

 private:
  using Clock = std::chrono::steady_clock;
  struct Running {
    World* world;
    std::string_view name;
    Clock::time_point deadline;
  };
  class Watch;

  void Patrol();

  const std::chrono::milliseconds limit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Running> running_;
  bool cancels_all_ = false;
  bool ending_ = false;
  std::thread thread_{[this] { Patrol(); }};
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_WATCHDOG_H_
