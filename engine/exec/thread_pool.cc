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

struct alignas(64) ThreadPool::Share {
  std::atomic<std::size_t> next = 0;
};

ThreadPool::ThreadPool(std::size_t workers, const Submit& submit)
    : workers_(workers),
      shares_(workers),
      helpers_(submit ? Helpers::Lent(workers - 1, submit) : Helpers::Own(workers - 1)) {}

ThreadPool::~ThreadPool() = default;

// Each worker begins with the same share every time, which is then still in its core's cache, and
// goes on to what is left of the others'.
void ThreadPool::ForEach(std::size_t tasks, Task task) {
  const std::size_t stride = std::max<std::size_t>(1, tasks / (32 * workers_));
  const auto start_of = [&](std::size_t share) { return tasks * share / workers_; };
  for (std::size_t share = 0; share < workers_; ++share) shares_[share].next = start_of(share);
  alignas(64) FirstFailure failure;
  helpers_->Share([&](std::size_t worker) {
    for (std::size_t step = 0; step < workers_; ++step) {
      const std::size_t share = (worker + step) % workers_;
      const std::size_t end = start_of(share + 1);
      for (std::size_t first = 0; (first = shares_[share].next.fetch_add(stride)) < end;) {
        for (std::size_t i = first; i < std::min(first + stride, end); ++i)
          failure.Try(task, i, worker);
      }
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
