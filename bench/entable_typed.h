// Entable's workloads that go through its typed C++ calls.
#ifndef ENTABLE_BENCH_ENTABLE_TYPED_H_
#define ENTABLE_BENCH_ENTABLE_TYPED_H_

#include <vector>

#include "bench/harness.h"

namespace entable::bench {

std::vector<Workload> WithTypedCalls(std::vector<Workload> workloads);

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_ENTABLE_TYPED_H_
