// The steps that take one row. Most find their pages open and have nothing to reserve, so the code
// that writes comes first and calls nothing. It says when it cannot, having changed nothing.
#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "absl/base/optimization.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

using enum Edge::Kind;

// Calls visit(T(), args...), with a T as wide as the column's cells. A lambda's captures would be
// left in memory.
template <typename Visit, typename... Args>
[[gnu::always_inline]] inline void ByCellBits(const PagedArray& column, Visit visit, Args... args) {
  if (column.cell_bytes() == sizeof(std::uint32_t)) [[likely]] {
    visit(std::uint32_t{}, args...);
  } else if (column.cell_bytes() == sizeof(std::uint64_t)) {
    visit(std::uint64_t{}, args...);
  } else if (column.cell_bytes() == sizeof(Text)) {
    visit(Text(), args...);
  } else {
    visit(Bool{}, args...);
  }
}

// Copies bits, so it counts no handle.
[[gnu::always_inline]] inline void PutCell(PagedArray& column, PagedRow at, const void* value) {
  const auto put = []<typename T>(T, std::byte* page, std::size_t offset, const void* bits) {
    std::memcpy(page + offset * sizeof(T), bits, sizeof(T));
  };
  ByCellBits(column, put, column.MutableCell<std::byte>(at) - at.offset, at.offset, value);
}

// The row leaves `hole`, perhaps for the `end` of another table, and `last` takes its place.
// Handles change places, so that one which is dropped is left just past the source's end.
constexpr auto kMoveCell = []<typename T>(T, PagedArray* from, PagedArray* to, PagedRow hole,
                                          PagedRow last, PagedRow end) {
  const auto take = [](T* cell, T* other) {
    if constexpr (std::same_as<T, Text>) {
      std::swap(*cell, *other);
    } else {
      std::memmove(cell, other, sizeof(T));
    }
  };
  T* leaving = from->MutableCell<T>(hole);
  T* filler = from->MutableCell<T>(last);
  if (to != nullptr) take(to->MutableCell<T>(end), leaving);
  take(leaving, filler);
  from->Resize(last.row);
  if (to != nullptr) to->Resize(end.row + 1);
};

[[gnu::always_inline]] inline bool TryMoveNulls(const Edge& edge, PagedRow hole, PagedRow last,
                                                PagedRow end) {
  for (const auto [from, to] : edge.moves) {
    if (from->IsNull(last) && !from->HasNullFlags(hole.page)) return false;
    if (to != nullptr && from->IsNull(hole) && !to->HasNullFlags(end.page)) return false;
  }
  for (const auto [from, to] : edge.moves) {
    if (to != nullptr) to->SetNull(end, from->IsNull(hole));
    from->SetNull(hole, from->IsNull(last));
  }
  return true;
}

// Out of line, so that it has all the registers.
template <typename Shift>
[[gnu::noinline, gnu::flatten]] void MoveCells(const Edge& edge, std::uint32_t hole_row,
                                               std::uint32_t last_row, std::uint32_t end_row,
                                               Shift shift) {
  const PagedRow hole(hole_row, shift);
  const PagedRow last(last_row, shift);
  const PagedRow end(end_row, shift);
  for (const auto [from, to] : edge.other_moves)
    ByCellBits(*from, kMoveCell, from, to, hole, last, end);
  for (const auto [from, to] : edge.narrow_moves) {
    ABSL_ASSUME(to != nullptr);
    kMoveCell(std::uint32_t{}, from, to, hole, last, end);
  }
}

// Takes the row out of the edge's source and into its target, if all that this writes is reserved.
// The cells of Edge::writes are then still to come, at `end`. The last three repeat what the edge
// and the State say, for the callers that have them as constants.
template <typename Shift>
[[gnu::always_inline]] inline bool TryCarry(State& state, const Edge& edge, Entity id,
                                            PagedRow hole, PagedRow end, Edge::Kind kind,
                                            bool is_sparse, Shift shift) {
  ENTABLE_ASSERT(edge.kind == kind && (kind == kAppend || edge.source->IdAt(hole.row) == id));
  const auto is_open = [version = state.layout().version_if_open()](const PagedArray& array,
                                                                    PagedRow at) {
    return array.PageVersion(at.page) == version;
  };
  const auto slot_of = [&](Entity each) {
    return PagedRow(each.slot() - (is_sparse ? 0 : 1), shift);
  };
  PagedArray& slots = *edge.slots;
  const PagedRow slot = slot_of(id);
  if (kind == kAppend &&
      slot.row >= (is_sparse ? slots.size() : std::min(slots.capacity(), kMaxRows)))
    return false;
  if (!is_open(slots, slot)) return false;
  if (kind != kRemove &&
      (end.row >= edge.target_ids->capacity() || !is_open(*edge.target_ids, end)))
    return false;
  if (kind == kAppend) {
    Entity& cell = *edge.target_ids->MutableCell<Entity>(end);
    if (is_sparse) {
      *slots.MutableCell<std::uint32_t>(slot) = end.row + 1;
    } else {
      edge.directory->Create(*slots.MutableCell<Directory::Slot>(slot), id, {edge.to, end.row});
    }
    edge.target_ids->Resize(end.row + 1);
    cell = id;
  } else {
    PagedArray& ids = *edge.source_ids;
    const PagedRow last(ids.size() - 1, shift);
    if (!is_open(ids, hole) || !is_open(ids, last)) return false;
    const PagedRow filler = slot_of(*ids.MutableCell<Entity>(last));
    if (!is_open(slots, filler)) return false;
    if (edge.moves_nulls && !TryMoveNulls(edge, hole, last, end)) return false;
    if (is_sparse) {
      *slots.MutableCell<std::uint32_t>(filler) = hole.row + 1;
      *slots.MutableCell<std::uint32_t>(slot) = 0;
    } else {
      slots.MutableCell<Directory::Slot>(filler)->location.row = hole.row;
      Directory::Slot& own = *slots.MutableCell<Directory::Slot>(slot);
      kind == kMove ? void(own.location = {edge.to, end.row}) : edge.directory->Free(own, id);
    }
    if (kind == kMove) {
      MoveCells(edge, hole.row, last.row, end.row, shift);
    } else {
      for (const auto [from, to] : edge.moves)
        ByCellBits(*from, kMoveCell, from, static_cast<PagedArray*>(nullptr), hole, last, end);
    }
  }
  if (kind != kRemove && end.row == 0) [[unlikely]]
    state.NoteFill();
  return true;
}

bool MayBePlain(const ChangePlan& plan, RowCells cells) {
  return plan.may_be_plain() &&
         std::ranges::count(std::span(cells, plan.types().size()), nullptr) == 0;
}

const void* ValueOf(const Edge::ColumnWrite& write, RowCells cells, const WriteStamp& stamp) {
  if (write.value < Edge::kNullValue) return cells[write.value];
  return write.value == Edge::kTimeValue ? &stamp.time : nullptr;
}

void WriteCell(const Edge::ColumnWrite& write, PagedRow at, const void* value, std::uint64_t time) {
  PagedArray& column = *write.column;
  if (write.changed != nullptr) {
    const Vector old = column.RowVector(at);
    const bool same = value == nullptr || old.is_null(0)
                          ? value == nullptr && old.is_null(0)
                          : AreSameCell(column.physical_type(), old.data, value);
    if (!same) PutCell(*write.changed, at, &time);
  }
  column.SetNull(at, value == nullptr);
  static constexpr Text kZeros;
  if (value == nullptr) value = &kZeros;
  column.holds_handles()
      ? AssignText(*column.MutableCell<Text>(at), *static_cast<const Text*>(value))
      : PutCell(column, at, value);
}

}  // namespace

template <Edge::Kind kKind, bool kSparse>
[[gnu::noinline, gnu::flatten]] bool WriteTransaction::TryFollow(Store& store, const Edge& edge,
                                                                 Entity id, std::uint32_t row,
                                                                 RowCells cells) {
  constexpr bool kJoins = kKind == kAppend || kKind == kMove;
  State& state = store.state_;
  if (edge.touched.Meets(store.watched_)) return false;
  const PagedRow at(kJoins ? edge.target_ids->size() : row, kMaxPageShift);
  if constexpr (kKind == kStay) {
    for (const Edge::ColumnWrite& write : edge.writes) {
      if (write.column->PageVersion(at.page) != state.layout().version_if_open()) return false;
    }
  } else {
    // A page that this empties has to be freed.
    if (kKind != kAppend && PagedRow(edge.source_ids->size() - 1, kMaxPageShift).offset == 0)
      return false;
    if (!TryCarry(state, edge, id, {row, kMaxPageShift}, at, kKind, kSparse,
                  std::integral_constant<int, kMaxPageShift>()))
      return false;
  }
  if constexpr (kKind != kRemove) {
    for (const Edge::ColumnWrite& write : edge.writes) {
      PagedArray& column = *write.column;
      PutCell(column, at, cells[write.value]);
      if (kJoins) column.Resize(at.row + 1);
    }
  }
  return true;
}

Entity WriteTransaction::TryInsertRow(Store& store, RecentEdge& recent, RowCells cells) noexcept {
  const State& state = store.state_;
  if (!state.layout().Is(recent.epoch) &&
      !recent.Take(recent.plan->CachedEdge(state, kEmptyArchetype))) [[unlikely]] {
    return {};
  }
  const Entity id = state.directory().NextId();
  return TryFollow<kAppend, false>(store, *recent.edge, id, 0, cells) ? id : Entity();
}

[[gnu::noinline]] bool WriteTransaction::TryAnotherEdge(Store& store, RecentEdge& recent, Entity id,
                                                        RowCells cells) noexcept {
  return recent.Take(recent.plan->CachedEdge(store.state_, id)) &&
         TryUpdateRow(store, recent, id, cells);
}

[[gnu::flatten]] bool WriteTransaction::TryUpdateRow(Store& store, RecentEdge& recent, Entity id,
                                                     RowCells cells) noexcept {
  if (!store.state_.layout().Is(recent.epoch)) return TryAnotherEdge(store, recent, id, cells);
  const Edge& edge = *recent.edge;
  const Location at = store.state_.directory().Locate(id, kMaxPageShift);
  if (edge.sparse_set == nullptr) {
    if (edge.from != at.archetype) return TryAnotherEdge(store, recent, id, cells);
    if (edge.kind == kStay) return TryFollow<kStay, false>(store, edge, id, at.row, cells);
    return edge.kind == kMove && TryFollow<kMove, false>(store, edge, id, at.row, cells);
  }
  if (!at.alive()) return false;
  const std::uint32_t row = edge.sparse_set->RowOfLiving(id, kMaxPageShift);
  if (row == kNoRow) {
    return edge.kind == kAppend ? TryFollow<kAppend, true>(store, edge, id, 0, cells)
                                : TryAnotherEdge(store, recent, id, cells);
  }
  if (edge.kind == kRemove) return TryFollow<kRemove, true>(store, edge, id, row, cells);
  return edge.kind == kStay ? TryFollow<kStay, true>(store, edge, id, row, cells)
                            : TryAnotherEdge(store, recent, id, cells);
}

// Gives the log, if it left before-images. Ends with what can no longer fail.
UndoLog* WriteTransaction::ReserveRow(const Edge& edge, Entity id, PagedRow hole, PagedRow at,
                                      RowCells cells, bool may_fail_later) {
  const WriteStamp stamp = state_.BeginWrite();
  const auto reserve_slot = [&](Entity each) {
    edge.directory != nullptr ? edge.directory->Reserve(each, stamp)
                              : edge.sparse_set->Reserve(each, stamp);
  };
  const auto reserve_null = [&](PagedArray& column, PagedRow row) {
    column.ReserveNulls(Selection::Run(row.row, 1), stamp);
  };
  Passage passage{&edge, Selection::Run(hole.row, edge.kind != kAppend ? 1 : 0)};
  if (edge.kind != kStay) reserve_slot(id);
  if (edge.joins()) {
    passage.new_rows = Selection::Run(at.row, 1);
    edge.target->Grow(std::size_t{at.row} + 1, stamp);
    edge.target->OpenPage(at.page, stamp);
  }
  if (edge.leaves()) {
    const PagedRow last(edge.source->size() - 1, state_.page_shift());
    edge.source->OpenPage(hole.page, stamp);
    edge.source->OpenPage(last.page, stamp);
    reserve_slot(edge.source->IdAt(last.row));
    for (std::size_t i = 0; edge.moves_nulls && i < edge.moves.size(); ++i) {
      const auto [from, to] = edge.moves[i];
      if (to != nullptr && from->IsNull(hole)) reserve_null(*to, at);
      if (from->IsNull(last)) reserve_null(*from, hole);
    }
    if (hole.row != last.row) {
      passage.holes = passage.rows;
      passage.fillers = Selection::Run(last.row, 1);
    }
  }
  for (const Edge::ColumnWrite& write : edge.writes) {
    write.column->OpenPage(at.page, stamp);
    if (write.changed != nullptr) write.changed->OpenPage(at.page, stamp);
    if (ValueOf(write, cells, stamp) != nullptr) continue;
    if (write.not_null) FailNotNull(state_.catalog(), write.field, id, 0);
    reserve_null(*write.column, at);
  }
  for (const Edge::IndexUse& use : edge.indexes) {
    const auto old_key = [&](std::uint32_t field) {
      return edge.source->column(use.before + field).RowVector(hole);
    };
    scratch().indexes.Replace(state_, use, id, old_key, [&](std::uint32_t field) {
      const PagedArray* column = &edge.target->column(use.after + field);
      const auto write = std::ranges::find(edge.writes, column, &Edge::ColumnWrite::column);
      if (write == edge.writes.end()) return old_key(field);
      const void* value = ValueOf(*write, cells, stamp);
      return value != nullptr ? Vector{value, nullptr, column->type()} : NullVector(column->type());
    });
  }
  UndoLog* log = LogIf(may_fail_later);
  const bool has_upkeep = log != nullptr || !edge.removal_logs.empty();
  if (has_upkeep) PrepareUpkeep(passage, 1, [id](std::size_t) { return id; }, log);
  if (!edge.indexes.empty()) ApplyIndexChanges({&id, 1});
  if (has_upkeep) LogRemovals(passage);
  return log;
}

void WriteTransaction::Follow(const Edge& edge, Entity id, std::uint32_t row, RowCells cells,
                              bool may_fail_later) {
  const PagedRow hole(row, state_.page_shift());
  const PagedRow at(edge.joins() ? edge.target_ids->size() : row, state_.page_shift());
  const UndoLog* log = ReserveRow(edge, id, hole, at, cells, may_fail_later);
  NoteWrite(log);
  store_.touched_ |= edge.touched;
  [[maybe_unused]] const bool was_reserved =
      edge.kind == kStay || TryCarry(state_, edge, id, hole, at, edge.kind,
                                     edge.sparse_set != nullptr, state_.page_shift());
  ENTABLE_ASSERT(was_reserved);
  const WriteStamp stamp = state_.BeginWrite();
  for (const Edge::ColumnWrite& write : edge.writes) {
    WriteCell(write, at, ValueOf(write, cells, stamp), stamp.time);
    if (edge.joins()) write.column->Resize(at.row + 1);
  }
  if (edge.leaves()) {
    const PagedRow end(edge.source->size(), state_.page_shift());
    for (std::size_t i = 0; edge.drops_handles && i < edge.moves.size(); ++i) {
      PagedArray& column = *edge.moves[i].from;
      if (column.holds_handles()) AssignText(*column.MutableCell<Text>(end), Text());
    }
    if (end.offset == 0 && log == nullptr) edge.source->Trim(end.row + 1);
    if (end.row == 0 && edge.kind == kRemove && edge.directory == &state_.directory()) ++churn_;
  }
}

// The copies last until the end of the transaction.
RowCells WriteTransaction::StoreHandles(const ChangePlan& plan, RowCells cells) {
  const std::span<const Type> types = plan.types();
  const auto is_long = [&](std::size_t i) {
    return HoldsBytes(types[i]) && cells[i] != nullptr &&
           !static_cast<const Text*>(cells[i])->is_inline();
  };
  const std::size_t first = scratch().texts.size();
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (is_long(i)) scratch_->texts.AppendCopy(*static_cast<const Text*>(cells[i]));
  }
  scratch_->cells.resize(types.size());
  const Text* stored = scratch_->texts.data() + first;
  for (std::size_t i = 0; i < types.size(); ++i)
    scratch_->cells[i] = is_long(i) ? stored++ : cells[i];
  return scratch_->cells.data();
}

Entity WriteTransaction::InsertRow(ChangePlan& plan, RowCells cells) {
  ENTABLE_ASSERT(plan.spec().kind == ChangePlan::Kind::kInsert);
  if (RecentEdge recent{&plan}; !undoable_ && MayBePlain(plan, cells)) {
    if (const Entity id = TryInsertRow(store_, recent, cells); id != Entity())
      return NoteWrite(nullptr), id;
  }
  const Edge& edge = EdgeFrom(plan, kEmptyArchetype);
  if (plan.writes_handles()) cells = StoreHandles(plan, cells);
  const Entity id = edge.directory->ReserveNew(state_.BeginWrite());
  const std::span<ChangePlan::SparsePart> parts = plan.sparse_parts();
  Follow(edge, id, 0, cells, !parts.empty());
  for (ChangePlan::SparsePart& part : parts)
    Follow(plan.EdgeIn(state_, part, false), id, 0, cells, &part != &parts.back());
  return id;
}

bool WriteTransaction::UpdateRow(ChangePlan& plan, Entity id, RowCells cells) {
  ENTABLE_ASSERT(plan.spec().kind != ChangePlan::Kind::kInsert);
  RecentEdge recent{&plan};
  if (!undoable_ && MayBePlain(plan, cells) && TryUpdateRow(store_, recent, id, cells))
    return NoteWrite(nullptr), true;
  const std::optional<ComponentId>& table = plan.spec().table;
  const Location at = (table ? state_.side_table(*table).own_ids() : state_.directory()).Locate(id);
  if (!at.alive()) return false;
  const Edge* main = plan.has_main_table() ? &EdgeFrom(plan, at.archetype) : nullptr;
  if (main != nullptr && !main->has_required) return false;
  if (plan.writes_handles()) cells = StoreHandles(plan, cells);
  const std::span<ChangePlan::SparsePart> parts = plan.sparse_parts();
  for (ChangePlan::SparsePart& part : parts) {
    const std::uint32_t row = ChangePlan::SetOf(state_, part).RowOfLiving(id);
    if (row != kNoRow || part.adds) {
      Follow(plan.EdgeIn(state_, part, row != kNoRow), id, row, cells,
             main != nullptr || &part != &parts.back());
    } else if (plan.spec().required) {
      return false;
    }
  }
  if (main != nullptr) Follow(*main, id, at.row, cells, false);
  return true;
}

}  // namespace entable::internal
