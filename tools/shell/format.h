// The formats in which results are printed.
#ifndef ENTABLE_TOOLS_SHELL_FORMAT_H_
#define ENTABLE_TOOLS_SHELL_FORMAT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "entable/query_result.h"

namespace entable::shell {

enum class Format : std::uint8_t { kTable, kCsv, kJson, kMarkdown };

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> kFormatNames = {"table", "csv", "json",
                                                                 "markdown"};

std::optional<Format> FormatNamed(std::string_view name);

// Prints all of a result that has columns, unless Ctrl-C stops it.
void PrintResult(const QueryResult& result, Format format);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_FORMAT_H_
