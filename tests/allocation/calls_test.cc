// The calls of the C++ API, short of memory.
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "entable/entable.h"
#include "tests/allocation/failing_new.h"
#include "tests/allocation/sweep.h"
#include "tests/support/sample.h"
#include "tests/support/scratch_folder.h"

namespace entable::test {
namespace {

struct Pos {
  float x, y;
};
ENTABLE_COMPONENT(Pos, x, y);
struct Vel {
  float dx;
  std::optional<double> dy;
};
ENTABLE_COMPONENT(Vel, dx, dy);
struct Crew {
  std::optional<std::string> nick;
  int hp = 1;
  std::optional<std::int64_t> gold;
  std::optional<bool> ok;
};
ENTABLE_COMPONENT(Crew, nick, hp, gold, ok);
struct Heat {
  float heat;
  std::optional<std::string> why;
};
ENTABLE_COMPONENT(Heat, heat, why);
struct Idle {};
ENTABLE_COMPONENT(Idle);
// The sample world lacks this one.
struct Cargo {
  int tons;
};
ENTABLE_COMPONENT(Cargo, tons);

constexpr Entity kCaptain{1, 0};
constexpr Entity kCook{5, 0};

// `action` throws what goes wrong.
void SweepAction(const std::function<void(World&)>& action) {
  const World sample = MakeSampleWorld(ModeNamed("tiny_pages"), {});
  const Call call = [&](World& world) {
    action(world);
    return QueryResult();
  };
  SweepCopies(sample, call);
  SweepInPlace(sample, call);
}

TEST(Calls, Spawn) {
  SweepAction([](World& world) { world.spawn(Pos{1, 2}); });
  SweepAction([](World& world) {
    world.spawn(Crew{"a name too long for a cell", 3, 7}, Heat{2}, Cargo{4});
  });
}

TEST(Calls, Destroy) {
  SweepAction([](World& world) { world.destroy(kCook).value(); });
  SweepAction([](World& world) { world.destroy(kCaptain).value(); });
}

TEST(Calls, GetAndSet) {
  SweepAction([](World& world) { world.set(kCook, Pos{3, 4}).value(); });
  SweepAction([](World& world) {
    Crew crew = world.get<Crew>(kCook).value();
    *crew.nick += ", the cook";
    crew.gold = 99;
    world.set(kCook, crew).value();
  });
}

TEST(Calls, AddAndRemove) {
  SweepAction([](World& world) { world.add(kCaptain, Idle{}).value(); });
  SweepAction([](World& world) { world.add(kCook, Heat{1, "the soup boiled over"}).value(); });
  SweepAction([](World& world) { world.add(kCook, Cargo{1}, Pos{}).value(); });
  SweepAction([](World& world) { world.remove<Crew, Heat>(kCaptain).value(); });
}

TEST(Calls, DeclareAndReserve) {
  SweepAction([](World& world) { world.declare<Cargo>().value(); });
  SweepAction([](World& world) { world.reserve<Pos, Cargo>(9).value(); });
}

TEST(Calls, Loops) {
  // A loop that fails half way keeps what it wrote, so these do not copy text or shared pages.
  SweepInPlace(MakeSampleWorld(ModeNamed("default"), {}), [](World& world) {
    world.each<Pos, Idle>([](Pos& pos) { pos.y = 7; });
    return QueryResult();
  });
  SweepAction([](World& world) { world.each<Vel>([](Vel& vel) { vel.dy = vel.dx; }); });
  SweepAction([](World& world) {
    world.each<const Heat>([&](Entity entity, const Heat&) {
      if (entity == kCaptain) world.destroy(entity).value();
    });
  });
}

struct Figure {
  std::shared_ptr<int> model;
  std::string name;
};
ENTABLE_COMPONENT(Figure, model, name);

// Storing the first member fails while the second is still on loan.
TEST(Calls, ALoopThatFailsGivesBackWhatItBorrowed) {
  const auto old_model = std::make_shared<int>(1);
  const auto new_model = std::make_shared<int>(2);
  const std::string name = "a name that is too long to lie inside a string";
  bool failed = true;
  for (std::int64_t allowed = 0; failed; ++allowed) {
    World world;
    const Entity id = world.spawn(Figure{old_model, name});
    StartFailing(Failing::kOne, allowed);
    const bool is_done =
        world.try_each<Figure>([&](Figure& each) { each.model = new_model; }).has_value();
    failed = StopFailing();
    world.each<const Figure>([&](const Figure& each) { EXPECT_EQ(each.name, name); });
    EXPECT_EQ(world.get<Figure>(id)->model, is_done ? new_model : old_model);
  }
  EXPECT_EQ(old_model.use_count() + new_model.use_count(), 2);
}

// The first page of the set's slots has grown, but its later ones could not be made.
TEST(Calls, ASparseSetThatFailedToGrowStillFindsItsRows) {
  World sample;
  sample.query("CREATE COMPONENT Cargo (tons INT) STORAGE SPARSE").value();
  std::vector<Entity> ids(10'000);
  for (Entity& id : ids) id = sample.spawn(Idle());
  bool failed = true;
  for (std::int64_t allowed = 0; failed; ++allowed) {
    World world = sample.fork();
    for (const Entity id : std::span(ids).first(3)) world.add(id, Cargo{1}).value();
    StartFailing(Failing::kOne, allowed);
    const bool is_done = world.add(ids.back(), Cargo{2}).has_value();
    failed = StopFailing();
    world.add(ids[3], Cargo{3}).value();
    world.add(ids[2000], Cargo{4}).value();
    EXPECT_TRUE(world.has<Cargo>(ids[2000]));
    EXPECT_EQ(world.has<Cargo>(ids.back()), is_done);
    EXPECT_TRUE(world.check());
  }
}

TEST(Calls, Copies) {
  SweepAction([](World& world) { world.fork(); });
  SweepAction([](World& world) { world.save().value(); });
}

TEST(Calls, Patches) {
  const World sample = MakeSampleWorld(ModeNamed("tiny_pages"), {});
  for (const char* sql :
       {"TICK; UPDATE Crew ADD Idle SET nick = nick || ' the second'; DELETE FROM {Kin}",
        "ALTER COMPONENT Crew ADD luck INT DEFAULT 3", "DROP VIEW Rich"}) {
    World later = sample.fork();
    later.query(sql).value();
    const std::string patch = later.diff(sample).value();
    SweepAction([&](World& world) { world.apply(patch).value(); });
    SweepAction([&](World& world) { EXPECT_FALSE(world.diff(later).value().empty()); });
  }
  SweepAction([](World& world) { world.checksum().value(); });
}

TEST(Calls, Recordings) {
  const ScratchFolder folder;
  World recorded = MakeSampleWorld(ModeNamed("tiny_pages"), {.allow_files = true});
  recorded.query("SET history = 2; RECORD TO 'run'; TICK; DELETE FROM {Heat}; TICK 2; RECORD OFF")
      .value();
  const std::string bytes = ReadBytes("run");
  SweepAction([&](World& world) { world.load(bytes).value(); });
  SweepCopies(MakeSampleWorld(ModeNamed("tiny_pages"), {.allow_files = true, .threads = 1}),
              [](World& world) {
                World twin = world.fork();
                twin.query("RECORD TO 'swept'; TICK; RECORD OFF").value();
                return QueryResult();
              });
}

// A subscriber that ran out of memory catches up at the next statement.
TEST(Calls, SubscribersLoseNothing) {
  SweepAction([](World& world) {
    std::array<std::int64_t, 3> totals = {};
    const auto count_into = [](std::int64_t& total) {
      return [&total](const QueryResult& entered, const QueryResult& left) {
        total += static_cast<std::int64_t>(entered.row_count() - left.row_count());
      };
    };
    World twin = world.fork();
    const std::array subscriptions = {
        twin.subscribe("SELECT nick FROM Crew WHERE gold > 5", count_into(totals[0])).value(),
        twin.subscribe("SELECT nick, sum(gold), avg(x) FROM {Crew, Pos} GROUP BY 1",
                       count_into(totals[1]))
            .value(),
        twin.observe("Crew", count_into(totals[2])).value()};
    twin.query("UPDATE Crew SET gold = 20 - gold; DELETE FROM {Crew} WHERE hp = 2; SELECT 1")
        .value();
    for (const Subscription& each : subscriptions) each.status().value();
    EXPECT_EQ(totals, (std::array<std::int64_t, 3>{3, 8, -1}));
  });
}

TEST(Calls, Extensions) {
  SweepAction([](World& world) { world.add_system("Nothing", [](World&) {}).value(); });
  SweepAction([](World& world) {
    world.create_function("shout", [](std::string text) { return text += " and then some more"; })
        .value();
    world.query("UPDATE Heat SET why = shout(why)").value();
  });
  SweepAction([](World& world) {
    const Subscription subscription =
        world.subscribe("SELECT nick FROM Rich", [](const QueryResult&, const QueryResult&) {})
            .value();
    world.query("UPDATE Crew SET gold = 20 - gold").value();
  });
}

}  // namespace
}  // namespace entable::test
