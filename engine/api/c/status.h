// The edge of the C API: where exceptions become a status and this thread's last error.
#ifndef ENTABLE_ENGINE_API_C_STATUS_H_
#define ENTABLE_ENGINE_API_C_STATUS_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "common/failure.h"
#include "common/strings.h"
#include "entable/entable_c.h"

namespace entable::internal {

// Records the exception that is being handled, whose place is in `sql` unless that is nullptr.
entable_status RecordCurrentError(const char* sql) noexcept;

// Runs a callback of the host's, and throws the error that it fails with.
void RequireCallback(absl::FunctionRef<entable_status()> callback);

template <typename Call>
entable_status StatusOf(Call call, const char* sql = nullptr) noexcept {
  try {
    call();
    return ENTABLE_OK;
  } catch (...) {
    return RecordCurrentError(sql);
  }
}

template <typename T>
T* NotNull(T* argument, std::string_view name) {
  if (argument == nullptr) Fail(ErrorCode::misuse, Concat("the argument `", name, "` is NULL"));
  return argument;
}

// For an output that the caller may not want.
template <typename T, typename From>
void SetIfWanted(T* output, From value) {
  if (output != nullptr) *output = value;
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_C_STATUS_H_
