// The code generator for AVX2 and AVX-512.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_X86_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_X86_H_

#ifdef ENTABLE_ASMJIT

#include <asmjit/core.h>

#include "engine/exec/program/machine_code.h"

namespace entable::internal::program {

// Adds one function, a MachineCode::Entry, to `code`. Errors go to the handler of `code`.
void GenerateX86(const Program& program, InstructionSet set, asmjit::CodeHolder& code);

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_X86_H_
