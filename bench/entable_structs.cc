// A game's own structs: moving by a glm::vec3, filtering by an enum, and merging a scene.
#include <cstdint>
#include <glm/glm.hpp>
#include <memory>
#include <string>

#include "bench/entable_world.h"

ENTABLE_STRUCT(glm::vec3, x, y, z);

namespace entable::bench {
namespace {

struct Place {
  glm::vec3 pos{};
};
ENTABLE_COMPONENT(Place, pos);
struct Motion {
  glm::vec3 vel{};
};
ENTABLE_COMPONENT(Motion, vel);

constexpr const char* kSumOfPlaces = "SELECT sum(pos.x) + sum(pos.y) + sum(pos.z) FROM Place";

WorldPtr WorldOfVectors(std::int64_t entities) {
  WorldPtr world = EmptyWorld();
  world->declare<Place, Motion>().value();
  const std::string values = FieldsInSql("x, y, z, dx, dy, dz", entities);
  world->query("INSERT INTO {Place, Motion} SELECT " + values + " FROM range(?)", entities).value();
  return world;
}

Trial MoveVectors(std::int64_t entities) {
  const WorldPtr world = WorldOfVectors(entities);
  return {.run = Prepared(world, "UPDATE {Place, Motion} SET pos = pos + vel * :dt", kTimeStep),
          .answer = AnswerOf(world, kSumOfPlaces)};
}

Trial MoveVectorsByEach(std::int64_t entities) {
  const WorldPtr world = WorldOfVectors(entities);
  return {.run =
              [world] {
                world->each<Place, const Motion>([](Place& place, const Motion& motion) {
                  place.pos += motion.vel * kTimeStep;
                });
              },
          .answer = AnswerOf(world, kSumOfPlaces)};
}

Trial CountInState(std::int64_t entities, const std::string& type, const std::string& state) {
  const WorldPtr world = ArrangedWorld(
      entities, "CREATE TYPE Mood AS ENUM ('idle', 'hunt', 'flee'); CREATE COMPONENT Mind (state " +
                    type + "); UPDATE Health ADD Mind(state = CAST(hp % 3 AS " + type + "))");
  return Query(world, "SELECT count(*) FROM Mind WHERE state = " + state);
}

// A scene goes into a world that has an entity already, so that every id and reference changes.
Trial OpenScene(std::int64_t entities, bool merges) {
  const auto bytes = std::make_shared<std::string>(ChaseWorld(entities)->save()->bytes);
  const auto world = std::make_shared<WorldPtr>();
  return {.run =
              [=] {
                *world = EmptyWorld();
                (*world)->query("INSERT INTO Health VALUES (0, 0)").value();
                if (merges) (*world)->merge(*bytes).value();
                if (!merges) (*world)->load(*bytes).value();
              },
          .answer = [=] { return AnswerOf(*world, "SELECT sum(who->Health.hp) FROM Target")(); }};
}

const Registration kStructs({
    {"move_vectors", MoveVectors},
    {"move_vectors_each", MoveVectorsByEach},
    {"filter_integer", [](std::int64_t n) { return CountInState(n, "INT", "1"); }},
    {"filter_enum", [](std::int64_t n) { return CountInState(n, "Mood", "'hunt'"); }},
    {"load_scene", [](std::int64_t n) { return OpenScene(n, false); }},
    {"merge_scene", [](std::int64_t n) { return OpenScene(n, true); }},
});

}  // namespace
}  // namespace entable::bench
