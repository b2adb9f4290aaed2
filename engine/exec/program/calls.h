// The built-in functions as instructions. Each gives the bits that its kernel in engine/functions/
// does, for every row that it does not call doubtful.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_

#include <span>

#include "engine/exec/program/datum.h"
#include "planner/signature.h"

namespace entable::internal::program {

struct LoweredCall {
  Datum value;
  // The rows that have to be left to the kernel: those that fail, and a few that are hard.
  Term doubtful;
};

// The arguments and the result must also have lanes.
bool CanLowerCall(const Signature& function);
// A float that becomes an integer is expected to need at most `cast_bits`.
LoweredCall LowerCall(Builder& builder, const Signature& function, std::span<const Datum> args,
                      int cast_bits);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_CALLS_H_
