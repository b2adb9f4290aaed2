// ALTER COLUMN. A change of type writes a new column beside the old one, so it takes time and
// memory in proportion to the rows.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_ALTER_FIELD_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_ALTER_FIELD_H_

#include <string_view>

#include "engine/session/statements/statements.h"

namespace entable::internal {

// `component` is a copy, and the caller undoes what a failure leaves.
void AlterField(const Request& request, const Component& component, const ast::AlterField& alter);

// Runs UPDATE `component` SET `field` = `value_sql`, and places its failure at `span`.
void FillField(const Request& request, const Component& component, std::string_view field,
               std::string_view value_sql, Span span);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_ALTER_FIELD_H_
