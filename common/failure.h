// How errors travel inside the library: as a Failure, thrown where the fault is found and turned
// into a public Error at the API. std::bad_alloc takes the same way. Neither leaves the library.
#ifndef ENTABLE_COMMON_FAILURE_H_
#define ENTABLE_COMMON_FAILURE_H_

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "entable/error.h"

namespace entable::internal {

// Byte offsets into the SQL text that the user gave. {0, 0} is no place.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return end == 0; }
};

struct Failure : std::exception {
  Failure(ErrorCode code, std::string message, Span span = {}, std::string hint = {});
  const char* what() const noexcept override { return message.c_str(); }

  ErrorCode code;
  std::string message;
  Span span;
  std::string hint;
  // The row of the batch at fault, which lets a caller name its entity.
  std::optional<std::size_t> row;
};

[[noreturn]] void Fail(ErrorCode code, std::string message, Span span = {}, std::string hint = {});
[[noreturn]] void FailAtRow(ErrorCode code, std::string message, std::optional<std::size_t> row);

// Finds the line and column of the failure in `sql`.
Error ToError(const Failure& failure, std::string_view sql);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_FAILURE_H_
