#include "common/memory.h"

#include <new>

namespace entable::internal {

void* AllocateBlock(std::size_t bytes) {
  return ::operator new(bytes, std::align_val_t{kBlockAlignment});
}

void FreeBlock(void* block, std::size_t /*bytes*/) noexcept {
  ::operator delete(block, std::align_val_t{kBlockAlignment});
}

}  // namespace entable::internal
