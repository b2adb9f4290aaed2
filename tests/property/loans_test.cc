// Whatever a loop does with a string, a vector or a shared pointer, or leaves undone, the world
// ends as plain structs would. Each callback is compiled on its own, so the optimiser sees through
// it.
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/property/trial.h"

namespace entable::test::loans {

struct Pack {
  friend bool operator==(const Pack&, const Pack&) = default;

  int n = 0;
  std::string name = "a default too long to lie inside a string";
  std::optional<std::string> note;
  std::vector<double> path;
  std::optional<std::vector<short>> marks;
  std::shared_ptr<const int> model;
};
ENTABLE_COMPONENT(Pack, n, name, note, path, marks, model);

struct Label {
  friend bool operator==(const Label&, const Label&) = default;

  int n = 0;
  std::string text;
};
ENTABLE_COMPONENT(Label, n, text);

namespace {

template <typename C>
class LoopCheck {
 public:
  explicit LoopCheck(Trial& trial) : trial_(trial), world_(trial.world()) {}

  void Spawn(const C& value) { model_[world_.spawn(value)] = value; }

  template <typename Change>
  void Run(const std::string& name, const Change& change) {
    trial_.Note("-- " + name);
    const std::optional<World> before =
        trial_.Chance(30) ? std::optional(world_.snapshot()) : std::nullopt;
    const std::map<Entity, C> old_model = model_;
    trial_.Chance(70) ? RunWhole(change) : RunPart(change);
    Compare(world_, model_);
    if (before) Compare(*before, old_model);
  }

 private:
  template <typename Change>
  void RunWhole(const Change& change) {
    world_.each<C>([&](C& value) { change(value); });
    for (auto& [id, value] : model_) change(value);
  }

  // Reads what it wrote to the entity before, and throws once it has changed one.
  template <typename Change>
  void RunPart(const Change& change) {
    int left = trial_.Between(0, static_cast<int>(model_.size()));
    Entity previous;
    try {
      world_.each<C>([&](Entity id, C& value) {
        Require(previous == Entity() || *world_.get<C>(previous) == model_[previous],
                "a loop does not see what it wrote");
        change(value);
        if (left-- == 0) throw std::domain_error("enough");
        change(model_[previous = id]);
      });
    } catch (const std::domain_error&) {
      trial_.Note("-- thrown");
    }
  }

  static void Compare(const World& world, const std::map<Entity, C>& model) {
    for (const auto& [id, value] : model)
      Require(*world.get<C>(id) == value, "entity " + to_string(id) + " differs");
  }

  Trial& trial_;
  World& world_;
  std::map<Entity, C> model_;
};

std::string AnyText(Trial& trial) {
  const int most = trial.Chance(2) ? 70'000 : trial.Chance(50) ? 40 : 14;
  std::string text(trial.Between(0, most), static_cast<char>('a' + trial.Between(0, 25)));
  return text;
}

void Poke(std::string& text) {
  if (!text.empty()) text.back() = text.back() == 'x' ? 'y' : 'x';
}

TEST(LoansTest, LoopsAgreeWithPlainStructs) {
  const auto first = std::make_shared<const int>(1);
  const auto second = std::make_shared<const int>(2);
  RunTrials(6, [&](Trial& trial) {
    LoopCheck<Pack> packs(trial);
    LoopCheck<Label> labels(trial);
    for (int round = 0; round < 40; ++round) {
      for (int i = trial.Between(0, 3); i > 0; --i) {
        Pack pack{.n = trial.Between(0, 9), .name = AnyText(trial)};
        if (trial.Chance(50)) pack.note = AnyText(trial);
        pack.path.resize(trial.Between(0, 9), 0.5);
        if (trial.Chance(50)) pack.marks.emplace(trial.Between(0, 30), 7);
        if (trial.Chance(70)) pack.model = first;
        packs.Spawn(pack);
        labels.Spawn({pack.n, AnyText(trial)});
      }
      switch (trial.Between(0, 9)) {
        case 0:
          packs.Run("leave", [](Pack& p) { ++p.n; });
          labels.Run("leave", [](Label& l) { ++l.n; });
          break;
        case 1:
          packs.Run("read", [](Pack& p) {
            p.n = static_cast<int>(p.name.size() + p.path.size()) + (p.model ? *p.model : 0);
          });
          labels.Run("read", [](Label& l) { l.n += l.text.empty() ? 0 : l.text.back(); });
          break;
        case 2:
          packs.Run("write in place", [](Pack& p) {
            Poke(p.name);
            if (p.note) Poke(*p.note);
            if (p.marks && !p.marks->empty()) ++p.marks->back();
          });
          labels.Run("write in place", [](Label& l) { Poke(l.text); });
          break;
        case 3:
          packs.Run("write some", [](Pack& p) {
            if (p.n++ % 3 == 0 && !p.path.empty()) p.path[0] += 1;
          });
          labels.Run("write some", [](Label& l) {
            if (l.n++ % 3 == 0) Poke(l.text);
          });
          break;
        case 4:
          packs.Run("grow", [](Pack& p) {
            p.name.append(p.n % 50, '+');
            p.path.resize(p.path.size() + p.n % 20, 2);
          });
          labels.Run("grow", [](Label& l) { l.text += '!'; });
          break;
        case 5:
          packs.Run("shrink", [](Pack& p) {
            p.name.resize(p.name.size() / 3);
            p.name.shrink_to_fit();
            p.path = std::vector<double>();
          });
          labels.Run("take", [](Label& l) {
            l.n = static_cast<int>(std::exchange(l.text, "short").size());
          });
          break;
        case 6:
          packs.Run("toggle", [](Pack& p) {
            p.note = p.note ? std::nullopt : std::optional(p.name);
            p.marks = p.marks ? std::nullopt : std::optional(std::vector<short>(p.n % 4, 1));
          });
          break;
        case 7:
          packs.Run("swap", [](Pack& p) {
            if (p.note) p.name.swap(*p.note);
          });
          break;
        case 8:
          packs.Run("point elsewhere", [&](Pack& p) {
            p.model = p.model == first ? second : p.model ? nullptr : first;
          });
          break;
        default:
          packs.Run("replace", [](Pack& p) {
            if (p.n % 4 == 0) p = Pack();
          });
      }
    }
  });
  EXPECT_EQ(first.use_count() + second.use_count(), 2);
}

TEST(LoansTest, AValueThatAMemberCannotHoldStopsOnlyTheLoopsThatMeetIt) {
  World world;
  world.query("CREATE COMPONENT Label (n INT, text TEXT) STORAGE SPARSE").value();
  world.spawn(Pack(), Label());
  const Entity odd = world.spawn(Pack());
  const auto count = [](Pack& pack) { ++pack.n; };
  world.each<Pack>(count);
  for (const Value& wrong : {Value(Blob(3)), Value(std::make_shared<char>('c'))}) {
    const std::string field = wrong.type() == Type::blob ? "path" : "model";
    world.query("UPDATE Pack SET " + field + " = ? WHERE entity = ?", wrong, odd).value();
    const Result<void> refused = world.try_each<Pack>(count);
    ASSERT_FALSE(refused);
    EXPECT_TRUE(refused.error().message.starts_with("Pack." + field)) << refused.error().message;
    world.each<Pack, const Label>([](Pack& pack, const Label&) { pack.n += 10; });
    world.set(odd, Pack{.n = 1}).value();
  }
  EXPECT_EQ(world.query("SELECT sum(n) FROM Pack")->at(0, 0).as<int>(), 22);
}

}  // namespace
}  // namespace entable::test::loans
