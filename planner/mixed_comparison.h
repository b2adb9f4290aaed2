// The hidden functions by which an integer and a float compare exactly, though no type holds both.
//
// Each maps one side to a float, so the comparison itself is of one type, and can use an index, a
// hash table or compiled code like any other.
#ifndef ENTABLE_PLANNER_MIXED_COMPARISON_H_
#define ENTABLE_PLANNER_MIXED_COMPARISON_H_

#include <string_view>

namespace entable::internal {

// The nearest float at or above a BIGINT, and at or below it: f < i just if f < round_up(i).
inline constexpr std::string_view kRoundUp = "$round_up";
inline constexpr std::string_view kRoundDown = "$round_down";

// The keys of a BIGINT and of a float are equal just if they are. A whole number that the float
// type holds is its own key. Keys say nothing of two integers, or of two floats.
inline constexpr std::string_view kEqualityKey = "$equality_key";

// A BIGINT less its nearest DOUBLE.
inline constexpr std::string_view kRoundingError = "$rounding_error";

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_MIXED_COMPARISON_H_
