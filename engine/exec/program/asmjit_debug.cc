// Debian's libasmjit.a is not position-independent in one place: the object that has these three
// functions reads `stderr` directly, so no shared library could hold it. With them defined here,
// the linker leaves that object out. They are weak, for a host that has an asmjit of its own.
#if defined(ENTABLE_ASMJIT) && defined(__ELF__)

#include <asmjit/core.h>

#include <cstdio>

#include "common/assert.h"

// NOLINTBEGIN(readability-identifier-naming)
[[gnu::weak]] const char* asmjit::DebugUtils::errorAsString(Error /*err*/) noexcept {
  return "asmjit failed";
}

[[gnu::weak]] void asmjit::DebugUtils::debugOutput(const char* str) noexcept {
  std::fputs(str, stderr);
}

[[gnu::weak]] void asmjit::DebugUtils::assertionFailed(const char* file, int line,
                                                       const char* msg) noexcept {
  entable::internal::FailAssertion(msg, file, line);
}
// NOLINTEND(readability-identifier-naming)

#endif
