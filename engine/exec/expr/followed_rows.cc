#include "engine/exec/expr/followed_rows.h"

#include <algorithm>
#include <utility>

#include "common/memory_account.h"

namespace entable::internal {

bool FollowedFields::Are(ComponentId component, std::span<const std::uint32_t> positions) const {
  return component == component_ && std::ranges::equal(positions, positions_);
}

const PackedRows* FollowedFields::Packed(const Execution& execution, std::size_t count) {
  // By then the misses have cost about what packing does.
  const std::size_t enough = 64 + execution.state->directory().slot_limit() / 4;
  const std::size_t followed = followed_.fetch_add(count, std::memory_order_relaxed) + count;
  if (std::max(followed, followed_last_run_) < enough && !execution.eager) return nullptr;
  PackedRows* rows = Begin(*execution.state);
  if (rows == nullptr) return nullptr;
  for (std::size_t page = 0; (page = pages_begun_++) < rows->page_count(); ++pages_done_) {
    rows->Pack(page);
  }
  // Rather than wait for another thread's last page, read the columns once more.
  return pages_done_ == rows->page_count() ? rows : nullptr;
}

PackedRows* FollowedFields::Begin(const State& state) {
  const std::lock_guard lock(mutex_);
  if (state_ == nullptr) {
    state_ = &state;
    PackedRows rows(state, component_, positions_);
    if (IsAffordable(rows.bytes())) {
      rows.Allocate();
      rows_ = std::move(rows);
    }
  }
  return rows_ && state_ == &state ? &*rows_ : nullptr;
}

void FollowedFields::EndRun() noexcept {
  followed_last_run_ = followed_.exchange(0);
  state_ = nullptr;
  rows_.reset();
  pages_begun_ = 0;
  pages_done_ = 0;
}

FollowedFields& FollowedRows::Of(ComponentId component, std::span<const std::uint32_t> positions) {
  const std::lock_guard lock(mutex_);
  for (FollowedFields& fields : all_) {
    if (fields.Are(component, positions)) return fields;
  }
  return all_.emplace_back(component, positions);
}

}  // namespace entable::internal
