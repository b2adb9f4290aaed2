// The one array under columns, the entity directory and sparse sets: cells in pages of
// 2^page_shift rows, with a NULL flag a row on the pages where a NULL has appeared.
//
// A copy costs an atomic increment and shares every page; a write copies the pages that it touches.
// The first page starts small. The array and each page carry a version (storage/stamp.h): equal
// versions mean equal rows, and a write changes those of its own pages only.
//
// A change has two steps. Reserving may throw and changes no row; writing cannot fail.
#ifndef ENTABLE_STORAGE_PAGED_ARRAY_H_
#define ENTABLE_STORAGE_PAGED_ARRAY_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "common/vector.h"
#include "storage/block.h"
#include "storage/cow.h"
#include "storage/selection.h"
#include "storage/stamp.h"

namespace entable::internal {

inline constexpr int kMinPageShift = 2;
inline constexpr int kMaxPageShift = 12;

// A row's place in the pages, worked out once for all the columns of a table.
struct PagedRow {
  PagedRow(std::size_t row, int page_shift)
      : row(static_cast<std::uint32_t>(row)),
        page(row >> page_shift),
        offset(row - (page << page_shift)) {}

  std::uint32_t row;
  std::size_t page;
  std::size_t offset;
};

class PagedArray {
 public:
  struct Page {
    Block cells;
    Block nulls;
    std::uint64_t version = 0;
  };

  // Finds cells by row. A loop keeps one in registers.
  template <typename T>
  struct Cursor {
    T& operator[](std::size_t row) const {
      return pages[row >> shift].cells.template as<T>()[row & mask];
    }

    const Page* pages;
    unsigned shift;
    std::size_t mask;
  };

  PagedArray(Type type, int page_shift) : PagedArray(CellBytes(type), page_shift) { type_ = type; }
  // Plain records, which only cells() and mutable_cells() reach.
  PagedArray(std::size_t cell_bytes, int page_shift)
      : cell_bytes_(static_cast<std::uint8_t>(cell_bytes)),
        shift_(static_cast<std::uint8_t>(page_shift)) {}

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  std::uint64_t version() const { return version_; }
  bool may_have_nulls() const {
    return list_ && list_->null_pages.load(std::memory_order_relaxed) != 0;
  }
  // Pages that are shared count in full; long texts do not count.
  std::size_t bytes() const;

  int page_shift() const { return shift_; }
  std::size_t page_rows() const { return std::size_t{1} << shift_; }
  std::size_t page_count() const { return (size_ + page_rows() - 1) >> shift_; }
  std::size_t RowsInPage(std::size_t page) const {
    return std::min(page_rows(), size_ - (page << shift_));
  }
  std::uint64_t PageVersion(std::size_t page) const { return pages_[page].version; }
  // Lent until this array is next written.
  Vector PageVector(std::size_t page) const {
    return {pages_[page].cells.as<std::byte>(), pages_[page].nulls.as<Bool>(), type_};
  }
  // From `row` to the end of its page.
  Vector RowVector(std::size_t row) const {
    const Page& page = pages_[row >> shift_];
    const std::size_t offset = row & (page_rows() - 1);
    return {page.cells.as<std::byte>() + offset * cell_bytes_,
            page.nulls ? page.nulls.as<Bool>() + offset : nullptr, type_};
  }

  template <typename T>
  Cursor<const T> cells() const {
    return {pages_, shift_, page_rows() - 1};
  }
  bool is_null(std::size_t row) const {
    const Block& nulls = pages_[row >> shift_].nulls;
    return nulls && nulls.as<Bool>()[row & (page_rows() - 1)] != 0;
  }
  const void* CellAt(std::size_t row) const {
    return pages_[row >> shift_].cells.as<std::byte>() + (row & (page_rows() - 1)) * cell_bytes_;
  }
  bool AnyNull(Selection rows) const { return may_have_nulls() && FindNull(rows); }

  // Step one.

  // Enough for Resize. True if no page is shared either.
  bool ReserveList() {
    if (!list_.writable()) [[unlikely]]
      UnshareList();
    version_ = NewStamp();
    return list_->exclusive.load(std::memory_order_relaxed);
  }
  // Makes `rows` writable, and able to hold NULLs if `nulls`. A run may reach past the end.
  void Reserve(Selection rows, bool nulls) {
    const bool exclusive = ReserveList();
    if (rows.count == 1 && rows.is_run() && rows.first < capacity_ && !nulls) {
      if (!exclusive) UnsharePage(rows.first >> shift_);
      pages_[rows.first >> shift_].version = version_;
    } else if (rows.count != 0) {
      ReservePages(rows, nulls);
    }
  }
  // After ReserveList, for an array whose page versions nobody reads.
  void UnsharePage(std::size_t page) {
    if (pages_[page].cells.shared() || pages_[page].nulls.shared()) ClonePage(page);
  }
  // For an array that grows in no other way. The new pages share a single page of zeros.
  void GrowWithZeros(std::size_t size);

  // Step two, on rows that were reserved.

  template <typename T>
  Cursor<T> mutable_cells() {
    return {pages_, shift_, page_rows() - 1};
  }
  // Row rows[i] takes values[positions[i]]. Long texts must be stored ones (storage/stored_text.h).
  void Write(Selection rows, const Vector& values, Selection positions) noexcept;
  // Row rows[i] takes source[source_rows[i]]. The source may be other rows of this array.
  void Copy(Selection rows, const PagedArray& source, Selection source_rows) noexcept;
  // Rows that this adds must have been written. Pages that it empties are freed.
  void Resize(std::size_t size) noexcept {
    if (size < size_) Truncate(size);
    size_ = static_cast<std::uint32_t>(size);
  }
  // Last of all: frees the flags of pages that a large write to `rows` left without a NULL.
  void TrimNulls(Selection rows) noexcept;

  // One cell at a time, where there is nothing to reserve: no text, no NULL in the page, and no
  // sharing. `version` is a new stamp, which the columns of one table may have in common.

  // The row may be the one past the end, which Put and PutFrom then add.
  bool CanPut(PagedRow at) const {
    if (at.row >= capacity_ || cell_bytes_ == sizeof(Text) || !list_.writable()) return false;
    const Page& page = pages_[at.page];
    return !page.nulls &&
           (list_->exclusive.load(std::memory_order_relaxed) || !page.cells.shared());
  }
  void Put(PagedRow at, const void* cell, std::uint64_t version) noexcept {
    PutElement(at, static_cast<const std::byte*>(cell), 0, version);
  }
  void PutFrom(PagedRow at, const PagedArray& source, PagedRow from,
               std::uint64_t version) noexcept {
    PutElement(at, source.pages_[from.page].cells.as<std::byte>(), from.offset, version);
  }
  // Take removes a row, and the last one fills the hole.
  bool CanTake(PagedRow at, PagedRow last) const { return CanPut(at) && !pages_[last.page].nulls; }
  void Take(PagedRow at, PagedRow last, std::uint64_t version) noexcept {
    PutFrom(at, *this, last, version);
    pages_[last.page].version = version;
    if (last.offset == 0) [[unlikely]]
      Truncate(last.row);
    size_ = last.row;
  }

 private:
  friend class ColumnWriter;

  struct PageList {
    PageList() = default;
    PageList(const PageList& other);

    absl::InlinedVector<Page, 1> pages;
    std::atomic<std::uint32_t> null_pages = 0;
    // No page is shared. Copying a list clears this in both.
    mutable std::atomic<bool> exclusive = true;
  };

  void PutElement(PagedRow at, const std::byte* from, std::size_t i,
                  std::uint64_t version) noexcept {
    Page& page = pages_[at.page];
    auto* cells = page.cells.as<std::byte>();
    version_ = page.version = version;
    size_ = std::max(size_, at.row + 1);
    if (cell_bytes_ == 4) [[likely]] {
      std::memmove(cells + at.offset * 4, from + i * 4, 4);
    } else if (cell_bytes_ == 8) {
      std::memmove(cells + at.offset * 8, from + i * 8, 8);
    } else {
      cells[at.offset] = from[i];
    }
  }
  bool FindNull(Selection rows) const;
  std::size_t page_capacity() const { return std::min<std::size_t>(capacity_, page_rows()); }
  [[gnu::noinline]] void UnshareList();
  [[gnu::noinline]] void ClonePage(std::size_t page);
  [[gnu::noinline]] void ReservePages(Selection rows, bool nulls);
  void Grow(std::size_t capacity);
  [[gnu::noinline]] void GrowFirstPage(std::size_t capacity);
  [[gnu::noinline]] void AppendPage(Block cells);
  void AddNulls(std::size_t page);
  void DropNulls(std::size_t page) noexcept;
  void SetNull(std::size_t row, bool null) noexcept;
  void WriteNulls(Selection rows, const Vector& values, Selection positions) noexcept;
  void ClearFrom(std::size_t row) noexcept;
  [[gnu::noinline]] void Truncate(std::size_t size) noexcept;

  Cow<PageList> list_;
  Page* pages_ = nullptr;  // those of list_
  std::uint64_t version_ = 0;
  std::uint32_t size_ = 0;
  std::uint8_t cell_bytes_;
  std::uint8_t shift_;
  Type type_ = Type::null;
  std::size_t capacity_ = 0;
};

// Writes a fixed-width column a page at a time; see Store::WriteColumn. Good until the Store is
// next called for anything else, or its State is copied. Threads may write different pages at once.
class ColumnWriter {
 public:
  explicit ColumnWriter(PagedArray& column) : column_(&column) { column.ReserveList(); }

  const PagedArray& column() const { return *column_; }

  // If so, only MutableNulls can allocate. A few nanoseconds when that was so the last time.
  bool OwnsAllPages() { return exclusive() || FindAllOwned(); }

  // The cells of a page, which takes a new version. They move if the page was shared.
  void* MutableCells(std::size_t page) {
    if (!exclusive()) column_->UnsharePage(page);
    return Stamp(page).cells.as<std::byte>();
  }
  // Likewise, for a caller that will write every cell: those of a shared page are not copied. To
  // read the old ones, take their Vector first, and hold a copy of the State that has them.
  void* OverwriteCells(std::size_t page) {
    if (!exclusive()) ReplaceSharedCells(page);
    return Stamp(page).cells.as<std::byte>();
  }
  // The flags of a page, all 0 if it had none.
  Bool* MutableNulls(std::size_t page);
  // Says that no row of the page is NULL.
  void ClearNulls(std::size_t page) noexcept {
    if (!column_->pages_[page].nulls) return;
    Stamp(page);
    column_->DropNulls(page);
  }

 private:
  bool exclusive() const { return column_->list_->exclusive.load(std::memory_order_relaxed); }
  PagedArray::Page& Stamp(std::size_t page) {
    column_->pages_[page].version = NewStamp();
    return column_->pages_[page];
  }
  bool FindAllOwned();
  void ReplaceSharedCells(std::size_t page);

  PagedArray* column_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGED_ARRAY_H_
