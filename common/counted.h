// Heap memory that counts towards memory_limit, for what is too small or too odd in size to be a
// block. Each allocation takes 16 bytes more, to remember its account.
#ifndef ENTABLE_COMMON_COUNTED_H_
#define ENTABLE_COMMON_COUNTED_H_

#include <cstddef>
#include <vector>

namespace entable::internal {

// Fails as AllocateBlock does.
void* AllocateCounted(std::size_t bytes);
void FreeCounted(void* memory) noexcept;

template <typename T>
struct CountedAllocator {
  using value_type = T;

  CountedAllocator() = default;
  template <typename U>
  explicit CountedAllocator(const CountedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(AllocateCounted(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { FreeCounted(memory); }
  friend bool operator==(CountedAllocator, CountedAllocator) = default;
};

template <typename T>
using CountedVector = std::vector<T, CountedAllocator<T>>;

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_COUNTED_H_
