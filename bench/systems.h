// Numeric systems as games and simulations have them. Each runs on a table Body of just its own
// fields, and keeps its numbers in a steady range however often it runs.
#ifndef ENTABLE_BENCH_SYSTEMS_H_
#define ENTABLE_BENCH_SYSTEMS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "bench/data.h"

namespace entable::bench {

// (one of `values` whole numbers, from `first` on) / `divisor`. A fifth may be NULL.
struct BodyField {
  std::string type;
  std::int64_t stream;
  std::int64_t values;
  std::int64_t first = 0;
  std::int64_t divisor = 1;
  bool has_nulls = false;

  std::optional<double> Of(std::int64_t i) const {
    if (has_nulls && Draw(i, 0, 5) == 0) return std::nullopt;
    return static_cast<double>(Draw(i, stream, values) + first) / static_cast<double>(divisor);
  }

  std::string InSql() const {
    std::string value = "(" + DrawInSql(stream, values) + " + " + std::to_string(first) + ")";
    if (divisor != 1) value += " / " + std::to_string(divisor) + ".0";
    value = "(" + value + ")::" + type;
    return has_nulls ? "CASE WHEN " + DrawInSql(0, 5) + " <> 0 THEN " + value + " END" : value;
  }
};

inline const BodyField& BodyFieldNamed(const std::string& name) {
  static const std::map<std::string, BodyField> fields = {
      {"hp", {"INT", 1, 100}},
      {"max_hp", {"INT", 2, 100, 100}},
      {"regen", {"INT", 3, 5}},
      {"damage", {"INT", 4, 20}},
      {"armor", {"INT", 5, 80}},
      {"team", {"INT", 6, 8}},
      {"roll", {"INT", 7, 100}},
      {"timer", {"INT", 8, 30}},
      {"reload", {"INT", 9, 40, 20}},
      {"frame", {"INT", 10, 4}},
      {"frames", {"INT", 11, 12, 4}},
      {"state", {"INT", 12, 4}},
      {"cell", {"INT", 13, 1}},
      {"shield", {"INT", 14, 50, 0, 1, true}},
      {"seed", {"BIGINT", 15, 1'000'000'007}},
      {"asleep", {"BOOL", 16, 2}},
      {"x", {"FLOAT", 17, 16'000, 0, 16}},
      {"y", {"FLOAT", 18, 16'000, 0, 16}},
      {"dx", {"FLOAT", 19, 256, -127, 16}},
      {"dy", {"FLOAT", 20, 255, -255, 32}},
      {"tx", {"FLOAT", 21, 16'000, -16'001, 16}},
      {"ty", {"FLOAT", 22, 16'000, 0, 16}},
      {"speed", {"FLOAT", 23, 64, 16, 16}},
      {"angle", {"FLOAT", 24, 800, -400, 128}},
      {"haste", {"FLOAT", 25, 16, 8, 16, true}},
      {"qw", {"FLOAT", 26, 64, 1, 64}},
      {"qx", {"FLOAT", 27, 64, -32, 64}},
      {"qy", {"FLOAT", 28, 64, -32, 64}},
      {"qz", {"FLOAT", 29, 64, -32, 64}},
      {"light", {"FLOAT", 30, 64, 1, 64}},
      {"gold", {"DOUBLE", 31, 16'000, 0, 16}},
      {"wage", {"DOUBLE", 32, 16, 1}},
      {"px", {"DOUBLE", 33, 1600, 160, 16}},
      {"py", {"DOUBLE", 34, 1600, 160, 16}},
      {"vx", {"DOUBLE", 35, 64, -32, 16}},
      {"vy", {"DOUBLE", 36, 64, -32, 16}}};
  return fields.at(name);
}

// The answer of a query is its one number. That of an update is the sum of the magnitudes of all
// its fields, and :dt is kTimeStep.
struct BodySystem {
  std::vector<std::string> Fields() const {
    std::vector<std::string> names;
    std::istringstream words(fields);
    for (std::string name; words >> name;) names.push_back(name);
    return names;
  }

  std::string name;
  std::string fields;
  std::string sql;
};

inline std::vector<BodySystem> BodySystems() {
  const std::string move_some = "UPDATE Body SET x = x + dx * :dt, y = y + dy * :dt WHERE roll < ";
  const std::string speed = "sqrt(dx * dx + dy * dy)";
  const std::string cubed = "((px * px + py * py + 1) * sqrt(px * px + py * py + 1))";
  const std::string w = "(qw - (dx * qx + dy * qy) * :dt)";
  const std::string x = "(qx + (dx * qw + dy * qz) * :dt)";
  const std::string y = "(qy + (dy * qw - dx * qz) * :dt)";
  const std::string z = "(qz + (dx * qy - dy * qx) * :dt)";
  const std::string unit = " * (1 / sqrt(" + w + " * " + w + " + " + x + " * " + x + " + " + y +
                           " * " + y + " + " + z + " * " + z + "))";
  return {
      {"regen", "hp regen max_hp", "UPDATE Body SET hp = least(hp + regen, max_hp)"},
      {"cooldown", "timer reload",
       "UPDATE Body SET timer = CASE WHEN timer > 0 THEN timer - 1 ELSE reload END"},
      {"age", "timer", "UPDATE Body SET timer = timer + 1"},
      {"animate", "frame", "UPDATE Body SET frame = (frame + 1) % 12"},
      {"animate_each", "frame frames", "UPDATE Body SET frame = (frame + 1) % frames"},
      {"damage", "hp damage armor max_hp",
       "UPDATE Body SET hp = clamp(hp + 5 - damage * (100 - armor) / 100, 0, max_hp)"},
      {"dice", "seed", "UPDATE Body SET seed = (seed * 48271 + 11) % 2147483647"},
      {"states", "state timer hp",
       "UPDATE Body SET state = CASE WHEN hp < 10 THEN 3 WHEN timer > 0 THEN state "
       "WHEN state = 0 THEN 1 WHEN state = 1 THEN 2 ELSE 0 END, "
       "timer = CASE WHEN timer > 0 THEN timer - 1 ELSE 10 + 5 * state END"},
      {"where_1", "x y dx dy roll", move_some + "1"},
      {"where_50", "x y dx dy roll", move_some + "50"},
      {"where_99", "x y dx dy roll", move_some + "99"},
      {"shield", "shield regen", "UPDATE Body SET shield = (shield + regen) % 64"},
      {"haste", "x dx haste", "UPDATE Body SET x = x + dx * coalesce(haste, 1) * :dt"},
      {"economy", "gold wage", "UPDATE Body SET gold = greatest(gold * 0.999 + wage - 4, 0)"},
      {"gravity", "vx vy px py",
       "UPDATE Body SET vx = vx - px * (:dt / " + cubed + "), vy = vy - py * (:dt / " + cubed +
           ")"},
      {"limit_speed", "dx dy speed",
       "UPDATE Body SET dx = CASE WHEN " + speed + " > speed THEN dx * (speed / " + speed +
           ") ELSE dx END, dy = CASE WHEN " + speed + " > speed THEN dy * (speed / " + speed +
           ") ELSE dy END"},
      {"seek", "dx dy x y tx ty speed",
       "UPDATE Body SET dx = (tx - x) * (speed / hypot(tx - x, ty - y)), "
       "dy = (ty - y) * (speed / hypot(tx - x, ty - y))"},
      {"spin", "qw qx qy qz dx dy",
       "UPDATE Body SET qw = " + w + unit + ", qx = " + x + unit + ", qy = " + y + unit +
           ", qz = " + z + unit},
      {"wrap", "x dx", "UPDATE Body SET x = (x + dx * :dt + 1000) % 1000"},
      {"bounce", "x dx",
       "UPDATE Body SET x = x + dx * :dt, "
       "dx = CASE WHEN x < 0 THEN abs(dx) WHEN x > 1000 THEN -abs(dx) ELSE dx END"},
      {"sleep", "asleep dx dy state",
       "UPDATE Body SET asleep = dx * dx + dy * dy < 16 AND state IN (0, 2)"},
      {"grid", "cell x y", "UPDATE Body SET cell = floor(x / 16)::INT + 64 * floor(y / 16)::INT"},
      {"team_hp", "hp team", "SELECT sum(hp) FROM Body WHERE team = 3"},
      {"energy", "dx dy hp", "SELECT sum(dx * dx + dy * dy) FROM Body WHERE hp >= 50"},
      {"threat", "damage armor hp",
       "SELECT sum(damage * armor) FILTER (WHERE hp BETWEEN 20 AND 80) FROM Body"},
      {"count_near", "x y hp",
       "SELECT count(*) FROM Body "
       "WHERE (x - 500) * (x - 500) + (y - 500) * (y - 500) < 90000 AND hp > 10"},
      {"count_hurt", "hp max_hp team",
       "SELECT count(*) FROM Body WHERE hp * 2 < max_hp AND team <> 3"},
      {"heading", "dx dy angle speed",
       "UPDATE Body SET dx = cos(angle) * speed, dy = sin(angle) * speed"},
      {"aim", "angle x y tx ty", "UPDATE Body SET angle = atan2(ty - y, tx - x)"},
      {"fog", "light x", "UPDATE Body SET light = exp(-0.004 * x)"},
      {"falloff", "light x speed", "UPDATE Body SET light = pow(1 + x / 256, -speed)"},
      {"tide", "vy px", "UPDATE Body SET vy = 2 * sin(px * 0.25 + 1)"},
      {"growth", "vx wage gold", "UPDATE Body SET vx = pow(1 + gold / 1024, wage / 3)"},
  };
}

// Six systems, for one tick.
inline BodySystem BodyTick() {
  return {"tick", "x y dx dy hp", R"(
      CREATE SYSTEM fall AS UPDATE Body SET dy = dy - 0.5;
      CREATE SYSTEM drag AS UPDATE Body SET dx = dx * 0.875 + 0.25, dy = dy * 0.875;
      CREATE SYSTEM move AS UPDATE Body SET x = x + dx * 0.0625, y = y + dy * 0.0625;
      CREATE SYSTEM land AS UPDATE Body SET hp = greatest(hp - 5, 0), dy = abs(dy) WHERE y < 0;
      CREATE SYSTEM fence AS UPDATE Body SET x = clamp(x, 0, 1000), y = clamp(y, 0, 1000);
      CREATE SYSTEM heal AS UPDATE Body SET hp = least(hp + 1, 100) WHERE x < 500)"};
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_SYSTEMS_H_
