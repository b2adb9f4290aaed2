// An adaptive hash index over a unique B+-tree: from the hash of a key to the slot that had it.
//
// Its answers are guesses, which the caller checks against the row. So no write, rollback or load
// keeps it up, and it is no part of the world. It is made once lookups have cost about what it
// does, and takes 16 to 32 bytes a key. From each lookup that it could not answer it learns that
// key, and the next thousand of the tree until it has been through all of it.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_KEY_HASH_H_
#define ENTABLE_ENGINE_EXEC_CACHE_KEY_HASH_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "storage/state/state.h"

namespace entable::internal {

class KeyHash {
 public:
  // 0 if it has none.
  std::uint32_t Guess(std::uint64_t hash) const {
    if (cells_.empty()) return 0;
    std::uint32_t slot = 0;
    for (const Cell& cell : BucketOf(hash)) slot |= cell.tag == TagOf(hash) ? cell.slot : 0;
    return slot;
  }
  // After the tree has found the keys of `entry` in `slot`.
  void Learn(const Index& index, EntryView entry, std::uint32_t slot);

 private:
  struct Cell {
    std::uint32_t tag;  // distinct within a bucket; 0 if the cell is free
    std::uint32_t slot;
  };
  static constexpr std::size_t kBucketCells = kBlockAlignment / sizeof(Cell);

  static std::uint32_t TagOf(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash >> 32) | 1;
  }
  std::size_t FirstCellOf(std::uint64_t hash) const {
    return hash * kBucketCells & (cells_.size() - 1);
  }
  std::span<const Cell, kBucketCells> BucketOf(std::uint64_t hash) const {
    return std::span<const Cell, kBucketCells>(&cells_[FirstCellOf(hash)], kBucketCells);
  }
  void Put(std::uint64_t hash, std::uint32_t slot);
  void Sweep(const Index& index);

  Array<Cell> cells_;
  // The entry that the sweep has come to. It has no words once that is over.
  Array<std::uint64_t> last_words_;
  StoredTexts last_texts_;
  std::size_t misses_ = 0;  // while it has been too small
};

// Those of one world.
class KeyHashes {
 public:
  KeyHash& Of(const Catalog& catalog, IndexId index) {
    if (catalog_version_ != catalog.version()) Clear();
    catalog_version_ = catalog.version();
    return by_index_[index];
  }
  void Clear() { by_index_.clear(); }
  bool empty() const { return by_index_.empty(); }

 private:
  std::uint64_t catalog_version_ = 0;
  std::map<IndexId, KeyHash> by_index_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_KEY_HASH_H_
