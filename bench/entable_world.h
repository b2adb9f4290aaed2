// The world of data.h in Entable, and the statements that several rows run on it.
#ifndef ENTABLE_BENCH_ENTABLE_WORLD_H_
#define ENTABLE_BENCH_ENTABLE_WORLD_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "bench/data.h"
#include "bench/harness.h"
#include "entable/entable.h"

namespace entable::bench {

using WorldPtr = std::shared_ptr<World>;

inline constexpr const char* kMove =
    "UPDATE {Position, Velocity} SET x = x + dx * :dt, y = y + dy * :dt, z = z + dz * :dt";
inline constexpr const char* kFilter =
    "SELECT count(*) FROM {Position, Health} WHERE hp < 50 AND x > 0";
inline constexpr const char* kTopTen = "SELECT x, entity FROM Position ORDER BY x DESC LIMIT 10";
inline constexpr const char* kSort = "SELECT x, entity FROM Position ORDER BY x";
inline constexpr const char* kHashJoin =
    "SELECT sum(b.hp) FROM Badge a JOIN {Badge, Health} b ON a.wanted = b.code";
inline constexpr const char* kGroup =
    "SELECT avg(hp), team FROM Health GROUP BY team ORDER BY team";
inline constexpr const char* kSumOfPositions = "SELECT sum(x) + sum(y) + sum(z) FROM Position";

inline WorldPtr EmptyWorld() {
  auto world = std::make_shared<World>(Options{.allow_files = true});
  world
      ->run_script(R"(
      SET threads = 1;
      SET result_cache = off;
      CREATE COMPONENT Position (x FLOAT, y FLOAT, z FLOAT);
      CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT, dz FLOAT);
      CREATE COMPONENT Health (hp INT, team INT);
      CREATE COMPONENT Target (who ENTITY DEFAULT #1);
      CREATE COMPONENT Serial (id INT, target INT);)")
      .value();
  return world;
}

inline void Insert(World& world, const std::string& pattern, const std::string& fields,
                   std::int64_t entities) {
  world
      .query("INSERT INTO " + pattern + " (" + fields + ") SELECT " +
                 FieldsInSql(fields, entities) + " FROM range(?)",
             entities)
      .value();
}

inline void Populate(World& world, std::int64_t entities) {
  Insert(world, "{Position, Velocity, Health, Target}", "x, y, z, dx, dy, dz, hp, team", entities);
}

inline WorldPtr FullWorld(std::int64_t entities) {
  WorldPtr world = EmptyWorld();
  Populate(*world, entities);
  return world;
}

// The full world after `statements`, which may use each entity's Serial.
inline WorldPtr ArrangedWorld(std::int64_t entities, const std::string& statements) {
  WorldPtr world = EmptyWorld();
  Insert(*world, "{Position, Velocity, Health, Target, Serial}",
         "x, y, z, dx, dy, dz, hp, team, id, target", entities);
  world->run_script(statements + "; UPDATE Serial REMOVE Serial").value();
  return world;
}

// Statements that give the entities of `component` tags which spell ten bits of `number`.
inline std::string SpreadOverArchetypes(const std::string& component, const std::string& number) {
  std::string statements;
  for (int bit = 0; bit < 10; ++bit) {
    const std::string tag = "Tag" + std::to_string(bit);
    statements += (bit == 0 ? "CREATE COMPONENT " : "; CREATE COMPONENT ") + tag + "; UPDATE " +
                  component + " ADD " + tag + " WHERE " + number + " / " +
                  std::to_string(1 << bit) + " % 2 = 1";
  }
  return statements;
}

inline double DigestOf(const QueryResult& result) {
  Digest digest;
  for (const auto [number] : result.rows<double>()) digest.Add(number);
  return digest.value();
}

inline std::function<double()> AnswerOf(const WorldPtr& world, const std::string& sql) {
  return [world, sql] { return DigestOf(world->query(sql).value()); };
}

template <typename... Parameters>
std::function<void()> Prepared(const WorldPtr& world, const std::string& sql,
                               Parameters... parameters) {
  return [world, statement = world->prepare(sql).value(), parameters...]() mutable {
    statement.run(parameters...).value();
  };
}

inline Trial Query(const WorldPtr& world, const std::string& sql) {
  auto result = std::make_shared<QueryResult>();
  return {.run = [world, result,
                  statement =
                      world->prepare(sql).value()]() mutable { *result = statement.run().value(); },
          .answer = [result] { return DigestOf(*result); }};
}

inline Trial MoveIn(const WorldPtr& world) {
  return {.run = Prepared(world, kMove, kTimeStep), .answer = AnswerOf(world, kSumOfPositions)};
}

inline WorldPtr BadgeWorld(std::int64_t entities) {
  WorldPtr world = EmptyWorld();
  world->query("CREATE COMPONENT Badge (code INT, wanted INT)").value();
  Insert(*world, "{Health, Badge}", "hp, code, wanted", entities);
  return world;
}

inline WorldPtr ChaseWorld(std::int64_t entities) {
  return ArrangedWorld(
      entities, "UPDATE {Target, Serial} a SET who = b.entity FROM Serial b WHERE a.target = b.id");
}

inline Trial ChaseIn(const WorldPtr& world) {
  return {.run = Prepared(world, R"(UPDATE {Position, Velocity, Target}
              SET dx = who->Position.x - x, dy = who->Position.y - y, dz = who->Position.z - z
              WHERE alive(who))"),
          .answer = AnswerOf(world, "SELECT sum(dx) + sum(dy) + sum(dz) FROM Velocity")};
}

inline WorldPtr OnTwoThreads(WorldPtr world) {
  world->query("SET threads = 2").value();
  return world;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_ENTABLE_WORLD_H_
