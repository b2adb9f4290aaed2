#include "storage/page/paged_array.h"

#include <bit>
#include <cstring>
#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "storage/page/stored_text.h"

namespace entable::internal {
namespace {

// An emptied array keeps a first page up to this size, so a table that one entity keeps entering
// and leaving does not allocate.
constexpr std::size_t kKeptPageBytes = 128;
constexpr std::size_t kLeastRowsOfShrunkPage = 64;
// A write of this many rows looks for pages that it left without a NULL.
constexpr std::size_t kRowsWorthTrimming = 64;

template <typename T>
void AssignCell(T& cell, const T& value) {
  if constexpr (std::same_as<T, Text>) {
    AssignText(cell, value);
  } else {
    cell = value;
  }
}

template <typename T>
void AssignCells(T* cells, const T* values, std::size_t count) {
  if constexpr (std::same_as<T, Text>) {
    for (std::size_t i = 0; i < count; ++i) AssignText(cells[i], values[i]);
  } else {
    std::memcpy(cells, values, count * sizeof(T));
  }
}

// Calls visit(i, count) for each stretch rows[i], ..., rows[i + count - 1] that is in one page.
template <typename Visit>
void ForEachStretch(Selection rows, unsigned shift, const Visit& visit) {
  for (std::size_t i = 0; i < rows.count;) {
    const std::size_t page = rows[i] >> shift;
    std::size_t end = i + 1;
    if (rows.is_run()) {
      end = std::min<std::size_t>(rows.count, ((page + 1) << shift) - rows.first);
    } else {
      while (end < rows.count && rows.list[end] >> shift == page) ++end;
    }
    visit(i, end - i);
    i = end;
  }
}

// cells[rows[i]] = value_at(i).
template <typename T, typename ValueAt>
void AssignEach(PagedArray::Cursor<T> cells, Selection rows, ValueAt value_at) {
  if (!rows.is_run()) {
    for (std::size_t i = 0; i < rows.count; ++i) AssignCell(cells[rows.list[i]], value_at(i));
    return;
  }
  ForEachStretch(rows, cells.shift, [&](std::size_t first, std::size_t count) {
    T* out = &cells[rows.first + first];
    for (std::size_t i = 0; i < count; ++i) AssignCell(out[i], value_at(first + i));
  });
}

template <typename T>
void WriteCells(PagedArray::Cursor<T> cells, Selection rows, const Vector& source,
                Selection positions) {
  const T* values = source.cells<T>();
  if (source.constant) {
    AssignEach(cells, rows, [value = values[0]](std::size_t) { return value; });
  } else if (rows.is_run() && positions.is_run()) {
    ForEachStretch(rows, cells.shift, [&](std::size_t i, std::size_t count) {
      AssignCells(&cells[rows[i]], values + positions[i], count);
    });
  } else {
    AssignEach(cells, rows, [=](std::size_t i) { return values[positions[i]]; });
  }
}

template <typename T>
void CopyCells(PagedArray::Cursor<T> cells, Selection rows, PagedArray::Cursor<const T> source,
               Selection source_rows) {
  if (!rows.is_run() || !source_rows.is_run()) {
    AssignEach(cells, rows, [=](std::size_t i) { return source[source_rows[i]]; });
    return;
  }
  ForEachStretch(rows, cells.shift, [&](std::size_t first, std::size_t length) {
    const Selection from = Selection::Run(source_rows[first], length);
    ForEachStretch(from, source.shift, [&](std::size_t i, std::size_t count) {
      AssignCells(&cells[rows[first + i]], &source[from[i]], count);
    });
  });
}

}  // namespace

PagedArray::PageList::PageList(const PageList& other)
    : pages(other.pages), null_pages(other.null_pages), owned_pages(0) {
  other.owned_pages.store(0, std::memory_order_relaxed);
}

std::size_t PagedArray::bytes() const {
  if (!list_) return 0;
  std::size_t total = sizeof(PageList);
  for (const Page& page : list_->pages) {
    total += sizeof(Page) + kBlockAlignment + page.cells.bytes() + page.nulls.bytes();
  }
  return total;
}

bool PagedArray::FindAllOwned() {
  const std::size_t count = list_->pages.size();
  std::uint32_t page = list_->owned_pages.load(std::memory_order_relaxed);
  while (page < count && !IsShared(page)) ++page;
  list_->owned_pages.store(page < count ? page : kAllPages, std::memory_order_relaxed);
  return page >= count;
}

bool PagedArray::FindNull(Selection rows) const {
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (is_null(rows[i])) return true;
  }
  return false;
}

void PagedArray::OpenClosedList(const WriteStamp& stamp) {
  if (!list_.writable()) {
    pages_ = list_.Mutable().pages.data();
    stamp.layout->Advance();
  }
  version_ = stamp.version;
}

void PagedArray::OpenClosedPage(std::size_t page, const WriteStamp& stamp) {
  OpenList(stamp);
  Page& opened = pages_[page];
  if (list_->owned_pages.load(std::memory_order_relaxed) <= page) {
    for (Block* block : {&opened.cells, &opened.nulls}) {
      if (block->shared()) *block = block->Clone(block->bytes());
    }
  }
  opened.version = stamp.version;
  opened.time = stamp.time;
}

void PagedArray::Reserve(Selection rows, const WriteStamp& stamp) {
  OpenList(stamp);
  if (rows.is_run() && rows.count != 0) Grow(std::size_t{rows.first} + rows.count, stamp);
  ForEachPageOf(rows, shift_, [&](std::size_t page) { OpenPage(page, stamp); });
}

void PagedArray::ReserveNulls(Selection rows, const WriteStamp& stamp) {
  ForEachPageOf(rows, shift_, [&](std::size_t page) {
    ENTABLE_ASSERT(IsOpen(page, stamp));
    if (!pages_[page].nulls) SetNullFlags(page, NewNulls(), *stamp.layout);
  });
}

void PagedArray::AddPages(std::size_t capacity, const WriteStamp& stamp) {
  if (capacity > kMaxRows) {
    Fail(ErrorCode::limit, Concat("a table cannot hold more than ", kMaxRows, " rows"));
  }
  GrowFirstPage(capacity, stamp);
  while (capacity_ < capacity) AppendPage(NewCells(), stamp);
}

void PagedArray::GrowFirstPage(std::size_t capacity, const WriteStamp& stamp) {
  OpenList(stamp);
  const std::size_t rows = std::min(
      page_rows(),
      std::bit_ceil(std::max({capacity, kLeastRowsOfPage, kBlockAlignment / cell_bytes_})));
  if (rows <= capacity_) return;
  if (capacity_ == 0) {
    AppendPage(Block::Zeroed(rows * cell_bytes_, holds_handles()), stamp);
  } else {
    Page& page = pages_[0];
    page = {page.cells.Clone(rows * cell_bytes_), page.nulls ? page.nulls.Clone(rows) : Block(),
            page.version, page.time};
    capacity_ = rows;
  }
}

void PagedArray::AppendPage(Block cells, const WriteStamp& stamp) {
  const std::size_t rows = cells.bytes() / cell_bytes_;
  auto& pages = list_.Mutable().pages;
  pages.push_back({std::move(cells)});
  if (std::exchange(pages_, pages.data()) != pages.data()) stamp.layout->Advance();
  capacity_ += rows;
}

void PagedArray::GrowWithZeros(std::size_t size, const WriteStamp& stamp) {
  if (size <= size_) return;
  GrowFirstPage(size, stamp);
  if (capacity_ < size) {
    const Block zeros = Block::Zeroed(page_rows() * cell_bytes_);
    const auto old_pages = static_cast<std::uint32_t>(list_->pages.size());
    list_->owned_pages.store(std::min(list_->owned_pages.load(), old_pages));
    while (capacity_ < size) AppendPage(zeros, stamp);
  }
  Resize(std::min(capacity_, kMaxRows + 1));
}

void PagedArray::SetNullFlags(std::size_t page, Block flags, const LayoutEpoch& layout) noexcept {
  if (!pages_[page].nulls && list_.Mutable().null_pages++ == 0) layout.Advance();
  pages_[page].nulls = std::move(flags);
}

void PagedArray::DropNullFlags(std::size_t page) noexcept {
  if (!pages_[page].nulls) return;
  pages_[page].nulls = {};
  --list_.Mutable().null_pages;
}

void PagedArray::ReplacePage(std::size_t page, Page fresh, const LayoutEpoch& layout) noexcept {
  ENTABLE_ASSERT(list_.writable() && fresh.cells.bytes() == pages_[page].cells.bytes());
  if (fresh.cells.shared() || fresh.nulls.shared()) list_->owned_pages.store(0);
  if (fresh.nulls) {
    SetNullFlags(page, std::move(fresh.nulls), layout);
  } else {
    DropNullFlags(page);
  }
  pages_[page].cells = std::move(fresh.cells);
  pages_[page].version = fresh.version;
  pages_[page].time = fresh.time;
}

void PagedArray::WriteNulls(Selection rows, const Vector& values, Selection positions) noexcept {
  ForEachStretch(rows, shift_, [&](std::size_t first, std::size_t count) {
    const std::size_t page = rows[first] >> shift_;
    Bool* flags = pages_[page].nulls.as<Bool>();
    if (flags == nullptr) return;
    const std::size_t mask = page_rows() - 1;
    if (rows.is_run() && (values.constant || values.nulls == nullptr)) {
      std::memset(flags + (rows[first] & mask), static_cast<int>(values.is_null(0)), count);
    } else {
      for (std::size_t i = first; i < first + count; ++i) {
        flags[rows[i] & mask] =
            static_cast<Bool>(values.is_null(values.constant ? 0 : positions[i]));
      }
    }
  });
}

void PagedArray::TrimNulls(Selection rows) noexcept {
  if (size_ == 0 || !may_have_nulls()) return;
  ForEachStretch(rows, shift_, [&](std::size_t first, std::size_t count) {
    const std::size_t page = rows[first] >> shift_;
    const Bool* flags = pages_[page].nulls.as<Bool>();
    if (flags == nullptr || count < std::min(kRowsWorthTrimming, RowsInPage(page))) return;
    if (std::memchr(flags, 1, RowsInPage(page)) == nullptr) DropNullFlags(page);
  });
}

void PagedArray::Write(Selection rows, const Vector& values, Selection positions) noexcept {
  ENTABLE_ASSERT(values.type == type_ && rows.count == positions.count);
  if (rows.count == 0) return;
  ENTABLE_ASSERT(!IsShared(rows[0] >> shift_));
  VisitCell(type_, [&]<typename T>(T) { WriteCells(mutable_cells<T>(), rows, values, positions); });
  if (may_have_nulls()) WriteNulls(rows, values, positions);
}

void PagedArray::Copy(Selection rows, const PagedArray& source, Selection source_rows) noexcept {
  ENTABLE_ASSERT(source.type_ == type_ && rows.count == source_rows.count);
  if (rows.count == 0) return;
  ENTABLE_ASSERT(!IsShared(rows[0] >> shift_));
  VisitCell(type_, [&]<typename T>(T) {
    CopyCells(mutable_cells<T>(), rows, source.cells<T>(), source_rows);
  });
  CopyFlags(rows, source, source_rows);
}

// Counting a reference up and down again would miss the cache for each.
void PagedArray::Move(Selection rows, PagedArray& source, Selection source_rows) noexcept {
  if (!holds_handles()) return Copy(rows, source, source_rows);
  const Cursor<Text> to = mutable_cells<Text>();
  const Cursor<Text> from = source.mutable_cells<Text>();
  ForEachStretch(source_rows, shift_, [&](std::size_t first, std::size_t count) {
    const bool is_shared = source.IsShared(source_rows[first] >> shift_);
    for (std::size_t i = first; i < first + count; ++i) {
      is_shared ? AssignText(to[rows[i]], from[source_rows[i]])
                : std::swap(to[rows[i]], from[source_rows[i]]);
    }
  });
  CopyFlags(rows, source, source_rows);
}

void PagedArray::CopyFlags(Selection rows, const PagedArray& source,
                           Selection source_rows) noexcept {
  if (!may_have_nulls()) return;
  for (std::size_t i = 0; i < rows.count; ++i) {
    SetNull({rows[i], shift_}, source.is_null(source_rows[i]));
  }
}

void PagedArray::Trim(std::size_t old_size) noexcept {
  if (old_size <= size_ || capacity_ == 0) return;
  // A shared page could not let go of its handles.
  const bool keeps_small_page =
      size_ == 0 && page_capacity() * cell_bytes_ <= kKeptPageBytes && !IsShared(0);
  const std::size_t kept = keeps_small_page ? 1 : page_count();
  ENTABLE_ASSERT(list_.writable());
  if (const std::size_t last = size_ >> shift_; holds_handles() && last < kept && !IsShared(last)) {
    const std::size_t end = std::min({old_size, capacity_, kept << shift_});
    for (std::size_t row = size_; row < end; ++row) AssignText(mutable_cells<Text>()[row], Text());
  }
  auto& pages = list_.Mutable().pages;
  for (; pages.size() > kept; pages.pop_back()) DropNullFlags(pages.size() - 1);
  capacity_ = std::min(capacity_, kept << shift_);
  ShrinkIfMostlyEmpty();
}

void PagedArray::ShrinkIfMostlyEmpty() noexcept {
  const std::size_t rows = std::bit_ceil(std::max<std::size_t>(size_, kLeastRowsOfShrunkPage));
  if (size_ == 0 || rows * 4 > capacity_ || capacity_ > page_rows() || holds_handles() ||
      pages_[0].nulls) {
    return;
  }
  try {
    Block cells(rows * cell_bytes_, false);
    std::memcpy(cells.as<std::byte>(), pages_[0].cells.as<std::byte>(), cells.bytes());
    pages_[0].cells = std::move(cells);
    capacity_ = rows;
  } catch (...) {  // NOLINT(bugprone-empty-catch): without the memory, the large page stays
  }
}

void PagedArray::Close() noexcept {
  version_ = NewStamp();
  for (Page& page : list_.Mutable().pages) page.version = version_;
}

}  // namespace entable::internal
