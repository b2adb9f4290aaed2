// Tells whether addresses that were taken inside a State still hold.
//
// Whoever keeps such addresses closes the seal and keeps its number. Copying or replacing the State
// breaks the seal, and so does any change that may move a table or a list of pages, or add a NULL.
// Whoever reads versions breaks it too: under one number, a Route gives a page a new version once.
#ifndef ENTABLE_STORAGE_STATE_LAYOUT_EPOCH_H_
#define ENTABLE_STORAGE_STATE_LAYOUT_EPOCH_H_

#include <atomic>
#include <cstdint>

#include "storage/page/stamp.h"

namespace entable::internal {

class Seal {
 public:
  Seal() = default;
  Seal(const Seal& other) noexcept { other.Break(); }
  Seal& operator=(const Seal& other) noexcept {  // NOLINT(*-self-assignment): only breaks both
    Break();
    other.Break();
    return *this;
  }
  ~Seal() = default;

  // The number is never 0, and is not given again once broken, by this seal or any other.
  std::uint64_t Close() const {
    if (Holds(kBroken)) number_.store(NewStamp(), std::memory_order_relaxed);
    return number_.load(std::memory_order_relaxed);
  }
  bool Holds(std::uint64_t number) const {
    return number_.load(std::memory_order_relaxed) == number;
  }
  // Any thread may call this.
  void Break() const { number_.store(kBroken, std::memory_order_relaxed); }
  const std::atomic<std::uint64_t>& number() const { return number_; }

 private:
  static constexpr std::uint64_t kBroken = ~std::uint64_t{0};

  mutable std::atomic<std::uint64_t> number_ = kBroken;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_LAYOUT_EPOCH_H_
