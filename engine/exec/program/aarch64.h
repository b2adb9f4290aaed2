// The code generator for NEON.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_H_

#ifdef ENTABLE_ASMJIT

#include <asmjit/core.h>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

// Adds one function, a MachineCode::Entry, to `code`. Errors go to the handler of `code`.
void GenerateAarch64(const Program& program, asmjit::CodeHolder& code);

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_H_
