// The frame of frame.h in EnTT. A component can be owned by one group only, so in the form with
// groups `fall` owns Weight and looks Velocity up. One component is a plain array in either form.
#include <bit>
#include <cstdint>
#include <entt/entity/registry.hpp>
#include <memory>

#include "bench/frame.h"
#include "bench/harness.h"
#include "bench/native.h"

namespace entable::bench {
namespace {

void SpawnKinds(entt::registry& registry, std::int64_t entities) {
  for (std::int64_t i = 0; i < entities; ++i) {
    const Kind& kind = kKinds[KindOf(i)];
    const entt::entity id = registry.create();
    registry.emplace<Position>(id, PositionOf(i));
    if (kind.velocity) registry.emplace<Velocity>(id, VelocityOf(i));
    if (kind.weight) registry.emplace<Weight>(id, kWeight);
    if (kind.health) registry.emplace<Health>(id, HealthOf(i));
    if (kind.poison) registry.emplace<Poison>(id, kPoison);
    if (kind.cooldown) registry.emplace<Cooldown>(id, CooldownOf(i));
    if (kind.sprite) registry.emplace<Sprite>(id, SpriteOf(i));
  }
}

double SumOfWrittenFields(entt::registry& registry) {
  double sum = 0;
  for (const Position& p : registry.storage<Position>()) sum += SumOf(p);
  for (const Velocity& v : registry.storage<Velocity>()) sum += v.dy;
  for (const Health& h : registry.storage<Health>()) sum += h.hp;
  for (const Cooldown& c : registry.storage<Cooldown>()) sum += c.remaining;
  for (const Sprite& s : registry.storage<Sprite>()) sum += s.image;
  return sum;
}

Trial FrameOver(const std::shared_ptr<entt::registry>& registry, auto fallers, auto movers,
                auto poisoned) {
  const auto run = [=, living = registry->view<Health>(), armed = registry->view<Cooldown>(),
                    drawn = registry->view<Sprite>()] {
    fallers.each([](const Weight& w, Velocity& v) { v.dy -= w.g * kTimeStep; });
    movers.each([](Position& p, const Velocity& v) { MoveOne(p, v); });
    movers.each([](const Position& p, Velocity& v) {
      // Written as an `if`, this becomes a branch that is hard to predict.
      const std::uint32_t flips = (p.y < 0) & (v.dy < 0);
      v.dy = std::bit_cast<float>(std::bit_cast<std::uint32_t>(v.dy) ^ flips << 31);
    });
    poisoned.each([](Health& h, const Poison& poison) { h.hp -= poison.damage; });
    living.each([](Health& h) { h.hp = h.hp <= 0 ? 100 : h.hp; });
    armed.each(
        [](Cooldown& c) { c.remaining = c.remaining > 0 ? c.remaining - kTimeStep : c.period; });
    drawn.each([](Sprite& s) { s.image = (s.image + 1) % 8; });
  };
  return {.run = run,
          .answer = [=] { return SumOfWrittenFields(*registry); },
          .measure = Measure::kMedianTime};
}

Trial FrameByViews(std::int64_t entities) {
  const auto registry = std::make_shared<entt::registry>();
  SpawnKinds(*registry, entities);
  return FrameOver(registry, registry->view<Weight, Velocity>(),
                   registry->view<Position, Velocity>(), registry->view<Health, Poison>());
}

Trial FrameByGroups(std::int64_t entities) {
  const auto registry = std::make_shared<entt::registry>();
  const auto fallers = registry->group<Weight>(entt::get<Velocity>);
  const auto movers = registry->group<Position, Velocity>();
  const auto poisoned = registry->group<Health, Poison>();
  SpawnKinds(*registry, entities);
  return FrameOver(registry, fallers, movers, poisoned);
}

const Registration kFrames({
    {"frame:view", FrameByViews},
    {"frame:group", FrameByGroups},
    {"frame_p99:view", MeasuredBy<Measure::k99thPercentileTime, FrameByViews>},
    {"frame_p99:group", MeasuredBy<Measure::k99thPercentileTime, FrameByGroups>},
});

}  // namespace
}  // namespace entable::bench
