#include "tools/shared/csv.h"

#include <algorithm>
#include <string_view>

#include "entable/detail/strings.h"
#include "tools/shared/trim.h"

namespace entable::tools {
namespace {

using internal::Quote;

bool LooksLikeFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = Trim(text);
  if (text.starts_with('=') || text.starts_with('@')) return true;
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  return has_sign && text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

std::string CsvText(std::string_view text) {
  if (LooksLikeFormula(text)) return Quote("'" + std::string(text), '"');
  // Some spreadsheets also split at semicolons and tabs.
  const bool plain = !text.empty() && text == Trim(text) && text != R"(\N)" &&
                     text.find_first_of(",;\t\"\r\n") == std::string_view::npos;
  return plain ? std::string(text) : Quote(text, '"');
}

}  // namespace

std::string CsvHeader(const QueryResult& result) {
  std::string line;
  for (const Column& column : result.columns()) line += CsvText(column.name) + ",";
  if (!line.empty()) line.back() = '\n';
  return line;
}

std::string CsvRow(const QueryResult& result, std::size_t row) {
  std::string line;
  for (std::size_t column = 0; column < result.columns().size(); ++column) {
    const Value value = result.at(row, column);
    if (!value.is_null())
      line += value.type() == Type::text ? CsvText(value.text()) : to_string(value);
    line += ',';
  }
  if (!line.empty()) line.back() = '\n';
  return line;
}

}  // namespace entable::tools
