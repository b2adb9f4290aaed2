// Columns of one length, of which the first holds the rows' ids. Archetypes, sparse sets, relations
// and singletons all keep their rows in one.
//
// New rows go at the end, and the last rows fill the holes that removed ones leave.
#ifndef ENTABLE_STORAGE_PAGE_TABLE_H_
#define ENTABLE_STORAGE_PAGE_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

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
  // The new column is all NULL.
  void InsertColumn(std::size_t position, Type type);
  void EraseColumn(std::size_t position);

  // The two steps of PagedArray, for every column.
  void ReserveRemoval(const Removal& removal);
  void Remove(const Removal& removal) noexcept;
  void Resize(std::size_t size) noexcept {
    for (PagedArray& column : columns_) column.Resize(size);
  }

 private:
  std::vector<PagedArray> columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_TABLE_H_
