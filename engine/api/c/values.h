// Values to and from their C form.
#ifndef ENTABLE_ENGINE_API_C_VALUES_H_
#define ENTABLE_ENGINE_API_C_VALUES_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "common/vector.h"
#include "entable/entable_c.h"
#include "entable/value.h"

namespace entable::internal {

// `what` names them in an error.
std::string_view BytesFromC(entable_text bytes, std::string_view what);
std::vector<Value> ValuesFromC(const entable_value* values, std::size_t count);
// Text is borrowed from the column.
entable_value CellToC(const Vector& column, std::size_t row);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_C_VALUES_H_
