#include "engine/exec/cache/key_hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "common/memory_account.h"

namespace entable::internal {

void KeyHash::Put(std::uint64_t hash, std::uint32_t slot) {
  const std::span bucket(&cells_[FirstCellOf(hash)], kBucketCells);
  // Cells are taken in order, so a known tag comes before any free one. This counts, since a search
  // would end where the CPU cannot guess.
  std::size_t at = 0;
  bool goes_on = true;
  for (const Cell& cell : bucket) {
    goes_on &= cell.tag != TagOf(hash) && cell.tag != 0;
    at += static_cast<std::size_t>(goes_on);
  }
  bucket[at < kBucketCells ? at : (hash >> 33) % kBucketCells] = {TagOf(hash), slot};
}

void KeyHash::Sweep(const Index& index) {
  constexpr std::size_t kEntriesAtOnce = 1024;
  constexpr std::size_t kFetchAhead = 16;
  const EntryLayout& layout = index.layout();
  std::array<std::pair<std::uint64_t, std::uint32_t>, kEntriesAtOnce> found;
  std::size_t count = 0;
  EntryView last;
  index.ScanAbove({last_words_.data(), last_texts_.data()}, [&](EntryView entry) {
    found[count++] = {layout.HashKeys(entry), layout.SlotOf(entry)};
    last = entry;
    return count < found.size();
  });
  for (std::size_t i = 0; i < count; ++i) {
    Fetch(BucketOf(found[std::min(i + kFetchAhead, count - 1)].first).data());
    Put(found[i].first, found[i].second);
  }
  last_words_.clear();
  last_texts_.Truncate(0);
  if (count < found.size()) return;
  last_texts_.Append({last.texts, layout.text_count()});
  last_words_.append({last.words, layout.width()});
}

void KeyHash::Learn(const Index& index, EntryView entry, std::uint32_t slot) {
  if (2 * cells_.size() < 3 * index.size()) {
    const std::size_t wanted = std::bit_ceil(std::max(2 * index.size(), kBucketCells));
    if (++misses_ < 16 + index.size() / 128 || !IsAffordable(wanted * sizeof(Cell))) return;
    *this = {};
    cells_.assign(wanted, {});
    last_texts_.AppendEmpty(index.layout().text_count());
    last_words_.assign(index.layout().width(), 0);
  }
  if (!last_words_.empty()) Sweep(index);
  Put(index.layout().HashKeys(entry), slot);
}

}  // namespace entable::internal
