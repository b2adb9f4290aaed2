// Hands out ids, and knows where the row of each living one is. 12 bytes a slot.
//
// Slots start at 1, and the one freed last is reused first. A slot that runs out of generations is
// retired, so a dead id stays dead. Changes take the two steps of PagedArray.
#ifndef ENTABLE_STORAGE_STATE_DIRECTORY_H_
#define ENTABLE_STORAGE_STATE_DIRECTORY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/limits.h"
#include "storage/page/paged_array.h"
#include "storage/page/table.h"
#include "storage/schema/ids.h"

namespace entable::internal {

inline constexpr ArchetypeId kNoArchetype{0xFFFF'FFFF};
inline constexpr std::uint32_t kMaxGeneration = 0x7FFF'FFFF;

struct Location {
  ArchetypeId archetype = kNoArchetype;
  std::uint32_t row = 0;

  bool alive() const { return archetype != kNoArchetype; }
};

class Directory {
 public:
  struct Slot {
    std::uint32_t generation;  // if the slot is free, that of its next id
    Location location;         // if it is free, `row` is the next free slot
  };

  // What it keeps besides the slots.
  struct Head {
    std::uint32_t first_free = 0;
    std::uint32_t alive_count = 0;
  };

  explicit Directory(int page_shift = kMaxPageShift, std::uint32_t max_generation = kMaxGeneration)
      : slots_(sizeof(Slot), page_shift), max_generation_(max_generation) {}

  std::size_t alive_count() const { return head_.alive_count; }
  // Above every slot in use.
  std::size_t slot_limit() const { return slots_.size() + 1; }
  // Changes whenever an id is made, freed or moved.
  std::uint64_t version() const { return slots_.version(); }
  const Head& head() const { return head_; }
  // Slot n is row n - 1.
  const PagedArray& slots() const { return slots_; }

  Location Locate(Entity id) const { return Locate(id, slots_.page_shift()); }
  Location Locate(Entity id, int page_shift) const {
    if (IndexOf(id) >= slots_.size()) return {};
    const Slot& slot = slots_.cells<Slot>(page_shift)[IndexOf(id)];
    return slot.generation == id.generation() ? slot.location : Location{};
  }
  // Entity{} if none lives there.
  Entity LivingIdIn(std::uint32_t slot) const {
    if (slot - 1 >= slots_.size()) return {};
    const Slot& found = slots_.cells<Slot>()[slot - 1];
    return found.location.alive() ? Entity(slot, found.generation) : Entity();
  }
  // How many ids before its turn a loop should ask for one.
  static constexpr std::size_t kFetchAhead = 24;
  void Prefetch(Entity id) const {
    if (IndexOf(id) < slots_.size()) Fetch(&slots_.cells<Slot>()[IndexOf(id)]);
  }
  // Whether each slot is alive, retired or on the free list once.
  bool IsConsistent() const;

  // Chooses the next ids. Fails past kMaxRows slots.
  void ReserveNew(std::span<Entity> ids, const WriteStamp& stamp);
  Entity NextId() const {
    if (head_.first_free == 0) return {static_cast<std::uint32_t>(slots_.size() + 1), 0};
    return {head_.first_free, slots_.cells<Slot>()[head_.first_free - 1].generation};
  }
  // Allocates ahead for `count` more ids. Fails as ReserveNew would.
  void MakeRoom(std::size_t count, const WriteStamp& stamp);
  // For Place or Free.
  void Reserve(const Table& table, Selection rows, const WriteStamp& stamp);
  void Reserve(Entity id, const WriteStamp& stamp) {
    slots_.OpenPage(IndexOf(id) >> slots_.page_shift(), stamp);
  }

  Slot& SlotOf(Entity id) { return *slots_.MutableCell<Slot>({IndexOf(id), slots_.page_shift()}); }
  // Brings the next id to life.
  void Create(Slot& slot, Entity id, Location at) noexcept {
    if (IndexOf(id) < slots_.size()) {
      ENTABLE_ASSERT(id.slot() == head_.first_free);
      head_.first_free = slot.location.row;
    } else {
      slots_.Resize(id.slot());
    }
    slot = {id.generation(), at};
    ++head_.alive_count;
  }
  // Likewise, in consecutive rows from `first`.
  void Create(std::span<const Entity> ids, Location first) noexcept;
  // Records that the ids in these rows are now there.
  void Place(ArchetypeId archetype, const Table& table, Selection rows) noexcept;
  void Free(Slot& slot, Entity id) noexcept {
    slot = {id.generation() + 1, {kNoArchetype, head_.first_free}};
    if (id.generation() < max_generation_) head_.first_free = id.slot();
    --head_.alive_count;
  }
  void Free(const Table& table, Selection rows) noexcept;

  // For the undo log, and the steps of one row.
  PagedArray& mutable_slots() { return slots_; }
  Head& mutable_head() { return head_; }

 private:
  // Slot 0 wraps to an index that is never in use.
  static std::uint32_t IndexOf(Entity id) { return id.slot() - 1; }

  PagedArray slots_;
  Head head_;
  std::uint32_t max_generation_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_DIRECTORY_H_
