#include "engine/exec/program/calls.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "engine/exec/program/bits.h"
#include "engine/functions/math/powers.h"
#include "engine/functions/math/trigonometry.h"

namespace entable::internal::program {
namespace {

using enum math::Precision;

// A rule fills in `result`. For a strict function, that starts as NULL where any argument is.
struct Call {
  const Datum& operator[](std::size_t i) const { return args[i]; }
  bool of_integers() const { return IsInteger(args[0].type); }
  bool of_floats() const { return args[0].type == Type::float32; }
  Term Widened(std::size_t i) const { return Convert(args[i].term, Lane::kF64); }

  void GiveNarrowed(Term wide) { Give(Convert(wide, LaneOf(result.type))); }
  void Give(Term term) { result.term = term; }
  void Give(Integer integer) {
    result.term = integer.term;
    result.range = integer.range;
  }
  void Give(Checked checked) {
    Give(checked.value);
    doubtful = Or(doubtful, checked.doubtful);
  }
  Integer Guessed(std::size_t i) {
    const Datum& arg = args[i];
    const bool is_unknown = arg.range == kAnyInt && arg.term.instruction().op == Op::kLoad;
    if (!is_unknown || guess.int_column == 31) return arg.integer();
    const Interval range = Interval::OfBits(guess.int_column);
    const Term excess = ShiftRight(arg.term - static_cast<double>(range.low), guess.int_column + 1);
    doubtful = Or(doubtful, excess > 0);
    return {arg.term, range};
  }
  Integer Constant(std::int64_t value) const { return IntegerConstant(builder, value); }

  Builder& builder;
  std::span<const Datum> args;
  Guess guess;
  Datum result;
  Term doubtful;
};

template <Checked (*kOfIntegers)(Integer, Integer), Op kOfFloats>
void Arithmetic(Call& call) {
  if (call.of_integers()) return call.Give(kOfIntegers(call.Guessed(0), call.Guessed(1)));
  call.Give(Binary(kOfFloats, call[0].term, call[1].term));
}

template <Op kOp>
void Bitwise(Call& call) {
  const Integer other = call.args.size() == 2 ? call[1].integer() : call.Constant(-1);
  call.Give(CombineBits(kOp, call[0].integer(), other));
}

template <bool kLeft>
void BitShift(Call& call) {
  call.Give(ShiftInteger(kLeft, call[0].integer(), call[1].integer()));
}

void Negation(Call& call) {
  if (call.of_integers()) return call.Give(SubtractIntegers(call.Constant(0), call[0].integer()));
  call.Give(-call[0].term);
}

void DivideOrNull(Call& call, Checked (*divide)(Integer, Integer)) {
  call.Give(divide(call[0].integer(), call[1].integer()));
  call.result.is_null = Or(call.result.is_null,
                           CompareIntegers(Relation::kEqual, call[1].integer(), call.Constant(0)));
}

void Quotient(Call& call) {
  if (call.of_integers()) return DivideOrNull(call, DivideIntegers);
  call.Give(call[0].term / call[1].term);
}

// While the quotient is small, its product with the divisor is exact: for a FLOAT as it is, and
// for a DOUBLE in two halves. It may have been rounded up to a whole number.
void Remainder(Call& call) {
  if (call.of_integers()) return DivideOrNull(call, RemainderOfIntegers);
  const Term a = Convert(Abs(call[0].term), Lane::kF64);
  const Term b = Convert(Abs(call[1].term), Lane::kF64);
  const Term quotient = Floor(a / b);
  Term rest = a - quotient * b;
  call.doubtful = And(quotient >= 0x1p26, b > 0);
  if (call.result.type == Type::float64) {
    const Term upper = math::UpperHalf(b);
    rest = (a - quotient * upper) - quotient * (b - upper);
    rest = Select(rest < 0, rest + b, rest);
    call.doubtful = Or(call.doubtful, a > 0x1p1000);
  }
  rest = Convert(Select(a < b, a, rest), call[0].term.lane());
  call.Give(Or(rest, SignBitOf(call[0].term)));
}

Checked WrapIntegers(Integer x, Integer low, Integer high) {
  const Checked size = SubtractIntegers(high, low);
  const Checked offset = SubtractIntegers(x, low);
  const Checked rest = RemainderOfIntegers(offset.value, size.value);
  const Term is_below =
      CompareIntegers(Relation::kLess, rest.value, IntegerConstant(*x.term.builder, 0));
  Checked wrapped = AddIntegers(SelectInteger(is_below, high, low), rest.value);
  wrapped.doubtful = Or(Or(size.doubtful, offset.doubtful), Or(rest.doubtful, wrapped.doubtful));
  wrapped.value.range = {low.range.low, std::max(low.range.low, high.range.high)};
  return wrapped;
}

// The steps of Wrap, in the type of `call`, whose doubts it adds to.
Term WrapFloats(Call& call, Term x, Term low, Term high) {
  const std::array<Datum, 2> args = {{{call.result.type, x - low}, {call.result.type, high - low}}};
  Call remainder{call.builder, args, call.guess, call.result, call.doubtful};
  Remainder(remainder);
  const Term rest = remainder.result.term;
  const Term wrapped = Select(rest < 0, high, low) + rest;
  const Term is_inside = And(low <= x, x < high);
  call.doubtful = Or(call.doubtful, And(remainder.doubtful, Not(is_inside)));
  call.result.is_null = Or(call.result.is_null, Not(low < high));
  return Select(is_inside, x, Select(wrapped >= high, low, wrapped));
}

void WrapRound(Call& call) {
  if (!call.of_integers())
    return call.Give(WrapFloats(call, call[0].term, call[1].term, call[2].term));
  call.Give(WrapIntegers(call[0].integer(), call[1].integer(), call[2].integer()));
  call.result.is_null = Or(call.result.is_null, Not(IsLess(call[1], call[2])));
}

void GapRound(Call& call) {
  const Term size = call[2].term;
  const Term from = WrapFloats(call, call[0].term, Like(size, 0), size);
  const Term gap = Abs(from - WrapFloats(call, call[1].term, Like(size, 0), size));
  call.result.is_null = Or(call.result.is_null, size == math::kInfinite);
  call.Give(Min(size - gap, gap));
}

template <bool kLess, bool kSwap, bool kInvert>
void Comparison(Call& call) {
  const Term holds = (kLess ? IsLess : AreEqual)(call[kSwap ? 1 : 0], call[kSwap ? 0 : 1]);
  call.Give(kInvert ? Not(holds) : holds);
}

void NullIf(Call& call) {
  call.result = call[0];
  call.result.is_null = Or(call[0].is_null, And(Not(call[1].is_null), AreEqual(call[0], call[1])));
}

template <bool kGreatest>
void ExtremeOfAll(Call& call) {
  Datum best = call[0];
  for (const Datum& next : call.args.subspan(1)) {
    const Term is_null = And(best.is_null, next.is_null);
    best = SelectDatum(best.is_null, next,
                       SelectDatum(next.is_null, best, Extreme(kGreatest, best, next)));
    best.is_null = is_null;
  }
  call.result = best;
}

void Clamp(Call& call) {
  const Datum clamped = Extreme(false, Extreme(true, call[0], call[1]), call[2]);
  call.Give(clamped.integer());
}

void Cast(Call& call) {
  const Datum& from = call[0];
  const Type to = call.result.type;
  if (from.type == Type::boolean) {
    call.Give(SelectInteger(from.term, call.Constant(1), call.Constant(0)));
  } else if (to == Type::boolean) {
    call.Give(Not(CompareIntegers(Relation::kEqual, from.integer(), call.Constant(0))));
  } else if (IsFloat(to)) {
    call.Give(call.of_integers() ? IntegerToFloat(from.integer(), LaneOf(to))
                                 : Convert(from.term, LaneOf(to)));
  } else if (IsFloat(from.type)) {
    call.Give(
        FloatToInteger(from.term, std::min(call.guess.cast_float, to == Type::int32 ? 31 : 63)));
  } else if (to == Type::int32) {
    call.Give(NarrowTo32Bits(from.integer()));
  } else {
    call.Give(from.integer());
  }
}

void Absolute(Call& call) {
  if (call.of_integers()) return call.Give(AbsOfInteger(call[0].integer()));
  call.Give(Abs(call[0].term));
}

void Sign(Call& call) {
  if (call.of_integers()) {
    return call.Give(
        LeastInteger(GreatestInteger(call[0].integer(), call.Constant(-1)), call.Constant(1)));
  }
  const Term x = call[0].term;
  call.Give(Select(x > 0, 1.0, Select(x < 0, -1.0, Select(x == 0, 0.0, x))));
}

template <Rounding kRounding>
void RoundWhole(Call& call) {
  if (call.of_integers()) return call.Give(call[0].integer());
  call.Give(Round(call[0].term, kRounding));
}

void Lerp(Call& call) {
  const Term a = call[0].term;
  const Term b = call[1].term;
  const Term t = call[2].term;
  call.Give(Select(t == 1, b, a + (b - a) * t));
}

// These compute in DOUBLEs for either type.
template <Term (*kOfFloat)(Term), Term (*kOfDouble)(Term)>
void OfOne(Call& call) {
  call.GiveNarrowed((call.of_floats() ? kOfFloat : kOfDouble)(call.Widened(0)));
}

template <Term (*kOfFloats)(Term, Term), Term (*kOfDoubles)(Term, Term)>
void OfTwo(Call& call) {
  call.GiveNarrowed((call.of_floats() ? kOfFloats : kOfDoubles)(call.Widened(0), call.Widened(1)));
}

void HypotOfThree(Call& call) {
  const std::array x = {call.Widened(0), call.Widened(1), call.Widened(2)};
  call.GiveNarrowed(call.of_floats() ? math::Hypot<kFloat>(x[0], x[1], x[2])
                                     : math::Hypot<kDouble>(x[0], x[1], x[2]));
}

template <Term (*kOfFloat)(Term), Term (*kOfDouble)(Term)>
void OfAngle(Call& call) {
  OfOne<kOfFloat, kOfDouble>(call);
  call.doubtful = Abs(call[0].term) >
                  (call.of_floats() ? math::MostQuickAngle(kFloat) : math::MostQuickAngle(kDouble));
}

struct Rule {
  std::string_view name;
  std::size_t parameters;
  void (*lower)(Call& call);
};

// In order.
constexpr auto kRules = std::to_array<Rule>({
    {"$gap", 3, GapRound},
    {"$wrap", 3, WrapRound},
    {"%", 2, Remainder},
    {"&", 2, Bitwise<Op::kAnd>},
    {"*", 2, Arithmetic<MultiplyIntegers, Op::kMultiply>},
    {"+", 2, Arithmetic<AddIntegers, Op::kAdd>},
    {"-", 1, Negation},
    {"-", 2, Arithmetic<SubtractIntegers, Op::kSubtract>},
    {"/", 2, Quotient},
    {"<", 2, Comparison<true, false, false>},
    {"<<", 2, BitShift<true>},
    {"<=", 2, Comparison<true, true, true>},
    {"<>", 2, Comparison<false, false, true>},
    {"=", 2, Comparison<false, false, false>},
    {">", 2, Comparison<true, true, false>},
    {">=", 2, Comparison<true, false, true>},
    {">>", 2, BitShift<false>},
    {"abs", 1, Absolute},
    {"acos", 1, OfOne<math::Acos<kFloat>, math::Acos<kDouble>>},
    {"asin", 1, OfOne<math::Asin<kFloat>, math::Asin<kDouble>>},
    {"atan", 1, OfOne<math::Atan<kFloat>, math::Atan<kDouble>>},
    {"atan2", 2, OfTwo<math::Atan2<kFloat>, math::Atan2<kDouble>>},
    {"cast", 1, Cast},
    {"cbrt", 1, OfOne<math::Cbrt<kFloat>, math::Cbrt<kDouble>>},
    {"ceil", 1, RoundWhole<Rounding::kUp>},
    {"ceiling", 1, RoundWhole<Rounding::kUp>},
    {"clamp", 3, Clamp},
    {"cos", 1, OfAngle<math::Cos<kFloat>, math::Cos<kDouble>>},
    {"cosh", 1, OfOne<math::Cosh<kFloat>, math::Cosh<kDouble>>},
    {"degrees", 1, OfOne<math::Degrees<kFloat>, math::Degrees<kDouble>>},
    {"exp", 1, OfOne<math::Exp<kFloat>, math::Exp<kDouble>>},
    {"floor", 1, RoundWhole<Rounding::kDown>},
    {"greatest", 1, ExtremeOfAll<true>},
    {"hypot", 2, OfTwo<math::Hypot<kFloat>, math::Hypot<kDouble>>},
    {"hypot", 3, HypotOfThree},
    {"is distinct from", 2, [](Call& call) { call.Give(Not(AreSame(call[0], call[1]))); }},
    {"is not distinct from", 2, [](Call& call) { call.Give(AreSame(call[0], call[1])); }},
    {"is not null", 1, [](Call& call) { call.Give(Not(call[0].is_null)); }},
    {"is null", 1, [](Call& call) { call.Give(call[0].is_null); }},
    {"isfinite", 1, [](Call& call) { call.Give(Abs(call[0].term) < math::kInfinite); }},
    {"isinf", 1, [](Call& call) { call.Give(Abs(call[0].term) == math::kInfinite); }},
    {"isnan", 1, [](Call& call) { call.Give(Not(call[0].term == call[0].term)); }},
    {"least", 1, ExtremeOfAll<false>},
    {"lerp", 3, Lerp},
    {"ln", 1, OfOne<math::Ln<kFloat>, math::Ln<kDouble>>},
    {"log", 1, OfOne<math::Log10<kFloat>, math::Log10<kDouble>>},
    {"log", 2, OfTwo<math::LogToAnyBase, math::LogToAnyBase>},
    {"log10", 1, OfOne<math::Log10<kFloat>, math::Log10<kDouble>>},
    {"log2", 1, OfOne<math::Log2<kFloat>, math::Log2<kDouble>>},
    {"mod", 2, Remainder},
    {"not", 1, [](Call& call) { call.Give(Not(call[0].term)); }},
    {"nullif", 2, NullIf},
    {"pow", 2, OfTwo<math::Pow<kFloat>, math::Pow<kDouble>>},
    {"power", 2, OfTwo<math::Pow<kFloat>, math::Pow<kDouble>>},
    {"radians", 1, OfOne<math::Radians<kFloat>, math::Radians<kDouble>>},
    {"round", 1, RoundWhole<Rounding::kToEven>},
    {"sign", 1, Sign},
    {"sin", 1, OfAngle<math::Sin<kFloat>, math::Sin<kDouble>>},
    {"sinh", 1, OfOne<math::Sinh<kFloat>, math::Sinh<kDouble>>},
    {"sqrt", 1, [](Call& call) { call.Give(Sqrt(call[0].term)); }},
    {"tan", 1, OfAngle<math::Tan<kFloat>, math::Tan<kDouble>>},
    {"tanh", 1, OfOne<math::Tanh<kFloat>, math::Tanh<kDouble>>},
    {"trunc", 1, RoundWhole<Rounding::kTowardZero>},
    {"xor", 2, Bitwise<Op::kXor>},
    {"|", 2, Bitwise<Op::kOr>},
    {"~", 1, Bitwise<Op::kXor>},
});

constexpr auto KeyOfRule(const Rule& rule) { return std::pair(rule.name, rule.parameters); }
static_assert(std::ranges::is_sorted(kRules, {}, KeyOfRule));

const Rule* FindRule(const Signature& function) {
  const std::pair key(function.name, function.parameters.size());
  const auto found = std::ranges::lower_bound(kRules, key, {}, KeyOfRule);
  return found != kRules.end() && KeyOfRule(*found) == key ? &*found : nullptr;
}

}  // namespace

bool CanLowerCall(const Signature& function) {
  const std::vector<Type>& types = function.parameters;
  const bool mixes_types = std::ranges::adjacent_find(types, std::not_equal_to()) != types.end();
  return !function.is_host && !mixes_types && FindRule(function) != nullptr;
}

LoweredCall LowerCall(Builder& builder, const Signature& function, std::span<const Datum> args,
                      Guess guess) {
  const Term never = builder.Mask(false);
  Call call{builder, args, guess, {.type = function.result, .is_null = never}, never};
  if (function.strict) {
    for (const Datum& arg : args) call.result.is_null = Or(call.result.is_null, arg.is_null);
  }
  FindRule(function)->lower(call);
  return {call.result, And(call.doubtful, Not(call.result.is_null))};
}

}  // namespace entable::internal::program
