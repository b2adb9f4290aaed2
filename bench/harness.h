// What every contender's program shares: how a workload is declared, timed and checked.
//
// A program defines Workloads(), and is run as `bench_NAME [--benchmark_...] ENTITIES`. A workload
// builds its world once. Its first run is not timed, and gives the answer that report.py compares
// between contenders.
#ifndef ENTABLE_BENCH_HARNESS_H_
#define ENTABLE_BENCH_HARNESS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace entable::bench {

enum class Measure : std::uint8_t {
  // The mean of the runs.
  kTime,
  // Of runs that are timed one by one.
  kMedianTime,
  k99thPercentileTime,
  // What the first run leaves in use.
  kMemory,
  // The most that the first run has in use.
  kPeakMemory,
};

struct Trial {
  // The work that is timed.
  std::function<void()> run;
  // A number that sums up what the first run did.
  std::function<double()> answer;
  // If given, it comes before every run and is not timed.
  std::function<void()> prepare = {};
  // What the time of a run is divided by, if not the number of entities.
  std::int64_t operations = 0;
  Measure measure = Measure::kTime;
};

struct Workload {
  // A row of report.py, and after a colon the form, if the contender has several: "move:view".
  std::string name;
  std::function<Trial(std::int64_t entities)> build;
};

std::vector<Workload> Workloads();

// At namespace scope in any other file of a program, this adds to its workloads.
struct Registration {
  explicit Registration(const std::vector<Workload>& workloads);
};

// The same workload, measured in another way.
template <Measure kMeasure, Trial (*Build)(std::int64_t)>
Trial MeasuredBy(std::int64_t entities) {
  Trial trial = Build(entities);
  trial.measure = kMeasure;
  return trial;
}
template <Trial (*Build)(std::int64_t)>
Trial AtPeakMemory(std::int64_t entities) {
  return MeasuredBy<Measure::kPeakMemory, Build>(entities);
}

// Sums up numbers in a way that depends on their order.
class Digest {
 public:
  void Add(double number) { sum_ += number * static_cast<double>(count_++ % 7 + 1); }
  double value() const { return sum_; }

 private:
  double sum_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_HARNESS_H_
