#include "engine/api/arrow/stream_reader.h"

#include <algorithm>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/exec/cache/result_data.h"
#include "engine/session/environment.h"

namespace entable::internal {
namespace {

void RequireOfStream(bool condition, std::string_view fault) {
  if (!condition) Fail(ErrorCode::invalid_argument, Concat("the Arrow stream ", fault));
}

template <typename Struct>
bool HasAllChildren(const Struct& parent) {
  return parent.children != nullptr &&
         std::count(parent.children, parent.children + parent.n_children, nullptr) == 0;
}

bool HasNullRow(const ArrowArray& batch) {
  if (batch.null_count >= 0) return batch.null_count > 0;
  if (batch.n_buffers < 1 || batch.buffers == nullptr || batch.buffers[0] == nullptr) return false;
  const auto* validity = static_cast<const std::uint8_t*>(batch.buffers[0]);
  for (std::int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
    if ((validity[row / 8] >> (row % 8) & 1) == 0) return true;
  }
  return false;
}

}  // namespace

ArrowStreamReader::ArrowStreamReader(ArrowOwned<ArrowArrayStream>& stream) : stream_(*stream) {
  if (stream.released()) Fail(ErrorCode::misuse, "the Arrow stream is NULL or has been released");
  RequireOfStream(stream_.get_schema != nullptr && stream_.get_next != nullptr, "lacks a callback");
  ArrowOwned<ArrowSchema> schema;
  CheckStatus(stream_.get_schema(&stream_, schema.get()));
  RequireOfStream(schema->format != nullptr && std::string_view(schema->format) == "+s",
                  "is not a table with named columns");
  RequireOfStream(schema->n_children > 0 && HasAllChildren(*schema), "has no columns");
  if (std::cmp_greater(schema->n_children, kMaxColumns)) {
    Fail(ErrorCode::limit, Concat("the Arrow stream has more than ", kMaxColumns, " columns"));
  }
  for (std::int64_t i = 0; i < schema->n_children; ++i) {
    const char* name = schema->children[i]->name;
    RequireOfStream(
        name != nullptr && name[0] != 0 && FindInvalidUtf8(name) == std::string_view::npos,
        Concat("has no valid name for column ", i + 1));
    columns_.emplace_back(*schema->children[i]);
  }
}

std::shared_ptr<const ExternalTable> ArrowStreamReader::ReadAll() {
  std::vector<Column> columns;
  for (const ArrowColumnDecoder& column : columns_)
    columns.push_back({column.name(), column.type()});
  const auto data = std::make_shared<ResultData>(std::move(columns));
  while (true) {
    CheckInterrupt();
    ArrowOwned<ArrowArray> batch;
    CheckStatus(stream_.get_next(&stream_, batch.get()));
    if (batch.released()) break;
    AppendBatch(*batch, data->rows);
  }
  return MakeHeldTable("the Arrow stream", data->columns, {data, &data->rows});
}

void ArrowStreamReader::CheckStatus(int status) {
  if (status == 0) return;
  const char* cause =
      stream_.get_last_error == nullptr ? nullptr : stream_.get_last_error(&stream_);
  Fail(ErrorCode::io, Concat("the Arrow stream failed: ",
                             cause != nullptr ? cause : std::generic_category().message(status)));
}

void ArrowStreamReader::AppendBatch(const ArrowArray& batch, Rows& rows) const {
  RequireOfStream(batch.n_children == std::ssize(columns_) && HasAllChildren(batch),
                  "has a batch whose columns are not those of its schema");
  RequireOfStream(batch.offset >= 0 && batch.length >= 0 &&
                      batch.offset <= std::numeric_limits<std::int64_t>::max() - batch.length,
                  "has a batch whose offset or length is out of range");
  const auto length = static_cast<std::size_t>(batch.length);
  if (length > kMaxRows - rows.size) {
    Fail(ErrorCode::limit, Concat("the Arrow stream has more than ", kMaxRows, " rows"));
  }
  RequireOfStream(!HasNullRow(batch), "has a row that is NULL as a whole");
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    for (std::size_t done = 0; done < length; done += kBatchRows) {
      CheckInterrupt();
      columns_[i].Append(*batch.children[i], batch.offset + static_cast<std::int64_t>(done),
                         std::min(kBatchRows, length - done), rows.columns[i]);
    }
  }
  rows.size += length;
}

}  // namespace entable::internal
