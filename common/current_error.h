// Turns whatever has been thrown into a public Error.
#ifndef ENTABLE_COMMON_CURRENT_ERROR_H_
#define ENTABLE_COMMON_CURRENT_ERROR_H_

#include <string_view>

#include "entable/error.h"

namespace entable::internal {

// For the exception that is being handled, placed in `sql`.
Error CurrentError(std::string_view sql) noexcept;

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_CURRENT_ERROR_H_
