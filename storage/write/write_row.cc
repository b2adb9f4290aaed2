// The steps that take one row.
#include <cstring>

#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

// Calls Step<T>::Run(args...), with a T as wide as the column's cells. A lambda's captures would be
// left in memory.
template <template <typename> class Step, typename... Args>
[[gnu::always_inline]] inline void ByCellBits(const PagedArray& column, Args... args) {
  if (column.cell_bytes() == sizeof(std::uint32_t)) [[likely]] {
    Step<std::uint32_t>::Run(args...);
  } else if (column.cell_bytes() == sizeof(std::uint64_t)) {
    Step<std::uint64_t>::Run(args...);
  } else if (column.holds_handles()) {
    Step<Text>::Run(args...);
  } else {
    Step<Bool>::Run(args...);
  }
}

template <typename T>
void PutCell(T* cell, const void* value) {
  if constexpr (std::same_as<T, Text>) {
    AssignText(*cell, *static_cast<const Text*>(value));
  } else {
    std::memcpy(cell, value, sizeof(T));
  }
}

const void* ValueOf(const Edge::ColumnWrite& write, RowCells cells, const WriteStamp& stamp) {
  if (write.value < Edge::kNullValue) [[likely]]
    return cells[write.value];
  return write.value == Edge::kTimeValue ? &stamp.time : nullptr;
}

// For an edge without extras, all of whose values are the caller's.
bool GivesNull(const Edge& edge, RowCells cells) {
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (cells[write.value] == nullptr) return true;
  }
  return false;
}

[[gnu::noinline]] void ReserveNull(const State& state, const Edge::ColumnWrite& write, Entity id,
                                   std::uint32_t row, const WriteStamp& stamp) {
  if (write.not_null) FailNotNull(state.catalog(), write.field, id, 0);
  write.column->ReserveNulls(Selection::Run(row, 1), stamp);
}

[[gnu::noinline]] void ReserveMovedNulls(const Edge& edge, std::uint32_t hole, std::uint32_t last,
                                         std::uint32_t end, const WriteStamp& stamp) {
  for (const auto [from, to] : edge.moves) {
    if (to != nullptr && from->is_null(hole)) to->ReserveNulls(Selection::Run(end, 1), stamp);
    if (from->is_null(last)) from->ReserveNulls(Selection::Run(hole, 1), stamp);
  }
}

[[gnu::noinline]] void MoveNulls(const Edge& edge, std::uint32_t hole, std::uint32_t last,
                                 std::uint32_t end) {
  const int shift = edge.source->page_shift();
  for (const auto [from, to] : edge.moves) {
    if (to != nullptr) to->SetNull({end, shift}, from->is_null(hole));
    from->SetNull({hole, shift}, from->is_null(last));
  }
}

[[gnu::noinline]] void StampIfChanged(const Edge::ColumnWrite& write, std::uint32_t row,
                                      const void* value, std::uint64_t time) {
  const PagedRow at(row, write.column->page_shift());
  const Vector old = write.column->RowVector(at);
  const bool same = value == nullptr || old.is_null(0)
                        ? value == nullptr && old.is_null(0)
                        : AreSameCell(write.column->physical_type(), old.data, value);
  if (!same) PutCell(write.changed->MutableCell<std::uint64_t>(at), &time);
}

// The row leaves `hole`, perhaps for the `end` of another table, and `last` takes its place.
template <typename T>
struct MoveCell {
  [[gnu::always_inline]] static void Run(PagedArray* from, PagedArray* to, PagedRow hole,
                                         PagedRow last, PagedRow end) {
    T* leaving = from->MutableCell<T>(hole);
    T* filler = from->MutableCell<T>(last);
    T held;
    if constexpr (std::same_as<T, Text>) {
      // Handles change places, so that no count is touched but of one that is dropped.
      if (to != nullptr) std::swap(*to->MutableCell<T>(end), *leaving);
      held = std::exchange(*filler, Text());
      if (leaving != filler) std::swap(held, *leaving);
      AssignText(held, Text());
    } else {
      PutCell(&held, filler);
      if (to != nullptr) PutCell(to->MutableCell<T>(end), leaving);
      PutCell(leaving, &held);
    }
    from->Resize(last.row);
    if (to != nullptr) to->Resize(end.row + 1);
  }
};

template <typename T>
struct WriteCell {
  [[gnu::always_inline]] static void Run(PagedArray* column, PagedRow at, const void* value) {
    PutCell(column->MutableCell<T>(at), value);
  }
};

}  // namespace

// Without kExtras, the compiler drops the calls that the edge and the transaction do not need, and
// the rest then stays in its caller's registers.
template <Edge::Kind kKind, bool kExtras>
[[gnu::always_inline]] inline void WriteTransaction::Follow(const Edge& edge, Entity id,
                                                            std::uint32_t row, RowCells cells,
                                                            bool may_fail_later) {
  using enum Edge::Kind;
  constexpr bool kLeaves = kKind == kMove || kKind == kRemove;
  constexpr bool kJoins = kKind == kAppend || kKind == kMove;
  ENTABLE_ASSERT(edge.kind == kKind && (kKind == kAppend || edge.source->IdAt(row) == id));
  const WriteStamp stamp = state_.BeginWrite();
  const int shift = state_.page_shift();
  const PagedRow hole(row, shift);
  const PagedRow last(kLeaves ? edge.source->size() - 1 : 0, shift);
  const PagedRow at(kJoins ? edge.target->size() : row, shift);
  Directory* const directory = edge.directory;

  Entity filler;
  if constexpr (kLeaves) {
    edge.source->OpenPage(hole.page, stamp);
    edge.source->OpenPage(last.page, stamp);
    filler = *edge.moves[kIdColumn].from->MutableCell<Entity>(last);
    if (directory != nullptr) {
      directory->Reserve(id, stamp);
      directory->Reserve(filler, stamp);
    } else {
      edge.sparse_set->Reserve(id, stamp);
      edge.sparse_set->Reserve(filler, stamp);
    }
  }
  if constexpr (kJoins) {
    edge.target->Grow(std::size_t{at.row} + 1, stamp);
    edge.target->OpenPage(at.page, stamp);
    if (kKind == kAppend && directory == nullptr) edge.sparse_set->Reserve(id, stamp);
  }
  if (kExtras && kLeaves && edge.moves_nulls)
    ReserveMovedNulls(edge, hole.row, last.row, at.row, stamp);
  if constexpr (kKind != kRemove) {
    for (const Edge::ColumnWrite& write : edge.writes) {
      if constexpr (kKind == kStay) {
        write.column->OpenPage(at.page, stamp);
        if (kExtras && write.changed != nullptr) write.changed->OpenPage(at.page, stamp);
      }
      if (kExtras && ValueOf(write, cells, stamp) == nullptr) [[unlikely]]
        ReserveNull(state_, write, id, at.row, stamp);
    }
  }
  const UndoLog* log = nullptr;
  if (kExtras && (edge.has_upkeep || undoable_ || may_fail_later))
    log = PrepareRow(edge, id, row, may_fail_later);

  NoteWrite(log);
  store_.touched_ |= edge.touched;
  if constexpr (kLeaves) {
    if (kExtras && edge.moves_nulls) MoveNulls(edge, hole.row, last.row, at.row);
    for (const auto [from, to] : edge.moves)
      ByCellBits<MoveCell>(*from, from, kJoins ? to : nullptr, hole, last, at);
    if (directory != nullptr) {
      directory->Place(filler, {edge.from, row});
      kJoins ? directory->Place(id, {edge.to, at.row}) : directory->Free(id);
    } else {
      edge.sparse_set->Place(filler, row);
      edge.sparse_set->Place(id, kNoRow);
    }
  } else if constexpr (kKind == kAppend) {
    PagedArray& ids = edge.target->mutable_column(kIdColumn);
    *ids.MutableCell<Entity>(at) = id;
    ids.Resize(at.row + 1);
    directory != nullptr ? directory->Create(id, {edge.to, at.row})
                         : edge.sparse_set->Place(id, at.row);
  }
  if constexpr (kKind != kRemove) {
    for (const Edge::ColumnWrite& write : edge.writes) {
      PagedArray& column = *write.column;
      const void* value = kExtras ? ValueOf(write, cells, stamp) : cells[write.value];
      if constexpr (kExtras) {
        if (kKind != kAppend && write.changed != nullptr)
          StampIfChanged(write, at.row, value, stamp.time);
        column.SetNull(at, value == nullptr);
        static constexpr Text kZeros;
        if (value == nullptr) value = &kZeros;
      }
      ByCellBits<WriteCell>(column, &column, at, value);
      if constexpr (kJoins) column.Resize(at.row + 1);
    }
  }
  if (kJoins && at.row == 0) state_.NoteFill();
  if (kLeaves && last.offset == 0) [[unlikely]] {
    if (log == nullptr) edge.source->Trim(last.row + 1);
    if (kKind == kRemove && last.row == 0 && directory == &state_.directory()) ++churn_;
  }
  if (kExtras && kKind != kRemove && edge.adds_entries) {
    scratch_->indexes.After(state_, edge, Selection::Run(at.row, 1));
    ApplyIndexChanges({&id, 1});
  }
}

// Ends with what can no longer fail, and comes before the cells move.
[[gnu::noinline]] UndoLog* WriteTransaction::PrepareRow(const Edge& edge, Entity id,
                                                        std::uint32_t row, bool may_fail_later) {
  UndoLog* log = LogIf(may_fail_later || edge.adds_entries);
  Passage passage{&edge};
  if (edge.source != nullptr) passage.rows = Selection::Run(row, 1);
  if (edge.joins()) passage.new_rows = Selection::Run(edge.target->size(), 1);
  if (edge.leaves() && row + 1 != edge.source->size()) {
    passage.holes = passage.rows;
    passage.fillers = Selection::Run(edge.source->size() - 1, 1);
  }
  PrepareUpkeep(passage, 1, [id](std::size_t) { return id; }, log);
  if (!edge.adds_entries) ApplyIndexChanges({});
  LogRemovals(passage);
  return log;
}

template <Edge::Kind kKind>
[[gnu::noinline, gnu::flatten]] void WriteTransaction::FollowWithExtras(const Edge& edge, Entity id,
                                                                        std::uint32_t row,
                                                                        RowCells cells,
                                                                        bool may_fail_later) {
  Follow<kKind, true>(edge, id, row, cells, may_fail_later);
}

template <Edge::Kind kKind>
[[gnu::always_inline]] inline void WriteTransaction::Follow(const Edge& edge, Entity id,
                                                            std::uint32_t row, RowCells cells,
                                                            bool may_fail_later) {
  if (edge.has_extras || undoable_ || may_fail_later || GivesNull(edge, cells))
    return FollowWithExtras<kKind>(edge, id, row, cells, may_fail_later);
  Follow<kKind, false>(edge, id, row, cells, false);
}

[[gnu::noinline, gnu::flatten]] void WriteTransaction::FollowAny(const Edge& edge, Entity id,
                                                                 std::uint32_t row, RowCells cells,
                                                                 bool may_fail_later) {
  switch (edge.kind) {
    case Edge::Kind::kAppend:
      return Follow<Edge::Kind::kAppend>(edge, id, row, cells, may_fail_later);
    case Edge::Kind::kStay:
      return Follow<Edge::Kind::kStay>(edge, id, row, cells, may_fail_later);
    case Edge::Kind::kMove:
      return Follow<Edge::Kind::kMove>(edge, id, row, cells, may_fail_later);
    case Edge::Kind::kRemove:
      return Follow<Edge::Kind::kRemove>(edge, id, row, cells, may_fail_later);
  }
}

// The copies last until the end of the transaction.
[[gnu::noinline]] RowCells WriteTransaction::StoreHandles(const ChangePlan& plan, RowCells cells) {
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

[[gnu::flatten]] Entity WriteTransaction::InsertRow(ChangePlan& plan, RowCells cells) {
  ENTABLE_ASSERT(plan.spec().kind == ChangePlan::Kind::kInsert);
  const Edge& edge = EdgeFrom(plan, kEmptyArchetype);
  if (plan.writes_handles()) cells = StoreHandles(plan, cells);
  const Entity id = edge.directory->ReserveNew(state_.BeginWrite());
  const std::span<ChangePlan::SparsePart> parts = plan.sparse_parts();
  Follow<Edge::Kind::kAppend>(edge, id, 0, cells, !parts.empty());
  for (ChangePlan::SparsePart& part : parts) {
    FollowAny(plan.EdgeIn(state_, part, false), id, 0, cells, &part != &parts.back());
  }
  return id;
}

[[gnu::flatten]] bool WriteTransaction::UpdateRow(ChangePlan& plan, Entity id, RowCells cells) {
  ENTABLE_ASSERT(plan.spec().kind != ChangePlan::Kind::kInsert);
  const std::optional<ComponentId>& table = plan.spec().table;
  const Location at = (table ? state_.side_table(*table).own_ids() : state_.directory()).Locate(id);
  if (!at.alive()) return false;
  const Edge* main = plan.has_main_table() ? &EdgeFrom(plan, at.archetype) : nullptr;
  if (main != nullptr && !main->has_required) return false;
  if (plan.writes_handles()) cells = StoreHandles(plan, cells);
  const std::span<ChangePlan::SparsePart> parts = plan.sparse_parts();
  for (ChangePlan::SparsePart& part : parts) {
    const std::uint32_t row = ChangePlan::SetOf(state_, part).RowOfLiving(id);
    const bool more = main != nullptr || &part != &parts.back();
    if (row != kNoRow && part.removes) {
      Follow<Edge::Kind::kRemove>(plan.EdgeIn(state_, part, true), id, row, cells, more);
    } else if (row != kNoRow) {
      Follow<Edge::Kind::kStay>(plan.EdgeIn(state_, part, true), id, row, cells, more);
    } else if (part.adds) {
      Follow<Edge::Kind::kAppend>(plan.EdgeIn(state_, part, false), id, row, cells, more);
    } else if (plan.spec().required) {
      return false;
    }
  }
  if (main != nullptr) FollowAny(*main, id, at.row, cells, false);
  return true;
}

void WriteTransaction::MoveRow(Entity id, ArchetypeId to) {
  const Location at = state_.Locate(id);
  FollowAny(store_.RegroupPlan().Resolve(state_, at.archetype, to), id, at.row, nullptr, false);
}

}  // namespace entable::internal
