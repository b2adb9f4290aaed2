// The step that takes one row. It has no lists, and reserves only what it finds closed.
#include "absl/container/inlined_vector.h"
#include "storage/write/passage.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

// Indexes and undo read them, and would otherwise wait for each in turn.
void FetchOldCells(const Edge& edge, std::uint32_t row) {
  for (const Edge::ColumnMove& move : edge.moves) Fetch(move.from->CellAt(row));
  if (edge.kind != Edge::Kind::kStay) return;
  for (const Edge::ColumnWrite& write : edge.writes) Fetch(write.column->CellAt(row));
}

}  // namespace

bool WriteTransaction::WriteOne(ChangePlan& plan, Entity& id, RowCells cells) {
  const bool inserts = plan.spec().kind == ChangePlan::Kind::kInsert;
  const Location at = inserts ? Location{kEmptyArchetype, 0} : plan.DirectoryIn(state_).Locate(id);
  ENTABLE_ASSERT(at.alive());
  absl::InlinedVector<RowOnEdge, 4> rows;
  if (plan.has_main_table()) rows.push_back({&EdgeFrom(plan, at.archetype), at.row});
  if (!rows.empty()) FetchOldCells(*rows[0].edge, at.row);
  if (inserts) rows[0].edge->directory->ReserveNew({&id, 1}, state_.BeginWrite());
  for (ChangePlan::SparsePart& part : plan.sparse_parts()) {
    const std::uint32_t row = state_.side_table(part.component).RowOfLiving(id);
    if (row != kNoRow || part.adds)
      rows.push_back({&plan.EdgeIn(state_, part, row != kNoRow), row});
  }
  for (std::size_t i = 0; plan.writes_handles() && i < plan.types().size(); ++i) {
    if (cells[i] == nullptr) continue;
    const void* stored = Stored(i, {cells[i], nullptr, plan.types()[i]}, 1).data;
    if (stored == cells[i]) continue;
    if (cells != scratch_->cells.data()) scratch_->cells.assign(cells, cells + plan.types().size());
    scratch_->cells[i] = stored;
    cells = scratch_->cells.data();
  }
  const bool has_fields = !rows.empty() && !rows[0].edge->writes.empty();
  KeepingGroups(plan, {&id, 1}, [&] { Follow(rows, id, cells); });
  return has_fields;
}

void WriteTransaction::Follow(std::span<const RowOnEdge> rows, Entity id, RowCells cells) {
  const auto values = [&](const Edge::ColumnWrite& write) {
    const void* cell = ValueOf(write, cells, state_);
    return cell != nullptr ? Vector{cell, nullptr, write.column->type()}
                           : NullVector(write.column->type());
  };
  UndoLog* log = LogIf(false);
  for (const auto [edge, row] : rows) {
    if (log != nullptr || !IsRowReserved(state_, *edge, id, row, cells)) {
      Passage{edge, Selection::Run(row, edge->source != nullptr ? 1 : 0), Selection::Run(0, 1),
              Selection::Run(edge->joins() ? edge->target->size() : row, 1)}
          .Reserve(state_, {&id, 1}, values, log);
    }
    if (ChangesEntries(state_, *edge, row, cells) && !defers_indexes())
      scratch().indexes.List(*edge, {&id, 1}, {row, state_.page_shift()}, values, false);
  }
  ApplyIndexChanges({&id, 1});
  NoteWrite(log);
  for (const auto [edge, row] : rows) {
    WriteRow(state_, *edge, id, row, cells);
    Touch(edge->touched);
    if (!edge->leaves()) continue;
    const PagedRow end(edge->source->size(), state_.page_shift());
    if (log == nullptr && edge->source->HasSpare(end)) edge->source->Trim(end.row + 1);
    // TryUpdateRow cannot count a move, and the count must not depend on who makes it.
    if (!edge->joins()) NoteDeparture(*edge);
  }
}

}  // namespace entable::internal
