// Counts the blocks that one world has taken and not yet freed, and holds them to its memory_limit.
//
// A block is charged to the account that its thread was using, and credited to that same one
// whoever frees it. An account lasts until its owner and all of its blocks have gone.
#ifndef ENTABLE_COMMON_MEMORY_ACCOUNT_H_
#define ENTABLE_COMMON_MEMORY_ACCOUNT_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace entable::internal {

// Four fifths of the memory of this machine, or of its container. Past that the system is more
// likely to kill the process than to refuse it.
std::size_t DefaultMemoryLimit();
// In the largest unit that is exact, such as "512MB". A KB is 1,024 bytes.
std::string DescribeBytes(std::size_t bytes);

class MemoryAccount {
 public:
  struct Close {
    void operator()(MemoryAccount* account) const noexcept { account->Credit(kHeldByOwner); }
  };
  using Owner = std::unique_ptr<MemoryAccount, Close>;

  static Owner Open() { return Owner(new MemoryAccount()); }

  std::size_t used() const { return balance_.load(std::memory_order_relaxed) - kHeldByOwner; }
  std::size_t limit() const { return limit_; }
  // Not while a statement runs.
  void set_limit(std::size_t bytes) { limit_ = bytes; }

  // Fails with ErrorCode::out_of_memory rather than pass the limit.
  void Charge(std::size_t bytes);
  void Credit(std::size_t bytes) noexcept {
    if (balance_.fetch_sub(bytes, std::memory_order_acq_rel) == bytes) delete this;
  }

 private:
  friend class Overdraft;

  static constexpr std::size_t kHeldByOwner = 1;

  MemoryAccount() = default;

  std::atomic<std::size_t> balance_ = kHeldByOwner;
  std::size_t limit_ = DefaultMemoryLimit();
  std::size_t overdraft_limit_ = 0;
};

// Makes `account` the one that this thread's blocks are charged to; nullptr is none.
class AccountScope {
 public:
  explicit AccountScope(MemoryAccount* account) : outer_(std::exchange(current_, account)) {}
  AccountScope(const AccountScope&) = delete;
  AccountScope& operator=(const AccountScope&) = delete;
  ~AccountScope() { current_ = outer_; }

  static MemoryAccount* current() { return current_; }

 private:
  static inline thread_local constinit MemoryAccount* current_ = nullptr;
  MemoryAccount* outer_;
};

// For what only saves time, which must not be why a statement runs out of memory.
inline bool IsAffordable(std::size_t bytes) {
  const MemoryAccount* account = AccountScope::current();
  return account == nullptr || account->used() + bytes <= account->limit() / 2;
}

// Lets work that frees memory first borrow some past the limit of this thread's account: as much as
// is in use, and `bytes` more. With 0 it lends nothing.
class Overdraft {
 public:
  explicit Overdraft(std::size_t bytes) : account_(bytes != 0 ? AccountScope::current() : nullptr) {
    if (account_ == nullptr) return;
    outer_ = account_->overdraft_limit_;
    account_->overdraft_limit_ = std::max(outer_, 2 * account_->used() + bytes);
  }
  Overdraft(const Overdraft&) = delete;
  Overdraft& operator=(const Overdraft&) = delete;
  ~Overdraft() {
    if (account_ != nullptr) account_->overdraft_limit_ = outer_;
  }

 private:
  MemoryAccount* account_;
  std::size_t outer_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_MEMORY_ACCOUNT_H_
