// Kernels against one-row reference code, on every SIMD target.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/vector.h"
#include "tests/unit/functions_support.h"

namespace entable::internal::functions_test {
namespace {

constexpr std::array<std::size_t, 7> kCounts = {1, 7, 16, 33, 100, 257, 1029};

// Tells -0 from 0, but not one NaN from another.
template <typename T>
bool Identical(T a, T b) {
  return a != a ? b != b : a == b && std::signbit(a) == std::signbit(b);
}

class KernelsOnTarget : public OnEachTarget {
 protected:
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
};

INSTANTIATE_TEST_SUITE_P(Simd, KernelsOnTarget, testing::ValuesIn(SimdTargets()),
                         OnEachTarget::Name);

TEST_P(KernelsOnTarget, NumbersShareOneOrder) {
  CheckOrder<std::int32_t>();
  CheckOrder<Bigint>();
  CheckOrder<float>();
  CheckOrder<double>();
}

TEST_P(KernelsOnTarget, FloatArithmetic) {
  CheckFloatArithmetic<float>();
  CheckFloatArithmetic<double>();
}

TEST_P(KernelsOnTarget, IntegerArithmeticIsExactOrFails) {
  const auto fit = [](__int128_t exact) {
    return exact < kSmallest || exact > kLargest ? std::nullopt
                                                 : std::optional(static_cast<Bigint>(exact));
  };
  Check<Bigint>("+", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a + b); });
  Check<Bigint>("-", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a - b); });
  Check<Bigint>("*", 2, [&](__int128_t a, Bigint b, Bigint) { return fit(a * b); });
  Check<Bigint>("-", 1, [&](__int128_t a, Bigint, Bigint) { return fit(-a); });
}

TEST_P(KernelsOnTarget, NumericCasts) {
  CheckCast<std::int32_t, Bigint>();
  CheckCast<std::int32_t, float>();
  CheckCast<std::int32_t, double>();
  CheckCast<Bigint, std::int32_t>();
  CheckCast<float, double>();
  CheckCast<float, std::int32_t>();
  CheckCast<double, float>();
  CheckCast<double, Bigint>();
}

TEST_P(KernelsOnTarget, Masks) {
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

TEST_P(KernelsOnTarget, BlendsEveryWidth) {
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

}  // namespace
}  // namespace entable::internal::functions_test
