// What g++ and Clang have built in, and other compilers have not. With those two each is one or two
// instructions.
#ifndef ENTABLE_COMMON_PLATFORM_COMPILER_H_
#define ENTABLE_COMMON_PLATFORM_COMPILER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "absl/numeric/int128.h"

namespace entable::internal {

// Asks the cache for memory that is about to be used.
inline void Prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// The same, for a function that does nothing else: g++ would drop the calls to it.
inline void Fetch(const void* address) {
  Prefetch(address);
#ifdef __GNUC__
  asm volatile("");
#endif
}

// Likewise for what lies so many bytes on, which may be nothing.
inline void FetchPast(const void* start, std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Fetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(start) + bytes));
}

// Each sets `result` to the lower bits, and says whether those are not all.
#ifdef __GNUC__
template <std::signed_integral T>
bool AddOverflows(T a, T b, T& result) {
  return __builtin_add_overflow(a, b, &result);
}
template <std::signed_integral T>
bool SubtractOverflows(T a, T b, T& result) {
  return __builtin_sub_overflow(a, b, &result);
}
template <std::signed_integral T>
bool MultiplyOverflows(T a, T b, T& result) {
  return __builtin_mul_overflow(a, b, &result);
}
#else
template <std::signed_integral T>
bool AddOverflows(T a, T b, T& result) {
  return (result = static_cast<T>(absl::int128{a} + b)) != absl::int128{a} + b;
}
template <std::signed_integral T>
bool SubtractOverflows(T a, T b, T& result) {
  return (result = static_cast<T>(absl::int128{a} - b)) != absl::int128{a} - b;
}
template <std::signed_integral T>
bool MultiplyOverflows(T a, T b, T& result) {
  return (result = static_cast<T>(absl::int128{a} * b)) != absl::int128{a} * b;
}
#endif

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_PLATFORM_COMPILER_H_
