// Text and results as lists of lines, the form in which tests compare and print them.
#ifndef ENTABLE_TESTS_SUPPORT_LINES_H_
#define ENTABLE_TESTS_SUPPORT_LINES_H_

#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "entable/query_result.h"

namespace entable::test {

using Lines = std::vector<std::string>;

// Unlike those of `+`, the parts are evaluated in order, so a seed means one thing to all
// compilers.
std::string Cat(std::initializer_list<std::string_view> parts);
std::string Join(const Lines& parts, std::string_view separator);
// The parts are trimmed.
Lines Split(std::string_view text, char separator);
std::string_view Trim(std::string_view text);
Lines Sorted(Lines lines);

// One line a row, such as `#1 | 2.5 | NULL`. Empty text is `''` and a line break is `\n`.
std::string FormatRow(std::span<const Value> row);
Lines FormatRows(const QueryResult& result);
// Both lists, from near their first difference.
std::string DescribeDifference(const Lines& expected, const Lines& actual);

// Without their LF or CRLF. Throws std::runtime_error if the file cannot be read.
Lines ReadLines(const std::filesystem::path& path);
// `path` if it is a file, else the files below it that have one of the extensions, sorted.
std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& path,
                                             std::initializer_list<std::string_view> extensions);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_LINES_H_
