// The functions of planner/mixed_comparison.h.
#include <cmath>
#include <cstdint>
#include <limits>

#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"
#include "planner/mixed_comparison.h"

namespace entable::internal {
namespace {

template <typename Float>
std::int64_t RoundingError(std::int64_t integer) {
  const auto nearest = static_cast<Float>(integer);
  if (nearest < 0x1p63) return integer - static_cast<std::int64_t>(nearest);
  return integer - std::numeric_limits<std::int64_t>::max() - 1;
}

template <typename Float, int kDirection>
Float RoundInDirection(std::int64_t integer) {
  const auto nearest = static_cast<Float>(integer);
  if (RoundingError<Float>(integer) * kDirection <= 0) return nearest;
  return std::nextafter(nearest, kDirection * std::numeric_limits<Float>::infinity());
}

// The key of the integers that no float equals. The float that had this value gives way.
constexpr float kKeyOfInexactIntegers = 0.5;

template <typename Float>
Float KeyOfInteger(std::int64_t integer) {
  return RoundingError<Float>(integer) == 0 ? static_cast<Float>(integer) : kKeyOfInexactIntegers;
}

template <typename Float>
Float KeyOfFloat(Float number) {
  return number == kKeyOfInexactIntegers ? -number : number;
}

template <typename Float>
void AddMixedComparisonsWith(FunctionRegistry& registry) {
  registry.Add(TotalFunction<RoundInDirection<Float, 1>>(kRoundUp), "");
  registry.Add(TotalFunction<RoundInDirection<Float, -1>>(kRoundDown), "");
  registry.Add(TotalFunction<KeyOfInteger<Float>>(kEqualityKey), "");
  registry.Add(TotalFunction<KeyOfFloat<Float>>(kEqualityKey), "");
}

}  // namespace

void AddMixedComparisons(FunctionRegistry& registry) {
  AddMixedComparisonsWith<float>(registry);
  AddMixedComparisonsWith<double>(registry);
  registry.Add(TotalFunction<RoundingError<double>>(kRoundingError), "");
}

}  // namespace entable::internal
