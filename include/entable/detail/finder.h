// Finds the cells of one entity without a call into the library, so that the cache misses of a
// loop over World::get overlap. Not for users.
//
// The library teaches a Finder the tables that it has met, and checks the layout that is assumed
// here. Whatever a Finder does not know for sure, it leaves to the library.
#ifndef ENTABLE_DETAIL_FINDER_H_
#define ENTABLE_DETAIL_FINDER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/value.h"

namespace entable::detail {

constexpr std::size_t CellBytesOf(Type type) {
  return type == Type::boolean                                              ? 1
         : type == Type::int32 || type == Type::float32                     ? 4
         : type == Type::text || type == Type::object || type == Type::blob ? 16
                                                                            : 8;
}

struct Finder {
  static constexpr int kPageShift = 12;
  // The size of what describes a page, which begins with the addresses of its cells and its flags.
  static constexpr std::size_t kPageBytes = 2 * sizeof(void*) + 2 * sizeof(std::uint64_t);
  struct Slot {
    std::uint32_t generation;
    std::uint32_t archetype;
    std::uint32_t row;
  };

  template <std::size_t N>
  [[gnu::always_inline]] bool Find(const void* world, Entity entity,
                                   const std::array<FieldType, N>& members,
                                   std::array<const void*, N>& cells) const {
    const std::uint32_t index = entity.slot() - 1;
    // A world that has taken the place of another has its epoch in the same place.
    if (N == 0 || world != session || index >= slot_count ||
        epoch->load(std::memory_order_relaxed) != epoch_number) {
      return false;
    }
    const std::byte* slot = CellsOf(slots, index) + OffsetOf(index) * sizeof(Slot);
    const auto archetype = Read<std::uint32_t>(slot + offsetof(Slot, archetype));
    const auto row = Read<std::uint32_t>(slot + offsetof(Slot, row));
    if (Read<std::uint32_t>(slot) != entity.generation() || archetype >= archetype_count) {
      return false;
    }
    const void* const* pages = columns + std::size_t{archetype} * N;
    if (pages[0] == nullptr) return false;
    [&]<std::size_t... Members>(std::index_sequence<Members...>) {
      ((cells[Members] = CellAt(pages[Members], row, members[Members])), ...);
    }(std::make_index_sequence<N>());
    return true;
  }

  template <typename T>
  static T Read(const std::byte* address) {
    T value;
    std::memcpy(static_cast<void*>(&value), address, sizeof(T));
    return value;
  }
  static const std::byte* CellsOf(const void* pages, std::size_t row, std::size_t part = 0) {
    return Read<const std::byte*>(static_cast<const std::byte*>(pages) +
                                  (row >> kPageShift) * kPageBytes + part * sizeof(void*));
  }
  // nullptr for NULL.
  [[gnu::always_inline]] static const void* CellAt(const void* pages, std::size_t row,
                                                   const FieldType& member) {
    const std::byte* nulls = member.optional ? CellsOf(pages, row, 1) : nullptr;
    if (nulls != nullptr && nulls[OffsetOf(row)] != std::byte{0}) return nullptr;
    return CellsOf(pages, row) + OffsetOf(row) * CellBytesOf(member.type);
  }
  static std::size_t OffsetOf(std::size_t row) { return row % (std::size_t{1} << kPageShift); }

  const void* session = nullptr;
  // The rest is good while the layout epoch is this number.
  const std::atomic<std::uint64_t>* epoch = nullptr;
  std::uint64_t epoch_number = 0;
  const void* slots = nullptr;  // their pages
  std::uint32_t slot_count = 0;
  std::uint32_t archetype_count = 0;
  // For each archetype and member, the pages of its column. The first is nullptr if the archetype
  // is unknown, or may hold a NULL for a member that cannot.
  const void* const* columns = nullptr;
};

template <typename C>
inline thread_local constinit Finder finder;

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_FINDER_H_
