#include "storage/page/table.h"

#include <algorithm>
#include <utility>

namespace entable::internal {

Removal::Removal(std::size_t table_size, Selection rows)
    : rows_(rows), new_size_(table_size - rows.count) {
  if (rows.is_run()) {
    const std::size_t count = std::min<std::size_t>(rows.count, new_size_ - rows.first);
    holes_ = Selection::Run(rows.first, count);
    fillers_ = Selection::Run(table_size - count, count);
    return;
  }
  // Which rows go is often random, so these loops do not branch on it.
  Array<Bool> stays;  // for each row past the new end; then a spare
  stays.assign(std::size_t{rows.count} + 1, 1);
  lists_.resize(2 * std::size_t{rows.count} + 1);
  std::uint32_t* holes = lists_.data();
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::size_t row = rows.list[i];
    holes[count] = rows.list[i];
    count += static_cast<std::size_t>(row < new_size_);
    stays[std::min<std::size_t>(row - new_size_, rows.count)] = 0;
  }
  std::uint32_t* fillers = holes + count;
  for (std::size_t i = 0, found = 0; i < rows.count; ++i) {
    fillers[found] = static_cast<std::uint32_t>(new_size_ + i);
    found += stays[i];
  }
  holes_ = Selection::List({holes, count});
  fillers_ = Selection::List({fillers, count});
}

std::size_t Table::bytes() const {
  std::size_t total = columns_.capacity() * sizeof(PagedArray);
  for (const PagedArray& column : columns_) total += column.bytes();
  return total;
}

void Table::InsertColumn(std::size_t position, Type type) {
  PagedArray column(type, page_shift());
  if (size() != 0) {
    const Selection rows = Selection::Run(0, size());
    column.Reserve(rows, true);
    column.Write(rows, NullVector(type), rows);
    column.Resize(size());
  }
  columns_.insert(columns_.begin() + static_cast<std::ptrdiff_t>(position), std::move(column));
}

void Table::EraseColumn(std::size_t position) {
  columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(position));
}

void Table::ReserveRemoval(const Removal& removal) {
  for (PagedArray& column : columns_) {
    column.Reserve(removal.holes(), column.AnyNull(removal.fillers()));
    // A shared last page would go on holding the objects past its new end.
    if (column.type() == Type::object && removal.new_size() < column.size()) {
      column.Reserve(Selection::Run(removal.new_size(), 1), false);
    }
  }
}

void Table::Remove(const Removal& removal) noexcept {
  for (PagedArray& column : columns_) {
    column.Copy(removal.holes(), column, removal.fillers());
    column.Resize(removal.new_size());
    column.ShrinkIfMostlyEmpty();
  }
}

}  // namespace entable::internal
