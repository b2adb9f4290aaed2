#include "storage/state/side_table.h"

#include <vector>

namespace entable::internal {

SideTable::SideTable(const Component& component, int page_shift)
    : table_(page_shift),
      rows_(sizeof(std::uint32_t), page_shift),
      has_own_ids_(component.kind != ComponentKind::kComponent),
      own_ids_(page_shift) {
  std::vector<Type> types(component.column_count());
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = component.ColumnType(i);
  table_.AppendColumns(types);
}

void SideTable::Reserve(Selection rows, const WriteStamp& stamp) {
  rows_.OpenList(stamp);
  // Only a step of one row reads the versions of these pages.
  if (rows.count > 1 && rows_.OwnsAllPages()) return;
  const auto ids = table_.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) Reserve(ids[rows[i]], stamp);
}

void SideTable::Place(Selection rows) noexcept {
  const auto slots = rows_.mutable_cells<std::uint32_t>();
  const auto ids = table_.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) slots[ids[rows[i]].slot()] = rows[i] + 1;
}

void SideTable::Free(Selection rows) noexcept {
  const auto slots = rows_.mutable_cells<std::uint32_t>();
  const auto ids = table_.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) slots[ids[rows[i]].slot()] = 0;
}

}  // namespace entable::internal
