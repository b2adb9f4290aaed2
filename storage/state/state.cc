#include "storage/state/state.h"

#include <algorithm>
#include <array>
#include <utility>

namespace entable::internal {
namespace {

Vector EntityKey(const Entity& entity) { return {&entity, nullptr, Type::entity}; }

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
  std::size_t count = 0;
  ForEachTableWith(component, [&](const Table& table, std::uint32_t) { count += table.size(); });
  return count;
}

Array<Entity> State::IdsWith(ComponentId component) const {
  Array<Entity> ids;
  ids.reserve(RowCount(component));
  ForEachTableWith(component, [&](const Table& table, std::uint32_t) {
    for (std::size_t page = 0; page < table.page_count(); ++page) {
      ids.append({table.ids().PageVector(page).cells<Entity>(), table.RowsInPage(page)});
    }
  });
  return ids;
}

// An index knows the end of a link by its slot, so the entity that lives there settles the rest.
void State::Scan(IndexId id, KeyRange range, Index::SlotVisitor visit) const {
  const std::span<const EntryLayout::Key> keys = index(id).layout().keys();
  const auto entity_in = [](const Vector& value) { return value.cells<Entity>()[0]; };
  for (std::size_t i = 0; i < range.equal.size(); ++i) {
    if (keys[i].is_link_end && !Alive(entity_in(range.equal[i]))) return;
  }
  if (range.equal.size() < keys.size() && keys[range.equal.size()].is_link_end) {
    const auto settle = [&](const Vector* bound, bool& inclusive, bool is_lower) {
      if (bound == nullptr) return;
      const Entity living = directory_.LivingIdIn(entity_in(*bound).slot());
      if (living != entity_in(*bound)) inclusive = (living > entity_in(*bound)) == is_lower;
    };
    settle(range.lower, range.lower_inclusive, true);
    settle(range.upper, range.upper_inclusive, false);
  }
  index(id).Scan(range, visit);
}

bool State::Lookup(IndexId id, const KeyRange& range, Array<Entity>& ids, std::size_t most) const {
  const Directory& directory = DirectoryOf(catalog().index(id).component);
  const std::size_t first = ids.size();
  bool complete = true;
  Scan(id, range, [&](std::uint32_t slot) {
    complete = ids.size() - first < most;
    if (complete) ids.push_back({slot, 0});
    return complete;
  });
  for (std::size_t i = first; i < ids.size(); ++i) {
    if (i + Directory::kFetchAhead < ids.size())
      directory.Prefetch(ids[i + Directory::kFetchAhead]);
    ids[i] = directory.LivingIdIn(ids[i].slot());
  }
  return complete;
}

bool State::Contains(IndexId id, const KeyRange& range) const {
  bool found = false;
  Scan(id, range, [&](std::uint32_t) {
    found = true;
    return false;
  });
  return found;
}

FoundRow State::FindRow(Entity id, ComponentId component) const {
  if (HasSideTable(component)) {
    return {&table(component).ids() + kFirstFieldColumn, RowOf(component, id)};
  }
  const Location location = Locate(id);
  if (!location.alive()) return {};
  const Archetype& holder = archetype(location.archetype);
  const std::uint32_t first = holder.FirstColumn(component);
  if (first == kNoColumn) return {};
  return {&holder.table().ids() + first, location.row, location.archetype};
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

bool State::IsReferredTo(Entity entity) const {
  const std::array keys = {EntityKey(entity)};
  return std::ranges::any_of(references(), [&](const Reference& reference) {
    return index(reference.index).size() != 0 && Contains(reference.index, {keys});
  });
}

bool State::HasLink(ComponentId relation, Entity source) const {
  const std::array keys = {EntityKey(source)};
  return Contains(SourceIndex(relation), {keys});
}

Entity State::FindLink(ComponentId relation, Entity source, Entity target) const {
  for (const Entity end : {source, target}) directory_.Prefetch(end);
  const std::array<std::uint64_t, 2> words{EntryLayout::WordOfLink(source, target), 0};
  const std::uint32_t slot = index(SourceIndex(relation)).FindKeys({words.data()});
  if (slot == 0 || !Alive(source) || !Alive(target)) return {};
  return side_table(relation).own_ids().LivingIdIn(slot);
}

void State::PrefetchLinksTo(ComponentId relation, Entity target) const {
  const std::uint64_t word = EntryLayout::WordOfLink(target, Entity());
  index(TargetIndex(relation)).LeafOf({&word});
}

void State::HasLink(ComponentId relation, std::span<const Entity> sources, Bool* out) const {
  for (const Entity source : sources) *out++ = static_cast<Bool>(HasLink(relation, source));
}

void State::HasLink(ComponentId relation, std::span<const Entity> sources, Entity target,
                    Bool* out) const {
  for (const Entity source : sources) *out++ = static_cast<Bool>(HasLink(relation, source, target));
}

Value State::ValueOf(Entity id, FieldId field) const {
  const FoundRow found = FindRow(id, field.component);
  return found ? found.columns[field.position].RowVector(found.row).ValueAt(0) : Value();
}

Archetype& State::mutable_archetype(ArchetypeId id) {
  ArchetypeGraph* graph = archetypes_.IfWritable();
  Archetype* owned = graph == nullptr ? nullptr : graph->IfWritable(id);
  return owned != nullptr ? *owned : mutable_archetypes().Mutable(id);
}

SideTable& State::mutable_side_table(ComponentId id) {
  Cow<SideTable>& side = side_tables_.Mutable(ToIndex(id));
  if (!side.writable()) layout_.Advance();
  return side.Mutable();
}

Catalog& State::mutable_catalog() {
  layout_.Advance();
  return catalog_.Mutable();
}

ArchetypeGraph& State::mutable_archetypes() {
  layout_.Advance();
  return archetypes_.Mutable();
}

void State::SetArchetypes(Cow<ArchetypeGraph> graph) noexcept {
  layout_.Advance();
  archetypes_ = std::move(graph);
}

void State::ResetSideTable(ComponentId id) {
  layout_.Advance();
  side_tables_.Erase(ToIndex(id));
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
  side_tables_.Mutable(ToIndex(id)) = Cow(SideTable(component, page_shift_));
}

void State::ResetRemovalLog(ComponentId id) {
  const bool tracked = catalog().Contains(id) && catalog().component(id).tracked;
  if (!tracked && !std::ranges::binary_search(tracked_components(), id)) return;
  layout_.Advance();
  removal_logs_.Erase(ToIndex(id));
  if (tracked) removal_logs_.Mutable(ToIndex(id)) = Cow(RemovalLog(page_shift_));
  std::vector<ComponentId>& all = tracked_components_.Mutable();
  std::erase(all, id);
  if (tracked) all.insert(std::ranges::lower_bound(all, id), id);
}

}  // namespace entable::internal
