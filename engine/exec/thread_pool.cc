#include "engine/exec/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <limits>

#include "common/interrupt.h"
#include "common/memory_account.h"

namespace entable::internal {
namespace {

// Statements tend to come in runs, and waking a sleeping thread takes longer than this.
constexpr std::chrono::microseconds kStayAwake{50};

template <typename Condition>
void SpinUntil(Condition condition) {
  constexpr int kSpinsBeforeYielding = 2000;
  for (int spins = 0; !condition();) {
    if (spins < kSpinsBeforeYielding) {
      ++spins;
    } else {
      std::this_thread::yield();
    }
  }
}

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

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::ForEach(std::size_t tasks, Task task) {
  const std::size_t stride = std::max<std::size_t>(1, tasks / (16 * workers_));
  std::atomic<std::size_t> next = 0;
  FirstFailure failure;
  Share([&](std::size_t worker) {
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
  Share([&](std::size_t worker) {
    for (std::size_t i = 0; (i = next++) < tasks && !failure.Precedes(i);) {
      failure.Try(produce, i, worker);
      SpinUntil([&] { return turn == i || failure.Precedes(i); });
      failure.Try(merge, i, worker);
      if (!failure.Precedes(i)) turn = i + 1;
    }
  });
  failure.Rethrow();
}

void ThreadPool::Share(Job job) {
  if (threads_.empty()) StartThreads();
  const Interrupt* interrupt = InterruptScope::current();
  MemoryAccount* account = AccountScope::current();
  const auto obedient = [&](std::size_t worker) {
    const InterruptScope interrupt_scope(interrupt);
    const AccountScope account_scope(account);
    job(worker);
  };
  const Job posted = obedient;
  {
    const std::scoped_lock lock(mutex_);
    job_ = &posted;
    ++jobs_posted_;
  }
  wake_.notify_all();
  job(0);
  {
    const std::scoped_lock lock(mutex_);
    job_ = nullptr;
  }
  SpinUntil([&] { return helping_ == 0; });
}

void ThreadPool::StartThreads() noexcept {
  try {
    for (std::size_t worker = 1; worker < workers_; ++worker) {
      threads_.emplace_back([this, worker] { Help(worker); });
    }
  } catch (const std::exception&) {
    return;  // the answer is the same with however many threads there are
  }
}

void ThreadPool::Help(std::size_t worker) {
  for (std::uint64_t seen = 0;;) {
    const auto bedtime = std::chrono::steady_clock::now() + kStayAwake;
    SpinUntil([&] { return jobs_posted_ != seen || std::chrono::steady_clock::now() > bedtime; });
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || jobs_posted_ != seen; });
    if (stopping_) return;
    seen = jobs_posted_;
    const Job* job = job_;
    if (job == nullptr) continue;
    ++helping_;
    lock.unlock();
    (*job)(worker);
    --helping_;
  }
}

}  // namespace entable::internal
