// A program as machine code for this CPU.
//
// Its memory is writable until it is filled and executable after that, never both. All the code of
// a process takes at most kMostCodeBytes. Each architecture has a Generate of its own, which is all
// that knows its instructions; nothing outside those and machine_code.cc includes asmjit.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_MACHINE_CODE_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_MACHINE_CODE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

inline constexpr std::size_t kMostCodeBytes = std::size_t{32} << 20;

enum class InstructionSet : std::uint8_t { kNone, kAvx2, kAvx512, kNeon };

// The widest that the library's own vector loops use now. It follows ForceSimdTarget.
InstructionSet CurrentInstructionSet();
std::string_view NameOf(InstructionSet set);

class MachineCode {
 public:
  // nullptr if this build or CPU has no code generator, the system refuses executable memory, or
  // there is no room.
  static std::unique_ptr<MachineCode> Compile(const Program& program, InstructionSet set);
  static std::size_t BytesInUse();

  MachineCode() = default;
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  // Several threads may call it at once, each with slots of its own.
  Progress Run(void* const* streams, Slot* slots, std::size_t rows) const {
    const std::uint64_t both = entry_(streams, slots, rows);
    return {static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32)};
  }

 private:
  using Entry = std::uint64_t (*)(void* const* streams, Slot* slots, std::size_t rows);

  Entry entry_ = nullptr;
  [[maybe_unused]] void* memory_ = nullptr;
  [[maybe_unused]] std::size_t bytes_ = 0;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_MACHINE_CODE_H_
