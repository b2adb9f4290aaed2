#include "storage/state/side_table.h"

#include <algorithm>

namespace entable::internal {

SideTable::SideTable(std::span<const Field> fields, int page_shift)
    : table_(page_shift), rows_(sizeof(std::uint32_t), page_shift), own_ids_(page_shift) {
  for (const Field& field : fields) table_.InsertColumn(table_.column_count(), field.type);
}

void SideTable::ReserveAppend(std::span<const Entity> ids, Selection positions) {
  table_.mutable_column(kIdColumn).Reserve(Selection::Run(table_.size(), positions.count), false);
  std::uint32_t last_slot = 0;
  for (std::size_t i = 0; i < positions.count; ++i) {
    last_slot = std::max(last_slot, ids[positions[i]].slot());
  }
  rows_.GrowWithZeros(std::size_t{last_slot} + 1);
  rows_.Resize(rows_.capacity());
  if (rows_.ReserveList() || rows_.OwnsAllPages()) return;
  std::size_t owned = kNoRow;
  for (std::size_t i = 0; i < positions.count; ++i) {
    const std::size_t page = ids[positions[i]].slot() >> rows_.page_shift();
    if (page != owned) rows_.UnsharePage(owned = page);
  }
}

void SideTable::Append(std::span<const Entity> ids, Selection positions) noexcept {
  const Selection added = Selection::Run(table_.size(), positions.count);
  table_.mutable_column(kIdColumn).Write(added, {ids.data(), nullptr, Type::entity}, positions);
  const auto rows = rows_.mutable_cells<std::uint32_t>();
  for (std::size_t i = 0; i < added.count; ++i) rows[ids[positions[i]].slot()] = added[i] + 1;
  table_.Resize(table_.size() + added.count);
}

void SideTable::ReserveSlots(Selection rows) {
  if (rows_.ReserveList() || rows_.OwnsAllPages()) return;
  const auto ids = table_.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) {
    rows_.UnsharePage(ids[rows[i]].slot() >> rows_.page_shift());
  }
}

void SideTable::ReserveRemoval(const Removal& removal) {
  table_.ReserveRemoval(removal);
  if (ForgetsSlots(removal)) return;
  ReserveSlots(removal.rows());
  ReserveSlots(removal.fillers());
}

void SideTable::Remove(const Removal& removal) noexcept {
  if (ForgetsSlots(removal)) {
    rows_ = PagedArray(sizeof(std::uint32_t), rows_.page_shift());
  } else {
    const auto rows = rows_.mutable_cells<std::uint32_t>();
    const auto ids = table_.ids().cells<Entity>();
    const Selection removed = removal.rows();
    const Selection holes = removal.holes();
    const Selection fillers = removal.fillers();
    for (std::size_t i = 0; i < removed.count; ++i) rows[ids[removed[i]].slot()] = 0;
    for (std::size_t i = 0; i < holes.count; ++i) rows[ids[fillers[i]].slot()] = holes[i] + 1;
  }
  table_.Remove(removal);
}

}  // namespace entable::internal
