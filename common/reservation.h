// Counts memory that does not come in blocks, such as a plan or a file's bytes, towards the
// memory_limit of the world that this thread is working for. It counts until this is destroyed.
#ifndef ENTABLE_COMMON_RESERVATION_H_
#define ENTABLE_COMMON_RESERVATION_H_

#include <cstddef>

#include "common/memory_account.h"

namespace entable::internal {

class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(std::size_t bytes) { Add(bytes); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() {
    if (bytes_ != 0) account_->Credit(bytes_);
  }

  // Fails with ErrorCode::out_of_memory rather than pass the limit.
  void Add(std::size_t bytes) {
    if (account_ == nullptr) return;
    account_->Charge(bytes);
    bytes_ += bytes;
  }

 private:
  MemoryAccount* account_ = AccountScope::current();
  std::size_t bytes_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_RESERVATION_H_
