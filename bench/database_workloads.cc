// The workloads of the SQL peers, in their best form: one table, so no join on the entity, with
// only the columns that the workload needs.
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "bench/data.h"
#include "bench/database.h"
#include "bench/files.h"
#include "bench/harness.h"
#include "bench/retarget.h"

namespace entable::bench {
namespace {

using DatabasePtr = std::shared_ptr<Database>;

constexpr const char* kAllFields = "id, x, y, z, dx, dy, dz, hp, team, target";
constexpr const char* kSumOfPositions = "SELECT sum(x) + sum(y) + sum(z) FROM world";

double Execute(Database& database, const std::string& sql) {
  const auto statement = database.Prepare(sql);
  statement->Run();
  return statement->digest();
}

// `key` is the field that single rows will be read by, if any.
DatabasePtr EmptyWorld(const std::string& fields, const std::string& key = "") {
  DatabasePtr database = OpenDatabase();
  std::string columns;
  std::istringstream names(fields);
  for (std::string name; std::getline(names >> std::ws, name, ',');) {
    const bool is_float = name.size() <= 2 && name.find_first_of("xyz") != std::string::npos;
    const bool is_id = name == "id" || name == key;
    columns += (columns.empty() ? "" : ", ") + name + " ";
    columns += is_id ? database->IdType(name == key) : is_float ? "FLOAT" : "INTEGER";
  }
  Execute(*database, "CREATE TABLE world (" + columns + ")");
  return database;
}

void Populate(Database& database, const std::string& fields, std::int64_t entities) {
  Execute(database, "INSERT INTO world SELECT " + FieldsInSql(fields, entities) + " FROM " +
                        database.Range(entities));
}

DatabasePtr World(const std::string& fields, std::int64_t entities, const std::string& key = "") {
  DatabasePtr database = EmptyWorld(fields, key);
  Populate(*database, fields, entities);
  return database;
}

Trial Query(const DatabasePtr& database, const std::string& sql) {
  const std::shared_ptr<PeerStatement> statement = database->Prepare(sql);
  return {.run = [=] { statement->Run(); }, .answer = [=] { return statement->digest(); }};
}

Trial Update(const DatabasePtr& database, const std::string& sql, const std::string& answer) {
  return {.run = Query(database, sql).run, .answer = [=] { return Execute(*database, answer); }};
}

// Runs `sql` on a world made anew each time.
Trial Rebuilding(const std::function<DatabasePtr()>& make, const std::string& sql) {
  const auto database = std::make_shared<DatabasePtr>();
  return {.run = [=] { Execute(**database, sql); },
          .answer = [=] { return Execute(**database, kSumOfPositions); },
          .prepare = [=] { *database = make(); }};
}

Trial Move(std::int64_t entities) {
  const std::string dt = "CAST(" + std::to_string(kTimeStep) + " AS FLOAT)";
  return Update(
      World("x, y, z, dx, dy, dz", entities),
      "UPDATE world SET x = x + dx * " + dt + ", y = y + dy * " + dt + ", z = z + dz * " + dt,
      kSumOfPositions);
}

Trial Filter(std::int64_t entities) {
  return Query(World("x, hp", entities), "SELECT count(*) FROM world WHERE hp < 50 AND x > 0");
}

Trial Group(std::int64_t entities) {
  return Query(World("hp, team", entities),
               "SELECT avg(hp), team FROM world GROUP BY team ORDER BY team");
}

Trial TopTen(std::int64_t entities) {
  return Query(World("id, x", entities), "SELECT x, id FROM world ORDER BY x DESC LIMIT 10");
}

Trial Sort(std::int64_t entities) {
  return Query(World("id, x", entities), "SELECT x, id FROM world ORDER BY x");
}

Trial HashJoin(std::int64_t entities) {
  return Query(World("hp, code, wanted", entities),
               "SELECT sum(b.hp) FROM world a JOIN world b ON a.wanted = b.code");
}

Trial Chase(std::int64_t entities) {
  return Update(World("id, x, y, z, dx, dy, dz, target", entities),
                R"(UPDATE world AS a SET dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z
                   FROM world AS b WHERE b.id = a.target)",
                "SELECT sum(dx) + sum(dy) + sum(dz) FROM world");
}

Trial Spawn(std::int64_t entities) {
  return Rebuilding(
      [] { return EmptyWorld("x, y, z, dx, dy, dz"); },
      "INSERT INTO world SELECT i, 0, 0, 1, 2, 3 FROM " + OpenDatabase()->Range(entities));
}

Trial AddThenRemove(std::int64_t entities) {
  const DatabasePtr database = World("id, hp", entities);
  Execute(*database, "CREATE TABLE burning (id " + database->IdType(false) + ", heat FLOAT)");
  const std::shared_ptr<PeerStatement> add =
      database->Prepare("INSERT INTO burning SELECT id, 1 FROM world WHERE hp < 50");
  const std::shared_ptr<PeerStatement> remove = database->Prepare("DELETE FROM burning");
  return {.run =
              [=] {
                add->Run();
                remove->Run();
              },
          .answer = [=] { return static_cast<double>(add->changed() + remove->changed()); }};
}

Trial Destroy(std::int64_t entities) {
  return Rebuilding([=] { return World(kAllFields, entities); }, "DELETE FROM world WHERE hp < 50");
}

// `read` gives one number each time that it is called. One transaction saves starting many.
template <typename Read>
Trial Reads(Database& database, Read read) {
  Execute(database, "BEGIN");
  const auto sum = std::make_shared<double>();
  return {.run =
              [sum, read]() mutable {
                for (std::int64_t i = 0; i < kReadsPerRun; ++i) *sum += read();
              },
          .answer = [sum] { return *sum; },
          .operations = kReadsPerRun};
}

Trial ReadBy(const std::string& key, std::int64_t entities, Probes<std::int64_t> probes) {
  const DatabasePtr database = World(key + ", hp", entities, key);
  const std::shared_ptr<PeerStatement> read =
      database->Prepare("SELECT hp FROM world WHERE " + key + " = ?");
  return Reads(*database, [read, probes = std::move(probes)]() mutable {
    read->Bind(1, probes.Next());
    read->Run();
    return read->digest();
  });
}

Trial WriteIndexed(std::int64_t entities) {
  const DatabasePtr database = World("id, target", entities, "id");
  Execute(*database, "CREATE INDEX by_target ON world (target)");
  Execute(*database, "BEGIN");
  const std::shared_ptr<PeerStatement> write =
      database->Prepare("UPDATE world SET target = ? WHERE id = ?");
  return {.run =
              [write, retargets = Retargets(entities)]() mutable {
                for (std::int64_t i = 0; i < kWritesPerRun; ++i) {
                  const Retarget change = retargets.Next();
                  write->Bind(1, change.target);
                  write->Bind(2, change.hunter);
                  write->Run();
                }
              },
          .answer = [=] { return Execute(*database, "SELECT sum(target) FROM world"); },
          .operations = kWritesPerRun};
}

Trial NewQuery(std::int64_t entities) {
  const DatabasePtr database = World("id, hp, team", entities, "id");
  return Reads(*database, [database, probes = Probes<std::int64_t>(entities, std::identity()),
                           serial = 0]() mutable {
    return Execute(*database,
                   "SELECT hp + " + std::to_string(serial++) +
                       " FROM world WHERE team < 8 AND id = " + std::to_string(probes.Next()));
  });
}

Trial LoadCsv(std::int64_t entities) {
  const auto database = std::make_shared<DatabasePtr>();
  const auto file = WriteCsv(entities);
  return {.run = [=] { Execute(**database, "COPY world FROM " + file->InSql()); },
          .answer = [=] { return Execute(**database, kSumOfPositions); },
          .prepare = [=] { *database = EmptyWorld(kCsvFields); }};
}

Trial Memory(std::int64_t entities) {
  const DatabasePtr database = EmptyWorld(kAllFields);
  return {.run = [=] { Populate(*database, kAllFields, entities); },
          .answer = [=] { return Execute(*database, kSumOfPositions); },
          .measure = Measure::kMemory};
}

}  // namespace

std::vector<Workload> Workloads() {
  std::vector<Workload> workloads = {
      {"move", Move},
      {"filter", Filter},
      {"group", Group},
      {"top10", TopTen},
      {"hash_join", HashJoin},
      {"sort", Sort},
      {"chase", Chase},
      {"spawn_bulk", Spawn},
      {"add_remove", AddThenRemove},
      {"destroy", Destroy},
      {"read_entity", [](std::int64_t n) { return ReadBy("id", n, {n, std::identity()}); }},
      {"read_unique", [](std::int64_t n) { return ReadBy("code", n, {n, CodeOf}); }},
      {"write_indexed", WriteIndexed},
      {"new_query", NewQuery},
      {"memory", Memory},
  };
  if (OpenDatabase()->ReadsCsv()) {
    workloads.push_back({"load_csv", LoadCsv});
    workloads.push_back({"load_csv_peak", AtPeakMemory<LoadCsv>});
  }
  return workloads;
}

}  // namespace entable::bench
