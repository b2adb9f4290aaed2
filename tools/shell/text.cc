#include "tools/shell/text.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "tools/shell/system.h"

namespace entable::shell {
namespace {

using internal::Character;
using internal::DecodeFirstCharacter;

bool IsControl(char32_t code) {
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < ' ' || (code >= 0x7F && code < 0xA0) || breaks_or_reorders;
}

std::string SpellOut(Character character) {
  if (character.code == '\n') return "\\n";
  if (character.code == '\r') return "\\r";
  if (character.code == '\t') return "\\t";
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), character.bytes == 1 ? "\\x%02x" : "\\u%04x",
                static_cast<unsigned>(character.code));
  return text.data();
}

std::string MakeVisible(std::string_view text, bool keep_newlines) {
  std::string visible;
  while (!text.empty()) {
    const Character next = DecodeFirstCharacter(text);
    if (next.valid && (!IsControl(next.code) || (keep_newlines && next.code == '\n'))) {
      visible += text.substr(0, next.bytes);
    } else {
      visible += SpellOut(next);
    }
    text.remove_prefix(next.bytes);
  }
  return visible;
}

std::size_t WidthOf(Character character) {
  const int width = character.bytes == 1 ? 1 : WidthOfCharacter(character.code);
  return width < 0 ? 1 : width;
}

}  // namespace

std::string Visible(std::string_view text) { return MakeVisible(text, false); }
std::string VisibleLines(std::string_view text) { return MakeVisible(text, true); }

std::size_t Width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character next = DecodeFirstCharacter(text);
    width += WidthOf(next);
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::string CutToWidth(std::string_view text, std::size_t width) {
  if (Width(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t used = 1;;) {
    const Character next = DecodeFirstCharacter(text.substr(end));
    used += WidthOf(next);
    if (used > width) return std::string(text.substr(0, end)) + "…";
    end += next.bytes;
  }
}

std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

}  // namespace entable::shell
