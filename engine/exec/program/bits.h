// The operators on the bits of integers in a program. Each keeps to 32 bits where its ranges do.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_BITS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_BITS_H_

#include "engine/exec/program/integers.h"

namespace entable::internal::program {

// kAnd, kOr or kXor.
Integer CombineBits(Op op, Integer a, Integer b);
// A count outside 0 to 63 is doubtful.
Checked ShiftInteger(bool left, Integer a, Integer count);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_BITS_H_
