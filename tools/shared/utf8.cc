#include "tools/shared/utf8.h"

#include <array>
#include <bit>

namespace entable::tools {

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t bytes = std::countl_one(lead);
  if (bytes == 0) return {.code = lead};
  const Character invalid{.code = lead, .valid = false};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return invalid;

  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return invalid;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  if (code < kSmallest[bytes] || code > 0x10FFFF || surrogate) return invalid;
  return {.code = code, .bytes = bytes};
}

}  // namespace entable::tools
