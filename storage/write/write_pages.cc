// The steps that write rows where they are, by the page.
#include <algorithm>
#include <cstring>

#include "common/interrupt.h"
#include "storage/write/row_bits.h"
#include "storage/write/run_writer.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

constexpr std::size_t WholeLines(std::size_t bytes) {
  return (bytes + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
}

// For its cells and its NULL flags.
std::size_t BytesOfCopy(std::size_t cell_bytes, std::size_t rows) {
  return WholeLines(rows * cell_bytes) + WholeLines(rows);
}

}  // namespace

void WriteTransaction::CollectEntries(const Overwrite& run) {
  const Edge& edge = *run.edge;
  for (const Edge::IndexUse& use : edge.indexes) {
    const IndexSchema& index = state_.catalog().index(use.id);
    const auto write_of = [&](std::uint32_t field) -> std::size_t {
      return std::ranges::find(edge.writes, FieldId{index.component, field},
                               &Edge::ColumnWrite::field) -
             edge.writes.begin();
    };
    RowBits changed(run.count);
    for (const IndexKey& key : index.keys) {
      const std::size_t i = write_of(key.field);
      if (i != edge.writes.size() && run.before[i].data != run.after[i].data)
        changed.AddDifferences(run.before[i], run.after[i]);
    }
    changed.ForEach([&](std::size_t row) {
      const auto key_in = [&](const Vector* written, std::uint32_t field) {
        const std::size_t i = write_of(field);
        return i != edge.writes.size()
                   ? written[i].From(row)
                   : edge.source->column(use.before + field).RowVector(run.at.row + row);
      };
      scratch().indexes.Replace(
          state_, use, edge.source->IdAt(run.at.row + row),
          [&](std::uint32_t field) { return key_in(run.before, field); },
          [&](std::uint32_t field) { return key_in(run.after, field); });
    });
  }
}

void WriteTransaction::StampChanges(const Overwrite& run) noexcept {
  const Edge& edge = *run.edge;
  edge.ForEachStampColumn([&](PagedArray& stamps) {
    RowBits changed(run.count);
    for (std::size_t i = 0; i < edge.writes.size(); ++i) {
      if (edge.writes[i].changed == &stamps && run.before[i].data != run.after[i].data)
        changed.AddDifferences(run.before[i], run.after[i]);
    }
    const std::uint64_t time = state_.counters().clock;
    ENTABLE_ASSERT(stamps.pages()[run.at.page].time == time);
    changed.Stamp(stamps.MutableCell<std::int64_t>(run.at), static_cast<std::int64_t>(time));
  });
}

void WriteTransaction::OpenColumns(const Edge& edge) {
  const WriteStamp stamp = state_.BeginWrite();
  for (const Edge::ColumnWrite& write : edge.writes) {
    write.column->OpenList(stamp);
    if (write.changed != nullptr) write.changed->OpenList(stamp);
  }
}

void WriteTransaction::ReplacePages(std::span<const PageDraft> drafts) {
  UndoLog* log = LogIf(
      std::ranges::any_of(drafts, [](const PageDraft& draft) { return draft.edge->adds_entries; }));
  const WriteStamp stamp = state_.BeginWrite();
  const auto overwrite_of = [&](const PageDraft& draft) {
    const Edge& edge = *draft.edge;
    const std::size_t count = edge.writes.size();
    std::vector<Vector>& before = scratch().vectors;
    before.resize(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
      const PagedArray& column = *edge.writes[i].column;
      const PagedArray::Page& fresh = draft.fields[edge.writes[i].value];
      before[i] = column.PageVector(draft.page);
      before[count + i] = fresh.cells ? column.VectorOf(fresh) : before[i];
    }
    const int shift = state_.page_shift();
    return Overwrite{&edge,
                     {draft.page << shift, shift},
                     edge.source->RowsInPage(draft.page),
                     before.data(),
                     before.data() + count};
  };

  for (const PageDraft& draft : drafts) {
    for (const Edge::ColumnWrite& write : draft.edge->writes) {
      write.column->OpenList(stamp);
      if (log != nullptr && draft.fields[write.value].cells)
        log->SavePage(*write.column, draft.page, stamp);
    }
    if (!draft.edge->is_watched) continue;
    CheckInterrupt();
    const Overwrite run = overwrite_of(draft);
    draft.edge->ForEachStampColumn([&](PagedArray& stamps) {
      if (log != nullptr) log->SaveCells(stamps, Selection::Run(run.at.row, run.count), stamp);
      stamps.OpenPage(draft.page, stamp);
    });
    CollectEntries(run);
  }
  NoteWrite(log);
  for (const PageDraft& draft : drafts) {
    store_.touched_ |= draft.edge->touched;
    if (draft.edge->is_watched) StampChanges(overwrite_of(draft));
    for (const Edge::ColumnWrite& write : draft.edge->writes) {
      PagedArray::Page& fresh = draft.fields[write.value];
      if (!fresh.cells) continue;
      fresh.version = stamp.version;
      fresh.time = stamp.time;
      write.column->ReplacePage(draft.page, std::move(fresh), state_.layout());
    }
  }
  ApplyIndexChanges({});
}

void RunWriter::OpenAndCopy() {
  const Edge& edge = *run_.edge;
  const WriteStamp stamp = transaction_->state_.BeginWrite();
  const Selection rows = Selection::Run(run_.at.row, run_.count);
  ENTABLE_ASSERT(transaction_->undoable_ || !edge.adds_entries);
  UndoLog* log = transaction_->LogIf(false);
  std::size_t bytes = 0;
  for (const Edge::ColumnWrite& write : edge.writes) {
    PagedArray& column = *write.column;
    if (write.is_watched()) bytes += BytesOfCopy(column.cell_bytes(), rows.count);
    if (log != nullptr && !column.holds_handles()) log->SaveCells(column, rows, stamp);
  }
  OpenPages();
  edge.ForEachStampColumn([&](PagedArray& stamps) {
    if (log != nullptr) log->SaveCells(stamps, rows, stamp);
    stamps.OpenPage(run_.at.page, stamp);
  });
  if (!edge.is_watched) return;

  copies_.resize(bytes);
  before_.resize(edge.writes.size());
  after_.resize(edge.writes.size());
  std::byte* copy = copies_.data();
  for (std::size_t i = 0; i < edge.writes.size(); ++i) {
    if (!edge.writes[i].is_watched()) continue;
    const std::size_t width = edge.writes[i].column->cell_bytes();
    Vector& old = before_[i] = edge.writes[i].column->RowVector(run_.at);
    old.data = std::memcpy(copy, old.data, rows.count * width);
    if (old.nulls != nullptr) {
      old.nulls = static_cast<const Bool*>(
          std::memcpy(copy + WholeLines(rows.count * width), old.nulls, rows.count));
    }
    copy += BytesOfCopy(width, rows.count);
  }
}

void RunWriter::Compare() {
  for (std::size_t i = 0; i < after_.size(); ++i) {
    after_[i] = run_.edge->writes[i].column->RowVector(run_.at);
  }
  run_.before = before_.data();
  run_.after = after_.data();
  transaction_->StampChanges(run_);
  transaction_->CollectEntries(run_);
}

Bool* RunWriter::NullFlags(const Edge::ColumnWrite& write) {
  if (write.column->MutableNulls(run_.at) == nullptr) {
    flagged_.push_back({write.column, run_.at.page});
    write.column->ReserveNulls(Selection::Run(run_.at.row, 1), transaction_->state_.BeginWrite());
  }
  return write.column->MutableNulls(run_.at);
}

void RunWriter::TrimNulls() noexcept {
  for (const auto [column, page] : flagged_) {
    column->TrimNulls(Selection::Run(page << column->page_shift(), column->RowsInPage(page)));
  }
  flagged_.clear();
}

// The log keeps the old handle alive for Close, and a shared page for whoever was lent it.
void RunWriter::Assign(const Edge::ColumnWrite& write, std::size_t offset, const Text* value) {
  ENTABLE_ASSERT(write.column->holds_handles() && offset < run_.count && transaction_->undoable_);
  PagedArray& column = *write.column;
  const PagedRow at(run_.at.row + offset, column.page_shift());
  const WriteStamp stamp = transaction_->state_.BeginWrite();
  if (value == nullptr && write.not_null) {
    FailNotNull(transaction_->state_.catalog(), write.field, run_.edge->source->IdAt(at.row), {});
  }
  UndoLog& log = *transaction_->LogIf(true);
  if (column.IsShared(at.page)) log.SavePage(column, at.page, stamp);
  log.SaveCells(column, Selection::Run(at.row, 1), stamp);
  if (value == nullptr) column.ReserveNulls(Selection::Run(at.row, 1), stamp);
  StoredTexts& stored = transaction_->scratch_->texts;
  stored.Truncate(0);
  stored.AppendCopy(value != nullptr ? *value : Text());
  AssignText(*column.MutableCell<Text>(at), *stored.data());
  column.SetNull(at, value == nullptr);
}

}  // namespace entable::internal
