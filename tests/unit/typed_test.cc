#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/support/lines.h"
#include "tests/support/modes.h"

namespace other_library {
struct Pair {
  double left, right;
  int scratch;
};
}  // namespace other_library
ENTABLE_COMPONENT(other_library::Pair, left, right);

namespace entable::test::typed {
namespace {

using testing::HasSubstr;

struct Position {
  float x, y;
};
ENTABLE_COMPONENT(Position, x, y);
struct Velocity {
  float dx, dy;
};
ENTABLE_COMPONENT(Velocity, dx, dy);
struct Health {
  int hp = 100;
};
ENTABLE_COMPONENT(Health, hp);
struct Frozen {};
ENTABLE_COMPONENT(Frozen);
struct Owner {
  std::optional<Entity> who;
};
ENTABLE_COMPONENT(Owner, who);

struct Everything {
  bool flag = true;
  std::int32_t small = -3;
  std::int64_t big = std::numeric_limits<std::int64_t>::min();
  float single = std::numeric_limits<float>::infinity();
  double twice = 1e-300;
  std::string name = "it's";
  std::optional<Entity> next;
  std::optional<std::string> note;

  friend bool operator==(const Everything&, const Everything&) = default;
};
ENTABLE_COMPONENT(Everything, flag, small, big, single, twice, name, next, note);

template <typename T>
std::string Outcome(const Result<T>& result) {
  if (result) return "ok";
  return std::string(to_string(result.error().code)) + ": " + result.error().message;
}

template <typename Call>
std::string Thrown(Call call) {
  try {
    call();
    return "ok";
  } catch (const Exception& exception) {
    return Outcome(Result<void>(exception.error()));
  }
}

class Typed : public testing::TestWithParam<Mode> {
 protected:
  void TearDown() override { EXPECT_EQ(Outcome(world.check()), "ok"); }

  std::string Sql(std::string_view sql) {
    const Result<QueryResult> result = world.query(sql);
    return result ? Join(FormatRows(*result), "; ") : Outcome(result);
  }
  std::string Healths() { return Sql("SELECT hp FROM Health ORDER BY entity"); }
  void SpawnHealths(int count) {
    for (int i = 1; i <= count; ++i) world.spawn(Health{i});
  }

  World world = MakeWorld(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Modes, Typed, testing::ValuesIn(kModes),
                         [](const auto& mode) { return std::string(mode.param.name); });

TEST_P(Typed, MixesWithPreparedStatements) {
  entable::Entity e = world.spawn(Position{0, 0}, Velocity{1, 2});
  world.each<Position, const Velocity>([](Position& p, const Velocity& v) { p.x += v.dx; });
  auto move = world.prepare("UPDATE {Position, Velocity} SET x = x + dx * :dt").value();
  move.run(8.0F).value();
  auto far = world.query("SELECT entity, x FROM Position WHERE x > ?", 5).value();
  ASSERT_EQ(far.row_count(), 1);
  for (auto [id, x] : far.rows<entable::Entity, float>()) {
    EXPECT_EQ(id, e);
    EXPECT_EQ(x, 9);
  }
}

TEST_P(Typed, AddsSetsAndRemoves) {
  const Entity e = world.spawn();
  EXPECT_FALSE(world.has<Health>(e));
  EXPECT_EQ(Outcome(world.remove<Health>(e)), "ok");
  EXPECT_EQ(Outcome(world.set(e, Health{1})), "missing_component: entity #1 has no Health");
  world.add(e, Health{2}, Frozen{}).value();
  world.add(e, Health{3}).value();
  EXPECT_EQ(world.get<Health>(e)->hp, 3);
  world.set(e, Health{4}).value();
  EXPECT_EQ(Sql("SELECT hp FROM {Health, Frozen}"), "4");
  world.remove<Health, Frozen>(e).value();
  EXPECT_EQ(Outcome(world.get<Health>(e)), "missing_component: entity #1 has no Health");
  EXPECT_TRUE(world.alive(e));
  EXPECT_THAT(Outcome(world.add(e, Health{}, Health{})), HasSubstr("Health is given twice"));
}

TEST_P(Typed, KeepsEveryFieldType) {
  Everything full{false, 1, 2, 3, 4, std::string(40, 'n'), Entity(1, 0), std::string(30, 'o')};
  const Entity first = world.spawn(full);
  Sql("INSERT INTO Everything DEFAULT VALUES");
  EXPECT_EQ(world.get<Everything>(first).value(), full);
  EXPECT_EQ(world.get<Everything>(Entity(2, 0)).value(), Everything());
  std::vector<Everything> seen;
  world.each<const Everything>([&](const Everything& each) { seen.push_back(each); });
  EXPECT_EQ(seen, (std::vector{full, Everything()}));
  world.each<Everything>([](Everything& each) {
    each.flag = !each.flag;
    each.note = each.note ? std::nullopt : std::optional(each.name + std::string(12, '!'));
  });
  EXPECT_EQ(Sql("SELECT flag, note FROM Everything ORDER BY entity"),
            "true | NULL; false | it's!!!!!!!!!!!!");

  full.name = "\xFF";
  EXPECT_THAT(Outcome(world.set(first, full)), HasSubstr("Everything.name is not valid UTF-8"));
  EXPECT_THAT(Thrown([&] { world.each<Everything>([](Everything& e) { e.note = "\xFF"; }); }),
              HasSubstr("Everything.note is not valid UTF-8"));
}

TEST_P(Typed, TakesATypeOfAnotherLibrary) {
  using other_library::Pair;
  const Entity e = world.spawn(Pair{1, 2, 3});
  EXPECT_EQ(Sql("SELECT * FROM Pair"), "1 | 2");
  EXPECT_EQ(world.get<Pair>(e)->scratch, 0);
  EXPECT_THAT(Thrown([&] { world.each_page<Pair>([](auto page) { page.field(&Pair::scratch); }); }),
              HasSubstr("does not list"));
}

TEST_P(Typed, DeadEntityIsAnError) {
  const Entity dead = world.spawn(Health{1});
  world.destroy(dead).value();
  ASSERT_EQ(world.spawn(Health{2}).slot(), dead.slot());
  for (const Entity e : {dead, Entity(), Entity(4'000'000'000, 7)}) {
    EXPECT_FALSE(world.alive(e) || world.has<Health>(e));
    for (const std::string& outcome :
         {Outcome(world.get<Health>(e)), Outcome(world.set(e, Health{})),
          Outcome(world.add(e, Health{})), Outcome(world.add(e, Frozen{})),
          Outcome(world.remove<Health>(e)), Outcome(world.remove<Frozen>(e)),
          Outcome(world.destroy(e))}) {
      EXPECT_THAT(outcome, HasSubstr("dead_entity"));
    }
  }
  EXPECT_EQ(Healths(), "2");
  EXPECT_THAT(Sql("SELECT * FROM Frozen"), HasSubstr("unknown_name"));
}

TEST_P(Typed, MismatchNamesTheField) {
  const Entity e = world.spawn();
  for (const auto& [fields, message] : std::array<std::pair<std::string, std::string>, 3>{
           {{"x FLOAT, y DOUBLE", "Position.y is DOUBLE in the world, but FLOAT"},
            {"x FLOAT", "has a field y"},
            {"x FLOAT, y FLOAT, z FLOAT", "has a field z"}}}) {
    Sql("DROP COMPONENT IF EXISTS Position; CREATE COMPONENT Position (" + fields + ")");
    EXPECT_THAT(Thrown([&] { world.spawn(Position{}); }), HasSubstr(message));
    EXPECT_THAT(Thrown([&] { world.each<Position>([](Position&) {}); }), HasSubstr(message));
    EXPECT_THAT(Outcome(world.get<Position>(e)), HasSubstr(message));
  }
  Sql("CREATE SINGLETON Health (hp INT)");
  EXPECT_THAT(Outcome(world.add(e, Health{})), HasSubstr("Health is not a component"));
}

TEST_P(Typed, NullNeedsAnOptionalMember) {
  Sql("CREATE COMPONENT Health (hp INT); INSERT INTO Health VALUES (1), (NULL)");
  const std::string error = "type_mismatch: Health.hp of entity #2 is NULL";
  EXPECT_THAT(Outcome(world.get<Health>(Entity(2, 0))), HasSubstr(error));
  EXPECT_THAT(Thrown([&] { world.each<Health>([](Health& h) { ++h.hp; }); }), HasSubstr(error));
  world.set(Entity(2, 0), Health{5}).value();
  world.each<Health>([](Health& h) { ++h.hp; });
  EXPECT_EQ(Healths(), "2; 6");
}

TEST_P(Typed, NoticesSchemaChangesRollbacksAndOtherWorlds) {
  Sql("BEGIN");
  const Entity undone = world.spawn(Position{1, 2});
  Sql("ROLLBACK; CREATE COMPONENT Other (a TEXT); CREATE COMPONENT position (Y FLOAT, X FLOAT)");
  EXPECT_FALSE(world.has<Position>(undone));
  const Entity e = world.spawn(Position{3, 4});
  World other;
  EXPECT_EQ(other.get<Position>(other.spawn(Position{5, 6}))->y, 6);
  EXPECT_EQ(Sql("SELECT * FROM Position"), "4 | 3");
  for (const std::string storage : {"SPARSE", "ARCHETYPE"}) {
    Sql("ALTER COMPONENT Position SET STORAGE " + storage);
    EXPECT_EQ(world.get<Position>(e)->x, 3);
  }
  Sql("ALTER COMPONENT Position RENAME COLUMN x TO u");
  EXPECT_THAT(Outcome(world.get<Position>(e)), HasSubstr("has a field x"));
}

TEST_P(Typed, LoopsExcludeAndOfferOptionals) {
  for (int i = 0; i < 40; ++i) {
    const Entity e = world.spawn(Position{0, 0});
    if (i % 2 == 0) world.add(e, Health{i}).value();
    if (i % 4 == 0) world.add(e, Frozen{}).value();
  }
  world.each<Not<Frozen>, Optional<Health>, Optional<const Velocity>, Position, Not<Owner>>(
      [](Entity e, Health* health, const Velocity* velocity, Position& p) {
        p.x = static_cast<float>(e.slot());
        p.y = health != nullptr && velocity == nullptr ? 1 : 0;
        if (health != nullptr) health->hp = -1;
      });
  EXPECT_EQ(Sql("SELECT count(*), sum(y) FROM Position WHERE '#' || x::TEXT = entity::TEXT"),
            "30 | 10");
  EXPECT_EQ(Sql("SELECT count(*) FROM {Health, NOT Frozen} WHERE hp = -1"), "10");
  int count = 0;
  world.each<Frozen>([&] { ++count; });
  world.each<const Position, Optional<Frozen>>([&](auto&, auto* tag) { count += tag != nullptr; });
  world.each<Velocity>([&](Velocity&) { ++count; });
  EXPECT_EQ(count, 20);
}

TEST_P(Typed, PagesGiveSpansOfFields) {
  world.reserve<Position, Velocity>(5000).value();
  for (int i = 0; i < 5000; ++i) world.spawn(Position{0, 1}, Velocity{2, 3});
  std::size_t entities = 0;
  world.each_page<Position, const Velocity, Not<Frozen>>(
      [&](std::span<const Entity> ids, Page<Position> p, Page<const Velocity> v) {
        entities += ids.size();
        const std::span<float> y = p.field(&Position::y);
        const std::span<const float> dy = v.field(&Velocity::dy);
        for (std::size_t i = 0; i < p.size(); ++i) y[i] += dy[i];
      });
  EXPECT_EQ(entities, 5000);
  EXPECT_EQ(Sql("SELECT sum(x), sum(y) FROM Position"), "0 | 20000");
  EXPECT_THAT(Outcome(world.reserve<Position>(~std::size_t{0})), HasSubstr("limit"));
}

TEST_P(Typed, ChangesInALoopWaitForItsEnd) {
  SpawnHealths(6);
  int visits = 0;
  world.each<Health>([&](Entity e, Health& h) {
    ++visits;
    h.hp *= 10;
    const Entity child = world.spawn(Health{h.hp + 1}, Everything{.name = std::string(20, 'c')});
    world.add(child, Owner{e}).value();
    EXPECT_TRUE(world.alive(child) && !world.has<Health>(child));
    if (h.hp > 20) world.destroy(e).value();
    if (h.hp > 30) world.destroy(e).value();
    world.add(e, Frozen{}).value();
    EXPECT_TRUE(world.alive(e));
  });
  EXPECT_EQ(visits, 6);
  EXPECT_EQ(Healths(), "10; 20; 11; 21; 31; 41; 51; 61");
  EXPECT_EQ(Sql("SELECT sum(who->Health.hp), sum(length(name)) FROM {Owner, Everything}"),
            "30 | 120");
}

TEST_P(Typed, ALoopMayRemoveWhatItIteratesOver) {
  SpawnHealths(6);
  int sum = 0;
  world.each<const Health>([&](Entity e, const Health& h) {
    if (h.hp % 2 == 1) world.remove<Health>(e).value();
    sum += h.hp;
  });
  EXPECT_EQ(sum, 21);
  EXPECT_EQ(Sql("SELECT hp FROM Health ORDER BY hp"), "2; 4; 6");
}

TEST_P(Typed, ALoopRefusesWhatWouldPullPagesAway) {
  SpawnHealths(2);
  Sql("BEGIN");
  world.each<Health>([&](Health& h) {
    for (const char* sql : {"DELETE FROM {Health}", "UPDATE Health SET hp = 0", "ROLLBACK", "TICK",
                            "SAVEPOINT s", "SNAPSHOT s", "DROP COMPONENT Health"}) {
      EXPECT_THAT(Sql(sql), HasSubstr("not_allowed")) << sql;
    }
    EXPECT_THAT(Thrown([&] { world.snapshot(); }), HasSubstr("not_allowed"));
    EXPECT_THAT(Thrown([&] { world.each<Health>([](Health&) {}); }), HasSubstr("not_allowed"));
    EXPECT_THAT(Outcome(world.reserve<Health>(9)), HasSubstr("not_allowed"));
    EXPECT_THAT(Sql("SELECT sum(hp) FROM Health"), testing::Not(HasSubstr(":")));
    world.each<const Health>([&](const Health&) { h.hp += 10; });
  });
  Sql("COMMIT");
  EXPECT_EQ(Sql("SELECT sum(hp) FROM Health"), "43");
}

TEST_P(Typed, ALoopOutlivesItsWorld) {
  auto doomed = std::make_unique<World>(MakeWorld(GetParam()));
  for (int i = 0; i < 9; ++i) doomed->spawn(Health{1});
  int total = 0;
  doomed->each<Health>([&](Health& h) {
    doomed = nullptr;
    total += h.hp++;
  });
  EXPECT_EQ(total, 9);
}

TEST_P(Typed, AnExceptionEndsTheLoopAndDropsItsQueue) {
  SpawnHealths(7);
  const auto fail_at_six = [&](Entity e, Health& h) {
    world.spawn(Health{0});
    world.destroy(e).value();
    h.hp *= 10;
    if (h.hp == 60) throw std::logic_error("six");
  };
  EXPECT_THROW(world.each<Health>(fail_at_six), std::logic_error);
  EXPECT_EQ(Healths(), "10; 20; 30; 40; 50; 6; 7");
  EXPECT_EQ(Sql("SELECT count(*) FROM {}"), "7");
  EXPECT_EQ(Sql("DELETE FROM Health WHERE hp > 7; SELECT count(*) FROM {}"), "2");
}

TEST_P(Typed, UndoingASpawnSetsOffNoDeleteRule) {
  Sql("CREATE COMPONENT Health (hp INT CHECK (hp > 0))");
  Sql("CREATE COMPONENT Owner (who ENTITY ON DELETE CASCADE)");
  const Entity root = world.spawn(Frozen{});
  for (int hp = 1; hp <= 3; ++hp) world.spawn(Health{hp}, Owner{root});
  const auto fail_at_three = [&](const Health& h, Owner& owner) {
    if (h.hp == 3) throw std::logic_error("three");
    owner.who = world.spawn(Frozen{});
  };
  EXPECT_THROW((world.each<const Health, Owner>(fail_at_three)), std::logic_error);
  EXPECT_THAT(Thrown([&] { world.each<Owner>([&](Owner& o) { o.who = world.spawn(Health{0}); }); }),
              HasSubstr("CHECK"));
  EXPECT_EQ(Sql("SELECT count(*) FROM {Health, Owner} WHERE alive(who)"), "3");
}

TEST_P(Typed, ATemporaryResultGivesItsValueAway) {
  enum class Mood : std::uint8_t { kCalm = 7 };
  static_assert(!std::is_assignable_v<decltype((world.get<Health>(Entity())->hp)), int>);
  static_assert(std::is_same_v<decltype(*world.get<Health>(Entity())), Health>);
  EXPECT_EQ(world.prepare("SELECT ?")->run(Mood::kCalm)->at(0, 0).as<Mood>(), Mood::kCalm);
}

TEST_P(Typed, AQueryInALoopHasItsOwnClock) {
  SpawnHealths(1);
  Sql("SET timeout_ms = 20");
  world.cancel();  // of no statement
  world.each<const Health>([&](const Health&) {
    EXPECT_THAT(Sql("SELECT sum(i) FROM range(1000000000000)"), HasSubstr("timeout"));
    EXPECT_EQ(Sql("SELECT 1"), "1");
  });
}

TEST_P(Typed, WritesKeepConstraintsAndIndexes) {
  Sql("CREATE COMPONENT Health (hp INT UNIQUE CHECK (hp > 0))");
  Sql("CREATE COMPONENT Owner (who ENTITY NOT NULL ON DELETE CASCADE)");
  SpawnHealths(3);
  const Entity first(1, 0);
  EXPECT_THAT(Thrown([&] { world.spawn(Health{0}); }), HasSubstr("CHECK (hp > 0)"));
  EXPECT_THAT(Outcome(world.set(first, Health{2})), HasSubstr("constraint"));
  EXPECT_THAT(Outcome(world.add(first, Owner{})), HasSubstr("constraint"));
  const auto add_to_all = [&](int amount) {
    return Thrown([&] { world.each<Health>([&](Health& h) { h.hp += amount; }); });
  };
  EXPECT_THAT(add_to_all(-1), HasSubstr("CHECK (hp > 0)"));
  EXPECT_EQ(add_to_all(1), "ok");
  EXPECT_EQ(Sql("SELECT entity FROM Health WHERE hp = 4"), "#3");

  const auto spawn_lower = [&](const Health& h) { world.spawn(Health{h.hp - 1}); };
  EXPECT_THAT(Thrown([&] { world.each<const Health>(spawn_lower); }), HasSubstr("constraint"));
  EXPECT_EQ(Sql("SELECT hp FROM {OPTIONAL Health} ORDER BY hp"), "1; 2; 3; 4");
  const Entity owned = world.spawn(Owner{first});
  world.destroy(first).value();
  EXPECT_FALSE(world.alive(owned));
}

TEST_P(Typed, DestroyingKeepsTheChecksOfWhatItClears) {
  Sql("CREATE COMPONENT Tied (post ENTITY ON DELETE SET NULL CHECK (post IS NOT NULL))");
  SpawnHealths(1);
  Sql("INSERT INTO Tied VALUES (#1)");
  world.cancel();  // of no statement
  EXPECT_THAT(Outcome(world.destroy(Entity(1, 0))), HasSubstr("CHECK (post IS NOT NULL)"));
  EXPECT_EQ(Sql("SELECT post->Health.hp FROM Tied"), "1");
}

TEST_P(Typed, WritesReachCachesAndSubscriptionsButNotSnapshots) {
  SpawnHealths(9);
  World past = world.snapshot();
  std::string heard;
  const auto listen = [&](const QueryResult& entered, const QueryResult&) {
    heard = Join(FormatRows(entered), "; ");
  };
  const char* sum = "SELECT sum(hp) FROM Health";
  const Subscription subscription = world.subscribe(sum, listen).value();
  const auto expect_sum = [&](const std::string& expected) {
    EXPECT_EQ(heard, expected);
    EXPECT_EQ(Sql(sum), expected);
  };
  expect_sum("45");
  world.each<Health>([](Health& h) { ++h.hp; });
  expect_sum("54");
  world.set(Entity(1, 0), Health{0}).value();
  expect_sum("52");
  world.remove<Health>(world.spawn(Health{7})).value();
  world.remove<Health>(Entity(2, 0)).value();
  expect_sum("49");

  int total = 0;
  past.each<const Health>([&](Entity e, const Health& h) {
    total += h.hp;
    EXPECT_THAT(Outcome(past.destroy(e)), HasSubstr("read-only"));
  });
  EXPECT_EQ(total, 45);
  EXPECT_THAT(Thrown([&] { past.each<Health>([](Health&) {}); }), HasSubstr("read-only"));
  EXPECT_THAT(Thrown([&] { past.spawn(); }), HasSubstr("read-only"));
  EXPECT_THAT(Outcome(past.declare<Frozen>()), HasSubstr("read-only"));
}

TEST_P(Typed, WritesAreTracked) {
  Sql("CREATE COMPONENT Health (hp INT) TRACKED");
  SpawnHealths(4);
  Sql("TICK");
  world.each<Health>([](Health& h) { h.hp = h.hp == 1 ? 9 : h.hp; });
  world.set(Entity(2, 0), Health{2}).value();
  world.set(Entity(3, 0), Health{8}).value();
  world.remove<Health>(Entity(4, 0)).value();
  world.spawn(Health{5});
  EXPECT_EQ(Sql("SELECT entity FROM {CHANGED Health} ORDER BY 1"), "#1; #3; #5");
  EXPECT_EQ(Sql("SELECT entity FROM {ADDED Health}"), "#5");
  EXPECT_EQ(Sql("SELECT entity FROM removed(Health)"), "#4");
}

TEST_P(Typed, FunctionsRunAmongSqlSystems) {
  SpawnHealths(1);
  Sql("CREATE SYSTEM grow AS UPDATE Health SET hp = hp + 1");
  const auto twice = [](World& w) { w.each<Health>([](Health& h) { h.hp *= 2; }); };
  world.add_system("twice", twice, {.before = "grow", .every = 2}).value();
  world.add_system("mark", [](World& w) { w.spawn(Frozen{}); }).value();
  World fork = world.fork();
  Sql("TICK 3");
  EXPECT_EQ(Healths(), "9");
  EXPECT_EQ(Sql("SELECT count(*) FROM Frozen"), "3");
  fork.query("RUN twice").value();
  EXPECT_EQ(fork.get<Health>(Entity(1, 0))->hp, 2);
  EXPECT_EQ(Sql("SELECT name FROM sys.systems"), "twice; grow; mark");

  EXPECT_THAT(Outcome(world.add_system("GROW", twice)), HasSubstr("duplicate_name"));
  EXPECT_THAT(Outcome(world.add_system("s", twice, {.after = "no"})), HasSubstr("unknown_name"));
  EXPECT_THAT(Outcome(world.add_system("s", twice, {.every = 0})), HasSubstr("invalid_argument"));
  EXPECT_THAT(Outcome(world.add_system("s", nullptr)), HasSubstr("invalid_argument"));
}

TEST_P(Typed, AnExceptionFromASystemBecomesAnError) {
  SpawnHealths(1);
  std::function<void(World&)> then;
  const auto system = [&](World& w) {
    w.query("UPDATE Health SET hp = hp + 1").value();
    then(w);
  };
  world.add_system("risky", system).value();
  then = [](World&) { throw std::runtime_error("boom"); };
  EXPECT_THAT(Sql("TICK"), testing::MatchesRegex("host: system risky failed at tick 0: .*boom"));
  EXPECT_EQ(Healths(), "2");
  Sql("SET history = 1");
  then = [](World&) { throw 7; };
  EXPECT_THAT(Sql("TICK"), HasSubstr("host: "));
  for (const char* sql : {"TICK", "DROP SYSTEM risky", "BEGIN", "DROP COMPONENT Health"}) {
    then = [sql](World& w) { w.query(sql).value(); };
    EXPECT_THAT(Sql("RUN risky"), HasSubstr("not_allowed")) << sql;
  }
  EXPECT_EQ(Sql("SELECT hp, current_tick() FROM Health"), "2 | 0");
}

TEST_P(Typed, ASystemsQueriesDoNotForgetACancellation) {
  const auto cancel = [](World& w) {
    w.cancel();
    static_cast<void>(w.query("SELECT 1"));
  };
  world.add_system("cancel", cancel).value();
  EXPECT_THAT(Sql("TICK 1000"), HasSubstr("cancelled"));
}

TEST(TypedCalls, AreRefusedInsideASqlFunction) {
  World world;
  const Entity e = world.spawn(Health{});
  const auto meddle = [&](int hp) {
    world.destroy(e).value();
    return hp;
  };
  world.create_function("meddle", meddle, {.pure = true}).value();
  EXPECT_THAT(Outcome(world.query("UPDATE Health SET hp = meddle(hp)")), HasSubstr("misuse"));
  world.query("CREATE COMPONENT Position (x FLOAT CHECK (meddle(x::INT) > 0), y FLOAT)").value();
  EXPECT_THAT(Outcome(world.add(e, Position{1, 1})), HasSubstr("misuse"));
  EXPECT_TRUE(world.alive(e));
}

TEST(TypedCalls, KeepToTheMemoryLimit) {
  World world({.memory_limit = 1 << 20});
  EXPECT_THAT(Outcome(world.reserve<Position>(1'000'000)), HasSubstr("out_of_memory"));
  std::size_t spawned = 0;
  const auto fill = [&] {
    for (; spawned < 1'000'000; ++spawned) world.spawn(Position{1, 2});
  };
  EXPECT_THAT(Thrown(fill), HasSubstr("out_of_memory"));
  world.each_page<const Position>([&](Page<const Position> page) { spawned -= page.size(); });
  EXPECT_EQ(spawned, 0);
}

TEST(TypedCalls, FailOnAWorldThatWasMovedFrom) {
  const auto world = std::make_unique<World>();
  const Entity e = world->spawn(Health{});
  const World taken = std::move(*world);
  EXPECT_EQ(taken.get<Health>(e)->hp, 100);
  EXPECT_FALSE(world->alive(e));
  EXPECT_THAT(Outcome(world->get<Health>(e)), HasSubstr("misuse"));
  EXPECT_THAT(Thrown([&] { world->each<Health>([](Health&) {}); }), HasSubstr("misuse"));
}

}  // namespace
}  // namespace entable::test::typed
