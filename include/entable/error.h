// Errors, and the Result that carries either a value or an error.
//
// Whatever SQL text, a file or an argument can get wrong comes back as a Result, in every build
// type. Codes and their names are stable; the wording of messages and hints is not.
#ifndef ENTABLE_ERROR_H_
#define ENTABLE_ERROR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace entable {

enum class ErrorCode : std::uint8_t {
  syntax,
  unsupported,
  unknown_name,
  ambiguous_name,
  duplicate_name,
  type_mismatch,
  invalid_statement,  // well formed, but without a meaning: an aggregate in WHERE, say
  invalid_argument,   // a parameter, a setting or a function's argument
  invalid_cast,
  out_of_range,
  constraint,
  cardinality,  // several rows where one was needed
  dead_entity,
  dependency,  // something else needs what was to be dropped
  transaction,
  not_allowed,
  io,
  bad_file,
  limit,
  out_of_memory,
  cancelled,
  timeout,
  misuse,  // of the library: a statement that outlived its world, say
  internal,
  host,               // the host's own code threw an exception
  missing_component,  // the entity lacks what a C++ call was to get or set
};

// The enumerator's name, such as "unknown_name".
std::string_view to_string(ErrorCode code);

struct Error {
  ErrorCode code = ErrorCode::internal;
  std::string message;
  std::string hint;  // may be empty

  // The place in the SQL text. Lines and columns count from 1, columns in characters; both are 0
  // when the error has no place. `offset` and `length` are in bytes.
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t offset = 0;
  std::size_t length = 0;

  // The message and the hint. Given the SQL text, also the line at fault above a caret.
  std::string describe(std::string_view sql = {}) const;
};

// Thrown by Result::value() for an error, and by the calls that return no Result.
class Exception : public std::runtime_error {
 public:
  explicit Exception(Error error)
      : std::runtime_error(error.describe()), error_(std::move(error)) {}
  const Error& error() const noexcept { return error_; }

 private:
  Error error_;
};

namespace detail {

// An Error whose code stays out of line, so that the callers of Result's stay small.
struct HeldError {
  [[gnu::cold]] explicit HeldError(Error&& error) noexcept;
  [[gnu::cold]] explicit HeldError(const Error& error);
  HeldError(const HeldError& other);
  HeldError(HeldError&& other) noexcept;
  HeldError& operator=(const HeldError& other);
  HeldError& operator=(HeldError&& other) noexcept;
  [[gnu::cold]] ~HeldError();

  [[noreturn, gnu::cold]] void Throw() const;

  Error error;
};

}  // namespace detail

template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error&& error) : state_(std::in_place_index<1>, std::move(error)) {}
  Result(const Error& error) : state_(std::in_place_index<1>, error) {}

  bool has_value() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return has_value(); }

  // These throw Exception if the result is an error.
  T& value() & { return check(), std::get<0>(state_); }
  const T& value() const& { return check(), std::get<0>(state_); }
  T value() && { return check(), std::get<0>(std::move(state_)); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  T* operator->() & { return &value(); }
  // Also for a temporary, a write to which would be lost.
  const T* operator->() const& { return &value(); }

  // Throws std::bad_variant_access if the result is a value.
  const Error& error() const { return std::get<1>(state_).error; }

 private:
  void check() const {
    if (!has_value()) std::get<1>(state_).Throw();
  }

  std::variant<T, detail::HeldError> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() noexcept {}  // NOLINT(*-use-equals-default): that would zero the room for an Error
  Result(Error&& error) : state_(std::in_place_index<1>, std::move(error)) {}
  Result(const Error& error) : state_(std::in_place_index<1>, error) {}

  bool has_value() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return has_value(); }
  void value() const {
    if (!has_value()) std::get<1>(state_).Throw();
  }
  const Error& error() const { return std::get<1>(state_).error; }

 private:
  std::variant<std::monostate, detail::HeldError> state_;
};

}  // namespace entable

#endif  // ENTABLE_ERROR_H_
