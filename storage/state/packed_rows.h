// A copy of some fields of one component, side by side in order of slot, with the generation that
// proves an id alive. Following a reference then misses the cache once, where the directory and the
// columns would miss once each. Making one costs a pass over the slots, so it is for when a
// statement follows about as many references.
//
//   | 16-byte cells | 8-byte cells | generation + 1, or 0 | 4-byte cells | BOOLs and NULL flags |
#ifndef ENTABLE_STORAGE_STATE_PACKED_ROWS_H_
#define ENTABLE_STORAGE_STATE_PACKED_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "storage/state/state.h"

namespace entable::internal {

class PackedRows {
 public:
  // Where Gather puts a field. `nulls` is written only if the field may_have_nulls.
  struct Output {
    void* cells;
    Bool* nulls;
  };

  // Works out the layout. The State must stay as it is while this is used.
  PackedRows(const State& state, ComponentId component, std::span<const std::uint32_t> positions);
  std::size_t bytes() const { return slot_limit_ * record_bytes_; }
  bool may_have_nulls(std::size_t field) const { return nullable_[field]; }
  void Allocate();

  // Each page must be packed once before Gather. Threads may pack different ones at once.
  std::size_t page_count() const { return pages_.size(); }
  void Pack(std::size_t page) noexcept;

  // Gives each id's fields, and flags those that are dead or lack the component. True if any does.
  // Long texts are borrowed from the State.
  bool Gather(std::span<const Entity> ids, std::span<const Output> fields, Bool* missing) const;

 private:
  // A field's cells, or its NULL flags.
  struct Member {
    std::uint32_t field;
    std::uint32_t position;
    std::uint32_t bytes;
    std::uint32_t offset;
    bool is_flag;
  };
  // Members of one width that lie side by side, and so are copied by one loop.
  struct Group {
    std::uint32_t first;
    std::uint32_t count;
  };
  struct SourcePage {
    const Table* table;
    std::uint32_t first_column;
    std::uint32_t page;
  };

  // Calls visit(role, width, count, members) for each group, with the first three as constants.
  template <typename Visit>
  void ForEachGroup(const Visit& visit) const;

  absl::InlinedVector<Member, 8> members_;  // widest first
  absl::InlinedVector<Group, 4> groups_;
  absl::InlinedVector<bool, 8> nullable_;
  std::size_t generation_offset_ = 0;
  std::size_t record_bytes_ = 0;
  std::size_t slot_limit_;
  std::size_t rows_ = 0;
  Array<SourcePage> pages_;
  Array<std::byte> records_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_PACKED_ROWS_H_
