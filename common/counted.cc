#include "common/counted.h"

#include <new>

#include "common/memory_account.h"

namespace entable::internal {
namespace {

struct alignas(std::max_align_t) CountedHeader {
  MemoryAccount* account;
  std::size_t charge;
};

}  // namespace

void* AllocateCounted(std::size_t bytes) {
  // The second header stands for malloc's own.
  const CountedHeader header{AccountScope::current(), bytes + 2 * sizeof(CountedHeader)};
  void* memory = ::operator new(sizeof header + bytes);
  try {
    if (header.account != nullptr) header.account->Charge(header.charge);
  } catch (...) {
    ::operator delete(memory);
    throw;
  }
  return new (memory) CountedHeader(header) + 1;
}

void FreeCounted(void* memory) noexcept {
  CountedHeader* header = static_cast<CountedHeader*>(memory) - 1;
  if (header->account != nullptr) header->account->Credit(header->charge);
  ::operator delete(header);
}

}  // namespace entable::internal
