#include "engine/exec/program/integers.h"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <optional>
#include <utility>

#include "absl/numeric/int128.h"
#include "engine/functions/math/lanes.h"

namespace entable::internal::program {
namespace {

using math::kRounder;

// Nothing if they do not all fit 64 bits.
std::optional<Interval> Spanning(std::initializer_list<absl::int128> values) {
  const auto [low, high] = std::minmax(values);
  if (low < kAnyBigint.low || high > kAnyBigint.high) return std::nullopt;
  return Interval{static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
}

absl::int128 MostMagnitude(Interval range) {
  return std::max(-absl::int128{range.low}, absl::int128{range.high});
}

Term As(Integer a, Lane lane) { return Convert(a.term, lane); }
Term Never(Integer a) { return a.term.builder->Mask(false); }
Term Bits(Term like, std::int64_t value) {
  return like.builder->Constant(like.lane(), static_cast<std::uint64_t>(value));
}

// Changing lanes costs more than most operations, so what has 64 bits stays there.
Lane CommonLane(Integer a, Integer b) {
  return a.term.lane() == Lane::kI32 && b.term.lane() == Lane::kI32 ? Lane::kI32 : Lane::kI64;
}

Lane LaneOfResult(Integer a, Integer b, std::optional<Interval> result) {
  return result && kAnyInt.Contains(*result) ? CommonLane(a, b) : Lane::kI64;
}

Term WrappingProduct(Integer a, Integer b, Lane lane) {
  if (a.range.low == a.range.high) std::swap(a, b);
  const auto factor = static_cast<std::uint64_t>(b.range.low);
  if (b.range.low == b.range.high && std::has_single_bit(factor) && factor < 1U << 31) {
    return ShiftLeft(As(a, lane), std::countr_zero(factor));
  }
  const bool of_halves = lane == Lane::kI64 && a.range.FitsBits(31) && b.range.FitsBits(31);
  return Binary(of_halves ? Op::kMultiplyHalves : Op::kMultiply, As(a, lane), As(b, lane));
}

// These two are for numbers below 2^51, which the lowest bits of a sum with kRounder hold.
Term SmallToDouble(Term x) {
  return BitCast(x + Bits(x, std::bit_cast<std::int64_t>(kRounder)), Lane::kF64) - kRounder;
}

Term SmallFromDouble(Term x) {
  const Term bits = BitCast(x + kRounder, Lane::kI64);
  return bits - Bits(bits, std::bit_cast<std::int64_t>(kRounder));
}

// `whole` is a kF64.
Integer FromDouble(Term whole, Interval range) {
  if (range.FitsBits(50)) return {SmallFromDouble(whole), range};
  const Term upper = Floor(whole * 0x1p-32);
  return {ShiftLeft(SmallFromDouble(upper), 32) + SmallFromDouble(whole - upper * 0x1p32), range};
}

Term NegateWhere(Term is_negative, Term x) { return Select(is_negative, -x, x); }

Term IsNegative(Integer a) {
  return CompareIntegers(Relation::kLess, a, IntegerConstant(*a.term.builder, 0));
}

struct Division {
  Term quotient;
  Term remainder;
  Term doubtful;
};

// Of 32 bits, by a constant from 2 to 2^31 - 1: Granlund and Montgomery's method.
Division DivideByConstant(Integer a, std::uint32_t divisor) {
  const Term x = As(a, Lane::kI32);
  const int bits = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor)) {
    if (a.range.low >= 0) return {ShiftRight(x, bits), KeepBits(x, divisor - 1), Never(a)};
    const Term biased = x + ShiftRight(ShiftRightSigned(x, 31), 32 - bits);
    return {ShiftRightSigned(biased, bits), x - KeepBits(biased, 0 - divisor), Never(a)};
  }
  const std::uint64_t inverse = (std::uint64_t{1} << (31 + bits)) / divisor + 1;
  const Term upper = Binary(Op::kMultiplyHigh, x, x.builder->Constant(Lane::kI32, inverse)) + x;
  Term quotient = ShiftRightSigned(upper, bits - 1);
  if (a.range.low < 0) quotient = quotient - ShiftRightSigned(x, 31);
  return {quotient, x - quotient * Bits(x, divisor), Never(a)};
}

// Below 2^23, a FLOAT quotient never rounds up to the next whole number.
Division DivideAsFloats(Integer a, Integer b) {
  const Term quotient =
      Convert(IntegerToFloat(a, Lane::kF32) / IntegerToFloat(b, Lane::kF32), Lane::kI32);
  return {quotient, As(a, Lane::kI32) - quotient * As(b, Lane::kI32), Never(a)};
}

// The same goes for a DOUBLE below 2^52.
Division DivideAsDoubles(Integer a, Integer b) {
  const Term quotient =
      Convert(IntegerToFloat(a, Lane::kF64) / IntegerToFloat(b, Lane::kF64), Lane::kI32);
  return {quotient, As(a, Lane::kI32) - quotient * As(b, Lane::kI32), Never(a)};
}

// Multiplies by the inverse, which is exact below 2^50 once a half has been added. A larger
// dividend first loses a slightly low estimate of its quotient.
Division DivideMagnitudes(Integer a, Integer b) {
  constexpr std::int64_t kMostDivisor = std::int64_t{1} << 49;
  Builder& builder = *a.term.builder;
  const std::int64_t least_divisor = std::max<std::int64_t>(b.range.low, 1);
  const Term inverse = builder.Number(Lane::kF64, 1) / IntegerToFloat(b, Lane::kF64);
  Term quotient = builder.Constant(Lane::kI64, 0);
  Term doubtful = Never(a);
  const auto take = [&](Term estimate, std::int64_t most) {
    const Integer part = FromDouble(Floor(estimate), {0, most});
    quotient = quotient.constant() ? part.term : quotient + part.term;
    a.term = As(a, Lane::kI64) - WrappingProduct(part, b, Lane::kI64);
  };
  if (!a.range.FitsBits(50)) {
    doubtful = CompareIntegers(Relation::kLess, IntegerConstant(builder, kMostDivisor), b);
    take(IntegerToFloat(a, Lane::kF64) * (inverse * (1 - 0x1p-50)), a.range.high / least_divisor);
    a.range = {0, std::min(b.range.high, kMostDivisor) + (1 << 15)};
  }
  take((IntegerToFloat(a, Lane::kF64) + 0.5) * inverse, a.range.high / least_divisor);
  return {quotient, a.term, doubtful};
}

Division Divide(Integer a, Integer b) {
  if (b.range.low == b.range.high && b.range.low >= 2) {
    const auto divisor = static_cast<std::uint64_t>(b.range.low);
    if (a.range.FitsBits(31) && b.range.FitsBits(31)) {
      return DivideByConstant(a, static_cast<std::uint32_t>(divisor));
    }
    if (std::has_single_bit(divisor)) {
      const Term is_negative = IsNegative(a);
      const Term magnitude = NegateWhere(is_negative, As(a, Lane::kI64));
      return {NegateWhere(is_negative, ShiftRight(magnitude, std::countr_zero(divisor))),
              NegateWhere(is_negative, KeepBits(magnitude, divisor - 1)), Never(a)};
    }
  }
  if (b.range.FitsBits(31)) {
    if (a.range.FitsBits(23)) return DivideAsFloats(a, b);
    const bool quotient_fits = a.range.low > kAnyInt.low || !b.range.Contains(-1);
    if (a.range.FitsBits(31) && quotient_fits) return DivideAsDoubles(a, b);
  }
  const Checked dividend = AbsOfInteger(a);
  const Checked divisor = AbsOfInteger(b);
  const Division division = DivideMagnitudes(dividend.value, divisor.value);
  return {NegateWhere(Xor(IsNegative(a), IsNegative(b)), division.quotient),
          NegateWhere(IsNegative(a), division.remainder),
          Or(division.doubtful, Or(dividend.doubtful, divisor.doubtful))};
}

}  // namespace

Integer IntegerConstant(Builder& builder, std::int64_t value) {
  const Lane lane = kAnyInt.Contains(value) ? Lane::kI32 : Lane::kI64;
  return {builder.Constant(lane, static_cast<std::uint64_t>(value)), {value, value}};
}

Checked AddIntegers(Integer a, Integer b) {
  const auto range = Spanning(
      {absl::int128{a.range.low} + b.range.low, absl::int128{a.range.high} + b.range.high});
  const Lane lane = LaneOfResult(a, b, range);
  const Term sum = As(a, lane) + As(b, lane);
  if (range) return {{sum, *range}, Never(a)};
  return {{sum, kAnyBigint}, And(Xor(As(a, lane), sum), Xor(As(b, lane), sum)) < 0};
}

Checked SubtractIntegers(Integer a, Integer b) {
  const auto range = Spanning(
      {absl::int128{a.range.low} - b.range.high, absl::int128{a.range.high} - b.range.low});
  const Lane lane = LaneOfResult(a, b, range);
  const Term x = As(a, lane);
  const Term difference = x - As(b, lane);
  if (range) return {{difference, *range}, Never(a)};
  return {{difference, kAnyBigint}, And(Xor(x, As(b, lane)), Xor(x, difference)) < 0};
}

Checked MultiplyIntegers(Integer a, Integer b) {
  const absl::int128 low = a.range.low;
  const absl::int128 high = a.range.high;
  const auto range =
      Spanning({low * b.range.low, low * b.range.high, high * b.range.low, high * b.range.high});
  const Term product = WrappingProduct(a, b, LaneOfResult(a, b, range));
  if (range) return {{product, *range}, Never(a)};
  const Term estimate = IntegerToFloat(a, Lane::kF64) * IntegerToFloat(b, Lane::kF64);
  return {{product, kAnyBigint}, Abs(estimate) > 0x1p63 * (1 - 0x1p-50)};
}

Checked AbsOfInteger(Integer a) {
  if (a.range.low >= 0) return {a, Never(a)};
  const auto range = Spanning({0, MostMagnitude(a.range)});
  const Term x = As(a, LaneOfResult(a, a, range));
  const Term magnitude = Binary(Op::kMax, x, -x);
  if (range) return {{magnitude, *range}, Never(a)};
  return {{magnitude, {0, kAnyBigint.high}}, magnitude < 0};
}

Checked DivideIntegers(Integer a, Integer b) {
  const Division division = Divide(a, b);
  Interval range;
  if (b.range.low >= 0) {
    const std::int64_t least = std::max<std::int64_t>(b.range.low, 1);
    range = Interval{a.range.low / least, a.range.high / least}.Union({0, 0});
  } else {
    range = Spanning({-MostMagnitude(a.range), MostMagnitude(a.range)}).value_or(kAnyBigint);
  }
  return {{division.quotient, range}, division.doubtful};
}

Checked RemainderOfIntegers(Integer a, Integer b) {
  const Division division = Divide(a, b);
  const auto most =
      static_cast<std::int64_t>(std::max<absl::int128>(MostMagnitude(b.range) - 1, 0));
  const Interval range = {std::clamp<std::int64_t>(a.range.low, -most, 0),
                          std::clamp<std::int64_t>(a.range.high, 0, most)};
  return {{division.remainder, range}, division.doubtful};
}

Checked NarrowTo32Bits(Integer a) {
  const Term narrow = As(a, Lane::kI32);
  if (a.range.FitsBits(31)) return {{narrow, a.range}, Never(a)};
  const auto cut = [](std::int64_t bound) { return std::clamp(bound, kAnyInt.low, kAnyInt.high); };
  const Term excess = ShiftRight(As(a, Lane::kI64) + 0x1p31, 32);
  return {{narrow, {cut(a.range.low), cut(a.range.high)}}, excess > 0};
}

Integer LeastInteger(Integer a, Integer b) {
  const Lane lane = CommonLane(a, b);
  return {Binary(Op::kMin, As(a, lane), As(b, lane)),
          {std::min(a.range.low, b.range.low), std::min(a.range.high, b.range.high)}};
}

Integer GreatestInteger(Integer a, Integer b) {
  const Lane lane = CommonLane(a, b);
  return {Binary(Op::kMax, As(a, lane), As(b, lane)),
          {std::max(a.range.low, b.range.low), std::max(a.range.high, b.range.high)}};
}

Integer SelectInteger(Term condition, Integer yes, Integer no) {
  if (condition.constant()) return IsNever(condition) ? no : yes;
  const Lane lane = CommonLane(yes, no);
  return {Select(condition, As(yes, lane), As(no, lane)), yes.range.Union(no.range)};
}

Term CompareIntegers(Relation relation, Integer a, Integer b) {
  Builder& builder = *a.term.builder;
  if (a.range.high < b.range.low) return builder.Mask(relation == Relation::kLess);
  if (a.range.low > b.range.high || (relation == Relation::kLess && a.range.low == b.range.high)) {
    return builder.Mask(false);
  }
  const Lane lane = CommonLane(a, b);
  return Compare(relation, As(a, lane), As(b, lane));
}

Term IntegerToFloat(Integer a, Lane lane) {
  if (a.range.low == a.range.high && lane == Lane::kF64) {
    return a.term.builder->Number(lane, static_cast<double>(a.range.low));
  }
  if (a.range.FitsBits(31) && (a.term.lane() == Lane::kI32 || lane == Lane::kF32)) {
    return Convert(As(a, Lane::kI32), lane);
  }
  Term x = As(a, Lane::kI64);
  if (a.range.FitsBits(50)) return Convert(SmallToDouble(x), lane);
  if (lane == Lane::kF32) {
    // A DOUBLE would round before the FLOAT does. So the bits that it lacks only set its last one.
    constexpr std::uint64_t kLost = 0x7FF;
    const Term sticky = KeepBits(Or(x, KeepBits(x, kLost) + double{kLost}), ~kLost);
    x = Select(ShiftRight(x + 0x1p53, 54) > 0, sticky, x);
  }
  // Each half goes into the significand of a power of two, and only their sum rounds.
  const Term upper = Xor(ShiftRight(x, 32), Bits(x, std::bit_cast<std::int64_t>(0x1p84 + 0x1p63)));
  const Term lower = Or(KeepBits(x, 0xFFFF'FFFF), Bits(x, std::bit_cast<std::int64_t>(0x1p52)));
  return Convert(
      (BitCast(upper, Lane::kF64) - (0x1p84 + 0x1p63 + 0x1p52)) + BitCast(lower, Lane::kF64), lane);
}

Checked FloatToInteger(Term x, int bits) {
  const Interval range = Interval::OfBits(bits);
  const bool is_whole = x.instruction().op == Op::kRound;
  const Term whole = is_whole ? x : Round(x, Rounding::kToEven);
  const Term doubtful = Not(Abs(whole) < -static_cast<double>(range.low));
  if (bits <= 31) return {{Convert(whole, Lane::kI32), range}, doubtful};
  return {FromDouble(Convert(whole, Lane::kF64), range), doubtful};
}

}  // namespace entable::internal::program
