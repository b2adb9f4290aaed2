// The systems of systems.h in Entable, compiled and with `jit` off.
#include <string>
#include <vector>

#include "bench/entable_world.h"
#include "bench/systems.h"

namespace entable::bench {
namespace {

template <typename Describe>
std::string ForEachField(const BodySystem& system, const std::string& between, Describe describe) {
  std::string list;
  for (const std::string& name : system.Fields()) {
    list += (list.empty() ? "" : between) + describe(name, BodyFieldNamed(name));
  }
  return list;
}

WorldPtr WorldOfBodies(const BodySystem& system, std::int64_t entities) {
  const auto declare = [](auto& name, auto& field) { return name + " " + field.type; };
  const auto fill = [](auto& /*name*/, auto& field) { return field.InSql(); };
  WorldPtr world = EmptyWorld();
  world->query("CREATE COMPONENT Body (" + ForEachField(system, ", ", declare) + ")").value();
  world
      ->query("INSERT INTO Body SELECT " + ForEachField(system, ", ", fill) + " FROM range(?)",
              entities)
      .value();
  return world;
}

std::function<double()> SumOfBodies(const WorldPtr& world, const BodySystem& system) {
  const auto sum = [](auto& name, auto& field) {
    return "sum(abs(" + name + (field.type == "BOOL" ? "::INT))" : "))::DOUBLE");
  };
  return AnswerOf(world, "SELECT " + ForEachField(system, " + ", sum) + " FROM Body");
}

Trial RunOnBodies(const BodySystem& system, std::int64_t entities, bool jit) {
  const WorldPtr world = WorldOfBodies(system, entities);
  if (!jit) world->query("SET jit = off").value();
  if (system.sql.starts_with("SELECT")) return Query(world, system.sql);
  const bool has_step = system.sql.find(":dt") != std::string::npos;
  return {has_step ? Prepared(world, system.sql, kTimeStep) : Prepared(world, system.sql),
          SumOfBodies(world, system)};
}

Trial TickOfBodies(std::int64_t entities) {
  const WorldPtr world = WorldOfBodies(BodyTick(), entities);
  world->run_script(BodyTick().sql).value();
  return {Prepared(world, "TICK"), SumOfBodies(world, BodyTick())};
}

std::vector<Workload> BodyWorkloads() {
  std::vector<Workload> workloads = {{"system_tick", TickOfBodies}};
  for (const BodySystem& system : BodySystems()) {
    for (const bool jit : {true, false}) {
      workloads.push_back({(jit ? "system_" : "no_jit_") + system.name,
                           [=](std::int64_t n) { return RunOnBodies(system, n, jit); }});
    }
  }
  return workloads;
}

const Registration kBodySystems(BodyWorkloads());

}  // namespace
}  // namespace entable::bench
