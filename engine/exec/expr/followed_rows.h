// Decides when the fields that a statement reads through references are worth packing, and has the
// threads that follow them share the work. A packed copy lasts for one run, and gives the same
// values as the columns do.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_FOLLOWED_ROWS_H_
#define ENTABLE_ENGINE_EXEC_EXPR_FOLLOWED_ROWS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/execution.h"
#include "storage/state/packed_rows.h"

namespace entable::internal {

class FollowedFields {
 public:
  FollowedFields(ComponentId component, std::span<const std::uint32_t> positions)
      : component_(component), positions_(positions.begin(), positions.end()) {}

  bool Are(ComponentId component, std::span<const std::uint32_t> positions) const;
  // For following `count` more references; nullptr if the columns are to be read.
  const PackedRows* Packed(const Execution& execution, std::size_t count);
  void EndRun() noexcept;

 private:
  PackedRows* Begin(const State& state);

  ComponentId component_;
  std::vector<std::uint32_t> positions_;
  std::atomic<std::size_t> followed_ = 0;
  std::size_t followed_last_run_ = 0;

  std::mutex mutex_;
  const State* state_ = nullptr;  // set once packing has been considered
  std::optional<PackedRows> rows_;
  std::atomic<std::size_t> pages_begun_ = 0;
  std::atomic<std::size_t> pages_done_ = 0;
};

// Those of one statement.
class FollowedRows {
 public:
  FollowedFields& Of(ComponentId component, std::span<const std::uint32_t> positions);
  void EndRun() noexcept {
    for (FollowedFields& fields : all_) fields.EndRun();
  }

 private:
  std::mutex mutex_;
  std::list<FollowedFields> all_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_FOLLOWED_ROWS_H_
