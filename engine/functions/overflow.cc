#include "engine/functions/overflow.h"

#include <utility>

#include "common/failure.h"
#include "common/strings.h"

namespace entable::internal {

void FailOverflow(std::int64_t a, char symbol, std::int64_t b, std::optional<std::size_t> row) {
  FailToFit(Concat(a, ' ', symbol, ' ', b), Type::int64, row);
}

void FailToFit(std::string_view what, Type type, std::optional<std::size_t> row) {
  Failure failure(ErrorCode::out_of_range, Concat(what, " is out of range for ", to_string(type)));
  failure.hint = type == Type::int32 ? "INT holds -2147483648 to 2147483647"
                                     : "BIGINT holds -9223372036854775808 to 9223372036854775807";
  failure.row = row;
  throw std::move(failure);
}

}  // namespace entable::internal
