// What a statement returned.
//
// A QueryResult owns its rows and never changes. It stays valid after its world has changed or
// gone, copying it is cheap, and any thread may read it.
#ifndef ENTABLE_QUERY_RESULT_H_
#define ENTABLE_QUERY_RESULT_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "entable/detail/conversion.h"
#include "entable/value.h"

namespace entable {

namespace internal {
struct ResultData;
struct ResultAccess;
}  // namespace internal

struct Column {
  std::string name;
  Type type = Type::null;
};

// Value::as, with its error as a Result.
template <typename T>
Result<T> try_as(const Value& value) {
  if (Result<void> fits = detail::CheckConversion<T>(value); !fits) return fits.error();
  return value.as<T>();
}

template <typename... Ts>
class RowRange;

class QueryResult {
 public:
  QueryResult() = default;  // no columns and no rows

  // Empty for a statement that returns no table.
  const std::vector<Column>& columns() const;
  std::size_t row_count() const;

  // How many entities or links the statement created, updated or destroyed.
  std::uint64_t changed() const;
  const std::vector<std::string>& warnings() const;

  // Throws Exception if there is no such cell.
  Value at(std::size_t row, std::size_t column) const;

  // The rows as tuples of their first columns, each converted by Value::as, which may throw:
  //   for (auto [id, x] : result.rows<Entity, float>()) ...
  template <typename... Ts>
  RowRange<Ts...> rows() const {
    (detail::RequireCellType<Ts>(), ...);
    return RowRange<Ts...>(*this);
  }

  // For programs built without exceptions. try_rows checks every cell first.
  Result<Value> try_at(std::size_t row, std::size_t column) const;
  template <typename... Ts>
  Result<RowRange<Ts...>> try_rows() const {
    for (std::size_t row = 0; row < row_count(); ++row) {
      Result<void> fits;
      [[maybe_unused]] std::size_t column = 0;
      if (!((fits = check<Ts>(row, column++)) && ...)) return fits.error();
    }
    return rows<Ts...>();
  }

 private:
  friend struct internal::ResultAccess;
  template <typename...>
  friend class RowRange;

  explicit QueryResult(std::shared_ptr<const internal::ResultData> data) : data_(std::move(data)) {}

  template <typename T>
  Result<void> check(std::size_t row, std::size_t column) const {
    const Result<Value> value = try_at(row, column);
    if (!value) return value.error();
    const Result<void> fits = detail::CheckConversion<T>(*value);
    return fits ? fits : placed(row, column, fits.error());
  }
  template <typename T>
  T convert(std::size_t row, std::size_t column) const {
    if constexpr (detail::IsCellType<T>()) {
      const Value value = at(row, column);
      if (const Result<void> fits = detail::CheckConversion<T>(value); !fits)
        placed(row, column, fits.error()).value();
      return value.as<T>();
    } else {
      std::abort();
    }
  }
  Result<void> placed(std::size_t row, std::size_t column, Error error) const;

  std::shared_ptr<const internal::ResultData> data_;
};

// Keeps its result alive, so it may be taken from a temporary.
template <typename... Ts>
class RowRange {
 public:
  class iterator {
   public:
    using value_type = std::tuple<Ts...>;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    iterator(const QueryResult* result, std::size_t row) : result_(result), row_(row) {}

    value_type operator*() const { return read(std::index_sequence_for<Ts...>()); }
    iterator& operator++() { return ++row_, *this; }
    iterator operator++(int) { return {result_, row_++}; }
    friend bool operator==(const iterator&, const iterator&) = default;

   private:
    template <std::size_t... Is>
    value_type read(std::index_sequence<Is...> /*columns*/) const {
      return {result_->template convert<Ts>(row_, Is)...};
    }

    const QueryResult* result_ = nullptr;
    std::size_t row_ = 0;
  };

  iterator begin() const { return {&result_, 0}; }
  iterator end() const { return {&result_, result_.row_count()}; }

 private:
  friend class QueryResult;

  explicit RowRange(QueryResult result) : result_(std::move(result)) {}

  QueryResult result_;
};

}  // namespace entable

#endif  // ENTABLE_QUERY_RESULT_H_
