#include "storage/state/state.h"

#include <algorithm>
#include <array>
#include <utility>

namespace entable::internal {
namespace {

Vector EntityKey(const Entity& entity) { return {&entity, nullptr, Type::entity}; }

void AppendTableIds(const Table& table, Array<Entity>& ids) {
  for (std::size_t page = 0; page < table.page_count(); ++page) {
    ids.append({table.ids().PageVector(page).cells<Entity>(), table.RowsInPage(page)});
  }
}

}  // namespace

State::State(int page_shift)
    : page_shift_(page_shift),
      catalog_(Catalog()),
      directory_(page_shift),
      archetypes_(ArchetypeGraph(page_shift)),
      sparse_components_(std::vector<ComponentId>()),
      references_(std::vector<Reference>()),
      tracked_components_(std::vector<ComponentId>()) {}

std::size_t State::RowCount(ComponentId component) const {
  if (HasSideTable(component)) return table(component).size();
  std::size_t count = 0;
  for (const ArchetypeId id : archetypes().With(component)) count += archetype(id).table().size();
  return count;
}

Array<Entity> State::IdsWith(ComponentId component) const {
  Array<Entity> ids;
  ids.reserve(RowCount(component));
  if (HasSideTable(component)) {
    AppendTableIds(table(component), ids);
    return ids;
  }
  for (const ArchetypeId id : archetypes().With(component)) {
    AppendTableIds(archetype(id).table(), ids);
  }
  return ids;
}

bool State::Has(Entity entity, ComponentId component) const {
  if (HasSideTable(component)) return RowOf(component, entity) != kNoRow;
  const Location location = Locate(entity);
  return location.alive() && archetype(location.archetype).Has(component);
}

bool State::HasOtherThan(Entity entity, ComponentId component) const {
  const Location location = Locate(entity);
  if (!location.alive()) return false;
  return std::ranges::any_of(archetype(location.archetype).components(),
                             [&](ComponentId other) { return other != component; }) ||
         std::ranges::any_of(sparse_components(), [&](ComponentId other) {
           return other != component && RowOf(other, entity) != kNoRow;
         });
}

bool State::HasLink(ComponentId relation, Entity source) const {
  const std::array keys = {EntityKey(source)};
  return index(SourceIndex(relation)).Contains({keys});
}

bool State::HasLink(ComponentId relation, Entity source, Entity target) const {
  const std::array keys = {EntityKey(source), EntityKey(target)};
  return index(SourceIndex(relation)).Contains({keys});
}

void State::HasLink(ComponentId relation, std::span<const Entity> sources, Bool* out) const {
  for (const Entity source : sources) *out++ = static_cast<Bool>(HasLink(relation, source));
}

void State::HasLink(ComponentId relation, std::span<const Entity> sources, Entity target,
                    Bool* out) const {
  for (const Entity source : sources) *out++ = static_cast<Bool>(HasLink(relation, source, target));
}

Value State::ValueOf(Entity id, FieldId field) const {
  if (!Has(id, field.component)) return {};
  if (HasSideTable(field.component)) {
    const PagedArray& column = table(field.component).column(kFirstFieldColumn + field.position);
    return column.RowVector(RowOf(field.component, id)).ValueAt(0);
  }
  const Location location = Locate(id);
  const Archetype& holder = archetype(location.archetype);
  return holder.table().column(holder.ColumnOf(field)).RowVector(location.row).ValueAt(0);
}

Archetype* State::OwnedArchetype(ArchetypeId id) {
  ArchetypeGraph* graph = archetypes_.IfWritable();
  return graph == nullptr ? nullptr : graph->IfWritable(id);
}

SideTable* State::OwnedSideTable(ComponentId id) {
  Cow<SideTable>* side = side_tables_.IfWritable(ToIndex(id));
  return side == nullptr ? nullptr : side->IfWritable();
}

void State::SetIndex(IndexId id, Index index) {
  while (indexes_.size() <= ToIndex(id)) indexes_.push_back({});
  mutable_index(id) = std::move(index);
}

void State::ResetSideTable(ComponentId id) {
  seal_.Break();
  while (side_tables_.size() <= ToIndex(id)) side_tables_.push_back({});
  side_tables_.Mutable(ToIndex(id)) = {};
  if (std::ranges::binary_search(sparse_components(), id)) {
    std::erase(sparse_components_.Mutable(), id);
  }
  if (!catalog().Contains(id)) return;
  const Component& component = catalog().component(id);
  if (component.kind == ComponentKind::kComponent) {
    if (component.storage == StorageKind::kArchetype) return;
    std::vector<ComponentId>& sparse = sparse_components_.Mutable();
    sparse.insert(std::ranges::lower_bound(sparse, id), id);
  }
  side_tables_.Mutable(ToIndex(id)) = Cow(SideTable(component.fields, page_shift_));
}

void State::ResetChangeLog(ComponentId id) {
  const bool tracked = catalog().Contains(id) && catalog().component(id).tracked;
  if (!tracked && !std::ranges::binary_search(tracked_components(), id)) return;
  while (change_logs_.size() <= ToIndex(id)) change_logs_.push_back({});
  change_logs_.Mutable(ToIndex(id)) = tracked ? Cow(ChangeLog(page_shift_)) : Cow<ChangeLog>();
  std::vector<ComponentId>& all = tracked_components_.Mutable();
  std::erase(all, id);
  if (tracked) all.insert(std::ranges::lower_bound(all, id), id);
}

}  // namespace entable::internal
