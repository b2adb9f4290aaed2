#include "engine/exec/program/machine_code.h"

#include <atomic>

#include "common/assert.h"
#include "engine/exec/program/aarch64.h"
#include "engine/exec/program/x86.h"

namespace entable::internal::program {
namespace {

constinit std::atomic<std::size_t> code_bytes = 0;

}  // namespace

std::string_view NameOf(InstructionSet set) {
  return set == InstructionSet::kAvx512 ? "AVX-512"
         : set == InstructionSet::kAvx2 ? "AVX2"
         : set == InstructionSet::kNeon ? "NEON"
                                        : "none";
}

std::size_t MachineCode::BytesInUse() { return code_bytes; }

#ifdef ENTABLE_ASMJIT

namespace {

// An emitter that has failed is not fit to go on with.
class StopAtError final : public asmjit::ErrorHandler {
 public:
  struct Stopped {};

  void handleError([[maybe_unused]] asmjit::Error error, const char* /*message*/,
                   asmjit::BaseEmitter* /*origin*/) override {
    ENTABLE_ASSERT(error == asmjit::kErrorOutOfMemory);
    throw Stopped{};
  }
};

}  // namespace

std::unique_ptr<MachineCode> MachineCode::Compile(const Program& program, InstructionSet set) {
  namespace memory = asmjit::VirtMem;
  // UBSan reads the bytes before a function that is called through a pointer.
  constexpr std::size_t kLeadingBytes = 64;
  if (set == InstructionSet::kNone) return nullptr;
  StopAtError handler;
  asmjit::CodeHolder code;
  if (code.init(asmjit::Environment::host()) != asmjit::kErrorOk) return nullptr;
  code.setErrorHandler(&handler);
  try {
    if constexpr (asmjit::Arch::kHost == asmjit::Arch::kAArch64) {
      GenerateAarch64(program, code);
    } else {
      GenerateX86(program, set, code);
    }
  } catch (const StopAtError::Stopped&) {
    return nullptr;
  }
  if (code.flatten() != asmjit::kErrorOk || code.resolveUnresolvedLinks() != asmjit::kErrorOk) {
    return nullptr;
  }

  auto result = std::make_unique<MachineCode>();
  const std::size_t bytes =
      asmjit::Support::alignUp(kLeadingBytes + code.codeSize(), memory::info().pageSize);
  result->bytes_ = bytes;
  if (code_bytes.fetch_add(bytes) + bytes > kMostCodeBytes) return nullptr;
  if (memory::alloc(&result->memory_, bytes, memory::MemoryFlags::kAccessRW) != asmjit::kErrorOk) {
    return nullptr;
  }
  void* start = static_cast<std::byte*>(result->memory_) + kLeadingBytes;
  if (code.relocateToBase(reinterpret_cast<std::uintptr_t>(start)) != asmjit::kErrorOk ||
      code.copyFlattenedData(start, bytes - kLeadingBytes) != asmjit::kErrorOk ||
      memory::protect(result->memory_, bytes, memory::MemoryFlags::kAccessRX) != asmjit::kErrorOk) {
    return nullptr;
  }
  memory::flushInstructionCache(result->memory_, bytes);
  result->entry_ = reinterpret_cast<Entry>(start);
  return result;
}

MachineCode::~MachineCode() {
  if (memory_ != nullptr) asmjit::VirtMem::release(memory_, bytes_);
  code_bytes -= bytes_;
}

#else

std::unique_ptr<MachineCode> MachineCode::Compile(const Program& /*program*/,
                                                  InstructionSet /*set*/) {
  return nullptr;
}

MachineCode::~MachineCode() = default;

#endif  // ENTABLE_ASMJIT

}  // namespace entable::internal::program
