// Lends a client the cells that an edge writes, a run of rows in one page at a time, and then finds
// what it changed. Only columns that are tracked, indexed or to be undone are copied first.
//
// WriteTransaction::FinishRuns ends the step.
#ifndef ENTABLE_STORAGE_WRITE_RUN_WRITER_H_
#define ENTABLE_STORAGE_WRITE_RUN_WRITER_H_

#include <cstddef>
#include <vector>

#include "storage/write/write_transaction.h"

namespace entable::internal {

class RunWriter {
 public:
  // So long a run keeps its copies in the nearest cache.
  static constexpr std::size_t kTileRows = 1024;

  // The edge is of Edge::Kind::kStay. Its columns may then be written through MutableCells(at),
  // but for those of handles.
  void Open(WriteTransaction& transaction, const Edge& edge, PagedRow at, std::size_t count) {
    ENTABLE_ASSERT(edge.kind == Edge::Kind::kStay && at.row + count <= edge.source->size());
    transaction_ = &transaction;
    run_ = {&edge, at, count};
    if (edge.is_watched || transaction.undoable_) return OpenAndCopy();
    OpenPages();
  }
  // Gives the run's page NULL flags in that column, if it has none.
  Bool* NullFlags(const Edge::ColumnWrite& write);
  // Once committed: takes back those that no NULL has needed.
  void TrimNulls() noexcept;
  // For a column of handles. nullptr is NULL. REQUIRES: the transaction has undo.
  void Assign(const Edge::ColumnWrite& write, std::size_t offset, const Text* value);
  void Close() {
    if (run_.edge->is_watched) Compare();
  }

 private:
  void OpenPages() {
    const WriteStamp stamp = transaction_->state_.BeginWrite();
    for (const Edge::ColumnWrite& write : run_.edge->writes) {
      if (!write.column->holds_handles()) write.column->OpenPage(run_.at.page, stamp);
    }
  }
  void OpenAndCopy();
  void Compare();

  struct FlaggedPage {
    PagedArray* column;
    std::size_t page;
  };

  WriteTransaction* transaction_ = nullptr;
  WriteTransaction::Overwrite run_{nullptr, {0, 0}, 0};
  Array<std::byte> copies_;
  Array<FlaggedPage> flagged_;
  std::vector<Vector> before_;
  std::vector<Vector> after_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_RUN_WRITER_H_
