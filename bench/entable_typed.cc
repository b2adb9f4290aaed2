// Entable through its typed C++ calls. The library is as shipped; this file, where the loop of
// `each` is compiled, is optimised for this CPU as the peers are.
#include <memory>
#include <string>
#include <vector>

#include "bench/data.h"
#include "bench/entable_typed.h"
#include "bench/entable_world.h"
#include "bench/native.h"
#include "entable/entable.h"

namespace entable::bench {

ENTABLE_COMPONENT(Position, x, y, z);
ENTABLE_COMPONENT(Velocity, dx, dy, dz);
ENTABLE_COMPONENT(Health, hp, team);
ENTABLE_COMPONENT(Burning, heat);

struct Target {
  Entity who;
};
ENTABLE_COMPONENT(Target, who);

namespace {

struct TypedWorld {
  explicit TypedWorld(std::int64_t entities) {
    for (std::int64_t i = 0; i < entities; ++i) {
      ids.push_back(world.spawn(PositionOf(i), VelocityOf(i), HealthOf(i), Target{}));
    }
  }

  World world;
  std::vector<Entity> ids;
};

double SumOfPositions(World& world) {
  double sum = 0;
  world.each<const Position>([&](const Position& p) { sum += SumOf(p); });
  return sum;
}

// After `statements`.
Trial MoveByEach(std::int64_t entities, const std::string& statements) {
  const auto full = std::make_shared<TypedWorld>(entities);
  full->world.run_script(statements).value();
  return {.run =
              [=] {
                full->world.each<Position, const Velocity>(
                    [](Position& p, const Velocity& v) { MoveOne(p, v); });
              },
          .answer = [=] { return SumOfPositions(full->world); }};
}

Trial SpawnSingly(std::int64_t entities) {
  const auto world = std::make_shared<World>();
  return {.run =
              [=] {
                for (std::int64_t i = 0; i < entities; ++i) {
                  world->spawn(Position{static_cast<float>(i), 0, 0}, Velocity{1, 2, 3});
                }
              },
          .answer = [=] { return SumOfPositions(*world); },
          .prepare = [=] { *world = World(); }};
}

Trial AddThenRemoveSingly(std::int64_t entities, const std::string& storage) {
  const auto full = std::make_shared<TypedWorld>(entities);
  full->world.query("CREATE COMPONENT Burning (heat FLOAT) " + storage).value();
  const auto burned = std::make_shared<double>();
  return {.run =
              [=] {
                World& world = full->world;
                for (const Entity id : full->ids) world.add(id, Burning{1}).value();
                *burned = world.query("SELECT count(*) FROM Burning")->at(0, 0).as<double>();
                for (const Entity id : full->ids) world.remove<Burning>(id).value();
              },
          .answer = [=] { return *burned; }};
}

Trial ReadSingly(std::int64_t entities) {
  const auto full = std::make_shared<TypedWorld>(entities);
  Probes<Entity> probes(entities, [&](std::int64_t i) { return full->ids[i]; });
  return Reads([full, probes]() mutable { return full->world.get<Health>(probes.Next())->hp; });
}

}  // namespace

std::vector<Workload> WithTypedCalls(std::vector<Workload> workloads) {
  const std::vector<Workload> typed = {
      {"move_each", [](std::int64_t n) { return MoveByEach(n, ""); }},
      {"move_each_tracked",
       [](std::int64_t n) { return MoveByEach(n, "ALTER COMPONENT Position SET TRACKED"); }},
      {"move_each_archetypes",
       [](std::int64_t n) {
         return MoveByEach(n, SpreadOverArchetypes("Position", "substr(entity::TEXT, 2)::INT"));
       }},
      {"spawn_one", SpawnSingly},
      {"add_remove_one", [](std::int64_t n) { return AddThenRemoveSingly(n, ""); }},
      {"add_remove_one_sparse",
       [](std::int64_t n) { return AddThenRemoveSingly(n, "STORAGE SPARSE"); }},
      {"read_one", ReadSingly},
  };
  workloads.insert(workloads.end(), typed.begin(), typed.end());
  return workloads;
}

}  // namespace entable::bench
