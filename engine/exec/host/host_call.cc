#include "engine/exec/host/host_call.h"

#include <exception>
#include <new>

#include "common/strings.h"

namespace entable::internal {

Failure HostFailure(std::string_view culprit) {
  const auto blame = [&](std::string_view cause) {
    return Concat(culprit, " failed: ", cause.substr(0, FindInvalidUtf8(cause)));
  };
  try {
    throw;
  } catch (const Failure& failure) {
    return {failure.code, blame(failure.message), {}, failure.hint};
  } catch (const Exception& exception) {
    return {exception.error().code, blame(exception.error().message), {}, exception.error().hint};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    return {ErrorCode::host, blame(exception.what())};
  } catch (...) {
    return {ErrorCode::host, blame("it threw something that is not a std::exception")};
  }
}

}  // namespace entable::internal
