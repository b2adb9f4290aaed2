#include "engine/exec/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <limits>
#include <mutex>

#include "engine/exec/helpers.h"

namespace entable::internal {
namespace {

// Keeps the exception of the lowest task that threw.
class FirstFailure {
 public:
  void Try(ThreadPool::Task step, std::size_t task, std::size_t worker) {
    if (Precedes(task)) return;
    try {
      step(task, worker);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (Precedes(task)) return;
      exception_ = std::current_exception();
      task_ = task;
    }
  }
  bool Precedes(std::size_t task) const { return task_ <= task; }
  void Rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr exception_;
  std::atomic<std::size_t> task_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace

ThreadPool::ThreadPool(std::size_t workers, const Submit& submit)
    : workers_(workers),
      helpers_(submit ? Helpers::Lent(workers - 1, submit) : Helpers::Own(workers - 1)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::ForEach(std::size_t tasks, Task task) {
  const std::size_t stride = std::max<std::size_t>(1, tasks / (16 * workers_));
  std::atomic<std::size_t> next = 0;
  FirstFailure failure;
  helpers_->Share([&](std::size_t worker) {
    for (std::size_t first = 0; (first = next.fetch_add(stride)) < tasks;) {
      const std::size_t end = std::min(first + stride, tasks);
      for (std::size_t i = first; i < end; ++i) failure.Try(task, i, worker);
    }
  });
  failure.Rethrow();
}

void ThreadPool::ForEachInOrder(std::size_t tasks, Task produce, Task merge) {
  alignas(64) std::atomic<std::size_t> next = 0;
  alignas(64) std::atomic<std::size_t> turn = 0;
  alignas(64) FirstFailure failure;
  helpers_->Share([&](std::size_t worker) {
    for (std::size_t i = 0; (i = next++) < tasks && !failure.Precedes(i);) {
      failure.Try(produce, i, worker);
      SpinUntil([&] { return turn == i || failure.Precedes(i); });
      failure.Try(merge, i, worker);
      if (!failure.Precedes(i)) turn = i + 1;
    }
  });
  failure.Rethrow();
}

}  // namespace entable::internal
