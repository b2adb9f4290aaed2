// Entable as shipped: the public API, ordinary SQL and ordinary nullable fields.
#include "entable/entable.h"

#include <sys/wait.h>
#include <unistd.h>

#include <memory>
#include <string>
#include <vector>

#include "bench/collide.h"
#include "bench/data.h"
#include "bench/entable_typed.h"
#include "bench/entable_world.h"
#include "bench/files.h"
#include "bench/harness.h"
#include "bench/native.h"

namespace entable::bench {
namespace {

Probes<Entity> EntityProbes(World& world, std::int64_t entities) {
  const QueryResult ids = world.query("SELECT entity FROM Health ORDER BY entity").value();
  return {entities, [&](std::int64_t i) { return ids.at(i, 0).as<Entity>(); }};
}

Trial Move(std::int64_t entities) { return MoveIn(FullWorld(entities)); }

Trial MoveOverArchetypes(std::int64_t entities) {
  return MoveIn(ArrangedWorld(entities, SpreadOverArchetypes("Serial", "id")));
}

// Each run replaces a snapshot that is one move old, and so also frees that one's pages.
Trial Snapshot(std::int64_t entities) {
  const WorldPtr world = FullWorld(entities);
  world->query("SNAPSHOT s").value();
  return {.run = [drop = Prepared(world, "DROP SNAPSHOT s"),
                  take = Prepared(world, "SNAPSHOT s")] { drop(), take(); },
          .answer = AnswerOf(world, kSumOfPositions),
          .prepare = Prepared(world, kMove, kTimeStep)};
}

// Each run undoes one move.
Trial Restore(std::int64_t entities) {
  const WorldPtr world = FullWorld(entities);
  const std::function<void()> move = Prepared(world, kMove, kTimeStep);
  move();
  world->query("SNAPSHOT s").value();
  return {.run = Prepared(world, "RESTORE s"),
          .answer = AnswerOf(world, kSumOfPositions),
          .prepare = move};
}

Trial Filter(std::int64_t entities) { return Query(FullWorld(entities), kFilter); }

Trial Group(std::int64_t entities) { return Query(FullWorld(entities), kGroup); }

Trial TopTen(std::int64_t entities) { return Query(FullWorld(entities), kTopTen); }

Trial Sort(std::int64_t entities) { return Query(FullWorld(entities), kSort); }

Trial HashJoin(std::int64_t entities) { return Query(BadgeWorld(entities), kHashJoin); }

Trial Chase(std::int64_t entities) { return ChaseIn(ChaseWorld(entities)); }

Trial ChaseMixedFields(std::int64_t entities) {
  const WorldPtr world = ArrangedWorld(entities, R"(
      CREATE COMPONENT Traits (mass DOUBLE, speed FLOAT, gold BIGINT, armour INT, hostile BOOL);
      CREATE COMPONENT Seen (its_mass DOUBLE, its_speed FLOAT, its_gold BIGINT, its_armour INT, its_hostile BOOL);
      UPDATE {Position, Velocity, Health} ADD Seen,
          Traits(mass = x, speed = dx, gold = hp, armour = nullif(team, 0), hostile = hp < 50);
      UPDATE {Target, Serial} a SET who = b.entity FROM Serial b WHERE a.target = b.id)");
  return {.run = Prepared(world, R"(UPDATE {Seen, Target}
              SET its_mass = who->Traits.mass, its_speed = who->Traits.speed, its_gold = who->Traits.gold,
                  its_armour = who->Traits.armour, its_hostile = who->Traits.hostile
              WHERE alive(who))"),
          .answer = AnswerOf(
              world, R"(SELECT sum(its_mass) + sum(its_speed) + sum(its_gold) + sum(its_armour)
              + count(its_armour) + sum(CAST(its_hostile AS INT)) FROM Seen)")};
}

Trial Spawn(std::int64_t entities) {
  const auto world = std::make_shared<WorldPtr>();
  return {.run =
              [=] {
                (*world)
                    ->query(
                        "INSERT INTO {Position, Velocity} SELECT i, 0, 0, 1, 2, 3 FROM range(?)",
                        entities)
                    .value();
              },
          .answer = [=] { return AnswerOf(*world, kSumOfPositions)(); },
          .prepare = [=] { *world = EmptyWorld(); }};
}

Trial AddThenRemove(std::int64_t entities, const std::string& storage) {
  const WorldPtr world = FullWorld(entities);
  world->query("CREATE COMPONENT Burning (heat FLOAT) " + storage).value();
  const auto changes = std::make_shared<std::uint64_t>();
  return {.run =
              [world, changes,
               add = world->prepare("UPDATE Health ADD Burning(heat = 1) WHERE hp < 50").value(),
               remove = world->prepare("UPDATE Burning REMOVE Burning").value()]() mutable {
                *changes = add.run()->changed();
                *changes += remove.run()->changed();
              },
          .answer = [changes] { return static_cast<double>(*changes); }};
}

Trial Destroy(std::int64_t entities) {
  const auto world = std::make_shared<WorldPtr>();
  return {.run = [=] { (*world)->query("DELETE FROM {Health} WHERE hp < 50").value(); },
          .answer = [=] { return AnswerOf(*world, kSumOfPositions)(); },
          .prepare = [=] { *world = FullWorld(entities); }};
}

Trial ReadByEntity(std::int64_t entities) {
  const WorldPtr world = FullWorld(entities);
  return Reads([world, probes = EntityProbes(*world, entities),
                read = world->prepare("SELECT hp FROM Health WHERE entity = ?").value()]() mutable {
    return read.run(probes.Next())->at(0, 0).as<int>();
  });
}

Trial ReadByUniqueField(std::int64_t entities) {
  const WorldPtr world = EmptyWorld();
  world->query("CREATE COMPONENT Badge (code INT UNIQUE)").value();
  Insert(*world, "{Health, Badge}", "hp, code", entities);
  return Reads(
      [world, probes = Probes<std::int32_t>(entities, CodeOf),
       read = world->prepare("SELECT hp FROM {Health, Badge} WHERE code = ?").value()]() mutable {
        return read.run(probes.Next())->at(0, 0).as<int>();
      });
}

Trial NewQuery(std::int64_t entities) {
  const WorldPtr world = FullWorld(entities);
  return Reads([world, probes = EntityProbes(*world, entities), serial = 0]() mutable {
    const std::string sql = "SELECT hp + " + std::to_string(serial++) +
                            " FROM Health WHERE team < 8 AND entity = " + to_string(probes.Next());
    return world->query(sql)->at(0, 0).as<int>();
  });
}

// `toggle` undoes itself, so the first run has the answer of Group only if it is not stale.
Trial RepeatAfter(std::int64_t entities, const std::string& toggle) {
  const WorldPtr world = FullWorld(entities);
  world->query("SET result_cache = on").value();
  Trial trial = Query(world, kGroup);
  trial.prepare = Prepared(world, toggle, EntityProbes(*world, entities).Next());
  trial.prepare();
  trial.run();
  return trial;
}

// `statement` is followed by the file's name.
Trial LoadInto(const std::string& statement, const std::shared_ptr<ScratchFile>& file) {
  const auto world = std::make_shared<WorldPtr>();
  return {.run = [=] { (*world)->query(statement + file->InSql()).value(); },
          .answer = [=] { return AnswerOf(*world, kSumOfPositions)(); },
          .prepare = [=] { *world = EmptyWorld(); }};
}

Trial LoadCsv(std::int64_t entities) {
  return LoadInto("COPY {Position, Velocity, Health} FROM ", WriteCsv(entities));
}

// The world that LoadCsv makes. Another process saves it, so that this one's pool of freed pages
// is as empty as that of LoadCsv.
Trial LoadWorld(std::int64_t entities) {
  const auto file = std::make_shared<ScratchFile>(".entable");
  const pid_t child = fork();
  if (child == 0) {
    const WorldPtr world = EmptyWorld();
    Insert(*world, "{Position, Velocity, Health}", kCsvFields, entities);
    _exit(world->query("SAVE " + file->InSql()) ? 0 : 1);
  }
  waitpid(child, nullptr, 0);
  return LoadInto("LOAD ", file);
}

Trial Memory(std::int64_t entities) {
  const WorldPtr world = EmptyWorld();
  return {.run = [=] { Populate(*world, entities); },
          .answer = AnswerOf(world, kSumOfPositions),
          .measure = Measure::kMemory};
}

}  // namespace

std::vector<Workload> Workloads() {
  return WithTypedCalls(WithCollisions({
      {"move", Move},
      {"move_archetypes", MoveOverArchetypes},
      {"snapshot", Snapshot},
      {"restore", Restore},
      {"filter", Filter},
      {"group", Group},
      {"top10", TopTen},
      {"hash_join", HashJoin},
      {"sort", Sort},
      {"chase", Chase},
      {"chase_mixed", ChaseMixedFields},
      {"spawn_bulk", Spawn},
      {"add_remove", [](std::int64_t n) { return AddThenRemove(n, ""); }},
      {"add_remove_sparse", [](std::int64_t n) { return AddThenRemove(n, "STORAGE SPARSE"); }},
      {"destroy", Destroy},
      {"read_entity", ReadByEntity},
      {"read_unique", ReadByUniqueField},
      {"new_query", NewQuery},
      {"repeat_unread",
       [](std::int64_t n) {
         return RepeatAfter(n, "UPDATE Position SET x = -x WHERE entity = ?");
       }},
      {"repeat_one_row",
       [](std::int64_t n) {
         return RepeatAfter(n, "UPDATE Health SET hp = 99 - hp WHERE entity = ?");
       }},
      {"load_csv", LoadCsv},
      {"load_csv_peak", AtPeakMemory<LoadCsv>},
      {"load_world", LoadWorld},
      {"load_world_peak", AtPeakMemory<LoadWorld>},
      {"memory", Memory},
  }));
}

}  // namespace entable::bench
