#include "storage/write/entity_copy.h"

#include <algorithm>
#include <utility>

#include "common/interrupt.h"
#include "common/platform/compiler.h"
#include "storage/state/entity_parts.h"

namespace entable::internal {
namespace {

// The ids that a Directory will hand out, in order.
class UpcomingIds {
 public:
  explicit UpcomingIds(const Directory& directory)
      : slots_(directory.slots()),
        free_(directory.head().first_free),
        last_(static_cast<std::uint32_t>(slots_.size())) {}

  Entity Next() {
    if (free_ == 0) return {++last_, 0};
    const Directory::Slot& slot = slots_.cells<Directory::Slot>()[free_ - 1];
    return {std::exchange(free_, slot.location.row), slot.generation};
  }

 private:
  const PagedArray& slots_;
  std::uint32_t free_;
  std::uint32_t last_;
};

}  // namespace

void EntityCopier::Copy(std::span<const Entity> ids, Entity first_copy) {
  transaction_.EnableUndo();
  std::vector<Group> groups = GroupByArchetype(ids, first_copy);
  ChooseIds(groups, ids.size());
  for (Group& group : groups) WriteGroup(group);
  const std::vector sparse(source_.sparse_components().begin(), source_.sparse_components().end());
  for (const ComponentId component : sparse) CopySparseSet(component, ids);
  const std::vector references(source_.references().begin(), source_.references().end());
  for (const auto& [field, index, rule] : references) {
    if (field.position == kSourceField &&
        IsLinkEnd(source_.catalog().component(field.component), field.position))
      CopyLinks(field.component, ids);
  }
}

std::vector<EntityCopier::Group> EntityCopier::GroupByArchetype(std::span<const Entity> ids,
                                                                Entity first_copy) const {
  std::vector<Group> groups;
  const auto add_group = [&](ArchetypeId archetype) -> Group& {
    Group& group = groups.emplace_back();
    for (const ComponentId component : source_.archetype(archetype).components()) {
      if (translation_.TargetOf(component)) group.components.push_back(component);
    }
    return group;
  };
  if (transaction_.state().Alive(first_copy)) {
    Group& own = add_group(source_.Locate(ids[0]).archetype);
    own.ids.push_back(ids[0]);
    own.copies.push_back(first_copy);
    own.exists = true;
    ids = ids.subspan(1);
  }
  std::unordered_map<ArchetypeId, std::size_t> positions;
  for (std::size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    const ArchetypeId archetype = source_.Locate(ids[begin]).archetype;
    while (end < ids.size() && source_.Locate(ids[end]).archetype == archetype) ++end;
    const auto [position, is_new] = positions.try_emplace(archetype, groups.size());
    if (is_new) add_group(archetype);
    groups[position->second].ids.append(ids.subspan(begin, end - begin));
  }
  return groups;
}

void EntityCopier::ChooseIds(std::vector<Group>& groups, std::size_t count) {
  const std::size_t slots = source_.directory().slot_limit();
  if (count > slots / 64) by_slot_.assign(slots, Copied());
  UpcomingIds upcoming(transaction_.state().directory());
  for (Group& group : groups) {
    group.copies.resize(group.ids.size());
    for (std::size_t i = 0; i < group.ids.size(); ++i) {
      if (!group.exists) group.copies[i] = upcoming.Next();
      const std::uint32_t slot = group.ids[i].slot();
      (by_slot_.empty() ? few_[slot] : by_slot_[slot]) =
          Copied{group.copies[i], group.ids[i].generation()};
    }
  }
}

Entity EntityCopier::CopyOf(Entity id) const {
  Copied copied;
  if (id.slot() < by_slot_.size()) {
    copied = by_slot_[id.slot()];
  } else if (const auto found = few_.find(id.slot()); found != few_.end()) {
    copied = found->second;
  }
  return copied.generation == id.generation() ? copied.copy : Entity();
}

void EntityCopier::Read(ComponentId component, std::span<const Entity> ids,
                        std::vector<Vector>& values) {
  const std::vector<Field>& fields = source_.catalog().component(component).fields;
  std::vector<ColumnBuffer>& buffers = buffers_[component];
  while (buffers.size() < fields.size()) buffers.emplace_back(fields[buffers.size()].type);
  if (!fields.empty()) source_.Locate(ids, component, locations_);
  std::vector<Vector> columns;
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    columns.push_back(locations_.Gather(i, buffers[i]));
    if (fields[i].type != Type::entity) continue;
    const std::span references(buffers[i].cells<Entity>(), ids.size());
    for (const Entity reference : references) {
      if (reference.slot() < by_slot_.size()) Prefetch(&by_slot_[reference.slot()]);
    }
    for (Entity& reference : references) {
      const Entity copy = CopyOf(reference);
      reference = copy != Entity() ? copy : translation_.Stranger(reference);
    }
  }
  translation_.Translate(component, ids.size(), columns);
  values.insert(values.end(), columns.begin(), columns.end());
}

void EntityCopier::CopySparseSet(ComponentId component, std::span<const Entity> ids) {
  if (!translation_.TargetOf(component)) return;
  const SideTable& set = source_.side_table(component);
  Group group{.exists = true};
  const auto add_if_copied = [&](Entity id) {
    const Entity copy = CopyOf(id);
    if (copy == Entity()) return;
    group.ids.push_back(id);
    group.copies.push_back(copy);
  };
  if (set.table().size() <= ids.size()) {
    for (std::size_t row = 0; row < set.table().size(); ++row) add_if_copied(set.table().IdAt(row));
  } else {
    for (const Entity id : ids) {
      if (set.RowOfLiving(id) != kNoRow) add_if_copied(id);
    }
  }
  if (group.ids.empty()) return;
  group.components = {component};
  WriteGroup(group);
}

void EntityCopier::CopyLinks(ComponentId relation, std::span<const Entity> ids) {
  const std::optional<ComponentId> target = translation_.TargetOf(relation);
  const Table& table = source_.table(relation);
  if (!target || table.size() == 0) return;
  Group links{.components = {relation}};
  if (table.size() / 16 <= ids.size()) {
    const auto sources = table.column(kFirstFieldColumn + kSourceField).cells<Entity>();
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (CopyOf(sources[row]) != Entity()) links.ids.push_back(table.IdAt(row));
    }
  } else {
    for (const Entity id : ids) FindLinks(source_, {relation, kSourceField}, id, links.ids);
  }
  if (!links.ids.empty()) WriteGroup(links, target);
}

void EntityCopier::WriteGroup(Group& group, std::optional<ComponentId> relation) {
  const Catalog& catalog = transaction_.state().catalog();
  ChangePlan::Spec spec{group.exists ? ChangePlan::Kind::kUpdate : ChangePlan::Kind::kInsert,
                        relation};
  std::vector<ComponentId> targets;
  bool has_indexes = false;
  for (const ComponentId component : group.components) {
    const ComponentId target = targets.emplace_back(translation_.TargetOf(component).value());
    for (std::uint32_t i = 0; i < catalog.component(target).fields.size(); ++i)
      spec.fields.push_back({{target, i}});
    has_indexes = has_indexes || !catalog.IndexesOf(target).empty();
  }
  if (!relation) spec.add = targets;
  ChangePlan plan(transaction_.state(), std::move(spec));

  // An index takes many entries best at once, and columns as many as stay in the cache.
  const std::size_t step = has_indexes ? group.ids.size() : kBatchRows;
  std::vector<Vector> values;
  Array<Entity> written;
  for (std::size_t first = 0; first < group.ids.size(); first += step) {
    CheckInterrupt();
    const std::span<const Entity> ids(&group.ids[first], std::min(step, group.ids.size() - first));
    values.clear();
    for (const ComponentId component : group.components) Read(component, ids, values);
    written.resize(ids.size());
    if (group.exists) {
      std::copy_n(&group.copies[first], ids.size(), written.begin());
      transaction_.Update(plan, written, values);
    } else {
      transaction_.Insert(plan, values, written);
      ENTABLE_ASSERT(relation || std::equal(written.begin(), written.end(), &group.copies[first]));
    }
    for (const ComponentId target : targets) transaction_.VerifyChecks(target, written);
  }
}

Array<Entity> CloneEntities(WriteTransaction& transaction, std::span<const Entity> ids,
                            Entity first_copy) {
  Translation same;
  EntityCopier copier(transaction, transaction.state(), same);
  copier.Copy(WithDependents(transaction.state(), ids), first_copy);
  Array<Entity> copies;
  copies.reserve(ids.size());
  for (const Entity id : ids) copies.push_back(copier.CopyOf(id));
  return copies;
}

void AdoptIds(Store& store, const State& source, std::span<const Entity> ids) {
  ENTABLE_ASSERT(store.state().entity_count() == 0 && ids.size() == source.entity_count());
  State state = store.state();
  Directory& directory = state.mutable_directory() = source.directory();
  Directory::Head& head = directory.mutable_head();
  const WriteStamp stamp = state.BeginWrite();
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    directory.Reserve(*id, stamp);
    directory.mutable_slots().mutable_cells<Directory::Slot>()[id->slot() - 1].location = {
        kNoArchetype, std::exchange(head.first_free, id->slot())};
  }
  head.alive_count = 0;
  store.Restore(std::move(state));
}

}  // namespace entable::internal
