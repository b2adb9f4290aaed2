#include "engine/functions/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "common/platform/system.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

char32_t LetterInCase(char32_t letter, LetterCase to) {
  // utf8proc gives it a capital, which Unicode's own mapping does not.
  if (letter == U'ß') return letter;
  const auto code = static_cast<utf8proc_int32_t>(letter);
  return to == LetterCase::kLower ? utf8proc_tolower(code) : utf8proc_toupper(code);
}

// The top bit of each of the eight bytes at `at` that is `byte`, and perhaps of some after one.
std::uint64_t BytesEqualTo(const char* at, char byte) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= kOnes * static_cast<unsigned char>(byte);
  return (word - kOnes) & ~word & kOnes << 7;
}

// Tries eight places at a time for the first and last bytes of `part`.
std::size_t FindInShortText(std::string_view text, std::string_view part, std::size_t from) {
  if (text.size() < from + part.size() + 7) return text.find(part, from);
  const std::size_t last = text.size() - part.size() - 7;
  for (std::size_t next = from; next < last + 8; next += 8) {
    const std::size_t at = std::min(next, last);
    std::uint64_t places = BytesEqualTo(&text[at], part.front()) &
                           BytesEqualTo(&text[at + part.size() - 1], part.back());
    for (; places != 0; places &= places - 1) {
      const std::size_t place = at + std::countr_zero(places) / 8;
      if (std::memcmp(&text[place], part.data(), part.size()) == 0) return place;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view FirstCharacters(std::string_view text, std::uint64_t count) {
  if (count >= text.size()) return text;
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    ++end;
    while (end < text.size() && IsContinuationByte(text[end])) ++end;
  }
  return text.substr(0, end);
}

std::string_view LastCharacters(std::string_view text, std::uint64_t count) {
  if (count >= text.size()) return text;
  std::size_t begin = text.size();
  for (; count > 0 && begin > 0; --count) {
    --begin;
    while (begin > 0 && IsContinuationByte(text[begin])) --begin;
  }
  return text.substr(begin);
}

char* EncodeCharacter(char32_t code, char* out) {
  return out + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code),
                                    reinterpret_cast<utf8proc_uint8_t*>(out));
}

std::size_t FindPart(std::string_view text, std::string_view part, std::size_t from) {
  // Too short for a quadratic search to matter, or for a table to pay.
  constexpr std::size_t kShortText = 128;
  if (part.size() <= 1) return text.find(part, from);
  if (text.size() - from <= kShortText) return FindInShortText(text, part, from);
  const std::size_t found = FindBytes(text.substr(from), part);
  return found == std::string_view::npos ? found : from + found;
}

std::size_t SizeInCase(std::string_view text, LetterCase to) {
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  if (all_bits < 0x80) return text.size();
  std::size_t size = text.size();
  std::array<char, 4> scratch{};
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (static_cast<unsigned char>(text[i]) < 0xC0) continue;
    const Character next = DecodeFirstCharacter(text.substr(i));
    if (!next.valid) continue;
    size += EncodeCharacter(LetterInCase(next.code, to), scratch.data()) - scratch.data();
    size -= next.bytes;
  }
  return size;
}

char* ChangeCase(std::string_view text, LetterCase to, char* out) {
  const char first = to == LetterCase::kLower ? 'A' : 'a';
  while (!text.empty()) {
    const char byte = text.front();
    if (static_cast<unsigned char>(byte) < 0x80) {
      *out++ = byte >= first && byte < first + 26 ? static_cast<char>(byte ^ 0x20) : byte;
      text.remove_prefix(1);
      continue;
    }
    const Character next = DecodeFirstCharacter(text);
    if (next.valid) {
      out = EncodeCharacter(LetterInCase(next.code, to), out);
    } else {
      *out++ = byte;
    }
    text.remove_prefix(next.bytes);
  }
  return out;
}

}  // namespace entable::internal
