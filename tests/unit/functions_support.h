// What the tests of kernels, functions and accumulators share.
#ifndef ENTABLE_TESTS_UNIT_FUNCTIONS_SUPPORT_H_
#define ENTABLE_TESTS_UNIT_FUNCTIONS_SUPPORT_H_

#include <gtest/gtest.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/strings.h"
#include "engine/functions/registry.h"
#include "engine/functions/simd.h"

namespace entable::internal::functions_test {

using Bigint = std::int64_t;
using Random = std::mt19937_64;

inline constexpr Bigint kLargest = std::numeric_limits<Bigint>::max();
inline constexpr Bigint kSmallest = std::numeric_limits<Bigint>::min();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename Function = ScalarFunction>
const Function& Find(std::string_view name, const std::vector<Type>& types) {
  for (const Signature* candidate : FunctionRegistry::Builtin().Overloads(name)) {
    std::vector<Type> given = types;
    if (candidate->variadic) given.resize(candidate->parameters.size());
    if (given == candidate->parameters) return static_cast<const Function&>(*candidate);
  }
  throw std::logic_error(Concat("no such overload of ", name));
}

inline const ScalarFunction& FindCast(Type from, Type to) {
  return static_cast<const ScalarFunction&>(*FunctionRegistry::Builtin().Cast(from, to));
}

template <typename T>
std::vector<T> RandomCells(Random& random, std::size_t count, bool with_edges = true) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges = {0, 1, static_cast<T>(-1), Limits::max(), Limits::lowest()};
  if constexpr (std::floating_point<T>) {
    edges.insert(edges.end(), {-T{0}, Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(),
                               -Limits::infinity(), Limits::denorm_min()});
  }
  std::vector<T> cells(count);
  for (T& cell : cells) {
    cell = with_edges && random() % 4 == 0
               ? edges[random() % edges.size()]
               : static_cast<T>(static_cast<int>(random() % 201) - 100) / 7;
  }
  return cells;
}

inline std::vector<Bool> RandomMask(Random& random, std::size_t count) {
  std::vector<Bool> mask(count);
  for (Bool& flag : mask) flag = random() % 2;
  return mask;
}

inline std::string ErrorText(const Failure& failure) {
  return Concat("error ", to_string(failure.code));
}

// Runs each test on every set of vector instructions.
class OnEachTarget : public testing::TestWithParam<SimdTarget> {
 public:
  static std::string Name(const testing::TestParamInfo<SimdTarget>& test) {
    return std::string(test.param.name);
  }

 protected:
  void SetUp() override { ForceSimdTarget(GetParam()); }
  void TearDown() override { ForceSimdTarget({}); }

  Random random_{42};
};

}  // namespace entable::internal::functions_test

#endif  // ENTABLE_TESTS_UNIT_FUNCTIONS_SUPPORT_H_
