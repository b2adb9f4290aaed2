#include "engine/exec/cache/partials.h"

namespace entable::internal {

std::size_t Partials::size() const {
  std::size_t count = 0;
  for (const auto& [node, slots] : slots_) {
    for (const PartialSlot& slot : slots) count += slot.partial != nullptr ? 1 : 0;
  }
  return count;
}

std::size_t Partials::bytes() const {
  std::size_t total = 0;
  for (const auto& [node, slots] : slots_) {
    for (const PartialSlot& slot : slots) total += sizeof slot + slot.bytes;
  }
  return total;
}

void Partials::Align(std::vector<PartialSlot>& slots, std::size_t morsel, const PageIdentity& now) {
  const auto place = [](const PageIdentity& page) { return std::pair(page.table, page.page); };
  if (morsel < slots.size() && place(slots[morsel].identity) != place(now)) {
    for (std::size_t later = morsel; later < slots.size(); ++later) {
      const auto key = place(slots[later].identity);
      displaced_[key] = std::move(slots[later]);
    }
    slots.resize(morsel);
  }
  if (morsel == slots.size()) {
    const auto found = displaced_.find(place(now));
    slots.push_back(found == displaced_.end() ? PartialSlot() : std::move(found->second));
  }
  PartialSlot& slot = slots[morsel];
  if (slot.partial != nullptr && slot.identity.versions == now.versions) {
    ++counts_.hits;
  } else {
    ++counts_.misses;
    slot = {now};
  }
}

}  // namespace entable::internal
