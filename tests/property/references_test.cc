// References, delete rules and links agree with a model while a few slots are reused many times.
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/property/trial.h"

namespace entable::test {
namespace {

constexpr const char* kReferencesSchema = R"(
CREATE COMPONENT Node (id INT);
CREATE COMPONENT Plain (who ENTITY);
CREATE COMPONENT Soft (who ENTITY ON DELETE SET NULL);
CREATE COMPONENT Owned (who ENTITY ON DELETE CASCADE);
CREATE COMPONENT Pinned (who ENTITY ON DELETE RESTRICT);
CREATE RELATION Likes (weight INT))";

constexpr auto kReferrers = std::to_array<const char*>({"Plain", "Soft", "Owned", "Pinned"});

struct ReferenceModel {
  // Destroys the entities and what they own. False, with no change, if a survivor pins one.
  bool Destroy(std::set<Entity> doomed) {
    for (std::size_t before = 0; before != doomed.size();) {
      before = doomed.size();
      for (const auto& [entity, who] : references["Owned"]) {
        if (who && doomed.contains(*who)) doomed.insert(entity);
      }
    }
    for (const auto& [entity, who] : references["Pinned"]) {
      if (who && doomed.contains(*who) && !doomed.contains(entity)) return false;
    }
    for (const Entity entity : doomed) {
      ids.erase(entity);
      for (auto& [component, targets] : references) targets.erase(entity);
    }
    for (auto& [entity, who] : references["Soft"]) {
      if (who && doomed.contains(*who)) who.reset();
    }
    std::erase_if(likes, [&](const auto& link) {
      return doomed.contains(link.first.first) || doomed.contains(link.first.second);
    });
    return true;
  }

  Value IdOf(std::optional<Entity> entity) const {
    return entity && ids.contains(*entity) ? Value(ids.at(*entity)) : Value();
  }

  std::map<Entity, int> ids;  // of the living
  std::set<Entity> issued;    // the dead too
  std::map<std::string, std::map<Entity, std::optional<Entity>>> references;
  std::map<std::pair<Entity, Entity>, int> likes;
};

class ReferencesCheck {
 public:
  explicit ReferencesCheck(Trial& trial) : trial_(trial) {
    trial_.Run(kReferencesSchema + trial_.OneOf({"", " STORAGE ARCHETYPE"}));
    if (trial_.Chance(50)) trial_.Run("CREATE INDEX by_who ON Plain (who)");
  }

  void Step() {
    const int choice = trial_.Between(0, 99);
    if (model_.ids.size() < 6) {
      Spawn();
    } else if (choice < 40) {
      Refer();
    } else if (choice < 47) {
      StopReferring();
    } else if (choice < 70) {
      Link();
    } else if (choice < 75) {
      Unlink();
    } else if (choice < 94) {
      Destroy();
    } else {
      BeginOrEnd();
    }
  }

  void Compare() {
    Lines nodes;
    for (const auto& [entity, id] : model_.ids) nodes.push_back(Row({entity, id}));
    trial_.ExpectRows("SELECT entity, id FROM {OPTIONAL Node}", nodes);
    for (const char* component : kReferrers) CompareReferences(component);
    CompareChains();
    CompareLinks();
  }

 private:
  static std::string Row(const std::vector<Value>& cells) { return FormatRow(cells); }
  Entity Living() { return trial_.Pick(model_.ids).first; }

  void Spawn() {
    const QueryResult added =
        trial_.Run(Cat({"INSERT INTO Node SELECT ", std::to_string(model_.issued.size()),
                        " + i FROM range(", trial_.Number(1, 6), ") RETURNING entity, id"}));
    for (const auto [entity, id] : added.rows<Entity, int>()) {
      Require(model_.issued.insert(entity).second, to_string(entity) + " was given out before");
      model_.ids[entity] = id;
    }
  }

  void Refer() {
    const std::string component = trial_.Pick(kReferrers);
    const Entity entity = Living();
    std::optional<Entity> who = component == "Plain" ? trial_.Pick(model_.issued) : Living();
    if (trial_.Chance(10)) who.reset();
    trial_.Run(Cat({"UPDATE Node ADD ", component, "(who = ", to_string(Value(who)),
                    ") WHERE entity = ", to_string(entity)}));
    model_.references[component][entity] = who;
  }

  void StopReferring() {
    const std::string component = trial_.Pick(kReferrers);
    const int parity = trial_.Between(0, 1);
    trial_.Run(Cat({"UPDATE Node REMOVE ", component, " WHERE id % 2 = ", std::to_string(parity)}));
    std::erase_if(model_.references[component],
                  [&](const auto& entry) { return model_.ids.at(entry.first) % 2 == parity; });
  }

  void Link() {
    const Entity source = Living();
    const Entity target = trial_.Chance(10) ? trial_.Pick(model_.issued) : Living();
    const int weight = trial_.Between(0, 9);
    const std::string sql =
        Cat({"INSERT INTO Likes (source, target, weight) VALUES (", to_string(source), ", ",
             to_string(target), ", ", std::to_string(weight),
             ") ON CONFLICT (source, target) DO UPDATE SET weight = excluded.weight"});
    if (model_.ids.contains(target)) {
      trial_.Run(sql);
      model_.likes[{source, target}] = weight;
    } else {
      trial_.ExpectError(sql, ErrorCode::dead_entity);
    }
  }

  void Unlink() {
    const Entity target = Living();
    trial_.Run("DELETE FROM Likes WHERE target = " + to_string(target));
    std::erase_if(model_.likes, [&](const auto& link) { return link.first.second == target; });
  }

  void Destroy() {
    const int remainder = trial_.Between(0, 3);
    std::set<Entity> doomed;
    for (const auto& [entity, id] : model_.ids) {
      if (id % 4 == remainder) doomed.insert(entity);
    }
    const std::string sql = "DELETE FROM {Node} WHERE id % 4 = " + std::to_string(remainder);
    if (model_.Destroy(doomed)) {
      trial_.Run(sql);
    } else {
      trial_.ExpectError(sql, ErrorCode::constraint);
    }
  }

  void BeginOrEnd() {
    if (!at_begin_) {
      trial_.Run("BEGIN");
      at_begin_ = model_;
      return;
    }
    const bool commit = trial_.Chance(50);
    trial_.Run(commit ? "COMMIT" : "ROLLBACK");
    if (!commit) model_ = *at_begin_;
    at_begin_.reset();
  }

  void CompareReferences(const std::string& component) {
    const Entity target = trial_.Pick(model_.issued);
    Lines followed;
    Lines joined;
    Lines referrers;
    for (const auto& [entity, who] : model_.references[component]) {
      const Value id = model_.IdOf(who);
      followed.push_back(Row({entity, who, id, id.is_null() ? 0 : 1}));
      if (!id.is_null()) joined.push_back(Row({entity, id}));
      if (who == target) referrers.push_back(to_string(entity));
    }
    trial_.ExpectRows(
        "SELECT entity, who, who->Node.id, coalesce(alive(who), false) FROM " + component,
        followed);
    trial_.ExpectRows(
        Cat({"SELECT r.entity, n.id FROM ", component, " r JOIN Node n ON r.who = n.entity"}),
        joined);
    trial_.ExpectRows(Cat({"SELECT entity FROM ", component, " WHERE who = ", to_string(target)}),
                      referrers);
  }

  void CompareChains() {
    const auto& soft = model_.references["Soft"];
    Lines rows;
    for (const auto& [entity, who] : model_.references["Plain"]) {
      rows.push_back(
          Row({entity, who && soft.contains(*who) ? model_.IdOf(soft.at(*who)) : Value()}));
    }
    trial_.ExpectRows("SELECT entity, who->Soft.who->Node.id FROM Plain", rows);
  }

  void CompareLinks() {
    const Entity target = trial_.Pick(model_.issued);
    Lines links;
    Lines admirers;
    std::set<std::string> sources;
    for (const auto& [ends, weight] : model_.likes) {
      links.push_back(Row({ends.first, ends.second, weight}));
      sources.insert(to_string(ends.first));
      if (ends.second == target) admirers.push_back(to_string(ends.first));
    }
    trial_.ExpectRows("SELECT source, target, weight FROM Likes", links);
    trial_.ExpectRows("SELECT entity FROM {Likes(*)}", Lines(sources.begin(), sources.end()));
    trial_.ExpectRows(Cat({"SELECT entity FROM {Node, Likes(", to_string(target), ")}"}), admirers);
  }

  Trial& trial_;
  ReferenceModel model_;
  std::optional<ReferenceModel> at_begin_;
};

TEST(References, AgreeWithAModelUnderSlotReuse) {
  RunTrials(4, [](Trial& trial) {
    ReferencesCheck check(trial);
    for (int step = 0; step < 300; ++step) {
      check.Step();
      if (step % 3 == 0) check.Compare();
    }
  });
}

}  // namespace
}  // namespace entable::test
