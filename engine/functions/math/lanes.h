// What the elementary functions are written with. Each is a template over a type D of DOUBLEs: a
// plain double here, and a program::Term when it becomes part of a loop.
//
// They use only operations that IEEE 754 defines exactly, never fused, and no branch or table. So
// they give the same bits for either D, on any CPU and with any compiler.
#ifndef ENTABLE_ENGINE_FUNCTIONS_MATH_LANES_H_
#define ENTABLE_ENGINE_FUNCTIONS_MATH_LANES_H_

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace entable::internal::math {

inline constexpr double kInfinite = std::numeric_limits<double>::infinity();
inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
// Adding this rounds a number below 2^51 to a whole one, and leaves that in the lowest bits.
inline constexpr double kRounder = 0x1.8p52;

inline std::uint64_t BitsOf(double x) { return std::bit_cast<std::uint64_t>(x); }
inline double Like(double /*other*/, double constant) { return constant; }
inline bool And(bool a, bool b) { return a && b; }
inline bool Or(bool a, bool b) { return a || b; }
inline bool Not(bool a) { return !a; }
inline double Select(bool condition, double yes, double no) { return condition ? yes : no; }
// These two give `b` unless the comparison holds.
inline double Min(double a, double b) { return a < b ? a : b; }
inline double Max(double a, double b) { return a > b ? a : b; }
inline double Sqrt(double x) { return std::sqrt(x); }
inline double Floor(double x) { return std::floor(x); }
inline double KeepBits(double x, std::uint64_t kept) {
  return std::bit_cast<double>(BitsOf(x) & kept);
}
inline double Xor(double a, double b) { return std::bit_cast<double>(BitsOf(a) ^ BitsOf(b)); }
inline double ShiftLeft(double x, int bits) { return std::bit_cast<double>(BitsOf(x) << bits); }
inline double ShiftRight(double x, int bits) { return std::bit_cast<double>(BitsOf(x) >> bits); }

template <typename D>
D Magnitude(D x) {
  return KeepBits(x, ~kSignBit);
}

// Negates `x` if the sign bit of `sign` is set.
template <typename D>
D FlipSign(D x, D sign) {
  return Xor(x, KeepBits(sign, kSignBit));
}

// Keeps a NaN.
template <typename D>
D Limit(D x, double most) {
  return Min(Like(x, most), Max(Like(x, -most), x));
}

template <typename D>
auto IsPositiveAndFinite(D x) {
  return x * 0.5 < x;
}

// For a number below 2^51.
template <typename D>
D Nearest(D x) {
  return (x + kRounder) - kRounder;
}

// For a whole number from -1022 to 1023.
template <typename D>
D PowerOfTwo(D exponent) {
  return ShiftLeft(exponent + (kRounder + 1023), 52);
}

// Of a positive normal number.
template <typename D>
D ExponentOf(D x) {
  return Xor(ShiftRight(x, 52), Like(x, 0x1p52)) - (0x1p52 + 1023);
}

// The first terms of a Taylor series, lowest first.
template <std::size_t kTerms, typename Coefficient>
constexpr std::array<double, kTerms> Series(Coefficient coefficient) {
  std::array<double, kTerms> series{};
  for (std::size_t i = 0; i < kTerms; ++i) series[i] = coefficient(static_cast<int>(i));
  return series;
}

constexpr double Factorial(int n) { return n < 2 ? 1 : n * Factorial(n - 1); }
constexpr double Alternating(int n) { return n % 2 == 0 ? 1 : -1; }

// Nearly the best polynomial of kTerms for |x| <= reach: each further term of the series is traded
// for the lower ones of the Chebyshev polynomial that ends in it.
template <std::size_t kTerms, std::size_t kGiven>
constexpr std::array<double, kTerms> Economized(std::array<double, kGiven> series, double reach) {
  for (std::size_t n = kGiven - 1; n >= kTerms; --n) {
    double term = series[n];
    for (std::size_t k = 1; 2 * k <= n; ++k) {
      term *= -reach * reach * static_cast<double>((n - 2 * k + 2) * (n - 2 * k + 1)) /
              static_cast<double>(4 * k * (n - k));
      series[n - 2 * k] -= term;
    }
  }
  return Series<kTerms>([&](int n) { return series[n]; });
}

// Estrin's scheme, in which few operations wait for each other.
template <typename D, std::size_t kTerms>
D Polynomial(D x, const std::array<double, kTerms>& series) {
  std::array<D, kTerms> sums{};
  for (std::size_t i = 0; i < kTerms; ++i) sums[i] = Like(x, series[i]);
#pragma GCC unroll 4
  for (std::size_t step = 1; step < kTerms; step *= 2) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i + step < kTerms; i += 2 * step)
      sums[i] = sums[i] + sums[i + step] * x;
    x = x * x;
  }
  return sums[0];
}

// The double-double number high + low, where `low` is much the smaller.
template <typename D>
struct Pair {
  D high;
  D low;

  D Rounded() const { return high + low; }
  Pair operator-() const { return {-high, -low}; }
};

template <typename D>
Pair<D> PairLike(D other, Pair<double> constant) {
  return {Like(other, constant.high), Like(other, constant.low)};
}

template <typename Mask, typename D>
Pair<D> SelectPair(Mask condition, Pair<D> yes, Pair<D> no) {
  return {Select(condition, yes.high, no.high), Select(condition, yes.low, no.low)};
}

// Exact, if the first is 0 or has the greater magnitude.
template <typename D>
Pair<D> FastTwoSum(D larger, D smaller) {
  const D sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

// Exact.
template <typename D>
Pair<D> TwoSum(D a, D b) {
  const D sum = a + b;
  const D of_b = sum - a;
  return {sum, (a - (sum - of_b)) + (b - of_b)};
}

// The upper 26 bits of the significand.
template <typename D>
D UpperHalf(D x) {
  return KeepBits(x, ~std::uint64_t{0} << 27);
}

// Dekker's product, good to about 75 bits.
template <typename D>
Pair<D> TwoProduct(D a, D b) {
  const D product = a * b;
  const D a_upper = UpperHalf(a);
  const D b_upper = UpperHalf(b);
  return {product, (a_upper * b_upper - product) + (a_upper * (b - b_upper) + (a - a_upper) * b)};
}

// As for FastTwoSum.
template <typename D>
Pair<D> AddPairs(Pair<D> larger, Pair<D> smaller) {
  const Pair<D> sum = FastTwoSum(larger.high, smaller.high);
  return {sum.high, sum.low + (larger.low + smaller.low)};
}

template <typename D>
Pair<D> Normalized(Pair<D> x) {
  return FastTwoSum(x.high, x.low);
}

// These two take normalized pairs.
template <typename D>
Pair<D> MultiplyPairs(Pair<D> a, Pair<D> b) {
  const Pair<D> product = TwoProduct(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

template <typename D>
Pair<D> DividePairs(Pair<D> a, Pair<D> b) {
  const D inverse = Like(b.high, 1) / b.high;
  const D quotient = a.high * inverse;
  const Pair<D> back = TwoProduct(quotient, b.high);
  return {quotient, (((a.high - back.high) - back.low) + (a.low - quotient * b.low)) * inverse};
}

// Each function has a form for either. That for FLOAT takes a FLOAT that has been widened, and its
// result is within 1 ulp once it has been narrowed again.
enum class Precision : std::uint8_t { kFloat, kDouble };

}  // namespace entable::internal::math

#endif  // ENTABLE_ENGINE_FUNCTIONS_MATH_LANES_H_
