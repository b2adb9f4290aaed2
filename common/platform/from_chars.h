// std::from_chars, also for floats where the standard library lacks that, as libc++ does.
#ifndef ENTABLE_COMMON_PLATFORM_FROM_CHARS_H_
#define ENTABLE_COMMON_PLATFORM_FROM_CHARS_H_

#include <charconv>

#ifndef __cpp_lib_to_chars
#include <algorithm>
#include <concepts>

#include "absl/strings/charconv.h"
#endif

namespace entable::internal {

template <typename T>
std::from_chars_result FromChars(const char* first, const char* last, T& number) {
  return std::from_chars(first, last, number);
}

#ifndef __cpp_lib_to_chars
// Unlike the standard's, Abseil's takes hexadecimal, and sets a number that is out of range.
template <std::floating_point T>
std::from_chars_result FromChars(const char* first, const char* last, T& number) {
  T read = 0;
  last = std::find_if(first, last, [](char each) { return each == 'x' || each == 'X'; });
  const auto [stop, error] = absl::from_chars(first, last, read);
  if (error == std::errc()) number = read;
  return {stop, error};
}
#endif

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_PLATFORM_FROM_CHARS_H_
