// Lends a client the cells that an edge writes, a run of rows in one page at a time, and then finds
// what it changed. Only columns that are tracked, indexed or to be undone are copied first.
//
// WriteTransaction::ApplyIndexChanges ends the step.
#ifndef ENTABLE_STORAGE_WRITE_RUN_WRITER_H_
#define ENTABLE_STORAGE_WRITE_RUN_WRITER_H_

#include <cstddef>

#include "storage/write/write_transaction.h"

namespace entable::internal {

class RunWriter {
 public:
  // The edge is of Edge::Kind::kStay. Its columns may then be written through MutableCells(at),
  // but for those of handles.
  void Open(WriteTransaction& transaction, const Edge& edge, PagedRow at, std::size_t count) {
    ENTABLE_ASSERT(edge.kind == Edge::Kind::kStay && at.row + count <= edge.source->size());
    transaction_ = &transaction;
    edge_ = &edge;
    at_ = at;
    count_ = count;
    transaction.Touch(edge.touched);
    const WriteStamp stamp = transaction.state_.BeginWrite();
    for (const Edge::ColumnWrite& write : edge.writes) {
      if (!write.column->holds_handles()) write.column->OpenPage(at.page, stamp);
    }
    if (edge.is_watched || transaction.undoable_) Copy();
  }
  // Gives the run's page NULL flags in that column, if it has none.
  Bool* NullFlags(FieldId field);
  // Once committed: takes back those that no NULL has needed.
  void TrimNulls() noexcept;
  // For a column of handles. nullptr is NULL. REQUIRES: the transaction has undo.
  void Assign(FieldId field, std::size_t offset, const Text* value);
  void Close() {
    if (!edge_->is_watched) return;
    const auto before = [&](const Edge::ColumnWrite& write) { return before_[write.value]; };
    transaction_->NoteChanges(*edge_, at_, count_, before, true);
  }

 private:
  void Copy();

  struct FlaggedPage {
    PagedArray* column;
    std::size_t page;
  };

  WriteTransaction* transaction_ = nullptr;
  const Edge* edge_ = nullptr;
  PagedRow at_{0, 0};
  std::size_t count_ = 0;
  Array<std::byte> copies_;
  Array<Vector> before_;  // by field of the plan, of those that are watched
  Array<FlaggedPage> flagged_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_RUN_WRITER_H_
