// Collisions as a user writes them.
#include <memory>
#include <string>
#include <vector>

#include "bench/circle_world.h"

namespace entable::bench {
namespace {

double NumberFrom(const QueryResult& result) {
  Digest digest;
  for (const auto [number] : result.rows<double>()) digest.Add(number);
  return digest.value();
}

Trial CountPairs(std::int64_t count, Layout layout) {
  const auto run = [world = CircleWorld(count, layout, "auto")] {
    return NumberFrom(world
                          ->query(R"(
        SELECT count(*) FROM {Position, Collider} a, {Position, Collider} b
        WHERE a.entity < b.entity AND distance(a.Position, b.Position) < a.r + b.r)")
                          .value());
  };
  return {run, run};
}

Trial PushApart(std::int64_t count, Layout layout, const std::string& strategy, int threads = 1) {
  const std::shared_ptr<World> world = CircleWorld(count, layout, strategy);
  world->query("SET threads = " + std::to_string(threads)).value();
  const auto answer = [world] {
    return NumberFrom(world
                          ->query("SELECT sum(round(abs(x - x0) * $1) + round(abs(y - y0) * $1)) "
                                  "FROM {Position, Start}",
                                  kPushUnits)
                          .value());
  };
  return {[world] { world->query(kPushApart).value(); }, answer,
          [world] { world->query(kPutBack).value(); }};
}

}  // namespace

std::vector<Workload> WithCollisions(std::vector<Workload> others) {
  for (const Layout layout : {Layout::kSpread, Layout::kCrowded}) {
    const std::string suffix = layout == Layout::kSpread ? "" : "_crowded";
    const auto add_update = [&](const std::string& name, const std::string& strategy) {
      others.push_back({name, [=](std::int64_t n) { return PushApart(n, layout, strategy); }});
    };
    others.push_back(
        {"collide_count" + suffix, [=](std::int64_t n) { return CountPairs(n, layout); }});
    add_update("collide_update" + suffix, "auto");
    add_update("collide_auto" + suffix, "auto");
    add_update("collide_forced" + suffix + ":per_cell", "per_cell");
    add_update("collide_forced" + suffix + ":per_entity", "per_entity");
  }
  others.push_back({"collide_update_two_threads",
                    [](std::int64_t n) { return PushApart(n, Layout::kSpread, "auto", 2); }});
  return others;
}

}  // namespace entable::bench
