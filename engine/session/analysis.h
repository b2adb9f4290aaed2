// The lines of EXPLAIN ANALYZE, and the text of any line of a plan.
#ifndef ENTABLE_ENGINE_SESSION_ANALYSIS_H_
#define ENTABLE_ENGINE_SESSION_ANALYSIS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/exec/execution.h"

namespace entable::internal {

// For a run that filled a profile, and began with the world `before`.
std::vector<PlanLine> DescribeRun(const Execution& execution, const State& before,
                                  std::span<const std::string> parameter_names);
PlanLine DescribeOutcome(std::size_t returned, std::uint64_t changed,
                         std::chrono::nanoseconds time);

std::string TextOf(const PlanLine& line);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_ANALYSIS_H_
