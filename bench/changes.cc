// What patches, checksums and subscriptions cost in a world of a million, beside doing without.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "entable/entable.h"

namespace entable::bench {
namespace {

constexpr std::uint32_t kEntities = 1'000'000;

struct Health {
  std::int32_t hp;
  std::int32_t team;
};

}  // namespace
}  // namespace entable::bench

ENTABLE_COMPONENT(entable::bench::Health, hp, team);

namespace entable::bench {
namespace {

World Populated() {
  World world;
  world.declare<Health>().value();
  world
      .query(R"(SET result_cache = off;
      CREATE COMPONENT Position (x FLOAT, y FLOAT, z FLOAT);
      CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT, dz FLOAT);
      INSERT INTO {Position, Velocity, Health}
      SELECT random(), random(), random(), random(), random(), random(), random_int(0, 999), i % 16
      FROM range(?))",
             kEntities)
      .value();
  return world;
}

double Microseconds(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double Median(int runs, const std::function<double()>& measure) {
  std::vector<double> times(runs);
  std::ranges::generate(times, measure);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void Show(std::string_view what, double time, std::string_view beside, double other, int target) {
  std::cout << std::fixed << std::setprecision(1) << "changes: " << what << " takes " << time
            << " us, 1/" << std::setprecision(0) << other / time << " of " << beside
            << " (target: 1/" << target << ")\n";
}

class Writer {
 public:
  // Each write makes a difference to every query that is timed.
  void Write(World& world, int count) {
    for (int i = 0; i < count; ++i) {
      const Entity id(1 + random_() % kEntities, 0);
      Health health = world.get<Health>(id).value();
      health.hp = (health.hp + 1) % 10;
      world.set(id, health).value();
    }
  }

 private:
  std::mt19937 random_{1};  // NOLINT(cert-msc*): every run is to make the same writes
};

void ReportPatches() {
  constexpr int kRuns = 21;
  World world = Populated();
  std::string saved;
  const double save = Median(5, [&] { return Microseconds([&] { saved = world.save()->bytes; }); });
  World replica;
  replica.load(saved).value();
  const double first = Median(5, [&] {
    const World unseen = world.fork();
    return Microseconds([&] { unseen.checksum().value(); });
  });
  Writer writer;
  std::vector<std::string> patches;
  const double diff = Median(kRuns, [&] {
    const World before = world.snapshot();
    writer.Write(world, 100);
    return Microseconds([&] { patches.push_back(world.diff(before).value()); });
  });
  auto patch = patches.begin();
  const double apply =
      Median(kRuns, [&] { return Microseconds([&] { replica.apply(*patch++).value(); }); });
  if (replica.checksum().value() != world.checksum().value())
    throw std::runtime_error("the replica differs");
  const double checksum = Median(kRuns, [&] {
    writer.Write(world, 100);
    return Microseconds([&] { world.checksum().value(); });
  });
  Show("diff after 100 writes", diff, "save", save, 50);
  Show("apply", apply, "save", save, 50);
  std::cout << "changes: the patch has " << patches[0].size() << " bytes (target: 8192)\n";
  Show("checksum after 100 writes", checksum, "the first", first, 20);
}

void ReportSubscriptions() {
  World world = Populated();
  Writer writer;
  for (const auto& [name, sql] :
       {std::pair("a filter", "SELECT entity, hp FROM Health WHERE hp < 10"),
        {"a projection", "SELECT entity, hp * 2, x + y FROM {Health, Position}"},
        {"a grouped sum", "SELECT team, sum(hp) FROM Health GROUP BY team"}}) {
    const Statement query = world.prepare(sql).value();
    const double run = Median(21, [&] { return Microseconds([&] { query.run().value(); }); });
    int calls = 0;
    const Subscription subscription =
        world.subscribe(sql, [&](const auto&, const auto&) { ++calls; }).value();
    constexpr int kWrites = 2001;
    const double write =
        Median(kWrites, [&] { return Microseconds([&] { writer.Write(world, 1); }); });
    if (calls != 1 + kWrites) throw std::runtime_error("a write was not told of");
    Show(std::string("a write beside ") + name, write, "its query", run, 100);
  }
}

}  // namespace
}  // namespace entable::bench

int main() {
  try {
    entable::bench::ReportPatches();
    entable::bench::ReportSubscriptions();
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
