#include "tests/allocation/failing_new.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <new>

namespace entable::test {
namespace {

constexpr std::int64_t kNeverFail = std::numeric_limits<std::int64_t>::max();

std::atomic<std::int64_t> live_allocations = 0;
std::atomic<std::int64_t> still_allowed = kNeverFail;
std::atomic<Failing> chosen_failing = Failing::kOne;

bool MustFail(bool is_block) {
  if (chosen_failing == Failing::kOneBlock && !is_block) return false;
  const std::int64_t allowed = still_allowed--;
  return allowed == 0 || (allowed < 0 && chosen_failing == Failing::kTheRest);
}

void* AllocateOrNull(std::size_t bytes, std::align_val_t alignment) noexcept {
  if (MustFail(alignment != std::align_val_t{})) return nullptr;
  void* memory = nullptr;
  const auto unit = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (posix_memalign(&memory, unit, bytes) != 0) return nullptr;
  ++live_allocations;
  return memory;
}

void* AllocateOrThrow(std::size_t bytes, std::align_val_t alignment) {
  if (void* memory = AllocateOrNull(bytes, alignment)) return memory;
  throw std::bad_alloc();
}

void Deallocate(void* memory) noexcept {
  if (memory != nullptr) --live_allocations;
  std::free(memory);
}

}  // namespace

std::int64_t LiveAllocations() { return live_allocations; }

void StartFailing(Failing failing, std::int64_t allowed) {
  chosen_failing = failing;
  still_allowed = allowed;
}

bool StopFailing() { return still_allowed.exchange(kNeverFail) < 0; }

}  // namespace entable::test

using entable::test::AllocateOrNull;
using entable::test::AllocateOrThrow;
using entable::test::Deallocate;

// A sanitizer has its own of each form, so none can be left to call the others.
void* operator new(std::size_t bytes) { return AllocateOrThrow(bytes, {}); }
void* operator new[](std::size_t bytes) { return AllocateOrThrow(bytes, {}); }
void* operator new(std::size_t bytes, std::align_val_t to) { return AllocateOrThrow(bytes, to); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return AllocateOrNull(bytes, {});
}
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return AllocateOrNull(bytes, {});
}
void operator delete(void* memory) noexcept { Deallocate(memory); }
void operator delete[](void* memory) noexcept { Deallocate(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { Deallocate(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { Deallocate(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { Deallocate(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*to*/) noexcept {
  Deallocate(memory);
}
