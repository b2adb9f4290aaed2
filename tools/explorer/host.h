// Where the server's threads meet the host's: snapshots go one way, and jobs the other.
//
// No lock is held while SQL runs, so a slow query never holds up Sync.
#ifndef ENTABLE_TOOLS_EXPLORER_HOST_H_
#define ENTABLE_TOOLS_EXPLORER_HOST_H_

#include <chrono>
#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>

#include "entable/world.h"
#include "tools/explorer/watchdog.h"

namespace entable::explorer {

class Host {
 public:
  Host(const World& world, Watchdog& watchdog);

  // For the host's thread.
  void Sync(World& world, std::chrono::milliseconds wait);

  // For any thread. Neither world can reach files. They may throw Exception.
  World Snapshot();
  World Fork();
  // Waits for the next Sync to run the job, and gives up if none comes within the time limit.
  Result<Answer> RunInWorld(const Job& job);
  // Turns away the jobs that are waiting, and all later ones.
  void Close();

 private:
  struct Waiting {
    const Job* job;
    std::promise<Result<Answer>> answer;
  };

  Result<Answer> RunConfined(World& world, const Job& job);
  void Publish(const World& world);

  Watchdog& watchdog_;
  std::mutex mutex_;
  std::condition_variable job_came_;
  World published_;
  std::list<Waiting> waiting_;
  bool closed_ = false;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_HOST_H_
