// The full world with every entity in an archetype of its own: its tags spell its number.
#include <string>

#include "bench/entable_world.h"

namespace entable::bench {
namespace {

std::string TagName(int bit) { return "Tag" + std::to_string(bit); }

WorldPtr WorldWithTags(std::int64_t entities) {
  WorldPtr world = EmptyWorld();
  for (int bit = 0; (entities >> bit) != 0; ++bit)
    world->query("CREATE COMPONENT " + TagName(bit)).value();
  return world;
}

void PopulateApart(World& world, std::int64_t entities) {
  for (std::int64_t i = 0; i < entities; ++i) {
    std::string sql = "INSERT INTO {Position, Velocity, Health, Target";
    for (int bit = 0; (i >> bit) != 0; ++bit) {
      if ((i >> bit & 1) != 0) sql += ", " + TagName(bit);
    }
    sql += "} (x, y, z, dx, dy, dz, hp, team) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    const auto [x, y, z] = PositionOf(i);
    const auto [dx, dy, dz] = VelocityOf(i);
    world.query(sql, x, y, z, dx, dy, dz, HealthOf(i).hp, HealthOf(i).team).value();
  }
}

Trial ScanArchetypes(std::int64_t entities) {
  const WorldPtr world = WorldWithTags(entities);
  PopulateApart(*world, entities);
  return Query(world, kFilter);
}

Trial HoldArchetypes(std::int64_t entities) {
  const WorldPtr world = WorldWithTags(entities);
  return {.run = [=] { PopulateApart(*world, entities); },
          .answer = AnswerOf(world, kSumOfPositions),
          .measure = Measure::kMemory};
}

const Registration kArchetypes({
    {"archetypes_scan", ScanArchetypes},
    {"archetypes_memory", HoldArchetypes},
});

}  // namespace
}  // namespace entable::bench
