#include "engine/api/c/status.h"

#include <cstdint>
#include <new>
#include <string>

#include "engine/api/guard.h"

namespace entable::internal {
namespace {

constexpr entable_status StatusOfCode(ErrorCode code) {
  return static_cast<entable_status>(static_cast<int>(code) + 1);
}
static_assert(StatusOfCode(ErrorCode::syntax) == ENTABLE_SYNTAX &&
                  StatusOfCode(ErrorCode::missing_component) == ENTABLE_MISSING_COMPONENT,
              "a new code goes last, in ErrorCode and in entable_status");

struct LastError {
  Error error;
  std::string description;
  entable_error shown = {ENTABLE_OK, "", "", "", "", 0, 0};
  std::uint64_t count = 0;
};

thread_local LastError last_error;

}  // namespace

entable_status RecordCurrentError(const char* sql) noexcept {
  auto& [error, description, shown, count] = last_error;
  ++count;
  error = CurrentError({});
  shown = {.status = StatusOfCode(error.code),
           .code = to_string(error.code).data(),  // a literal
           .message = error.message.c_str(),
           .hint = error.hint.c_str(),
           .line = error.line,
           .column = error.column};
  try {
    description = error.describe(sql == nullptr ? "" : sql);
    shown.description = description.c_str();
  } catch (const std::bad_alloc&) {
    shown.description = shown.message;
  }
  return shown.status;
}

void RequireCallback(absl::FunctionRef<entable_status()> callback) {
  const std::uint64_t earlier_errors = last_error.count;
  const entable_status status = callback();
  if (status == ENTABLE_OK) return;
  if (last_error.count != earlier_errors && last_error.shown.status == status)
    throw Exception(last_error.error);
  throw Exception({ErrorCode::host, Concat("it returned the status ", static_cast<int>(status))});
}

}  // namespace entable::internal

const entable_error* entable_last_error() { return &entable::internal::last_error.shown; }
