// The rows of a sparse component, a relation or a singleton: a Table outside the archetypes, and a
// paged array from an id's slot to its row. Changes take the two steps of PagedArray.
#ifndef ENTABLE_STORAGE_STATE_SIDE_TABLE_H_
#define ENTABLE_STORAGE_STATE_SIDE_TABLE_H_

#include <cstdint>
#include <span>

#include "storage/page/table.h"
#include "storage/schema/schema.h"
#include "storage/state/directory.h"

namespace entable::internal {

// The id of every singleton's row.
inline constexpr Entity kSingletonRow{1, 0};

class SideTable {
 public:
  SideTable() : SideTable({}, kMaxPageShift) {}
  SideTable(std::span<const Field> fields, int page_shift);

  const Table& table() const { return table_; }
  // kNoRow if there is none.
  std::uint32_t RowOf(Entity id) const {
    if (id.slot() >= rows_.size()) return kNoRow;
    const std::uint32_t row = rows_.cells<std::uint32_t>()[id.slot()] - 1;
    return row != kNoRow && table_.IdAt(row) == id ? row : kNoRow;
  }
  // For ids that are known to live, whose slots alone tell whether they have a row.
  void HoldsLiving(std::span<const Entity> ids, Bool* out) const {
    const auto rows = rows_.cells<std::uint32_t>();
    const std::size_t slots = rows_.size();
    for (const Entity id : ids)
      *out++ = static_cast<Bool>(id.slot() < slots && rows[id.slot()] != 0);
  }
  void Prefetch(Entity id) const {
    if (id.slot() < rows_.size()) Fetch(&rows_.cells<std::uint32_t>()[id.slot()]);
  }
  // For each slot its row + 1, or 0.
  const PagedArray& slots() const { return rows_; }
  // Where a relation or a singleton gets the ids of its rows. Its locations mean nothing.
  const Directory& own_ids() const { return own_ids_; }

  Table& mutable_table() { return table_; }
  Directory& mutable_own_ids() { return own_ids_; }

  // Adds a row for each ids[positions[i]]. Its fields are the caller's to reserve and write.
  void ReserveAppend(std::span<const Entity> ids, Selection positions);
  void Append(std::span<const Entity> ids, Selection positions) noexcept;
  void ReserveRemoval(const Removal& removal);
  void Remove(const Removal& removal) noexcept;
  // For a caller that writes the table itself.
  PagedArray& mutable_slots() { return rows_; }

 private:
  void ReserveSlots(Selection rows);
  // Emptying the table frees the slots' pages too, unless building them again would cost more than
  // the removal did.
  bool ForgetsSlots(const Removal& removal) const {
    return removal.new_size() == 0 && removal.rows().count > 16 + rows_.page_count();
  }

  Table table_;
  PagedArray rows_;  // row + 1, or 0
  Directory own_ids_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_SIDE_TABLE_H_
