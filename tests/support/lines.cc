#include "tests/support/lines.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace entable::test {
namespace {

constexpr std::size_t kRowsShown = 20;
constexpr std::size_t kRowsBeforeDifference = 5;

std::string FormatCell(const Value& value) {
  std::string text;
  for (const char c : to_string(value)) text += c == '\n' ? "\\n" : std::string(1, c);
  return text.empty() ? "''" : text;
}

std::string ShowRows(std::string_view title, const Lines& rows, std::size_t first) {
  std::string text = Cat({"  ", title, " ", std::to_string(rows.size()), " rows\n"});
  if (first > 0) text += "    ...\n";
  const std::size_t end = std::min(rows.size(), first + kRowsShown);
  for (std::size_t i = first; i < end; ++i) text += Cat({"    ", rows[i], "\n"});
  if (end < rows.size()) text += "    ...\n";
  return text;
}

}  // namespace

std::string Cat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string Join(const Lines& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

Lines Split(std::string_view text, char separator) {
  Lines parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(Trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string_view Trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") - first + 1);
}

Lines Sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

std::string FormatRow(std::span<const Value> row) {
  Lines cells;
  for (const Value& value : row) cells.push_back(FormatCell(value));
  return Join(cells, " | ");
}

Lines FormatRows(const QueryResult& result) {
  Lines lines;
  std::vector<Value> cells(result.columns().size());
  for (std::size_t row = 0; row < result.row_count(); ++row) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = result.at(row, i);
    lines.push_back(FormatRow(cells));
  }
  return lines;
}

std::string DescribeDifference(const Lines& expected, const Lines& actual) {
  const auto same =
      static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  const std::size_t first = same - std::min(same, kRowsBeforeDifference);
  return ShowRows("expected", expected, first) + ShowRows("got", actual, first);
}

Lines ReadLines(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  Lines lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& path,
                                             std::initializer_list<std::string_view> extensions) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (std::ranges::count(extensions, entry.path().extension().string()) > 0) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace entable::test
