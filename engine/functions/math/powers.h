// Exponentials, logarithms, powers, roots and the hyperbolic functions, within 1 ulp for any
// argument. See lanes.h for D and Precision.
#ifndef ENTABLE_ENGINE_FUNCTIONS_MATH_POWERS_H_
#define ENTABLE_ENGINE_FUNCTIONS_MATH_POWERS_H_

#include <initializer_list>
#include <numbers>

#include "engine/functions/math/lanes.h"

namespace entable::internal::math {

// Its upper part has 40 bits, so that a product with an exponent is exact.
inline constexpr Pair<double> kLn2 = {0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41};
inline constexpr Pair<double> kLog2OfE = {std::numbers::log2e, 0x1.777d0ffda0d24p-56};
inline constexpr Pair<double> kLog10OfE = {std::numbers::log10e, 0x1.95355baaafad3p-57};
// Beyond this, e to the power is 0 or infinite.
inline constexpr double kMostExponent = 1000;

// significand * 2^exponent
template <typename Significand, typename D>
struct Scaled {
  Significand significand;
  D exponent;
};

// In two steps, so that the result may be subnormal or infinite.
template <typename D>
D Scale(D x, D exponent) {
  const D half = Nearest(exponent * 0.5);
  return x * PowerOfTwo(half) * PowerOfTwo(exponent - half);
}

// 2^x to 28 bits, for x up to kMostExponent.
template <typename D>
D RoughExp2(D x) {
  static constexpr auto kSeries = Economized<7>(Series<11>([](int n) {
                                                  double power = 1;
                                                  for (int i = 0; i < n; ++i)
                                                    power *= std::numbers::ln2;
                                                  return power / Factorial(n);
                                                }),
                                                0.5);
  const D biased = x + (kRounder + 1023);
  return Polynomial(x - (biased - (kRounder + 1023)), kSeries) * ShiftLeft(biased, 52);
}

// e^x to 58 bits, for x up to kMostExponent.
template <typename D>
Scaled<Pair<D>, D> FineExp(Pair<D> x) {
  static constexpr auto kSeries =
      Economized<10>(Series<14>([](int n) { return 1 / Factorial(n + 3); }), 0.347);
  const D whole = Nearest(x.high * std::numbers::log2e);
  const auto [r, rest] = TwoSum(x.high - whole * kLn2.high, x.low - whole * kLn2.low);
  const D square = r * r;
  const Pair<D> linear = FastTwoSum(Like(r, 1), r);
  const Pair<D> sum = FastTwoSum(linear.high, square * 0.5);
  const D small = square * r * Polynomial(r, kSeries) + rest * sum.high;
  return {{sum.high, (sum.low + linear.low) + small}, whole};
}

template <Precision kPrecision, typename D>
D Exp(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    return RoughExp2(Limit(x * std::numbers::log2e, kMostExponent));
  } else {
    const auto power = FineExp<D>({Limit(x, kMostExponent), Like(x, 0)});
    return Scale(power.significand.Rounded(), power.exponent);
  }
}

// Of a positive finite number, with a significand between the square roots of 1/2 and 2.
template <Precision kPrecision, typename D>
Scaled<D, D> Decompose(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D exponent = ExponentOf(x * std::numbers::sqrt2);
    return {x * PowerOfTwo(-exponent), exponent};
  } else {
    const auto is_small = x < 0.5;
    const auto [significand, exponent] =
        Decompose<Precision::kFloat>(x * Select(is_small, 0x1p64, 0x1p-64));
    return {significand, exponent + Select(is_small, -64.0, 64.0)};
  }
}

// These two use ln m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1).
// The logarithm to base 2, to 38 bits.
template <typename D>
D RoughLog2(Scaled<D, D> x) {
  static constexpr auto kSeries =
      Series<7>([](int n) { return 2 * std::numbers::log2e / (2 * n + 1); });
  const D s = (x.significand - 1) / (x.significand + 1);
  return s * Polynomial(s * s, kSeries) + x.exponent;
}

// The natural logarithm, to 57 bits; or to the 67 that a power needs.
template <bool kForPower, typename D>
Pair<D> FineLog(D x) {
  static constexpr auto kSeries = Series<10>([](int n) { return 2.0 / (2 * n + 7); });
  constexpr Pair<double> kTwoThirds = {2.0 / 3, 0x1.5555555555555p-55};
  constexpr Pair<double> kTwoFifths = {2.0 / 5, -0x1.999999999999ap-56};
  const auto [m, exponent] = Decompose<Precision::kDouble>(x);
  const Pair<D> s = DividePairs<D>({m - 1, Like(x, 0)}, FastTwoSum(Like(x, 1), m));
  const D square = s.high * s.high;
  const D tail = square * Polynomial(square, kSeries);
  Pair<D> of_m = {s.high * 2, s.low * 2};
  if constexpr (kForPower) {
    const Pair<D> s2 = MultiplyPairs(s, s);
    const Pair<D> fifth = FastTwoSum(Like(x, kTwoFifths.high), tail + kTwoFifths.low);
    const Pair<D> third = AddPairs(PairLike(x, kTwoThirds), MultiplyPairs(s2, fifth));
    of_m = AddPairs(of_m, MultiplyPairs(MultiplyPairs(s2, s), third));
  } else {
    of_m.low = of_m.low + s.high * square * (square * (tail + kTwoFifths.high) + kTwoThirds.high);
  }
  return Normalized(AddPairs<D>({exponent * kLn2.high, exponent * kLn2.low}, of_m));
}

// `usual` is the logarithm of `x` if that is positive and finite.
template <typename D>
D LogOfAny(D x, D usual) {
  const D other = Select(x > 0, x, Select(x == 0, -kInfinite, kNotANumber));
  return Select(IsPositiveAndFinite(x), usual, other);
}

// `of_e` is the logarithm of e to the base that is wanted.
template <Precision kPrecision, typename D>
D LogToBase(D x, Pair<double> of_e) {
  if constexpr (kPrecision == Precision::kFloat) {
    return LogOfAny(x, RoughLog2(Decompose<kPrecision>(x)) * (of_e.high / std::numbers::log2e));
  } else {
    const Pair<D> natural = FineLog<false>(x);
    return LogOfAny(
        x, of_e.high == 1 ? natural.high : MultiplyPairs(natural, PairLike(x, of_e)).Rounded());
  }
}

template <Precision kPrecision, typename D>
D Ln(D x) {
  return LogToBase<kPrecision>(x, {1, 0});
}

template <Precision kPrecision, typename D>
D Log2(D x) {
  return LogToBase<kPrecision>(x, kLog2OfE);
}

template <Precision kPrecision, typename D>
D Log10(D x) {
  return LogToBase<kPrecision>(x, kLog10OfE);
}

// The quotient is rounded once, so a whole power of the base gives a whole number.
template <typename D>
D LogToAnyBase(D base, D x) {
  const Pair<D> of_x = FineLog<true>(x);
  const Pair<D> of_base = FineLog<true>(base);
  const D rough = LogOfAny(x, of_x.high) / LogOfAny(base, of_base.high);
  const auto is_usual = IsPositiveAndFinite(Magnitude(rough));
  return Select(is_usual, DividePairs(of_x, of_base).Rounded(), rough);
}

// For a base that is not negative.
template <Precision kPrecision, typename D>
D PowerOfMagnitude(D base, D y) {
  const auto or_extreme = [&](D log) {
    return Select(IsPositiveAndFinite(base), log, (base - 1) * kInfinite);
  };
  if constexpr (kPrecision == Precision::kFloat) {
    return RoughExp2(Limit(or_extreme(RoughLog2(Decompose<kPrecision>(base))) * y, kMostExponent));
  } else {
    const Pair<D> log = FineLog<true>(base);
    const Pair<D> product = TwoProduct(or_extreme(log.high), y);
    const D low = Select(Magnitude(product.high) < kMostExponent, product.low + log.low * y, 0.0);
    const auto power = FineExp<D>({Limit(product.high, kMostExponent), low});
    return Scale(power.significand.Rounded(), power.exponent);
  }
}

// The special cases are those of C. In a loop, a constant `y` of 2 leaves only the product.
template <Precision kPrecision, typename D>
D Pow(D x, D y) {
  const D base = Magnitude(x);
  const D general = PowerOfMagnitude<kPrecision>(base, y);
  const D half = Magnitude(y) * 0.5;
  const D sign = Select(half - Floor(half) == 0.5, FlipSign(Like(x, 1), x), 1.0);
  const D factor = Select(And(Not(Floor(y) == y), x < x * 0.5), kNotANumber, sign);
  return Select(y == 2, x * x, Select(Or(base == 1, y == 0), 1.0, general) * factor);
}

template <Precision kPrecision, typename D>
D Cbrt(D x) {
  const D magnitude = Magnitude(x);
  const auto [m, exponent] = Decompose<kPrecision>(magnitude);
  const D third = Nearest(exponent * (1.0 / 3));
  const D left = exponent - third * 3;
  D root = RoughExp2(RoughLog2<D>({m, left}) * (1.0 / 3));
  if constexpr (kPrecision == Precision::kDouble) {
    // Two steps of Newton's method, of which the second must be exact.
    root = root - (root - m * PowerOfTwo(left) / (root * root)) * (1.0 / 3);
    const Pair<D> square = TwoProduct(root, root);
    const Pair<D> cube = MultiplyPairs<D>(square, {root, Like(x, 0)});
    root = root - ((cube.high - m * PowerOfTwo(left)) + cube.low) / (square.high * 3);
  }
  return Select(IsPositiveAndFinite(magnitude), FlipSign(root * PowerOfTwo(third), x), x);
}

// e^|x| and e^-|x|, both divided by 2^exponent.
template <typename D>
struct Exponentials {
  explicit Exponentials(D x) : Exponentials(FineExp<D>({Limit(Magnitude(x), 750), Like(x, 0)})) {}
  explicit Exponentials(Scaled<Pair<D>, D> power)
      : exponent(power.exponent),
        rising(Normalized(power.significand)),
        falling(
            DividePairs<D>({PowerOfTwo(Limit(exponent * -2, 200)), Like(exponent, 0)}, rising)) {}

  Pair<D> Sum() const { return Normalized(AddPairs(rising, falling)); }
  Pair<D> Difference() const { return Normalized(AddPairs(rising, -falling)); }

  D exponent;
  Pair<D> rising;
  Pair<D> falling;
};

// e^|x| - 1 to 30 bits.
template <typename D>
D RoughExpm1(D x) {
  static constexpr auto kSeries = Series<8>([](int n) { return 1 / Factorial(n + 1); });
  const D limited = Limit(Magnitude(x), 200);
  const D whole = Nearest(limited * std::numbers::log2e);
  const D r = limited - whole * std::numbers::ln2;
  const D power = PowerOfTwo(whole);
  return r * Polynomial(r, kSeries) * power + (power - 1);
}

template <Precision kPrecision, typename D>
D Sinh(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D less = RoughExpm1(x);
    return FlipSign((less + less / (less + 1)) * 0.5, x);
  } else {
    const Exponentials<D> both(x);
    const D a = Magnitude(x);
    const D large = Scale(both.Difference().high, both.exponent - 1);
    return FlipSign(Select(a < 0x1p-15, a + a * a * a * (1.0 / 6), large), x);
  }
}

template <Precision kPrecision, typename D>
D Cosh(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D power = RoughExpm1(x) + 1;
    return power * 0.5 + Like(x, 0.5) / power;
  } else {
    const Exponentials<D> both(x);
    return Scale(both.Sum().high, both.exponent - 1);
  }
}

template <Precision kPrecision, typename D>
D Tanh(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D less = RoughExpm1(x * 2);
    return FlipSign(less / (less + 2), x);
  } else {
    const Exponentials<D> both(x);
    const D a = Magnitude(x);
    const D large = DividePairs(both.Difference(), both.Sum()).Rounded();
    return FlipSign(Select(a < 0x1p-15, a - a * a * a * (1.0 / 3), large), x);
  }
}

// It is infinite if any number is, even beside a NaN.
template <Precision kPrecision, typename D, typename... More>
D Hypot(D x, More... more) {
  const D squares = ((x * x) + ... + (more * more));
  auto is_infinite = Magnitude(x) == kInfinite;
  ((is_infinite = Or(is_infinite, Magnitude(more) == kInfinite)), ...);
  if constexpr (kPrecision == Precision::kFloat) {
    return Select(is_infinite, kInfinite, Sqrt(squares));
  } else {
    const D exponent = Select(squares < 0x1p-900, 600.0, Select(squares > 0x1p1000, -600.0, 0.0));
    const D scale = PowerOfTwo(exponent);
    Pair<D> sum = TwoProduct(x * scale, x * scale);
    for (const D number : {more...}) {
      const Pair<D> square = TwoProduct(number * scale, number * scale);
      const Pair<D> both = TwoSum(sum.high, square.high);
      sum = {both.high, both.low + (sum.low + square.low)};
    }
    return Select(is_infinite, kInfinite, Sqrt(sum.Rounded()) * PowerOfTwo(-exponent));
  }
}

}  // namespace entable::internal::math

#endif  // ENTABLE_ENGINE_FUNCTIONS_MATH_POWERS_H_
