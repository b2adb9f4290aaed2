// Long runs of typed writes with no query between them, which find their pages open, agree with a
// model. Tables grow and shrink past the ends of pages.
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "entable/entable.h"
#include "tests/property/trial.h"

namespace entable::test::bursts {

struct Base {
  friend bool operator==(const Base&, const Base&) = default;

  int n = 0;
  double x = 0;
  bool flag = false;
};
ENTABLE_COMPONENT(Base, n, x, flag);

struct Extra {
  friend bool operator==(const Extra&, const Extra&) = default;

  std::optional<int> maybe;
  std::string name;
};
ENTABLE_COMPONENT(Extra, maybe, name);

struct Heat {
  friend bool operator==(const Heat&, const Heat&) = default;

  float degrees = 0;
};
ENTABLE_COMPONENT(Heat, degrees);

struct Wet {
  friend bool operator==(const Wet&, const Wet&) = default;

  int depth = 0;
};
ENTABLE_COMPONENT(Wet, depth);

struct Gauge {
  friend bool operator==(const Gauge&, const Gauge&) = default;

  std::optional<int> level;
  std::optional<double> limit;
};
ENTABLE_COMPONENT(Gauge, level, limit);

namespace {

struct Modelled {
  Entity id;
  Base base;
  std::optional<Extra> extra = {};
  std::optional<Heat> heat = {};
  std::optional<Wet> wet = {};
};

void Compare(const World& world, const std::vector<Modelled>& model) {
  for (const Modelled& each : model) {
    Require(
        world.try_get<Base>(each.id) == each.base && world.try_get<Extra>(each.id) == each.extra &&
            world.try_get<Heat>(each.id) == each.heat && world.try_get<Wet>(each.id) == each.wet,
        "entity " + to_string(each.id) + " differs");
  }
}

template <typename C>
void Change(Trial& trial, Entity id, std::optional<C>& modelled, const C& value, int adding) {
  World& world = trial.world();
  if (trial.Chance(15)) {
    Require(world.set(id, value).has_value() == modelled.has_value(), "set misjudges presence");
    if (modelled) modelled = value;
  } else if (trial.Chance(adding)) {
    world.add(id, *(modelled = value)).value();
  } else {
    world.remove<C>(id).value();
    modelled.reset();
  }
}

void Burst(Trial& trial, std::vector<Modelled>& model) {
  World& world = trial.world();
  const int adding = trial.Chance(50) ? 95 : 10;
  for (int step = 0; step < 6000; ++step) {
    const int n = trial.Between(0, 999);
    const Base base{n, n * 0.5, n % 2 == 0};
    const int choice = trial.Between(0, 99);
    if (model.size() < 5000 || choice < 3) {
      model.push_back({world.spawn(base), base});
      continue;
    }
    Modelled& chosen = model[trial.Between(0, static_cast<int>(model.size()) - 1)];
    if (choice < 6) {
      world.destroy(chosen.id).value();
      Require(!world.add(chosen.id, Wet()) && !world.remove<Heat>(chosen.id), "the dead change");
      chosen = model.back();
      model.pop_back();
    } else if (choice < 15) {
      world.set(chosen.id, chosen.base = base).value();
    } else if (choice < 20) {
      const Extra extra{n % 40 == 0 ? std::nullopt : std::optional(n), std::string(n % 30, 'e')};
      Change(trial, chosen.id, chosen.extra, extra, adding);
    } else if (choice < 60) {
      Change(trial, chosen.id, chosen.heat, {static_cast<float>(n)}, adding);
    } else {
      Change(trial, chosen.id, chosen.wet, {n}, adding);
    }
  }
}

TEST(BurstsTest, TypedWritesAgreeWithAModel) {
  RunTrials(1, [](Trial& trial) {
    World& world = trial.world();
    trial.Run("CREATE COMPONENT Wet (depth INT) STORAGE SPARSE");
    std::vector<Modelled> model;
    for (int burst = 0; burst < 6; ++burst) {
      const std::vector<Modelled> old_model = model;
      const std::optional<World> before =
          burst % 3 == 2 ? std::optional(world.snapshot()) : std::nullopt;
      Burst(trial, model);
      Compare(world, model);
      if (before) Compare(*before, old_model);
    }
  });
}

// Of a tracked Gauge, whose limit is NOT NULL.
struct GaugeModel {
  void Write(Trial& trial, Entity id) {
    World& world = trial.world();
    const auto maybe = [&](int percent) {
      return trial.Chance(percent) ? std::nullopt : std::optional(trial.Between(0, 2));
    };
    const Gauge gauge{maybe(nulls), maybe(2)};
    const bool has = gauges.contains(id);
    if (trial.Chance(25)) {
      world.remove<Gauge>(id).value();
      if (has) removed.insert(id);
      gauges.erase(id);
      added.erase(id);
      changed.erase(id);
      return;
    }
    const bool adds = trial.Chance(50);
    const bool is_taken = gauge.limit && (adds || has);
    Require((adds ? world.add(id, gauge) : world.set(id, gauge)).has_value() == is_taken,
            "a write to " + to_string(id) + " was misjudged");
    if (!is_taken) return;
    if (!has) added.insert(id);
    if (!has || gauges[id] != gauge) changed.insert(id);
    gauges[id] = gauge;
  }

  void Compare(World& world, const std::vector<Entity>& ids) const {
    for (const Entity id : ids) {
      const std::optional<Gauge> found = world.try_get<Gauge>(id);
      Require(gauges.contains(id) ? found == gauges.at(id) : !found, to_string(id) + " differs");
    }
    for (const auto& [source, expected] :
         {std::pair("{ADDED Gauge}", &added), std::pair("{CHANGED Gauge}", &changed),
          std::pair("removed(Gauge)", &removed)}) {
      std::set<Entity> found;
      const QueryResult rows = world.query(Cat({"SELECT entity FROM ", source})).value();
      for (const auto [id] : rows.rows<Entity>()) found.insert(id);
      Require(found == *expected, Cat({source, " differs"}));
    }
  }

  int nulls = 0;  // in a hundred levels
  std::map<Entity, Gauge> gauges;
  std::set<Entity> added, changed, removed;
};

TEST(BurstsTest, TrackedWritesOfNullsAgreeWithAModel) {
  RunTrials(4, [](Trial& trial) {
    World& world = trial.world();
    trial.Run(Cat({"CREATE COMPONENT Gauge (level INT, \"limit\" DOUBLE NOT NULL) STORAGE ",
                   trial.OneOf({"SPARSE", "ARCHETYPE"}), "; ALTER COMPONENT Gauge SET TRACKED"}));
    std::vector<Entity> ids(trial.Chance(50) ? 3 : 9000);
    for (Entity& id : ids) id = trial.Chance(50) ? world.spawn(Base()) : world.spawn(Heat());
    GaugeModel model;
    for (const int nulls : {0, 1, 50}) {
      model.nulls = nulls;
      for (int step = 0; step < 8000; ++step) model.Write(trial, trial.Pick(ids));
      model.Compare(world, ids);
      trial.Run("TICK");
      model.added = model.changed = model.removed = {};
    }
    world.check().value();
  });
}

TEST(BurstsTest, ASubscriberHearsOfEachWriteThatConcernsIt) {
  World world;
  const Entity id = world.spawn(Base(), Heat());
  for (int i = 0; i < 3; ++i) world.set(id, Base{i}).value();
  std::vector<int> heard;
  const auto subscription = world
                                .subscribe("SELECT n FROM Base",
                                           [&](const QueryResult& rows, const QueryResult&) {
                                             heard.push_back(rows.at(0, 0).as<int>());
                                           })
                                .value();
  for (int i = 3; i < 6; ++i) {
    world.set(id, Heat{1}).value();
    world.set(id, Base{i}).value();
    world.set(id, Heat{2}).value();
  }
  EXPECT_EQ(heard, (std::vector{2, 3, 4, 5}));
}

}  // namespace
}  // namespace entable::test::bursts
