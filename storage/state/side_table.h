// The rows of a sparse component, a relation or a singleton: a Table outside the archetypes. A
// sparse set finds a row through a paged array by slot. The others have ids of their own, and a
// Directory for them in which every row is of archetype 0. Changes take the two steps of
// PagedArray.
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
  SideTable(const Component& component, int page_shift);

  const Table& table() const { return table_; }
  bool has_own_ids() const { return has_own_ids_; }
  const Directory& own_ids() const { return own_ids_; }
  // kNoRow if there is none.
  std::uint32_t RowOf(Entity id) const {
    if (has_own_ids_) {
      const Location location = own_ids_.Locate(id);
      return location.alive() ? location.row : kNoRow;
    }
    const std::uint32_t row = RowOfLiving(id);
    return row != kNoRow && table_.IdAt(row) == id ? row : kNoRow;
  }
  void Prefetch(Entity id) const {
    if (has_own_ids_) return own_ids_.Prefetch(id);
    if (id.slot() < rows_.size()) Fetch(&rows_.cells<std::uint32_t>()[id.slot()]);
  }

  Table& mutable_table() { return table_; }
  Directory& mutable_own_ids() { return own_ids_; }

  // The rest is for a sparse set.

  // For ids that are known to live, whose slots alone tell whether they have a row.
  std::uint32_t RowOfLiving(Entity id) const { return RowOfLiving(id, rows_.page_shift()); }
  std::uint32_t RowOfLiving(Entity id, int page_shift) const {
    return id.slot() < rows_.size() ? rows_.cells<std::uint32_t>(page_shift)[id.slot()] - 1
                                    : kNoRow;
  }
  void HoldsLiving(std::span<const Entity> ids, Bool* out) const {
    const auto rows = rows_.cells<std::uint32_t>();
    const std::size_t slots = rows_.size();
    for (const Entity id : ids)
      *out++ = static_cast<Bool>(id.slot() < slots && rows[id.slot()] != 0);
  }
  // For each slot its row + 1, or 0.
  const PagedArray& slots() const { return rows_; }
  PagedArray& mutable_slots() { return rows_; }

  // For Place.
  void Reserve(Entity id, const WriteStamp& stamp) {
    if (id.slot() >= rows_.size()) [[unlikely]]
      rows_.GrowWithZeros(std::size_t{id.slot()} + 1, stamp);
    rows_.OpenPage(id.slot() >> rows_.page_shift(), stamp);
  }
  void Reserve(Selection rows, const WriteStamp& stamp);
  // kNoRow says that it has none.
  void Place(Entity id, std::uint32_t row) noexcept {
    rows_.mutable_cells<std::uint32_t>()[id.slot()] = row + 1;
  }
  // Record that the ids in these rows are now there, or are about to go.
  void Place(Selection rows) noexcept;
  void Free(Selection rows) noexcept;
  // Whether freeing the slots' pages would cost less than clearing them for these rows, which go.
  bool IsWorthForgetting(Selection rows) const {
    return rows.count == table_.size() && rows.count > 16 + rows_.page_count();
  }
  void ForgetSlots() noexcept { rows_ = PagedArray(sizeof(std::uint32_t), rows_.page_shift()); }

 private:
  Table table_;
  PagedArray rows_;
  bool has_own_ids_;
  Directory own_ids_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_SIDE_TABLE_H_
