#include "storage/page/paged_array.h"

#include <array>
#include <bit>
#include <cstring>
#include <span>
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
    : pages(other.pages),
      null_pages(other.null_pages.load(std::memory_order_relaxed)),
      owned_pages(0) {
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

void PagedArray::ShrinkIfMostlyEmpty() noexcept {
  const std::size_t rows = std::bit_ceil(std::max<std::size_t>(size_, kLeastRowsOfShrunkPage));
  if (size_ == 0 || rows * 4 > capacity_ || capacity_ > page_rows() || HasTextCells(type_) ||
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

bool PagedArray::FindAllOwned() {
  const std::size_t count = list_->pages.size();
  std::uint32_t page = list_->owned_pages.load(std::memory_order_relaxed);
  while (page < count && !pages_[page].cells.shared() && !pages_[page].nulls.shared()) ++page;
  list_->owned_pages.store(page < count ? page : kAllPages, std::memory_order_relaxed);
  return page >= count;
}

bool PagedArray::FindNull(Selection rows) const {
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (is_null(rows[i])) return true;
  }
  return false;
}

void PagedArray::UnshareList() { pages_ = list_.Mutable().pages.data(); }

void PagedArray::ClonePage(std::size_t page) {
  for (Block* block : {&pages_[page].cells, &pages_[page].nulls}) {
    if (block->shared()) *block = block->Clone(block->bytes());
  }
}

void PagedArray::ReservePages(Selection rows, bool nulls) {
  const std::size_t end = std::size_t{rows.first} + rows.count;
  if (rows.is_run() && end > capacity_) Grow(end);
  const bool owns_all = OwnsAllPages();
  const auto reserve = [&](std::size_t page) {
    if (!owns_all) UnsharePage(page);
    if (nulls) AddNulls(page);
    pages_[page].version = NewStamp();
  };
  if (rows.is_run()) {
    for (std::size_t page = rows.first >> shift_; page <= (end - 1) >> shift_; ++page)
      reserve(page);
    return;
  }
  // Rows may come in any order, so this remembers more pages than the last.
  std::array<std::uint32_t, 256> done;
  const std::size_t kept = std::min(done.size(), std::bit_ceil(std::size_t{rows.count}));
  std::fill_n(done.begin(), kept, kNoRow);
  for (const std::uint32_t row : std::span(rows.list, rows.count)) {
    const std::uint32_t page = row >> shift_;
    if (std::exchange(done[page & (kept - 1)], page) != page) reserve(page);
  }
}

void PagedArray::Grow(std::size_t capacity) {
  if (capacity > kMaxRows) {
    Fail(ErrorCode::limit, Concat("a table cannot hold more than ", kMaxRows, " rows"));
  }
  GrowFirstPage(capacity);
  while (capacity_ < capacity) AppendPage(Block(page_rows() * cell_bytes_, HasTextCells(type_)));
}

void PagedArray::GrowFirstPage(std::size_t capacity) {
  const std::size_t rows =
      std::min(page_rows(), std::bit_ceil(std::max(capacity, kBlockAlignment / cell_bytes_)));
  if (rows <= capacity_) return;
  if (capacity_ == 0) {
    AppendPage(Block::Zeroed(rows * cell_bytes_, HasTextCells(type_)));
  } else {
    Page& page = pages_[0];
    page = {page.cells.Clone(rows * cell_bytes_), page.nulls ? page.nulls.Clone(rows) : Block(),
            page.version};
    capacity_ = rows;
  }
}

void PagedArray::AppendPage(Block cells) {
  const std::size_t rows = cells.bytes() / cell_bytes_;
  auto& pages = list_.Mutable().pages;
  pages.push_back({std::move(cells), {}, NewStamp()});
  pages_ = pages.data();
  capacity_ += rows;
}

void PagedArray::GrowWithZeros(std::size_t size) {
  if (size <= size_) return;
  ReserveList();
  GrowFirstPage(size);
  if (capacity_ < size) {
    const Block zeros = Block::Zeroed(page_rows() * cell_bytes_);
    const auto old_pages = static_cast<std::uint32_t>(list_->pages.size());
    list_->owned_pages.store(std::min(list_->owned_pages.load(), old_pages));
    while (capacity_ < size) AppendPage(zeros);
  }
  size_ = static_cast<std::uint32_t>(size);
}

void PagedArray::AddNulls(std::size_t page) {
  if (pages_[page].nulls) return;
  pages_[page].nulls = Block::Zeroed(page_capacity());
  list_.Mutable().null_pages.fetch_add(1, std::memory_order_relaxed);
}

void PagedArray::DropNulls(std::size_t page) noexcept {
  if (!pages_[page].nulls) return;
  pages_[page].nulls = {};
  list_.Mutable().null_pages.fetch_sub(1, std::memory_order_relaxed);
}

void PagedArray::SetNull(std::size_t row, bool null) noexcept {
  const Block& nulls = pages_[row >> shift_].nulls;
  if (nulls) nulls.as<Bool>()[row & (page_rows() - 1)] = static_cast<Bool>(null);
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
    if (std::memchr(flags, 1, RowsInPage(page)) == nullptr) DropNulls(page);
  });
}

void PagedArray::Write(Selection rows, const Vector& values, Selection positions) noexcept {
  VisitCell(type_, [&]<typename T>(T) {
    if (rows.count == 1) {
      AssignCell(mutable_cells<T>()[rows[0]],
                 values.cells<T>()[values.constant ? 0 : positions[0]]);
    } else if (rows.count != 0) {
      WriteCells(mutable_cells<T>(), rows, values, positions);
    }
  });
  if (may_have_nulls()) WriteNulls(rows, values, positions);
}

void PagedArray::Copy(Selection rows, const PagedArray& source, Selection source_rows) noexcept {
  VisitCell(type_, [&]<typename T>(T) {
    if (rows.count == 1) {
      AssignCell(mutable_cells<T>()[rows[0]], source.cells<T>()[source_rows[0]]);
    } else {
      CopyCells(mutable_cells<T>(), rows, source.cells<T>(), source_rows);
    }
  });
  if (!may_have_nulls()) return;
  for (std::size_t i = 0; i < rows.count; ++i) SetNull(rows[i], source.is_null(source_rows[i]));
}

void PagedArray::ClearFrom(std::size_t row) noexcept {
  const Page& page = pages_[row >> shift_];
  const std::size_t begin = row & (page_rows() - 1);
  const std::size_t end = RowsInPage(row >> shift_);
  if (HasTextCells(type_) && !page.cells.shared()) {
    for (std::size_t i = begin; i < end; ++i) AssignText(page.cells.as<Text>()[i], Text());
  }
  if (page.nulls && !page.nulls.shared())
    std::memset(page.nulls.as<Bool>() + begin, 0, end - begin);
}

void PagedArray::Truncate(std::size_t size) noexcept {
  std::size_t kept = (size + page_rows() - 1) >> shift_;
  if (size == 0) {
    DropNulls(0);
    if (page_capacity() * cell_bytes_ <= kKeptPageBytes) kept = 1;
  }
  if (size >> shift_ < kept) {
    pages_[size >> shift_].version = NewStamp();
    if (HasTextCells(type_) || pages_[size >> shift_].nulls) ClearFrom(size);
  }
  if (capacity_ <= kept << shift_) return;
  auto& pages = list_.Mutable().pages;
  for (; pages.size() > kept; pages.pop_back()) DropNulls(pages.size() - 1);
  capacity_ = kept << shift_;
}

void ColumnWriter::Replace(std::size_t page, PagedArray::Page fresh) noexcept {
  column_->DropNulls(page);
  if (fresh.nulls) column_->list_.Mutable().null_pages.fetch_add(1, std::memory_order_relaxed);
  fresh.version = NewStamp();
  column_->pages_[page] = std::move(fresh);
}

}  // namespace entable::internal
