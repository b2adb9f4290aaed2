// What the CSV writer does to text so that it stays text, and the reader has to know.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_TEXT_H_
#define ENTABLE_ENGINE_FORMATS_CSV_TEXT_H_

#include <string>
#include <string_view>

#include "engine/formats/table_file.h"

namespace entable::internal {

// The delimiters that are detected. Of two that fit a file equally well, the earlier is taken.
inline constexpr std::string_view kUsualDelimiters = "\t;,|";

// The delimiter to write, and to assume where a file shows none.
inline char UsualDelimiter(const FileOptions& options) {
  if (options.format == FileFormat::kTsv) return '\t';
  return options.decimal == ',' ? ';' : ',';
}

// For a message, as the option takes it.
inline std::string SpellDelimiter(char delimiter) {
  if (delimiter == kRunsOfBlanks) return "'spaces'";
  return delimiter == '\t' ? "'\\t'" : std::string{'\'', delimiter, '\''};
}

// Unquoted, this is always NULL. It keeps a row of NULL texts from being an empty row.
inline constexpr std::string_view kNullMark = "\\N";

// Whether `text` would read back as anything else without quotes: as several cells, a number, NULL.
bool NeedsCsvQuotes(std::string_view text, char delimiter, std::string_view null);

// Whether the writer puts an apostrophe before `text`: a spreadsheet would run it, or it would be
// taken for a text that was escaped.
inline bool NeedsFormulaEscape(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' ");
  return start != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[start]) != std::string_view::npos;
}

inline std::string_view UnescapeFormula(std::string_view text) {
  return text.starts_with('\'') && NeedsFormulaEscape(text) ? text.substr(1) : text;
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_TEXT_H_
