#include "storage/page/table.h"

#include <algorithm>
#include <ranges>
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

void Table::InsertColumn(std::size_t position, const Vector& value, const WriteStamp& stamp) {
  ENTABLE_ASSERT(value.constant);
  PagedArray column(value.type, page_shift());
  const Selection rows = Selection::Run(0, size());
  column.Reserve(rows, stamp);
  if (value.is_null(0)) column.ReserveNulls(rows, stamp);
  column.Write(rows, value, rows);
  column.Resize(size());
  mutable_column(kIdColumn).OpenList(stamp);
  mutable_column(kIdColumn).Close();
  columns_.insert(columns_.begin() + static_cast<std::ptrdiff_t>(position), std::move(column));
}

void Table::EraseColumn(std::size_t position) {
  columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(position));
}

// In these two the ids come last, so that a failure leaves none of them open for nothing.
void Table::OpenClosedPage(std::size_t page, const WriteStamp& stamp) {
  const std::size_t capacity = std::min(ids().capacity(), (page + 1) << page_shift());
  for (PagedArray& column : std::views::reverse(columns_)) {
    column.Grow(capacity, stamp);
    column.OpenPage(page, stamp);
  }
}

void Table::GrowColumns(std::size_t capacity, const WriteStamp& stamp) {
  for (PagedArray& column : std::views::reverse(columns_)) column.Grow(capacity, stamp);
}

void Table::Reserve(Selection rows, const WriteStamp& stamp) {
  if (rows.is_run() && rows.count != 0) Grow(std::size_t{rows.first} + rows.count, stamp);
  ForEachPageOf(rows, page_shift(), [&](std::size_t page) { OpenPage(page, stamp); });
}

void Table::ReserveRemoval(const Removal& removal, const WriteStamp& stamp) {
  Reserve(removal.holes(), stamp);
  // The page that is cut short needs a new version, and must let go of its last handles.
  const PagedRow end(removal.new_size(), page_shift());
  if (end.offset != 0) OpenPage(end.page, stamp);
  for (PagedArray& column : columns_) {
    column.OpenList(stamp);
    if (column.AnyNull(removal.fillers())) column.ReserveNulls(removal.holes(), stamp);
  }
}

void Table::Remove(const Removal& removal) noexcept {
  for (PagedArray& column : columns_) {
    column.Move(removal.holes(), column, removal.fillers());
    column.Resize(removal.new_size());
  }
}

void Table::Trim(std::size_t old_size) noexcept {
  if (old_size <= size()) return;
  bool uneven = false;
  for (PagedArray& column : columns_) {
    column.Trim(old_size);
    uneven = uneven || column.capacity() < ids().capacity();
  }
  if (uneven) mutable_column(kIdColumn).Close();
}

}  // namespace entable::internal
