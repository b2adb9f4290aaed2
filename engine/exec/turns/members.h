// Finds single rows of a State that is being written. What these remember is good for one layout
// epoch, and testing that costs a load.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_MEMBERS_H_
#define ENTABLE_ENGINE_EXEC_TURNS_MEMBERS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/turns/scalar.h"
#include "planner/plan.h"
#include "storage/state/state.h"

namespace entable::internal {

// A fact about each of the archetypes that were met last.
template <typename Fact>
class ByArchetype {
 public:
  template <typename Find>
  [[gnu::always_inline]] Fact Get(const State& state, ArchetypeId id, Find find) {
    Entry& entry = entries_[ToIndex(id) % entries_.size()];
    if (entry.id != id || !state.layout().Is(entry.epoch)) [[unlikely]]
      Learn(state, id, find, entry);
    return entry.fact;
  }

 private:
  struct Entry {
    std::uint64_t epoch = 0;
    ArchetypeId id{};
    Fact fact{};
  };

  template <typename Find>
  [[gnu::noinline]] static void Learn(const State& state, ArchetypeId id, Find find, Entry& entry) {
    entry = {state.layout().current(), id, find(state.archetype(id))};
  }

  std::array<Entry, 8> entries_;
};

class ComponentFinder {
 public:
  ComponentFinder(const State& state, ComponentId component)
      : component_(component), has_side_table_(state.HasSideTable(component)) {}

  ComponentId component() const { return component_; }
  [[gnu::always_inline]] FoundRow Find(const State& state, Entity id) {
    if (has_side_table_) return state.FindRow(id, component_);
    const Location at = state.Locate(id);
    if (!at.alive()) return {};
    const PagedArray* columns = columns_.Get(state, at.archetype, [&](const Archetype& archetype) {
      const std::uint32_t first = archetype.FirstColumn(component_);
      return first == kNoColumn ? nullptr : &archetype.table().ids() + first;
    });
    return columns == nullptr ? FoundRow() : FoundRow{columns, at.row};
  }

 private:
  ComponentId component_;
  bool has_side_table_;
  ByArchetype<const PagedArray*> columns_;
};

template <typename T>
[[gnu::always_inline]] inline Scalar ReadCell(const PagedArray& column, std::uint32_t row) {
  const PagedRow at(row, column.page_shift());
  const PagedArray::Page& page = column.pages()[at.page];
  Scalar value;
  if constexpr (std::same_as<T, std::int64_t>) {
    std::memcpy(&value.bits, page.cells.as<T>() + at.offset, sizeof(T));  // of any type that wide
  } else {
    value = Scalar::Of(page.cells.as<T>()[at.offset]);
  }
  value.is_null = page.nulls && page.nulls.as<Bool>()[at.offset] != 0;
  return value;
}

[[gnu::always_inline]] inline Scalar ReadCell(Type type, const PagedArray& column,
                                              std::uint32_t row) {
  if (column.cell_bytes() == sizeof(std::uint64_t)) return ReadCell<std::int64_t>(column, row);
  if (type == Type::int32) return ReadCell<std::int32_t>(column, row);
  if (type == Type::float32) return ReadCell<float>(column, row);
  return HasTextCells(type) ? ReadCell<Text>(column, row) : ReadCell<Bool>(column, row);
}

// The rows of a scan, whatever its link terms say.
class Members {
 public:
  Members(const State& state, const Scan& scan);

  [[gnu::always_inline]] bool Contains(const State& state, Entity id) {
    if (table_) return state.RowOf(*table_, id) != kNoRow;
    const Location at = state.Locate(id);
    return at.alive() && matches_.Get(state, at.archetype, [&](const Archetype& archetype) {
      return Matches(state, archetype);
    }) && (is_dense_ || HasSparseTerms(state, id));
  }
  // They hold every member, and nothing else if fills_tables().
  std::span<const Table* const> Tables(const State& state);
  bool fills_tables() const { return is_dense_; }
  std::size_t CountRowsOfTables(const State& state);

 private:
  bool Matches(const State& state, const Archetype& archetype) const;
  bool HasSparseTerms(const State& state, Entity id) const;

  std::optional<ComponentId> table_;
  Pattern pattern_;
  bool is_dense_ = true;
  // The sparse set to read in the place of the archetypes.
  std::optional<ComponentId> driver_;
  ByArchetype<bool> matches_;
  std::uint64_t epoch_ = 0;
  std::vector<const Table*> tables_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_MEMBERS_H_
