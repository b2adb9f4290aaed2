// The steps that write rows where they are, by the page.
#include <algorithm>
#include <array>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "common/interrupt.h"
#include "storage/write/changed_rows.h"
#include "storage/write/run_writer.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

void WriteTransaction::OpenColumns(const Edge& edge) {
  const WriteStamp stamp = state_.BeginWrite();
  for (const Edge::ColumnWrite& write : edge.writes) write.column->OpenList(stamp);
  for (PagedArray* stamps : edge.stamps) stamps->OpenList(stamp);
}

void WriteTransaction::OpenStamps(const Edge& edge, PagedRow at, std::size_t count, UndoLog* log) {
  for (PagedArray* stamps : edge.stamps) {
    stamps->OpenPage(at.page, state_.BeginWrite());
    if (log != nullptr) log->SaveCells(*stamps, Selection::Run(at.row, count), state_.BeginWrite());
  }
}

void WriteTransaction::NoteChanges(const Edge& edge, PagedRow at, std::size_t count,
                                   Edge::Values values, bool is_written) {
  std::array<Overwrite, 8> columns;
  const std::uint64_t time = state_.counters().clock;
  // A few columns at a time, since it must not allocate.
  for (auto write = edge.writes.begin(); write != edge.writes.end();) {
    PagedArray* stamps = write->changed;
    std::size_t used = 0;
    for (; write != edge.writes.end() && write->changed == stamps && used < columns.size();
         ++write) {
      if (stamps != nullptr) columns[used++] = {write->column->RowVector(at), values(*write)};
    }
    if (stamps == nullptr) continue;
    ENTABLE_ASSERT(stamps->pages()[at.page].time == time);
    StampChangedRows(std::span(columns).first(used), {stamps->MutableCell<std::int64_t>(at), count},
                     static_cast<std::int64_t>(time));
  }
  if (edge.indexes.empty()) return;
  ENTABLE_ASSERT(undoable_);
  absl::InlinedVector<Overwrite, 4> keys;
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (write.is_key) keys.push_back({write.column->RowVector(at), values(write)});
  }
  ForEachChangedRun(keys, count, [&](std::size_t first, std::size_t rows) {
    const PagedRow from(at.row + first, state_.page_shift());
    const auto value = [&](const Edge::ColumnWrite& write) { return values(write).From(first); };
    scratch().indexes.List(edge, {edge.source_ids->RowVector(from).cells<Entity>(), rows}, from,
                           value, is_written);
  });
}

void WriteTransaction::ReplacePages(std::span<const PageDraft> drafts) {
  const auto has_keys = [](const PageDraft& draft) { return !draft.edge->indexes.empty(); };
  if (std::ranges::any_of(drafts, has_keys)) EnableUndo();
  UndoLog* log = LogIf(false);
  const WriteStamp stamp = state_.BeginWrite();
  const int shift = state_.page_shift();
  for (const auto [edge, page, fields] : drafts) {
    OpenColumns(*edge);
    OpenStamps(*edge, {page << shift, shift}, edge->source->RowsInPage(page), log);
    for (const Edge::ColumnWrite& write : edge->writes) {
      if (log != nullptr && fields[write.value].cells) log->SavePage(*write.column, page, stamp);
    }
  }
  NoteWrite(log);
  for (const PageDraft& draft : drafts) {
    const Edge& edge = *draft.edge;
    const auto values = [&](const Edge::ColumnWrite& write) {
      const PagedArray::Page& fresh = draft.fields[write.value];
      return fresh.cells ? write.column->VectorOf(fresh) : write.column->PageVector(draft.page);
    };
    if (undoable_) CheckInterrupt();
    Touch(edge.touched);
    NoteChanges(edge, {draft.page << shift, shift}, edge.source->RowsInPage(draft.page), values,
                false);
    for (const Edge::ColumnWrite& write : edge.writes) {
      PagedArray::Page& fresh = draft.fields[write.value];
      if (!fresh.cells) continue;
      fresh.version = stamp.version;
      fresh.time = stamp.time;
      write.column->ReplacePage(draft.page, std::move(fresh), state_.layout());
    }
  }
  ApplyIndexChanges();
}

void RunWriter::Copy() {
  const WriteStamp stamp = transaction_->state_.BeginWrite();
  UndoLog* log = transaction_->LogIf(false);
  transaction_->OpenStamps(*edge_, at_, count_, log);
  // Each copy has room for the widest cells and then their flags, in whole cache lines.
  const std::size_t rows = (count_ + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
  const std::size_t stride = rows * (sizeof(Text) + sizeof(Bool));
  if (edge_->is_watched) copies_.resize(edge_->writes.size() * stride);
  std::byte* copy = copies_.data();
  for (const Edge::ColumnWrite& write : edge_->writes) {
    PagedArray& column = *write.column;
    if (log != nullptr && !column.holds_handles())
      log->SaveCells(column, Selection::Run(at_.row, count_), stamp);
    if (write.changed == nullptr && !write.is_key) continue;
    before_.resize(std::max<std::size_t>(before_.size(), write.value + 1));
    Vector& old = before_[write.value] = column.RowVector(at_);
    old.data = std::memcpy(copy, old.data, count_ * column.cell_bytes());
    if (old.nulls != nullptr)
      old.nulls = static_cast<Bool*>(std::memcpy(copy + rows * sizeof(Text), old.nulls, count_));
    copy += stride;
  }
}

Bool* RunWriter::NullFlags(FieldId field) {
  PagedArray& column = *edge_->WriteOf(field)->column;
  if (!column.HasNullFlags(at_.page)) {
    flagged_.push_back({&column, at_.page});
    column.ReserveNulls(Selection::Run(at_.row, 1), transaction_->state_.BeginWrite());
  }
  return column.MutableNulls(at_);
}

void RunWriter::TrimNulls() noexcept {
  for (const auto [column, page] : flagged_)
    column->TrimNulls(Selection::Run(page << column->page_shift(), column->RowsInPage(page)));
  flagged_.clear();
}

// The log keeps the old handle alive for Close, and a shared page for whoever was lent it.
void RunWriter::Assign(FieldId field, std::size_t offset, const Text* value) {
  const Edge::ColumnWrite& write = *edge_->WriteOf(field);
  PagedArray& column = *write.column;
  ENTABLE_ASSERT(column.holds_handles() && offset < count_ && transaction_->undoable_);
  const PagedRow at(at_.row + offset, column.page_shift());
  const WriteStamp stamp = transaction_->state_.BeginWrite();
  if (value == nullptr && write.not_null)
    FailNotNull(transaction_->state_.catalog(), field, edge_->source->IdAt(at.row), {});
  UndoLog& log = *transaction_->LogIf(true);
  if (column.IsShared(at.page)) log.SavePage(column, at.page, stamp);
  log.SaveCells(column, Selection::Run(at.row, 1), stamp);
  if (value == nullptr) column.ReserveNulls(Selection::Run(at.row, 1), stamp);
  const Text text = value != nullptr ? *value : Text();
  AssignText(*column.MutableCell<Text>(at),
             *transaction_->Stored(0, {&text, nullptr, column.type()}, 1).cells<Text>());
  column.SetNull(at, value == nullptr);
}

}  // namespace entable::internal
