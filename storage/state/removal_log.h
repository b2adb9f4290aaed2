// Which entities lost one tracked component, and when, by Counters::clock. 16 bytes a removal.
// Changes take the two steps of PagedArray.
#ifndef ENTABLE_STORAGE_STATE_REMOVAL_LOG_H_
#define ENTABLE_STORAGE_STATE_REMOVAL_LOG_H_

#include <cstddef>
#include <cstdint>

#include "common/memory.h"
#include "entable/value.h"
#include "storage/page/paged_array.h"

namespace entable::internal {

class RemovalLog {
 public:
  struct Entry {
    Entity id;
    std::uint64_t time = 0;
  };

  explicit RemovalLog(int page_shift = kMaxPageShift) : entries_(sizeof(Entry), page_shift) {}

  // Oldest first.
  const PagedArray& entries() const { return entries_; }
  PagedArray& mutable_entries() { return entries_; }
  // In order, each once.
  Array<Entity> Since(std::uint64_t time) const;

  void Reserve(std::size_t count, const WriteStamp& stamp) {
    entries_.Reserve(Selection::Run(entries_.size(), count), stamp);
  }
  bool HasRoom(std::uint64_t open_version) const {
    return entries_.size() < entries_.capacity() &&
           entries_.PageVersion(entries_.size() >> entries_.page_shift()) == open_version;
  }
  void Append(Entity id, std::uint64_t time) noexcept {
    *entries_.MutableCell<Entry>({entries_.size(), entries_.page_shift()}) = {id, time};
    entries_.Resize(entries_.size() + 1);
  }

  // Whether at least half of them are no later than `time`, so that dropping those pays.
  bool IsWorthTrimming(std::uint64_t time) const;
  void Trim(std::uint64_t time, const WriteStamp& stamp);

 private:
  std::size_t FirstAfter(std::uint64_t time) const;

  PagedArray entries_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_REMOVAL_LOG_H_
