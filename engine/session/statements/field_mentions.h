// Where the text of a CHECK names a field, so that it can follow a rename.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_

#include <string_view>
#include <vector>

#include "common/failure.h"

namespace entable::internal {

// In order. `check_sql` is an expression over one component's fields, without subqueries.
std::vector<Span> FindFieldMentions(std::string_view check_sql, std::string_view field);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_
