#include "storage/row_shape.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "storage/kept_columns.h"

namespace entable::internal {
namespace {

bool IsPlainComponent(const Catalog& catalog, ComponentId id) {
  const Component& component = catalog.component(id);
  const auto is_text = [](const Field& field) { return HasTextCells(field.type); };
  return !component.tracked && catalog.IndexesOf(id).empty() &&
         std::ranges::none_of(component.fields, is_text);
}

bool Watch(PagedArray& column, OwnedColumns& columns) {
  if (!column.owns_list() || column.type() == Type::object) return false;
  if (column.may_have_nulls() || !column.OwnsAllPages()) columns.watched.push_back(&column);
  return true;
}

void ListColumns(Table& table, OwnedColumns& columns) {
  columns.all = {&table.mutable_column(kIdColumn), table.column_count()};
  columns.watched.clear();
}

bool OwnColumns(Table& table, OwnedColumns& columns) {
  ListColumns(table, columns);
  return std::ranges::all_of(columns.all,
                             [&](PagedArray& column) { return Watch(column, columns); });
}

void ListWritten(Archetype& target, std::span<const FieldId> fields, Route& route) {
  route.written.clear();
  for (const FieldId field : fields) {
    route.written.push_back(&target.mutable_table().mutable_column(target.ColumnOf(field)));
  }
}

void MapStay(State& state, ArchetypeId at, std::span<const FieldId> fields, Route& route) {
  Archetype* archetype = state.OwnedArchetype(at);
  if (archetype == nullptr) return;
  route.to = at;
  ListColumns(archetype->mutable_table(), route.target);
  ListWritten(*archetype, fields, route);
  for (PagedArray* column : route.written) {
    if (!Watch(*column, route.target)) return;
  }
  route.seal = state.seal().Close();
}

void MapMove(State& state, ArchetypeId from, std::optional<ArchetypeId> to,
             std::span<const FieldId> fields, Route& route) {
  Archetype* source = state.OwnedArchetype(from);
  Archetype* target = to ? state.OwnedArchetype(*to) : nullptr;
  if (source == nullptr || target == nullptr ||
      !OwnColumns(source->mutable_table(), route.source) ||
      !OwnColumns(target->mutable_table(), route.target)) {
    return;
  }
  route.to = *to;
  route.clear = route.source.watched.empty() && route.target.watched.empty() &&
                state.sealed_directory().CanMoveAll();
  route.twins.assign(route.source.all.size(), nullptr);
  ForEachKeptColumn(*source, *target, [&](const PagedArray& old_column, PagedArray& column) {
    route.twins[&old_column - route.source.all.data()] = &column;
  });
  ListWritten(*target, fields, route);
  route.seal = state.seal().Close();
}

void MapSparse(State& state, const RowShape& shape) {
  Route& route = shape.sparse;
  if (state.seal().Holds(route.seal)) return;
  SideTable* side = state.OwnedSideTable(shape.components[0]);
  if (side == nullptr || !OwnColumns(side->mutable_table(), route.target)) return;
  route.side_slots = &side->mutable_slots();
  route.clear = route.target.watched.empty() && route.side_slots->OwnsAllPages();
  route.written.clear();
  for (const FieldId field : shape.fields) {
    route.written.push_back(&route.target.all[kFirstFieldColumn + field.position]);
  }
  route.seal = state.seal().Close();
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
  if (target == nullptr || !OwnColumns(target->mutable_table(), spawn.target)) return;
  spawn.to = *to;
  ListWritten(*target, fields, spawn);
  spawn.seal = state.seal().Close();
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
