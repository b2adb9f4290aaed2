// Lets a long loop stop when its statement is cancelled or out of time.
//
// Any loop whose length the user controls calls CheckInterrupt() about once a batch, unless it is
// writing without a checkpoint. A check costs a load or two, and a clock read under a timeout.
#ifndef ENTABLE_COMMON_INTERRUPT_H_
#define ENTABLE_COMMON_INTERRUPT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

namespace entable::internal {

class Interrupt {
 public:
  // Gives other work its own time, however the statement around it has fared. A cancellation that
  // comes meanwhile is for both.
  class Aside {
   public:
    Aside(Interrupt& interrupt, std::int64_t timeout_ms)
        : interrupt_(interrupt),
          was_cancelled_(interrupt.cancelled_.exchange(false, std::memory_order_relaxed)),
          timeout_ms_(interrupt.timeout_ms_),
          started_(interrupt.started_) {
      interrupt.StartClock(timeout_ms);
    }
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside() {
      if (was_cancelled_) interrupt_.Cancel();
      interrupt_.timeout_ms_ = timeout_ms_;
      interrupt_.started_ = started_;
    }

   private:
    Interrupt& interrupt_;
    bool was_cancelled_;
    std::int64_t timeout_ms_;
    std::chrono::steady_clock::time_point started_;
  };

  // Begins a call from the host, forgetting earlier cancellations and timeouts.
  void Reset() {
    cancelled_.store(false, std::memory_order_relaxed);
    timeout_ms_ = 0;
  }
  // Begins a statement. A timeout of 0 is none.
  void StartClock(std::int64_t timeout_ms) {
    timeout_ms_ = timeout_ms;
    if (timeout_ms != 0) started_ = std::chrono::steady_clock::now();
  }
  void Cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }
  // For a program with no other thread to cancel from. Each check then asks.
  void CancelWhen(bool (*is_cancelled)()) { is_cancelled_ = is_cancelled; }

  void Check() const {
    if (cancelled_.load(std::memory_order_relaxed) || timeout_ms_ != 0 || is_cancelled_ != nullptr)
      CheckSlowly();
  }

  // Whether any thread that obeys it is inside a HostCall.
  bool has_host_calls() const { return host_calls_.load(std::memory_order_relaxed) != 0; }
  void CountHostCalls(int more) const { host_calls_.fetch_add(more, std::memory_order_relaxed); }

 private:
  void CheckSlowly() const;

  std::atomic<bool> cancelled_ = false;
  mutable std::atomic<int> host_calls_ = 0;
  std::int64_t timeout_ms_ = 0;
  bool (*is_cancelled_)() = nullptr;
  std::chrono::steady_clock::time_point started_;
};

// Makes `interrupt` the one that this thread obeys; nullptr makes it obey none.
class InterruptScope {
 public:
  explicit InterruptScope(const Interrupt* interrupt)
      : outer_(std::exchange(current_, interrupt)) {}
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope() { current_ = outer_; }

  static const Interrupt* current() { return current_; }

 private:
  static inline thread_local constinit const Interrupt* current_ = nullptr;
  const Interrupt* outer_;
};

inline void CheckInterrupt() {
  if (const Interrupt* interrupt = InterruptScope::current()) interrupt->Check();
}

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_INTERRUPT_H_
