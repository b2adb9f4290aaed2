// RowStep is compiled for any edge, and again for each kind of plain one, without what that lacks.
#include "storage/write/row_step.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "absl/base/optimization.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

using enum Edge::Kind;
using PlainShift = std::integral_constant<int, kMaxPageShift>;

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
constexpr auto kPutCell = []<typename T>(T, PagedArray* column, PagedRow at, const void* value) {
  std::memcpy(static_cast<void*>(column->MutableCell<T>(at)), value, sizeof(T));
};

// nullptr is NULL.
bool WouldChange(const PagedArray& column, PagedRow at, const void* value) noexcept {
  const Vector old = column.RowVector(at);
  if (value == nullptr || old.is_null(0)) return value != nullptr || !old.is_null(0);
  return !AreSameCell(column.physical_type(), old.data, value);
}

// The row leaves `hole`, perhaps for the `end` of another table, and `last` takes its place.
constexpr auto kMoveCell = []<typename T>(T, PagedArray* from, PagedArray* to, PagedRow hole,
                                          PagedRow last, PagedRow end) {
  T* leaving = from->MutableCell<T>(hole);
  T* filler = from->MutableCell<T>(last);
  if constexpr (std::same_as<T, Text>) {
    to != nullptr ? std::swap(*to->MutableCell<T>(end), *leaving) : AssignText(*leaving, Text());
    std::swap(*leaving, *filler);
  } else {
    if (to != nullptr) std::memcpy(to->MutableCell<T>(end), leaving, sizeof(T));
    std::memmove(leaving, filler, sizeof(T));
  }
  from->Resize(last.row);
  if (to != nullptr) to->Resize(end.row + 1);
};

// These three are out of line, so that they and their caller have all the registers.
[[gnu::noinline]] bool HasFlagsToMove(const Edge& edge, std::uint32_t hole, std::uint32_t last,
                                      std::uint32_t end) {
  const int shift = edge.source_ids->page_shift();
  for (const auto [from, to] : edge.moves) {
    if (from->IsNull({last, shift}) && !from->HasNullFlags(hole >> shift)) return false;
    if (to != nullptr && from->IsNull({hole, shift}) && !to->HasNullFlags(end >> shift))
      return false;
  }
  return true;
}

[[gnu::noinline]] void MoveFlags(const Edge& edge, std::uint32_t hole, std::uint32_t last,
                                 std::uint32_t end) {
  const int shift = edge.source_ids->page_shift();
  for (const auto [from, to] : edge.moves) {
    if (to != nullptr) to->SetNull({end, shift}, from->IsNull({hole, shift}));
    from->SetNull({hole, shift}, from->IsNull({last, shift}));
  }
}

template <typename Shift>
[[gnu::noinline, gnu::flatten]] void MoveCells(const Edge& edge, std::uint32_t hole_row,
                                               std::uint32_t last_row, std::uint32_t end_row,
                                               Shift shift) {
  const PagedRow hole(hole_row, shift);
  const PagedRow last(last_row, shift);
  const PagedRow end(end_row, shift);
  for (const auto [from, to] : std::span(edge.moves.data(), edge.narrow_moves.data()))
    ByCellBits(*from, kMoveCell, from, to, hole, last, end);
  for (const auto [from, to] : edge.narrow_moves) {
    ABSL_ASSUME(to != nullptr);
    kMoveCell(std::uint32_t{}, from, to, hole, last, end);
  }
}

// `kind`, `is_sparse` and `shift` repeat what the edge says, for callers that have constants.
template <typename Shift>
struct RowStep {
  static constexpr bool kPlain = std::same_as<Shift, PlainShift>;

  PagedRow SlotOf(Entity each) const { return {each.slot() - (is_sparse ? 0 : 1), shift}; }

  bool IsReserved(const State& state) const {
    const std::uint64_t version = state.layout().version_if_open();
    const auto is_open = [&](const PagedArray* array, PagedRow place) {
      return array->PageVersion(place.page) == version;
    };
    if (kind == kAppend &&
        slot.row >= (is_sparse ? edge.slots->size() : std::min(edge.slots->capacity(), kMaxRows)))
      return false;
    if (kind != kStay && !is_open(edge.slots, slot)) return false;
    if (joins && (at.row >= edge.target_ids->capacity() || !is_open(edge.target_ids, at)))
      return false;
    if (leaves && !(is_open(edge.source_ids, hole) && is_open(edge.source_ids, last) &&
                    is_open(edge.slots, filler)))
      return false;
    for (const Edge::ColumnWrite& write : edge.writes) {
      if (kind == kStay && !is_open(write.column, at)) return false;
      if (!kPlain && ValueOf(write, cells, state) == nullptr &&
          (write.not_null || !write.column->HasNullFlags(at.page)))
        return false;
    }
    if (leaves && edge.moves_nulls && !HasFlagsToMove(edge, hole.row, last.row, at.row))
      return false;
    if (kPlain) return true;
    for (const PagedArray* stamps : edge.stamps) {
      if (!is_open(stamps, at)) return false;
    }
    const auto has_room = [&](const RemovalLog* log) { return log->HasRoom(version); };
    return !leaves || std::ranges::all_of(edge.removal_logs, has_room);
  }

  void Write(const State& state) const {
    ENTABLE_ASSERT(IsReserved(state) && (kind == kAppend || edge.source->IdAt(hole.row) == id));
    if (kind != kStay) Place();
    if (leaves && !kPlain) {
      for (RemovalLog* log : edge.removal_logs) log->Append(id, state.counters().clock);
    }
    if (leaves && edge.moves_nulls) MoveFlags(edge, hole.row, last.row, at.row);
    if (kind == kMove) MoveCells(edge, hole.row, last.row, at.row, shift);
    if (kind == kRemove) {
      for (const auto [from, to] : edge.moves)
        ByCellBits(*from, kMoveCell, from, static_cast<PagedArray*>(nullptr), hole, last, at);
      return;
    }
    for (const Edge::ColumnWrite& write : edge.writes) {
      PagedArray& column = *write.column;
      const void* value = kPlain ? cells[write.value] : ValueOf(write, cells, state);
      if (!kPlain) {
        if (write.changed != nullptr && WouldChange(column, at, value))
          kPutCell(std::uint64_t{}, write.changed, at, &state.counters().clock);
        column.SetNull(at, value == nullptr);
        static constexpr Text kZeros;
        if (value == nullptr) value = &kZeros;
      }
      if (!kPlain && column.holds_handles()) {
        AssignText(*column.MutableCell<Text>(at), *static_cast<const Text*>(value));
      } else {
        ByCellBits(column, kPutCell, &column, at, value);
      }
      if (joins) column.Resize(at.row + 1);
    }
    if (joins && at.row == 0) [[unlikely]]
      state.layout().NoteFill();
  }

  // Tells the directory or the sparse set.
  void Place() const {
    if (kind == kAppend) {
      *edge.target_ids->MutableCell<Entity>(at) = id;
      edge.target_ids->Resize(at.row + 1);
    }
    if (is_sparse) {
      if (leaves) *edge.slots->MutableCell<std::uint32_t>(filler) = hole.row + 1;
      *edge.slots->MutableCell<std::uint32_t>(slot) = leaves ? 0 : at.row + 1;
      return;
    }
    Directory::Slot& own = *edge.slots->MutableCell<Directory::Slot>(slot);
    if (kind == kAppend) return edge.directory->Create(own, id, {edge.to, at.row});
    edge.slots->MutableCell<Directory::Slot>(filler)->location.row = hole.row;
    kind == kMove ? void(own.location = {edge.to, at.row}) : edge.directory->Free(own, id);
  }

  bool Try(Store& store) const {
    if (store.IsWatched(edge.touched) || (leaves && edge.source->HasSpare(last)) ||
        !IsReserved(store.state()))
      return false;
    Write(store.state());
    return true;
  }

  const Edge& edge;
  Entity id;
  std::uint32_t row;
  RowCells cells;
  Shift shift;
  Edge::Kind kind = edge.kind;
  bool is_sparse = edge.sparse_set != nullptr;

  bool leaves = Edge::Leaves(kind);
  bool joins = Edge::Joins(kind);
  PagedRow hole{row, shift};
  PagedRow at{joins ? edge.target_ids->size() : row, shift};
  PagedRow last{leaves ? edge.source_ids->size() - 1 : 0, shift};
  PagedRow slot = SlotOf(id);
  PagedRow filler = SlotOf(leaves ? edge.source_ids->cells<Entity>(shift)[last.row] : id);
};

template <Edge::Kind kKind, bool kSparse>
[[gnu::noinline, gnu::flatten]] bool TryPlainEdge(Store& store, const Edge& edge, Entity id,
                                                  std::uint32_t row, RowCells cells) {
  return RowStep<PlainShift>{edge, id, row, cells, {}, kKind, kSparse}.Try(store);
}

// Most rows stay where they are, which takes a fraction of the code.
template <typename Use>
auto WithAnyEdge(const State& state, const Edge& edge, Entity id, std::uint32_t row, RowCells cells,
                 const Use& use) {
  return edge.kind == kStay ? use(RowStep<int>{edge, id, row, cells, state.page_shift(), kStay})
                            : use(RowStep<int>{edge, id, row, cells, state.page_shift()});
}

[[gnu::noinline, gnu::flatten]] bool TryInfallibleEdge(Store& store, const Edge& edge, Entity id,
                                                       std::uint32_t row, RowCells cells) {
  return WithAnyEdge(store.state(), edge, id, row, cells,
                     [&](const auto& step) { return step.Try(store); });
}

bool TryEdge(Store& store, const Edge* edge, Entity id, std::uint32_t row, RowCells cells) {
  return edge != nullptr && edge->is_infallible &&
         !ChangesEntries(store.state(), *edge, row, cells) &&
         TryInfallibleEdge(store, *edge, id, row, cells);
}

[[gnu::noinline]] bool TryAnotherEdge(Store& store, RecentEdge& recent, Entity id, RowCells cells) {
  std::uint32_t row = 0;
  const Edge* edge = recent.plan->CachedEdge(store.state(), id, row);
  return recent.Take(edge) ? WriteTransaction::TryUpdateRow(store, recent, id, cells)
                           : TryEdge(store, edge, id, row, cells);
}

}  // namespace

[[gnu::flatten]] bool ChangesKey(const State& state, const Edge& edge, std::uint32_t row,
                                 RowCells cells) noexcept {
  return std::ranges::any_of(edge.writes, [&](const Edge::ColumnWrite& write) {
    return write.is_key &&
           WouldChange(*write.column, {row, state.page_shift()}, ValueOf(write, cells, state));
  });
}

[[gnu::flatten]] bool IsRowReserved(const State& state, const Edge& edge, Entity id,
                                    std::uint32_t row, RowCells cells) noexcept {
  return WithAnyEdge(state, edge, id, row, cells,
                     [&](const auto& step) { return step.IsReserved(state); });
}

[[gnu::flatten]] void WriteRow(const State& state, const Edge& edge, Entity id, std::uint32_t row,
                               RowCells cells) noexcept {
  WithAnyEdge(state, edge, id, row, cells, [&](const auto& step) { step.Write(state); });
}

Entity WriteTransaction::TryInsertRow(Store& store, RecentEdge& recent, RowCells cells) noexcept {
  const State& state = store.state();
  const Entity id = state.directory().NextId();
  if (!state.layout().Is(recent.epoch)) [[unlikely]] {
    const Edge* edge = recent.plan->CachedEdge(state, kEmptyArchetype);
    if (!recent.Take(edge)) return TryEdge(store, edge, id, 0, cells) ? id : Entity();
  }
  return TryPlainEdge<kAppend, false>(store, *recent.edge, id, 0, cells) ? id : Entity();
}

[[gnu::flatten]] bool WriteTransaction::TryUpdateRow(Store& store, RecentEdge& recent, Entity id,
                                                     RowCells cells) noexcept {
  ENTABLE_ASSERT(recent.plan->spec().kind == ChangePlan::Kind::kUpdate);
  if (!store.state().layout().Is(recent.epoch)) return TryAnotherEdge(store, recent, id, cells);
  const Edge& edge = *recent.edge;
  const Location at = store.state().directory().Locate(id, kMaxPageShift);
  if (edge.sparse_set == nullptr) {
    if (edge.from != at.archetype) return TryAnotherEdge(store, recent, id, cells);
    return edge.kind == kStay ? TryPlainEdge<kStay, false>(store, edge, id, at.row, cells)
                              : TryPlainEdge<kMove, false>(store, edge, id, at.row, cells);
  }
  const std::uint32_t row = edge.sparse_set->RowOfLiving(id, kMaxPageShift);
  if (!at.alive() || (row == kNoRow) != (edge.kind == kAppend))
    return TryAnotherEdge(store, recent, id, cells);
  if (edge.kind == kAppend) return TryPlainEdge<kAppend, true>(store, edge, id, 0, cells);
  return edge.kind == kStay ? TryPlainEdge<kStay, true>(store, edge, id, row, cells)
                            : TryPlainEdge<kRemove, true>(store, edge, id, row, cells);
}

}  // namespace entable::internal
