// A copy of up to three fields of one component, side by side in order of slot, with the generation
// that proves an id alive. Following a reference then misses the cache once, where the directory
// and the columns would miss once each. Making one costs a pass over the slots, so it is for when a
// statement follows about as many references.
#ifndef ENTABLE_STORAGE_STATE_PACKED_ROWS_H_
#define ENTABLE_STORAGE_STATE_PACKED_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "storage/state/state.h"

namespace entable::internal {

class PackedRows {
 public:
  static constexpr std::size_t kMostFields = 3;
  using Cells = std::array<void*, kMostFields>;

  // What a copy of these fields would take. 0 unless all are 4 bytes wide, or all 8, and hold no
  // NULL.
  static std::size_t BytesFor(const State& state, ComponentId component,
                              std::span<const std::uint32_t> positions);
  // The State must stay as it is until every page is packed.
  PackedRows(const State& state, ComponentId component, std::span<const std::uint32_t> positions);

  // Each page must be packed once before Gather. Threads may pack different ones at once.
  std::size_t page_count() const { return pages_.size(); }
  void Pack(std::size_t page) noexcept;

  // Gives each id's fields, and flags those that are dead or lack the component. True if any does.
  bool Gather(std::span<const Entity> ids, const Cells& cells, Bool* missing) const;

 private:
  struct SourcePage {
    const Entity* ids;
    std::size_t rows;
    std::array<const void*, kMostFields> cells;
  };

  std::size_t cell_bytes_;
  std::size_t field_count_;
  std::size_t slot_limit_;
  Array<SourcePage> pages_;
  Array<std::byte> records_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_PACKED_ROWS_H_
