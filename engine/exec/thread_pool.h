// The threads that help one world run a statement.
//
// The caller always works too, and helpers join only if they wake in time, so a job never waits for
// a sleeping thread. No thread starts before the first job.
#ifndef ENTABLE_ENGINE_EXEC_THREAD_POOL_H_
#define ENTABLE_ENGINE_EXEC_THREAD_POOL_H_

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace entable::internal {

class ThreadPool {
 public:
  using Job = absl::FunctionRef<void(std::size_t worker)>;
  using Task = absl::FunctionRef<void(std::size_t task, std::size_t worker)>;

  // `workers` counts the calling thread, which is worker 0.
  explicit ThreadPool(std::size_t workers) : workers_(workers) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t workers() const { return workers_; }

  // Runs every task. If some throw, the lowest one's exception is thrown here, and later tasks may
  // not have run.
  void ForEach(std::size_t tasks, Task task);
  // Likewise, and follows each `produce` with a `merge` on the same worker. Merges run one at a
  // time, in the order of their tasks.
  void ForEachInOrder(std::size_t tasks, Task produce, Task merge);

 private:
  // `job` must not throw.
  void Share(Job job);
  void StartThreads() noexcept;
  void Help(std::size_t worker);

  std::size_t workers_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  const Job* job_ = nullptr;
  bool stopping_ = false;
  std::atomic<std::uint64_t> jobs_posted_ = 0;
  std::atomic<std::size_t> helping_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_THREAD_POOL_H_
