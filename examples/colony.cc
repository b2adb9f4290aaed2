// A colony of gatherers, made of a game's own structs. It rolls back eight ticks to the same bits,
// and opens a save of an earlier version. It needs no exceptions.
#include <entable/entable.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <glm/glm.hpp>
#include <string>
#include <utility>
#include <vector>

ENTABLE_STRUCT(glm::vec3, x, y, z);

namespace colony {

using entable::Entity, entable::Result, entable::World;

enum class Job : std::uint8_t { kIdle, kGather, kHaul };
ENTABLE_ENUM(Job, kIdle, kGather, kHaul);

enum Trait : std::uint32_t { kStrong = 1, kQuick = 2 };

struct Stack {
  std::uint16_t item, count;
};

struct Transform {
  glm::vec3 pos{};
};
ENTABLE_COMPONENT(Transform, pos);

struct Colonist {
  Job job = Job::kIdle;
  std::uint32_t traits = 0;
  std::vector<Stack> inventory = {};
  std::uint8_t morale = 200;
};
ENTABLE_COMPONENT(Colonist, job, traits, inventory, morale);

struct Deposit {
  std::uint16_t item = 0;
  float amount = 0;
};
ENTABLE_COMPONENT(Deposit, item, amount);

// A tool hangs from its owner, and goes wherever they do.
struct Attached {
  Entity parent;
  glm::vec3 offset{};
};
ENTABLE_COMPONENT(Attached, parent, offset);

struct Prefab {};
ENTABLE_COMPONENT(Prefab);

struct WorksAt {};
ENTABLE_COMPONENT(WorksAt);

struct Depot {
  glm::vec3 pos{};
  std::int64_t stock = 0;
};
ENTABLE_COMPONENT(Depot, pos, stock);

// Two of the structs as they were when the old save was made.
namespace earlier {
struct Colonist {
  Job job = Job::kIdle;
  std::uint32_t traits = 0;
  std::vector<Stack> inventory;
};
ENTABLE_COMPONENT(Colonist, job, traits, inventory);

struct Deposit {
  std::uint16_t item = 0;
  int amount = 0;
};
ENTABLE_COMPONENT(Deposit, item, amount);
}  // namespace earlier

template <typename T>
T Must(Result<T>&& result) {
  if (result) return std::move(result).value();
  std::fprintf(stderr, "%s\n", result.error().describe().c_str());
  std::abort();
}

void Expect(bool holds, const char* what) {
  std::printf("%s: %s\n", what, holds ? "yes" : "NO");
  if (!holds) std::abort();
}

// One step towards `goal`. Gives whether that reached it.
bool Walk(glm::vec3& pos, glm::vec3 goal, float speed) {
  const bool arrives = glm::distance(pos, goal) <= speed;
  pos = arrives ? goal : pos + glm::normalize(goal - pos) * speed;
  return arrives;
}

Result<void> Work(World& world) {
  Depot depot = Must(world.singleton<Depot>());
  const Result<void> worked = world.try_each<Transform, Colonist, entable::Not<Prefab>>(
      [&](Entity self, Transform& at, Colonist& colonist) {
        const float speed = (colonist.traits & kQuick) != 0 ? 3 : 2;
        if (colonist.job == Job::kHaul && Walk(at.pos, depot.pos, speed)) {
          for (const Stack stack : std::exchange(colonist.inventory, {}))
            depot.stock += stack.count;
          colonist.job = Job::kIdle;
        }
        for (const Entity site : Must(world.targets<WorksAt>(self))) {
          if (colonist.job != Job::kGather) break;
          if (!Walk(at.pos, Must(world.get<Transform>(site)).pos, speed)) break;
          const std::uint16_t count = (colonist.traits & kStrong) != 0 ? 5 : 3;
          colonist.inventory.push_back({Must(world.get<Deposit>(site)).item, count});
          if (colonist.inventory.size() == 2) colonist.job = Job::kHaul;
        }
      });
  return worked ? world.set_singleton(depot) : worked;
}

// The schema and the logic, with no entities.
World NewGame() {
  World world;
  Must(world.query("CREATE COMPONENT Attached (parent ENTITY ON DELETE CASCADE, offset VEC3)"));
  Must(world.declare<Transform, Colonist, Deposit, Attached, Prefab, entable::Relation<WorksAt>,
                     entable::Singleton<Depot>>());
  Must(world.add_system("work", Work));
  Must(world.query(R"(
    SET history = 9;  -- now, and the eight ticks before
    CREATE SYSTEM start BEFORE work AS
      UPDATE {Colonist, WorksAt(*)} SET job = 'kGather' WHERE job = 'kIdle' AND random() < 0.5;
    CREATE SYSTEM wear AS
      UPDATE Deposit d SET amount = amount - 0.25 * count(*)
      FROM {Transform, Colonist} c
      WHERE c.job = 'kGather' AND distance(c.pos, d.entity->Transform.pos) < 0.5;
    CREATE SYSTEM carry AS
      UPDATE {Transform, Attached} SET pos = parent->Transform.pos + "offset" TOP DOWN BY parent)"));
  return world;
}

void Settle(World& world) {
  const Entity prefab = Must(world.try_spawn(Prefab{}, Transform{}, Colonist{}));
  const Entity pick = Must(world.try_spawn(Transform{}, Attached{prefab, {0.4F, 1, 0}}));
  Must(world.try_spawn(Transform{}, Attached{pick, {0, 0.5F, 0}}));  // its lamp
  const Entity sites[] = {Must(world.try_spawn(Transform{{9, 0, 4}}, Deposit{1, 500})),
                          Must(world.try_spawn(Transform{{-6, 0, 7}}, Deposit{2, 300}))};
  for (std::uint32_t i = 0; i < 12; ++i) {
    const Entity colonist = Must(world.clone(prefab));
    Must(world.remove<Prefab>(colonist));
    Must(world.set(colonist, Colonist{.traits = i % 4}));
    Must(world.link<WorksAt>(colonist, sites[i % 2]));
  }
}

// Every value in the world, as a number that changes with any bit of them.
std::int64_t Fingerprint(World& world) {
  return Must(world.query(R"(
    SELECT hash(Depot.stock, sum(hash(entity, pos, job, traits, inventory, morale, amount) >> 16))
    FROM {Transform, OPTIONAL Colonist, OPTIONAL Deposit})"))
      .at(0, 0)
      .as<std::int64_t>();
}

void PlayAndRollBack() {
  World world = NewGame();
  Settle(world);
  Must(world.query("TICK 52"));
  const std::int64_t then = Fingerprint(world);
  Must(world.query("TICK 8"));
  const std::int64_t now = Fingerprint(world);
  const entable::QueryResult jobs = Must(
      world.query("SELECT job, count(*) FROM {Colonist, NOT Prefab} GROUP BY job ORDER BY job"));
  for (const auto& [job, count] : Must(jobs.try_rows<std::string, int>()))
    std::printf("%s: %d\n", job.c_str(), count);
  Expect(Must(world.singleton<Depot>()).stock > 0, "the depot has stock");

  Must(world.query("RESTORE TICK 52"));
  Expect(Fingerprint(world) == then && then != now, "eight ticks back, the same bits");
  Must(world.query("TICK 8"));
  Expect(Fingerprint(world) == now, "and the same again after replaying them");
}

std::string OldSave() {
  World world;
  Must(world.try_spawn(Transform{}, earlier::Colonist{Job::kHaul, kStrong, {{1, 5}}}));
  Must(world.try_spawn(Transform{{9, 0, 4}}, earlier::Deposit{1, 480}));
  return Must(world.save()).bytes;
}

void OpenOldSave() {
  const std::string save = OldSave();
  const Entity colonist(1, 0);
  const Entity deposit(2, 0);

  // Its entities, under today's structs and systems.
  World world = NewGame();
  Must(world.merge(save));
  Must(world.query("TICK"));
  Expect(Must(world.singleton<Depot>()).stock == 5 &&
             Must(world.get<Colonist>(colonist)).morale == 200,
         "the old colonist delivers, with the new member at its default");

  // Or the whole world as it was, with its components brought into line.
  World whole;
  Must(whole.load(save));
  for (const std::string& step : Must(whole.declare<Colonist, Deposit>({.migrate = true})))
    std::printf("  %s\n", step.c_str());
  Expect(Must(whole.get<Deposit>(deposit)).amount == 480, "the old amount is a float");
}

}  // namespace colony

int main() {
  colony::PlayAndRollBack();
  colony::OpenOldSave();
}
