// Whether the agent models that take turns end as their C++ programs do, over many seeds. Fails if
// two means are more than four standard errors apart.
#include <cmath>
#include <cstdio>
#include <span>
#include <vector>

#include "bench/model_scripts.h"

namespace entable::bench {
namespace {

constexpr int kSeeds = 100;

struct Estimate {
  double mean = 0;
  double error = 0;
};

Estimate EstimateOf(const std::vector<Outcome>& outcomes, std::size_t column) {
  Estimate estimate;
  for (const Outcome& outcome : outcomes) estimate.mean += outcome[column] / kSeeds;
  for (const Outcome& outcome : outcomes)
    estimate.error += std::pow(outcome[column] - estimate.mean, 2);
  estimate.error = std::sqrt(estimate.error / (kSeeds - 1) / kSeeds);
  return estimate;
}

bool Agrees(const Model& model) {
  std::vector<Outcome> in_sql;
  std::vector<Outcome> in_cpp;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    in_sql.push_back(RunScript(model, seed));
    in_cpp.push_back(model.run(seed));
  }
  bool agrees = true;
  for (std::size_t column = 0; column < in_cpp[0].size(); ++column) {
    const Estimate sql = EstimateOf(in_sql, column);
    const Estimate cpp = EstimateOf(in_cpp, column);
    const bool is_near = std::abs(sql.mean - cpp.mean) <= 4 * std::hypot(sql.error, cpp.error);
    std::printf("%-10s %6zu  %10.4g ± %-8.2g %10.4g ± %-8.2g %s\n", model.name, column + 1,
                sql.mean, sql.error, cpp.mean, cpp.error, is_near ? "agree" : "DIFFER");
    agrees = agrees && is_near;
  }
  return agrees;
}

}  // namespace
}  // namespace entable::bench

int main() {
  using entable::bench::Agrees, entable::bench::kModels, entable::bench::kSeeds;
  std::printf("outcomes (means of %d seeds)\n%-10s %6s  %-21s %s\n", kSeeds, "model", "column",
              "       SQL", "       C++");
  bool agree = true;
  for (const auto& model : kModels) agree &= model.seeds == 1 || Agrees(model);
  return agree ? 0 : 1;
}
