// A few values by name, of which the least recently used makes way. Any thread may call.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_RECENT_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_RECENT_H_

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace entable::explorer {

template <typename T>
class Recent {
 public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  // nullptr forgets the name.
  void Put(const std::string& name, std::shared_ptr<T> value) {
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([&](const Entry& entry) { return entry.first == name; });
    if (value != nullptr) entries_.emplace_front(name, std::move(value));
    if (entries_.size() > capacity_) entries_.pop_back();
  }

  std::shared_ptr<T> Find(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, name, &Entry::first);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

 private:
  using Entry = std::pair<std::string, std::shared_ptr<T>>;

  const std::size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_RECENT_H_
