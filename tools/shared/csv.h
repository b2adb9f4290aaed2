// A result as CSV, in which no text is a formula to a spreadsheet.
#ifndef ENTABLE_TOOLS_SHARED_CSV_H_
#define ENTABLE_TOOLS_SHARED_CSV_H_

#include <cstddef>
#include <string>

#include "entable/query_result.h"

namespace entable::tools {

// Each ends in a newline.
std::string CsvHeader(const QueryResult& result);
std::string CsvRow(const QueryResult& result, std::size_t row);

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_CSV_H_
