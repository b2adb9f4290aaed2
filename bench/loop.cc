// Plain loops over arrays: the limit for one thread.
#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "bench/collide.h"
#include "bench/data.h"
#include "bench/harness.h"
#include "bench/native.h"

namespace entable::bench {
namespace {

using Axes = std::array<std::vector<float>, 3>;

struct Arrays {
  explicit Arrays(std::int64_t entities) {
    for (std::int64_t i = 0; i < entities; ++i) {
      const auto [x, y, z] = PositionOf(i);
      const auto [dx, dy, dz] = VelocityOf(i);
      Append(position, {x, y, z});
      Append(velocity, {dx, dy, dz});
      hp.push_back(HealthOf(i).hp);
      team.push_back(HealthOf(i).team);
    }
  }

  static void Append(Axes& axes, std::array<float, 3> values) {
    for (std::size_t axis = 0; axis < 3; ++axis) axes[axis].push_back(values[axis]);
  }

  Axes position;
  Axes velocity;
  std::vector<std::int32_t> hp;
  std::vector<std::int32_t> team;
};

void Advance(std::vector<float>& position, const std::vector<float>& velocity) {
  for (std::size_t i = 0; i < position.size(); ++i) position[i] += velocity[i] * kTimeStep;
}

template <typename Compute>
Trial Query(std::int64_t entities, Compute compute) {
  const auto world = std::make_shared<Arrays>(entities);
  const auto result = std::make_shared<double>();
  return {.run = [=] { *result = compute(*world); }, .answer = [=] { return *result; }};
}

Trial MoveFields(std::int64_t entities) {
  const auto world = std::make_shared<Arrays>(entities);
  return {.run =
              [=] {
                for (std::size_t axis = 0; axis < 3; ++axis)
                  Advance(world->position[axis], world->velocity[axis]);
              },
          .answer =
              [=] {
                double sum = 0;
                for (const auto& axis : world->position)
                  sum = std::accumulate(axis.begin(), axis.end(), sum);
                return sum;
              }};
}

Trial MoveStructs(std::int64_t entities) {
  const auto positions = std::make_shared<std::vector<Position>>();
  std::vector<Velocity> velocities;
  for (std::int64_t i = 0; i < entities; ++i) {
    positions->push_back(PositionOf(i));
    velocities.push_back(VelocityOf(i));
  }
  return {.run =
              [=] {
                for (std::size_t i = 0; i < velocities.size(); ++i)
                  MoveOne((*positions)[i], velocities[i]);
              },
          .answer =
              [=] {
                double sum = 0;
                for (const Position& position : *positions) sum += SumOf(position);
                return sum;
              }};
}

Trial Filter(std::int64_t entities) {
  return Query(entities, [](const Arrays& world) {
    const std::vector<float>& x = world.position[0];
    std::int32_t count = 0;
    for (std::size_t i = 0; i < x.size(); ++i) count += Matches(world.hp[i], x[i]);
    return count;
  });
}

Trial Group(std::int64_t entities) {
  return Query(entities, [](const Arrays& world) {
    TeamAverages averages;
    for (std::size_t i = 0; i < world.hp.size(); ++i) averages.Add({world.hp[i], world.team[i]});
    return averages.digest();
  });
}

Trial TopTen(std::int64_t entities) {
  return Query(entities, [](const Arrays& world) {
    std::array<float, 10> top{};
    std::ranges::partial_sort_copy(world.position[0], top, std::greater());
    Digest digest;
    for (const float x : top) digest.Add(x);
    return digest.value();
  });
}

}  // namespace

std::vector<Workload> Workloads() {
  return WithCollisions({{"move:fields", MoveFields},
                         {"move:structs", MoveStructs},
                         {"filter", Filter},
                         {"group", Group},
                         {"top10", TopTen}});
}

}  // namespace entable::bench
