#include "tools/shell/format.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/shared/csv.h"
#include "tools/shared/json.h"
#include "tools/shell/interrupt.h"
#include "tools/shell/streams.h"
#include "tools/shell/table.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

using tools::JsonString;
using tools::JsonValue;

void PrintCsv(const QueryResult& result) {
  Print(tools::CsvHeader(result));
  for (std::size_t row = 0; row < result.row_count() && !Interrupted(); ++row)
    Print(tools::CsvRow(result, row));
}

// A reader keeps only one value of a key, so a repeated name becomes x_2, x_3 and so on.
std::vector<std::string> JsonKeys(const std::vector<Column>& columns) {
  std::set<std::string> taken;
  for (const Column& column : columns) taken.insert(column.name);
  std::map<std::string, int> uses;
  std::vector<std::string> keys;
  for (const Column& column : columns) {
    std::string key = column.name;
    if (int& count = uses[column.name]; ++count > 1) {
      while (!taken.insert(key = column.name + "_" + std::to_string(count)).second) ++count;
    }
    keys.push_back(JsonString(key) + ": ");
  }
  return keys;
}

void PrintJson(const QueryResult& result) {
  const std::vector<std::string> keys = JsonKeys(result.columns());
  Print("[");
  for (std::size_t row = 0; row < result.row_count() && !Interrupted(); ++row) {
    Print(row == 0 ? "{" : ",\n {");
    for (std::size_t column = 0; column < keys.size(); ++column) {
      if (column > 0) Print(", ");
      Print(keys[column]);
      Print(JsonValue(result.at(row, column)));
    }
    Print("}");
  }
  Print("]\n");
}

}  // namespace

std::optional<Format> FormatNamed(std::string_view name) {
  const auto found = std::ranges::find(kFormatNames, LowerCase(name));
  if (found == kFormatNames.end()) return std::nullopt;
  return static_cast<Format>(found - kFormatNames.begin());
}

void PrintResult(const QueryResult& result, Format format) {
  switch (format) {
    case Format::kTable:
      return PrintTable(result);
    case Format::kCsv:
      return PrintCsv(result);
    case Format::kJson:
      return PrintJson(result);
    case Format::kMarkdown:
      return PrintMarkdown(result);
  }
}

}  // namespace entable::shell
