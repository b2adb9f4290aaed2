#include "engine/exec/program/bits.h"

#include <algorithm>
#include <bit>

namespace entable::internal::program {
namespace {

// Besides the sign.
int BitsOfRange(Interval range) {
  const auto bits = [](std::int64_t end) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(end < 0 ? ~end : end)));
  };
  return std::max(bits(range.low), bits(range.high));
}

Lane LaneOfBits(int bits) { return bits <= 31 ? Lane::kI32 : Lane::kI64; }

Integer ShiftByConstant(bool left, Integer a, int count) {
  if (count == 0) return a;
  if (left) {
    const int bits = BitsOfRange(a.range) + count;
    return {ShiftLeft(Convert(a.term, LaneOfBits(bits)), count),
            bits > 63 ? kAnyBigint : Interval{a.range.low << count, a.range.high << count}};
  }
  const Interval range = {a.range.low >> count, a.range.high >> count};
  if (a.term.lane() == Lane::kI32) return {ShiftRightSigned(a.term, std::min(count, 31)), range};
  if (a.range.low >= 0) return {ShiftRight(a.term, count), range};
  const Term sign = Like(a.term, 0) - ShiftRight(a.term, 63);
  return {Xor(ShiftRight(Xor(a.term, sign), count), sign), range};
}

}  // namespace

Integer CombineBits(Op op, Integer a, Integer b) {
  const int bits = std::max(BitsOfRange(a.range), BitsOfRange(b.range));
  Interval range = Interval::OfBits(bits);
  if (a.range.low >= 0 && b.range.low >= 0) range.low = 0;
  for (const Interval side : {a.range, b.range}) {
    if (op == Op::kAnd && side.low >= 0) range = {0, std::min(range.high, side.high)};
  }
  const Lane lane = LaneOfBits(BitsOfRange(range));
  return {Binary(op, Convert(a.term, lane), Convert(b.term, lane)), range};
}

Checked ShiftInteger(bool left, Integer a, Integer count) {
  Builder& builder = *a.term.builder;
  const Interval allowed = {0, 63};
  if (count.range.low == count.range.high && allowed.Contains(count.range))
    return {ShiftByConstant(left, a, static_cast<int>(count.range.low)), builder.Mask(false)};
  const Integer zero = IntegerConstant(builder, 0);
  const auto has_none_of = [&](std::int64_t bits) {
    const Integer found = CombineBits(Op::kAnd, count, IntegerConstant(builder, bits));
    return CompareIntegers(Relation::kEqual, found, zero);
  };
  for (int step = 1; step <= std::min(count.range.high, allowed.high); step *= 2)
    a = SelectInteger(has_none_of(step), a, ShiftByConstant(left, a, step));
  return {a, allowed.Contains(count.range) ? builder.Mask(false) : Not(has_none_of(~allowed.high))};
}

}  // namespace entable::internal::program
