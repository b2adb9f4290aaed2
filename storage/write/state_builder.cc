#include "storage/write/state_builder.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/schema/user_types.h"
#include "storage/write/index_update.h"

namespace entable::internal {
namespace {

// Leaves every counter more room to grow than a world can use.
constexpr std::uint64_t kLargestSoundCount = std::uint64_t{1} << 62;

IdPool PoolOf(const Directory& directory) {
  const auto slots = directory.slots().cells<Directory::Slot>();
  IdPool pool;
  pool.generations.resize(directory.slots().size());
  for (std::size_t i = 0; i < pool.generations.size(); ++i)
    pool.generations[i] = slots[i].generation;
  for (std::uint32_t slot = directory.head().first_free; slot != 0;
       slot = slots[slot - 1].location.row) {
    pool.free_slots.push_back(slot);
  }
  return pool;
}

// The ids whose destruction, in this order, leaves the pool's slots free or retired.
Array<Entity> LastIdsOfDeadSlots(const IdPool& pool) {
  const Array<std::uint32_t>& generations = pool.generations;
  Array<Entity> ids;
  std::vector<bool> listed(generations.size());
  for (const std::uint32_t slot : pool.free_slots) {
    RequireSound(slot - 1 < generations.size() && !listed[slot - 1] && generations[slot - 1] != 0 &&
                     generations[slot - 1] <= kMaxGeneration,
                 "slot ", slot, " cannot be free");
    listed[slot - 1] = true;
    ids.push_back({slot, generations[slot - 1] - 1});
  }
  std::ranges::reverse(ids);
  for (std::uint32_t i = 0; i < generations.size(); ++i) {
    if (generations[i] <= kMaxGeneration) continue;
    RequireSound(generations[i] == kRetiredGeneration, "slot ", i + 1, " has a wrong generation");
    ids.push_back({i + 1, kMaxGeneration});
  }
  return ids;
}

// Brings every slot to life, and frees those that are dead.
void FillDirectory(Directory& directory, const IdPool& pool, const WriteStamp& stamp) {
  Array<Entity> ids;
  for (std::size_t first = 0; first < pool.generations.size(); first += kBatchRows) {
    CheckInterrupt();
    ids.resize(std::min(kBatchRows, pool.generations.size() - first));
    directory.ReserveNew(ids, stamp);
    for (Entity& id : ids) id = {id.slot(), pool.generations[id.slot() - 1]};
    directory.Create(ids, {kEmptyArchetype, 0});
  }
  for (const Entity id : LastIdsOfDeadSlots(pool)) directory.Free(directory.SlotOf(id), id);
}

void FindLivingIds(const Directory& directory, const Array<std::uint32_t>& generations,
                   std::span<const std::uint32_t> slots, Array<Entity>& ids) {
  ids.resize(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    ids[i] = {slots[i], slots[i] - 1 < generations.size() ? generations[slots[i] - 1] : 0};
    RequireSound(directory.Locate(ids[i]).alive(), "slot ", slots[i], " is dead but has a row");
  }
}

void RequireSoundFields(const Component& component) {
  RequireSound(component.fields.size() <= kMaxColumns, component.name, " has too many fields");
  std::unordered_set<std::string> names = {"entity"};
  for (const Field& field : component.fields) {
    const bool rule_fits =
        field.type == Type::entity &&
        (field.on_delete != DeleteRule::kCascade || component.kind != ComponentKind::kSingleton);
    RequireSound(names.insert(FoldCase(field.name)).second, component.name,
                 " has a second field named ", field.name);
    RequireSound(field.on_delete == DeleteRule::kKeep || rule_fits, component.name, '.', field.name,
                 " cannot have its ON DELETE rule");
  }
  RequireSound(!component.tracked || component.kind == ComponentKind::kComponent, component.name,
               " cannot be tracked");
  if (component.kind != ComponentKind::kRelation) return;
  const auto is_end = [&](std::uint32_t position, std::string_view name) {
    return position < component.fields.size() && component.fields[position].name == name &&
           component.fields[position].type == Type::entity && component.fields[position].not_null;
  };
  RequireSound(is_end(kSourceField, "source") && is_end(kTargetField, "target"), component.name,
               " does not begin with its two ends");
}

bool IsImplicitIndexOf(const IndexSchema& index, std::uint32_t field, bool link_source) {
  const std::array<std::uint32_t, 2> keys = {field, kTargetField};
  return index.unique == link_source &&
         std::ranges::equal(index.keys, std::span(keys).first(link_source ? 2 : 1), {},
                            &IndexKey::field);
}

template <typename Range>
bool IsStrictlyAscending(const Range& items) {
  return std::ranges::adjacent_find(items, std::greater_equal()) == items.end();
}

}  // namespace

IdPool EntityIdsOf(const State& state) { return PoolOf(state.directory()); }

IdPool LinkIdsOf(const State& state, ComponentId relation) {
  return PoolOf(state.side_table(relation).own_ids());
}

StateBuilder::StateBuilder(State whole)
    : state_(std::move(whole)),
      archetype_count_(static_cast<std::uint32_t>(state_.archetypes().size())) {}

void StateBuilder::ForgetSql() {
  const Catalog old = state_.catalog();
  Catalog& catalog = state_.mutable_catalog();
  for (const View* view : old.views()) catalog.DropView(view->name);
  for (const Bundle* bundle : old.bundles()) catalog.DropBundle(bundle->name);
  for (const Function* function : old.functions()) catalog.DropFunction(function->name);
  for (const System* system : old.systems()) catalog.DropSystem(system->id);
}

void StateBuilder::SetProgress(std::string_view system, const SystemState& progress) {
  if (const System* found = state_.catalog().FindSystem(system))
    state_.mutable_system_state(found->id) = progress;
}

// A C++ system that the patch's source lacks may be ahead of its clock.
State StateBuilder::Take() {
  const std::uint64_t clock = state_.counters().clock;
  for (const System* system : state_.catalog().systems()) {
    if (state_.system_state(system->id).seen >= clock)
      state_.mutable_system_state(system->id).seen = clock - 1;
  }
  return std::move(state_);
}

void StateBuilder::DropArchetypes(std::span<const std::uint32_t> numbers) {
  RequireSound(IsStrictlyAscending(numbers) &&
                   (numbers.empty() || (numbers[0] != 0 && numbers.back() < archetype_count_)),
               "it drops an archetype that cannot go");
  std::vector<ArchetypeId> dropped;
  for (const std::uint32_t number : numbers) dropped.push_back(ArchetypeId{number});
  state_.SetArchetypes(Cow(state_.archetypes().Without(dropped, /*keeps_edges=*/false)));
  archetype_count_ -= static_cast<std::uint32_t>(numbers.size());
}

void StateBuilder::SetCounters(const Counters& counters) {
  RequireSound(static_cast<std::uint64_t>(counters.tick) <= kLargestSoundCount &&
                   counters.clock <= kLargestSoundCount && counters.tick_began < counters.clock,
               "the tick or the clock is out of range");
  state_.mutable_counters() = counters;
}

const Component& StateBuilder::RequireComponent(ComponentId id) const {
  RequireSound(state_.catalog().Contains(id), "there is no component number ", ToIndex(id));
  return state_.catalog().component(id);
}

void StateBuilder::AddType(UserType type) { state_.mutable_catalog().AddType(std::move(type)); }

void StateBuilder::AddComponent(Component component) {
  RequireSoundFields(component);
  RequireSound(HasWholeComposites(state_.catalog(), component), "the fields of ", component.name,
               " do not match their types");
  const bool singleton = component.kind == ComponentKind::kSingleton;
  const ComponentId id = state_.mutable_catalog().AddComponent(std::move(component));
  state_.ResetSideTable(id);
  state_.ResetRemovalLog(id);
  if (!singleton) return;
  IdPool pool;
  pool.generations.push_back(kSingletonRow.generation());
  SetLinkIds(id, std::move(pool));
  AddRows(id, std::array{kSingletonRow.slot()});
}

void StateBuilder::AddIndex(IndexSchema index) {
  const Component& component = RequireComponent(index.component);
  const auto is_field = [&](const IndexKey& key) {
    return key.field < component.fields.size() && component.fields[key.field].type != Type::object;
  };
  const bool is_key = index.origin == IndexSchema::Origin::kUnique ||
                      index.origin == IndexSchema::Origin::kPrimaryKey;
  RequireSound(!index.keys.empty() && index.keys.size() <= kMaxColumns &&
                   std::ranges::all_of(index.keys, is_field) && (index.unique || !is_key),
               "index ", index.name, " has wrong keys");
  state_.mutable_catalog().AddIndex(std::move(index));
}

void StateBuilder::AddView(View view) { state_.mutable_catalog().AddView(std::move(view)); }

void StateBuilder::AddBundle(Bundle bundle) {
  state_.mutable_catalog().AddBundle(std::move(bundle));
}

void StateBuilder::AddFunction(Function function) {
  RequireSound(state_.catalog().FindFunction(function.name) == nullptr, "two functions are named ",
               function.name);
  for (const auto& [name, type] : function.parameters) {
    RequireSound(type.user_type.empty() || state_.catalog().FindType(type.user_type) != nullptr,
                 "parameter ", name, " of function ", function.name, " is of an unknown type");
  }
  state_.mutable_catalog().PutFunction(std::move(function));
}

void StateBuilder::AddSystem(System system, const SystemState& system_state) {
  RequireSound(state_.catalog().FindSystem(system.name) == nullptr, "two systems are named ",
               system.name);
  RequireSound(system.every >= 1 && system_state.seen < state_.counters().clock, "system ",
               system.name, " has a period or a time that is out of range");
  const SystemId id = state_.mutable_catalog().PutSystem(std::move(system), system_count_++);
  state_.mutable_system_state(id) = system_state;
}

void StateBuilder::SetEntityIds(IdPool pool) {
  FillDirectory(state_.mutable_directory(), pool, state_.BeginWrite());
  placed_.resize(state_.directory().slot_limit());
  entity_generations_ = std::move(pool.generations);
}

ArchetypeId StateBuilder::AddArchetype(std::span<const ComponentId> components,
                                       std::span<const LinkKey> links) {
  const auto makes_archetypes = [&](ComponentId id, ComponentKind kind) {
    const Component& component = RequireComponent(id);
    return component.kind == kind && component.storage == StorageKind::kArchetype;
  };
  bool sound = IsStrictlyAscending(components) && IsStrictlyAscending(links);
  for (const ComponentId id : components) sound &= makes_archetypes(id, ComponentKind::kComponent);
  for (const LinkKey& key : links)
    sound &= makes_archetypes(key.relation, ComponentKind::kRelation);
  RequireSound(sound, "archetype ", archetype_count_, " has wrong components");
  const ArchetypeId id =
      state_.mutable_archetypes().FindOrCreate(state_.catalog(), components, links);
  RequireSound(ToIndex(id) == archetype_count_, "archetype ", archetype_count_, " is out of place");
  ++archetype_count_;
  return id;
}

void StateBuilder::AddRows(ArchetypeId archetype, std::span<const std::uint32_t> slots) {
  FindLivingIds(state_.directory(), entity_generations_, slots, ids_);
  for (const std::uint32_t slot : slots) {
    RequireSound(!placed_[slot], "slot ", slot, " has two rows");
    placed_[slot] = true;
  }
  placed_count_ += slots.size();
  Archetype& holder = state_.mutable_archetype(archetype);
  const Selection rows = AppendRows(holder.mutable_table(), holder.components());
  state_.mutable_directory().Place(archetype, holder.table(), rows);
}

Selection StateBuilder::AppendRows(Table& table, std::span<const ComponentId> components) {
  const Selection rows = Selection::Run(table.size(), ids_.size());
  const Selection positions = Selection::Run(0, ids_.size());
  table.Reserve(rows, state_.BeginWrite());
  table.mutable_column(kIdColumn).Write(rows, {ids_.data(), nullptr, Type::entity}, positions);
  std::size_t column = kFirstFieldColumn;
  for (const ComponentId id : components) {
    const Component& component = state_.catalog().component(id);
    constexpr std::int64_t kNever = 0;
    for (std::size_t i = component.fields.size(); i < component.column_count(); ++i) {
      table.mutable_column(column + i)
          .Write(rows, {&kNever, nullptr, Type::int64, true}, positions);
    }
    column += component.column_count();
  }
  table.Resize(table.size() + ids_.size());
  return rows;
}

void StateBuilder::Fill(PagedArray& column, FieldId field, Selection rows, const Vector& values) {
  const Component& component = state_.catalog().component(field.component);
  const bool nulls = values.nulls != nullptr;
  RequireSound(!nulls || !component.fields[field.position].not_null, component.name, '.',
               component.fields[field.position].name, " is NOT NULL but holds a NULL");
  if (const UserType* enumeration = component.fields[field.position].enumeration.get()) {
    bool sound = true;
    for (std::size_t row = 0; row < rows.count; ++row) {
      sound &=
          values.is_null(row) || values.cells<std::uint32_t>()[row] < enumeration->labels.size();
    }
    RequireSound(sound, component.name, '.', component.fields[field.position].name,
                 " holds what is no label of ", enumeration->name);
  }
  if (nulls) column.ReserveNulls(rows, state_.BeginWrite());
  column.Write(rows, values, Selection::Run(0, rows.count));
  if (nulls) column.TrimNulls(rows);
}

void StateBuilder::SetCells(ArchetypeId archetype, FieldId field, Selection rows,
                            const Vector& values) {
  Archetype& holder = state_.mutable_archetype(archetype);
  Fill(holder.mutable_table().mutable_column(holder.ColumnOf(field)), field, rows, values);
}

bool StateBuilder::AddEdge(ArchetypeId from, ArchetypeId to) {
  RequireSound(ToIndex(from) < archetype_count_ && ToIndex(to) < archetype_count_ && from != to &&
                   std::ranges::equal(state_.archetype(from).links(), state_.archetype(to).links()),
               "no edge can lead from archetype ", ToIndex(from), " to ", ToIndex(to));
  const auto before = state_.archetype(from).components();
  const auto after = state_.archetype(to).components();
  std::vector<ComponentId> add;
  std::vector<ComponentId> remove;
  std::ranges::set_difference(after, before, std::back_inserter(add));
  std::ranges::set_difference(before, after, std::back_inserter(remove));
  if (state_.archetypes().FindEdge(from, add, remove)) return false;
  state_.mutable_archetypes().AddEdge(state_.catalog(), from, add, remove);
  return true;
}

void StateBuilder::SetLinkIds(ComponentId relation, IdPool pool) {
  FillDirectory(state_.mutable_side_table(relation).mutable_own_ids(), pool, state_.BeginWrite());
  link_generations_ = std::move(pool.generations);
}

void StateBuilder::AddRows(ComponentId side_table, std::span<const std::uint32_t> slots) {
  const Component& component = state_.catalog().component(side_table);
  SideTable& side = state_.mutable_side_table(side_table);
  if (component.kind == ComponentKind::kComponent) {
    FindLivingIds(state_.directory(), entity_generations_, slots, ids_);
  } else {
    FindLivingIds(side.own_ids(), link_generations_, slots, ids_);
  }
  const auto has_row = [&](Entity id) {
    const std::uint32_t row = side.RowOf(id);
    return row < side.table().size() && side.table().IdAt(row) == id;
  };
  bool distinct = std::ranges::none_of(ids_, has_row);
  const Selection rows = AppendRows(side.mutable_table(), {&side_table, 1});
  if (side.has_own_ids()) {
    side.mutable_own_ids().Place(kEmptyArchetype, side.table(), rows);
  } else {
    for (const Entity id : ids_) side.Reserve(id, state_.BeginWrite());
    side.Place(rows);
  }
  for (std::size_t i = 0; i < ids_.size(); ++i) distinct &= side.RowOf(ids_[i]) == rows[i];
  RequireSound(distinct, "a slot has two rows in ", component.name);
}

void StateBuilder::SetCells(FieldId field, Selection rows, const Vector& values) {
  Table& table = state_.mutable_side_table(field.component).mutable_table();
  Fill(table.mutable_column(kFirstFieldColumn + field.position), field, rows, values);
}

void StateBuilder::SetStamps(ComponentId tracked, Entity id, std::uint64_t added,
                             std::uint64_t changed) {
  RequireSound(id.slot() - 1 < entity_generations_.size() && added <= changed &&
                   changed <= state_.counters().clock,
               "the change of slot ", id.slot(), " is out of range");
  const FoundRow found = state_.FindRow(id, tracked);
  if (!found) return;
  const auto set = [&](ChangeKind change, std::uint64_t time) {
    // Nothing shares this State yet.
    auto& stamps = const_cast<PagedArray&>(
        found.columns[state_.catalog().component(tracked).StampPosition(change)]);
    stamps.mutable_cells<std::int64_t>()[found.row] = static_cast<std::int64_t>(time);
  };
  set(ChangeKind::kAdded, added);
  set(ChangeKind::kChanged, changed);
}

void StateBuilder::AddRemoval(ComponentId tracked, Entity id, std::uint64_t time) {
  RemovalLog& log = state_.mutable_removal_log(tracked);
  const std::size_t count = log.entries().size();
  const std::uint64_t last =
      count == 0 ? 0 : log.entries().cells<RemovalLog::Entry>()[count - 1].time;
  RequireSound(last <= time && time <= state_.counters().clock, "the removals are out of order");
  log.Reserve(1, state_.BeginWrite());
  log.Append(id, time);
}

// Each end of a link and each field with a delete rule has one implicit index, in order of field.
// Those of the ends come before any other.
void StateBuilder::ListReferences(const Component& component) {
  const Catalog& catalog = state_.catalog();
  const std::span<const IndexId> all = catalog.IndexesOf(component.id);
  std::vector<IndexId> implicit;
  std::ranges::copy_if(all, std::back_inserter(implicit), [&](IndexId id) {
    return catalog.index(id).origin == IndexSchema::Origin::kImplicit;
  });
  std::size_t next = 0;
  for (std::uint32_t field = 0; field < component.fields.size(); ++field) {
    const bool end = component.kind == ComponentKind::kRelation && field <= kTargetField;
    const DeleteRule rule = end ? DeleteRule::kCascade : component.fields[field].on_delete;
    if (rule == DeleteRule::kKeep) continue;
    RequireSound(
        next < implicit.size() && (!end || implicit[next] == all[next]) &&
            IsImplicitIndexOf(catalog.index(implicit[next]), field, end && field == kSourceField),
        component.name, '.', component.fields[field].name, " lacks its index");
    state_.mutable_references().push_back({{component.id, field}, implicit[next++], rule});
  }
  RequireSound(next == implicit.size(), component.name, " has an index that no field needs");
}

// That the links are distinct is left to their index.
void StateBuilder::CheckLinkRows(const Component& relation) const {
  const Table& table = state_.table(relation.id);
  RequireSound(state_.side_table(relation.id).own_ids().alive_count() == table.size(), "a link of ",
               relation.name, " has no row");
  const auto sources = table.column(kFirstFieldColumn + kSourceField).cells<Entity>();
  const auto targets = table.column(kFirstFieldColumn + kTargetField).cells<Entity>();
  std::size_t keyed = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (row % kBatchRows == 0) CheckInterrupt();
    RequireSound(state_.Alive(sources[row]) && state_.Alive(targets[row]), "a link of ",
                 relation.name, " has a dead end");
    const auto keys = state_.archetype(state_.Locate(sources[row]).archetype).links();
    keyed += std::ranges::binary_search(keys, LinkKey{relation.id, targets[row]}) ? 1 : 0;
  }
  std::size_t promised = 0;
  for (const ArchetypeId id : state_.archetypes().With(relation.id)) {
    const Archetype& archetype = state_.archetype(id);
    const auto keys =
        std::ranges::equal_range(archetype.links(), relation.id, {}, &LinkKey::relation);
    promised += archetype.table().size() * keys.size();
  }
  RequireSound(
      keyed == promised && (relation.storage == StorageKind::kSparse || keyed == table.size()),
      "the links of ", relation.name, " do not match the archetypes");
}

State StateBuilder::Finish() {
  RequireSound(placed_count_ == state_.entity_count(), "a living entity has no row");
  const std::vector<const Component*> components = state_.catalog().components();
  for (const Component* component : components) ListReferences(*component);
  for (const Component* component : components) {
    if (component->kind == ComponentKind::kRelation) CheckLinkRows(*component);
  }
  for (const IndexSchema* index : state_.catalog().indexes()) RebuildIndex(state_, index->id);
  return std::move(state_);
}

}  // namespace entable::internal
