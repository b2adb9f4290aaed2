#include "engine/formats/number_text.h"

#include <algorithm>
#include <cmath>

#include "common/strings.h"

namespace entable::internal {
namespace {

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t TakeDigits(std::string_view& text, std::string& plain) {
  std::size_t count = 0;
  while (count < text.size() && IsAsciiDigit(text[count])) ++count;
  plain.append(text.data(), count);
  text.remove_prefix(count);
  return count;
}

void TakeNumberSign(std::string_view& text, std::string& plain) {
  if (TakePrefix(text, "-") || TakePrefix(text, "\u2212")) {
    plain += '-';
  } else {
    TakePrefix(text, "+");
  }
}

bool TakeGroupMark(std::string_view& text, char decimal) {
  return TakePrefix(text, decimal == '.' ? "," : ".") || TakePrefix(text, "\u00A0") ||
         TakePrefix(text, "\u202F");
}

}  // namespace

bool NormalizeNumber(std::string_view text, char decimal, std::string& plain) {
  plain.clear();
  TakeNumberSign(text, plain);
  if (!text.empty() && !IsAsciiDigit(text[0]) && text[0] != decimal) {
    if (text[0] == '-' || !IsNonFiniteWord(text)) return false;
    plain += text;
    return true;
  }
  const bool leading_zero = text.starts_with('0');
  std::size_t digits = TakeDigits(text, plain);
  if (digits >= 1 && digits <= 3 && !leading_zero) {
    while (TakeGroupMark(text, decimal)) {
      if (TakeDigits(text, plain) != 3) return false;
    }
  }
  if (TakePrefix(text, {&decimal, 1})) {
    plain += '.';
    digits += TakeDigits(text, plain);
  }
  if (TakePrefix(text, "e") || TakePrefix(text, "E")) {
    plain += 'e';
    TakeNumberSign(text, plain);
    if (TakeDigits(text, plain) == 0) return false;
  }
  return digits > 0 && text.empty();
}

bool IsNumberText(std::string_view text) {
  std::string plain;
  return NormalizeNumber(text, '.', plain) || NormalizeNumber(text, ',', plain);
}

bool IsDigitCode(std::string_view text) {
  constexpr std::size_t kShortestTelephoneNumber = 7;
  if (TakePrefix(text, "+")) {
    if (text.size() >= kShortestTelephoneNumber && std::ranges::all_of(text, IsAsciiDigit)) {
      return true;
    }
  } else {
    TakePrefix(text, "-");
  }
  return text.size() > 1 && text[0] == '0' && IsAsciiDigit(text[1]);
}

bool IsNonFiniteWord(std::string_view text) {
  TakePrefix(text, "-");
  return text == "NaN" || text == "nan" || text == "Infinity" || text == "Inf" || text == "inf";
}

std::optional<bool> ParseBoolWord(std::string_view text) {
  if (SameName(text, "true")) return true;
  if (SameName(text, "false")) return false;
  return std::nullopt;
}

std::optional<std::int64_t> ParseWholeNumber(std::string_view plain) {
  constexpr std::ptrdiff_t kDigitsOfDouble = 15;
  const std::size_t exponent = plain.find_first_of("eE");
  if (exponent == std::string_view::npos) {
    const std::size_t point = std::min(plain.find('.'), plain.size());
    std::int64_t whole = 0;
    if (plain.find_first_not_of('0', point + 1) != std::string_view::npos) return std::nullopt;
    return ParseCell(plain.substr(0, point), whole) ? std::optional(whole) : std::nullopt;
  }
  const std::string_view digits = plain.substr(0, plain.find_last_not_of("0eE", exponent) + 1);
  double value = 0;
  if (std::ranges::count_if(digits, IsAsciiDigit) > kDigitsOfDouble || !ParseCell(plain, value) ||
      value != std::trunc(value) || std::abs(value) >= kLargestExactInteger) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace entable::internal
