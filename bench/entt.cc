// EnTT, through views and through owning groups.
#include <entt/entity/registry.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"
#include "bench/native.h"

namespace entable::bench {
namespace {

// A registry's default id has room for only about a million entities.
enum class WideId : std::uint64_t {};
constexpr std::int64_t kMostWithDefaultIds = entt::entt_traits<entt::entity>::entity_mask;

struct Traits {
  double mass;
  std::int64_t gold;
  std::optional<std::int32_t> armour;
  float speed;
  bool hostile;
};
struct Seen {
  Traits traits;
};

double SumOf(const Seen& seen) {
  const auto& [mass, gold, armour, speed, hostile] = seen.traits;
  return mass + speed + static_cast<double>(gold + armour.value_or(-1) + 1 + (hostile ? 1 : 0));
}

enum class Form : std::uint8_t { kView, kGroup };

template <Form F, typename... Components>
auto Select(auto& registry) {
  if constexpr (F == Form::kGroup) {
    return registry.template group<Components...>();
  } else {
    return registry.template view<Components...>();
  }
}

template <typename Id>
struct Peer {
  using Registry = entt::basic_registry<Id>;
  struct Target {
    Id who;
  };

  static void Populate(Registry& registry, std::int64_t entities) {
    std::vector<Id> ids(entities);
    registry.create(ids.begin(), ids.end());
    for (std::int64_t i = 0; i < entities; ++i) {
      registry.template emplace<Position>(ids[i], PositionOf(i));
      registry.template emplace<Velocity>(ids[i], VelocityOf(i));
      registry.template emplace<Health>(ids[i], HealthOf(i));
      registry.template emplace<Target>(ids[i], ids[TargetOf(i, entities)]);
    }
  }

  static std::shared_ptr<Registry> FullWorld(std::int64_t entities) {
    auto registry = std::make_shared<Registry>();
    Populate(*registry, entities);
    return registry;
  }

  // In order of creation.
  static std::vector<Id> IdsOf(Registry& registry) {
    const auto& healths = registry.template storage<Health>();
    return {healths.data(), healths.data() + healths.size()};
  }

  template <typename Component>
  static std::function<double()> SumOfAll(const std::shared_ptr<Registry>& registry) {
    return [=] {
      double sum = 0;
      for (const Component& component : registry->template storage<Component>())
        sum += SumOf(component);
      return sum;
    };
  }

  template <Form F>
  static Trial Move(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto movers = Select<F, Position, Velocity>(*registry);
    return {.run = [=] { movers.each([](Position& p, const Velocity& v) { MoveOne(p, v); }); },
            .answer = SumOfAll<Position>(registry)};
  }

  template <Form F>
  static Trial Filter(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto rows = Select<F, Position, Health>(*registry);
    const auto result = std::make_shared<double>();
    return {
        .run =
            [registry, rows, result] {
              std::int32_t count = 0;
              rows.each([&](const Position& p, const Health& h) { count += Matches(h.hp, p.x); });
              *result = count;
            },
        .answer = [=] { return *result; }};
  }

  static Trial Group(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto result = std::make_shared<double>();
    return {.run =
                [=] {
                  TeamAverages averages;
                  registry->template view<Health>().each([&](const Health& h) { averages.Add(h); });
                  *result = averages.digest();
                },
            .answer = [=] { return *result; }};
  }

  // A storage compares generations, so `contains` is the check that the target lives.
  template <Form F>
  static Trial Chase(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto chasers = Select<F, Position, Velocity, Target>(*registry);
    return {.run =
                [=] {
                  const auto& positions = registry->template storage<Position>();
                  chasers.each([&](const Position& p, Velocity& v, const Target& target) {
                    if (positions.contains(target.who)) v = Towards(positions.get(target.who), p);
                  });
                },
            .answer = SumOfAll<Velocity>(registry)};
  }

  template <Form F>
  static Trial ChaseMixedFields(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const std::vector<Id> ids = IdsOf(*registry);
    for (std::int64_t i = 0; i < entities; ++i) {
      const auto [hp, team] = HealthOf(i);
      const std::optional<std::int32_t> armour = team == 0 ? std::nullopt : std::optional(team);
      registry->template emplace<Traits>(ids[i], PositionOf(i).x, hp, armour, VelocityOf(i).dx,
                                         hp < 50);
      registry->template emplace<Seen>(ids[i]);
    }
    const auto chasers = Select<F, Seen, Target>(*registry);
    return {.run =
                [=] {
                  const auto& traits = registry->template storage<Traits>();
                  chasers.each([&](Seen& seen, const Target& target) {
                    if (traits.contains(target.who)) seen.traits = traits.get(target.who);
                  });
                },
            .answer = SumOfAll<Seen>(registry)};
  }

  static Trial SpawnSingly(std::int64_t entities) {
    const auto registry = std::make_shared<Registry>();
    return {.run =
                [=] {
                  auto& positions = registry->template storage<Position>();
                  auto& velocities = registry->template storage<Velocity>();
                  for (std::int64_t i = 0; i < entities; ++i) {
                    const Id id = registry->create();
                    positions.emplace(id, Position{static_cast<float>(i), 0, 0});
                    velocities.emplace(id, Velocity{1, 2, 3});
                  }
                },
            .answer = SumOfAll<Position>(registry),
            .prepare = [=] { *registry = Registry(); }};
  }

  static Trial SpawnTogether(std::int64_t entities) {
    const auto registry = std::make_shared<Registry>();
    return {.run =
                [=] {
                  std::vector<Id> ids(entities);
                  registry->create(ids.begin(), ids.end());
                  registry->insert(ids.begin(), ids.end(), Position{});
                  registry->insert(ids.begin(), ids.end(), Velocity{1, 2, 3});
                  std::int32_t i = 0;
                  for (Position& p : registry->template storage<Position>())
                    p.x = static_cast<float>(i++);
                },
            .answer = SumOfAll<Position>(registry),
            .prepare = [=] { *registry = Registry(); }};
  }

  static Trial AddThenRemove(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto changes = std::make_shared<double>();
    return {.run =
                [=] {
                  auto& burning = registry->template storage<Burning>();
                  registry->template view<Health>().each([&](Id id, const Health& h) {
                    if (h.hp < 50) burning.emplace(id, 1.0F);
                  });
                  *changes = 2.0 * static_cast<double>(burning.size());
                  burning.clear();
                },
            .answer = [=] { return *changes; }};
  }

  static Trial AddThenRemoveSingly(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const auto burned = std::make_shared<double>();
    return {.run =
                [=, ids = IdsOf(*registry)] {
                  auto& burning = registry->template storage<Burning>();
                  for (const Id id : ids) burning.emplace(id, 1.0F);
                  *burned = static_cast<double>(burning.size());
                  for (const Id id : ids) burning.remove(id);
                },
            .answer = [=] { return *burned; }};
  }

  static Trial ReadSingly(std::int64_t entities) {
    const auto registry = FullWorld(entities);
    const std::vector<Id> ids = IdsOf(*registry);
    return Reads([registry, &healths = registry->template storage<Health>(),
                  probes = Probes<Id>(entities, [&](std::int64_t i) { return ids[i]; })]() mutable {
      return healths.get(probes.Next()).hp;
    });
  }

  template <bool Together>
  static Trial Destroy(std::int64_t entities) {
    const auto registry = std::make_shared<Registry>();
    return {.run =
                [=] {
                  std::vector<Id> doomed;
                  registry->template view<Health>().each([&](Id id, const Health& h) {
                    if (h.hp >= 50) return;
                    if constexpr (Together) {
                      doomed.push_back(id);
                    } else {
                      registry->destroy(id);
                    }
                  });
                  registry->destroy(doomed.begin(), doomed.end());
                },
            .answer = SumOfAll<Position>(registry),
            .prepare = [=] { Populate(*registry = Registry(), entities); }};
  }

  static Trial Memory(std::int64_t entities) {
    const auto registry = std::make_shared<Registry>();
    return {.run = [=] { Populate(*registry, entities); },
            .answer = SumOfAll<Position>(registry),
            .measure = Measure::kMemory};
  }

  static std::vector<Workload> All() {
    return {
        {"move:view", Move<Form::kView>},
        {"move:group", Move<Form::kGroup>},
        {"filter:view", Filter<Form::kView>},
        {"filter:group", Filter<Form::kGroup>},
        {"group", Group},
        {"chase:view", Chase<Form::kView>},
        {"chase:group", Chase<Form::kGroup>},
        {"chase_mixed:view", ChaseMixedFields<Form::kView>},
        {"chase_mixed:group", ChaseMixedFields<Form::kGroup>},
        {"spawn_bulk:singly", SpawnSingly},
        {"spawn_bulk:together", SpawnTogether},
        {"add_remove", AddThenRemove},
        {"add_remove_one", AddThenRemoveSingly},
        {"read_one", ReadSingly},
        {"destroy:singly", Destroy<false>},
        {"destroy:together", Destroy<true>},
        {"memory", Memory},
    };
  }
};

}  // namespace

std::vector<Workload> Workloads() {
  std::vector<Workload> workloads = Peer<entt::entity>::All();
  const std::vector<Workload> wide = Peer<WideId>::All();
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    workloads[i].build = [narrow = workloads[i].build,
                          wide = wide[i].build](std::int64_t entities) {
      return entities < kMostWithDefaultIds ? narrow(entities) : wide(entities);
    };
  }
  return workloads;
}

}  // namespace entable::bench
