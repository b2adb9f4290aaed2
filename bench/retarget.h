// The single writes that Entable and SQLite make: each gives a random entity a random target.
#ifndef ENTABLE_BENCH_RETARGET_H_
#define ENTABLE_BENCH_RETARGET_H_

#include <cstdint>

#include "bench/data.h"

namespace entable::bench {

inline constexpr std::int64_t kWritesPerRun = 256;

// Both are numbers of entities.
struct Retarget {
  std::int32_t hunter, target;
};

// The hunters come round again, but with other targets, so that every write changes its row.
class Retargets {
 public:
  explicit Retargets(std::int64_t entities)
      : entities_(entities),
        hunters_(entities, [](std::int64_t i) { return static_cast<std::int32_t>(i); }) {}

  Retarget Next() {
    state_ = state_ * 6'364'136'223'846'793'005 + 1;
    return {hunters_.Next(), static_cast<std::int32_t>((state_ >> 32) * entities_ >> 32)};
  }

 private:
  std::uint64_t entities_;
  Probes<std::int32_t> hunters_;
  std::uint64_t state_ = 1;
};

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_RETARGET_H_
