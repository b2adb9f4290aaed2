// A number beside a member that the workload leaves alone: an optional, a string or an object.
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"
#include "entable/entable.h"

namespace entable::bench {
namespace {

struct Plain {
  float charge = 0;
  static Plain Of(std::int64_t /*i*/) { return {}; }
};
ENTABLE_COMPONENT(Plain, charge);

struct WithOptional {
  float charge = 0;
  std::optional<std::int32_t> owner;
  static WithOptional Of(std::int64_t i) {
    return {.owner = i % 3 == 0 ? std::nullopt : std::optional(HealthOf(i).team)};
  }
};
ENTABLE_COMPONENT(WithOptional, charge, owner);

struct WithString {
  float charge = 0;
  std::string name;
  static WithString Of(std::int64_t i) { return {.name = "unit " + std::to_string(i)}; }
};
ENTABLE_COMPONENT(WithString, charge, name);

struct WithObject {
  float charge = 0;
  std::shared_ptr<Health> model;
  static WithObject Of(std::int64_t i) { return {.model = std::make_shared<Health>(HealthOf(i))}; }
};
ENTABLE_COMPONENT(WithObject, charge, model);

struct Marked {};
ENTABLE_COMPONENT(Marked);

template <typename C>
struct Units {
  explicit Units(std::int64_t entities) {
    for (std::int64_t i = 0; i < entities; ++i) ids.push_back(world.spawn(C::Of(i)));
  }

  double TotalCharge() {
    double sum = 0;
    world.each<const C>([&](const C& unit) { sum += unit.charge; });
    return sum;
  }

  World world;
  std::vector<Entity> ids;
};

template <typename C>
Trial ChargeByEach(std::int64_t entities) {
  const auto units = std::make_shared<Units<C>>(entities);
  return {.run = [=] { units->world.template each<C>([](C& unit) { unit.charge += kTimeStep; }); },
          .answer = [=] { return units->TotalCharge(); }};
}

// The compiler cannot see what this callback does.
template <typename C>
Trial ChargeByCalls(std::int64_t entities) {
  static float (*volatile const kCharged)(float) = [](float charge) { return charge + kTimeStep; };
  const auto units = std::make_shared<Units<C>>(entities);
  return {.run =
              [=] {
                units->world.template each<C>([](C& unit) { unit.charge = kCharged(unit.charge); });
              },
          .answer = [=] { return units->TotalCharge(); }};
}

template <typename C>
Trial ChargeByPages(std::int64_t entities) {
  const auto units = std::make_shared<Units<C>>(entities);
  return {.run =
              [=] {
                units->world.template each_page<C>([](Page<C> page) {
                  for (float& charge : page.field(&C::charge)) charge += kTimeStep;
                });
              },
          .answer = [=] { return units->TotalCharge(); }};
}

template <typename C>
Trial MarkAndUnmark(std::int64_t entities) {
  const auto units = std::make_shared<Units<C>>(entities);
  const auto marked = std::make_shared<double>();
  return {.run =
              [=] {
                World& world = units->world;
                for (const Entity id : units->ids) world.add(id, Marked{}).value();
                *marked = world.query("SELECT count(*) FROM Marked")->at(0, 0).as<double>();
                for (const Entity id : units->ids) world.remove<Marked>(id).value();
              },
          .answer = [=] { return *marked; }};
}

const Registration kMembers({
    {"each_plain", ChargeByEach<Plain>},
    {"each_beside_optional", ChargeByEach<WithOptional>},
    {"each_beside_string", ChargeByEach<WithString>},
    {"each_beside_object", ChargeByEach<WithObject>},
    {"each_page_beside_string", ChargeByPages<WithString>},
    {"each_calling_plain", ChargeByCalls<Plain>},
    {"each_calling_beside_string", ChargeByCalls<WithString>},
    {"tag_plain", MarkAndUnmark<Plain>},
    {"tag_beside_optional", MarkAndUnmark<WithOptional>},
    {"tag_beside_string", MarkAndUnmark<WithString>},
    {"tag_beside_object", MarkAndUnmark<WithObject>},
});

}  // namespace
}  // namespace entable::bench
