// What is behind a QueryResult.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_RESULT_DATA_H_
#define ENTABLE_ENGINE_EXEC_CACHE_RESULT_DATA_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/vector.h"
#include "entable/detail/plan_line.h"
#include "entable/query_result.h"

namespace entable::internal {

struct ResultData {
  ResultData() = default;
  explicit ResultData(std::vector<Column> names_and_types) : columns(std::move(names_and_types)) {
    rows.columns.reserve(columns.size());
    for (const Column& column : columns) rows.columns.emplace_back(column.type);
  }

  std::vector<Column> columns;
  Rows rows;
  std::uint64_t changed = 0;
  std::vector<std::string> warnings;
  std::vector<PlanLine> plan;  // of an EXPLAIN: one for each row
};

// Null stands for a result with nothing in it.
using ResultPtr = std::shared_ptr<const ResultData>;

struct ResultAccess {
  static QueryResult Wrap(ResultPtr data) { return QueryResult(std::move(data)); }
  static const ResultData* DataOf(const QueryResult& result) { return result.data_.get(); }
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_RESULT_DATA_H_
