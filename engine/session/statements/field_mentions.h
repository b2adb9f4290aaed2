// Where the text of a CHECK names a field, so that it can follow a rename.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_

#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "storage/schema/schema.h"

namespace entable::internal {

struct FieldMention {
  Span span;
  std::string path;  // without the name of the component
};

// Of `field`, of a leaf of it, or of a composite that it is a leaf of, in order. `check_sql` is an
// expression over the component's fields, without subqueries.
std::vector<FieldMention> FindFieldMentions(std::string_view check_sql, const Component& component,
                                            std::string_view field);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_FIELD_MENTIONS_H_
