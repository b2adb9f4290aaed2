// Versions, serials and epochs: numbers above 0 that never repeat within the process, whatever is
// rolled back, forked or loaded. Compare them for equality only. One costs an increment.
#ifndef ENTABLE_STORAGE_PAGE_STAMP_H_
#define ENTABLE_STORAGE_PAGE_STAMP_H_

#include <atomic>
#include <cstdint>

namespace entable::internal {

inline std::uint64_t NewStamp() {
  constexpr std::uint64_t kRun = 1 << 16;  // how many a thread takes at a time
  static constinit std::atomic<std::uint64_t> next_run = kRun;
  static thread_local constinit std::uint64_t next = 0;
  if (next % kRun == 0) [[unlikely]] {
    next = next_run.fetch_add(kRun, std::memory_order_relaxed);
  }
  return next++;
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_STAMP_H_
