// The one array under columns, the entity directory and sparse sets: cells in pages of
// 2^page_shift rows, with a NULL flag a row on the pages where a NULL has appeared.
//
// A copy costs an atomic increment and shares every page; a write copies the pages that it touches.
// The first page starts small. The array and each page carry a version (storage/page/stamp.h):
// equal versions mean equal rows, and a write changes those of its own pages only. Break the
// State's seal before reading one (storage/state/layout_epoch.h).
//
// A change has two steps. Reserving may throw and changes no row; writing cannot fail.
#ifndef ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_
#define ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "common/vector.h"
#include "storage/page/block.h"
#include "storage/page/cow.h"
#include "storage/page/selection.h"
#include "storage/page/stamp.h"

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
  std::size_t capacity() const { return capacity_; }
  std::size_t cell_bytes() const { return cell_bytes_; }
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
  const Page* pages() const { return pages_; }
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
    return exclusive();
  }
  // Makes `rows` writable, and able to hold NULLs if `nulls`. A run may reach past the end.
  void Reserve(Selection rows, bool nulls) {
    ReserveList();
    if (rows.count == 1 && rows.is_run() && rows.first < capacity_ && !nulls) {
      if (!exclusive()) UnsharePage(rows.first >> shift_);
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
  // Row rows[i] takes values[positions[i]]. Long texts must be stored ones
  // (storage/page/stored_text.h).
  void Write(Selection rows, const Vector& values, Selection positions) noexcept;
  // Row rows[i] takes source[source_rows[i]]. The source may be other rows of this array.
  void Copy(Selection rows, const PagedArray& source, Selection source_rows) noexcept;
  // Rows that this adds must have been written. Pages that it empties are freed.
  void Resize(std::size_t size) noexcept {
    if (size < size_) Truncate(size);
    size_ = static_cast<std::uint32_t>(size);
  }
  // For an array that has lost many rows. Its one page may be replaced by a smaller.
  void ShrinkIfMostlyEmpty() noexcept;
  // Last of all: frees the flags of pages that a large write to `rows` left without a NULL.
  void TrimNulls(Selection rows) noexcept;

  // One cell at a time, in a page that is this array's alone and has no NULL flags.

  bool owns_list() const { return list_.writable(); }
  bool OwnsPage(std::size_t page) const {
    return owns_list() && (exclusive() || !pages_[page].cells.shared());
  }
  // After a copy, each page that it finds to be owned costs a look, once.
  bool OwnsAllPages() { return owns_list() && (exclusive() || FindAllOwned()); }
  bool HasNullFlags(std::size_t page) const { return static_cast<bool>(pages_[page].nulls); }
  template <typename T>
  T& CellAt(PagedRow at) const {
    return pages_[at.page].cells.as<T>()[at.offset];
  }
  // Gives the array and the page `version`: a new stamp, which columns may have in common.
  template <typename T>
  T* Touch(std::size_t page, std::uint64_t version) noexcept {
    version_ = pages_[page].version = version;
    return pages_[page].cells.as<T>();
  }
  // Unlike Resize, this neither clears nor frees anything.
  void SetSize(std::uint32_t size) noexcept { size_ = size; }
  void FreeSparePages() noexcept { Truncate(size_); }

 private:
  friend class ColumnWriter;

  static constexpr std::uint32_t kAllPages = 0xFFFF'FFFF;

  struct PageList {
    PageList() = default;
    PageList(const PageList& other);

    absl::InlinedVector<Page, 1> pages;
    std::atomic<std::uint32_t> null_pages = 0;
    // No page below this one is shared. Copying a list makes it 0 in both.
    mutable std::atomic<std::uint32_t> owned_pages = kAllPages;
  };

  bool exclusive() const { return list_->owned_pages.load(std::memory_order_relaxed) == kAllPages; }
  bool FindAllOwned();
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

// Writes a fixed-width column a page at a time; see Store::WritableTable. Good until the Store is
// next called for anything else, or its State is copied. Threads may write different pages at once.
class ColumnWriter {
 public:
  ColumnWriter() = default;  // of no column
  // The column takes a new version.
  explicit ColumnWriter(PagedArray& column) : column_(&column) { column.ReserveList(); }

  explicit operator bool() const { return column_ != nullptr; }
  const PagedArray& column() const { return *column_; }

  // If so, MutableCells cannot allocate.
  bool OwnsAllPages() { return column_->OwnsAllPages(); }
  // The cells of a page, which takes a new version. They move if the page was shared.
  void* MutableCells(std::size_t page) {
    if (!column_->exclusive()) column_->UnsharePage(page);
    column_->pages_[page].version = NewStamp();
    return column_->pages_[page].cells.as<std::byte>();
  }

  // The parts of a page for Replace: cells that are uninitialised, and flags that are 0.
  Block NewCells() const { return {column_->page_capacity() * column_->cell_bytes_, false}; }
  Block NewNulls() const { return Block::Zeroed(column_->page_capacity()); }
  void Replace(std::size_t page, PagedArray::Page fresh) noexcept;

 private:
  PagedArray* column_ = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_
