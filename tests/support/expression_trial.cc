#include "tests/support/expression_trial.h"

#include <array>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "engine/api/world_access.h"
#include "engine/functions/simd.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

// A type is a letter, and has the fields named by that and 1 or 2: INT, BIGINT, FLOAT, DOUBLE, BOOL
// and ENTITY.
constexpr std::string_view kTypeLetters = "ilfdbe";
constexpr std::string_view kTrialSchema = R"(
    CREATE COMPONENT T (i1 INT, i2 INT, l1 BIGINT, l2 BIGINT, f1 FLOAT, f2 FLOAT, d1 DOUBLE,
                        d2 DOUBLE, b1 BOOL, b2 BOOL, e1 ENTITY, e2 ENTITY, s TEXT);
    CREATE SINGLETON G (i INT, l BIGINT, f FLOAT, d DOUBLE, b BOOL, e ENTITY))";

class CellMaker {
 public:
  explicit CellMaker(std::uint64_t seed) : random_(seed) {}

  // `wildness` goes from 0, for small numbers, to 3, for any bits.
  Value Make(char type, std::size_t wildness, bool may_be_null) {
    if (may_be_null && random_() % 4 == 0) return {};
    if (type == 'b') return random_() % 2 == 0;
    if (type == 'e') return Entity(static_cast<std::uint32_t>(1 + random_() % 4), 0);
    if (type == 'i') return Integer<std::int32_t>(wildness);
    if (type == 'l') return Integer<std::int64_t>(wildness);
    if (type == 'f') return Float<float, std::uint32_t>(wildness);
    return Float<double, std::uint64_t>(wildness);
  }

 private:
  template <typename T>
  T Integer(std::size_t wildness) {
    using Limits = std::numeric_limits<T>;
    const auto small = static_cast<T>(random_() % 19);
    if (wildness == 0) return small + 1;
    if (wildness == 1 || random_() % 3 == 0) return small - 9;
    const auto any = static_cast<T>(random_());
    if (wildness == 2) return any >> (Limits::digits / 2 + random_() % (Limits::digits / 2));
    if (random_() % 3 != 0) return any >> random_() % Limits::digits;
    return any < 0 ? Limits::min() + small % 2 : Limits::max() - small % 2;
  }

  template <typename T, typename Bits>
  T Float(std::size_t wildness) {
    using Limits = std::numeric_limits<T>;
    static constexpr auto kEdges =
        std::to_array<T>({0, 1, 0.5, 2.5, 0x1p31, 0x1p63, Limits::quiet_NaN(), Limits::infinity(),
                          Limits::max(), Limits::min(), Limits::denorm_min()});
    const T sign = wildness == 0 || random_() % 2 == 0 ? 1 : -1;
    if (wildness < 2 || random_() % 3 == 0) return sign * static_cast<T>(random_() % 64) / 12;
    const auto any = std::bit_cast<T>(static_cast<Bits>(random_()));
    int exponent = 0;
    if (wildness == 2)
      return std::ldexp(std::frexp(any, &exponent), static_cast<int>(random_() % 30) - 10);
    return random_() % 2 == 0 ? any : sign * kEdges[random_() % kEdges.size()];
  }

  std::mt19937_64 random_;
};

// In a form, a capital stands for an expression of that type, X for one of the type that is being
// made, and Y for any one type throughout.
class ExpressionMaker {
 public:
  explicit ExpressionMaker(const Choose& choose) : choose_(choose) {}

  std::string Statement() {
    const std::size_t depth = 1 + choose_(4);
    const std::string where = choose_(2) == 0 ? "" : Cat({" WHERE ", Make('b', choose_(4))});
    const std::size_t kind = choose_(5);
    if (kind == 0) return Cat({"SELECT ", Make(AnyType(), depth), " FROM T", where});
    if (kind == 1) {
      return Cat({"SELECT count(", Make(AnyType(), depth), ") FILTER (WHERE ", Make('b', 2),
                  "), max(", Make(AnyType(), depth), ") FROM T", where});
    }
    if (kind == 4) {
      return Cat({"SELECT count(*), sum(", Make(AnyNumberType(), depth - 1), "), count(",
                  Make(AnyType(), 1), "), avg(", Make(AnyNumberType(), depth - 1),
                  ") FILTER (WHERE ", Make('b', 1), ") FROM T", where});
    }
    const auto assign = [&](char type, std::string_view number) {
      return Cat({{&type, 1}, number, " = ", Make(type, depth)});
    };
    const char first = AnyType();
    return Cat({"UPDATE T SET ", assign(first, "1"),
                kind == 2 ? "" : ", " + assign(choose_(2) == 0 ? first : AnyType(), "2"), where});
  }

 private:
  using Forms = std::initializer_list<std::string_view>;

  char AnyType() { return "iillffddbe"[choose_(10)]; }
  char AnyNumberType() { return "ilfd"[choose_(4)]; }
  std::string_view OneOf(Forms forms) { return forms.begin()[choose_(forms.size())]; }

  std::string Leaf(char type) {
    const std::string_view name(&type, 1);
    const std::size_t kind = choose_(8);
    if (kind < 5) return Cat({name, kind % 2 == 0 ? "1" : "2"});
    if (kind == 5) return Cat({choose_(3) == 0 ? "e1->T." : "G.", name, ""});
    return std::string(Constant(type));
  }

  std::string_view Constant(char type) {
    if (type == 'b') return OneOf({"true", "false", "NULL::BOOL"});
    if (type == 'e') return OneOf({"#1", "#3", "entity", "NULL::ENTITY"});
    if (type == 'f')
      return OneOf({"2::FLOAT", "0.5::FLOAT", "(-0.1)::FLOAT", "0::FLOAT", "NULL::FLOAT"});
    if (type == 'd')
      return OneOf(
          {"2.0::DOUBLE", "0.5::DOUBLE", "-7.25::DOUBLE", "1e300::DOUBLE", "'NaN'::DOUBLE"});
    return OneOf({"0", "1", "-1", "2", "3", "7", "8", "-5", "100", "65536", "1000003", "2147483647",
                  "NULL::INT", type == 'l' ? "4294967296" : "10",
                  type == 'l' ? "9223372036854775807" : "-2147483648"});
  }

  std::string_view Form(char type) {
    if (choose_(4) == 0 || type == 'e') {
      return OneOf({"case when B then X else X end", "case when B then X when B then X end",
                    "case Y when Y then X else X end", "coalesce(X, X)", "coalesce(X, X, X)",
                    "nullif(X, X)", "least(X, X)", "greatest(X, X)", "greatest(X, X, X)"});
    }
    if (type == 'b') {
      return OneOf({"Y = Y",
                    "Y <> Y",
                    "Y < Y",
                    "Y <= Y",
                    "Y > Y",
                    "Y >= Y",
                    "I < F",
                    "B and B",
                    "B or B",
                    "B and B and B",
                    "not B",
                    "Y is null",
                    "Y is not null",
                    "Y is distinct from Y",
                    "Y is not distinct from Y",
                    "Y between Y and Y",
                    "I in (1, 3, -4)",
                    "L not in (2, g.l, null)",
                    "F in (0, g.f)",
                    "isnan(F)",
                    "isinf(D)",
                    "isfinite(F)",
                    "L::bool",
                    "s = 'a'",
                    "s like 'b%'",
                    "alive(E)"});
    }
    if (type == 'i' || type == 'l') {
      return OneOf({"X + X",          "X - X",         "X * X",    "X / X", "X % X",  "X / K",
                    "X % K",          "X * K + K",     "L % I",    "-X",    "abs(X)", "sign(X)",
                    "clamp(X, X, X)", "floor(X)",      "I",        "L",     "B::int", "F::int",
                    "D::bigint",      "floor(D)::int", "length(s)"});
    }
    if (choose_(3) != 0) {
      return OneOf({"X + X",
                    "X - X",
                    "X * X",
                    "X / X",
                    "X % X",
                    "X + X * X",
                    "X / K",
                    "-X",
                    "abs(X)",
                    "sqrt(X)",
                    "sign(X)",
                    "floor(X)",
                    "ceil(X)",
                    "trunc(X)",
                    "round(X)",
                    "round(X, 1)",
                    "clamp(X, X, X)",
                    "lerp(X, X, X)",
                    "I",
                    "L",
                    "F",
                    "D",
                    "wrap(X, X)",
                    "wrap(X, X, X)",
                    "distance((X, X), (X, X), X)",
                    "distance((X, X), (X, X))"});
    }
    return OneOf({"sin(X)",         "cos(X)",     "tan(X)",    "asin(X)", "acos(X)",  "atan(X)",
                  "atan2(X, X)",    "exp(X)",     "ln(X)",     "log2(X)", "log10(X)", "log(X, X)",
                  "pow(X, X)",      "cbrt(X)",    "sinh(X)",   "cosh(X)", "tanh(X)",  "hypot(X, X)",
                  "hypot(X, X, X)", "degrees(X)", "radians(X)"});
  }

  std::string Make(char type, std::size_t depth) {
    if (depth == 0 || choose_(8) == 0) {
      const std::string leaf = Leaf(type);
      return Cat({"(", leaf, leaf.starts_with("e1->") ? "2)" : ")"});
    }
    const char any = AnyType();
    std::string text;
    for (const char letter : Form(type)) {
      if (letter == 'K') {
        text += Cat({"(", Constant(type), ")"});
      } else if (letter >= 'A' && letter <= 'Z') {
        const auto named = static_cast<char>(letter - 'A' + 'a');
        text += Make(letter == 'X' ? type : letter == 'Y' ? any : named, depth - 1);
      } else {
        text += letter;
      }
    }
    // An INT mostly stays the BIGINT that arithmetic makes of it.
    const std::string_view cast = type == 'f'                      ? "::FLOAT"
                                  : type == 'd'                    ? "::DOUBLE"
                                  : type == 'i' && choose_(4) == 0 ? "::INT"
                                                                   : "";
    return Cat({"((", text, ")", cast, ")"});
  }

  const Choose& choose_;
};

std::string SavedRows(const Choose& choose, std::size_t rows) {
  CellMaker cells(choose(256));
  World world;
  world.run_script(kTrialSchema).value();
  if (choose(3) == 0) world.query("ALTER COMPONENT T SET TRACKED").value();
  const std::size_t most_wildness = 1 + choose(3);
  std::array<std::size_t, 2 * kTypeLetters.size()> styles{};
  for (std::size_t& style : styles) style = choose(3 * (most_wildness + 1));
  const auto make = [&](std::size_t field) {
    return cells.Make(kTypeLetters[field / 2], styles[field] / 3, styles[field] % 3 == 0);
  };
  const Statement insert =
      world.prepare("INSERT INTO T VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").value();
  std::vector<Value> values;
  for (std::size_t row = 0; row < rows; ++row) {
    values.clear();
    for (std::size_t field = 0; field < styles.size(); ++field) values.push_back(make(field));
    values.emplace_back(row % 3 == 0 ? "a" : "bc");
    insert.run(std::span<const Value>(values)).value();
  }
  world
      .query("UPDATE G SET i = ?, l = ?, f = ?, d = ?, b = ?, e = ?", make(0), make(2), make(4),
             make(6), make(8), make(10))
      .value();
  return world.save()->bytes;
}

// A float prints as the shortest text that gives its bits back, and every NaN alike.
Lines Outcome(World& world, const std::string& sql, ExpressionTrial* counts) {
  // While a fork shares the pages, an update has to write new ones.
  const std::optional<World> fork =
      sql.size() % 4 == 0 ? std::optional(world.fork()) : std::nullopt;
  world.query("TICK").value();
  const Result<QueryResult> result = world.query(sql);
  if (counts != nullptr) {
    counts->succeeded += result ? 1 : 0;
    counts->overflowed += !result && result.error().code == ErrorCode::out_of_range ? 1 : 0;
  }
  Lines lines = result ? FormatRows(*result) : Lines{result.error().describe(sql)};
  if (sql.starts_with("UPDATE")) {
    if (result) lines.push_back(std::to_string(result->changed()));
    const std::string second =
        sql.find("2 = (") == std::string::npos ? "" : ", i2, l2, f2, d2, b2, e2";
    const Lines rows =
        FormatRows(world.query(Cat({"SELECT ", sql.substr(13, 2), second, " FROM T"})).value());
    lines.insert(lines.end(), rows.begin(), rows.end());
    if (const auto changed = world.query("SELECT entity FROM {CHANGED T}")) {
      lines.push_back(Join(FormatRows(*changed), " "));
    }
  }
  return lines;
}

}  // namespace

ExpressionTrial TryExpressions(const Choose& choose, std::size_t rows, std::size_t statements) {
  const std::string saved = SavedRows(choose, rows);
  ExpressionMaker maker(choose);
  Lines script;
  for (std::size_t i = 0; i < statements; ++i) {
    script.push_back(maker.Statement());
    // A statement that runs again meets what it has written itself.
    for (std::size_t again = choose(4) == 0 ? 3 : 0; again > 0; --again)
      script.push_back(script.back());
  }
  const auto run = [&](internal::Fusing fusing, bool jit, ExpressionTrial* counts) {
    World world = internal::WorldAccess::Make({.allow_jit = jit}, {.fusing = fusing});
    world.load(saved).value();
    std::vector<Lines> outcomes;
    for (const std::string& sql : script) outcomes.push_back(Outcome(world, sql, counts));
    return outcomes;
  };

  ExpressionTrial trial;
  const std::vector<Lines> expected = run(internal::Fusing::kNever, false, &trial);
  const auto compare = [&](const internal::SimdTarget& target, bool jit) {
    internal::ForceSimdTarget(target);
    const std::vector<Lines> actual = run(internal::Fusing::kAlways, jit, nullptr);
    for (std::size_t i = 0; i < script.size() && trial.fault.empty(); ++i) {
      if (actual[i] == expected[i]) continue;
      trial.fault =
          Cat({script[i], "\n", jit ? "with" : "without", " jit on ", target.name, ", ",
               std::to_string(rows), " rows\n", DescribeDifference(expected[i], actual[i])});
    }
  };
  const std::vector<internal::SimdTarget> targets = internal::SimdTargets();
  for (std::size_t i = 0; i < targets.size() && i < 2; ++i) compare(targets[i], true);
  compare(targets[choose(targets.size())], false);
  internal::ForceSimdTarget({});
  return trial;
}

}  // namespace entable::test
