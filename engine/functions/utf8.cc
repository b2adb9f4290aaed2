#include "engine/functions/utf8.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "common/strings.h"

namespace entable::internal {
namespace {

// Every `step`th code point from `first` to `last` is a capital, `to_lower` before its small
// letter.
struct CapitalRange {
  int first;
  int last;
  int to_lower;
  int step;
};

constexpr auto kCapitalRanges = std::to_array<CapitalRange>({
    {0xC0, 0xD6, 32, 1},    {0xD8, 0xDE, 32, 1},   {0x100, 0x12E, 1, 2},    {0x132, 0x136, 1, 2},
    {0x139, 0x147, 1, 2},   {0x14A, 0x176, 1, 2},  {0x178, 0x178, -121, 1}, {0x179, 0x17D, 1, 2},
    {0x18F, 0x18F, 202, 1}, {0x1A0, 0x1A4, 1, 2},  {0x1AF, 0x1AF, 1, 1},    {0x1CD, 0x1DB, 1, 2},
    {0x1DE, 0x1EE, 1, 2},   {0x1F8, 0x21E, 1, 2},  {0x222, 0x232, 1, 2},    {0x386, 0x386, 38, 1},
    {0x388, 0x38A, 37, 1},  {0x38C, 0x38C, 64, 1}, {0x38E, 0x38F, 63, 1},   {0x391, 0x3A1, 32, 1},
    {0x3A3, 0x3AB, 32, 1},  {0x3D8, 0x3EE, 1, 2},  {0x400, 0x40F, 80, 1},   {0x410, 0x42F, 32, 1},
    {0x460, 0x480, 1, 2},   {0x48A, 0x4BE, 1, 2},  {0x4C0, 0x4C0, 15, 1},   {0x4C1, 0x4CD, 1, 2},
    {0x4D0, 0x52E, 1, 2},   {0x531, 0x556, 48, 1}, {0x1E00, 0x1E94, 1, 2},  {0x1EA0, 0x1EFE, 1, 2},
});

bool IsCapitalOf(const CapitalRange& range, int code) {
  return code >= range.first && code <= range.last && (code - range.first) % range.step == 0;
}

int LowerLetter(int code) {
  if (code == U'İ') return 'i';
  if (code == U'ẞ') return U'ß';
  for (const CapitalRange& range : kCapitalRanges) {
    if (IsCapitalOf(range, code)) return code + range.to_lower;
  }
  return code;
}

int UpperLetter(int code) {
  if (code == U'ı') return 'I';
  if (code == U'ſ') return 'S';
  if (code == U'ς') return U'Σ';
  if (code == 0xB5) return 0x39C;  // the micro sign, to a capital mu
  for (const CapitalRange& range : kCapitalRanges) {
    if (IsCapitalOf(range, code - range.to_lower)) return code - range.to_lower;
  }
  return code;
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

char32_t DecodeCharacter(std::string_view character) {
  char32_t code = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) code &= 0x7FU >> std::min<std::size_t>(character.size(), 4);
  for (const char byte : character.substr(1, 3)) {
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  return code;
}

char* EncodeCharacter(char32_t code, char* out) {
  static constexpr std::array<char32_t, 4> kLeadBits = {0, 0xC0, 0xE0, 0xF0};
  int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  *out++ = static_cast<char>(kLeadBits[more] | code >> (6 * more));
  while (more-- > 0) *out++ = static_cast<char>(0x80 | (code >> (6 * more) & 0x3F));
  return out;
}

std::size_t FindPart(std::string_view text, std::string_view part, std::size_t from) {
  // Too short for a quadratic search to matter, or for memmem's table to pay.
  constexpr std::size_t kShortText = 128;
  if (part.size() <= 1) return text.find(part, from);
  if (text.size() - from <= kShortText) return FindInShortText(text, part, from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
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
    const std::string_view character = FirstCharacters(text, 1);
    const auto code = static_cast<int>(DecodeCharacter(character));
    const int changed = to == LetterCase::kLower ? LowerLetter(code) : UpperLetter(code);
    out = changed == code || character.size() == 1
              ? std::copy(character.begin(), character.end(), out)
              : EncodeCharacter(static_cast<char32_t>(changed), out);
    text.remove_prefix(character.size());
  }
  return out;
}

}  // namespace entable::internal
