// Columns of one length, of which the first holds the rows' ids. Archetypes, sparse sets, relations
// and singletons all keep their rows in one.
//
// New rows go at the end, and the last rows fill the holes that removed ones leave. Where a page of
// the ids is open, every column has that page open and as large, so one test does for a whole row.
#ifndef ENTABLE_STORAGE_PAGE_TABLE_H_
#define ENTABLE_STORAGE_PAGE_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/counted.h"
#include "storage/page/paged_array.h"
#include "storage/page/selection.h"

namespace entable::internal {

inline constexpr std::uint32_t kIdColumn = 0;
// Where the fields begin. In a table of one component, field f is column kFirstFieldColumn + f.
inline constexpr std::uint32_t kFirstFieldColumn = 1;

// How to take distinct `rows` out of a table: row fillers[i] moves to holes[i].
class Removal {
 public:
  Removal(std::size_t table_size, Selection rows);

  Selection rows() const { return rows_; }
  Selection holes() const { return holes_; }
  Selection fillers() const { return fillers_; }
  std::size_t new_size() const { return new_size_; }

  Removal(Removal&&) = default;
  Removal& operator=(Removal&&) = default;

 private:
  Selection rows_;
  Selection holes_;
  Selection fillers_;
  std::size_t new_size_;
  Array<std::uint32_t> lists_;
};

class Table {
 public:
  explicit Table(int page_shift = kMaxPageShift) {
    columns_.emplace_back(Type::entity, page_shift);
  }

  std::size_t size() const { return ids().size(); }
  int page_shift() const { return ids().page_shift(); }
  std::size_t page_count() const { return ids().page_count(); }
  std::size_t RowsInPage(std::size_t page) const { return ids().RowsInPage(page); }
  // Of the row set: which ids, in which order.
  std::uint64_t version() const { return ids().version(); }
  std::size_t bytes() const;

  const PagedArray& ids() const { return columns_[kIdColumn]; }
  Entity IdAt(std::size_t row) const { return ids().cells<Entity>()[row]; }
  std::size_t column_count() const { return columns_.size(); }
  // Columns lie side by side in memory.
  const PagedArray& column(std::size_t position) const { return columns_[position]; }

  PagedArray& mutable_column(std::size_t position) { return columns_[position]; }
  // The new column is all `value`, a constant Vector.
  void InsertColumn(std::size_t position, const Vector& value, const WriteStamp& stamp);
  // REQUIRES: it has had no rows.
  void AppendColumns(std::span<const Type> types) {
    ENTABLE_ASSERT(ids().capacity() == 0);
    columns_.reserve(columns_.size() + types.size());
    for (const Type type : types) columns_.emplace_back(type, page_shift());
  }
  void EraseColumn(std::size_t position);

  // The two steps of PagedArray, for every column.
  void OpenPage(std::size_t page, const WriteStamp& stamp) {
    if (!ids().IsOpen(page, stamp)) [[unlikely]]
      OpenClosedPage(page, stamp);
  }
  void Grow(std::size_t capacity, const WriteStamp& stamp) {
    if (capacity > ids().capacity()) [[unlikely]]
      GrowColumns(capacity, stamp);
  }
  void Reserve(Selection rows, const WriteStamp& stamp);
  void ReserveRemoval(const Removal& removal, const WriteStamp& stamp);
  void Remove(const Removal& removal) noexcept;
  void Resize(std::size_t size) noexcept {
    for (PagedArray& column : columns_) column.Resize(size);
  }
  void Trim(std::size_t old_size) noexcept;
  // Whether Trim would free a page, were the table to end there.
  bool HasSpare(PagedRow end) const {
    return end.offset == 0 && (end.row != 0 || ids().capacity() > kLeastRowsOfPage);
  }

 private:
  void OpenClosedPage(std::size_t page, const WriteStamp& stamp);
  void GrowColumns(std::size_t capacity, const WriteStamp& stamp);

  CountedVector<PagedArray> columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_TABLE_H_
