// Results as aligned columns. Each cell is formatted twice, to measure it and to print it, so that
// no copy of the result is held.
#ifndef ENTABLE_TOOLS_SHELL_TABLE_H_
#define ENTABLE_TOOLS_SHELL_TABLE_H_

#include <cstddef>

#include "entable/query_result.h"

namespace entable::shell {

// Every row and every character.
void PrintTable(const QueryResult& result);
void PrintMarkdown(const QueryResult& result);

// For a person at a terminal: the first and last rows, long text cut to fit, and the row count.
void PrintShortTable(const QueryResult& result, std::size_t terminal_width);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_TABLE_H_
