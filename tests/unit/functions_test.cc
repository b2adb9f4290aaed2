// Scalar functions at their edges, and their registry.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/vector.h"
#include "tests/unit/functions_support.h"

namespace entable::internal::functions_test {
namespace {

// The result as text.
std::string Evaluate(const ScalarFunction& function, const std::vector<Value>& values,
                     bool constant = false) {
  std::vector<ColumnBuffer> columns;
  std::vector<Vector> args;
  for (const Value& value : values) {
    columns.emplace_back(value.is_null() ? function.parameters[0] : value.type()).Append(value);
    args.push_back(columns.back().view());
    args.back().constant = constant;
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
  std::string result = Evaluate(Find(name, types), values);
  EXPECT_EQ(Evaluate(Find(name, types), values, true), result) << name << " of constants";
  return result;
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

TEST(Functions, SearchesAndComparisonsAgreeWithTheStandardLibrary) {
  Random random(11);
  const auto word = [&](std::size_t most) {
    std::string text(random() % most, 'a');
    for (char& byte : text) byte = "aaaa`b\0"[random() % 7];
    return text;
  };
  const auto says = [](bool truth) { return truth ? "true" : "false"; };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = word(trial % 2 == 0 ? 16 : 150);
    const std::string part = word(7);
    const std::string other = text.substr(0, random() % 20) + word(3);
    ASSERT_EQ(Call("strpos", {text, part}), std::to_string(text.find(part) + 1));
    ASSERT_EQ(Call("=", {text, other}), says(text == other));
    ASSERT_EQ(Call("<", {text, other}), says(text < other));
    ASSERT_EQ(Call("<=", {text, other}), says(text <= other));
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

}  // namespace
}  // namespace entable::internal::functions_test
