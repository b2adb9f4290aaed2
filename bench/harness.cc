#include "bench/harness.h"

#include <benchmark/benchmark.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace entable::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::duration<double, std::nano>;

std::vector<Workload>& Registered() {
  static std::vector<Workload> workloads;
  return workloads;
}

// Resident memory that no file backs, so it counts the same whichever allocator is used.
double BytesInUse() {
  malloc_trim(0);
  double total = 0;
  double resident = 0;
  double shared = 0;
  std::ifstream("/proc/self/statm") >> total >> resident >> shared;
  return (resident - shared) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// How far resident memory rises above what it is now, while `run` runs.
double PeakBytesOf(const std::function<void()>& run) {
  const auto peak = [] {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes * 1024;
  };
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // brings the peak down to the present
  const double before = peak();
  run();
  return peak() - before;
}

double BytesLeftBy(const std::function<void()>& run) {
  const double before = BytesInUse();
  run();
  return BytesInUse() - before;
}

// Google Benchmark calls this several times, to choose a number of iterations and to repeat them.
class Measurement {
 public:
  Measurement(Workload workload, std::int64_t entities)
      : workload_(std::move(workload)), entities_(entities) {}

  void operator()(benchmark::State& state) {
    if (!trial_) Start();
    const auto operations =
        static_cast<double>(trial_->operations > 0 ? trial_->operations : entities_);
    state.counters["cost"] = CostOfRun(state) / operations;
    state.counters["answer"] = answer_;
  }

 private:
  bool measures_memory() const {
    return trial_->measure == Measure::kMemory || trial_->measure == Measure::kPeakMemory;
  }

  double CostOfRun(benchmark::State& state) {
    if (trial_->measure == Measure::kMedianTime) return Percentile(state, 50).count();
    if (trial_->measure == Measure::k99thPercentileTime) return Percentile(state, 99).count();
    const Nanoseconds time = Time(state);
    return measures_memory() ? bytes_ : time.count() / static_cast<double>(state.iterations());
  }

  void Start() {
    trial_ = workload_.build(entities_);
    if (trial_->prepare) trial_->prepare();
    if (!measures_memory()) {
      trial_->run();
    } else {
      bytes_ = (trial_->measure == Measure::kMemory ? BytesLeftBy : PeakBytesOf)(trial_->run);
      trial_->run = [] {};
      trial_->prepare = {};
    }
    answer_ = trial_->answer();
  }

  // The library's own timer is left running through `prepare`, so that it bounds the wait too.
  Clock::duration Time(benchmark::State& state) {
    if (!trial_->prepare) {
      const Clock::time_point start = Clock::now();
      while (state.KeepRunning()) trial_->run();
      return Clock::now() - start;
    }
    Clock::duration time{};
    while (state.KeepRunning()) {
      trial_->prepare();
      const Clock::time_point start = Clock::now();
      trial_->run();
      time += Clock::now() - start;
    }
    return time;
  }

  Nanoseconds Percentile(benchmark::State& state, std::size_t percent) {
    constexpr int kRunsPerIteration = 500;
    std::vector<Clock::duration> times;
    while (state.KeepRunning()) {
      for (int run = 0; run < kRunsPerIteration; ++run) {
        if (trial_->prepare) trial_->prepare();
        const Clock::time_point start = Clock::now();
        trial_->run();
        times.push_back(Clock::now() - start);
      }
    }
    std::ranges::sort(times);
    return times[times.size() * percent / 100];
  }

  Workload workload_;
  std::int64_t entities_;
  std::optional<Trial> trial_;
  double answer_ = 0;
  double bytes_ = 0;
};

void RunWorkloads(std::int64_t entities) {
  const Registration of_main_file(Workloads());
  for (const Workload& workload : Registered()) {
    benchmark::RegisterBenchmark(workload.name.c_str(), Measurement(workload, entities))
        ->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace

Registration::Registration(const std::vector<Workload>& workloads) {
  Registered().insert(Registered().end(), workloads.begin(), workloads.end());
}

}  // namespace entable::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::int64_t entities = argc == 2 ? std::strtoll(argv[1], nullptr, 10) : 0;
  if (entities <= 0) {
    std::cerr << "usage: " << argv[0] << " [--benchmark_...] ENTITIES\n";
    return 2;
  }
  try {
    entable::bench::RunWorkloads(entities);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
