#include "entable/query_result.h"

#include <utility>

#include "common/strings.h"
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

void QueryResult::throw_at(std::size_t row, std::size_t column, Error error) const {
  error.message =
      internal::Concat("column ", columns()[column].name, ", row ", row, ": ", error.message);
  throw Exception(std::move(error));
}

}  // namespace entable
