// Store's calls that take one row along a known route. Each gives up, before it has changed
// anything, if there is more to see to than copying cells: a page to add or to unshare, or a NULL.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "storage/page/stored_text.h"
#include "storage/write/row_shape.h"
#include "storage/write/store.h"

namespace entable::internal {
namespace {

using Lane = Route::Lane;

Route* GoodRoute(const State& state, const RowShape::Routes& routes, ArchetypeId from) {
  Route* route = ToIndex(from) < routes.size() ? routes[ToIndex(from)].get() : nullptr;
  return route != nullptr && state.seal().Holds(route->seal) ? route : nullptr;
}

bool HasNoNull(const Route& route, RowCells cells) {
  for ([[maybe_unused]] const Lane& lane : route.written) {
    if (*cells++ == nullptr) return false;
  }
  return true;
}

bool CanOverwrite(const PagedArray& column, std::size_t page) {
  return !column.HasNullFlags(page) && column.OwnsPage(page);
}

[[gnu::noinline]] bool OpenLeaving(Route& route, std::size_t hole_page, std::size_t last_page) {
  const std::uint64_t version = NewStamp();
  const bool last_is_open = route.last_page == last_page;
  route.hole_page = route.last_page = Route::kNoPage;
  for (Lane& lane : route.leaving) {
    if (!CanOverwrite(*lane.from, hole_page)) return false;
    lane.hole = lane.from->Touch<std::byte>(hole_page, version);
    if (last_is_open) continue;
    if (lane.from->HasNullFlags(last_page)) return false;
    lane.last = lane.from->Touch<std::byte>(last_page, NewStamp());
  }
  route.hole_page = hole_page;
  route.last_page = last_page;
  return true;
}

[[gnu::noinline]] bool OpenEnd(Route& route, PagedRow end) {
  const std::uint64_t version = NewStamp();
  route.end_page = Route::kNoPage;
  route.room = kMaxRows;
  for (std::vector<Lane>* lanes : {&route.leaving, &route.written}) {
    for (Lane& lane : *lanes) {
      if (lane.to == nullptr) continue;
      if (end.row >= lane.to->capacity() || !CanOverwrite(*lane.to, end.page)) return false;
      lane.end = lane.to->Touch<std::byte>(end.page, version);
      route.room = std::min(route.room, lane.to->capacity());
    }
  }
  route.end_page = end.page;
  return true;
}

bool CanLeave(Route& route, PagedRow hole, PagedRow last) {
  return (hole.page == route.hole_page && last.page == route.last_page) ||
         OpenLeaving(route, hole.page, last.page);
}

bool CanJoin(Route& route, PagedRow end) {
  return (end.page == route.end_page && end.row < route.room) || OpenEnd(route, end);
}

// Calls visit(width) with the size of the column's cells as a constant. They are not texts.
template <typename Visit>
void VisitWidth(const PagedArray& column, const Visit& visit) {
  if (column.cell_bytes() == sizeof(std::uint32_t)) [[likely]] {
    visit(std::integral_constant<std::size_t, sizeof(std::uint32_t)>());
  } else if (column.cell_bytes() == sizeof(std::uint64_t)) {
    visit(std::integral_constant<std::size_t, sizeof(std::uint64_t)>());
  } else {
    visit(std::integral_constant<std::size_t, sizeof(Bool)>());
  }
}

void AppendWritten(const Route& route, PagedRow end, RowCells cells) {
  for (const Lane& lane : route.written) {
    lane.to->SetSize(end.row + 1);
    VisitWidth(*lane.to,
               [&](auto width) { std::memcpy(lane.end + end.offset * width, *cells++, width); });
  }
}

void AppendRow(const Route& route, PagedRow end, Entity id, RowCells cells) {
  const Lane& ids = route.leaving[kIdColumn];
  ids.to->SetSize(end.row + 1);
  std::memcpy(ids.end + end.offset * sizeof id, &id, sizeof id);
  AppendWritten(route, end, cells);
}

[[gnu::noinline]] void MoveText(const Lane& lane, PagedRow hole, PagedRow last, PagedRow end) {
  Text& leaving = lane.from->CellAt<Text>(hole);
  Text& filler = lane.from->CellAt<Text>(last);
  if (lane.to != nullptr) AssignText(lane.to->CellAt<Text>(end), leaving);
  AssignText(leaving, filler);
  if (lane.from->OwnsPage(last.page)) AssignText(filler, Text());
}

// Other routes may have the page open.
[[gnu::noinline]] void FreeLastPage(const State& state, const Route& route) {
  for (const Lane& lane : route.leaving) {
    const std::size_t capacity = lane.from->capacity();
    lane.from->FreeSparePages();
    if (lane.from->capacity() != capacity) state.seal().Break();
  }
}

// The row leaves `hole`, if it Joins for the `end` of another table, and `last` takes its place.
template <bool Joins>
void TakeRow(const State& state, const Route& route, PagedRow hole, PagedRow last, PagedRow end) {
  for (const Lane& lane : route.leaving) {
    PagedArray& column = *lane.from;
    const bool joins = Joins && lane.to != nullptr;
    column.SetSize(last.row);
    if (joins) lane.to->SetSize(end.row + 1);
    if (Joins && column.cell_bytes() == sizeof(Text)) [[unlikely]] {
      MoveText(lane, hole, last, end);
      continue;
    }
    VisitWidth(column, [&](auto width) {
      std::byte* leaving = lane.hole + hole.offset * width;
      const std::byte* filler = lane.last + last.offset * width;
      if (joins) std::memcpy(lane.end + end.offset * width, leaving, width);
      std::memmove(leaving, filler, width);
    });
  }
  if (last.offset == 0) [[unlikely]] {
    FreeLastPage(state, route);
  }
}

bool TryMove(State& state, Entity id, Location from, Route& route, RowCells cells) {
  const Lane& ids = route.leaving[kIdColumn];
  const int shift = state.page_shift();
  const PagedRow hole(from.row, shift);
  const PagedRow last(ids.from->size() - 1, shift);
  const PagedRow end(ids.to->size(), shift);
  if (!CanLeave(route, hole, last) || !CanJoin(route, end)) return false;
  const Entity filler = reinterpret_cast<const Entity*>(ids.last)[last.offset];
  Directory& directory = state.sealed_directory();
  if (!route.owns_slots && !(directory.CanMove(id) && directory.CanMove(filler))) return false;

  directory.MoveOne(filler, from, route.seal);
  directory.MoveOne(id, {route.to, end.row}, route.seal);
  TakeRow<true>(state, route, hole, last, end);
  AppendWritten(route, end, cells);
  return true;
}

bool TryOverwrite(const State& state, std::uint32_t row, const Route& route, RowCells cells) {
  const PagedRow at(row, state.page_shift());
  for (const Lane& lane : route.written) {
    if (!CanOverwrite(*lane.to, at.page)) return false;
  }
  const std::uint64_t version = NewStamp();
  for (const Lane& lane : route.written) {
    std::byte* page = lane.to->Touch<std::byte>(at.page, version);
    VisitWidth(*lane.to,
               [&](auto width) { std::memcpy(page + at.offset * width, *cells++, width); });
  }
  return true;
}

// The row that the id's slot has in a sparse set, which may be that of a later id; or kNoRow.
std::uint32_t RowOfSlot(const Route& route, PagedRow slot) {
  const PagedArray& slots = *route.side_slots;
  return slot.row < slots.size() ? slots.CellAt<std::uint32_t>(slot) - 1 : kNoRow;
}

template <bool Adds>
bool TryWriteSparse(const State& state, Entity id, Route& route, RowCells cells) {
  if (!state.Alive(id) || !HasNoNull(route, cells)) return false;
  PagedArray& slots = *route.side_slots;
  const PagedRow slot(id.slot(), state.page_shift());
  if (const std::uint32_t row = RowOfSlot(route, slot); row != kNoRow) {
    return TryOverwrite(state, row, route, cells);
  }
  const PagedRow end(route.leaving[kIdColumn].to->size(), state.page_shift());
  if (!Adds || slot.row >= slots.size() || !(route.owns_slots || slots.OwnsPage(slot.page)) ||
      !CanJoin(route, end)) {
    return false;
  }
  slots.CellAt<std::uint32_t>(slot) = end.row + 1;
  AppendRow(route, end, id, cells);
  return true;
}

bool TryRemoveSparse(const State& state, Entity id, Route& route) {
  PagedArray& slots = *route.side_slots;
  const Lane& ids = route.leaving[kIdColumn];
  const int shift = state.page_shift();
  const PagedRow slot(id.slot(), shift);
  const PagedRow hole(RowOfSlot(route, slot), shift);
  if (hole.row == kNoRow || ids.from->CellAt<Entity>(hole) != id) [[unlikely]] {
    return state.Alive(id);
  }
  const PagedRow last(ids.from->size() - 1, shift);
  if (!CanLeave(route, hole, last)) return false;
  const PagedRow filler(reinterpret_cast<const Entity*>(ids.last)[last.offset].slot(), shift);
  if (!route.owns_slots && !(slots.OwnsPage(slot.page) && slots.OwnsPage(filler.page)))
    return false;
  slots.CellAt<std::uint32_t>(filler) = hole.row + 1;
  slots.CellAt<std::uint32_t>(slot) = 0;
  TakeRow<false>(state, route, hole, last, last);
  return true;
}

// Out of line, so that the calls on sparse sets do not pay for its registers.
[[gnu::noinline, gnu::flatten]] bool TryInArchetypes(State& state, Entity id,
                                                     const RowShape::Routes& routes,
                                                     RowCells cells) {
  const Location at = state.Locate(id);
  Route* route = GoodRoute(state, routes, at.archetype);
  if (route == nullptr || !HasNoNull(*route, cells)) return false;
  return route->to == at.archetype ? TryOverwrite(state, at.row, *route, cells)
                                   : TryMove(state, id, at, *route, cells);
}

}  // namespace

[[gnu::flatten]] Entity Store::TrySpawnOne(const RowShape& shape, RowCells cells) noexcept {
  Route& route = shape.spawn;
  if (!state_.seal().Holds(route.seal) || !HasNoNull(route, cells)) return {};
  const PagedRow end(route.leaving[kIdColumn].to->size(), state_.page_shift());
  Directory& directory = state_.sealed_directory();
  if (!directory.CanCreateOne() || !CanJoin(route, end)) return {};
  const Entity id = directory.CreateOne({route.to, end.row}, route.seal);
  AppendRow(route, end, id, cells);
  return id;
}

[[gnu::flatten]] bool Store::TryAddOne(Entity id, const RowShape& shape, RowCells cells) noexcept {
  return state_.seal().Holds(shape.sparse.seal)
             ? TryWriteSparse<true>(state_, id, shape.sparse, cells)
             : TryInArchetypes(state_, id, shape.adds, cells);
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
