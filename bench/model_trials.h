// An agent model as a row of the table: one whole run, with its set-up, for each of a few seeds.
#ifndef ENTABLE_BENCH_MODEL_TRIALS_H_
#define ENTABLE_BENCH_MODEL_TRIALS_H_

#include <memory>
#include <vector>

#include "bench/harness.h"
#include "bench/models.h"

namespace entable::bench {

// `run` takes a Model and a seed, and gives an Outcome. The answer is the mean of its first column.
template <typename Run>
std::vector<Workload> ModelWorkloads(Run run) {
  std::vector<Workload> workloads;
  for (const Model& model : kModels) {
    workloads.push_back({model.name, [&model, run](std::int64_t /*entities*/) -> Trial {
                           const auto mean = std::make_shared<double>();
                           const auto run_all = [&model, run, mean] {
                             *mean = 0;
                             for (int seed = 1; seed <= model.seeds; ++seed)
                               *mean += run(model, seed)[0] / model.seeds;
                           };
                           constexpr std::int64_t kNanosecondsInMillisecond = 1'000'000;
                           return {.run = run_all,
                                   .answer = [mean] { return *mean; },
                                   .operations = model.seeds * kNanosecondsInMillisecond};
                         }});
  }
  return workloads;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_MODEL_TRIALS_H_
