#include "engine/exec/program/datum.h"

#include "common/assert.h"
#include "common/cell.h"

namespace entable::internal::program {
namespace {

Term IsNumber(Term x) {
  const Instruction made_by = x.instruction();
  if (made_by.op != Op::kConvert) return x == x;
  const Term source{x.builder, made_by.args[0]};
  return IsFloating(source.lane()) ? IsNumber(source) : x.builder->Mask(true);
}

}  // namespace

Lane LaneOf(Type type) {
  ENTABLE_ASSERT(HasLane(type));
  switch (type) {
    case Type::boolean:
      return Lane::kMask;
    case Type::int32:
      return Lane::kI32;
    case Type::float32:
      return Lane::kF32;
    case Type::float64:
      return Lane::kF64;
    default:
      return Lane::kI64;
  }
}

Datum DatumConstant(Builder& builder, Type type, const Value& value) {
  const Term is_null = builder.Mask(value.is_null());
  if (IsInteger(type)) {
    const auto [term, range] =
        IntegerConstant(builder, value.is_null() ? 0 : value.as<std::int64_t>());
    return {type, term, is_null, range};
  }
  if (value.is_null()) return {type, builder.Constant(LaneOf(type), 0), is_null};
  if (type == Type::boolean) return {type, builder.Mask(value.as<bool>()), is_null};
  if (IsFloat(type)) return {type, builder.Number(LaneOf(type), value.as<double>()), is_null};
  return {type, builder.Constant(Lane::kI64, value.as<Entity>().bits()), is_null};
}

Datum SelectDatum(Term condition, const Datum& yes, const Datum& no) {
  const Term is_null = Select(condition, yes.is_null, no.is_null);
  if (!IsInteger(yes.type)) return {yes.type, Select(condition, yes.term, no.term), is_null};
  const auto [term, range] = SelectInteger(condition, yes.integer(), no.integer());
  return {yes.type, term, is_null, range};
}

Term AreEqual(const Datum& a, const Datum& b) {
  if (a.type == Type::boolean) return Not(Xor(a.term, b.term));
  if (!IsFloat(a.type)) return CompareIntegers(Relation::kEqual, a.integer(), b.integer());
  return Or(a.term == b.term, And(Not(IsNumber(a.term)), Not(IsNumber(b.term))));
}

Term AreSame(const Datum& a, const Datum& b) {
  return Select(Or(a.is_null, b.is_null), And(a.is_null, b.is_null), AreEqual(a, b));
}

Term IsLess(const Datum& a, const Datum& b) {
  if (a.type == Type::boolean) return And(Not(a.term), b.term);
  if (IsInteger(a.type)) return CompareIntegers(Relation::kLess, a.integer(), b.integer());
  if (a.type == Type::entity) {
    const Term top_bit = a.term.builder->Constant(Lane::kI64, std::uint64_t{1} << 63);
    return Xor(a.term, top_bit) < Xor(b.term, top_bit);
  }
  if (IsAlways(IsNumber(b.term))) return a.term < b.term;
  return And(IsNumber(a.term), Not(a.term >= b.term));
}

Datum Extreme(bool greatest, const Datum& a, const Datum& b) {
  Datum result = a;
  if (IsInteger(a.type)) {
    const Integer best = (greatest ? GreatestInteger : LeastInteger)(a.integer(), b.integer());
    result.term = best.term;
    result.range = best.range;
  } else if (IsFloat(a.type) && greatest && IsAlways(IsNumber(b.term))) {
    result.term = Max(b.term, a.term);
  } else if (IsFloat(a.type) && !greatest && IsAlways(IsNumber(a.term))) {
    result.term = Min(b.term, a.term);
  } else {
    result.term = Select(greatest ? IsLess(a, b) : IsLess(b, a), b.term, a.term);
  }
  return result;
}

}  // namespace entable::internal::program
