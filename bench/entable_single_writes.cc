// Writes to one entity at a time. Each gives a random entity another for its target.
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "bench/entable_world.h"
#include "bench/retarget.h"

namespace entable::bench {
namespace {

struct Aim {
  std::int32_t at;
};
ENTABLE_COMPONENT(Aim, at);

struct Prey {
  Entity who;
};
ENTABLE_COMPONENT(Prey, who);

struct Hunts {};
ENTABLE_COMPONENT(Hunts);

struct Hunters {
  // `statements` may use each entity's Serial.
  Hunters(std::int64_t entities, const std::string& statements) : retargets(entities) {
    Insert(*world, "Serial", "id, target", entities);
    world->run_script(statements).value();
    const QueryResult all = world->query("SELECT entity FROM Serial ORDER BY id").value();
    for (const auto [id] : all.rows<Entity>()) ids.push_back(id);
  }

  WorldPtr world = EmptyWorld();
  std::vector<Entity> ids;
  Retargets retargets;
};

template <typename Write>
Trial Writes(const std::shared_ptr<Hunters>& hunters, const std::string& answer, Write write) {
  return {.run =
              [hunters, write]() mutable {
                for (std::int64_t i = 0; i < kWritesPerRun; ++i)
                  write(*hunters, hunters->retargets.Next());
              },
          .answer = AnswerOf(hunters->world, answer),
          .operations = kWritesPerRun};
}

Trial SetNumbers(std::int64_t entities, const std::string& definition) {
  const auto hunters =
      std::make_shared<Hunters>(entities, definition + "; UPDATE Serial ADD Aim(at = target)");
  return Writes(hunters, "SELECT sum(at) FROM Aim", [](Hunters& all, Retarget change) {
    all.world->set(all.ids[change.hunter], Aim{change.target}).value();
  });
}

Trial SetIndexed(std::int64_t entities) {
  return SetNumbers(entities, "CREATE COMPONENT Aim (at INT); CREATE INDEX by_aim ON Aim (at)");
}

Trial SetChecked(std::int64_t entities) {
  return SetNumbers(entities, "CREATE COMPONENT Aim (at INT CHECK (at >= 0))");
}

Trial SetWithDeleteRule(std::int64_t entities) {
  const auto hunters = std::make_shared<Hunters>(entities, R"(
      CREATE COMPONENT Prey (who ENTITY ON DELETE CASCADE);
      UPDATE Serial a ADD Prey(who = b.entity) FROM Serial b WHERE a.target = b.id)");
  return Writes(hunters, "SELECT sum(who->Serial.id) FROM Prey", [](Hunters& all, Retarget change) {
    all.world->set(all.ids[change.hunter], Prey{all.ids[change.target]}).value();
  });
}

// A change of target is two writes: one link is removed, and one is added.
template <typename Replace>
Trial Relink(std::int64_t entities, Replace (*make)(World&)) {
  const auto hunters = std::make_shared<Hunters>(entities, R"(
      CREATE RELATION Hunts;
      INSERT INTO Hunts SELECT a.entity, b.entity FROM Serial a JOIN Serial b ON a.target = b.id)");
  std::vector<std::int64_t> targets(entities);
  for (std::int64_t i = 0; i < entities; ++i) targets[i] = TargetOf(i, entities);
  Trial trial = Writes(
      hunters, "SELECT sum(target->Serial.id) FROM Hunts",
      [targets, replace = make(*hunters->world)](Hunters& all, Retarget change) mutable {
        replace(all.ids[change.hunter], all.ids[targets[change.hunter]], all.ids[change.target]);
        targets[change.hunter] = change.target;
      });
  trial.operations *= 2;
  return trial;
}

auto RelinkByStatements(World& world) {
  return [unlink = world.prepare("DELETE FROM Hunts WHERE source = ? AND target = ?").value(),
          link = world.prepare("INSERT INTO Hunts VALUES (?, ?)").value()](
             Entity hunter, Entity old_target, Entity target) {
    unlink.run(hunter, old_target).value();
    link.run(hunter, target).value();
  };
}

auto RelinkByCalls(World& world) {
  return [&world](Entity hunter, Entity old_target, Entity target) {
    world.unlink<Hunts>(hunter, old_target).value();
    world.link<Hunts>(hunter, target).value();
  };
}

// A typed write, a statement and a typed read for each of some entities: either in turns, or all
// the writes, then all the statements, then all the reads.
Trial MixCalls(std::int64_t entities, bool in_turns) {
  const auto hunters = std::make_shared<Hunters>(
      entities, "CREATE COMPONENT Aim (at INT); UPDATE Serial ADD Aim(at = target)");
  const auto sum = std::make_shared<double>();
  return {.run =
              [hunters, sum, in_turns,
               statement = hunters->world->prepare("UPDATE Serial SET target = ? WHERE entity = ?")
                               .value()]() mutable {
                World& world = *hunters->world;
                const auto call = [&](int kind, Retarget change) {
                  const Entity hunter = hunters->ids[change.hunter];
                  if (kind == 0) world.set(hunter, Aim{change.hunter}).value();
                  if (kind == 1) statement.run(change.target, hunter).value();
                  if (kind == 2) *sum += world.get<Aim>(hunter)->at;
                };
                std::array<Retarget, kWritesPerRun> changes{};
                for (Retarget& change : changes) change = hunters->retargets.Next();
                for (std::int64_t i = 0; i < 3 * kWritesPerRun; ++i) {
                  if (in_turns) {
                    call(static_cast<int>(i % 3), changes[i / 3]);
                  } else {
                    call(static_cast<int>(i / kWritesPerRun), changes[i % kWritesPerRun]);
                  }
                }
              },
          .answer = [sum] { return *sum; },
          .operations = kWritesPerRun};
}

const Registration kSingleWrites({
    {"write_indexed", SetIndexed},
    {"write_checked", SetChecked},
    {"write_delete_rule", SetWithDeleteRule},
    {"write_link", [](std::int64_t n) { return Relink(n, RelinkByStatements); }},
    {"write_link_typed", [](std::int64_t n) { return Relink(n, RelinkByCalls); }},
    {"calls_mixed", [](std::int64_t n) { return MixCalls(n, true); }},
    {"calls_apart", [](std::int64_t n) { return MixCalls(n, false); }},
});

}  // namespace
}  // namespace entable::bench
