// The errors for integers that do not fit. They are out of line, to keep the loops small.
#ifndef ENTABLE_ENGINE_FUNCTIONS_OVERFLOW_H_
#define ENTABLE_ENGINE_FUNCTIONS_OVERFLOW_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "entable/value.h"

namespace entable::internal {

// For `a symbol b`.
[[noreturn]] void FailOverflow(std::int64_t a, char symbol, std::int64_t b,
                               std::optional<std::size_t> row = {});
// `what` is a value or an expression, as text.
[[noreturn]] void FailToFit(std::string_view what, Type type, std::optional<std::size_t> row = {});

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_OVERFLOW_H_
