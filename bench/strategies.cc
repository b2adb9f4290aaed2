// Prints how many circles fit in a frame's budget, for each way to find and resolve collisions.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "bench/circle_world.h"

namespace entable::bench {
namespace {

constexpr std::array<double, 5> kBudgets = {1, 2, 4, 8, 16};  // milliseconds

struct Way {
  std::string name;
  std::string strategy;
  std::string schema;
  std::vector<std::string> frame;
};

std::vector<Way> Ways() {
  const std::string find = R"(
      SELECT a.entity AS source, b.entity AS target
      FROM {Position, Collider} a, {Position, Collider} b
      WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r)";
  const std::string resolve = R"(
      UPDATE Position a
      SET x = a.x + sum((a.x - h.target->Position.x) * 0.1),
          y = a.y + sum((a.y - h.target->Position.y) * 0.1)
      FROM Hit h WHERE h.source = a.entity)";
  const std::vector<std::string> stored = {"INSERT INTO Hit (source, target)" + find, resolve,
                                           "DELETE FROM Hit"};
  return {
      {"links, STORAGE ARCHETYPE", "nested_loop", "CREATE RELATION Hit STORAGE ARCHETYPE", stored},
      {"links", "nested_loop", "CREATE RELATION Hit", stored},
      {"an entity per collision", "nested_loop",
       "CREATE COMPONENT Hit (source ENTITY, target ENTITY)", stored},
      {"a list of pairs", "nested_loop", "", {"WITH Hit AS (" + find + ")" + resolve}},
      {"grid, per_cell", "per_cell", "", {kPushApart}},
      {"grid, per_entity", "per_entity", "", {kPushApart}},
      {"auto", "auto", "", {kPushApart}},
  };
}

// The processor time of the quickest of a few frames.
double Milliseconds(const Way& way, std::int64_t circles) {
  const auto world = CircleWorld(circles, Layout::kSpread, way.strategy);
  if (!way.schema.empty()) world->query(way.schema).value();
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  for (int frame = 0; frame < 5; ++frame) {
    world->query(kPutBack).value();
    const std::clock_t start = std::clock();
    for (const std::string& statement : way.frame) world->query(statement).value();
    best = std::min(best, std::clock() - start);
  }
  return 1000 * static_cast<double>(best) / CLOCKS_PER_SEC;
}

// Grows the world by steps, and interpolates between the two on either side of each budget.
void PrintRow(const Way& way) {
  constexpr double kGrowth = 1.3;
  std::cout << "| " << std::left << std::setw(24) << way.name << std::right;
  double circles = 16;
  double time = Milliseconds(way, std::llround(circles));
  double time_before = time / kGrowth;
  for (const double budget : kBudgets) {
    while (time <= budget) {
      circles *= kGrowth;
      time_before = time;
      time = Milliseconds(way, std::llround(circles));
    }
    const double steps_back = std::log(time / budget) / std::log(time / time_before);
    std::cout << " | " << std::setw(6) << std::llround(circles / std::pow(kGrowth, steps_back));
  }
  std::cout << " |\n" << std::flush;
}

}  // namespace
}  // namespace entable::bench

int main() {
  try {
    std::cout << "| Circles that fit in      |   1 ms |   2 ms |   4 ms |   8 ms |  16 ms |\n"
                 "| ------------------------ | -----: | -----: | -----: | -----: | -----: |\n";
    for (const auto& way : entable::bench::Ways()) entable::bench::PrintRow(way);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
