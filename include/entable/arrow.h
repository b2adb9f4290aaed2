// Tables to and from other libraries, through Arrow's C stream interface.
#ifndef ENTABLE_ARROW_H_
#define ENTABLE_ARROW_H_

#include <string_view>

#include "entable/arrow_abi.h"
#include "entable/error.h"
#include "entable/query_result.h"
#include "entable/world.h"

namespace entable {

// Fills `out` with a stream of the result's rows, which the caller must release. Numbers and
// entities are shared with the result, not copied. The stream and its arrays stay valid after the
// result and the world have gone, and any thread may use them.
Result<void> to_arrow(const QueryResult& result, ArrowArrayStream* out);

// These three copy all of `stream` into the world or change nothing, and release it either way.
// They follow the world's thread rule.

// Makes a component with a field for each column, and an entity for each row.
Result<QueryResult> create_from_arrow(World& world, std::string_view component,
                                      ArrowArrayStream* stream);

// Inserts into a pattern such as "{Position, Velocity}". Each column names a field, as `x` or
// `Position.x`. With a column named `entity` the components go to those entities, not to new ones.
Result<QueryResult> insert_from_arrow(World& world, std::string_view pattern,
                                      ArrowArrayStream* stream);

// Sets those fields of the entities in the column `entity`, passing over any that do not match the
// pattern.
Result<QueryResult> update_from_arrow(World& world, std::string_view pattern,
                                      ArrowArrayStream* stream);

}  // namespace entable

#endif  // ENTABLE_ARROW_H_
