#include "storage/write/undo_log.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

namespace entable::internal {
namespace {

// So much is kept from one transaction to the next.
constexpr std::size_t kKeptUndoBytes = 4096;
constexpr std::size_t kUndoChunkBytes = std::size_t{128} << 10;

}  // namespace

std::byte* UndoLog::Allocate(std::size_t bytes) {
  ENTABLE_ASSERT(!checkpoint_);
  records_.reserve(records_.size() + 1);
  bytes = (bytes + 7) / 8 * 8;
  if (chunks_.empty() || chunks_.back().size() + bytes > chunks_.back().bytes()) {
    Array<std::byte> chunk;
    chunk.reserve(std::max(bytes, chunks_.empty() ? kKeptUndoBytes : kUndoChunkBytes));
    chunks_.push_back(std::move(chunk));
  }
  Array<std::byte>& chunk = chunks_.back();
  chunk.resize(chunk.size() + bytes);
  return chunk.end() - bytes;
}

void UndoLog::Push(const Record& record) noexcept {
  if (record.handles != 0) RetainTexts(HandlesOf(record));
  records_.push_back(record);
}

std::span<const Text> UndoLog::HandlesOf(const Record& record) {
  return {reinterpret_cast<const Text*>(record.data), record.handles};
}

void UndoLog::SaveCells(PagedArray& array, Selection rows, const WriteStamp& stamp) {
  array.Reserve(rows, stamp);
  const bool nulls = array.may_have_nulls();
  const std::size_t width = array.cell_bytes();
  if (!rows.is_run()) {
    auto* list = reinterpret_cast<std::uint32_t*>(Allocate(rows.count * sizeof *rows.list));
    std::copy_n(rows.list, rows.count, list);
    rows.list = list;
  }
  std::byte* cells = Allocate(rows.count * (width + (nulls ? 1 : 0)));
  auto* flags = reinterpret_cast<Bool*>(cells + rows.count * width);
  if (nulls) std::fill_n(flags, rows.count, 0);
  ForEachRunOf(rows, array.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
    const Vector old = array.RowVector(at);
    std::memcpy(cells + i * width, old.data, count * width);
    if (old.nulls != nullptr) std::copy_n(old.nulls, count, flags + i);
  });
  Push({.kind = Kind::kCells,
        .flag = nulls,
        .size = static_cast<std::uint32_t>(array.size()),
        .object = &array,
        .rows = rows,
        .data = cells,
        .handles = array.holds_handles() ? rows.count : 0});
}

void UndoLog::RestoreCells(const Record& record) noexcept {
  auto& array = *static_cast<PagedArray*>(record.object);
  const std::size_t width = array.cell_bytes();
  const auto* flags = reinterpret_cast<const Bool*>(record.data + record.rows.count * width);
  ForEachRunOf(record.rows, array.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
    if (array.holds_handles()) {
      RetainTexts(HandlesOf(record).subspan(i, count));
      ReleaseTexts({array.MutableCell<Text>(at), count});
    }
    std::memcpy(array.MutableCells(at), record.data + i * width, count * width);
    if (Bool* nulls = array.MutableNulls(at)) {
      record.flag ? std::copy_n(flags + i, count, nulls) : std::fill_n(nulls, count, 0);
    }
  });
  array.Resize(record.size);
}

void UndoLog::SavePage(PagedArray& array, std::size_t page, const WriteStamp& stamp) {
  array.OpenList(stamp);
  Allocate(0);
  pages_.push_back(array.pages()[page]);
  Push({.kind = Kind::kPage, .size = static_cast<std::uint32_t>(page), .object = &array});
}

void UndoLog::SaveSize(Table& table, std::size_t new_size) {
  Allocate(0);
  Push({.kind = Kind::kSize,
        .size = static_cast<std::uint32_t>(table.size()),
        .object = &table,
        .rows = Selection::Run(0, std::max(table.size(), new_size))});
}

void UndoLog::SaveHead(Directory& directory) {
  std::byte* head = Allocate(sizeof(Directory::Head));
  std::memcpy(head, &directory.mutable_head(), sizeof(Directory::Head));
  Push({.kind = Kind::kHead, .object = &directory.mutable_head(), .data = head});
}

void UndoLog::SaveIndex(Index& index) {
  Allocate(0);
  indexes_.push_back(index);
  Push({.kind = Kind::kIndex, .object = &index});
}

// The texts come first, as they do in a record of cells.
UndoLog::Record UndoLog::EntryRecord(Kind kind, Index& index, EntryView entry) {
  const std::size_t texts = index.layout().text_count();
  const std::size_t words = index.layout().width();
  std::byte* data = Allocate(texts * sizeof(Text) + words * sizeof *entry.words);
  std::copy_n(entry.texts, texts, reinterpret_cast<Text*>(data));
  std::copy_n(entry.words, words, reinterpret_cast<std::uint64_t*>(data + texts * sizeof(Text)));
  return {
      .kind = kind, .object = &index, .data = data, .handles = static_cast<std::uint32_t>(texts)};
}

EntryView UndoLog::EntryOf(const Record& record) {
  const std::span<const Text> texts = HandlesOf(record);
  return {reinterpret_cast<const std::uint64_t*>(record.data + texts.size_bytes()), texts.data()};
}

void UndoLog::Insert(Index& index, EntryView entry) {
  const Record record = EntryRecord(Kind::kInserted, index, entry);
  index.Insert(entry);
  Push(record);
}

void UndoLog::Erase(Index& index, EntryView entry) {
  Record record = EntryRecord(Kind::kErased, index, entry);
  record.flag = index.Erase(entry);
  Push(record);
}

void UndoLog::Undo(State& state) noexcept {
  if (checkpoint_) state = std::move(*checkpoint_);
  checkpoint_.reset();
  for (Record& record : std::views::reverse(records_)) {
    switch (record.kind) {
      case Kind::kCells:
        RestoreCells(record);
        break;
      case Kind::kPage:
        static_cast<PagedArray*>(record.object)
            ->ReplacePage(record.size, std::move(pages_.back()), state.layout());
        pages_.pop_back();
        break;
      case Kind::kSize:
        static_cast<Table*>(record.object)->Resize(record.size);
        break;
      case Kind::kHead:
        std::memcpy(record.object, record.data, sizeof(Directory::Head));
        break;
      case Kind::kIndex:
        *static_cast<Index*>(record.object) = std::move(indexes_.back());
        indexes_.pop_back();
        break;
      case Kind::kInserted:
        record.flag = static_cast<Index*>(record.object)->Erase(EntryOf(record));
        break;
      case Kind::kErased:
        static_cast<Index*>(record.object)->Insert(EntryOf(record));
        record.flag = false;
        break;
    }
  }
  state.layout().EndAll();
  Forget();
}

void UndoLog::Forget() noexcept {
  pages_.clear();
  indexes_.clear();
  for (const Record& record : records_) {
    // After a checkpoint, the objects may be the checkpoint's alone.
    if (!checkpoint_ && record.kind == Kind::kSize) {
      static_cast<Table*>(record.object)->Trim(record.rows.count);
    } else if (!checkpoint_ && record.kind >= Kind::kInserted && record.flag) {
      static_cast<Index*>(record.object)->Rebalance(EntryOf(record));
    }
    if (record.handles != 0) ReleaseTexts(HandlesOf(record));
  }
  checkpoint_.reset();
  records_.clear();
  if (records_.bytes() > kKeptUndoBytes) records_ = {};
  while (!chunks_.empty() && chunks_.back().bytes() > kKeptUndoBytes) chunks_.pop_back();
  if (!chunks_.empty()) chunks_.back().clear();
}

}  // namespace entable::internal
