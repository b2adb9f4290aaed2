#include "common/current_error.h"

#include <exception>
#include <new>
#include <stdexcept>

#include "common/failure.h"

namespace entable::internal {
namespace {

// Its message is short enough to need no allocation.
Error OutOfMemory() noexcept {
  return {.code = ErrorCode::out_of_memory, .message = "out of memory"};
}

Error DescribeCurrentException(std::string_view sql) {
  try {
    throw;
  } catch (const Failure& failure) {
    return ToError(failure, sql);
  } catch (const Exception& exception) {
    return exception.error();
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::length_error&) {
    return OutOfMemory();
  } catch (const std::exception& exception) {
    return {.code = ErrorCode::internal, .message = exception.what()};
  } catch (...) {
    return {.code = ErrorCode::internal, .message = "an unknown exception was thrown"};
  }
}

}  // namespace

Error CurrentError(std::string_view sql) noexcept {
  try {
    return DescribeCurrentException(sql);
  } catch (...) {
    return OutOfMemory();
  }
}

}  // namespace entable::internal
