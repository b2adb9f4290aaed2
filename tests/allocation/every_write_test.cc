// Random writes by SQL, by typed calls and by loops agree with one model, whatever is switched on
// (tracking, indexes, delete rules, history, sparse storage) and whichever allocation fails.
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/allocation/failing_new.h"
#include "tests/property/trial.h"

namespace entable::test {
namespace {

struct Unit {
  int hp = 0;
  std::optional<int> level;
  std::string name;
  bool operator==(const Unit&) const = default;
};
ENTABLE_COMPONENT(Unit, hp, level, name);

struct Badge {
  int code = 0;
  bool operator==(const Badge&) const = default;
};
ENTABLE_COMPONENT(Badge, code);

struct Leader {
  std::optional<Entity> who;
  bool operator==(const Leader&) const = default;
};
ENTABLE_COMPONENT(Leader, who);

struct Hidden {};
ENTABLE_COMPONENT(Hidden);

struct Knows {};
ENTABLE_COMPONENT(Knows);

struct Model {
  struct Parts {
    std::optional<Unit> unit;
    std::optional<Badge> badge;
    std::optional<Leader> leader;
    bool hidden = false;
  };

  void Destroy(Entity doomed) {
    if (entities.erase(doomed) == 0) return;
    std::erase_if(links, [&](auto link) { return link.first == doomed || link.second == doomed; });
    std::vector<Entity> followers;
    for (auto& [id, parts] : entities) {
      if (!parts.leader || parts.leader->who != doomed) continue;
      parts.leader->who.reset();
      if (cascades) followers.push_back(id);
    }
    for (const Entity follower : followers) Destroy(follower);
  }

  bool HasDependents(Entity id) const {
    return cascades && std::ranges::any_of(entities, [&](const auto& entity) {
             return entity.first != id && entity.second.leader == Leader{id};
           });
  }

  // REQUIRES: it has none of those.
  void Clone(Entity id, Entity copy) {
    Parts& parts = entities[copy] = entities.at(id);
    if (parts.leader == Leader{id}) parts.leader = Leader{copy};
    for (const auto& [source, target] : std::set(links)) {
      if (source == id) links.emplace(copy, target == id ? copy : target);
    }
  }

  bool BreaksConstraint() const {
    std::set<int> codes;
    return std::ranges::any_of(entities, [&](const auto& entity) {
      const Parts& parts = entity.second;
      return (parts.unit && parts.unit->hp < 0) ||
             (parts.badge && !codes.insert(parts.badge->code).second);
    });
  }

  std::optional<Unit> UnitOf(Entity id) const {
    return entities.contains(id) ? entities.at(id).unit : std::nullopt;
  }

  void TrackSince(const Model& before) {
    for (const auto& [id, parts] : before.entities) {
      if (parts.unit && !UnitOf(id)) removed.insert(id);
    }
    for (const auto& [id, parts] : entities) {
      if (parts.unit && !before.UnitOf(id)) added.insert(id);
      if (parts.unit && parts.unit != before.UnitOf(id)) changed.insert(id);
    }
    for (std::set<Entity>* ids : {&added, &changed})
      std::erase_if(*ids, [&](Entity id) { return !UnitOf(id); });
  }

  bool cascades = false;
  std::map<Entity, Parts> entities;
  std::set<std::pair<Entity, Entity>> links;
  // Of Unit, since the last tick.
  std::set<Entity> added, changed, removed;
};

// One write, as the world and as the model take it.
struct Write {
  std::string text;
  std::function<Result<void>(World&)> call;
  std::function<void(Model&)> effect;
  // A loop that runs out of memory keeps what it has done.
  bool is_loop = false;
};

class EveryWrite {
 public:
  explicit EveryWrite(Trial& trial) : trial_(trial) {
    model_.cascades = trial_.Chance(50);
    trial_.Run(Cat({R"(
        CREATE COMPONENT Unit (hp INT CHECK (hp >= 0), level INT, name TEXT);
        CREATE COMPONENT Badge (code INT UNIQUE);
        CREATE COMPONENT Hidden;
        CREATE RELATION Knows;
        CREATE COMPONENT Leader (who ENTITY ON DELETE )",
                    model_.cascades ? "CASCADE)" : "SET NULL)"}));
    for (int i = 0; i < 4; ++i) Switch();
  }

  void Run(int steps) {
    for (int step = 0; step < steps; ++step) {
      if (trial_.Chance(6)) Switch();
      if (trial_.Chance(8)) Tick();
      if (trial_.Chance(2) && !history_.empty()) Restore();
      Apply(model_.entities.size() < 12 || trial_.Chance(12) ? Creation() : AnyWrite());
      Compare();
    }
  }

 private:
  Write AnyWrite() {
    const int means = trial_.Between(0, 9);
    return means < 4 ? TypedCall() : means < 6 ? Loop() : means < 9 ? ManyRows() : LinkChange();
  }

  Entity Someone() { return trial_.Pick(model_.entities).first; }

  Unit SomeUnit() {
    return {trial_.Between(-1, 12),
            trial_.Chance(30) ? std::nullopt : std::optional(trial_.Between(1, 2)),
            trial_.OneOf({"", "imp", "a name that is too long to lie in its cell"})};
  }

  static Write Sql(const std::string& sql, std::function<void(Model&)> effect) {
    return {sql,
            [sql](World& world) -> Result<void> {
              world.query(sql).value();
              return {};
            },
            std::move(effect)};
  }

  // The effect of `change` on every entity whose hp is below `limit`.
  static std::function<void(Model&)> ForTheWeak(int limit, auto change) {
    return [=](Model& model) {
      const Model before = model;
      for (const auto& [id, parts] : before.entities) {
        if (parts.unit && parts.unit->hp < limit) change(model, id);
      }
    };
  }

  Write Creation() {
    if (const Entity id = model_.entities.empty() ? Entity() : Someone();
        id != Entity() && !model_.HasDependents(id) && trial_.Chance(40)) {
      return {"-- clone " + to_string(id),
              [this, id](World& world) -> Result<void> {
                made_ = world.clone(id).value();
                return {};
              },
              [this, id](Model& model) { model.Clone(id, made_); }};
    }
    if (trial_.Chance(50)) {
      const Model::Parts parts{SomeUnit(), Badge{trial_.Between(0, 60)}};
      return {"-- spawn",
              [this, parts](World& world) -> Result<void> {
                made_ = world.spawn(*parts.unit, *parts.badge);
                return {};
              },
              [this, parts](Model& model) { model.entities[made_] = parts; }};
    }
    const int count = trial_.Between(1, 9);
    const std::string sql = Cat({"INSERT INTO Unit SELECT i, 1, 'new' FROM range(",
                                 std::to_string(count), ") RETURNING entity, hp"});
    return {sql,
            [this, sql](World& world) -> Result<void> {
              inserted_ = world.query(sql).value();
              return {};
            },
            [this](Model& model) {
              for (const auto [id, hp] : inserted_.rows<Entity, int>())
                model.entities[id].unit = Unit{hp, 1, "new"};
            }};
  }

  Write TypedCall() {
    const Entity id = Someone();
    const std::string text = " " + to_string(id);
    Unit unit = SomeUnit();
    // Then some indexes have nothing to do.
    if (const std::optional<Unit> old = model_.UnitOf(id); old && trial_.Chance(50))
      unit = trial_.Chance(50) ? Unit{unit.hp, old->level, old->name}
                               : Unit{old->hp, unit.level, old->name};
    const Badge badge{trial_.Between(0, 60)};
    const Leader leader{Someone()};
    switch (trial_.Between(model_.UnitOf(id) ? 0 : 2, 7)) {
      case 0:
      case 1:
        return {"-- set" + text, [=](World& world) { return world.set(id, unit); },
                [=](Model& model) { model.entities[id].unit = unit; }};
      case 2:
        return {"-- add Unit, Hidden" + text,
                [=](World& world) { return world.add(id, unit, Hidden{}); },
                [=](Model& model) {
                  model.entities[id].unit = unit;
                  model.entities[id].hidden = true;
                }};
      case 3:
      case 4:
        return {"-- add Badge, Leader" + text,
                [=](World& world) { return world.add(id, badge, leader); },
                [=](Model& model) {
                  model.entities[id].badge = badge;
                  model.entities[id].leader = leader;
                }};
      case 5:
        return {"-- remove Unit, Badge" + text,
                [=](World& world) { return world.remove<Unit, Badge>(id); },
                [=](Model& model) {
                  model.entities[id].unit.reset();
                  model.entities[id].badge.reset();
                }};
      case 6:
        return {"-- remove Hidden" + text, [=](World& world) { return world.remove<Hidden>(id); },
                [=](Model& model) { model.entities[id].hidden = false; }};
      default:
        return {"-- destroy" + text, [=](World& world) { return world.destroy(id); },
                [=](Model& model) { model.Destroy(id); }};
    }
  }

  Write Loop() {
    const int limit = trial_.Between(0, 14);
    const int step = trial_.Between(-1, 2);
    const std::string text = Cat({" below ", std::to_string(limit), " by ", std::to_string(step)});
    const auto by_model = [=](auto change) {
      return ForTheWeak(limit, [=](Model& model, Entity id) { change(*model.entities[id].unit); });
    };
    const auto loop = [](auto body) {
      return [=](World& world) -> Result<void> {
        body(world);
        return {};
      };
    };
    if (trial_.Chance(30)) {
      return {"-- each_page" + text, loop([=](World& world) {
                world.each_page<Unit>([=](Page<Unit> page) {
                  for (int& hp : page.field(&Unit::hp)) hp += hp < limit ? step : 0;
                });
              }),
              by_model([=](Unit& unit) { unit.hp += step; }), true};
    }
    const auto change = [=](Unit& unit) {
      unit.hp += step;
      if (step == 1) unit.level = unit.level ? std::nullopt : std::optional(3);
      if (step == 2) unit.name = unit.name.size() < 30 ? unit.name + " the elder" : "";
    };
    return {"-- each" + text, loop([=](World& world) {
              world.each<Unit>([=](Unit& unit) {
                if (unit.hp < limit) change(unit);
              });
            }),
            by_model(change), true};
  }

  Write ManyRows() {
    const int limit = trial_.Between(0, 14);
    const int step = trial_.Between(-1, 2);
    const std::string where = " WHERE hp < " + std::to_string(limit);
    const auto write = [&](const std::string& sql, auto change) {
      return Sql(sql + where,
                 ForTheWeak(limit, [=](Model& model, Entity id) { change(model.entities[id]); }));
    };
    switch (trial_.Between(0, 6)) {
      case 0:
      case 1:
        return write("UPDATE Unit SET hp = hp + " + std::to_string(step),
                     [=](Model::Parts& parts) { parts.unit->hp += step; });
      case 2:
        return write("UPDATE Unit SET level = nullif(hp % 3, 0), name = 'imp' ADD Hidden",
                     [](Model::Parts& parts) {
                       const int level = parts.unit->hp % 3;
                       parts.unit->level = level == 0 ? std::nullopt : std::optional(level);
                       parts.unit->name = "imp";
                       parts.hidden = true;
                     });
      case 3:
        return write("UPDATE {Unit, Badge} SET code = 60 - code", [](Model::Parts& parts) {
          if (parts.badge) parts.badge->code = 60 - parts.badge->code;
        });
      case 4:
        return write("UPDATE {Unit, Hidden} REMOVE Unit, Hidden", [](Model::Parts& parts) {
          if (std::exchange(parts.hidden, false)) parts.unit.reset();
        });
      case 5: {
        const Entity who = Someone();
        return write(Cat({"UPDATE Unit ADD Leader(who = ", to_string(who), ")"}),
                     [=](Model::Parts& parts) { parts.leader = Leader{who}; });
      }
      default:
        return Sql("DELETE FROM {Unit} WHERE hp < " + std::to_string(limit / 4),
                   ForTheWeak(limit / 4, [](Model& model, Entity id) { model.Destroy(id); }));
    }
  }

  Write LinkChange() {
    if (!model_.links.empty() && trial_.Chance(40)) {
      const auto link = trial_.Pick(model_.links);
      if (trial_.Chance(50)) {
        return {Cat({"-- unlink ", to_string(link.first), " ", to_string(link.second)}),
                [=](World& world) { return world.unlink<Knows>(link.first, link.second); },
                [=](Model& model) { model.links.erase(link); }};
      }
      return Sql(Cat({"DELETE FROM Knows WHERE source = ", to_string(link.first),
                      " AND target = ", to_string(link.second)}),
                 [=](Model& model) { model.links.erase(link); });
    }
    const Entity target = Someone();
    if (trial_.Chance(40)) {
      const Entity source = Someone();
      return {Cat({"-- link ", to_string(source), " ", to_string(target)}),
              [=](World& world) { return world.link<Knows>(source, target); },
              [=](Model& model) { model.links.emplace(source, target); }};
    }
    const int limit = trial_.Between(0, 8);
    return Sql(
        Cat({"INSERT INTO Knows SELECT entity, ", to_string(target), " FROM Unit WHERE hp < ",
             std::to_string(limit), " ON CONFLICT DO NOTHING"}),
        ForTheWeak(limit, [=](Model& model, Entity id) { model.links.emplace(id, target); }));
  }

  std::optional<ErrorCode> Attempt(const Write& write, bool short_of_memory) {
    if (short_of_memory) {
      const auto failing = static_cast<Failing>(trial_.Between(0, 2));
      // Parsing and planning make most of a new statement's allocations.
      const int allowed = trial_.Between(0, trial_.Chance(50) ? 12 : 400);
      trial_.Note(Cat({"-- allocation ", std::to_string(allowed), " fails"}));
      StartFailing(failing, allowed);
    }
    std::optional<ErrorCode> error;
    try {
      if (const Result<void> done = write.call(trial_.world()); !done) error = done.error().code;
    } catch (const Exception& exception) {
      error = exception.error().code;
    } catch (const std::bad_alloc&) {
      error = ErrorCode::out_of_memory;
    }
    if (!StopFailing()) Require(error != ErrorCode::out_of_memory, "out of memory with no cause");
    return error;
  }

  void Apply(const Write& write) {
    trial_.Note(write.text + ";");
    const bool short_of_memory = trial_.Chance(35);
    const bool in_transaction = (write.is_loop && short_of_memory) || trial_.Chance(10);
    if (in_transaction) trial_.Run("BEGIN");
    made_ = {};
    inserted_ = {};
    const std::optional<ErrorCode> error = Attempt(write, short_of_memory);
    trial_.world().check().value();
    const bool undone = in_transaction && (error == ErrorCode::out_of_memory || trial_.Chance(20));
    if (in_transaction) trial_.Run(undone ? "ROLLBACK" : "COMMIT");
    if (undone || error == ErrorCode::out_of_memory) return;

    Model after = model_;
    write.effect(after);
    const auto expected =
        after.BreaksConstraint() ? std::optional(ErrorCode::constraint) : std::nullopt;
    Require(error == expected, Cat({"the outcome was ", error ? to_string(*error) : "success"}));
    if (error) return;
    after.TrackSince(model_);
    model_ = std::move(after);
  }

  void Switch() {
    const auto toggle = [&](const std::string& on, const std::string& off) {
      trial_.Run(switched_on_.insert(on).second ? on : (switched_on_.erase(on), off));
    };
    switch (trial_.Between(0, 5)) {
      case 0:
        if (switched_on_.insert(kTrack).second) trial_.Run(kTrack);
        break;
      case 1:
      case 2:
        toggle("CREATE INDEX by_hp ON Unit (hp)", "DROP INDEX by_hp");
        break;
      case 3:
        toggle("CREATE INDEX by_name ON Unit (name, level)", "DROP INDEX by_name");
        break;
      case 4:
        toggle(kKeepHistory, "SET history = 0");
        break;
      default:
        trial_.Run(Cat({"ALTER COMPONENT ", trial_.OneOf({"Unit", "Badge", "Leader", "Hidden"}),
                        " SET STORAGE ", trial_.OneOf({"SPARSE", "ARCHETYPE"})}));
    }
    // Restoring an earlier tick would switch it back.
    history_.clear();
    Tick();
  }

  void Tick() {
    trial_.Run("TICK");
    model_.added = model_.changed = model_.removed = {};
    ++tick_;
    if (switched_on_.contains(kKeepHistory)) history_[tick_] = model_;
    if (history_.size() > 3) history_.erase(history_.begin());
  }

  void Restore() {
    std::tie(tick_, model_) = trial_.Pick(history_);
    history_.erase(history_.upper_bound(tick_), history_.end());
    trial_.Run("RESTORE TICK " + std::to_string(tick_));
  }

  void ExpectRows(const std::string& sql, const Lines& expected) {
    const Lines actual = FormatRows(trial_.world().query(sql).value());
    if (Sorted(expected) != Sorted(actual)) trial_.Note(sql);
    RequireSameRows(Sorted(expected), Sorted(actual));
  }

  static Lines UnitsOf(const Model& model, int least_hp) {
    Lines lines;
    for (const auto& [id, parts] : model.entities) {
      if (!parts.unit || parts.unit->hp < least_hp) continue;
      const auto& [hp, level, name] = *parts.unit;
      lines.push_back(FormatRow(std::vector<Value>{id, hp, level, name}));
    }
    return lines;
  }

  void Compare() {
    World& world = trial_.world();
    Lines others;
    for (const auto& [id, parts] : model_.entities) {
      const Result<Unit> unit = world.get<Unit>(id);
      Require(unit ? *unit == parts.unit : !parts.unit, "get differs for " + to_string(id));
      others.push_back(FormatRow(std::vector<Value>{
          id, parts.badge ? Value(parts.badge->code) : Value(), parts.leader.has_value(),
          parts.leader ? Value(parts.leader->who) : Value(), parts.hidden}));
    }
    ExpectRows(R"(SELECT entity, code, entity HAS Leader, who, entity HAS Hidden
                  FROM {OPTIONAL Badge, OPTIONAL Leader})",
               others);
    const int least_hp = trial_.Between(0, 3) * 3;
    ExpectRows("SELECT entity, * FROM Unit WHERE hp >= " + std::to_string(least_hp),
               UnitsOf(model_, least_hp));
    Lines links;
    for (const auto& [source, target] : model_.links)
      links.push_back(FormatRow(std::vector<Value>{source, target}));
    ExpectRows("SELECT source, target FROM Knows", links);
    if (!history_.empty()) {
      const auto& [tick, past] = trial_.Pick(history_);
      ExpectRows("SELECT entity, * FROM Unit AS OF TICK " + std::to_string(tick), UnitsOf(past, 0));
    }
    if (!switched_on_.contains(kTrack)) return;
    for (const auto& [source, ids] :
         {std::pair("{ADDED Unit}", &model_.added), std::pair("{CHANGED Unit}", &model_.changed),
          std::pair("removed(Unit)", &model_.removed)}) {
      Lines expected;
      for (const Entity id : *ids) expected.push_back(to_string(id));
      ExpectRows(Cat({"SELECT entity FROM ", source}), expected);
    }
  }

  static constexpr const char* kTrack = "ALTER COMPONENT Unit SET TRACKED";
  static constexpr const char* kKeepHistory = "SET history = 3";

  Trial& trial_;
  Model model_;
  int tick_ = 0;
  std::map<int, Model> history_;
  std::set<std::string> switched_on_;
  // What the last creation made.
  Entity made_;
  QueryResult inserted_;
};

TEST(EveryWrite, AgreesWithOneModel) {
  RunTrials(4, [](Trial& trial) { EveryWrite(trial).Run(200); });
}

}  // namespace
}  // namespace entable::test
