// Archetypes, and the graph whose edges remember where adding and removing components leads.
//
// The list only grows, in order of creation, until the epoch changes. So a cache of matches that
// has seen n archetypes is still right if the epoch and the serial of archetype n - 1 are what they
// were, and need test only the newer ones. Archetype 0 has no components.
#ifndef ENTABLE_STORAGE_STATE_ARCHETYPE_H_
#define ENTABLE_STORAGE_STATE_ARCHETYPE_H_

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "storage/page/cow.h"
#include "storage/page/table.h"
#include "storage/schema/catalog.h"
#include "storage/schema/ids.h"

namespace entable::internal {

inline constexpr ArchetypeId kEmptyArchetype{0};
inline constexpr std::uint32_t kNoColumn = 0xFFFF'FFFF;

// A link of a relation with StorageKind::kArchetype, which every entity of the archetype has.
struct LinkKey {
  ComponentId relation{};
  Entity target;

  friend auto operator<=>(const LinkKey&, const LinkKey&) = default;
};

class Archetype {
 public:
  Archetype() = default;
  Archetype(const Catalog& catalog, std::span<const ComponentId> components,
            std::span<const LinkKey> links, int page_shift);

  // Unique in the process.
  std::uint64_t serial() const { return shape_->serial; }
  // Both sorted.
  std::span<const ComponentId> components() const { return shape_->components; }
  std::span<const LinkKey> links() const { return shape_->links; }
  const Table& table() const { return table_; }
  std::size_t bytes() const;

  bool Has(ComponentId component) const { return FirstColumn(component) != kNoColumn; }
  // A position in table(), good while the catalogue's version is unchanged; or kNoColumn.
  std::uint32_t ColumnOf(FieldId field) const {
    const std::uint32_t first = FirstColumn(field.component);
    return first == kNoColumn ? kNoColumn : first + field.position;
  }
  std::uint32_t FirstColumn(ComponentId component) const {
    const auto& all = shape_->components;
    const auto found = std::lower_bound(all.begin(), all.end(), component);
    if (found == all.end() || *found != component) return kNoColumn;
    return shape_->first_columns[found - all.begin()];
  }
  // The columns of components()[i] run from first_columns()[i] to first_columns()[i + 1].
  std::span<const std::uint32_t> first_columns() const { return shape_->first_columns; }

  Table& mutable_table() { return table_; }
  // A column of a component, counted from its first.
  void InsertColumn(FieldId column, const Vector& value, const WriteStamp& stamp);
  void EraseColumn(FieldId column);

 private:
  struct Shape {
    std::uint64_t serial = 0;
    CountedVector<ComponentId> components;
    CountedVector<std::uint32_t> first_columns;
    CountedVector<LinkKey> links;
  };

  void ShiftColumnsAfter(ComponentId component, int by);

  Cow<Shape> shape_;
  Table table_;
};

struct ArchetypeEdge {
  ArchetypeId from{};
  ArchetypeId to{};
  CountedVector<ComponentId> add;
  CountedVector<ComponentId> remove;
};

class ArchetypeGraph {
 public:
  explicit ArchetypeGraph(int page_shift = kMaxPageShift);

  std::size_t size() const { return archetypes_.size(); }
  const Archetype& operator[](ArchetypeId id) const { return *archetypes_[ToIndex(id)]; }
  // Changes when archetypes are collected, and so renumbered.
  std::uint64_t epoch() const { return epoch_; }
  // Those that have a component, or a link of a relation, in ascending order.
  std::span<const ArchetypeId> With(ComponentId component) const;
  // Each pair of archetypes that a change has led between, with what differs, oldest first.
  std::vector<ArchetypeEdge> Edges() const;
  // The ends of those that `earlier` lacks, perhaps more than once; nothing unless this graph has
  // grown from that one.
  std::optional<std::vector<ArchetypeEdge>> EdgesSince(const ArchetypeGraph& earlier) const;
  // Where the change led before, if it was made.
  std::optional<ArchetypeId> FindEdge(ArchetypeId from, std::span<const ComponentId> add,
                                      std::span<const ComponentId> remove) const;
  // Both lists are sorted.
  std::optional<ArchetypeId> Find(std::span<const ComponentId> components,
                                  std::span<const LinkKey> links) const;

  // Changes. One that throws may be half done.
  Archetype& Mutable(ArchetypeId id) { return archetypes_.Mutable(ToIndex(id)).Mutable(); }
  Archetype* IfWritable(ArchetypeId id) {
    Cow<Archetype>* archetype = archetypes_.IfWritable(ToIndex(id));
    return archetype == nullptr ? nullptr : archetype->IfWritable();
  }
  ArchetypeId AddEdge(const Catalog& catalog, ArchetypeId from, std::span<const ComponentId> add,
                      std::span<const ComponentId> remove);
  ArchetypeId FindOrCreate(const Catalog& catalog, std::span<const ComponentId> components,
                           std::span<const LinkKey> links);
  // A graph that shares the archetypes of this one but for the `dropped`, in the same order.
  // REQUIRES: archetype 0 is not among those.
  ArchetypeGraph Without(std::span<const ArchetypeId> dropped, bool keeps_edges = true) const;

 private:
  ArchetypeId Append(Cow<Archetype> archetype);
  void Remember(ArchetypeEdge edge);
  void List(ComponentId component, ArchetypeId id);

  int page_shift_;
  std::uint64_t epoch_;
  CowVector<Cow<Archetype>> archetypes_;
  CowVector<Cow<CountedVector<ArchetypeId>>> by_component_;
  CowVector<Cow<ArchetypeEdge>> edges_;
  // By hash; on a collision, by the next number that is free.
  CowMap<std::uint64_t, ArchetypeId> by_shape_;
  CowMap<std::uint64_t, Cow<ArchetypeEdge>> by_change_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_ARCHETYPE_H_
