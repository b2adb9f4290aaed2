// The move of the full world, with what remembers it: tracking and history.
#include <string>

#include "bench/entable_world.h"

namespace entable::bench {
namespace {

Trial MoveTracked(std::int64_t entities) {
  const WorldPtr world = FullWorld(entities);
  world->query("ALTER COMPONENT Position SET TRACKED").value();
  return MoveIn(world);
}

// The history is full before the first run, so each tick also lets the oldest one go.
Trial MoveInTicks(std::int64_t entities, int history) {
  constexpr int kWarmTicks = 10;
  const WorldPtr world = FullWorld(entities);
  const std::string dt = "CAST(" + std::to_string(kTimeStep) + " AS FLOAT)";
  world
      ->run_script("CREATE SYSTEM move AS UPDATE {Position, Velocity} SET x = x + dx * " + dt +
                   ", y = y + dy * " + dt + ", z = z + dz * " + dt + "; SET history = " +
                   std::to_string(history) + "; TICK " + std::to_string(kWarmTicks))
      .value();
  return {.run = Prepared(world, "TICK"), .answer = AnswerOf(world, kSumOfPositions)};
}

const Registration kTracking({
    {"move_tracked", MoveTracked},
    {"move_tick", [](std::int64_t n) { return MoveInTicks(n, 0); }},
    {"move_history", [](std::int64_t n) { return MoveInTicks(n, 8); }},
});

}  // namespace
}  // namespace entable::bench
