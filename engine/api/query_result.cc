#include "entable/query_result.h"

#include <utility>

#include "common/object.h"
#include "common/strings.h"
#include "engine/api/guard.h"
#include "engine/exec/cache/result_data.h"

namespace entable {
namespace {

const internal::ResultData& OrEmpty(const internal::ResultPtr& data) {
  static const auto* const empty = new internal::ResultData();
  return data != nullptr ? *data : *empty;
}

}  // namespace

const std::vector<Column>& QueryResult::columns() const { return OrEmpty(data_).columns; }
std::size_t QueryResult::row_count() const { return OrEmpty(data_).rows.size; }
std::uint64_t QueryResult::changed() const { return OrEmpty(data_).changed; }
const std::vector<std::string>& QueryResult::warnings() const { return OrEmpty(data_).warnings; }

Value QueryResult::at(std::size_t row, std::size_t column) const {
  const internal::Rows& rows = OrEmpty(data_).rows;
  if (row >= rows.size || column >= rows.columns.size()) {
    throw Exception({.code = ErrorCode::misuse,
                     .message = internal::Concat("there is no cell at row ", row, ", column ",
                                                 column, " in a result of ", rows.size,
                                                 " rows and ", rows.columns.size(), " columns")});
  }
  return rows.columns[column].view().ValueAt(row);
}

Result<Value> QueryResult::try_at(std::size_t row, std::size_t column) const {
  return internal::Catching([&] { return at(row, column); });
}

Result<void> QueryResult::placed(std::size_t row, std::size_t column, Error error) const {
  error.message =
      internal::Concat("column ", columns()[column].name, ", row ", row, ": ", error.message);
  return error;
}

namespace detail {

// These take their errors from Value::as, so that the two forms say the same.

Result<void> WrongType(const Value& value) {
  return internal::Catching(
      [&] { value.type() == Type::entity ? void(value.as<bool>()) : void(value.as<Entity>()); });
}

Result<void> OutOfRange() {
  return internal::Catching([] { Value(-1).as<unsigned>(); });
}

bool HoldsObject(const Value& value, const void* type) {
  return value.type() == Type::object &&
         internal::OwnerOfObject(internal::CellOfObject(value), type) != nullptr;
}

}  // namespace detail
}  // namespace entable
