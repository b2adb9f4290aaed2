// Values to and from their C form.
#ifndef ENTABLE_ENGINE_API_C_VALUES_H_
#define ENTABLE_ENGINE_API_C_VALUES_H_

#include <cstddef>
#include <vector>

#include "common/vector.h"
#include "entable/entable_c.h"
#include "entable/value.h"

namespace entable::internal {

std::vector<Value> ValuesFromC(const entable_value* values, std::size_t count);
// Text is borrowed from the column.
entable_value CellToC(const Vector& column, std::size_t row);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_C_VALUES_H_
