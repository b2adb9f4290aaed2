// Composites, vectors and enums against the same statements written out over plain fields.
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "tests/property/trial.h"

namespace entable::test {
namespace {

// One expression in both spellings.
struct SpelledNumber {
  std::string whole, flat;
};
struct SpelledVector {
  std::string whole;
  std::array<std::string, 2> flat;
};

class TypesTrial {
 public:
  explicit TypesTrial(Trial& trial) : trial_(trial) {}

  void Run() {
    trial_.Run(R"(
      CREATE TYPE Mood AS ENUM ('m2', 'm0', 'm1');
      CREATE COMPONENT Whole (id INT, p VEC2, v VEC2, mood Mood, bag BLOB);
      CREATE COMPONENT Flat (id INT, px FLOAT, py FLOAT, vx FLOAT, vy FLOAT, mood INT, bag TEXT);
      INSERT INTO Flat SELECT i, i % 5 - 2, nullif(i % 7, 6), i % 3, 0.5 - i % 2, nullif(i % 4, 3), '' FROM range(24);
      INSERT INTO Whole SELECT id, (px, py), (vx, vy), mood::Mood, x'' FROM Flat)");
    for (int step = 0; step < 12; ++step) {
      if (trial_.Chance(15))
        trial_.Run("CREATE INDEX i" + std::to_string(step) + " ON Whole (mood, p)");
      if (trial_.Chance(15)) trial_.world().load(trial_.world().save()->bytes).value();
      Update();
      Compare("id, p, v, mood::INT, octet_length(bag) FROM Whole",
              "id, px, py, vx, vy, mood, length(bag) FROM Flat");
      const SpelledVector summed = Vector(2);
      Compare("mood::INT, sum(" + summed.whole + ") FROM Whole GROUP BY mood",
              Cat({"mood, sum(", summed.flat[0], "), sum(", summed.flat[1],
                   ") FROM Flat GROUP BY mood"}));
    }
  }

 private:
  void Compare(const std::string& whole, const std::string& flat) {
    trial_.ExpectRows("SELECT " + whole,
                      FormatRows(trial_.world().query("SELECT " + flat).value()));
  }

  void Update() {
    const SpelledVector value = Vector(3);
    const SpelledNumber where = Condition(1);
    const SpelledNumber when = Condition(1);
    const SpelledNumber mood = Label();
    const std::string field = trial_.OneOf({"p", "v"});
    trial_.Run(Cat({"UPDATE Whole SET ", field, " = ", value.whole,
                    ", bag = bag || x'00ff', mood = CASE WHEN ", when.whole, " THEN ", mood.whole,
                    " ELSE mood END WHERE ", where.whole}));
    trial_.Run(Cat({"UPDATE Flat SET ", field, "x = ", value.flat[0], ", ", field,
                    "y = ", value.flat[1], ", bag = bag || 'ab', mood = CASE WHEN ", when.flat,
                    " THEN ", mood.flat, " ELSE mood END WHERE ", where.flat}));
  }

  SpelledNumber Label() {
    const int position = trial_.Between(0, 2);
    return {"'m" + std::to_string((position + 2) % 3) + "'", std::to_string(position)};
  }

  SpelledNumber Condition(int depth) {
    if (trial_.Chance(50)) {
      const SpelledNumber label = Label();
      const std::string op = trial_.OneOf({" = ", " <> ", " < ", " >= "});
      return {"mood" + op + label.whole, "mood" + op + label.flat};
    }
    const SpelledVector a = Vector(depth);
    const SpelledVector b = Vector(depth);
    if (trial_.Chance(50)) {
      return {Cat({a.whole, " <> ", b.whole}),
              Cat({"(", a.flat[0], " <> ", b.flat[0], " OR ", a.flat[1], " <> ", b.flat[1], ")"})};
    }
    return {Cat({"dot(", a.whole, ", ", b.whole, ") > 0"}),
            Cat({a.flat[0], " * ", b.flat[0], " + ", a.flat[1], " * ", b.flat[1], " > 0"})};
  }

  template <typename Spell>
  static SpelledVector ByLeaf(const std::string& whole, Spell spell) {
    return {"(" + whole + ")", {"(" + spell(0) + ")", "(" + spell(1) + ")"}};
  }

  SpelledVector Vector(int depth) {
    if (depth == 0) {
      const std::string field = trial_.OneOf({"p", "v"});
      return {field, {field + "x", field + "y"}};
    }
    const SpelledVector a = Vector(depth - 1);
    const SpelledVector b = Vector(trial_.Between(0, depth - 1));
    switch (trial_.Between(0, 4)) {
      case 0:
        return ByLeaf(a.whole + " - " + b.whole,
                      [&](int i) { return a.flat[i] + " - " + b.flat[i]; });
      case 1:
        return ByLeaf(Cat({a.whole, " * 0.25 + ", b.whole}),
                      [&](int i) { return Cat({a.flat[i], " * 0.25 + ", b.flat[i]}); });
      case 2:
        return ByLeaf(Cat({"coalesce(", a.whole, ", ", b.whole, ")"}),
                      [&](int i) { return Cat({"coalesce(", a.flat[i], ", ", b.flat[i], ")"}); });
      case 3: {
        const std::string length =
            Cat({"sqrt(", a.flat[0], " * ", a.flat[0], " + ", a.flat[1], " * ", a.flat[1], ")"});
        return ByLeaf("normalize(" + a.whole + ")", [&](int i) {
          return Cat({"CASE WHEN ", length, " = 0 THEN ", a.flat[i], " ELSE ", a.flat[i], " / ",
                      length, " END"});
        });
      }
      default: {
        const SpelledNumber when = Condition(depth - 1);
        return ByLeaf(Cat({"CASE WHEN ", when.whole, " THEN ", a.whole, " ELSE ", b.whole, " END"}),
                      [&](int i) {
                        return Cat({"CASE WHEN ", when.flat, " THEN ", a.flat[i], " ELSE ",
                                    b.flat[i], " END"});
                      });
      }
    }
  }

  Trial& trial_;
};

TEST(Types, EqualTheirLeavesWrittenOut) {
  RunTrials(6, [](Trial& trial) { TypesTrial(trial).Run(); });
}

}  // namespace
}  // namespace entable::test
