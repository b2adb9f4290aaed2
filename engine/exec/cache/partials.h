// What filters and aggregates made of each page the last time that a statement ran with the same
// parameters, so that one changed row costs one page. They are part of a result cache entry.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_PARTIALS_H_
#define ENTABLE_ENGINE_EXEC_CACHE_PARTIALS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace entable::internal {

struct Plan;

struct PageIdentity {
  std::uint64_t table = 0;
  std::size_t page = 0;
  // The serial of its archetype, then the versions of its ids and of each column that is read.
  absl::InlinedVector<std::uint64_t, 6> versions;
};

class Partial {
 public:
  virtual ~Partial() = default;
};

// One for each morsel of an operator's input. Threads may use different slots at once.
struct PartialSlot {
  PageIdentity identity;
  std::unique_ptr<Partial> partial;  // may be null
  std::size_t bytes = 0;
};

class Partials {
 public:
  struct Counts {
    std::size_t hits = 0;
    std::size_t misses = 0;
  };

  // The slots of `node` for the pages that it reads now. A slot keeps its partial only if its page
  // is unchanged. Returns an empty span if `identify` refuses a morsel.
  template <typename Identify>
  std::span<PartialSlot> Refresh(const Plan& node, std::size_t morsels, Identify identify) {
    std::vector<PartialSlot>& slots = slots_[&node];
    PageIdentity now;
    for (std::size_t morsel = 0; morsel < morsels; ++morsel) {
      now.versions.clear();
      if (!identify(morsel, now)) {
        slots.clear();
        return {};
      }
      Align(slots, morsel, now);
    }
    slots.resize(morsels);
    displaced_.clear();
    return slots;
  }

  std::size_t size() const;
  std::size_t bytes() const;
  // Since the last call.
  Counts TakeCounts() { return std::exchange(counts_, {}); }

 private:
  void Align(std::vector<PartialSlot>& slots, std::size_t morsel, const PageIdentity& now);

  std::map<const Plan*, std::vector<PartialSlot>> slots_;
  // While refreshing: the slots whose pages have another morsel number now, by table and page.
  std::map<std::pair<std::uint64_t, std::size_t>, PartialSlot> displaced_;
  Counts counts_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_PARTIALS_H_
