// One heap object an entity, pointing at its target. Only a weak pointer can tell that it is dead.
#include <memory>
#include <type_traits>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"
#include "bench/native.h"

namespace entable::bench {
namespace {

template <bool Weak>
struct Object {
  Position position;
  Velocity velocity;
  std::conditional_t<Weak, std::weak_ptr<Object>, Object*> target;
};

Object<false>* Follow(Object<false>* target) { return target; }
std::shared_ptr<Object<true>> Follow(const std::weak_ptr<Object<true>>& target) {
  return target.lock();
}

template <bool Weak>
Trial Chase(std::int64_t entities) {
  using Owner =
      std::conditional_t<Weak, std::shared_ptr<Object<Weak>>, std::unique_ptr<Object<Weak>>>;
  const auto objects = std::make_shared<std::vector<Owner>>(entities);
  for (Owner& object : *objects) {
    if constexpr (Weak) {
      object = std::make_shared<Object<Weak>>();
    } else {
      object = std::make_unique<Object<Weak>>();
    }
  }
  for (std::int64_t i = 0; i < entities; ++i) {
    const Owner& target = (*objects)[TargetOf(i, entities)];
    if constexpr (Weak) {
      *(*objects)[i] = {PositionOf(i), VelocityOf(i), target};
    } else {
      *(*objects)[i] = {PositionOf(i), VelocityOf(i), target.get()};
    }
  }
  return {.run =
              [=] {
                for (const Owner& object : *objects) {
                  if (const auto target = Follow(object->target))
                    object->velocity = Towards(target->position, object->position);
                }
              },
          .answer =
              [=] {
                double sum = 0;
                for (const Owner& object : *objects) sum += SumOf(object->velocity);
                return sum;
              }};
}

}  // namespace

std::vector<Workload> Workloads() {
  return {{"chase:raw", Chase<false>}, {"chase:weak", Chase<true>}};
}

}  // namespace entable::bench
