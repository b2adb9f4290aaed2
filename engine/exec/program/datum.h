// A SQL value in a program: its cell, whether it is NULL, and for an integer its range.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_DATUM_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_DATUM_H_

#include "common/cell.h"
#include "engine/exec/program/builder.h"
#include "engine/exec/program/integers.h"
#include "entable/value.h"

namespace entable::internal::program {

// Whether a program can hold it.
inline bool HasLane(Type type) { return type != Type::null && !HasTextCells(type); }

// That of its cells. An ENTITY is its bits.
Lane LaneOf(Type type);
// Of an integer or an ENTITY.
inline Interval RangeOf(Type type) { return type == Type::int32 ? kAnyInt : kAnyBigint; }

struct Datum {
  Type type = Type::null;
  // An integer may be in either lane. Where it is NULL it may hold anything.
  Term term;
  Term is_null;
  Interval range = kAnyBigint;

  Integer integer() const { return {term, range}; }
  // In the lane of its type.
  Term cell() const { return Convert(term, LaneOf(type)); }
  // Of a BOOL.
  Term is_true() const { return And(term, Not(is_null)); }
  Term is_false() const { return Not(Or(term, is_null)); }
};

// `value` is NULL or of `type`.
Datum DatumConstant(Builder& builder, Type type, const Value& value);
Datum SelectDatum(Term condition, const Datum& yes, const Datum& no);

// Equal, or both NULL.
Term AreSame(const Datum& a, const Datum& b);
// The order of common/cell.h. These ignore NULLs.
Term AreEqual(const Datum& a, const Datum& b);
Term IsLess(const Datum& a, const Datum& b);
// The greater or the lesser; `a` for a tie.
Datum Extreme(bool greatest, const Datum& a, const Datum& b);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_DATUM_H_
