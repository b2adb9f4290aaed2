// The calls on one entity remember addresses and keys' places. They must agree with a model
// whatever else happens to the world in between.
#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "entable/entable.h"
#include "tests/support/modes.h"

namespace entable::test::typed_calls {
namespace {

struct Body {
  int mass = 0;
  std::optional<double> charge;

  friend bool operator==(const Body&, const Body&) = default;
};
ENTABLE_COMPONENT(Body, mass, charge);
struct Label {
  std::string text;
};
ENTABLE_COMPONENT(Label, text);
struct Marked {};
ENTABLE_COMPONENT(Marked);

struct Row {
  std::optional<Body> body;
  std::optional<std::string> label;
};
using Model = std::map<Entity, Row>;

class TypedCalls {
 public:
  TypedCalls(const Mode& mode, unsigned seed) : world_(MakeWorld(mode)), random_(seed) {
    world_.declare<Body, Label, Marked>().value();
    Spawn();
    TakeSnapshot();
  }

  void Step() {
    const Entity id = AnyId();
    ExpectRow(world_, model_, id);
    if (Below(12) == 0) {
      ChangeWorld();
    } else {
      ChangeOne(id);
    }
    ExpectRow(world_, model_, id);
    ExpectRow(world_, model_, AnyId());
    if (Below(6) == 0) ExpectTotals();
    if (Below(8) == 0) ExpectRow(fork_, snapshot_, AnyId());
  }
  void Check() { EXPECT_TRUE(world_.check()); }

 private:
  int Below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  Entity AnyId() { return ids_[Below(ids_.size())]; }
  Body AnyBody() { return {Below(100), Below(40) == 0 ? std::nullopt : std::optional(0.5)}; }

  void Spawn() {
    const Body body = AnyBody();
    model_[ids_.emplace_back(world_.spawn(body))] = {body, {}};
  }

  void TakeSnapshot() {
    world_.query("DROP SNAPSHOT IF EXISTS s; SNAPSHOT s").value();
    fork_ = world_.fork();
    snapshot_ = model_;
  }

  void ChangeOne(Entity id) {
    const int choice = Below(16);
    if (choice < 2) return Spawn();
    const Body body = AnyBody();
    if (!model_.contains(id)) {
      EXPECT_FALSE(choice < 9 ? world_.add(id, body) : world_.remove<Body>(id));
      return;
    }
    Row& row = model_[id];
    if (choice < 5) {
      world_.add(id, *(row.body = body)).value();
    } else if (choice < 8) {
      EXPECT_EQ(world_.set(id, body).has_value(), row.body.has_value());
      if (row.body) row.body = body;
    } else if (choice < 9) {
      world_.remove<Body>(id).value();
      row.body.reset();
    } else if (choice < 10) {
      world_.add(id, Label{*(row.label = std::string(Below(30), 'a'))}).value();
    } else if (choice < 15) {
      (Below(2) == 0 ? world_.add(id, Marked()) : world_.remove<Marked>(id)).value();
    } else {
      world_.destroy(id).value();
      model_.erase(id);
    }
  }

  void ChangeWorld() {
    const int choice = Below(6);
    if (choice == 0) return TakeSnapshot();
    if (choice == 1) {
      world_.query("RESTORE s").value();
      model_ = snapshot_;
    } else if (choice == 2) {
      world_.query("BEGIN").value();
      const Model before = model_;
      for (int i = 0; i < 4; ++i) ChangeOne(AnyId());
      ExpectRow(world_, model_, AnyId());
      world_.query("ROLLBACK").value();
      model_ = before;
    } else {
      if (choice == 3) world_.each<Body>([](Body& body) { ++body.mass; });
      if (choice > 3) world_.query("UPDATE Body SET mass = mass + 1, charge = 2").value();
      for (auto& [id, row] : model_) {
        if (row.body) row.body = {row.body->mass + 1, choice > 3 ? 2.0 : row.body->charge};
      }
    }
  }

  // The result cache must notice every write.
  void ExpectTotals() {
    std::int64_t count = 0;
    std::int64_t mass = 0;
    for (const auto& [id, row] : model_) {
      count += row.body ? 1 : 0;
      mass += row.body ? row.body->mass : 0;
    }
    const QueryResult totals =
        world_.query("SELECT count(*), coalesce(sum(mass), 0) FROM Body").value();
    EXPECT_EQ(totals.at(0, 0).as<std::int64_t>(), count);
    EXPECT_EQ(totals.at(0, 1).as<std::int64_t>(), mass);
  }

  static void ExpectRow(const World& world, const Model& model, Entity id) {
    const Row row = model.contains(id) ? model.at(id) : Row();
    const Result<Body> body = world.get<Body>(id);
    const Result<Label> label = world.get<Label>(id);
    EXPECT_EQ(body ? std::optional(*body) : std::nullopt, row.body) << to_string(id);
    EXPECT_EQ(label ? std::optional(label->text) : std::nullopt, row.label) << to_string(id);
    // The id that the slot is to have next.
    const Entity next(id.slot(), id.generation() + 1);
    EXPECT_EQ(world.get<Body>(next).has_value(), model.contains(next) && model.at(next).body);
  }

  World world_;
  World fork_;
  Model model_;
  Model snapshot_;
  std::vector<Entity> ids_;
  std::mt19937 random_;
};

TEST(TypedCallsTest, AgreeWithAModel) {
  unsigned seed = 0;
  for (const Mode& mode : kModes) {
    SCOPED_TRACE(mode.name);
    TypedCalls calls(mode, ++seed);
    for (int step = 0; step < 1200 && !HasFailure(); ++step) calls.Step();
    calls.Check();
  }
}

TEST(TypedCallsTest, AWorldIsNotTakenForTheOneThatWasInItsPlace) {
  for (int mass = 0; mass < 20; ++mass) {
    World world;
    const Entity id = world.spawn(Body{mass, 1.0});
    EXPECT_EQ(world.get<Body>(id)->mass, mass);
    EXPECT_EQ(world.get<Body>(id)->mass, mass);
  }
}

TEST(TypedCallsTest, RowsAreReadAndMovedOnEveryPage) {
  World world;
  std::vector<Entity> ids;
  for (int i = 0; i < 9000; ++i) ids.push_back(world.spawn(Body{i, 1.0}));
  for (int i = 0; i < 9000; ++i) {
    if (i % 3 != 0) world.add(ids[i], Marked()).value();
    ASSERT_EQ(world.get<Body>(ids[8999 - i])->mass, 8999 - i);
  }
  EXPECT_TRUE(world.check());
}

// Keys come back with other ids, and lie in clumps, so that guesses of their places are far off.
TEST(UniqueKeysTest, APreparedReadFindsEachKeyAndNoOther) {
  for (const char* mode : {"default", "tiny_pages"}) {
    for (const std::string type : {"BIGINT", "DOUBLE"}) {
      World world = MakeWorld(ModeNamed(mode));
      world.query("CREATE COMPONENT Badge (code " + type + " UNIQUE, step INT)").value();
      Statement read = world.prepare("SELECT step FROM Badge WHERE code = ?").value();
      std::map<std::int64_t, int> model;
      std::mt19937 random(1);
      for (int step = 0; step < 1500; ++step) {
        const std::int64_t root = static_cast<std::int64_t>(random() % 300) - 100;
        const std::int64_t code = root * root * root * root * root;
        const Value key = type == "DOUBLE" ? Value(static_cast<double>(code)) : Value(code);
        const QueryResult found = read.run(key).value();
        ASSERT_EQ(found.row_count(), model.count(code)) << mode << " " << code;
        if (model.contains(code)) {
          EXPECT_EQ(found.at(0, 0).as<int>(), model[code]);
          world.query("DELETE FROM {Badge} WHERE code = ?", key).value();
          model.erase(code);
        } else {
          world.query("INSERT INTO Badge VALUES (?, ?)", key, model[code] = step).value();
        }
      }
    }
  }
}

}  // namespace
}  // namespace entable::test::typed_calls
