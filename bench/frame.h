// The world of the frame: eight kinds of entity, shuffled, and seven small systems. In order:
//
//   fall     {Velocity, Weight}    dy -= g * dt
//   move     {Position, Velocity}  p += v * dt
//   bounce   {Position, Velocity}  dy = -dy where y < 0 and dy < 0
//   poison   {Health, Poison}      hp -= damage
//   revive   {Health}              hp = 100 where hp <= 0
//   reload   {Cooldown}            remaining -= dt while it is above 0, and then back to period
//   animate  {Sprite}              image = (image + 1) % 8
//
// The answer is the sum of every field that they write, after one frame.
#ifndef ENTABLE_BENCH_FRAME_H_
#define ENTABLE_BENCH_FRAME_H_

#include <array>
#include <cstdint>

#include "bench/data.h"

namespace entable::bench {

struct Weight {
  float g;
};
struct Poison {
  std::int32_t damage;
};
struct Cooldown {
  float remaining, period;
};
struct Sprite {
  std::int32_t image;
};

inline constexpr Weight kWeight{8};
inline constexpr Poison kPoison{3};
inline constexpr float kReloadPeriod = 2;

// What an entity has besides a Position.
struct Kind {
  bool velocity, weight, health, poison, cooldown, sprite;
};

inline constexpr auto kKinds = std::to_array<Kind>({
    {.sprite = true},                                                      // scenery
    {.velocity = true},                                                    // bullet
    {.velocity = true, .weight = true, .sprite = true},                    // debris
    {.health = true, .cooldown = true, .sprite = true},                    // turret
    {.velocity = true, .health = true, .sprite = true},                    // bird
    {.velocity = true, .weight = true, .health = true, .sprite = true},    // monster
    {.velocity = true, .health = true, .cooldown = true, .sprite = true},  // drone
    {true, true, true, true, true, true},                                  // poisoned soldier
});

inline std::int64_t KindOf(std::int64_t i) { return Draw(i, 10, kKinds.size()); }
inline Cooldown CooldownOf(std::int64_t i) {
  return {static_cast<float>(Draw(i, 11, 32)) / 16, kReloadPeriod};
}
inline Sprite SpriteOf(std::int64_t i) { return {static_cast<std::int32_t>(Draw(i, 12, 8))}; }

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_FRAME_H_
