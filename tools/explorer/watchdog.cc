#include "tools/explorer/watchdog.h"

#include <utility>

namespace entable::explorer {
namespace {

constexpr std::chrono::milliseconds kPatrolInterval{10};

}  // namespace

class Watchdog::Watch {
 public:
  Watch(Watchdog& watchdog, const Running& running) : watchdog_(watchdog) {
    const std::scoped_lock lock(watchdog.mutex_);
    entry_ = watchdog.running_.insert(watchdog.running_.end(), running);
    watchdog.changed_.notify_one();
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    const std::scoped_lock lock(watchdog_.mutex_);
    watchdog_.running_.erase(entry_);
  }

 private:
  Watchdog& watchdog_;
  std::list<Running>::iterator entry_;
};

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Watchdog::Run(World& world, std::string_view job, const std::function<void()>& work) {
  const Clock::time_point deadline = Clock::now() + limit_;
  const Watch watch(*this, {&world, job, deadline});
  try {
    work();
  } catch (const Exception& failure) {
    if (failure.error().code != ErrorCode::cancelled || Clock::now() < deadline) throw;
    throw Exception({ErrorCode::timeout, "the statement ran past the explorer's limit of " +
                                             std::to_string(limit_.count()) + " ms"});
  }
}

void Watchdog::Cancel(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  for (Running& running : running_) {
    if (!name.empty() && running.name == name) running.deadline = Clock::now();
  }
}

void Watchdog::CancelAll() {
  const std::scoped_lock lock(mutex_);
  cancels_all_ = true;
}

// A world forgets a cancellation that comes before its statement starts, so this repeats it.
void Watchdog::Patrol() {
  std::unique_lock lock(mutex_);
  while (!ending_) {
    for (const Running& running : running_) {
      if (cancels_all_ || Clock::now() >= running.deadline) running.world->cancel();
    }
    if (running_.empty()) {
      changed_.wait(lock);
    } else {
      changed_.wait_for(lock, kPatrolInterval);
    }
  }
}

}  // namespace entable::explorer
