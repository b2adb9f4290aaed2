// Exact integer arithmetic in a program. Each integer carries its range, which decides whether it
// needs 32 or 64 bits, whether it can overflow, and how it is best divided.
//
// A range holds only for the rows that are wanted, are not NULL and have not been stopped. The
// others may hold anything.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_INTEGERS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_INTEGERS_H_

#include <cstdint>

#include "common/interval.h"
#include "engine/exec/program/builder.h"

namespace entable::internal::program {

struct Integer {
  Term term;  // kI32 or kI64, whatever its SQL type
  Interval range;
};

struct Checked {
  Integer value;
  // The rows for which the value may be wrong. It takes in all that overflow.
  Term doubtful;
};

Integer IntegerConstant(Builder& builder, std::int64_t value);

Checked AddIntegers(Integer a, Integer b);
Checked SubtractIntegers(Integer a, Integer b);
Checked MultiplyIntegers(Integer a, Integer b);
Checked AbsOfInteger(Integer a);
// These two truncate. Rows whose divisor is 0 get any value.
Checked DivideIntegers(Integer a, Integer b);
Checked RemainderOfIntegers(Integer a, Integer b);
Checked NarrowTo32Bits(Integer a);

Integer LeastInteger(Integer a, Integer b);
Integer GreatestInteger(Integer a, Integer b);
Integer SelectInteger(Term condition, Integer yes, Integer no);
// kEqual or kLess.
Term CompareIntegers(Relation relation, Integer a, Integer b);

// To the nearest.
Term IntegerToFloat(Integer a, Lane lane);
// Halves go to even. Whatever needs more than `bits` besides its sign is doubtful.
Checked FloatToInteger(Term x, int bits);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_INTEGERS_H_
