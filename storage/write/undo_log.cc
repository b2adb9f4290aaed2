#include "storage/write/undo_log.h"

#include <algorithm>
#include <cstring>

namespace entable::internal {
namespace {

// So much is kept from one transaction to the next.
constexpr std::size_t kKeptUndoBytes = 4096;
constexpr std::size_t kUndoChunkBytes = std::size_t{128} << 10;

}  // namespace

void UndoLog::AddChunk(std::size_t bytes) {
  room_ = chunks_.emplace_back(std::max(bytes, chunks_.empty() ? kKeptUndoBytes : kUndoChunkBytes));
}

void UndoLog::SaveCells(PagedArray& array, Selection rows, const WriteStamp& stamp) {
  array.Reserve(rows, stamp);
  if (!rows.is_run())
    rows.list =
        std::copy_n(rows.list, rows.count, Allocate<std::uint32_t>(rows.count)) - rows.count;
  const std::size_t width = array.cell_bytes();
  auto* cells = Allocate<std::byte>(rows.count * width);
  Bool* flags = array.may_have_nulls() ? Allocate<Bool>(rows.count) : nullptr;
  ForEachRunOf(rows, array.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
    const Vector old = array.RowVector(at);
    std::memcpy(cells + i * width, old.data, count * width);
    if (flags != nullptr) CopyNulls(old.nulls, count, flags + i);
    if (array.holds_handles()) handles_.Append({old.cells<Text>(), count});
  });
  Defer(undos_, [&array, rows, cells, flags, width, size = array.size()] {
    ForEachRunOf(rows, array.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
      if (array.holds_handles()) {
        RetainTexts({reinterpret_cast<const Text*>(cells) + i, count});
        ReleaseTexts({array.MutableCell<Text>(at), count});
      }
      std::memcpy(array.MutableCells(at), cells + i * width, count * width);
      if (Bool* nulls = array.MutableNulls(at))
        CopyNulls(flags != nullptr ? flags + i : nullptr, count, nulls);
    });
    array.Resize(size);
  });
}

void UndoLog::SavePage(PagedArray& array, std::size_t page, const WriteStamp& stamp) {
  array.OpenList(stamp);
  Defer(undos_, [&array, page, old = array.pages()[page], layout = stamp.layout]() mutable {
    array.ReplacePage(page, std::move(old), *layout);
  });
}

void UndoLog::SaveSize(Table& table, std::size_t new_size) {
  Defer(undos_, [&table, size = table.size()] { table.Resize(size); });
  Defer(cleanups_, [&table, most = std::max(table.size(), new_size)] { table.Trim(most); });
}

void UndoLog::Undo(State& state) noexcept {
  if (checkpoint_) state = *std::exchange(checkpoint_, std::nullopt);
  EndAll(undos_, true);
  state.layout().EndAll();
  Forget();
}

void UndoLog::Forget() noexcept {
  EndAll(undos_, false);
  // After a checkpoint, what they would tidy may be the checkpoint's alone.
  EndAll(cleanups_, !checkpoint_);
  checkpoint_.reset();
  if (handles_.size() != 0) handles_ = {};
  while (!chunks_.empty() && chunks_.back().bytes() > kKeptUndoBytes) chunks_.pop_back();
  room_ = chunks_.empty() ? std::span<std::byte>() : chunks_.back();
}

}  // namespace entable::internal
