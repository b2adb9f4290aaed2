// The built-in functions as instructions. Each gives the bits that its kernel in engine/functions/
// does, for every row that it does not call doubtful.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_

#include <span>

#include "engine/exec/program/datum.h"
#include "planner/signature.h"

namespace entable::internal::program {

// How many bits, besides the sign, to allow an integer of which nothing is known. A small guess
// keeps what follows in 32 bits, and makes doubtful the rows that belie it.
struct Guess {
  int cast_float = 63;
  int int_column = 31;
};

struct LoweredCall {
  Datum value;
  // The rows that have to be left to the kernel: those that fail, and a few that are hard.
  Term doubtful;
};

// The arguments and the result must also have lanes.
bool CanLowerCall(const Signature& function);
LoweredCall LowerCall(Builder& builder, const Signature& function, std::span<const Datum> args,
                      Guess guess);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_
