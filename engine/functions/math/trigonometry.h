// The circular functions and their inverses, within 1 ulp for any argument. See lanes.h for D and
// Precision.
//
// Sin, Cos and Tan are for angles up to MostQuickAngle. A larger one needs a table, so a loop
// leaves it to the evaluator, which calls the functions at the end of this file.
#ifndef ENTABLE_ENGINE_FUNCTIONS_MATH_TRIGONOMETRY_H_
#define ENTABLE_ENGINE_FUNCTIONS_MATH_TRIGONOMETRY_H_

#include <numbers>

#include "engine/functions/math/lanes.h"

namespace entable::internal::math {

inline constexpr Pair<double> kHalfPi = {std::numbers::pi / 2, 0x1.1a62633145c07p-54};

constexpr double MostQuickAngle(Precision precision) {
  return precision == Precision::kFloat ? 0x1p22 : 0x1p27;
}

// sin(x - turns * pi) to 30 bits, if that angle is at most a right one. `turns` is a multiple of
// 1/2, and its product with the 30 upper bits of pi is exact.
template <typename D>
D RoughSine(D x, D turns) {
  static constexpr auto kSeries =
      Series<7>([](int n) { return Alternating(n) / Factorial(2 * n + 1); });
  const D r = (x - turns * 0x1.921fb54p+1) - turns * 0x1.10b4611a62633p-29;
  return r * Polynomial(r * r, kSeries);
}

// quadrants * pi/2 + rest, where the rest is at most pi/4.
template <typename D>
struct ReducedAngle {
  D quadrants;
  Pair<D> rest;
};

// Cody and Waite's method: pi/2 is taken in parts of 26 bits, whose products are exact.
template <typename D>
ReducedAngle<D> ReduceAngle(D x) {
  const D k = Nearest(x * (2 * std::numbers::inv_pi));
  const D exact = (x - k * 0x1.921fb5p+0) - k * 0x1.110b46p-26;
  const Pair<D> third = TwoSum(exact, k * -0x1.1a6262p-54);
  const Pair<D> fourth = TwoSum(third.high, k * -0x1.3145cp-78);
  return {k, {fourth.high, (third.low + fourth.low) - k * 0x1.b839a252049c1p-104}};
}

// Payne and Hanek's method, for a finite angle above 1.
ReducedAngle<double> ReduceLargeAngle(double x);

// These two take at most pi/4.
template <typename D>
Pair<D> FineSine(Pair<D> r) {
  static constexpr auto kSeries =
      Series<7>([](int n) { return Alternating(n) / Factorial(2 * n + 5); });
  const D square = r.high * r.high;
  const D cube = square * r.high;
  const Pair<D> sum = FastTwoSum(r.high, cube * (-1.0 / 6));
  return {sum.high,
          sum.low + (cube * square * Polynomial(square, kSeries) + (r.low - r.low * square * 0.5))};
}

template <typename D>
Pair<D> FineCosine(Pair<D> r) {
  static constexpr auto kSeries =
      Series<8>([](int n) { return Alternating(n) / Factorial(2 * n + 4); });
  const auto [square, rest] = TwoProduct(r.high, r.high);
  const Pair<D> sum = FastTwoSum(Like(square, 1), square * -0.5);
  return {sum.high, (sum.low - (rest * 0.5 + r.high * r.low)) +
                        square * square * Polynomial(square, kSeries)};
}

template <typename D>
auto IsOdd(D whole) {
  return Not(Nearest(whole * 0.5) == whole * 0.5);
}

template <typename D>
D SinOfReduced(ReducedAngle<D> x) {
  const D value =
      Select(IsOdd(x.quadrants), FineCosine(x.rest).Rounded(), FineSine(x.rest).Rounded());
  return FlipSign(value, ShiftLeft(x.quadrants + kRounder, 62));
}

template <typename D>
D CosOfReduced(ReducedAngle<D> x) {
  return SinOfReduced<D>({x.quadrants + 1, x.rest});
}

template <typename D>
D TanOfReduced(ReducedAngle<D> x) {
  const Pair<D> sine = Normalized(FineSine(x.rest));
  const Pair<D> cosine = Normalized(FineCosine(x.rest));
  const auto is_odd = IsOdd(x.quadrants);
  return DividePairs(SelectPair(is_odd, -cosine, sine), SelectPair(is_odd, sine, cosine)).Rounded();
}

template <Precision kPrecision, typename D>
D Sin(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D rounded = x * std::numbers::inv_pi + kRounder;
    return Xor(RoughSine(x, rounded - kRounder), ShiftLeft(rounded, 63));
  } else {
    return Select(x == 0, x, SinOfReduced(ReduceAngle(x)));
  }
}

template <Precision kPrecision, typename D>
D Cos(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    const D rounded = (x * std::numbers::inv_pi + 0.5) + kRounder;
    return Xor(RoughSine(x, (rounded - kRounder) - 0.5), ShiftLeft(rounded, 63));
  } else {
    return CosOfReduced(ReduceAngle(x));
  }
}

template <Precision kPrecision, typename D>
D Tan(D x) {
  if constexpr (kPrecision == Precision::kFloat) {
    return Sin<kPrecision>(x) / Cos<kPrecision>(x);
  } else {
    return Select(x == 0, x, TanOfReduced(ReduceAngle(x)));
  }
}

// atan(a / b), for 0 <= a <= b and b far from 0 and infinity. It is atan c + atan u, where
// u = (a - c b) / (b + c a), and c is the one of 0, 1/2 and 1 that keeps u below 1/4.
template <Precision kPrecision, typename D>
Pair<D> AngleInOctant(D a, D b) {
  constexpr Pair<double> kAtanOfHalf = {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56};
  constexpr std::size_t kTerms = kPrecision == Precision::kFloat ? 6 : 13;
  static constexpr auto kSeries =
      Series<kTerms>([](int n) { return -Alternating(n) / (2 * n + 3); });
  const auto is_low = a < b * 0.24;
  const auto is_high = a > b * 0.72;
  const auto choose = [&](double middle, double high) {
    return Select(is_low, 0.0, Select(is_high, high, middle));
  };
  const auto tail = [](D u) { return u * (u * u) * Polynomial(u * u, kSeries); };
  const D c = choose(0.5, 1);
  const D base = choose(kAtanOfHalf.high, kHalfPi.high / 2);
  if constexpr (kPrecision == Precision::kFloat) {
    const D u = (a - c * b) / (b + c * a);
    return {base + u, tail(u)};
  } else {
    const Pair<D> u = DividePairs(TwoSum(a, -(c * b)), FastTwoSum(b, c * a));
    return AddPairs<D>({base, choose(kAtanOfHalf.low, kHalfPi.low / 2)},
                       {u.high, u.low + tail(u.high)});
  }
}

// The angle of the point (x, |y|). Neither is NaN.
template <Precision kPrecision, typename D>
Pair<D> AngleOfPoint(D y, D x) {
  const auto is_steep = Magnitude(y) > Magnitude(x);
  const D lesser = Magnitude(Select(is_steep, x, y));
  const D greater = Magnitude(Select(is_steep, y, x));
  const auto is_far = greater == kInfinite;
  const D a = Select(is_far, Select(lesser == kInfinite, 1.0, 0.0), lesser);
  const D b = Select(Or(is_far, greater == 0), 1.0, greater);
  const auto is_left = FlipSign(Like(x, 1), x) < 0;
  const D right_angles = Select(is_steep, 1.0, Select(is_left, 2.0, 0.0));
  const D sign = FlipSign(Select(is_steep, -1.0, 1.0), x);
  if constexpr (kPrecision == Precision::kFloat) {
    const Pair<D> angle = AngleInOctant<kPrecision>(a, b);
    return {right_angles * kHalfPi.high, angle.Rounded() * sign};
  } else {
    const D scale = Select(b > 0x1p400, 0x1p-700, Select(b < 0x1p-400, 0x1p700, 1.0));
    const Pair<D> angle = SelectPair(a * 0x1p60 < b, Pair<D>{a / b, Like(x, 0)},
                                     AngleInOctant<kPrecision>(a * scale, b * scale));
    return AddPairs<D>({right_angles * kHalfPi.high, right_angles * kHalfPi.low},
                       {angle.high * sign, angle.low * sign});
  }
}

template <Precision kPrecision, typename D>
D Atan2(D y, D x) {
  const D angle = FlipSign(AngleOfPoint<kPrecision>(y, x).Rounded(), y);
  return Select(And(x == x, y == y), angle, kNotANumber);
}

template <Precision kPrecision, typename D>
D Atan(D x) {
  return Atan2<kPrecision>(x, Like(x, 1));
}

// The square root of 1 - x^2.
template <Precision kPrecision, typename D>
Pair<D> OtherSide(D x) {
  const D one = Like(x, 1);
  if constexpr (kPrecision == Precision::kFloat) {
    return {Sqrt(one - x * x), Like(x, 0)};
  } else {
    const Pair<D> square = MultiplyPairs(FastTwoSum(one, -x), FastTwoSum(one, x));
    const D root = Sqrt(square.high);
    const Pair<D> back = TwoProduct(root, root);
    const D missing = ((square.high - back.high) - back.low) + square.low;
    return {root, Select(root == 0, 0.0, missing / (root * 2))};
  }
}

// On the unit circle, these two correct the angle for the low part of the other side.
template <Precision kPrecision, typename D>
D Asin(D x) {
  const Pair<D> side = OtherSide<kPrecision>(x);
  const Pair<D> angle = AngleOfPoint<kPrecision>(x, side.high);
  const D sum = angle.high + (angle.low - Magnitude(x) * side.low);
  return Select(Magnitude(x) <= 1, FlipSign(sum, x), kNotANumber);
}

template <Precision kPrecision, typename D>
D Acos(D x) {
  const Pair<D> side = OtherSide<kPrecision>(x);
  const Pair<D> angle = AngleOfPoint<kPrecision>(side.high, x);
  return Select(Magnitude(x) <= 1, angle.high + (angle.low + x * side.low), kNotANumber);
}

template <Precision, typename D>
D Degrees(D x) {
  return x / (std::numbers::pi / 180);
}

template <Precision, typename D>
D Radians(D x) {
  return x * (std::numbers::pi / 180);
}

template <Precision kPrecision>
bool IsLargeAngle(double x) {
  return Magnitude(x) > MostQuickAngle(kPrecision) && Magnitude(x) < kInfinite;
}

template <Precision kPrecision>
double SinOfAny(double x) {
  return IsLargeAngle<kPrecision>(x) ? SinOfReduced(ReduceLargeAngle(x)) : Sin<kPrecision>(x);
}

template <Precision kPrecision>
double CosOfAny(double x) {
  return IsLargeAngle<kPrecision>(x) ? CosOfReduced(ReduceLargeAngle(x)) : Cos<kPrecision>(x);
}

template <Precision kPrecision>
double TanOfAny(double x) {
  return IsLargeAngle<kPrecision>(x) ? TanOfReduced(ReduceLargeAngle(x)) : Tan<kPrecision>(x);
}

}  // namespace entable::internal::math

#endif  // ENTABLE_ENGINE_FUNCTIONS_MATH_TRIGONOMETRY_H_
