// Values by text, within a budget of entries and of bytes. The least recently used go first.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_LRU_H_
#define ENTABLE_ENGINE_EXEC_CACHE_LRU_H_

#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

namespace entable::internal {

template <typename T>
class Lru {
 public:
  struct Entry {
    std::string key;
    T value;
    std::size_t bytes = 0;
    bool was_found = false;
  };

  Lru(std::size_t most_entries, std::size_t most_bytes)
      : most_entries_(most_entries), most_bytes_(most_bytes) {}

  // Most recently used first.
  const std::list<Entry>& entries() const { return entries_; }
  std::size_t bytes() const { return bytes_; }

  // Counts as a use. An entry stays where it is until it is erased, by Erase, Resize or Clear.
  Entry* Find(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    entries_.front().was_found = true;
    return &entries_.front();
  }

  // The key must be new. Follow this with Resize.
  Entry& Add(std::string_view key) {
    std::list<Entry> added;
    added.push_back({std::string(key)});
    index_.emplace(added.front().key, added.begin());
    entries_.splice(entries_.begin(), added);
    return entries_.front();
  }

  // Records the entry's size, and erases entries until the budget is kept.
  void Resize(Entry& entry, std::size_t bytes) noexcept {
    bytes_ += bytes - entry.bytes;
    entry.bytes = bytes;
    if (bytes > most_bytes_) Erase(entry);
    while (bytes_ > most_bytes_ || entries_.size() > most_entries_) Erase(entries_.back());
  }

  void Erase(Entry& entry) noexcept {
    bytes_ -= entry.bytes;
    entries_.erase(index_.extract(entry.key).mapped());
  }

  void EraseIfNeverFound(std::string_view key) noexcept {
    const auto found = index_.find(key);
    if (found != index_.end() && !found->second->was_found) Erase(*found->second);
  }

  void Clear() {
    index_.clear();
    entries_.clear();
    bytes_ = 0;
  }

 private:
  std::size_t most_entries_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> index_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_LRU_H_
