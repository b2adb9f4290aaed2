// What a statement returned.
//
// A QueryResult owns its rows and never changes. It stays valid after its world has changed or
// gone, copying it is cheap, and any thread may read it.
#ifndef ENTABLE_QUERY_RESULT_H_
#define ENTABLE_QUERY_RESULT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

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
    return RowRange<Ts...>(*this);
  }

 private:
  friend struct internal::ResultAccess;
  template <typename...>
  friend class RowRange;

  explicit QueryResult(std::shared_ptr<const internal::ResultData> data) : data_(std::move(data)) {}

  template <typename T>
  T convert(std::size_t row, std::size_t column) const {
    const Value value = at(row, column);
    try {
      return value.as<T>();
    } catch (const Exception& exception) {
      throw_at(row, column, exception.error());
    }
  }
  [[noreturn]] void throw_at(std::size_t row, std::size_t column, Error error) const;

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
