// CheckIntegrity: each part of a State against the others.
#include <algorithm>

#include "common/failure.h"
#include "common/strings.h"
#include "storage/index_update.h"
#include "storage/state.h"

namespace entable::internal {
namespace {

template <typename... Pieces>
void ExpectIntact(bool holds, const Pieces&... pieces) {
  if (!holds) Fail(ErrorCode::internal, Concat("integrity check failed: ", pieces...));
}

void CheckFieldColumns(const Component& component, const Table& table, std::size_t first_column) {
  ExpectIntact(first_column + component.fields.size() <= table.column_count(), component.name,
               " lacks a column");
  for (const Field& field : component.fields) {
    const PagedArray& column = table.column(first_column++);
    ExpectIntact(column.type() == field.type && column.size() == table.size(), component.name, '.',
                 field.name, " has a column of the wrong type or length");
    for (std::size_t row = 0; row < table.size(); ++row) {
      ExpectIntact(!column.is_null(row) || (!field.not_null && column.may_have_nulls()),
                   component.name, '.', field.name, " has a NULL that it should not, in row ", row);
    }
  }
}

void CheckListed(const State& state, ComponentId component, ArchetypeId id) {
  ExpectIntact(state.catalog().Contains(component) &&
                   state.catalog().component(component).storage == StorageKind::kArchetype,
               "archetype ", ToIndex(id), " has a component that is dropped or sparse");
  ExpectIntact(std::ranges::binary_search(state.archetypes().With(component), id), "archetype ",
               ToIndex(id), " is not listed under ", state.catalog().component(component).name);
}

void CheckArchetype(const State& state, ArchetypeId id) {
  const Archetype& archetype = state.archetype(id);
  const Table& table = archetype.table();
  ExpectIntact(std::ranges::is_sorted(archetype.components()) &&
                   std::ranges::is_sorted(archetype.links()) &&
                   archetype.first_columns().back() == table.column_count(),
               "archetype ", ToIndex(id), " is malformed");
  for (const ComponentId component : archetype.components()) {
    CheckListed(state, component, id);
    CheckFieldColumns(state.catalog().component(component), table,
                      archetype.FirstColumn(component));
  }
  for (const LinkKey& link : archetype.links()) CheckListed(state, link.relation, id);
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Entity entity = table.IdAt(row);
    const Location location = state.Locate(entity);
    ExpectIntact(location.archetype == id && location.row == row,
                 "the directory does not lead to row ", row, " of archetype ", ToIndex(id));
    for (const LinkKey& link : archetype.links()) {
      ExpectIntact(state.HasLink(link.relation, entity, link.target), "row ", row, " of archetype ",
                   ToIndex(id), " lacks one of the archetype's links");
    }
  }
}

void CheckLinks(const State& state, const Component& relation) {
  const Table& table = state.table(relation.id);
  const auto sources = table.column(kFirstFieldColumn + kSourceField).cells<Entity>();
  const auto targets = table.column(kFirstFieldColumn + kTargetField).cells<Entity>();
  for (std::size_t row = 0; row < table.size(); ++row) {
    ExpectIntact(state.Alive(sources[row]) && state.Alive(targets[row]), "link ", row, " of ",
                 relation.name, " has a dead end");
    const auto keys = state.archetype(state.Locate(sources[row]).archetype).links();
    ExpectIntact(std::ranges::binary_search(keys, LinkKey{relation.id, targets[row]}) ==
                     (relation.storage == StorageKind::kArchetype),
                 "the source of link ", row, " of ", relation.name, " is in the wrong archetype");
  }
}

void CheckSideTable(const State& state, const Component& component) {
  const SideTable& side = state.side_table(component.id);
  const Table& table = side.table();
  const bool sparse = component.kind == ComponentKind::kComponent;
  CheckFieldColumns(component, table, kFirstFieldColumn);
  const Directory& ids = sparse ? state.directory() : side.own_ids();
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Entity id = table.IdAt(row);
    ExpectIntact(ids.Locate(id).alive() && side.RowOf(id) == row, "row ", row, " of ",
                 component.name, " is dead or cannot be found");
  }
  if (sparse) {
    ExpectIntact(std::ranges::binary_search(state.sparse_components(), component.id),
                 component.name, " is not listed as sparse");
    return;
  }
  ExpectIntact(ids.IsConsistent() && ids.alive_count() == table.size(), "the ids of ",
               component.name, " do not match its rows");
  if (component.kind == ComponentKind::kRelation) {
    CheckLinks(state, component);
  } else {
    ExpectIntact(table.size() == 1, component.name, " does not have exactly one row");
  }
}

void CheckIndex(const State& state, const IndexSchema& schema) {
  const Index& index = state.index(schema.id);
  const Array<Entity> ids = state.IdsWith(schema.component);
  std::size_t expected = 0;
  ForEachIndexEntry(state, schema.id, ids, [&](EntryView entry, std::size_t position) {
    ++expected;
    ExpectIntact(index.Holds(entry), "index ", schema.name, " lacks slot ", ids[position].slot());
    ExpectIntact(
        !schema.unique || index.FindConflict(entry).value_or(ids[position]) == ids[position],
        "index ", schema.name, " is not unique at slot ", ids[position].slot());
  });
  ExpectIntact(index.size() == expected && index.CountEntries() == expected, "index ", schema.name,
               " has entries for rows that are gone");
}

}  // namespace

void CheckIntegrity(const State& state) {
  ExpectIntact(state.directory().IsConsistent(), "the directory's free list is broken");
  std::size_t rows = 0;
  for (std::uint32_t i = 0; i < state.archetypes().size(); ++i) {
    CheckArchetype(state, ArchetypeId{i});
    rows += state.archetype(ArchetypeId{i}).table().size();
  }
  ExpectIntact(rows == state.entity_count(), state.entity_count(), " entities are alive, but ",
               rows, " have rows");
  for (const Component* component : state.catalog().components()) {
    const bool side =
        component->kind != ComponentKind::kComponent || component->storage == StorageKind::kSparse;
    ExpectIntact(side == state.HasSideTable(component->id), component->name,
                 " is in the wrong storage");
    if (side) CheckSideTable(state, *component);
  }
  for (const IndexSchema* index : state.catalog().indexes()) CheckIndex(state, *index);
}

}  // namespace entable::internal
