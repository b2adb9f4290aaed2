// Loops whose turns are shared between the threads of one world. What they compute, and how they
// fail, does not depend on how many threads come. One loop runs at a time.
#ifndef ENTABLE_ENGINE_EXEC_THREAD_POOL_H_
#define ENTABLE_ENGINE_EXEC_THREAD_POOL_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"

namespace entable::internal {

class Helpers;

class ThreadPool {
 public:
  using Submit = std::function<void(std::function<void()>)>;
  using Task = absl::FunctionRef<void(std::size_t task, std::size_t worker)>;

  // `workers` counts the calling thread, which is worker 0. For `submit`, which may be empty, see
  // Options::submit_task.
  ThreadPool(std::size_t workers, const Submit& submit);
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
  struct Share;

  std::size_t workers_;
  std::vector<Share> shares_;
  std::unique_ptr<Helpers> helpers_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_THREAD_POOL_H_
