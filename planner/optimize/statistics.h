// What the optimiser knows of the data: rough counts that follow from the present world alone, and
// that seldom change. Each costs a pass over the archetypes that may match, and allocates nothing.
#ifndef ENTABLE_PLANNER_OPTIMIZE_STATISTICS_H_
#define ENTABLE_PLANNER_OPTIMIZE_STATISTICS_H_

#include <cstddef>
#include <optional>

#include "planner/optimize/context.h"

namespace entable::internal {

// Both note in the statement what it now assumes.

// The power of four at or below the number of rows, without regard to lookups.
std::size_t AssumeRows(const OptimizerContext& context, const Scan& scan);
// About how many values the field has, each as common as the others. A sample of 64 rows cannot
// tell more than kMostSeenValues, and gives that for any more. Nothing for fewer rows.
inline constexpr std::size_t kMostSeenValues = 1024;
std::optional<std::size_t> AssumeDistinct(const OptimizerContext& context, const Scan& scan,
                                          FieldId field);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_STATISTICS_H_
