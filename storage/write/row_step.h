// Takes one row along an edge, a cell at a time, for WriteTransaction. It leaves indexes and undo
// to that.
#ifndef ENTABLE_STORAGE_WRITE_ROW_STEP_H_
#define ENTABLE_STORAGE_WRITE_ROW_STEP_H_

#include <cstdint>

#include "storage/write/change_plan.h"

namespace entable::internal {

// For each field of a plan, the address of a cell of its type, or nullptr for NULL.
using RowCells = const void* const*;

inline const void* ValueOf(const Edge::ColumnWrite& write, RowCells cells, const State& state) {
  if (write.value < Edge::kNullValue) return cells[write.value];
  return write.value == Edge::kTimeValue ? &state.counters().clock : nullptr;
}

// `row` is the entity's in the edge's source, if that has one.
bool ChangesKey(const State& state, const Edge& edge, std::uint32_t row, RowCells cells) noexcept;
// A struct is written whole, and most writes of one leave its keys as they were.
inline bool ChangesEntries(const State& state, const Edge& edge, std::uint32_t row,
                           RowCells cells) {
  return !edge.indexes.empty() &&
         (edge.kind != Edge::Kind::kStay || ChangesKey(state, edge, row, cells));
}
bool IsRowReserved(const State& state, const Edge& edge, Entity id, std::uint32_t row,
                   RowCells cells) noexcept;
// REQUIRES: that holds, and long texts are stored ones. It leaves a page that it empties.
void WriteRow(const State& state, const Edge& edge, Entity id, std::uint32_t row,
              RowCells cells) noexcept;

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_ROW_STEP_H_
