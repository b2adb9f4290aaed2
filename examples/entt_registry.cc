// SQL over a live EnTT registry. Nothing is copied ahead of a query, so each sees the registry as
// it is then.
#include <entable/entable.h>

#include <entt/entity/registry.hpp>
#include <iostream>
#include <span>

struct Position {
  float x, y;
};
struct Health {
  int hp;
};

// The entities that have a T are in one array.
template <typename T>
auto Owners(entt::storage_for_t<T>& storage) {
  return [&storage] { return std::span(storage.data(), storage.size()); };
}

// Their components are in pages, and reverse iteration gives them in the order of that array.
template <typename T>
auto Components(entt::storage_for_t<T>& storage) {
  return [&storage] { return entt::iterable_adaptor(storage.rbegin(), storage.rend()); };
}

int main() {
  entt::registry registry;
  auto& positions = registry.storage<Position>();
  auto& healths = registry.storage<Health>();

  entable::World world;
  world
      .attach("position", {{"id", Owners<Position>(positions)},
                           {"x", Components<Position>(positions), &Position::x},
                           {"y", Components<Position>(positions), &Position::y}})
      .value();
  world
      .attach("health",
              {{"id", Owners<Health>(healths)}, {"hp", Components<Health>(healths), &Health::hp}})
      .value();
  auto wounded =
      world.prepare("SELECT id, x FROM position JOIN health USING (id) WHERE hp < 10 AND x > ?")
          .value();

  for (int i = 0; i < 10'000; ++i) {
    const entt::entity entity = registry.create();
    registry.emplace<Position>(entity, static_cast<float>(i), 0.0F);
    if (i % 2 == 0) registry.emplace<Health>(entity, i % 1000);
  }

  const entable::QueryResult found = wounded.run(5000).value();
  for (const auto [id, x] : found.rows<entt::id_type, float>()) {
    if (registry.get<Position>(entt::entity{id}).x != x) return 1;
    registry.destroy(entt::entity{id});
  }
  const std::size_t left = wounded.run(0).value().row_count();
  std::cout << "destroyed " << found.row_count() << " wounded, and " << left << " are left\n";
  return found.row_count() == 24 && left == 25 ? 0 : 1;
}
