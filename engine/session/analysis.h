// The lines of EXPLAIN ANALYZE.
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
std::vector<std::string> DescribeRun(const Execution& execution, const State& before,
                                     std::span<const std::string> parameter_names);
std::string DescribeOutcome(std::size_t returned, std::uint64_t changed,
                            std::chrono::nanoseconds time);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_ANALYSIS_H_
