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

  explicit Directory(int page_shift = kMaxPageShift, std::uint32_t max_generation = kMaxGeneration)
      : slots_(sizeof(Slot), page_shift), max_generation_(max_generation) {}

  std::size_t alive_count() const { return alive_count_; }
  // Above every slot in use.
  std::size_t slot_limit() const { return slots_.size() + 1; }
  // Changes whenever an id is made, freed or moved.
  std::uint64_t version() const { return slots_.version(); }
  // Slot n is row n - 1.
  const PagedArray& slots() const { return slots_; }

  Location Locate(Entity id) const {
    if (IndexOf(id) >= slots_.size()) return {};
    const Slot& slot = slots_.cells<Slot>()[IndexOf(id)];
    return slot.generation == id.generation() ? slot.location : Location{};
  }
  // How many ids before its turn a loop should ask for one.
  static constexpr std::size_t kFetchAhead = 24;
  void Prefetch(Entity id) const {
    if (IndexOf(id) < slots_.size()) Fetch(&slots_.cells<Slot>()[IndexOf(id)]);
  }
  // Whether each slot is alive, retired or on the free list once.
  bool IsConsistent() const;

  // Chooses the next ids. Fails past kMaxRows slots.
  void ReserveNew(std::span<Entity> ids);
  // Allocates ahead for `count` more ids. Fails as ReserveNew would.
  void MakeRoom(std::size_t count);
  // For Place or Free.
  void Reserve(const Table& table, Selection rows);

  // Brings those ids to life, in consecutive rows from `first`.
  void Create(std::span<const Entity> ids, Location first) noexcept;
  // Records that the ids in these rows are now there.
  void Place(ArchetypeId archetype, const Table& table, Selection rows) noexcept;
  void Free(const Table& table, Selection rows) noexcept;

  // One id at a time, where there is nothing to reserve. `version` is one that nobody has read.
  bool CanCreateOne() const {
    const std::size_t index = NextIndex();
    return index < std::min(slots_.capacity(), kMaxRows) &&
           slots_.OwnsPage(index >> slots_.page_shift());
  }
  Entity CreateOne(Location at, std::uint64_t version) noexcept {
    const PagedRow index(NextIndex(), slots_.page_shift());
    Slot& slot = slots_.Touch<Slot>(index.page, version)[index.offset];
    if (first_free_ != 0) {
      first_free_ = slot.location.row;
    } else {
      slot.generation = 0;
      slots_.SetSize(index.row + 1);
    }
    slot.location = at;
    ++alive_count_;
    return {index.row + 1, slot.generation};
  }
  bool CanMoveAll() { return slots_.OwnsAllPages(); }
  bool CanMove(Entity id) const { return slots_.OwnsPage(IndexOf(id) >> slots_.page_shift()); }
  void MoveOne(Entity id, Location to, std::uint64_t version) noexcept {
    const PagedRow index(IndexOf(id), slots_.page_shift());
    slots_.Touch<Slot>(index.page, version)[index.offset].location = to;
  }

 private:
  std::size_t NextIndex() const { return first_free_ != 0 ? first_free_ - 1 : slots_.size(); }
  // Slot 0 wraps to an index that is never in use.
  static std::uint32_t IndexOf(Entity id) { return id.slot() - 1; }

  PagedArray slots_;
  std::uint32_t first_free_ = 0;
  std::uint32_t alive_count_ = 0;
  std::uint32_t max_generation_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_DIRECTORY_H_
