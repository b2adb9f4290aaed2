// The circles of the collision workloads. Their coordinates are multiples of 1/16, so every
// contender finds the same pairs.
#ifndef ENTABLE_BENCH_COLLIDE_H_
#define ENTABLE_BENCH_COLLIDE_H_

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"

namespace entable::bench {

inline constexpr float kRadius = 16;
// A push is a tenth of a sum of sixteenths, so this makes it a whole number.
inline constexpr double kPushUnits = 160;

enum class Layout : std::uint8_t {
  // As dense as 6,713 circles are on 1920 by 1080: about 5 pairs each.
  kSpread,
  // On about as much ground, but as many at each distance from its middle.
  kCrowded,
};

struct Circle {
  float x, y, r;
};

inline std::vector<Circle> MakeCircles(std::int64_t count, Layout layout) {
  constexpr std::int64_t kSteps = 1 << 20;
  const double scale = std::sqrt(static_cast<double>(count) / 6713);
  const auto snap = [](double value) { return static_cast<float>(std::round(value * 16) / 16); };
  std::vector<Circle> circles;
  for (std::int64_t i = 0; i < count; ++i) {
    const double u = static_cast<double>(Draw(i, 0, kSteps)) / kSteps;
    const double v = static_cast<double>(Draw(i, 1, kSteps)) / kSteps;
    if (layout == Layout::kSpread) {
      circles.push_back({snap(u * 1920 * scale), snap(v * 1080 * scale), kRadius});
    } else {
      const double away = u * 812 * scale;
      const double angle = 2 * std::numbers::pi * v;
      circles.push_back({snap(away * std::cos(angle)), snap(away * std::sin(angle)), kRadius});
    }
  }
  return circles;
}

// Each contender that can collide defines this, and adds `others` to it.
std::vector<Workload> WithCollisions(std::vector<Workload> others);

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_COLLIDE_H_
