// Numbers as people write them in files: with either decimal mark, and digits grouped in threes.
#ifndef ENTABLE_ENGINE_FORMATS_NUMBER_TEXT_H_
#define ENTABLE_ENGINE_FORMATS_NUMBER_TEXT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/cell.h"
#include "common/cell_text.h"

namespace entable::internal {

// Every integer up to this size is a DOUBLE.
inline constexpr std::int64_t kLargestExactInteger = std::int64_t{1} << 53;

inline bool IsExactAsDouble(std::int64_t integer) {
  const auto real = static_cast<double>(integer);
  return real < 0x1p63 && static_cast<std::int64_t>(real) == integer;
}

inline bool IsAsciiDigit(char c) { return c >= '0' && c <= '9'; }

// Whether `text` is a number under the decimal mark `decimal`. If so, `plain` is that number as
// std::from_chars reads it.
bool NormalizeNumber(std::string_view text, char decimal, std::string& plain);

// Whether it is a number under either decimal mark.
bool IsNumberText(std::string_view text);

// Digits that a number would lose something of: "007", or a telephone number with its "+".
bool IsDigitCode(std::string_view text);

// "NaN", "Infinity" or "Inf", as programs spell them.
bool IsNonFiniteWord(std::string_view text);

// "true" or "false", in any case. Other spellings are BOOL only in a BOOL field.
std::optional<bool> ParseBoolWord(std::string_view text);

// Takes "12.0" and "1.2e1" too, but never rounds.
std::optional<std::int64_t> ParseWholeNumber(std::string_view plain);

// ParseCell, but an integer may be written as ParseWholeNumber takes it.
template <typename T>
bool ParseFileCell(std::string_view text, T& cell) {
  if (ParseCell(text, cell)) return true;
  if constexpr (std::signed_integral<T>) {
    const std::optional<std::int64_t> whole = ParseWholeNumber(text);
    if (whole && std::in_range<T>(*whole)) {
      cell = static_cast<T>(*whole);
      return true;
    }
  }
  return false;
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_NUMBER_TEXT_H_
