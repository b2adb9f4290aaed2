// The functions that exist only over a window. Any aggregate may have a window too.
#ifndef ENTABLE_PLANNER_WINDOW_FUNCTIONS_H_
#define ENTABLE_PLANNER_WINDOW_FUNCTIONS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace entable::internal {

enum class WindowFunction : std::uint8_t {
  kRowNumber,
  kRank,
  kDenseRank,
  kPercentRank,
  kCumeDist,
  kNtile,
  kLag,
  kLead,
  kFirstValue,
  kLastValue,
  kNthValue,
  kAggregate,
};

struct WindowFunctionName {
  WindowFunction function;
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  std::string_view signature;
  std::string_view help;
};

// In the order of WindowFunction.
inline constexpr auto kWindowFunctions = std::to_array<WindowFunctionName>({
    {WindowFunction::kRowNumber, "row_number", 0, 0, "row_number() -> BIGINT",
     "The row's place in its partition, from 1."},
    {WindowFunction::kRank, "rank", 0, 0, "rank() -> BIGINT",
     "The row_number of the row's first peer."},
    {WindowFunction::kDenseRank, "dense_rank", 0, 0, "dense_rank() -> BIGINT",
     "The rank, without gaps after ties."},
    {WindowFunction::kPercentRank, "percent_rank", 0, 0, "percent_rank() -> DOUBLE",
     "(rank - 1) / (rows - 1)."},
    {WindowFunction::kCumeDist, "cume_dist", 0, 0, "cume_dist() -> DOUBLE",
     "The share of the partition up to the row's last peer."},
    {WindowFunction::kNtile, "ntile", 1, 1, "ntile(BIGINT) -> BIGINT",
     "Which of n buckets of nearly equal size the row is in."},
    {WindowFunction::kLag, "lag", 1, 3, "lag(any [, BIGINT [, any]]) -> any",
     "lag(value, n, otherwise) is the value n rows earlier."},
    {WindowFunction::kLead, "lead", 1, 3, "lead(any [, BIGINT [, any]]) -> any",
     "lead(value, n, otherwise) is the value n rows later."},
    {WindowFunction::kFirstValue, "first_value", 1, 1, "first_value(any) -> any",
     "The value of the frame's first row."},
    {WindowFunction::kLastValue, "last_value", 1, 1, "last_value(any) -> any",
     "The value of the frame's last row."},
    {WindowFunction::kNthValue, "nth_value", 2, 2, "nth_value(any, BIGINT) -> any",
     "The value of the frame's nth row, from 1."},
});

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_WINDOW_FUNCTIONS_H_
