// A whole world as a value: schema, entities, tables, indexes and the engine's counters.
//
// A copy costs a few atomic increments and never changes afterwards, which is all there is to
// checkpoints, transactions, snapshots and forks. Any number of threads may read one State, or use
// copies of it. Everything that decides later ids and row order is inside.
//
// References, Vectors and Locations that come from a State are good until that State is written.
#ifndef ENTABLE_STORAGE_STATE_STATE_H_
#define ENTABLE_STORAGE_STATE_STATE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/vector.h"
#include "storage/index/index.h"
#include "storage/page/layout_epoch.h"
#include "storage/schema/catalog.h"
#include "storage/state/archetype.h"
#include "storage/state/directory.h"
#include "storage/state/removal_log.h"
#include "storage/state/side_table.h"

namespace entable::internal {

// Storage only carries these.
struct Counters {
  friend bool operator==(const Counters&, const Counters&) = default;

  std::int64_t tick = 0;
  std::uint64_t seed = 0;
  // How many statements have drawn random numbers: those that write, and those that only read.
  std::uint64_t draws = 0;
  std::uint64_t read_draws = 0;
  // The time that change stamps give to a write. It moves on whenever a reader has caught up.
  std::uint64_t clock = 1;
  // What is later than this happened since the last tick began.
  std::uint64_t tick_began = 0;
  // How many archetypes were made or emptied, and links of theirs removed, since the last look for
  // some to collect.
  std::uint64_t archetype_churn = 0;
};

// What changes each time that a system has its turn.
struct SystemState {
  // It has seen the changes up to this time.
  std::uint64_t seen = 0;
  // How many turns it has had while the count of ticks was `tick`.
  std::int64_t tick = 0;
  std::uint64_t turns = 0;
};

// Where a batch of ids keep one component. Reuse one, and it stops allocating.
class Locations {
 public:
  std::size_t size() const { return rows_.size(); }
  // False if the id is dead or lacks the component.
  bool found(std::size_t i) const { return rows_[i] != kNoRow; }
  bool all_found() const { return all_found_; }

  // Replaces the contents of `out`, which has the field's type, with the column at `position` of
  // the component: NULL where not found. Long texts are borrowed from the State.
  Vector Gather(std::uint32_t position, ColumnBuffer& out) const;

 private:
  friend class State;

  Array<std::uint32_t> rows_;
  // The component's first column: for all the ids, or else for each.
  const PagedArray* shared_columns_ = nullptr;
  Array<const PagedArray*> columns_;
  bool all_found_ = true;

  Array<ArchetypeId> archetypes_;
  Array<const PagedArray*> by_archetype_;
};

// A field whose row must hear when the entity that it names is destroyed. Both ends of a link are
// such fields, with DeleteRule::kCascade.
struct Reference {
  FieldId field;
  IndexId index{};
  DeleteRule rule = DeleteRule::kKeep;
};

// Where an id keeps a component.
struct FoundRow {
  explicit operator bool() const { return row != kNoRow; }

  // Those of the component; for a tag, past the table's end.
  const PagedArray* columns = nullptr;
  std::uint32_t row = kNoRow;
  // kNoArchetype in a side table.
  ArchetypeId archetype = kNoArchetype;
};

class State {
 public:
  explicit State(int page_shift = kMaxPageShift);

  int page_shift() const { return page_shift_; }
  const Catalog& catalog() const { return *catalog_; }
  const LayoutEpoch& layout() const { return layout_; }
  const Counters& counters() const { return counters_; }
  const Directory& directory() const { return directory_; }
  std::size_t entity_count() const { return directory_.alive_count(); }
  const ArchetypeGraph& archetypes() const { return *archetypes_; }
  const Archetype& archetype(ArchetypeId id) const { return (*archetypes_)[id]; }
  const Index& index(IndexId id) const { return indexes_[ToIndex(id)]; }
  // In order of id.
  std::span<const ComponentId> sparse_components() const { return *sparse_components_; }
  std::span<const Reference> references() const { return *references_; }

  std::span<const ComponentId> tracked_components() const { return *tracked_components_; }
  const RemovalLog& removal_log(ComponentId id) const { return *removal_logs_[ToIndex(id)]; }
  const SystemState& system_state(SystemId id) const { return system_states_[ToIndex(id)]; }

  // True for a sparse component, a relation of either storage, and a singleton.
  bool HasSideTable(ComponentId id) const { return side_tables_.Holds(ToIndex(id)); }
  const SideTable& side_table(ComponentId id) const { return *side_tables_[ToIndex(id)]; }
  const Table& table(ComponentId id) const { return side_table(id).table(); }
  // kNoRow if there is none.
  std::uint32_t RowOf(ComponentId component, Entity id) const {
    return side_table(component).RowOf(id);
  }

  // These take any component, relation or singleton, and visit each archetype that has it.
  std::size_t RowCount(ComponentId component) const;
  // Calls visit(table, the component's first column in it).
  template <typename Visit>
  void ForEachTableWith(ComponentId component, const Visit& visit) const {
    if (HasSideTable(component)) return visit(table(component), kFirstFieldColumn);
    for (const ArchetypeId id : archetypes().With(component)) {
      visit(archetype(id).table(), archetype(id).FirstColumn(component));
    }
  }
  Array<Entity> IdsWith(ComponentId component) const;

  Location Locate(Entity entity) const { return directory_.Locate(entity); }
  bool Alive(Entity entity) const { return Locate(entity).alive(); }
  FoundRow FindRow(Entity id, ComponentId component) const;
  bool Has(Entity id, ComponentId component) const { return FindRow(id, component).row != kNoRow; }
  // Whether a living entity has a component besides this one. Links do not count.
  bool HasOtherThan(Entity entity, ComponentId component) const;
  // Where the ids of its rows come from.
  const Directory& DirectoryOf(ComponentId component) const {
    const bool own = HasSideTable(component) && side_table(component).has_own_ids();
    return own ? side_table(component).own_ids() : directory_;
  }
  // Appends the ids of the rows in a range of an index, in key order.
  // Gives false, having appended `most`, if there are more.
  bool Lookup(IndexId id, const KeyRange& range, Array<Entity>& ids,
              std::size_t most = kMaxRows) const;
  // Whether that would find any.
  bool Contains(IndexId id, const KeyRange& range) const;
  // Whether destroying it would set off a delete rule, or take a link with it.
  bool IsReferredTo(Entity entity) const;
  // Whether there is a link from `source`: to anyone, or to `target`.
  bool HasLink(ComponentId relation, Entity source) const;
  bool HasLink(ComponentId relation, Entity source, Entity target) const {
    return FindLink(relation, source, target) != Entity();
  }
  // Entity{} if there is none.
  Entity FindLink(ComponentId relation, Entity source, Entity target) const;
  // For a link that is about to be found and then written.
  void PrefetchLinksTo(ComponentId relation, Entity target) const;
  // The unique index on (source, target), and the one on target.
  IndexId SourceIndex(ComponentId relation) const { return catalog().IndexesOf(relation)[0]; }
  IndexId TargetIndex(ComponentId relation) const { return catalog().IndexesOf(relation)[1]; }

  // For batches of any length, with a flag in `out` for each id. The caller sees to NULL ids, whose
  // cells may hold anything.
  void Alive(std::span<const Entity> ids, Bool* out) const;
  void Has(std::span<const Entity> ids, ComponentId component, Bool* out) const;
  void HasLink(ComponentId relation, std::span<const Entity> sources, Bool* out) const;
  void HasLink(ComponentId relation, std::span<const Entity> sources, Entity target,
               Bool* out) const;

  // For a component of either storage, or the rows of a relation or a singleton. An id that
  // `id_nulls` flags is not found.
  void Locate(std::span<const Entity> ids, ComponentId component, Locations& out,
              const Bool* id_nulls = nullptr) const;
  // One field of one row, for messages and other slow paths.
  Value ValueOf(Entity id, FieldId field) const;

  // The rest is for storage/write/, which keeps the parts in step.

  WriteStamp BeginWrite() { return {layout_.open_version(), counters_.clock, &layout_}; }
  // These advance the layout epoch only if they had to copy what they give.
  Archetype& mutable_archetype(ArchetypeId id);
  SideTable& mutable_side_table(ComponentId id);
  RemovalLog& mutable_removal_log(ComponentId id) {
    return removal_logs_.Mutable(ToIndex(id)).Mutable();
  }
  Directory& mutable_directory() { return directory_; }
  Index& mutable_index(IndexId id) { return indexes_.Mutable(ToIndex(id)); }
  Counters& mutable_counters() { return counters_; }
  SystemState& mutable_system_state(SystemId id) { return system_states_.Mutable(ToIndex(id)); }
  std::vector<Reference>& mutable_references() { return references_.Mutable(); }
  void DropIndex(IndexId id) { indexes_.Erase(ToIndex(id)); }
  // These always advance it.
  Catalog& mutable_catalog();
  ArchetypeGraph& mutable_archetypes();
  void SetArchetypes(Cow<ArchetypeGraph> graph) noexcept;
  // Give the component an empty side table or removal log, or none, as the catalogue now says.
  void ResetSideTable(ComponentId id);
  void ResetRemovalLog(ComponentId id);

 private:
  void LocateInArchetypes(std::span<const Entity> ids, ComponentId component, Locations& out) const;
  void Scan(IndexId id, KeyRange range, Index::SlotVisitor visit) const;

  int page_shift_;
  LayoutEpoch layout_;
  Counters counters_;
  Cow<Catalog> catalog_;
  Directory directory_;
  Cow<ArchetypeGraph> archetypes_;
  CowVector<Cow<SideTable>> side_tables_;  // by ComponentId
  CowVector<Index> indexes_;               // by IndexId
  Cow<std::vector<ComponentId>> sparse_components_;
  Cow<std::vector<Reference>> references_;
  Cow<std::vector<ComponentId>> tracked_components_;
  CowVector<Cow<RemovalLog>> removal_logs_;  // by ComponentId
  CowVector<SystemState> system_states_;     // by SystemId
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_STATE_H_
