// The live State, and the one path by which it changes.
//
// Every call happens wholly or not at all, on a Failure and on std::bad_alloc. Most reserve all
// that they need and then write in place. One that touches an index or a link, makes an archetype
// or changes the schema takes a checkpoint, and so copies the pages that it writes.
//
// NOT NULL and UNIQUE are enforced here, as of the end of each call, with ErrorCode::constraint;
// Failure::row is then a position in `ids`, where it is known. CHECK is the caller's job.
//
// Ids and values must not lie in the live State's own pages, unless a copy of it is held.
#ifndef ENTABLE_STORAGE_WRITE_STORE_H_
#define ENTABLE_STORAGE_WRITE_STORE_H_

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/state/state.h"
#include "storage/write/field_write.h"
#include "storage/write/row_shape.h"

namespace entable::internal {

class Store {
 public:
  // Fails unless the component's CHECKs hold for these rows. Storage itself runs no SQL.
  using VerifyChecks = std::function<void(ComponentId, std::span<const Entity>)>;

  // `verify_checks` is for the rows that ON DELETE SET NULL changes. Other writes are the caller's.
  explicit Store(
      int page_shift = kMaxPageShift, VerifyChecks verify_checks = [](auto, auto) {})
      : state_(page_shift), verify_checks_(std::move(verify_checks)) {}

  // Always the same object.
  const State& state() const { return state_; }
  const Catalog& catalog() const { return state_.catalog(); }
  // Takes a State of this Store or of any other.
  void Restore(State state) noexcept { state_ = std::move(state); }
  Counters& counters() { return state_.mutable_counters(); }

  // Entities. Components may be of either storage, in any order.

  // Creates an entity for each element of `ids`, and puts its id there. Unwritten fields are NULL.
  void Spawn(std::span<const ComponentId> components, std::span<const FieldWrite> writes,
             std::span<Entity> ids);
  // Moves each entity at most once. A write lands where the entity has the component afterwards.
  // Adding what is present and removing what is absent do nothing; no component may be in both
  // lists. A dead id fails with ErrorCode::dead_entity, a repeated one with ErrorCode::cardinality.
  void Change(std::span<const Entity> ids, std::span<const ComponentId> add,
              std::span<const ComponentId> remove, std::span<const FieldWrite> writes);
  // The same, for ids that are known to be alive and distinct.
  void ChangeLiving(std::span<const Entity> ids, std::span<const ComponentId> add,
                    std::span<const ComponentId> remove, std::span<const FieldWrite> writes);
  // Ids may repeat or be dead. Applies delete rules, and removes links at either end. RESTRICT
  // refuses only for a referrer that survives. Returns how many of `ids` it destroyed.
  std::size_t Destroy(std::span<const Entity> ids);

  // Spawn and Change for one entity, with the same results. They are several times quicker where
  // the shape is plain.
  Entity SpawnOne(const RowShape& shape, RowCells cells);
  void AddOne(Entity id, const RowShape& shape, RowCells cells);
  void SetOne(Entity id, const RowShape& shape, RowCells cells);
  void RemoveOne(Entity id, const RowShape& shape);
  // The quick part of those four, for when they have left a good route in the shape, which may be
  // one of an older catalogue. Otherwise these do nothing, and give false or no entity.
  Entity TrySpawnOne(const RowShape& shape, RowCells cells) noexcept;
  bool TryAddOne(Entity id, const RowShape& shape, RowCells cells) noexcept;
  bool TrySetOne(Entity id, const RowShape& shape, RowCells cells) noexcept;
  bool TryRemoveOne(Entity id, const RowShape& shape) noexcept;
  // Allocates ahead for spawning `count` such entities. A table that shrinks gives the room back.
  void MakeRoom(std::span<const ComponentId> components, std::size_t count);

  // Links and singletons, whose rows have ids of their own.

  // Creates a link for each element of `ids`, and puts its id there. Both ends must be alive.
  void InsertLinks(ComponentId relation, std::span<const FieldWrite> writes, std::span<Entity> ids);
  // Writes fields of distinct links, their ends too, or of a singleton's kSingletonRow.
  void ChangeRows(ComponentId table, std::span<const Entity> ids,
                  std::span<const FieldWrite> writes);
  // Ids may repeat or be gone. Returns how many links it deleted.
  std::size_t DeleteLinks(ComponentId relation, std::span<const Entity> ids);

  // Writing a page at a time. The caller enforces NOT NULL, and is as atomic as it makes itself.

  // True for a fixed-width field that is not indexed, tracked or the end of a link.
  bool AllowsDirectWrite(FieldId field) const;
  // For making ColumnWriters. If a copy of the State shared the table, earlier references to it
  // and its columns now mean that copy's.
  Table& WritableTable(ArchetypeId archetype) {
    return state_.mutable_archetypes().Mutable(archetype).mutable_table();
  }

  // Schema. A name that is taken fails with ErrorCode::duplicate_name. SQL text in the catalogue
  // that names a changed field is the caller's to rewrite.

  // Creates a component, a relation or a singleton, and chooses its id. A relation's first two
  // fields are its ENTITY ends, which become NOT NULL; give it StorageKind::kSparse unless it is to
  // make archetypes. `row` has a value of the right type, or NULL, for each field of a singleton.
  ComponentId CreateComponent(Component component, std::span<const Value> row = {});
  // Drops any of the three, with its indexes. Destroys the entities that had no other component.
  void DropComponent(ComponentId id);
  // The field is NULL in every row and so nullable, whatever it says: fill it, then SetNotNull.
  FieldId AddField(ComponentId id, Field field);
  // Fails if a row holds NULL.
  void SetNotNull(FieldId field);
  // Drops the indexes that have it as a key. Later fields move up. Refuses the ends of a link.
  void DropField(FieldId field);
  void RenameField(FieldId field, std::string name);
  void SetChecks(ComponentId id, std::vector<std::string> checks_sql);
  // Converts a component or a relation in place.
  void SetStorage(ComponentId id, StorageKind storage);
  void SetTracked(ComponentId id, bool tracked);
  // Chooses the id, and a name if it has none. A unique one fails if two rows conflict.
  IndexId CreateIndex(IndexSchema index);
  // Refuses an implicit one, with ErrorCode::dependency.
  void DropIndex(IndexId id);
  void CreateView(View view);
  void SetViewQuery(std::string_view name, std::string query_sql);
  void DropView(std::string_view name);
  void CreateBundle(Bundle bundle);
  void DropBundle(std::string_view name);
  // See Catalog::PutSystem. One that is new, or newly enabled, has seen every change so far.
  void PutSystem(System system, std::size_t position);
  void DropSystem(SystemId id);

  // Change tracking.

  // Good until the State is copied.
  SystemState& system_state(SystemId id) { return state_.mutable_system_state(id); }
  // Gives a time that only writes still to come are later than.
  std::uint64_t CatchUp() { return counters().clock++; }
  // Says that nobody will ask which entities lost the tracked component at `time` or before.
  void ForgetLosses(ComponentId id, std::uint64_t time) {
    if (state_.change_log(id).IsWorthTrimming(time)) state_.mutable_change_log(id).TrimLosses(time);
  }

 private:
  State state_;
  VerifyChecks verify_checks_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_STORE_H_
