// Making one batch from another, or from held rows. Each of these keeps the scratch memory behind
// the batch that it returns, so that batch is valid until its next call.
#ifndef ENTABLE_ENGINE_EXEC_BATCHES_H_
#define ENTABLE_ENGINE_EXEC_BATCHES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/limits.h"
#include "common/memory.h"
#include "common/vector.h"

namespace entable::internal {

// The numbers of the rows that a mask keeps.
class Selector {
 public:
  std::span<const std::uint32_t> Of(const Bool* mask, std::size_t count);

 private:
  Array<std::uint32_t> rows_;
};

// Takes some columns of its source, in some order.
class ColumnPicker {
 public:
  explicit ColumnPicker(std::vector<std::size_t> positions);
  // Takes the first `count`, in their order.
  explicit ColumnPicker(std::size_t count);

  bool empty() const { return positions_.empty(); }

  // These two copy no cell.
  Batch Pick(const Batch& source);
  Batch Slice(const Rows& source, std::size_t first, std::size_t count);

  Batch Gather(std::span<const Vector> source, std::span<const std::uint32_t> rows);
  // A row may be kNoRow.
  Batch GatherOrNull(std::span<const Vector> source, std::span<const std::uint32_t> rows);
  // The rows that `mask` keeps, which may be none.
  Batch Keep(const Batch& source, const Bool* mask);

 private:
  void PrepareBuffers(std::span<const Vector> source);

  std::vector<std::size_t> positions_;
  std::vector<Vector> columns_;
  std::vector<ColumnBuffer> buffers_;
  Selector selector_;
};

// Replaces `views` with one for each whole column.
void ViewColumns(const Rows& rows, std::vector<Vector>& views);

// Held rows are produced in morsels of one batch.
inline std::size_t MorselsFor(std::size_t rows) { return (rows + kBatchRows - 1) / kBatchRows; }
inline std::size_t RowsInMorsel(std::size_t morsel, std::size_t rows) {
  return std::min(kBatchRows, rows - morsel * kBatchRows);
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_BATCHES_H_
