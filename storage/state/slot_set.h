// Tells which living ids of one Directory were seen before, at a cost in proportion to their
// number: a hash set while they are few, then a bit for every slot.
#ifndef ENTABLE_STORAGE_STATE_SLOT_SET_H_
#define ENTABLE_STORAGE_STATE_SLOT_SET_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_set>

#include "common/memory.h"
#include "storage/state/directory.h"

namespace entable::internal {

class SlotSet {
 public:
  explicit SlotSet(const Directory& directory) : words_(directory.slot_limit() / 64 + 1) {}

  // False if it was there.
  bool Insert(Entity id) {
    if (!bits_.empty()) return SetBit(id.slot());
    if (!few_.insert(id.slot()).second) return false;
    if (few_.size() > words_ / 512) {
      bits_.assign(words_, 0);
      for (const std::uint32_t slot : few_) SetBit(slot);
    }
    return true;
  }
  bool Contains(Entity id) const {
    if (bits_.empty()) return few_.contains(id.slot());
    return (bits_[id.slot() / 64] >> id.slot() % 64 & 1) != 0;
  }

 private:
  bool SetBit(std::uint32_t slot) {
    const std::uint64_t bit = std::uint64_t{1} << slot % 64;
    const bool was_clear = (bits_[slot / 64] & bit) == 0;
    bits_[slot / 64] |= bit;
    return was_clear;
  }

  std::size_t words_;
  std::unordered_set<std::uint32_t> few_;
  Array<std::uint64_t> bits_;
};

// The living among `ids`, each once.
inline Array<Entity> DistinctLiving(const Directory& directory, std::span<const Entity> ids,
                                    SlotSet& seen) {
  Array<Entity> living;
  living.reserve(ids.size());
  for (const Entity id : ids) {
    if (directory.Locate(id).alive() && seen.Insert(id)) living.push_back(id);
  }
  return living;
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_SLOT_SET_H_
