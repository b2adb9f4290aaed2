// One change to the rows of a batch of distinct ids, indexes aside. The Plan calls check and
// reserve, and change nothing that can be seen; Apply cannot fail. The State must not be copied in
// between, and each table may be planned for once.
#ifndef ENTABLE_STORAGE_WRITE_EDIT_H_
#define ENTABLE_STORAGE_WRITE_EDIT_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "storage/state/state.h"
#include "storage/write/pending_writes.h"

namespace entable::internal {

// The ids of a batch that are in one archetype: ids[positions[i]] is in rows[i].
struct ArchetypeGroup {
  ArchetypeId from{};
  ArchetypeId to{};  // kNoArchetype destroys them
  RowList rows;
  RowList positions;
};
using ArchetypeGroups = absl::InlinedVector<ArchetypeGroup, 1>;

// In order of first appearance, and going nowhere. The ids must be alive.
ArchetypeGroups GroupByArchetype(const State& state, std::span<const Entity> ids);

class Edit {
 public:
  Edit(State& state, std::span<const Entity> ids, std::span<const FieldWrite> writes)
      : state_(&state), ids_(ids), writes_(state.catalog(), ids, writes) {}

  // The ids are those that the directory reserved.
  void PlanSpawn(ArchetypeId archetype);
  // No archetype may both lose and gain rows. `groups` must last until Apply.
  void PlanMoves(const ArchetypeGroups& groups);
  // Writes the ids' rows in a side table, adding those that are missing if `add`.
  void PlanSideWrite(ComponentId component, bool add);
  // `ids` are some of the edit's: at least those that have the component.
  void PlanSideRemoval(ComponentId component, std::span<const Entity> ids);
  void Apply() noexcept;

 private:
  struct Move {
    const ArchetypeGroup* group;
    Archetype* source;
    Archetype* target;  // null: destroyed
    Selection new_rows;
    std::optional<Removal> removal;  // none: the source hands over its columns
  };
  struct SideAppend {
    SideTable* side;
    Selection positions;
  };
  struct SideRemoval {
    SideTable* side;
    Removal removal;
  };

  void PlanInPlace(const ArchetypeGroup& group);
  void PlanMove(const ArchetypeGroup& group, std::size_t arrived, bool arrives_alone);
  void PlanArrival(const Move& move);
  void FinishMove(const Move& move) noexcept;
  void FinishSpawn() noexcept;
  Selection Keep(RowList list) { return lists_.emplace_back(std::move(list)).view(); }

  State* state_;
  std::span<const Entity> ids_;
  PendingWrites writes_;
  Table* spawn_table_ = nullptr;
  ArchetypeId spawn_archetype_{};
  absl::InlinedVector<Move, 1> moves_;
  absl::InlinedVector<SideAppend, 2> side_appends_;
  absl::InlinedVector<SideRemoval, 1> side_removals_;
  absl::InlinedVector<RowList, 4> lists_;
};

// Whole edits of a relation or a singleton, whose rows have ids of their own.
void AppendOwnRows(State& state, ComponentId table, std::span<const FieldWrite> writes,
                   std::span<Entity> ids);
void RemoveOwnRows(State& state, ComponentId table, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_EDIT_H_
