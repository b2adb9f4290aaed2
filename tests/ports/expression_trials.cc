// Random expressions in every kind of loop that this platform has, against trees of nodes.
#include <cstddef>
#include <iostream>
#include <random>

#include "tests/support/expression_trial.h"

int main() {
  constexpr std::size_t kSeeds = 96;
  std::size_t succeeded = 0;
  for (std::size_t seed = 1; seed <= kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    const entable::test::ExpressionTrial trial = entable::test::TryExpressions(
        [&](std::size_t limit) { return random() % limit; }, seed % 48 == 0 ? 530 : seed % 48, 12);
    if (!trial.fault.empty()) {
      std::cerr << "seed " << seed << ": " << trial.fault << '\n';
      return 1;
    }
    succeeded += trial.succeeded;
  }
  std::cout << succeeded << " statements agree\n";
}
