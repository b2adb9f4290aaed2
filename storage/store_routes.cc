// Store's calls that take one row along a known route. Each gives up, before it has changed
// anything, if there is more to see to than copying cells: a page to add or to unshare, or a NULL.
#include <cstring>

#include "storage/row_shape.h"
#include "storage/store.h"
#include "storage/stored_text.h"

namespace entable::internal {
namespace {

const Route* GoodRoute(const State& state, const RowShape::Routes& routes, ArchetypeId from) {
  const Route* route = ToIndex(from) < routes.size() ? routes[ToIndex(from)].get() : nullptr;
  return route != nullptr && state.seal().Holds(route->seal) ? route : nullptr;
}

bool HasNoNull(const Route& route, RowCells cells) {
  for (std::size_t i = 0; i < route.written.size(); ++i) {
    if (cells[i] == nullptr) return false;
  }
  return true;
}

bool CanOverwrite(const OwnedColumns& columns, PagedRow row) {
  for (const PagedArray* column : columns.watched) {
    if (column->HasNullFlags(row.page) || !column->OwnsPage(row.page)) return false;
  }
  return true;
}

bool HasRoom(const OwnedColumns& columns, PagedRow end) {
  // Any page but the first is made whole.
  if (end.page == 0 || end.offset == 0) {
    for (const PagedArray& column : columns.all) {
      if (end.row >= column.capacity()) return false;
    }
  }
  return true;
}

bool CanTake(const OwnedColumns& columns, PagedRow hole, PagedRow last) {
  for (const PagedArray* column : columns.watched) {
    if (column->HasNullFlags(last.page)) return false;
  }
  return CanOverwrite(columns, hole);
}

// Calls visit(T()) with a type as wide as the column's cells, which are not texts.
template <typename Visit>
void VisitWidth(const PagedArray& column, const Visit& visit) {
  if (column.cell_bytes() == sizeof(std::uint32_t)) [[likely]] {
    visit(std::uint32_t());
  } else if (column.cell_bytes() == sizeof(std::uint64_t)) {
    visit(std::uint64_t());
  } else {
    visit(Bool());
  }
}

template <bool Appends>
void PutCells(const Route& route, PagedRow row, RowCells cells, std::uint64_t version) {
  for (PagedArray* column : route.written) {
    if (Appends) column->SetSize(row.row + 1);
    VisitWidth(*column, [&]<typename T>(T) {
      std::memcpy(column->Touch<T>(row, version), *cells++, sizeof(T));
    });
  }
}

void AppendRow(const Route& route, PagedRow end, Entity id, RowCells cells, std::uint64_t version) {
  PagedArray& ids = route.target.all[kIdColumn];
  ids.SetSize(end.row + 1);
  *ids.Touch<Entity>(end, version) = id;
  PutCells<true>(route, end, cells, version);
}

// A row leaves `hole` for the `end` of another table, if there is one, and `last` takes its place.
struct RowMove {
  template <typename T>
  void MoveCell(PagedArray& column, PagedArray* twin) const {
    T* leaving = column.Touch<T>(hole, version);
    const T* filler = column.Touch<T>(last, version);
    column.SetSize(last.row);
    if (twin != nullptr) {
      twin->SetSize(end.row + 1);
      std::memcpy(twin->Touch<T>(end, version), leaving, sizeof(T));
    }
    std::memmove(leaving, filler, sizeof(T));
  }

  PagedRow hole;
  PagedRow last;
  PagedRow end;
  std::uint64_t version;
};

[[gnu::noinline]] void MoveText(PagedArray& column, PagedArray* twin, RowMove move) {
  Text& leaving = *column.Touch<Text>(move.hole, move.version);
  Text& filler = *column.Touch<Text>(move.last, move.version);
  column.SetSize(move.last.row);
  if (twin != nullptr) {
    twin->SetSize(move.end.row + 1);
    AssignText(*twin->Touch<Text>(move.end, move.version), leaving);
  }
  AssignText(leaving, filler);
  if (column.OwnsPage(move.last.page)) AssignText(filler, Text());
}

void FreePageIfEmptied(const OwnedColumns& columns, PagedRow last) {
  if (last.offset != 0) [[likely]] {
    return;
  }
  for (PagedArray& column : columns.all) column.FreeSparePages();
}

bool TryMove(State& state, Entity id, Location from, const Route& route, RowCells cells) {
  const PagedArray& ids = route.source.all[kIdColumn];
  const int shift = state.page_shift();
  const PagedRow hole(from.row, shift);
  const PagedRow last(ids.size() - 1, shift);
  const PagedRow end(route.target.all[kIdColumn].size(), shift);
  const Entity filler = ids.CellAt<Entity>(last);
  Directory& directory = state.sealed_directory();
  if (!HasRoom(route.target, end)) return false;
  if (!route.clear && !(CanTake(route.source, hole, last) && CanOverwrite(route.target, end) &&
                        directory.CanMove(id) && directory.CanMove(filler))) [[unlikely]] {
    return false;
  }

  const RowMove move{hole, last, end, NewStamp()};
  directory.MoveOne(filler, from, move.version);
  directory.MoveOne(id, {route.to, end.row}, move.version);
  PagedArray* const* twin = route.twins.data();
  for (PagedArray& column : route.source.all) {
    if (column.cell_bytes() == sizeof(Text)) [[unlikely]] {
      MoveText(column, *twin++, move);
    } else {
      VisitWidth(column, [&]<typename T>(T) { move.MoveCell<T>(column, *twin++); });
    }
  }
  PutCells<true>(route, end, cells, move.version);
  FreePageIfEmptied(route.source, last);
  return true;
}

bool TryOverwrite(const State& state, std::uint32_t row, const Route& route, RowCells cells) {
  const PagedRow at(row, state.page_shift());
  if (!CanOverwrite(route.target, at)) return false;
  PutCells<false>(route, at, cells, NewStamp());
  return true;
}

// The row that the id's slot has in a sparse set, which may be that of a later id; or kNoRow.
std::uint32_t RowOfSlot(const Route& route, PagedRow slot) {
  const PagedArray& slots = *route.side_slots;
  return slot.row < slots.size() ? slots.CellAt<std::uint32_t>(slot) - 1 : kNoRow;
}

template <bool Adds>
bool TryWriteSparse(const State& state, Entity id, const Route& route, RowCells cells) {
  if (!state.Alive(id) || !HasNoNull(route, cells)) return false;
  PagedArray& slots = *route.side_slots;
  const PagedRow slot(id.slot(), state.page_shift());
  if (const std::uint32_t row = RowOfSlot(route, slot); row != kNoRow) {
    return TryOverwrite(state, row, route, cells);
  }
  const PagedRow end(route.target.all[kIdColumn].size(), state.page_shift());
  if (!Adds || slot.row >= slots.size() || !HasRoom(route.target, end)) return false;
  if (!route.clear && !(CanOverwrite(route.target, end) && slots.OwnsPage(slot.page)))
      [[unlikely]] {
    return false;
  }
  slots.CellAt<std::uint32_t>(slot) = end.row + 1;
  AppendRow(route, end, id, cells, NewStamp());
  return true;
}

bool TryRemoveSparse(const State& state, Entity id, const Route& route) {
  PagedArray& slots = *route.side_slots;
  const PagedArray& ids = route.target.all[kIdColumn];
  const int shift = state.page_shift();
  const PagedRow slot(id.slot(), shift);
  const PagedRow hole(RowOfSlot(route, slot), shift);
  if (hole.row == kNoRow || ids.CellAt<Entity>(hole) != id) [[unlikely]] {
    return state.Alive(id);
  }
  const PagedRow last(ids.size() - 1, shift);
  const PagedRow filler(ids.CellAt<Entity>(last).slot(), shift);
  if (!route.clear && !(CanTake(route.target, hole, last) && slots.OwnsPage(slot.page) &&
                        slots.OwnsPage(filler.page))) [[unlikely]] {
    return false;
  }
  slots.CellAt<std::uint32_t>(filler) = hole.row + 1;
  slots.CellAt<std::uint32_t>(slot) = 0;
  const RowMove move{hole, last, last, NewStamp()};
  for (PagedArray& column : route.target.all) {
    VisitWidth(column, [&]<typename T>(T) { move.MoveCell<T>(column, nullptr); });
  }
  FreePageIfEmptied(route.target, last);
  return true;
}

// Out of line, so that the calls on sparse sets do not pay for its registers.
[[gnu::noinline, gnu::flatten]] bool TryInArchetypes(State& state, Entity id,
                                                     const RowShape::Routes& routes,
                                                     RowCells cells) {
  const Location at = state.Locate(id);
  const Route* route = GoodRoute(state, routes, at.archetype);
  if (route == nullptr || !HasNoNull(*route, cells)) return false;
  return route->to == at.archetype ? TryOverwrite(state, at.row, *route, cells)
                                   : TryMove(state, id, at, *route, cells);
}

}  // namespace

[[gnu::flatten]] Entity Store::TrySpawnOne(const RowShape& shape, RowCells cells) noexcept {
  const Route& route = shape.spawn;
  if (!state_.seal().Holds(route.seal) || !HasNoNull(route, cells)) return {};
  const PagedRow end(route.target.all[kIdColumn].size(), state_.page_shift());
  Directory& directory = state_.sealed_directory();
  if (!HasRoom(route.target, end) || !CanOverwrite(route.target, end) || !directory.CanCreateOne())
    return {};
  const std::uint64_t version = NewStamp();
  const Entity id = directory.CreateOne({route.to, end.row}, version);
  AppendRow(route, end, id, cells, version);
  return id;
}

[[gnu::flatten]] bool Store::TryAddOne(Entity id, const RowShape& shape, RowCells cells) noexcept {
  if (!state_.seal().Holds(shape.sparse.seal)) {
    return TryInArchetypes(state_, id, shape.adds, cells);
  }
  return TryWriteSparse<true>(state_, id, shape.sparse, cells);
}

[[gnu::flatten]] bool Store::TrySetOne(Entity id, const RowShape& shape, RowCells cells) noexcept {
  if (state_.seal().Holds(shape.sparse.seal)) {
    return TryWriteSparse<false>(state_, id, shape.sparse, cells);
  }
  const Location at = state_.Locate(id);
  const Route* route = GoodRoute(state_, shape.adds, at.archetype);
  return route != nullptr && route->to == at.archetype && HasNoNull(*route, cells) &&
         TryOverwrite(state_, at.row, *route, cells);
}

[[gnu::flatten]] bool Store::TryRemoveOne(Entity id, const RowShape& shape) noexcept {
  return state_.seal().Holds(shape.sparse.seal)
             ? TryRemoveSparse(state_, id, shape.sparse)
             : TryInArchetypes(state_, id, shape.removes, nullptr);
}

}  // namespace entable::internal
