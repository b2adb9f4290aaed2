// Takes a State apart into plain descriptions, and puts one together from them.
//
// The builder trusts nothing that it is given: what would break an invariant of storage fails with
// ErrorCode::bad_file, or as Store would fail. It is of no use after it has thrown. It takes time
// linear in the parts, but for sorting each index.
#ifndef ENTABLE_STORAGE_WRITE_STATE_BUILDER_H_
#define ENTABLE_STORAGE_WRITE_STATE_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/strings.h"
#include "storage/state/state.h"

namespace entable::internal {

inline constexpr std::uint32_t kRetiredGeneration = kMaxGeneration + 1;

// All that decides which ids are alive, and which come next.
struct IdPool {
  // From slot 1: that of the living id, or of the next one if the slot is free, or
  // kRetiredGeneration.
  Array<std::uint32_t> generations;
  // In the order in which they will be reused.
  Array<std::uint32_t> free_slots;
};

IdPool EntityIdsOf(const State& state);
IdPool LinkIdsOf(const State& state, ComponentId relation);

template <typename... Pieces>
void RequireSound(bool holds, const Pieces&... fault) {
  if (!holds) [[unlikely]] {
    Fail(ErrorCode::bad_file, Concat(fault...));
  }
}

// Calls come in the order in which they are declared. Components and archetypes are numbered from
// 0 as they are added.
class StateBuilder {
 public:
  explicit StateBuilder(int page_shift) : state_(page_shift) {}
  // Goes on from a whole State. It then takes counters, archetypes without rows and edges, and
  // after ForgetSql what holds SQL; and ends with Take.
  explicit StateBuilder(State whole);

  const State& state() const { return state_; }

  // Drops the views, bundles, functions and systems.
  void ForgetSql();
  // Passes over a system that it lacks.
  void SetProgress(std::string_view system, const SystemState& progress);
  // Drops all the edges too.
  void DropArchetypes(std::span<const std::uint32_t> numbers);

  void SetCounters(const Counters& counters);
  void AddType(UserType type);
  void AddComponent(Component component);
  // Implicit ones too.
  void AddIndex(IndexSchema index);
  void AddView(View view);
  void AddBundle(Bundle bundle);
  void AddFunction(Function function);
  void AddSystem(System system, const SystemState& system_state);

  void SetEntityIds(IdPool pool);
  // The first must be the empty one.
  ArchetypeId AddArchetype(std::span<const ComponentId> components, std::span<const LinkKey> links);
  // A table takes all its rows, and then all the cells of each column, in any number of calls.
  void AddRows(ArchetypeId archetype, std::span<const std::uint32_t> slots);
  void SetCells(ArchetypeId archetype, FieldId field, Selection rows, const Vector& values);
  // False if it was there.
  bool AddEdge(ArchetypeId from, ArchetypeId to);

  // A relation's rows must follow its ids at once. A singleton has its row already.
  void SetLinkIds(ComponentId relation, IdPool pool);
  void AddRows(ComponentId side_table, std::span<const std::uint32_t> slots);
  void SetCells(FieldId field, Selection rows, const Vector& values);

  // Those of an entity that lacks the component are left out.
  void SetStamps(ComponentId tracked, Entity id, std::uint64_t added, std::uint64_t changed);
  void AddRemoval(ComponentId tracked, Entity id, std::uint64_t time);

  State Finish();
  State Take();

 private:
  const Component& RequireComponent(ComponentId id) const;
  void Fill(PagedArray& column, FieldId field, Selection rows, const Vector& values);
  // Gives them their ids, and no change stamps. Returns the rows.
  Selection AppendRows(Table& table, std::span<const ComponentId> components);
  void ListReferences(const Component& component);
  void CheckLinkRows(const Component& relation) const;

  State state_;
  std::size_t system_count_ = 0;
  std::uint32_t archetype_count_ = 0;
  Array<std::uint32_t> entity_generations_;
  Array<std::uint32_t> link_generations_;
  std::vector<bool> placed_;  // by slot
  std::size_t placed_count_ = 0;
  Array<Entity> ids_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_STATE_BUILDER_H_
