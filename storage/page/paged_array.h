// The one array under columns, the entity directory and sparse sets: cells in pages of
// 2^page_shift rows, with a NULL flag a row on the pages where a NULL has appeared.
//
// A copy costs an atomic increment and shares every page; a write copies the pages that it touches.
// The first page starts small. The array and each page carry a version: in one column of one table,
// equal versions mean equal rows. Call LayoutEpoch::CloseVersion before reading one.
//
// A change has two steps. Reserving may throw and changes no row; writing cannot fail.
#ifndef ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_
#define ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "common/assert.h"
#include "common/counted.h"
#include "common/interval.h"
#include "common/vector.h"
#include "storage/page/block.h"
#include "storage/page/cow.h"
#include "storage/page/layout_epoch.h"
#include "storage/page/physical_type.h"
#include "storage/page/selection.h"

namespace entable::internal {

inline constexpr int kMinPageShift = 2;
inline constexpr int kMaxPageShift = 12;
// No column then has less room than the ids that grew with it.
inline constexpr std::size_t kLeastRowsOfPage = kBlockAlignment / sizeof(Entity);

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

// Calls visit(page) for the page of each of `rows`. Only a list may bring one up again.
template <typename Visit>
void ForEachPageOf(Selection rows, int page_shift, const Visit& visit) {
  if (rows.count == 0) return;
  if (rows.is_run()) {
    const std::size_t last = (std::size_t{rows.first} + rows.count - 1) >> page_shift;
    for (std::size_t page = rows.first >> page_shift; page <= last; ++page) visit(page);
  } else {
    for (std::size_t i = 0; i < rows.count; ++i) visit(std::size_t{rows.list[i]} >> page_shift);
  }
}

// Calls visit(i, the place of rows[i], count) for each stretch that lies side by side in one page.
template <typename Visit>
void ForEachRunOf(Selection rows, int page_shift, const Visit& visit) {
  for (std::size_t i = 0, count = 0; i < rows.count; i += count) {
    const PagedRow at(rows[i], page_shift);
    count =
        rows.is_run() ? std::min(rows.count - i, (std::size_t{1} << page_shift) - at.offset) : 1;
    visit(i, at, count);
  }
}

class PagedArray {
 public:
  struct Page {
    Block cells;
    Block nulls;
    std::uint64_t version = 0;
    // WriteStamp::time when it was last opened. No change stamp in it is later.
    std::uint64_t time = 0;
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

  PagedArray(Type type, int page_shift) : PagedArray(CellBytes(type), page_shift) {
    type_ = type;
    physical_type_ = PhysicalTypeOf(type);
  }
  // Plain records, which only cells() and mutable_cells() reach.
  PagedArray(std::size_t cell_bytes, int page_shift)
      : cell_bytes_(static_cast<std::uint8_t>(cell_bytes)),
        shift_(static_cast<std::uint8_t>(page_shift)) {}

  Type type() const { return type_; }
  PhysicalType physical_type() const { return physical_type_; }
  bool holds_handles() const { return physical_type_ == PhysicalType::kHandle; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  std::size_t cell_bytes() const { return cell_bytes_; }
  std::uint64_t version() const { return version_; }
  bool may_have_nulls() const { return list_ && list_->null_pages != 0; }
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
  Vector VectorOf(const Page& page) const {
    return {page.cells.as<std::byte>(), page.nulls.as<Bool>(), type_};
  }
  // Lent until this array is next written.
  Vector PageVector(std::size_t page) const { return VectorOf(pages_[page]); }
  // From a row to the end of its page.
  Vector RowVector(PagedRow at) const {
    const Page& page = pages_[at.page];
    return {page.cells.as<std::byte>() + at.offset * cell_bytes_,
            page.nulls ? page.nulls.as<Bool>() + at.offset : nullptr, type_};
  }
  Vector RowVector(std::size_t row) const { return RowVector({row, shift_}); }

  template <typename T>
  Cursor<const T> cells() const {
    return cells<T>(shift_);
  }
  // For a caller that has the page shift as a constant.
  template <typename T>
  Cursor<const T> cells(unsigned shift) const {
    ENTABLE_ASSERT(shift == shift_);
    return {pages_, shift, (std::size_t{1} << shift) - 1};
  }
  bool HasNullFlags(std::size_t page) const { return static_cast<bool>(pages_[page].nulls); }
  bool IsNull(PagedRow at) const {
    return HasNullFlags(at.page) && pages_[at.page].nulls.as<Bool>()[at.offset] != 0;
  }
  bool is_null(std::size_t row) const { return IsNull({row, shift_}); }
  const void* CellAt(std::size_t row) const {
    return pages_[row >> shift_].cells.as<std::byte>() + (row & (page_rows() - 1)) * cell_bytes_;
  }
  bool AnyNull(Selection rows) const { return may_have_nulls() && FindNull(rows); }

  // For integers: an interval that holds every cell of one version. Close the version after
  // setting it. Asking gives the last one that was set, even if it no longer holds.
  bool knows_bounds() const { return bounds_version_ == version_; }
  Interval bounds() const { return bounds_; }
  void SetBounds(Interval bounds) {
    bounds_ = bounds;
    bounds_version_ = version_;
  }

  // Step one.

  // Enough for Resize. After it, threads may open different pages at once.
  void OpenList(const WriteStamp& stamp) {
    if (version_ != stamp.version) [[unlikely]]
      OpenClosedList(stamp);
  }
  bool IsOpen(std::size_t page, const WriteStamp& stamp) const {
    return pages_[page].version == stamp.version;
  }
  // The page's cells move if they were shared.
  void OpenPage(std::size_t page, const WriteStamp& stamp) {
    ENTABLE_ASSERT(page << shift_ < capacity_);
    if (!IsOpen(page, stamp)) [[unlikely]]
      OpenClosedPage(page, stamp);
    ENTABLE_ASSERT(list_.writable() && !IsShared(page));
  }
  bool IsShared(std::size_t page) const {
    return !list_.writable() || pages_[page].cells.shared() || pages_[page].nulls.shared();
  }
  // If so, opening a page cannot fail. After a copy, each page that it finds costs a look, once.
  bool OwnsAllPages() {
    return list_.writable() &&
           (list_->owned_pages.load(std::memory_order_relaxed) == kAllPages || FindAllOwned());
  }
  // The first page's cells may move.
  void Grow(std::size_t capacity, const WriteStamp& stamp) {
    if (capacity > capacity_) AddPages(capacity, stamp);
  }
  // For an array that grows in no other way. The new pages share a single page of zeros.
  void GrowWithZeros(std::size_t size, const WriteStamp& stamp);
  // Opens the pages of `rows`. A run may reach past the end.
  void Reserve(Selection rows, const WriteStamp& stamp);
  // Lets rows that are reserved hold NULLs.
  void ReserveNulls(Selection rows, const WriteStamp& stamp);
  // The parts of a page for ReplacePage: cells that are uninitialised, and flags that are 0.
  Block NewCells() const { return {page_capacity() * cell_bytes_, holds_handles()}; }
  Block NewNulls() const { return Block::Zeroed(page_capacity()); }

  // Step two, on rows that were reserved.

  template <typename T>
  Cursor<T> mutable_cells() {
    return {pages_, shift_, page_rows() - 1};
  }
  template <typename T>
  T* MutableCell(PagedRow at) {
    ENTABLE_ASSERT(at.row < capacity_ && !IsShared(at.page));
    return pages_[at.page].cells.as<T>() + at.offset;
  }
  void* MutableCells(PagedRow from) {
    ENTABLE_ASSERT(from.row < capacity_ && !IsShared(from.page));
    return pages_[from.page].cells.as<std::byte>() + from.offset * cell_bytes_;
  }
  // nullptr if the page has no flags.
  Bool* MutableNulls(PagedRow from) {
    const Block& nulls = pages_[from.page].nulls;
    return nulls ? nulls.as<Bool>() + from.offset : nullptr;
  }
  void SetNull(PagedRow at, bool null) noexcept {
    Bool* flag = MutableNulls(at);
    ENTABLE_ASSERT(flag != nullptr || !null);
    if (flag != nullptr) *flag = static_cast<Bool>(null);
  }
  // Row rows[i] takes values[positions[i]]. Long texts must be stored ones (stored_text.h).
  void Write(Selection rows, const Vector& values, Selection positions) noexcept;
  // Row rows[i] takes source[source_rows[i]]. The source may be other rows of this array.
  void Copy(Selection rows, const PagedArray& source, Selection source_rows) noexcept;
  // Likewise from rows that are leaving, which may be left with other handles for Trim to release.
  void Move(Selection rows, PagedArray& source, Selection source_rows) noexcept;
  // Needs only OpenList. `fresh` brings its own version.
  void ReplacePage(std::size_t page, Page fresh, const LayoutEpoch& layout) noexcept;
  // Rows that this adds must have been written. Those that it drops stay in memory until Trim.
  void Resize(std::size_t size) noexcept {
    ENTABLE_ASSERT(size <= capacity_);
    size_ = static_cast<std::uint32_t>(size);
  }
  // Lets go of the rows from the end up to `old_size`, and of the pages that are now too many.
  void Trim(std::size_t old_size) noexcept;
  // Frees the flags of pages that a large write to `rows` left without a NULL.
  void TrimNulls(Selection rows) noexcept;
  // Gives it and its pages a version that nothing has had. Needs only OpenList.
  void Close() noexcept;

 private:
  static constexpr std::uint32_t kAllPages = 0xFFFF'FFFF;

  struct PageList {
    PageList() = default;
    PageList(const PageList& other);

    absl::InlinedVector<Page, 1, CountedAllocator<Page>> pages;
    std::uint32_t null_pages = 0;
    // No page below this one is shared. Copying a list makes it 0 in both.
    mutable std::atomic<std::uint32_t> owned_pages = kAllPages;
  };

  bool FindAllOwned();
  bool FindNull(Selection rows) const;
  std::size_t page_capacity() const { return std::min<std::size_t>(capacity_, page_rows()); }
  [[gnu::noinline]] void OpenClosedList(const WriteStamp& stamp);
  [[gnu::noinline]] void OpenClosedPage(std::size_t page, const WriteStamp& stamp);
  [[gnu::noinline]] void AddPages(std::size_t capacity, const WriteStamp& stamp);
  void GrowFirstPage(std::size_t capacity, const WriteStamp& stamp);
  void AppendPage(Block cells, const WriteStamp& stamp);
  void SetNullFlags(std::size_t page, Block flags, const LayoutEpoch& layout) noexcept;
  void DropNullFlags(std::size_t page) noexcept;
  void CopyFlags(Selection rows, const PagedArray& source, Selection source_rows) noexcept;
  void WriteNulls(Selection rows, const Vector& values, Selection positions) noexcept;
  void ShrinkIfMostlyEmpty() noexcept;

  Cow<PageList> list_;
  Page* pages_ = nullptr;  // those of list_
  std::uint64_t version_ = 0;
  std::uint32_t size_ = 0;
  std::uint8_t cell_bytes_;
  std::uint8_t shift_;
  Type type_ = Type::null;
  PhysicalType physical_type_ = PhysicalType::kRecord;
  std::size_t capacity_ = 0;
  std::uint64_t bounds_version_ = ~std::uint64_t{0};
  Interval bounds_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_PAGED_ARRAY_H_
