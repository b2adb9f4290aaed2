#include "storage/state/removal_log.h"

#include <algorithm>
#include <utility>

namespace entable::internal {

Array<Entity> RemovalLog::Since(std::uint64_t time) const {
  Array<Entity> ids;
  for (std::size_t i = FirstAfter(time); i < entries_.size(); ++i) {
    ids.push_back(entries_.cells<Entry>()[i].id);
  }
  std::ranges::sort(ids);
  ids.resize(std::unique(ids.begin(), ids.end()) - ids.begin());
  return ids;
}

bool RemovalLog::IsWorthTrimming(std::uint64_t time) const {
  return entries_.size() != 0 && entries_.cells<Entry>()[entries_.size() / 2].time <= time;
}

void RemovalLog::Trim(std::uint64_t time, const WriteStamp& stamp) {
  const std::size_t first = FirstAfter(time);
  RemovalLog kept(entries_.page_shift());
  kept.Reserve(entries_.size() - first, stamp);
  for (std::size_t i = first; i < entries_.size(); ++i) {
    kept.Append(entries_.cells<Entry>()[i].id, entries_.cells<Entry>()[i].time);
  }
  *this = std::move(kept);
}

std::size_t RemovalLog::FirstAfter(std::uint64_t time) const {
  std::size_t low = 0;
  for (std::size_t high = entries_.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (entries_.cells<Entry>()[middle].time <= time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace entable::internal
