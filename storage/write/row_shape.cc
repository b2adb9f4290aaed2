#include "storage/write/row_shape.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "storage/write/kept_columns.h"

namespace entable::internal {
namespace {

bool IsPlainComponent(const Catalog& catalog, ComponentId id) {
  const Component& component = catalog.component(id);
  const auto is_text = [](const Field& field) { return HasTextCells(field.type); };
  return !component.tracked && catalog.IndexesOf(id).empty() &&
         std::ranges::none_of(component.fields, is_text);
}

// Asking whether it owns its pages lets a column find out that it does again.
bool SuitsLane(PagedArray* column) {
  return column == nullptr ||
         (column->type() != Type::object && (column->OwnsAllPages() || column->owns_list()));
}

void ListLeaving(Table& table, Route& route) {
  route.leaving.clear();
  for (std::size_t i = 0; i < table.column_count(); ++i) {
    route.leaving.push_back({.from = &table.mutable_column(i)});
  }
}

void ListWritten(Archetype& target, std::span<const FieldId> fields, Route& route) {
  route.written.clear();
  for (const FieldId field : fields) {
    route.written.push_back({.to = &target.mutable_table().mutable_column(target.ColumnOf(field))});
  }
}

void SealRoute(State& state, Route& route) {
  const auto suits = [](const Route::Lane& lane) {
    return SuitsLane(lane.from) && SuitsLane(lane.to);
  };
  if (!std::ranges::all_of(route.leaving, suits) || !std::ranges::all_of(route.written, suits))
    return;
  route.owns_slots = route.side_slots != nullptr ? route.side_slots->OwnsAllPages()
                                                 : state.sealed_directory().CanMoveAll();
  route.hole_page = route.last_page = route.end_page = Route::kNoPage;
  route.seal = state.seal().Close();
}

void MapStay(State& state, ArchetypeId at, std::span<const FieldId> fields, Route& route) {
  Archetype* archetype = state.OwnedArchetype(at);
  if (archetype == nullptr) return;
  route.to = at;
  route.leaving.clear();
  ListWritten(*archetype, fields, route);
  SealRoute(state, route);
}

void MapMove(State& state, ArchetypeId from, std::optional<ArchetypeId> to,
             std::span<const FieldId> fields, Route& route) {
  Archetype* source = state.OwnedArchetype(from);
  Archetype* target = to ? state.OwnedArchetype(*to) : nullptr;
  if (source == nullptr || target == nullptr) return;
  route.to = *to;
  ListLeaving(source->mutable_table(), route);
  ForEachKeptColumn(*source, *target, [&](const PagedArray& old_column, PagedArray& column) {
    route.leaving[&old_column - &source->table().ids()].to = &column;
  });
  ListWritten(*target, fields, route);
  SealRoute(state, route);
}

void MapSparse(State& state, const RowShape& shape) {
  Route& route = shape.sparse;
  if (state.seal().Holds(route.seal)) return;
  SideTable* side = state.OwnedSideTable(shape.components[0]);
  if (side == nullptr) return;
  Table& table = side->mutable_table();
  route.side_slots = &side->mutable_slots();
  ListLeaving(table, route);
  route.leaving[kIdColumn].to = &table.mutable_column(kIdColumn);
  route.written.clear();
  for (const FieldId field : shape.fields) {
    route.written.push_back({.to = &table.mutable_column(kFirstFieldColumn + field.position)});
  }
  SealRoute(state, route);
}

// nullptr if the entity is dead, or the route is good already.
Route* StaleRoute(const State& state, Location at, RowShape::Routes& routes) {
  if (!at.alive()) return nullptr;
  const std::size_t from = ToIndex(at.archetype);
  if (from >= routes.size()) routes.resize(from + 1);
  if (routes[from] == nullptr) routes[from] = std::make_unique<Route>();
  return state.seal().Holds(routes[from]->seal) ? nullptr : routes[from].get();
}

std::size_t CountHeld(const Archetype& archetype, std::span<const ComponentId> components) {
  return std::ranges::count_if(components, [&](ComponentId id) { return archetype.Has(id); });
}

}  // namespace

RowShape::RowShape(const State& state, std::vector<ComponentId> components,
                   std::vector<FieldId> fields)
    : components(std::move(components)), fields(std::move(fields)) {
  for (const ComponentId component : this->components) {
    const bool in_side_table = state.HasSideTable(component);
    if (!IsPlainComponent(state.catalog(), component) ||
        (in_side_table && this->components.size() > 1)) {
      kind = Kind::kGeneral;
    } else if (in_side_table) {
      kind = Kind::kOnePlainSparse;
    }
  }
}

void RowShape::MapSpawn(State& state) const {
  if (kind != Kind::kPlainInArchetypes || state.seal().Holds(spawn.seal)) return;
  const std::optional<ArchetypeId> to =
      components.empty() ? kEmptyArchetype
                         : state.archetypes().FindEdge(kEmptyArchetype, components, {});
  Archetype* target = to ? state.OwnedArchetype(*to) : nullptr;
  if (target == nullptr) return;
  spawn.to = *to;
  spawn.leaving = {{.to = &target->mutable_table().mutable_column(kIdColumn)}};
  ListWritten(*target, fields, spawn);
  SealRoute(state, spawn);
}

void RowShape::MapAdd(State& state, Entity id) const {
  if (kind == Kind::kOnePlainSparse) MapSparse(state, *this);
  if (kind != Kind::kPlainInArchetypes) return;
  const Location at = state.Locate(id);
  Route* route = StaleRoute(state, at, adds);
  if (route == nullptr) return;
  if (CountHeld(state.archetype(at.archetype), components) == components.size()) {
    MapStay(state, at.archetype, fields, *route);
  } else {
    MapMove(state, at.archetype, state.archetypes().FindEdge(at.archetype, components, {}), fields,
            *route);
  }
}

void RowShape::MapRemove(State& state, Entity id) const {
  if (kind == Kind::kOnePlainSparse) MapSparse(state, *this);
  if (kind != Kind::kPlainInArchetypes) return;
  const Location at = state.Locate(id);
  Route* route = StaleRoute(state, at, removes);
  if (route == nullptr) return;
  if (CountHeld(state.archetype(at.archetype), components) == 0) {
    MapStay(state, at.archetype, {}, *route);
  } else {
    MapMove(state, at.archetype, state.archetypes().FindEdge(at.archetype, {}, components), {},
            *route);
  }
}

}  // namespace entable::internal
