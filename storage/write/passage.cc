#include "storage/write/passage.h"

#include "storage/write/violations.h"

namespace entable::internal {
namespace {

void SaveMove(const Passage& passage, std::span<const Entity> ids, UndoLog& log,
              const WriteStamp& stamp) {
  const auto& [edge, rows, positions, new_rows, hands_over, removal, forgets_slots] = passage;
  const std::span slots = log.NewList(removal ? 2 * rows.count : positions.count);
  std::size_t count = 0;
  const auto add = [&](Entity id) {
    slots[count] = id.slot() - (passage.edge->directory != nullptr ? 1 : 0);
    if (slots[count] < passage.edge->slots->size()) ++count;
  };
  if (edge->joins()) log.SaveSize(*edge->target, std::size_t{new_rows.first} + new_rows.count);
  if (removal) {
    log.SaveSize(*edge->source, removal->new_size());
    for (const Edge::ColumnMove& move : edge->moves) {
      if (removal->holes().count != 0) log.SaveCells(*move.from, removal->holes(), stamp);
      log.SaveCells(*move.from, Selection::Run(removal->new_size(), rows.count), stamp);
    }
    for (const Selection moved : {rows, removal->fillers()}) {
      for (std::size_t i = 0; i < moved.count; ++i) add(edge->source->IdAt(moved[i]));
    }
  }
  for (std::size_t i = 0; !removal && i < positions.count; ++i) add(ids[positions[i]]);
  for (RemovalLog* removals : edge->removal_logs)
    log.SaveCells(removals->mutable_entries(), {}, stamp);
  log.SaveCells(*edge->slots, Selection::List(slots.first(count)), stamp);
  if (edge->directory != nullptr) log.Save(edge->directory->mutable_head());
}

}  // namespace

void Passage::Reserve(State& state, std::span<const Entity> ids, Edge::Values values,
                      UndoLog* log) {
  const WriteStamp stamp = state.BeginWrite();
  SideTable* set = edge->sparse_set;
  if (edge->leaves()) {
    edge->source->ReserveRemoval(removal.emplace(edge->source->size(), rows), stamp);
    // One row changes places with the last.
    if (rows.count == 1) edge->source->Reserve(Selection::Run(removal->new_size(), 1), stamp);
    forgets_slots = set != nullptr && log == nullptr && set->IsWorthForgetting(rows);
    for (const Selection placed : {rows, removal->fillers()}) {
      if (set == nullptr) edge->directory->Reserve(*edge->source, placed, stamp);
      if (set != nullptr && !forgets_slots) set->Reserve(placed, stamp);
    }
    for (RemovalLog* removals : edge->removal_logs) removals->Reserve(ids.size(), stamp);
  } else if (edge->joins() && set != nullptr) {
    for (std::size_t i = 0; i < positions.count; ++i) set->Reserve(ids[positions[i]], stamp);
  }
  if (edge->joins() && !hands_over) edge->target->Reserve(new_rows, stamp);
  for (const auto [from, to] : edge->moves) {
    if (to == nullptr) continue;
    to->OpenList(stamp);
    if (!hands_over && from->AnyNull(rows)) to->ReserveNulls(new_rows, stamp);
  }
  const bool saves_cells = log != nullptr && edge->kind == Edge::Kind::kStay;
  const auto reserve = [&](PagedArray& column) {
    saves_cells ? log->SaveCells(column, rows, stamp) : column.Reserve(new_rows, stamp);
  };
  for (PagedArray* stamps : edge->stamps) reserve(*stamps);
  for (const Edge::ColumnWrite& write : edge->writes) {
    reserve(*write.column);
    const Vector given = values(write);
    for (std::size_t i = 0; given.nulls != nullptr && i < positions.count; ++i) {
      if (!given.is_null(given.constant ? 0 : positions[i])) continue;
      if (write.not_null)
        FailNotNull(state.catalog(), write.field, ids[positions[i]], positions[i]);
      write.column->ReserveNulls(new_rows, stamp);
      break;
    }
  }
  if (log != nullptr && !saves_cells) SaveMove(*this, ids, *log, stamp);
}

}  // namespace entable::internal
