#include "engine/exec/batches.h"

#include <numeric>
#include <utility>

#include "engine/functions/simd.h"

namespace entable::internal {

std::span<const std::uint32_t> Selector::Of(const Bool* mask, std::size_t count) {
  rows_.clear();
  rows_.resize(count + kSelectSlack);
  return {rows_.data(), SelectTrue(mask, count, rows_.data())};
}

ColumnPicker::ColumnPicker(std::vector<std::size_t> positions)
    : positions_(std::move(positions)), columns_(positions_.size()) {}

ColumnPicker::ColumnPicker(std::size_t count) : positions_(count), columns_(count) {
  std::iota(positions_.begin(), positions_.end(), 0);
}

Batch ColumnPicker::Pick(const Batch& source) {
  for (std::size_t i = 0; i < positions_.size(); ++i) columns_[i] = source.columns[positions_[i]];
  return {source.size, columns_};
}

Batch ColumnPicker::Slice(const Rows& source, std::size_t first, std::size_t count) {
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    columns_[i] = source.columns[positions_[i]].view().From(first);
  }
  return {count, columns_};
}

Batch ColumnPicker::Gather(std::span<const Vector> source, std::span<const std::uint32_t> rows) {
  PrepareBuffers(source);
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    columns_[i] = buffers_[i].Gather(source[positions_[i]], rows);
  }
  return {rows.size(), columns_};
}

Batch ColumnPicker::GatherOrNull(std::span<const Vector> source,
                                 std::span<const std::uint32_t> rows) {
  PrepareBuffers(source);
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    columns_[i] = buffers_[i].GatherOrNull(source[positions_[i]], rows);
  }
  return {rows.size(), columns_};
}

Batch ColumnPicker::Keep(const Batch& source, const Bool* mask) {
  const std::size_t kept = CountTrue(mask, source.size);
  if (kept == source.size) return Pick(source);
  if (kept == 0 || positions_.empty()) return {kept, {}};
  PrepareBuffers(source.columns);
  // Compressing reads every cell, and a gather only the cache lines of the rows that it keeps.
  const bool is_dense = kept >= source.size / 16;
  std::span<const std::uint32_t> rows;
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    const Vector& column = source.columns[positions_[i]];
    const std::size_t bytes = CellBytes(column.type);
    ColumnBuffer& buffer = buffers_[i];
    if (column.constant) {
      columns_[i] = column;
    } else if (is_dense && column.nulls == nullptr && (bytes == 4 || bytes == 8)) {
      buffer.Reset(kept + kSelectSlack);
      Compress(mask, column.data, buffer.data(), bytes, source.size);
      columns_[i] = buffer.view();
    } else {
      if (rows.empty()) rows = selector_.Of(mask, source.size);
      columns_[i] = buffer.Gather(column, rows);
    }
  }
  return {kept, columns_};
}

void ColumnPicker::PrepareBuffers(std::span<const Vector> source) {
  if (!buffers_.empty()) return;
  buffers_.reserve(positions_.size());
  for (const std::size_t position : positions_) buffers_.emplace_back(source[position].type);
}

void ViewColumns(const Rows& rows, std::vector<Vector>& views) {
  views.resize(rows.columns.size());
  for (std::size_t i = 0; i < views.size(); ++i) views[i] = rows.columns[i].view();
}

}  // namespace entable::internal
