// Which values of a program are the same for all rows, so that machine code computes them before
// its loop. One pass over the program.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_INVARIANTS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_INVARIANTS_H_

#include <algorithm>
#include <vector>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

// By ValueId.
inline std::vector<bool> FindInvariants(const Program& program) {
  std::vector<bool> is_invariant;
  const auto is_known = [&](ValueId arg) { return arg == kNoValue || is_invariant[arg]; };
  for (const Instruction& instruction : program.code) {
    is_invariant.push_back(instruction.op != Op::kLoad && !HasEffect(instruction.op) &&
                           std::ranges::all_of(instruction.args, is_known));
  }
  return is_invariant;
}

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_INVARIANTS_H_
