// A line of EXPLAIN, before it becomes text. This is not part of the API, and may change.
#ifndef ENTABLE_DETAIL_PLAN_LINE_H_
#define ENTABLE_DETAIL_PLAN_LINE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace entable::internal {

// What EXPLAIN ANALYZE reports of one plan node. Its time includes that of its inputs.
struct NodeProfile {
  std::uint64_t starts = 0;
  std::uint64_t rows = 0;
  // The rows that a scan looked at, or the pairs that a join did.
  std::uint64_t examined = 0;
  std::uint64_t archetypes = 0;  // that a scan looked at
  std::chrono::nanoseconds time{};
};

struct PlanLine {
  enum class Kind : std::uint8_t {
    kStep,    // an input of the last step that is less deep
    kDetail,  // of that step
    kSummary  // of a whole statement
  };

  Kind kind = Kind::kStep;
  std::size_t depth = 0;
  std::string text;
  std::size_t name_size = 0;  // how much of the text names its operation
  std::optional<NodeProfile> profile = {};
};

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_PLAN_LINE_H_
