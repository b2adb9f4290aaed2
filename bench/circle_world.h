// The circles of collide.h in an Entable world.
#ifndef ENTABLE_BENCH_CIRCLE_WORLD_H_
#define ENTABLE_BENCH_CIRCLE_WORLD_H_

#include <memory>
#include <string>

#include "bench/collide.h"
#include "entable/entable.h"

namespace entable::bench {

inline constexpr const char* kPushApart = R"(
    UPDATE {Position, Collider} a
    SET x = a.x + sum((a.x - b.x) * 0.1), y = a.y + sum((a.y - b.y) * 0.1)
    FROM {Position, Collider} b
    WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r)";
inline constexpr const char* kPutBack = "UPDATE {Position, Start} SET x = x0, y = y0";

inline std::shared_ptr<World> CircleWorld(std::int64_t count, Layout layout,
                                          const std::string& strategy) {
  auto world = std::make_shared<World>();
  world
      ->run_script("SET spatial_join = " + strategy + R"(;
      SET threads = 1;
      SET result_cache = off;
      CREATE COMPONENT Position (x FLOAT, y FLOAT);
      CREATE COMPONENT Collider (r FLOAT);
      CREATE COMPONENT Start (x0 FLOAT, y0 FLOAT);)")
      .value();
  auto insert =
      world->prepare("INSERT INTO {Position, Collider, Start} VALUES ($1, $2, $3, $1, $2)").value();
  for (const Circle& circle : MakeCircles(count, layout)) {
    insert.run(circle.x, circle.y, circle.r).value();
  }
  return world;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_CIRCLE_WORLD_H_
