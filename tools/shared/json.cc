#include "tools/shared/json.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "tools/shared/utf8.h"

namespace entable::tools {

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const auto [code, bytes, valid] = FirstCharacter(text);
    if (!valid) {
      json += "\\ufffd";
    } else if (code == '"' || code == '\\') {
      json += {'\\', text[0]};
    } else if (code == '\n') {
      json += "\\n";
    } else if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029) {
      // Some readers end a line at U+0085, U+2028 and U+2029.
      std::array<char, 16> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned>(code));
      json += escape.data();
    } else {
      json += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return json += '"';
}

std::string JsonValue(const Value& value) {
  if (value.is_null()) return "null";
  const Type type = value.type();
  const bool is_float = type == Type::float32 || type == Type::float64;
  const bool is_string = type == Type::text || type == Type::entity ||
                         (is_float && !std::isfinite(value.as<double>()));
  return is_string ? JsonString(to_string(value)) : to_string(value);
}

}  // namespace entable::tools
