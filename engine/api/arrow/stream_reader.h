// Reads a whole Arrow stream into a table that a plan can scan, holding one batch at a time.
#ifndef ENTABLE_ENGINE_API_ARROW_STREAM_READER_H_
#define ENTABLE_ENGINE_API_ARROW_STREAM_READER_H_

#include <memory>
#include <span>
#include <vector>

#include "engine/api/arrow/column_decoder.h"
#include "engine/api/arrow/owned.h"
#include "planner/plan.h"

namespace entable::internal {

class ArrowStreamReader {
 public:
  // Reads the schema, which must have at least one column and a name for each.
  explicit ArrowStreamReader(ArrowOwned<ArrowArrayStream>& stream);

  std::span<ArrowColumnDecoder> columns() { return columns_; }
  std::shared_ptr<const ExternalTable> ReadAll();

 private:
  void CheckStatus(int status);
  void AppendBatch(const ArrowArray& batch, Rows& rows) const;

  ArrowArrayStream& stream_;
  std::vector<ArrowColumnDecoder> columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_ARROW_STREAM_READER_H_
