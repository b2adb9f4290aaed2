// Numbers the distinct keys that it is shown, in order of first appearance: the hash table under
// grouping, joins, set operations and IN. NULL equals NULL here. Without key columns there is one
// key.
//
// A batch is hashed, probed and verified a column at a time. Slots compare whole 64-bit hashes, and
// a key whose hash belongs to another key is hashed again.
#ifndef ENTABLE_ENGINE_EXEC_GROUP_TABLE_H_
#define ENTABLE_ENGINE_EXEC_GROUP_TABLE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "common/memory.h"
#include "common/vector.h"

namespace entable::internal {

struct Execution;

class GroupTable {
 public:
  // The numbers that a lookup gave, and its scratch memory. Threads may Find at once, each with
  // its own.
  class Lookup {
    friend GroupTable;

    Array<std::uint32_t> groups_;
    Array<std::uint64_t> hashes_;
    Array<std::uint32_t> rows_;
    Array<Entity> run_heads_;
    Array<Bool> begins_run_;
    Array<std::uint32_t> run_of_row_;
    // Whether most of the last batch was not found.
    bool mostly_misses_ = false;
  };

  explicit GroupTable(std::span<const Type> key_types) : keys_(key_types) {}

  std::size_t size() const { return keys_.size; }
  // One row a group.
  const Rows& keys() const { return keys_; }
  std::size_t bytes() const {
    return keys_.bytes() + slots_.bytes() + small_.bytes() + filter_.bytes();
  }

  void Clear();
  // Each row's group, valid until `lookup` is used again.
  std::span<std::uint32_t> FindOrAdd(const Batch& keys, Lookup& lookup);
  // Fills an empty table from all of its keys at once, on several threads. It then has a group for
  // each row, of which Find and `groups` give the first with that key. False, with the table empty,
  // in the rare case that two keys have one hash.
  bool AddAllOnThreads(Rows keys, const Execution& execution, Array<std::uint32_t>& groups);
  // Makes Find quicker for keys that are not there, until the next one is added. That takes a pass
  // over the table, which waits until most of a batch has not been found.
  void Seal();
  // kNoRow for a key that is not there.
  std::span<std::uint32_t> Find(const Batch& keys, Lookup& lookup) const;

 private:
#pragma pack(push, 4)
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t group = kNoRow;
  };
#pragma pack(pop)
  enum class Filling : std::uint8_t { kNotBegun, kBegun, kDone };

  template <typename T>
  bool FindOrAddSmall(const Batch& keys, Lookup& lookup);
  std::span<std::uint32_t> FindOrAddRuns(std::span<const Entity> ids, Lookup& lookup);
  std::span<std::uint32_t> FindOrAddHashed(const Batch& keys, Lookup& lookup);
  std::size_t SlotOf(std::uint64_t hash) const;
  // The group with this hash, or else `next`, which it then has.
  std::uint32_t Claim(std::uint64_t hash, std::size_t next);
  // Claims for the rows whose slots lie in [begin, end), and lists those that would run past it.
  void FillSlots(std::size_t begin, std::size_t end, std::span<const std::uint64_t> hashes,
                 std::span<std::uint32_t> groups, Array<std::uint32_t>& left_over);
  void Grow();
  // False if there is none, or another thread is at it.
  bool FillFilter() const;
  void FindThroughFilter(Lookup& lookup) const;
  void Prefetch(const Lookup& lookup) const;
  // Lists in lookup.rows_ those whose key is not their group's.
  void ListMismatches(const Batch& keys, Lookup& lookup) const;
  bool Matches(const Batch& keys, std::size_t row, std::uint32_t group) const;

  Rows keys_;
  Array<Slot> slots_;
  // Empty unless it is sealed. Once filled, each hash has set one bit of the byte for its first
  // slot.
  mutable Array<std::uint8_t> filter_;
  // Made by the first Seal, and held apart so that the table can be moved.
  std::unique_ptr<std::atomic<Filling>> filling_;
  // For one integer key: the group of each small value seen, which spares hashing it again.
  Array<std::uint32_t> small_;
};

// A mask of the rows that made a new group, given what FindOrAdd returned and the table's size
// before and after it.
const Bool* MarkFirstAppearances(std::span<const std::uint32_t> groups, std::size_t before,
                                 std::size_t after, Array<Bool>& mask);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_GROUP_TABLE_H_
