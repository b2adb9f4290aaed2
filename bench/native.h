// The steps that the contenders written in C++ have in common.
#ifndef ENTABLE_BENCH_NATIVE_H_
#define ENTABLE_BENCH_NATIVE_H_

#include <array>
#include <cstdint>
#include <memory>

#include "bench/data.h"
#include "bench/harness.h"

namespace entable::bench {

inline void MoveOne(Position& p, const Velocity& v) {
  p.x += v.dx * kTimeStep;
  p.y += v.dy * kTimeStep;
  p.z += v.dz * kTimeStep;
}

// Without a branch, so that a loop over it vectorises.
inline std::int32_t Matches(std::int32_t hp, float x) { return (hp < 50) & (x > 0); }

inline Velocity Towards(const Position& to, const Position& from) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

inline double SumOf(const Position& p) { return double{p.x} + p.y + p.z; }
inline double SumOf(const Velocity& v) { return double{v.dx} + v.dy + v.dz; }

// `read` gives one number each time that it is called.
template <typename Read>
Trial Reads(Read read) {
  auto sum = std::make_shared<double>();
  return {.run =
              [sum, read]() mutable {
                for (std::int64_t i = 0; i < kReadsPerRun; ++i) *sum += read();
              },
          .answer = [sum] { return *sum; },
          .operations = kReadsPerRun};
}

class TeamAverages {
 public:
  void Add(Health health) {
    teams_[health.team].hp += health.hp;
    ++teams_[health.team].members;
  }

  double digest() const {
    Digest digest;
    for (const auto [hp, members] : teams_) {
      if (members > 0) digest.Add(static_cast<double>(hp) / static_cast<double>(members));
    }
    return digest.value();
  }

 private:
  struct Team {
    std::int64_t hp, members;
  };
  std::array<Team, 8> teams_{};
};

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_NATIVE_H_
