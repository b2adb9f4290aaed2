#include "common/memory_account.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "common/failure.h"
#include "common/platform/system.h"
#include "common/strings.h"

namespace entable::internal {

std::size_t DefaultMemoryLimit() {
  static const std::size_t limit =
      static_cast<std::size_t>(std::min<std::uint64_t>(MemoryOfMachine(), SIZE_MAX)) / 5 * 4 >>
      20 << 20;
  return limit;
}

std::string DescribeBytes(std::size_t bytes) {
  static constexpr auto kUnits = std::to_array<std::string_view>({"B", "KB", "MB", "GB", "TB"});
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return Concat(bytes, kUnits[unit]);
}

void MemoryAccount::Charge(std::size_t bytes) {
  const std::size_t used = balance_.fetch_add(bytes, std::memory_order_relaxed) - kHeldByOwner;
  if (used + bytes <= std::max(limit_, overdraft_limit_)) return;
  balance_.fetch_sub(bytes, std::memory_order_relaxed);
  Fail(ErrorCode::out_of_memory,
       Concat("the world would grow past memory_limit = ", DescribeBytes(limit_)), {},
       "ask for fewer rows, drop snapshots or history, or raise it with SET memory_limit");
}

}  // namespace entable::internal
