// The elementary functions against the C library's long double ones, which have 11 bits more.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>
#include <vector>

#include "tests/unit/functions_support.h"

namespace entable::internal::functions_test {
namespace {

using Exact = long double;

struct Elementary {
  std::string_view name;
  std::size_t arguments;
  Exact (*exact)(Exact x, Exact y);
};

template <Exact (*kFunction)(Exact)>
constexpr Elementary OfOneNumber(std::string_view name) {
  return {name, 1, [](Exact x, Exact /*y*/) { return kFunction(x); }};
}

const auto kElementary = std::to_array<Elementary>({
    OfOneNumber<expl>("exp"),
    OfOneNumber<logl>("ln"),
    OfOneNumber<log2l>("log2"),
    OfOneNumber<log10l>("log10"),
    OfOneNumber<cbrtl>("cbrt"),
    OfOneNumber<sinl>("sin"),
    OfOneNumber<cosl>("cos"),
    OfOneNumber<tanl>("tan"),
    OfOneNumber<asinl>("asin"),
    OfOneNumber<acosl>("acos"),
    OfOneNumber<atanl>("atan"),
    OfOneNumber<sinhl>("sinh"),
    OfOneNumber<coshl>("cosh"),
    OfOneNumber<tanhl>("tanh"),
    {"atan2", 2, atan2l},
    {"pow", 2, powl},
    {"hypot", 2, hypotl},
    {"log", 2, [](Exact base, Exact x) { return logl(x) / logl(base); }},
});

template <typename T>
T HardArgument(Random& random) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const double unit = std::ldexp(static_cast<double>(random() >> 11), -52) - 1;
  const auto exponent = static_cast<int>(random() % 50);
  switch (random() % 7) {
    case 0:
      return std::bit_cast<T>(static_cast<Bits>(random()));
    case 1:
      return static_cast<T>(unit * 2);
    case 2:
      return static_cast<T>(unit * (sizeof(T) == 4 ? 110 : 760));
    case 3:
      return static_cast<T>(std::ldexp(unit, 2 * exponent - 60));
    case 4:
      return static_cast<T>(1 + std::ldexp(unit, -exponent));
    case 5:
      return static_cast<T>(static_cast<double>(random() >> (14 + exponent)) * std::numbers::pi /
                            2);
    default:
      return RandomCells<T>(random, 1)[0];
  }
}

template <typename T>
Exact UlpsBetween(T got, Exact exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(got) && std::isnan(exact)) return 0;
  if (got == rounded) return std::signbit(got) == std::signbit(rounded) ? 0 : kInfinity;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return std::isfinite(exact)
             ? std::abs(got - exact) / std::ldexp(1.0L, exponent - Limits::digits + 1)
             : kInfinity;
}

template <typename T>
void ExpectWithinOneUlp(const Elementary& function, std::uint64_t& digest) {
  constexpr std::size_t kRows = 4000;
  Random random(7);
  std::array<std::vector<T>, 2> cells;
  for (std::size_t i = 0; i < 2 * kRows; ++i) cells[i % 2].push_back(HardArgument<T>(random));
  const std::array args = {Vector{cells[0].data(), nullptr, kTypeOf<T>},
                           Vector{cells[1].data(), nullptr, kTypeOf<T>}};
  std::vector<T> out(kRows);
  Find(function.name, std::vector(function.arguments, kTypeOf<T>))
      .kernel({std::span(args).first(function.arguments), kRows, nullptr, out.data()});
  for (std::size_t i = 0; i < kRows; ++i) {
    ASSERT_LT(UlpsBetween(out[i], function.exact(cells[0][i], cells[1][i])), 1)
        << function.name << " of " << sizeof(T) << " bytes: " << std::hexfloat << cells[0][i]
        << ", " << cells[1][i] << " gave " << out[i];
    digest = MixBits(digest + OrderedBits(out[i]));
  }
}

TEST(Mathematics, IsWithinOneUlpAndTheSameEverywhere) {
  if (std::numeric_limits<Exact>::digits < 64) GTEST_SKIP() << "long double is no wider";
  std::uint64_t digest = 0;
  for (const Elementary& function : kElementary) {
    ExpectWithinOneUlp<float>(function, digest);
    ExpectWithinOneUlp<double>(function, digest);
  }
  // A change here changes what saved simulations go on to do.
  EXPECT_EQ(digest, 7769887321916454309U);
}

}  // namespace
}  // namespace entable::internal::functions_test
