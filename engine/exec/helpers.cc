#include "engine/exec/helpers.h"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "common/interrupt.h"
#include "common/memory_account.h"
#include "engine/exec/host/host_call.h"

namespace entable::internal {
namespace {

// Statements tend to come in runs, and waking a sleeping thread takes longer than this.
constexpr std::chrono::microseconds kStayAwake{50};

// A game's threads often flush tiny numbers to zero, which would show in the results.
class FloatModesScope {
 public:
  explicit FloatModesScope(const std::fenv_t& modes) {
    std::fegetenv(&outer_);
    std::fesetenv(&modes);
  }
  FloatModesScope(const FloatModesScope&) = delete;
  FloatModesScope& operator=(const FloatModesScope&) = delete;
  ~FloatModesScope() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

// Where one job at a time is posted, and helpers find it.
class JobBoard {
 public:
  // Calls `summon`, which must not throw, once helpers can see the job.
  void Share(Helpers::Job job, absl::FunctionRef<void()> summon) {
    const Interrupt* interrupt = InterruptScope::current();
    MemoryAccount* account = AccountScope::current();
    std::fenv_t modes{};
    std::fegetenv(&modes);
    const auto obedient = [&](std::size_t worker) {
      const InterruptScope interrupt_scope(interrupt);
      const AccountScope account_scope(account);
      const FloatModesScope modes_scope(modes);
      job(worker);
    };
    const Helpers::Job posted = obedient;
    job_ = &posted;
    ++jobs_posted_;
    summon();
    job(0);
    job_ = nullptr;
    SpinUntil([&] { return helping_ == 0; });
  }

  bool HasNews(std::uint64_t seen) const { return jobs_posted_ != seen; }

  // Joins each job that is posted after the one `seen`, until none has been for a while.
  void HelpWhileBusy(std::size_t worker, std::uint64_t& seen) {
    while (true) {
      const auto bedtime = std::chrono::steady_clock::now() + kStayAwake;
      SpinUntil([&] { return HasNews(seen) || std::chrono::steady_clock::now() > bedtime; });
      if (!HasNews(seen)) return;
      // Share cannot return from here on, so the job that is found stays valid.
      ++helping_;
      seen = jobs_posted_;
      if (const Helpers::Job* job = job_) (*job)(worker);
      --helping_;
    }
  }

 private:
  std::atomic<const Helpers::Job*> job_ = nullptr;
  std::atomic<std::uint64_t> jobs_posted_ = 0;
  std::atomic<std::size_t> helping_ = 0;
};

class OwnHelpers final : public Helpers {
 public:
  explicit OwnHelpers(std::size_t count) : count_(count) {}
  OwnHelpers(const OwnHelpers&) = delete;
  OwnHelpers& operator=(const OwnHelpers&) = delete;
  ~OwnHelpers() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void Share(Job job) override {
    if (threads_.empty()) StartThreads();
    board_.Share(job, [&] {
      // Nobody is then between looking at the board and falling asleep.
      std::unique_lock lock(mutex_);
      lock.unlock();
      wake_.notify_all();
    });
  }

 private:
  void StartThreads() noexcept {
    try {
      for (std::size_t worker = 1; worker <= count_; ++worker)
        threads_.emplace_back([this, worker] { Help(worker); });
    } catch (const std::exception&) {
      return;  // the answer is the same with however many threads there are
    }
  }

  void Help(std::size_t worker) {
    for (std::uint64_t seen = 0;;) {
      board_.HelpWhileBusy(worker, seen);
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return stopping_ || board_.HasNews(seen); });
      if (stopping_) return;
    }
  }

  std::size_t count_;
  JobBoard board_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
};

class LentHelpers final : public Helpers {
 public:
  LentHelpers(std::size_t count, ThreadPool::Submit submit)
      : submit_(std::move(submit)), seats_(count) {}

  void Share(Job job) override {
    board_->Share(job, [&] { FillSeats(); });
  }

 private:
  // The right to be one worker. The host's task holds it, and may outlive the world.
  struct Seat {
    std::shared_ptr<JobBoard> board;
    std::size_t worker = 0;
    std::atomic<bool> taken = false;
    std::atomic<bool> left = false;
  };

  static void Help(Seat& seat) {
    if (seat.taken.exchange(true)) return;
    std::uint64_t seen = 0;
    seat.board->HelpWhileBusy(seat.worker, seen);
    seat.left = true;
  }

  // So a host that is too busy to run them is never left with more tasks than there are seats.
  void FillSeats() noexcept {
    const HostCall inside;
    try {
      for (std::size_t i = 0; i < seats_.size(); ++i) {
        if (const std::shared_ptr<Seat> held = seats_[i].lock(); held && !held->left) continue;
        auto seat = std::make_shared<Seat>();
        seat->board = board_;
        seat->worker = i + 1;
        seats_[i] = seat;
        submit_([seat = std::move(seat)] { Help(*seat); });
      }
    } catch (...) {
      return;  // the answer is the same with however many threads there are
    }
  }

  ThreadPool::Submit submit_;
  std::shared_ptr<JobBoard> board_ = std::make_shared<JobBoard>();
  std::vector<std::weak_ptr<Seat>> seats_;
};

}  // namespace

std::unique_ptr<Helpers> Helpers::Own(std::size_t count) {
  return std::make_unique<OwnHelpers>(count);
}

std::unique_ptr<Helpers> Helpers::Lent(std::size_t count, ThreadPool::Submit submit) {
  return std::make_unique<LentHelpers>(count, std::move(submit));
}

}  // namespace entable::internal
