#include "common/cell_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/platform/from_chars.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

constexpr std::uint32_t kLargestGenerationInText = 0x7FFF'FFFF;

template <typename T, typename... Format>
void AppendChars(std::string& out, T number, Format... format) {
  std::array<char, 40> digits{};
  char* const first = digits.data();
  out.append(first, std::to_chars(first, first + digits.size(), number, format...).ptr);
}

template <typename T>
void AppendFloat(std::string& out, T number) {
  if (std::isnan(number)) {
    out += "NaN";
  } else if (std::isinf(number)) {
    out += number < 0 ? "-Infinity" : "Infinity";
  } else {
    // Fixed notation would spell out digits beyond those that the type holds.
    constexpr T kFixedBelow = std::same_as<T, float> ? 1e7 : 1e15;
    const T size = std::abs(number);
    const bool fixed = size == 0 || (size >= static_cast<T>(1e-4) && size < kFixedBelow);
    AppendChars(out, number, fixed ? std::chars_format::fixed : std::chars_format::scientific);
  }
}

std::string_view TrimSpaces(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

template <typename T>
bool ParseWhole(std::string_view text, T& number) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = FromChars(text.data(), end, number);
  if constexpr (std::is_same_v<T, float>) {
    // Too small is 0, as it is for a number that is cast.
    if (double wide = 0;
        error == std::errc::result_out_of_range && ParseWhole(text, wide) && std::abs(wide) < 1) {
      number = static_cast<T>(wide);
      return true;
    }
  }
  return error == std::errc() && stop == end;
}

template <typename T>
bool ParseSigned(std::string_view text, T& number) {
  text = TrimSpaces(text);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  return !text.ends_with(')') && ParseWhole(text, number);  // from_chars would take "nan(1)"
}

}  // namespace

void AppendCell(std::string& out, Bool cell) { out += cell != 0 ? "true" : "false"; }
void AppendCell(std::string& out, std::int32_t cell) { AppendChars(out, cell); }
void AppendCell(std::string& out, std::int64_t cell) { AppendChars(out, cell); }
void AppendCell(std::string& out, float cell) { AppendFloat(out, cell); }
void AppendCell(std::string& out, double cell) { AppendFloat(out, cell); }

void AppendCell(std::string& out, Entity cell) {
  out += '#';
  AppendChars(out, cell.slot());
  if (cell.generation() == 0) return;
  out += 'v';
  AppendChars(out, cell.generation());
}

bool ParseCell(std::string_view text, Bool& cell) {
  static constexpr auto kTrue =
      std::to_array<std::string_view>({"true", "t", "yes", "y", "on", "1"});
  static constexpr auto kFalse =
      std::to_array<std::string_view>({"false", "f", "no", "n", "off", "0"});
  const auto matches = [word = TrimSpaces(text)](std::string_view w) { return SameName(word, w); };
  cell = std::ranges::any_of(kTrue, matches) ? 1 : 0;
  return cell != 0 || std::ranges::any_of(kFalse, matches);
}

bool ParseCell(std::string_view text, std::int32_t& cell) { return ParseSigned(text, cell); }
bool ParseCell(std::string_view text, std::int64_t& cell) { return ParseSigned(text, cell); }
bool ParseCell(std::string_view text, float& cell) { return ParseSigned(text, cell); }
bool ParseCell(std::string_view text, double& cell) { return ParseSigned(text, cell); }

bool ParseCell(std::string_view text, Entity& cell) {
  text = TrimSpaces(text);
  if (!text.starts_with('#')) return false;
  const std::size_t mark = std::min(text.find_first_of("vV"), text.size());
  std::uint32_t slot = 0;
  std::uint32_t generation = 0;
  if (!ParseWhole(text.substr(1, mark - 1), slot)) return false;
  if (mark < text.size() && !ParseWhole(text.substr(mark + 1), generation)) return false;
  cell = Entity(slot, generation);
  return generation <= kLargestGenerationInText;
}

std::string_view BytesOf(const Value& value) {
  if (value.type() != Type::blob) return value.text();
  return {reinterpret_cast<const char*>(value.blob().data()), value.blob().size()};
}

Value BlobOf(std::string_view bytes) { return std::as_bytes(std::span(bytes)); }

void AppendBlobText(std::string& out, std::string_view bytes) {
  out.append("\\x").append(absl::BytesToHexString({bytes.data(), bytes.size()}));
}

bool ParseHexBytes(std::string_view digits, std::string& bytes) {
  if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit)) return false;
  bytes.resize(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    unsigned char byte = 0;
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  return true;
}

std::string DescribeValue(const Value& value) {
  if (value.type() == Type::blob)
    return Abbreviate(to_string(BlobOf(BytesOf(value).substr(0, 64))));
  return value.type() == Type::text ? Quote(Abbreviate(value.text()), '\'') : to_string(value);
}

}  // namespace entable::internal
