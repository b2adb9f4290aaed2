// Kernels against one-row reference code on every SIMD target, functions at their edges, and
// accumulators against a model, whole and merged.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "common/vector.h"
#include "engine/functions/registry.h"
#include "engine/functions/simd.h"

namespace entable::internal::functions_test {
namespace {

using Bigint = std::int64_t;
using Random = std::mt19937_64;

constexpr Bigint kLargest = std::numeric_limits<Bigint>::max();
constexpr Bigint kSmallest = std::numeric_limits<Bigint>::min();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::array<std::size_t, 7> kCounts = {1, 7, 16, 33, 100, 257, 1029};

template <typename Function = ScalarFunction>
const Function& Find(std::string_view name, const std::vector<Type>& types) {
  for (const Signature* candidate : FunctionRegistry::Builtin().Overloads(name)) {
    std::vector<Type> given = types;
    if (candidate->variadic) given.resize(candidate->parameters.size());
    if (given == candidate->parameters) return static_cast<const Function&>(*candidate);
  }
  throw std::logic_error(Concat("no such overload of ", name));
}

const ScalarFunction& FindCast(Type from, Type to) {
  return static_cast<const ScalarFunction&>(*FunctionRegistry::Builtin().Cast(from, to));
}

template <typename T>
std::vector<T> RandomCells(Random& random, std::size_t count, bool with_edges = true) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges = {0, 1, static_cast<T>(-1), Limits::max(), Limits::lowest()};
  if constexpr (std::floating_point<T>) {
    edges.insert(edges.end(), {-T{0}, Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(),
                               -Limits::infinity(), Limits::denorm_min()});
  }
  std::vector<T> cells(count);
  for (T& cell : cells) {
    cell = with_edges && random() % 4 == 0
               ? edges[random() % edges.size()]
               : static_cast<T>(static_cast<int>(random() % 201) - 100) / 7;
  }
  return cells;
}

std::vector<Bool> RandomMask(Random& random, std::size_t count) {
  std::vector<Bool> mask(count);
  for (Bool& flag : mask) flag = random() % 2;
  return mask;
}

// Tells -0 from 0, but not one NaN from another.
template <typename T>
bool Identical(T a, T b) {
  return a != a ? b != b : a == b && std::signbit(a) == std::signbit(b);
}

class FunctionsOnTarget : public testing::TestWithParam<SimdTarget> {
 protected:
  void SetUp() override { ForceSimdTarget(GetParam()); }
  void TearDown() override { ForceSimdTarget({}); }

  // Tries every length and mix of constants, both into new cells and over the first argument.
  // `reference` gives nothing for a row that must fail; such rows are not wanted.
  template <typename T, typename Out, typename Reference>
  void Check(const ScalarFunction& function, std::size_t arity, Reference reference) {
    for (const std::size_t count : kCounts) {
      for (unsigned constants = 0; constants < (function.takes_scalars ? 1U << arity : 1);
           ++constants) {
        SCOPED_TRACE(Concat(function.name, " ", to_string(kTypeOf<T>), " ", count, " ", constants));
        std::vector<std::vector<T>> cells;
        std::vector<Vector> args;
        for (std::size_t i = 0; i < arity; ++i) {
          const bool constant = (constants >> i & 1) != 0;
          cells.push_back(RandomCells<T>(random_, constant && i > 0 ? 1 : count, count != 257));
          args.push_back({cells[i].data(), nullptr, kTypeOf<T>, constant});
        }
        std::vector<std::optional<Out>> expected;
        for (std::size_t row = 0; row < count; ++row) {
          std::array<T, 3> x{};
          for (std::size_t i = 0; i < arity; ++i) x[i] = cells[i][args[i].constant ? 0 : row];
          expected.push_back(reference(x[0], x[1], x[2]));
        }
        std::vector<Out> out(count);
        CheckFirstFailure(function, args, expected, out.data());
        CheckWantedRows(function, args, expected, out.data());
        if constexpr (std::same_as<T, Out>)
          CheckWantedRows(function, args, expected, cells[0].data());
      }
    }
  }

  template <typename Out>
  static void CheckFirstFailure(const ScalarFunction& function, const std::vector<Vector>& args,
                                const std::vector<std::optional<Out>>& expected, Out* out) {
    const auto bad = std::ranges::find(expected, false, &std::optional<Out>::has_value);
    if (bad == expected.end()) return;
    try {
      function.kernel({.args = args, .count = expected.size(), .out = out});
      ADD_FAILURE() << "no error";
    } catch (const Failure& failure) {
      EXPECT_TRUE(function.can_fail);
      EXPECT_EQ(failure.code, ErrorCode::out_of_range);
      EXPECT_EQ(failure.row, static_cast<std::size_t>(bad - expected.begin()));
    }
  }

  template <typename Out>
  static void CheckWantedRows(const ScalarFunction& function, const std::vector<Vector>& args,
                              const std::vector<std::optional<Out>>& expected, Out* out) {
    std::vector<Bool> wanted(expected.size());
    std::ranges::transform(expected, wanted.begin(), &std::optional<Out>::has_value);
    std::vector<Bool> nulls(expected.size());
    function.kernel({args, expected.size(), wanted.data(), out, nulls.data()});
    for (std::size_t row = 0; row < expected.size(); ++row) {
      ASSERT_TRUE(Identical(out[row], expected[row].value_or(out[row]))) << "row " << row;
    }
  }

  template <typename T, typename Out = T, typename Reference>
  void Check(std::string_view name, std::size_t arity, Reference reference) {
    Check<T, Out>(Find(name, std::vector(arity, kTypeOf<T>)), arity, reference);
  }

  template <typename T>
  void CheckOrder() {
    Check<T, Bool>("=", 2, [](T a, T b, T) { return OrderedBits(a) == OrderedBits(b); });
    Check<T, Bool>("<>", 2, [](T a, T b, T) { return OrderedBits(a) != OrderedBits(b); });
    Check<T, Bool>("<", 2, [](T a, T b, T) { return OrderedBits(a) < OrderedBits(b); });
    Check<T, Bool>("<=", 2, [](T a, T b, T) { return OrderedBits(a) <= OrderedBits(b); });
    Check<T, Bool>(">", 2, [](T a, T b, T) { return OrderedBits(a) > OrderedBits(b); });
    Check<T, Bool>(">=", 2, [](T a, T b, T) { return OrderedBits(a) >= OrderedBits(b); });
    Check<T>("least", 2, [](T a, T b, T) { return std::min(a, b, CellLess<T>); });
    Check<T>("greatest", 2, [](T a, T b, T) { return std::max(a, b, CellLess<T>); });
    Check<T>("least", 3, [](T a, T b, T c) { return std::min({a, b, c}, CellLess<T>); });
    if constexpr (!std::same_as<T, std::int32_t>) {
      Check<T>("clamp", 3,
               [](T a, T b, T c) { return std::min(std::max(a, b, CellLess<T>), c, CellLess<T>); });
    }
  }

  template <typename T>
  void CheckFloatArithmetic() {
    Check<T>("+", 2, [](T a, T b, T) { return a + b; });
    Check<T>("-", 2, [](T a, T b, T) { return a - b; });
    Check<T>("*", 2, [](T a, T b, T) { return a * b; });
    Check<T>("/", 2, [](T a, T b, T) { return a / b; });
    Check<T>("-", 1, [](T a, T, T) { return -a; });
    Check<T>("abs", 1, [](T a, T, T) { return std::abs(a); });
    Check<T>("sqrt", 1, [](T a, T, T) { return std::sqrt(a); });
    Check<T, T>(*MultiplyAdd(kTypeOf<T>, false), 3, [](T a, T b, T c) { return a + b * c; });
    Check<T, T>(*MultiplyAdd(kTypeOf<T>, true), 3, [](T a, T b, T c) { return a - b * c; });
  }

  template <typename From, typename To>
  void CheckCast() {
    Check<From, To>(FindCast(kTypeOf<From>, kTypeOf<To>), 1,
                    [](From a, From, From) -> std::optional<To> {
                      if constexpr (std::integral<To>) {
                        const long double whole = std::nearbyint(static_cast<long double>(a));
                        if (whole >= std::numeric_limits<To>::min() &&
                            whole <= std::numeric_limits<To>::max()) {
                          return static_cast<To>(whole);
                        }
                        return std::nullopt;
                      }
                      return static_cast<To>(a);
                    });
  }

  Random random_{42};
};

INSTANTIATE_TEST_SUITE_P(Simd, FunctionsOnTarget, testing::ValuesIn(SimdTargets()),
                         [](const auto& test) { return std::string(test.param.name); });

TEST_P(FunctionsOnTarget, NumbersShareOneOrder) {
  CheckOrder<std::int32_t>();
  CheckOrder<Bigint>();
  CheckOrder<float>();
  CheckOrder<double>();
}

TEST_P(FunctionsOnTarget, FloatArithmetic) {
  CheckFloatArithmetic<float>();
  CheckFloatArithmetic<double>();
}

TEST_P(FunctionsOnTarget, IntegerArithmeticIsExactOrFails) {
  const auto fit = [](__int128_t exact) {
    return exact < kSmallest || exact > kLargest ? std::nullopt
                                                 : std::optional(static_cast<Bigint>(exact));
  };
  Check<Bigint>("+", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a + b); });
  Check<Bigint>("-", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a - b); });
  Check<Bigint>("*", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a * b); });
  Check<Bigint>("-", 1, [&](__int128_t a, Bigint, Bigint) { return fit(-a); });
}

TEST_P(FunctionsOnTarget, NumericCasts) {
  CheckCast<std::int32_t, Bigint>();
  CheckCast<std::int32_t, float>();
  CheckCast<std::int32_t, double>();
  CheckCast<Bigint, std::int32_t>();
  CheckCast<float, double>();
  CheckCast<float, std::int32_t>();
  CheckCast<double, float>();
  CheckCast<double, Bigint>();
}

TEST_P(FunctionsOnTarget, Masks) {
  for (const std::size_t count : kCounts) {
    const auto a = RandomMask(random_, count);
    const auto b = RandomMask(random_, count);
    auto both = a;
    auto either = b;
    auto only_a = b;
    AndMasks(both.data(), b.data(), both.data(), count);
    OrMasks(a.data(), either.data(), either.data(), count);
    AndNotMasks(a.data(), only_a.data(), only_a.data(), count);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t row = 0; row < count; ++row) {
      ASSERT_EQ(both[row], a[row] & b[row]);
      ASSERT_EQ(either[row], a[row] | b[row]);
      ASSERT_EQ(only_a[row], a[row] & (b[row] ^ 1));
      if (a[row] != 0) expected.push_back(row);
    }
    EXPECT_EQ(CountTrue(a.data(), count), expected.size());
    std::vector<std::uint32_t> rows(expected.size() + kSelectSlack);
    rows.resize(SelectTrue(a.data(), count, rows.data()));
    EXPECT_EQ(rows, expected);
  }
}

TEST_P(FunctionsOnTarget, BlendsEveryWidth) {
  for (const std::size_t width : {1, 4, 8, 16}) {
    const auto mask = RandomMask(random_, 201);
    std::vector<std::uint8_t> yes(mask.size() * width);
    std::vector<std::uint8_t> no(yes.size());
    std::vector<std::uint8_t> expected(yes.size());
    for (std::size_t i = 0; i < yes.size(); ++i) {
      yes[i] = static_cast<std::uint8_t>(random_());
      no[i] = static_cast<std::uint8_t>(random_());
      expected[i] = mask[i / width] != 0 ? yes[i] : no[i];
    }
    Blend(mask.data(), yes.data(), no.data(), no.data(), width, mask.size());
    EXPECT_EQ(no, expected);
  }
}

std::string ErrorText(const Failure& failure) { return Concat("error ", to_string(failure.code)); }

// The result as text.
std::string Evaluate(const ScalarFunction& function, const std::vector<Value>& values) {
  std::vector<ColumnBuffer> columns;
  std::vector<Vector> args;
  for (const Value& value : values) {
    columns.emplace_back(value.is_null() ? function.parameters[0] : value.type()).Append(value);
    args.push_back(columns.back().view());
  }
  ColumnBuffer out(function.result);
  out.Reset(1);
  const bool has_flags = (function.makes_nulls || !function.strict) && !function.never_null;
  try {
    function.kernel(
        {args, 1, nullptr, out.data(), has_flags ? out.nulls() : nullptr, &out.arena()});
  } catch (const Failure& failure) {
    EXPECT_TRUE(function.can_fail) << function.name;
    EXPECT_EQ(failure.row, 0U);
    return ErrorText(failure);
  }
  return to_string(out.view().ValueAt(0));
}

std::string Call(std::string_view name, std::vector<Value> values) {
  std::vector<Type> types;
  for (Value& value : values) {
    if (value.type() == Type::int32) value = value.as<Bigint>();
    types.push_back(value.type());
  }
  const auto typed = std::ranges::find_if(types, [](Type type) { return type != Type::null; });
  std::ranges::replace(types, Type::null, typed == types.end() ? Type::text : Type{*typed});
  return Evaluate(Find(name, types), values);
}

struct Example {
  std::string_view name;
  std::vector<Value> arguments;
  std::string_view expected;
};

void CheckExamples(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    EXPECT_EQ(Call(example.name, example.arguments), example.expected)
        << example.name << ", example " << &example - examples.data();
  }
}

TEST(Functions, NumbersAtTheEdges) {
  CheckExamples({
      {"/", {-7, 2}, "-3"},
      {"/", {7, 2}, "3"},
      {"/", {7, 0}, "NULL"},
      {"%", {7, 0}, "NULL"},
      {"%", {-7, 2}, "-1"},
      {"/", {kSmallest, -1}, "error out_of_range"},
      {"%", {kSmallest, -1}, "0"},
      {"mod", {5.5, 2.0}, "1.5"},
      {"abs", {kSmallest}, "error out_of_range"},
      {"sign", {-3.5}, "-1"},
      {"sign", {kNaN}, "NaN"},
      {"sqrt", {-1.0}, "NaN"},
      {"ln", {0.0}, "-Infinity"},
      {"log", {1000.0}, "3"},
      {"log", {2.0, 8.0}, "3"},
      {"cbrt", {27.0}, "3"},
      {"floor", {kLargest}, "9223372036854775807"},
      {"ceil", {1.2F}, "2"},
      {"round", {2.5}, "2"},
      {"round", {3.5F}, "4"},
      {"round", {2.675, 2}, "2.68"},
      {"round", {-0.125, 2}, "-0.13"},
      {"round", {1.005F, 2}, "1.01"},
      {"round", {1234.5, -2}, "1200"},
      {"round", {0.1, kLargest}, "0.1"},
      {"round", {0.1, kSmallest}, "0"},
      {"round", {-0.001, 2}, "0"},
      {"round", {1.7e308, -308}, "Infinity"},
      {"round", {-1250, -2}, "-1300"},
      {"round", {kSmallest, kSmallest}, "0"},
      {"round", {kLargest, -1}, "error out_of_range"},
      {"hypot", {3.0, 4.0}, "5"},
      {"hypot", {1.0F, 2.0F, 2.0F}, "3"},
      {"hypot", {1e300, 0.0}, "1e+300"},
      {"lerp", {1e20, 1.0, 1.0}, "1"},
      {"lerp", {2.0, 4.0, 0.5}, "3"},
      {"degrees", {std::acos(-1.0)}, "180"},
      {"isfinite", {kInfinity}, "false"},
      {"pi", {}, "3.141592653589793"},
  });
}

TEST(Functions, Nulls) {
  CheckExamples({
      {"least", {nullptr, 3, 2}, "2"},
      {"greatest", {"a", nullptr}, "a"},
      {"least", {nullptr, nullptr}, "NULL"},
      {"nullif", {1, 1}, "NULL"},
      {"nullif", {0, nullptr}, "0"},
      {"nullif", {nullptr, 1}, "NULL"},
      {"is null", {nullptr}, "true"},
      {"is null", {1}, "false"},
      {"is not null", {nullptr}, "false"},
      {"is distinct from", {0, nullptr}, "true"},
      {"is distinct from", {kNaN, kNaN}, "false"},
      {"is not distinct from", {nullptr, nullptr}, "true"},
      {"concat", {"a", nullptr, "b"}, "ab"},
      {"concat", {nullptr}, ""},
      {"concat_ws", {",", nullptr, "a", "", "b"}, "a,,b"},
      {"concat_ws", {nullptr, "a"}, "NULL"},
  });
}

TEST(Functions, TextGoesByCharacters) {
  CheckExamples({
      {"length", {"naïve😀"}, "6"},
      {"octet_length", {"naïve"}, "6"},
      {"upper", {"straße ÿ žluťoučký λόγος ёж ı"}, "STRAßE Ÿ ŽLUŤOUČKÝ ΛΌΓΟΣ ЁЖ I"},
      {"lower", {"ÀÞ×ŁĹŸ ΆΩ ЁЯ İ Ệ"}, "àþ×łĺÿ άω ёя i ệ"},
      {"substr", {"héllo", 2, 3}, "éll"},
      {"substr", {"hello", -1, 4}, "he"},
      {"substr", {"hello", 9}, ""},
      {"substr", {"hello", kSmallest, kLargest}, ""},
      {"substr", {"hello", 2, kLargest}, "ello"},
      {"substr", {"hello", 1, -1}, "error invalid_argument"},
      {"left", {"héllo", -3}, "hé"},
      {"right", {"héllo", 4}, "éllo"},
      {"right", {"héllo", kSmallest}, ""},
      {"trim", {"  a b "}, "a b"},
      {"ltrim", {"éèa", "é"}, "èa"},
      {"rtrim", {"xx", "x"}, ""},
      {"replace", {"aaa-aa", "aa", "é"}, "éa-é"},
      {"replace", {"abc", "", "x"}, "abc"},
      {"strpos", {"héllo", "ll"}, "3"},
      {"strpos", {"", ""}, "1"},
      {"contains", {"abc", "abcd"}, "false"},
      {"repeat", {"abc", 5}, "abcabcabcabcabc"},
      {"repeat", {"", kLargest}, ""},
      {"repeat", {"ab", -1}, ""},
      {"repeat", {"ab", kLargest}, "error limit"},
      {"reverse", {"aé😀"}, "😀éa"},
      {"lpad", {"x", 4, "éb"}, "ébéx"},
      {"rpad", {"héllo", 2}, "hé"},
      {"rpad", {"x", 3, ""}, "x"},
      {"lpad", {"x", kLargest}, "error limit"},
      {"split_part", {"a::b::c", "::", 2}, "b"},
      {"split_part", {"a,b,c", ",", -1}, "c"},
      {"split_part", {"a,b", ",", -3}, ""},
      {"split_part", {"a,b", "", 1}, "a,b"},
      {"split_part", {"a", ",", 0}, "error invalid_argument"},
      {"chr", {0x1F600}, "😀"},
      {"chr", {0xD800}, "error invalid_argument"},
      {"ascii", {"€x"}, "8364"},
      {"||", {"a long enough ", "text"}, "a long enough text"},
      {"like", {"50%", "50\\%"}, "true"},
      {"like", {"a_", "aé_", "é"}, "true"},
      {"like", {"a\\", "a\\", ""}, "true"},
      {"like", {"a", "a\\"}, "error invalid_argument"},
      {"like", {"a", "a", "xy"}, "error invalid_argument"},
      {"ilike", {"ÉCOLE", "é_o%"}, "true"},
      {"like", {"ÉCOLE", "é%"}, "false"},
  });
}

TEST(Functions, Casts) {
  const auto cast = [](const Value& value, Type to) {
    return Evaluate(FindCast(value.type(), to), {value});
  };
  EXPECT_EQ(cast(2.5, Type::int32), "2");
  EXPECT_EQ(cast(-2147483648.5, Type::int32), "-2147483648");
  EXPECT_EQ(cast(2147483647.5, Type::int32), "error out_of_range");
  EXPECT_EQ(cast(0x1p63, Type::int64), "error out_of_range");
  EXPECT_EQ(cast(Bigint{1} << 31, Type::int32), "error out_of_range");
  EXPECT_EQ(cast(256, Type::boolean), "true");
  EXPECT_EQ(cast(true, Type::int64), "1");
  EXPECT_EQ(cast(0.1F, Type::text), "0.1");
  EXPECT_EQ(cast(" 12 ", Type::int32), "12");
  EXPECT_EQ(cast("1.5", Type::int32), "error invalid_cast");
  EXPECT_EQ(cast("#12v3", Type::entity), "#12v3");
  EXPECT_EQ(FunctionRegistry::Builtin().Cast(Type::entity, Type::int64), nullptr);
}

bool ModelLike(std::span<const std::string> text, std::span<const std::string> pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "%") {
    return ModelLike(text, pattern.subspan(1)) ||
           (!text.empty() && ModelLike(text.subspan(1), pattern));
  }
  return !text.empty() && (pattern[0] == "_" || pattern[0] == text[0]) &&
         ModelLike(text.subspan(1), pattern.subspan(1));
}

TEST(Functions, LikeAgreesWithBacktracking) {
  const std::vector<std::string> alphabet = {"a", "é", "è", "_", "%", "%"};
  Random random(7);
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<std::string> text(random() % 7);
    std::vector<std::string> pattern(random() % 7);
    for (std::string& character : text) character = alphabet[random() % 3];
    for (std::string& character : pattern) character = alphabet[random() % alphabet.size()];
    ASSERT_EQ(Call("like", {JoinStrings(text, ""), JoinStrings(pattern, "")}),
              ModelLike(text, pattern) ? "true" : "false")
        << JoinStrings(text, "") << " LIKE " << JoinStrings(pattern, "");
  }
}

TEST(Functions, SlowLikeCanBeCancelled) {
  Interrupt interrupt;
  interrupt.Cancel();
  const InterruptScope scope(&interrupt);
  EXPECT_EQ(Call("like", {std::string(200'000, 'a'), "%" + std::string(50'000, '_') + "b%"}),
            "error cancelled");
}

TEST(Functions, RandomIsUniformAndDependsOnlyOnTheDraw) {
  std::vector<float> draws(kBatchRows);
  Find("random", {}).kernel({.count = draws.size(), .out = draws.data(), .draw = 1000});
  std::array<int, 8> bins{};
  for (const float draw : draws) ++bins.at(static_cast<std::size_t>(std::floor(draw * 8)));
  for (const int bin : bins) EXPECT_NEAR(bin, 512, 90);
  float again = 0;
  Find("random", {}).kernel({.count = 1, .out = &again, .draw = 1005});
  EXPECT_EQ(again, draws[5]);
}

TEST(Functions, RegistryListsAndLayers) {
  const FunctionRegistry& builtins = FunctionRegistry::Builtin();
  const auto names = builtins.Names();
  EXPECT_TRUE(std::ranges::is_sorted(names));
  for (const char* name : {"coalesce", "sum", "clamp"})
    EXPECT_EQ(std::ranges::count(names, name), 1);
  for (const char* name : {"$only", "cast", "+", "like"})
    EXPECT_EQ(std::ranges::count(names, name), 0);
  for (const FunctionListing& row : builtins.List()) EXPECT_NE(row.help, "") << row.signature;
  EXPECT_EQ(builtins.Overloads("abs")[0]->result, Type::int64);

  FunctionRegistry layer(&builtins);
  layer.Add(ScalarFunction{{"abs", {Type::text}, Type::text}}, "Hides the builtin.");
  EXPECT_EQ(layer.Overloads("abs").size(), 1U);
  EXPECT_EQ(layer.Overloads("sum"), builtins.Overloads("sum"));
  EXPECT_EQ(layer.Names(), names);
}

// Aggregates `input` in runs of `run` rows, each in a partial accumulator that numbers the groups
// backwards. `groups` is empty for a single group.
std::vector<Value> Aggregate(std::string_view name, const Rows& input,
                             const std::vector<std::uint32_t>& groups, std::uint32_t group_count,
                             std::size_t run) {
  std::vector<Type> types;
  for (const ColumnBuffer& column : input.columns) types.push_back(column.type());
  const auto& function = Find<AggregateFunction>(name, types);
  const auto total = function.create(types);
  const auto partial = function.create(types);
  total->Resize(group_count);
  std::vector<std::uint32_t> backwards(group_count);
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  for (std::size_t begin = 0; begin < input.size; begin += run) {
    const std::size_t size = std::min(run, input.size - begin);
    std::vector<Vector> columns;
    for (const ColumnBuffer& column : input.columns) columns.push_back(column.view().From(begin));
    std::vector<std::uint32_t> local(groups.empty() ? 0 : size);
    for (std::size_t i = 0; i < local.size(); ++i) local[i] = backwards[groups[begin + i]];
    partial->Resize(0);
    partial->Resize(group_count);
    partial->Update({size, columns}, groups.empty() ? nullptr : local.data());
    total->Merge(*partial, backwards);
  }
  ColumnBuffer out(function.result);
  total->Finish(out);
  std::vector<Value> results(group_count);
  for (std::size_t i = 0; i < group_count; ++i) results[i] = out.view().ValueAt(i);
  return results;
}

// The result as text, which must not depend on how the rows are split.
std::string AggregateText(std::string_view name, const std::vector<Type>& types,
                          const std::vector<std::vector<Value>>& rows) {
  Rows input(types);
  for (const auto& row : rows) input.AppendRow(row);
  const auto result = [&](std::size_t run) {
    try {
      return to_string(Aggregate(name, input, {}, 1, run)[0]);
    } catch (const Failure& failure) {
      return ErrorText(failure);
    }
  };
  EXPECT_EQ(result(1), result(kBatchRows)) << name;
  return result(2);
}

TEST(Functions, AggregatesAtTheEdges) {
  using enum Type;
  const Value none;
  EXPECT_EQ(AggregateText("count", {}, {{}, {}, {}}), "3");
  EXPECT_EQ(AggregateText("count", {text}, {}), "0");
  EXPECT_EQ(AggregateText("sum", {int64}, {{none}}), "NULL");
  EXPECT_EQ(AggregateText("sum", {int64}, {{kLargest}, {kLargest}, {-kLargest}}),
            "9223372036854775807");
  EXPECT_EQ(AggregateText("sum", {int64}, {{kLargest}, {1}}), "error out_of_range");
  EXPECT_EQ(AggregateText("stddev", {float64}, {{1e12 + 1}, {1e12 + 2}, {1e12 + 3}}), "1");
  EXPECT_EQ(AggregateText("stddev", {float64}, {{1.0}}), "NULL");
  EXPECT_EQ(AggregateText("var_pop", {float64}, {{1.0}, {3.0}}), "1");
  EXPECT_EQ(AggregateText("median", {float64}, {{kNaN}, {1.0}, {none}, {4.0}, {2.0}}), "3");
  EXPECT_EQ(AggregateText("bool_and", {boolean}, {{true}, {none}, {false}}), "false");
  EXPECT_EQ(AggregateText("max", {text},
                          {{"a long text, the first"}, {none}, {"z, a still longer text"}, {"b"}}),
            "z, a still longer text");
  EXPECT_EQ(
      AggregateText("string_agg", {text, text}, {{none, "!"}, {"", "?"}, {"a", ","}, {"b", none}}),
      ",ab");
  EXPECT_EQ(AggregateText("string_agg", {text, text}, {{none, ","}}), "NULL");
  EXPECT_EQ(AggregateText("arg_min", {text, int32, text},
                          {{"a", 0, none}, {"b", 1, "y"}, {"c", 1, "x"}, {"d", 1, "x"}}),
            "c");
  EXPECT_EQ(AggregateText("arg_max", {text, float64}, {{"a", 1.0}, {none, kNaN}, {"c", none}}),
            "NULL");
  EXPECT_EQ(AggregateText("$first", {int32}, {{none}, {1}}), "NULL");
  EXPECT_EQ(AggregateText("$only", {int32}, {{5}}), "5");
  EXPECT_EQ(AggregateText("$only", {int32}, {{none}, {1}}), "error cardinality");
}

// Nothing for no values.
std::map<std::string_view, double> ModelAggregates(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - sum / count, 2);
  return {{"count", count},
          {"sum", sum},
          {"avg", sum / count},
          {"min", values.front()},
          {"max", values.back()},
          {"var_pop", squares / count},
          {"median", (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2}};
}

template <typename T>
void CheckAggregates(Random& random, std::uint32_t group_count, bool with_nulls) {
  const auto cells = RandomCells<T>(random, 1003, std::same_as<T, std::int32_t>);
  const auto nulls = RandomMask(random, cells.size());
  const Vector column = {cells.data(), with_nulls ? nulls.data() : nullptr, kTypeOf<T>};
  Rows input(std::vector{kTypeOf<T>});
  input.Append(Batch{cells.size(), {&column, 1}});
  std::vector<std::uint32_t> groups(cells.size());
  std::vector<std::vector<double>> members(group_count);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    groups[row] = random() % group_count;
    if (!column.is_null(row)) members[groups[row]].push_back(static_cast<double>(cells[row]));
  }
  if (group_count == 1) groups.clear();
  std::vector<std::map<std::string_view, double>> models(group_count);
  std::ranges::transform(members, models.begin(), ModelAggregates);
  std::vector<std::string_view> names = {"count", "sum", "avg", "min", "max"};
  if (std::same_as<T, double>) names.insert(names.end(), {"var_pop", "median"});
  for (const std::string_view name : names) {
    for (const std::size_t run : {37, 300, 4096}) {
      const auto results = Aggregate(name, input, groups, group_count, run);
      for (std::size_t group = 0; group < group_count; ++group) {
        ASSERT_EQ(results[group].is_null(), members[group].empty() && name != "count") << name;
        ASSERT_NEAR(results[group].template as<std::optional<double>>().value_or(0),
                    models[group][name], 1e-9)
            << name;
      }
    }
  }
}

TEST_P(FunctionsOnTarget, AggregatesAgreeWithAModelHoweverTheyAreSplit) {
  for (const std::uint32_t groups : {1, 8, 300}) {
    for (const bool with_nulls : {false, true}) {
      CheckAggregates<std::int32_t>(random_, groups, with_nulls);
      CheckAggregates<Bigint>(random_, groups, with_nulls);
      CheckAggregates<float>(random_, groups, with_nulls);
      CheckAggregates<double>(random_, groups, with_nulls);
    }
  }
}

TEST_P(FunctionsOnTarget, FloatAggregatesKeepTheirBits) {
  const auto aggregate = [](std::string_view name, const std::vector<double>& cells, bool flags) {
    const Vector column = {cells.data(), flags ? BoolVector(false).cells<Bool>() : nullptr,
                           Type::float64};
    Rows input(std::vector{Type::float64});
    input.Append(Batch{cells.size(), {&column, 1}});
    return Aggregate(name, input, {}, 1, kBatchRows)[0].as<double>();
  };
  auto cells = RandomCells<double>(random_, 1003);
  EXPECT_TRUE(std::isnan(aggregate("max", cells, false)));
  EXPECT_EQ(aggregate("min", cells, false), -kInfinity);
  cells.assign(100, 0.0);
  cells[0] = 1;
  cells[1] = -0.0;
  EXPECT_TRUE(std::signbit(aggregate("min", cells, false)));

  cells = RandomCells<double>(random_, 1003, false);
  const double sum = aggregate("sum", cells, false);
  EXPECT_EQ(aggregate("sum", cells, true), sum);
  ForceSimdTarget(SimdTargets().back());
  EXPECT_EQ(aggregate("sum", cells, false), sum);
}

}  // namespace
}  // namespace entable::internal::functions_test
