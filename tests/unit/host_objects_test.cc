// OBJECT values: what carries them, and when they are released.
#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>

#include "tests/support/modes.h"
#include "tests/unit/host_support.h"

namespace entable::host_test {
namespace {

struct Mesh {
  int id = 0;
};
using MeshPtr = std::shared_ptr<Mesh>;

struct Model {
  int id = 0;
  MeshPtr mesh;
};
ENTABLE_COMPONENT(Model, id, mesh);

// A world with meshes that tell when they go.
class HostObjects : public testing::TestWithParam<test::Mode> {
 protected:
  HostObjects() {
    Do(world, "CREATE COMPONENT Model (id INT, mesh OBJECT) TRACKED; CREATE COMPONENT Tag");
    world.create_function("make", [this](int id) { return Make(id); }).value();
    world.create_function("id_of", [](const MeshPtr& mesh) { return mesh->id; }).value();
  }

  MeshPtr Make(int id) {
    live.insert(id);
    return {new Mesh{id}, [this](Mesh* mesh) {
              live.erase(live.find(mesh->id));
              delete mesh;
              if (on_release) on_release();
            }};
  }

  std::multiset<int> live;
  std::function<void()> on_release;
  World world = test::MakeWorld(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Modes, HostObjects, testing::ValuesIn(test::kModes),
                         [](const auto& mode) { return std::string(mode.param.name); });

TEST(HostObjectValues, ComeOutAsTheTypeThatWentIn) {
  const auto mesh = std::make_shared<Mesh>();
  const Value value = mesh;
  EXPECT_EQ(value.type(), Type::object);
  EXPECT_EQ(to_string(value), "<object>");
  EXPECT_EQ(value.as<MeshPtr>(), mesh);
  EXPECT_EQ(value.as<std::shared_ptr<const Mesh>>(), mesh);
  EXPECT_THROW(value.as<std::shared_ptr<int>>(), Exception);
  EXPECT_THROW(value.as<std::string>(), Exception);
  EXPECT_THROW(Value(std::shared_ptr<const Mesh>(mesh)).as<MeshPtr>(), Exception);
  EXPECT_THROW(Value(1).as<MeshPtr>(), Exception);
  EXPECT_EQ(value, Value(mesh));
  EXPECT_NE(value, Value(std::make_shared<Mesh>()));
  EXPECT_TRUE(Value(MeshPtr()).is_null());
  EXPECT_EQ(Value().as<MeshPtr>(), nullptr);
}

TEST(HostObjectValues, ALongChainIsReleasedWithoutRecursion) {
  const auto last = std::make_shared<Mesh>();
  Value chain = last;
  for (int i = 0; i < 200'000; ++i) chain = std::make_shared<Value>(std::move(chain));
  chain = Value();
  EXPECT_EQ(last.use_count(), 1);
}

TEST_P(HostObjects, QueriesCarryThemAndKeepNone) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT id_of(mesh) FROM (SELECT * FROM Model ORDER BY id DESC LIMIT 2)", "3, 2"},
      {"SELECT id_of(CASE WHEN id = 2 THEN make(9) ELSE mesh END) FROM Model", "1, 9, 3"},
      {"SELECT id_of(coalesce(b.mesh, a.mesh)) FROM Model a LEFT JOIN Model b ON b.id = a.id + 1",
       "2, 3, 3"},
      {"SELECT id_of(arg_max(make(id + 5), id)), count(mesh) FROM Model", "8 3"},
      {"SELECT id_of(mesh) FROM Model GROUP BY entity", "1, 2, 3"},
      {"SELECT id_of((SELECT a.mesh)) FROM Model a", "1, 2, 3"},
      {"SELECT (SELECT id_of(m)) FROM (SELECT make(i) AS m FROM range(2))", "0, 1"},
      {"SELECT id_of(entity->Model.mesh) FROM Model", "1, 2, 3"},
      {"WITH m AS (SELECT make(7) AS o) SELECT id_of(o) FROM (SELECT * FROM m UNION ALL SELECT * "
       "FROM m)",
       "7, 7"},
      {"SELECT sum(id_of(o)) FROM (SELECT make(i) AS o FROM range(9000) ORDER BY -i)", "40495500"},
      {"SELECT mesh FROM Model WHERE id = 1", "<object>"},
      {"SELECT make(4) IS NULL", "false"},
  };
  for (const auto& [sql, answer] : cases) {
    Do(world, "INSERT INTO Model VALUES (1, ?), (2, ?), (3, ?)", Make(1), Make(2), Make(3));
    for (int run = 0; run < 3; ++run) EXPECT_EQ(Answer(world, sql), answer) << sql;
    Do(world, "DELETE FROM Model");
    EXPECT_THAT(live, testing::IsEmpty()) << sql;
  }
}

TEST_P(HostObjects, AParameterIsNotKept) {
  for (const char* sql : {"SELECT ?", "SELECT count(*) FROM range(9) WHERE ? IS NULL",
                          "SELECT ? IS NULL; SELECT count(*) FROM Model"}) {
    for (int run = 0; run < 3; ++run) Do(world, sql, Make(run));
    EXPECT_THAT(live, testing::IsEmpty()) << sql;
  }
}

TEST_P(HostObjects, ResultsAndSnapshotsHoldThem) {
  Do(world, "INSERT INTO Model SELECT i, make(i) FROM range(3)");
  QueryResult result = world.query("SELECT mesh FROM Model WHERE id = 0").value();
  Do(world, "DELETE FROM Model WHERE id = 0; SNAPSHOT s; DELETE FROM Model WHERE id = 1");
  std::optional<World> fork = world.fork();
  Do(*fork, "DROP SNAPSHOT s");
  EXPECT_EQ(Answer(world, "SELECT sum(id_of(mesh)) FROM Model AS OF SNAPSHOT s"), "3");
  Do(world, "DROP SNAPSHOT s");
  EXPECT_THAT(live, testing::ElementsAre(0, 2));
  world = World();
  EXPECT_THAT(live, testing::ElementsAre(0, 2));
  fork.reset();
  EXPECT_EQ(result.at(0, 0).as<MeshPtr>()->id, 0);
  result = {};
  EXPECT_THAT(live, testing::IsEmpty());
}

TEST_P(HostObjects, SingletonsLinksAndSchemaChangesReleaseThem) {
  Do(world,
     "CREATE SINGLETON Sky (o OBJECT DEFAULT make(1)); CREATE RELATION Wears (o OBJECT);"
     "INSERT INTO Model VALUES (2, make(2)); INSERT INTO Wears VALUES (#1, #1, make(3));"
     "CREATE COMPONENT Copy AS SELECT make(4) AS o");
  EXPECT_EQ(Answer(world, "SELECT id_of(Sky.o), id_of(o) FROM Wears"), "1 3");
  Do(world, "UPDATE Sky SET o = NULL; DELETE FROM Wears; DROP COMPONENT Copy");
  EXPECT_THAT(live, testing::ElementsAre(2));
  Do(world, "ALTER COMPONENT Model DROP COLUMN mesh");
  EXPECT_THAT(live, testing::IsEmpty());
}

TEST_P(HostObjects, WritingTheSameObjectIsNoChange) {
  const MeshPtr mesh = Make(1);
  Do(world, "INSERT INTO Model VALUES (1, ?), (2, NULL); TICK", mesh);
  Do(world, "UPDATE Model SET mesh = ?", mesh);
  EXPECT_EQ(Answer(world, "SELECT id FROM {CHANGED Model}"), "2");
}

TEST_P(HostObjects, TheyDoNotPileUpInALongStatement) {
  std::size_t most = 0;
  on_release = [&] { most = std::max(most, live.size()); };
  Do(world,
     "INSERT INTO Model VALUES (1, NULL); CREATE SYSTEM s AS UPDATE Model SET mesh = make(1)");
  Do(world, "TICK 100");
  EXPECT_LE(most, 2);
  Do(world, "SELECT count(make(i)) FROM range(50000)");
  EXPECT_LE(most, 10'000);
  on_release = nullptr;
}

TEST_P(HostObjects, ADestructorCannotHarmTheWorld) {
  std::string answer;
  on_release = [&] { answer = Answer(world, "DELETE FROM Model WHERE id = 9 RETURNING id"); };
  Do(world, "INSERT INTO Model VALUES (1, make(1)), (2, make(2)), (3, make(3)), (9, NULL)");
  Do(world, "DELETE FROM Model WHERE id = 1");
  EXPECT_EQ(answer, "9");
  Do(world, "CREATE SYSTEM s AS DELETE FROM Model WHERE id = 2; TICK 2");
  EXPECT_THAT(answer, testing::HasSubstr("misuse: a function"));
  world = World();
  EXPECT_THAT(answer, testing::StartsWith("unknown_name"));
  EXPECT_THAT(live, testing::IsEmpty());
}

TEST_P(HostObjects, AreMembersOfTypedComponents) {
  const Entity first = world.spawn(Model{1, Make(1)});
  const Entity second = world.spawn(Model{2, nullptr});
  EXPECT_EQ(world.get<Model>(first)->mesh->id, 1);
  EXPECT_EQ(world.get<Model>(second)->mesh, nullptr);

  world.each<Model>([&](Model& model) {
    model.mesh = model.mesh ? nullptr : Make(2);
    if (model.id == 1) world.spawn(Model{3, Make(3)});
  });
  world.each<Model>([](Model& model) { model.id *= 10; });
  EXPECT_EQ(Answer(world, "SELECT id, id_of(mesh) FROM Model ORDER BY id"), "10 NULL, 20 2, 30 3");
  EXPECT_THAT(live, testing::ElementsAre(2, 3));

  std::string seen;
  on_release = [&] { seen = Answer(world, "SELECT sum(id) FROM Model"); };
  world.set(second, Model{4, Make(4)}).value();
  EXPECT_EQ(seen, "44");
  world.remove<Model>(second).value();
  EXPECT_EQ(seen, "40");
  on_release = nullptr;
  EXPECT_THAT(live, testing::ElementsAre(3));

  Do(world, "UPDATE Model SET mesh = ?", std::make_shared<int>());
  EXPECT_EQ(world.get<Model>(first).error().code, ErrorCode::type_mismatch);
  EXPECT_THROW(world.each<const Model>([](const Model&) {}), Exception);
  world.create_function("kill", [&](Entity id) { return world.destroy(id).value(), 1; }).value();
  EXPECT_THAT(Answer(world, "SELECT kill(entity) FROM Model"), testing::StartsWith("misuse"));
}

TEST_P(HostObjects, ExactlyThoseInRowsAreAlive) {
  const char* const changes[] = {
      "INSERT INTO Model SELECT :n + i, make(:n + i) FROM range(:n % 11)",
      "INSERT INTO {Model, Tag} VALUES (:n, make(:n))",
      "UPDATE Model SET mesh = make(id) WHERE (id + :n) % 3 = 0",
      "UPDATE Model SET mesh = NULL WHERE (id + :n) % 7 = 0",
      "UPDATE Model ADD Tag WHERE (id + :n) % 2 = 0",
      "UPDATE Model REMOVE Tag WHERE :n >= 0",
      "UPDATE Model REMOVE Model WHERE (id + :n) % 5 = 0",
      "DELETE FROM {Model} WHERE id > :n - 30 RETURNING mesh",
      "DELETE FROM {Model} WHERE (id + :n) % 4 = 0",
      "BEGIN; DELETE FROM {Model} WHERE id > :n - 30; COMMIT",
      "BEGIN; DELETE FROM {Model, Tag}; UPDATE Model SET mesh = make(:n); ROLLBACK",
      "SNAPSHOT s; DELETE FROM {Model} WHERE id > :n - 50; DROP SNAPSHOT s",
      "SNAPSHOT s; INSERT INTO Model VALUES (:n, make(:n)); RESTORE s; DROP SNAPSHOT s",
      "SNAPSHOT s; DELETE FROM {Model, Tag} WHERE :n > 0; DROP SNAPSHOT s",
      "ALTER COMPONENT Model SET STORAGE SPARSE",
      "ALTER COMPONENT Model SET STORAGE ARCHETYPE",
  };
  std::mt19937 random(6);
  for (int step = 1; step <= 500; ++step) {
    const char* sql = changes[random() % 3 == 0 ? 0 : random() % std::size(changes)];
    Do(world, sql, NamedValues{{"n", step * 13}});
    std::multiset<int> in_rows;
    for (const auto& [id, mesh] : world.query("SELECT * FROM Model")->rows<int, MeshPtr>()) {
      if (mesh == nullptr) continue;
      ASSERT_EQ(mesh->id, id);
      in_rows.insert(id);
    }
    ASSERT_EQ(live, in_rows) << "step " << step << ": " << sql;
  }
}

}  // namespace
}  // namespace entable::host_test
