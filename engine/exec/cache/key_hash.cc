#include "engine/exec/cache/key_hash.h"

#include <algorithm>
#include <array>
#include <bit>

#include "common/memory_account.h"

namespace entable::internal {

void KeyHash::Put(std::uint64_t hash, std::uint32_t slot) {
  const std::span bucket(&cells_[FirstCellOf(hash)], kBucketCells);
  // Cells are taken in order, so a known tag comes before any free one.
  auto cell = std::ranges::find_if(
      bucket, [&](const Cell& each) { return each.tag == TagOf(hash) || each.tag == 0; });
  if (cell == bucket.end()) cell = bucket.begin() + (hash >> 33) % kBucketCells;
  if (cell->tag == 0) ++filled_;
  *cell = {TagOf(hash), slot};
}

void KeyHash::Learn(const Index& index, EntryView entry, std::uint32_t slot) {
  if (2 * cells_.size() < 3 * index.size()) {
    const std::size_t wanted = std::bit_ceil(std::max(2 * index.size(), kBucketCells));
    if (++misses_ < 16 + index.size() / 128 || !IsAffordable(wanted * sizeof(Cell))) return;
    *this = {};
    cells_.assign(wanted, {});
  }
  const EntryLayout& layout = index.layout();
  if (filled_ + index.size() / 32 < index.size()) {
    const IndexNode& leaf = index.LeafOf(entry);
    std::array<std::uint64_t, Index::kMostNodeEntries> hashes;
    for (std::size_t i = 0; i < leaf.size(); ++i) {
      Fetch(BucketOf(hashes[i] = layout.HashKeys(leaf[i])).data());
    }
    for (std::size_t i = 0; i < leaf.size(); ++i) Put(hashes[i], layout.SlotOf(leaf[i]));
  }
  Put(layout.HashKeys(entry), slot);
}

}  // namespace entable::internal
