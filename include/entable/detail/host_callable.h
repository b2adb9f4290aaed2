// Calls a host's function for each row of a batch, inlined into the loop. Not for users.
#ifndef ENTABLE_DETAIL_HOST_CALLABLE_H_
#define ENTABLE_DETAIL_HOST_CALLABLE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "entable/detail/host_cells.h"
#include "entable/value.h"

namespace entable::internal {

// Rows `row` up to `end` of a batch. If a call throws, `row` is left at its row.
struct HostRows {
  const HostInput* arguments = nullptr;
  const std::uint8_t* wanted = nullptr;
  HostOutput result;
  std::size_t row = 0;
  std::size_t end = 0;
};

struct HostCallable {
  virtual ~HostCallable() = default;
  virtual void call(HostRows& rows) = 0;

  std::vector<Type> parameters;
  Type result = Type::null;
  bool takes_nulls = false;
  // A statement can be cancelled between two calls.
  std::size_t most_rows_per_call = 256;
};

template <typename Callable, typename Deduced>
class RowCallable;

template <typename Callable, typename Returned, typename... Parameters>
class RowCallable<Callable, std::function<Returned(Parameters...)>> final : public HostCallable {
  static_assert(!std::is_void_v<Returned>, "a SQL function must return a value");

 public:
  explicit RowCallable(Callable callable) : callable_(std::move(callable)) {
    parameters = {host_type<std::remove_cvref_t<Parameters>>()...};
    result = host_type<std::remove_cvref_t<Returned>>();
    takes_nulls = (kIsHostOptional<std::remove_cvref_t<Parameters>> || ...);
  }

  void call(HostRows& rows) override {
    call_each<std::remove_cvref_t<Parameters>...>(rows, std::index_sequence_for<Parameters...>());
  }

 private:
  template <typename... Ts, std::size_t... Is>
  void call_each(HostRows& rows, std::index_sequence<Is...> /*positions*/) {
    const HostRows batch = rows;
    // Not a catch, since the program may be built without exceptions.
    struct Progress {
      ~Progress() { *reached = row; }

      std::size_t row;
      std::size_t* reached;
    } progress = {batch.row, &rows.row};
    for (std::size_t& row = progress.row; row < batch.end; ++row) {
      if ((batch.wanted != nullptr && batch.wanted[row] == 0) ||
          ((!kIsHostOptional<Ts> && batch.arguments[Is].is_null(row)) || ...)) {
        batch.result.set_null(row);
      } else {
        batch.result.set(row, callable_(batch.arguments[Is].template get<Ts>(row)...));
      }
    }
  }

  Callable callable_;
};

// The std::function whose signature is that of the callable.
template <typename Callable>
using SignatureOf = decltype(std::function(std::declval<Callable>()));

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_HOST_CALLABLE_H_
