#include "tests/sqllogictest/answer.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

namespace entable::test {
namespace {

double AsReal(const Value& value) {
  if (value.type() == Type::boolean) return value.as<bool>() ? 1 : 0;
  if (value.type() == Type::text) return std::strtod(to_string(value).c_str(), nullptr);
  return value.as<double>();
}

std::int64_t AsInteger(const Value& value) {
  if (value.type() == Type::int64) return value.as<std::int64_t>();
  if (value.type() == Type::text) return std::strtoll(to_string(value).c_str(), nullptr, 10);
  const double real = AsReal(value);
  if (std::isnan(real)) return 0;
  if (std::abs(real) >= 0x1p63) return real < 0 ? INT64_MIN : INT64_MAX;
  return static_cast<std::int64_t>(real);
}

std::string FormatByLetter(const Value& value, char letter) {
  if (value.is_null()) return "NULL";
  if (letter == 'I') return std::to_string(static_cast<std::int32_t>(AsInteger(value)));
  if (letter == 'R') {
    std::array<char, 320> digits{};
    const double real = AsReal(value) + 0.0;  // The corpus has no negative zero.
    return {digits.data(),
            std::to_chars(digits.begin(), digits.end(), real, std::chars_format::fixed, 3).ptr};
  }
  std::string text = to_string(value);
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '@');
  return text.empty() ? "(empty)" : text;
}

std::string HashOfValues(const Lines& values) {
  std::string text;
  for (const std::string& value : values) text.append(value).push_back('\n');
  std::array<unsigned char, 16> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL does not offer MD5");
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : digest) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

}  // namespace

Lines FormatAnswer(const Record& record, const QueryResult& result) {
  std::vector<Lines> rows(result.row_count());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < record.letters.size(); ++column) {
      rows[row].push_back(FormatByLetter(result.at(row, column), record.letters[column]));
    }
  }
  if (record.order == "rowsort") std::ranges::sort(rows);

  Lines values;
  for (const Lines& row : rows) values.insert(values.end(), row.begin(), row.end());
  if (record.order == "valuesort") std::ranges::sort(values);

  constexpr std::string_view kHashed = " values hashing to ";
  if (record.expected.size() != 1 || record.expected[0].find(kHashed) == std::string::npos) {
    return values;
  }
  return {Cat({std::to_string(values.size()), kHashed, HashOfValues(values)})};
}

}  // namespace entable::test
