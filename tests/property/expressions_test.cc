// Loops give the bits and the errors that trees of nodes do.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <string>

#include "tests/support/expression_trial.h"

namespace entable::test {
namespace {

TEST(Expressions, AreTheSameInLoops) {
  constexpr std::size_t kStatements = 12;
  const char* wanted = std::getenv("ENTABLE_SEEDS");
  const std::size_t seeds = wanted != nullptr ? std::stoul(wanted) : 48;
  std::size_t succeeded = 0;
  std::size_t overflowed = 0;
  for (std::size_t seed = 1; seed <= seeds; ++seed) {
    std::mt19937_64 random(seed);
    // Every length of tail, after no whole turn, one or two; and more than an interpreter's tile.
    const std::size_t rows = seed % 48 == 0 ? 530 : seed % 48;
    const ExpressionTrial trial =
        TryExpressions([&](std::size_t limit) { return random() % limit; }, rows, kStatements);
    ASSERT_EQ(trial.fault, "") << "seed " << seed;
    succeeded += trial.succeeded;
    overflowed += trial.overflowed;
  }
  EXPECT_GT(succeeded, seeds * kStatements / 2);
  EXPECT_GE(overflowed, seeds / 4);
}

}  // namespace
}  // namespace entable::test
