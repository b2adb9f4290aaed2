// ENTABLE_ASSERT states an invariant of the library's own, never a demand on its input. Debug and
// sanitizer builds stop where one is broken. With NDEBUG the condition is compiled but not run.
#ifndef ENTABLE_COMMON_ASSERT_H_
#define ENTABLE_COMMON_ASSERT_H_

#include <cstdio>
#include <cstdlib>

namespace entable::internal {

#ifdef NDEBUG
inline constexpr bool kAssertions = false;
#else
inline constexpr bool kAssertions = true;
#endif

[[noreturn]] inline void FailAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
  std::abort();
}

}  // namespace entable::internal

#define ENTABLE_ASSERT(...)                           \
  (!::entable::internal::kAssertions || (__VA_ARGS__) \
       ? void()                                       \
       : ::entable::internal::FailAssertion(#__VA_ARGS__, __FILE__, __LINE__))

#endif  // ENTABLE_COMMON_ASSERT_H_
