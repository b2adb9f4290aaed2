#include "storage/write/integrity.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "storage/state/state.h"
#include "storage/write/index_update.h"

namespace entable::internal {
namespace {

template <typename... Pieces>
void ExpectIntact(bool holds, const Pieces&... pieces) {
  if (!holds) Fail(ErrorCode::internal, Concat("integrity check failed: ", pieces...));
}

template <typename Range>
bool AscendsStrictly(const Range& items) {
  return std::ranges::adjacent_find(items, std::greater_equal()) == items.end();
}

void CheckFieldColumns(const Component& component, const Table& table, std::size_t first_column,
                       std::size_t end_column) {
  ExpectIntact(
      first_column + component.column_count() == end_column && end_column <= table.column_count(),
      component.name, " does not have one column for each field");
  for (const Field& field : component.fields) {
    CheckInterrupt();
    const PagedArray& column = table.column(first_column++);
    ExpectIntact(column.type() == field.type && column.size() == table.size(), component.name, '.',
                 field.name, " has a column of the wrong type or length");
    for (std::size_t row = 0; row < table.size(); ++row) {
      ExpectIntact(!column.is_null(row) || (!field.not_null && column.may_have_nulls()),
                   component.name, '.', field.name, " has a NULL that it should not, in row ", row);
    }
  }
  for (; first_column < end_column; ++first_column) {
    const PagedArray& stamps = table.column(first_column);
    ExpectIntact(stamps.size() == table.size(), component.name, " lacks change stamps");
    for (std::size_t row = 0; row < table.size(); ++row) {
      ExpectIntact(std::cmp_less_equal(stamps.cells<std::int64_t>()[row],
                                       stamps.pages()[row >> stamps.page_shift()].time),
                   component.name, " has a change that its page would hide, in row ", row);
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
  ExpectIntact(AscendsStrictly(archetype.components()) && AscendsStrictly(archetype.links()) &&
                   archetype.first_columns().back() == table.column_count(),
               "archetype ", ToIndex(id), " is malformed");
  for (std::size_t i = 0; i < archetype.components().size(); ++i) {
    const ComponentId component = archetype.components()[i];
    CheckListed(state, component, id);
    CheckFieldColumns(state.catalog().component(component), table, archetype.first_columns()[i],
                      archetype.first_columns()[i + 1]);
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

void CheckArchetypes(const State& state) {
  const ArchetypeGraph& graph = state.archetypes();
  std::size_t rows = 0;
  std::set<std::pair<std::vector<ComponentId>, std::vector<LinkKey>>> shapes;
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    CheckInterrupt();
    CheckArchetype(state, ArchetypeId{i});
    const Archetype& archetype = graph[ArchetypeId{i}];
    rows += archetype.table().size();
    const auto components = archetype.components();
    const auto links = archetype.links();
    ExpectIntact(
        shapes.insert({{components.begin(), components.end()}, {links.begin(), links.end()}})
            .second,
        "archetype ", i, " repeats an earlier one");
  }
  ExpectIntact(rows == state.entity_count(), state.entity_count(), " entities are alive, but ",
               rows, " have rows");
  for (const ArchetypeEdge& edge : graph.Edges()) {
    ExpectIntact(std::ranges::equal(graph[edge.from].links(), graph[edge.to].links()) &&
                     graph.FindEdge(edge.from, edge.add, edge.remove).value_or(edge.to) == edge.to,
                 "an edge from archetype ", ToIndex(edge.from), " leads astray");
  }
}

void CheckArchetypesWith(const State& state, const Component& component) {
  const auto has_it = [&](ArchetypeId id) {
    return ToIndex(id) < state.archetypes().size() &&
           (state.archetype(id).Has(component.id) ||
            std::ranges::binary_search(state.archetype(id).links(), component.id, {},
                                       &LinkKey::relation));
  };
  const auto listed = state.archetypes().With(component.id);
  ExpectIntact(AscendsStrictly(listed) && std::ranges::all_of(listed, has_it),
               "an archetype is wrongly listed under ", component.name);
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

std::size_t CountFilledSlots(const PagedArray& slots) {
  std::size_t filled = 0;
  const std::uint32_t* zeros = nullptr;  // many pages share one of those
  for (std::size_t page = 0; page < slots.page_count(); ++page) {
    const std::span cells(slots.pages()[page].cells.as<std::uint32_t>(), slots.RowsInPage(page));
    if (cells.data() == zeros) continue;
    const std::size_t here = cells.size() - std::ranges::count(cells, 0U);
    if (here == 0) zeros = cells.data();
    filled += here;
  }
  return filled;
}

void CheckSideTable(const State& state, const Component& component) {
  const SideTable& side = state.side_table(component.id);
  const Table& table = side.table();
  const bool sparse = component.kind == ComponentKind::kComponent;
  CheckFieldColumns(component, table, kFirstFieldColumn, table.column_count());
  const Directory& ids = sparse ? state.directory() : side.own_ids();
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Entity id = table.IdAt(row);
    ExpectIntact(ids.Locate(id).alive() && side.RowOf(id) == row, "row ", row, " of ",
                 component.name, " is dead or cannot be found");
  }
  if (sparse) {
    return ExpectIntact(CountFilledSlots(side.slots()) == table.size(), component.name,
                        " has a slot that leads to no row of its own");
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
  std::size_t expected = 0;
  ForEachIndexEntry(state, schema.id, [&](EntryView entry) {
    ++expected;
    const std::uint32_t slot = index.layout().SlotOf(entry);
    ExpectIntact(index.Holds(entry), "index ", schema.name, " lacks slot ", slot);
    ExpectIntact(!schema.unique || index.layout().HasNull(entry) || index.FindKeys(entry) == slot,
                 "index ", schema.name, " is not unique at slot ", slot);
  });
  ExpectIntact(index.size() == expected && index.CountEntries() == expected, "index ", schema.name,
               " has entries for rows that are gone");
}

// What a State lists so as not to search the catalogue.
void CheckComponentLists(const State& state) {
  std::vector<ComponentId> sparse;
  std::vector<ComponentId> tracked;
  std::vector<std::pair<FieldId, DeleteRule>> rules;
  for (const Component* component : state.catalog().components()) {
    if (component->kind == ComponentKind::kComponent &&
        component->storage == StorageKind::kSparse) {
      sparse.push_back(component->id);
    }
    if (component->tracked) tracked.push_back(component->id);
    for (std::uint32_t i = 0; i < component->fields.size(); ++i) {
      const bool is_end = component->kind == ComponentKind::kRelation && i <= kTargetField;
      const DeleteRule rule = is_end ? DeleteRule::kCascade : component->fields[i].on_delete;
      if (rule != DeleteRule::kKeep) rules.emplace_back(FieldId{component->id, i}, rule);
    }
  }
  ExpectIntact(std::ranges::equal(sparse, state.sparse_components()),
               "the list of sparse components is wrong");
  ExpectIntact(std::ranges::equal(tracked, state.tracked_components()),
               "the list of tracked components is wrong");
  const auto agree = [&](const auto& rule, const Reference& reference) {
    const auto indexes = state.catalog().IndexesOf(rule.first.component);
    return rule == std::pair(reference.field, reference.rule) &&
           std::ranges::count(indexes, reference.index) == 1 &&
           state.catalog().index(reference.index).keys[0].field == rule.first.position;
  };
  ExpectIntact(std::ranges::equal(rules, state.references(), agree),
               "the list of references is wrong");
}

}  // namespace

void CheckIntegrity(const State& state) {
  ExpectIntact(state.directory().IsConsistent(), "the directory's free list is broken");
  CheckComponentLists(state);
  CheckArchetypes(state);
  for (const Component* component : state.catalog().components()) {
    const bool side =
        component->kind != ComponentKind::kComponent || component->storage == StorageKind::kSparse;
    ExpectIntact(side == state.HasSideTable(component->id), component->name,
                 " is in the wrong storage");
    CheckArchetypesWith(state, *component);
    if (side) CheckSideTable(state, *component);
  }
  for (const IndexSchema* index : state.catalog().indexes()) CheckIndex(state, *index);
}

}  // namespace entable::internal
