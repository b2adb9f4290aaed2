// Runs SQL under a time limit that the SQL cannot change, by cancelling it from another thread.
// Any thread may call.
#ifndef ENTABLE_TOOLS_EXPLORER_WATCHDOG_H_
#define ENTABLE_TOOLS_EXPLORER_WATCHDOG_H_

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "entable/world.h"

namespace entable::explorer {

using Clock = std::chrono::steady_clock;

struct Job {
  std::string name;  // to cancel it by; may be empty
  std::string sql;
  bool is_single_statement = false;  // whether more than one is an error
};

struct Answer {
  QueryResult result;
  Clock::duration time{};
  std::vector<std::string> warnings = {};
};

class Watchdog {
 public:
  explicit Watchdog(std::chrono::milliseconds limit) : limit_(limit) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  std::chrono::milliseconds limit() const { return limit_; }

  // Runs the job on this thread.
  Result<Answer> Run(World& world, const Job& job);
  void Cancel(std::string_view name);
  // Cancels every job, present and future.
  void CancelAll();

 private:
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
