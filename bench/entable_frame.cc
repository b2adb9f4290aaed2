// The frame of frame.h, as systems that TICK runs.
#include <string>

#include "bench/entable_world.h"
#include "bench/frame.h"

namespace entable::bench {
namespace {

constexpr const char* kFrameSchema = R"(
    CREATE SINGLETON Clock (dt FLOAT);
    CREATE COMPONENT Weight (g FLOAT);
    CREATE COMPONENT Poison (damage INT);
    CREATE COMPONENT Cooldown (remaining FLOAT, period FLOAT);
    CREATE COMPONENT Sprite (image INT);

    CREATE SYSTEM fall AS UPDATE {Velocity, Weight} SET dy = dy - g * Clock.dt;
    CREATE SYSTEM move AS UPDATE {Position, Velocity}
      SET x = x + dx * Clock.dt, y = y + dy * Clock.dt, z = z + dz * Clock.dt;
    CREATE SYSTEM bounce AS UPDATE {Position, Velocity} SET dy = -dy WHERE y < 0 AND dy < 0;
    CREATE SYSTEM poison AS UPDATE {Health, Poison} SET hp = hp - damage;
    CREATE SYSTEM revive AS UPDATE Health SET hp = 100 WHERE hp <= 0;
    CREATE SYSTEM reload AS UPDATE Cooldown
      SET remaining = CASE WHEN remaining > 0 THEN remaining - Clock.dt ELSE period END;
    CREATE SYSTEM animate AS UPDATE Sprite SET image = (image + 1) % 8)";

constexpr const char* kSumOfWrittenFields = R"(
    SELECT (SELECT sum(x) + sum(y) + sum(z) FROM Position) + (SELECT sum(dy) FROM Velocity) +
           (SELECT sum(hp) FROM Health) + (SELECT sum(remaining) FROM Cooldown) +
           (SELECT sum(image) FROM Sprite))";

void InsertKind(World& world, std::size_t number, std::int64_t entities) {
  const Kind& kind = kKinds[number];
  std::string components = "Position";
  std::string values = FieldsInSql("x, y, z", entities);
  const auto add_if = [&](bool has, const std::string& component, const std::string& fields) {
    if (!has) return;
    components += ", " + component;
    values += ", " + fields;
  };
  add_if(kind.velocity, "Velocity", FieldsInSql("dx, dy, dz", entities));
  add_if(kind.weight, "Weight", std::to_string(kWeight.g));
  add_if(kind.health, "Health", FieldsInSql("hp, team", entities));
  add_if(kind.poison, "Poison", std::to_string(kPoison.damage));
  add_if(kind.cooldown, "Cooldown",
         DrawInSql(11, 32) + " / 16.0, " + std::to_string(kReloadPeriod));
  add_if(kind.sprite, "Sprite", DrawInSql(12, 8));
  world
      .query("INSERT INTO {" + components + "} SELECT " + values + " FROM range(?) WHERE " +
                 DrawInSql(10, kKinds.size()) + " = " + std::to_string(number),
             entities)
      .value();
}

Trial FrameIn(const WorldPtr& world, std::int64_t entities) {
  world->run_script(kFrameSchema).value();
  world->query("UPDATE Clock SET dt = ?", kTimeStep).value();
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) InsertKind(*world, kind, entities);
  return {.run = Prepared(world, "TICK"),
          .answer = AnswerOf(world, kSumOfWrittenFields),
          .measure = Measure::kMedianTime};
}

Trial Frame(std::int64_t entities) { return FrameIn(EmptyWorld(), entities); }

const Registration kFrames({
    {"frame", Frame},
    {"frame_p99", MeasuredBy<Measure::k99thPercentileTime, Frame>},
    {"frame_two_threads", [](std::int64_t n) { return FrameIn(OnTwoThreads(EmptyWorld()), n); }},
});

}  // namespace
}  // namespace entable::bench
