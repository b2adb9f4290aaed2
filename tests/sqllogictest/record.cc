#include "tests/sqllogictest/record.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <sstream>
#include <stdexcept>

namespace entable::test {
namespace {

std::string WidenFloatTypes(const std::string& sql) {
  std::string widened;
  std::string word;
  bool quoted = false;
  for (const char c : sql + '\n') {
    if (!quoted && (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_')) {
      word += c;
      continue;
    }
    const bool narrow =
        strcasecmp(word.c_str(), "FLOAT") == 0 || strcasecmp(word.c_str(), "REAL") == 0;
    widened.append(narrow ? "DOUBLE" : word).push_back(c);
    word.clear();
    if (c == '\'') quoted = !quoted;
  }
  return widened;
}

// Reads the lines after a record's heading, up to a blank one. Leaves `next` there.
void ReadRecordBody(const Lines& lines, std::size_t& next, Record& record) {
  Lines sql;
  Lines* part = &sql;
  for (; next < lines.size() && !lines[next].empty(); ++next) {
    if (lines[next] == "----") {
      part = &record.expected;
    } else if (!lines[next].starts_with('#')) {
      part->push_back(lines[next]);
    }
  }
  record.sql = WidenFloatTypes(Join(sql, "\n"));
}

}  // namespace

std::vector<Record> ReadRecords(const std::filesystem::path& path) {
  const Lines lines = ReadLines(path);
  std::vector<Record> records;
  bool skip = false;
  for (std::size_t next = 0; next < lines.size();) {
    std::string command;
    std::string first;
    std::string second;
    std::istringstream(lines[next++]) >> command >> first >> second;
    if (command.empty() || command.starts_with('#')) continue;
    if (command == "skipif" || command == "onlyif") {
      skip = skip || (first == "postgresql") == (command == "skipif");
      continue;
    }
    if (command == "statement" || command == "query") {
      Record record{.line = next};
      if (command == "query") record = {Record::Kind::kQuery, next, "", first, second};
      if (first == "error") record.kind = Record::Kind::kFailingStatement;
      ReadRecordBody(lines, next, record);
      if (!skip) records.push_back(std::move(record));
    } else if (command == "halt") {
      if (!skip) break;
    } else if (command != "hash-threshold") {
      throw std::runtime_error(
          Cat({path.string(), ":", std::to_string(next), ": unknown record '", command, "'"}));
    }
    skip = false;
  }
  return records;
}

}  // namespace entable::test
