// A list such as `damage DOUBLE, "unit id" TEXT`, which settles the columns of a file.
#ifndef ENTABLE_PARSER_COLUMN_TYPES_H_
#define ENTABLE_PARSER_COLUMN_TYPES_H_

#include <string_view>
#include <vector>

#include "entable/query_result.h"

namespace entable::internal {

// Any word may be a name here. Bad text throws a Failure, whose span counts from its start.
std::vector<Column> ParseColumnTypes(std::string_view text);

}  // namespace entable::internal

#endif  // ENTABLE_PARSER_COLUMN_TYPES_H_
