#include "engine/formats/csv_text.h"

#include <algorithm>

#include "common/strings.h"
#include "engine/formats/number_text.h"

namespace entable::internal {

bool NeedsCsvQuotes(std::string_view text, char delimiter, std::string_view null) {
  if (text.empty() || text == null || text == kNullMark) return true;
  if (text.front() == ' ' || text.back() == ' ') return true;
  if (text.starts_with("\uFEFF") || SameName(text.substr(0, 4), "sep=")) return true;
  const auto is_special = [delimiter](char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '"' || c == delimiter || c == ',' ||
           c == ';' || c == '|';
  };
  return std::ranges::any_of(text, is_special) || ParseBoolWord(text).has_value() ||
         IsNumberText(text);
}

}  // namespace entable::internal
