// A change to rows, resolved against the schema once and against each table when it is first met.
//
// An insert, an update and a delete all take rows along an edge: from one table or from nowhere, to
// the same table, another, or nowhere. An Edge lists all that this entails. It is cached under the
// layout epoch, so following it costs no search.
// A plan is good for one version of the catalogue, and for one thread at a time.
#ifndef ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_
#define ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

// What some writes may have done. A component is one of 64 bits, so several may share one.
struct Touched {
  static std::uint64_t BitOf(ComponentId id) { return std::uint64_t{1} << ToIndex(id) % 64; }
  static Touched All() { return {~std::uint64_t{0}, true}; }

  void operator|=(const Touched& other) {
    changed |= other.changed;
    reordered |= other.reordered;
  }
  friend bool operator==(const Touched&, const Touched&) = default;
  bool Meets(const Touched& other) const {
    return (changed & other.changed) != 0 || (reordered && other.reordered);
  }

  // Written, added or removed.
  std::uint64_t changed = 0;
  // Whether any row has come, gone or moved.
  bool reordered = false;
};

struct Edge {
  enum class Kind : std::uint8_t { kAppend, kStay, kMove, kRemove };

  struct ColumnMove {
    PagedArray* from;
    PagedArray* to;  // nullptr if it is left behind
  };
  // Values that are not the caller's.
  static constexpr std::uint32_t kNullValue = 0xFFFF'FFFE;
  static constexpr std::uint32_t kTimeValue = 0xFFFF'FFFF;
  struct ColumnWrite {
    bool is_watched() const { return changed != nullptr || is_key; }

    PagedArray* column;
    // The stamps to set where the value differs, if the row had the component and it is tracked.
    PagedArray* changed;
    std::uint32_t value;
    FieldId field;
    bool not_null;
    bool is_key;
  };
  struct IndexUse {
    IndexId id;
    // The component's first column in the source and in the target, or kNoColumn.
    std::uint32_t before;
    std::uint32_t after;
  };

  bool leaves() const { return kind == Kind::kMove || kind == Kind::kRemove; }
  bool joins() const { return kind == Kind::kAppend || kind == Kind::kMove; }
  // Calls visit(column) once for each ColumnWrite::changed.
  template <typename Visit>
  void ForEachStampColumn(const Visit& visit) const {
    const PagedArray* last = nullptr;
    for (const ColumnWrite& write : writes) {
      if (write.changed != nullptr && write.changed != last) visit(*write.changed);
      last = write.changed;
    }
  }

  std::uint64_t epoch = 0;
  Kind kind = Kind::kStay;
  // Whether the rows have Spec::required.
  bool has_required = true;
  // Whether a moved column may hold a NULL; whether one of handles is left behind; and whether a
  // written one is kept.
  bool moves_nulls = false;
  bool drops_handles = false;
  bool overwrites = false;
  // Whether it adds entries to an index, which may refuse them.
  bool adds_entries = false;
  // Whether it matters which of the values that it overwrites differ.
  bool is_watched = false;
  // Whether it is all of its plan, and only moves cells and copies the caller's bits.
  bool is_plain = false;

  Table* source = nullptr;
  Table* target = nullptr;
  PagedArray* source_ids = nullptr;
  PagedArray* target_ids = nullptr;
  ArchetypeId from{};
  ArchetypeId to{};
  // One of these says where each row is.
  Directory* directory = nullptr;
  SideTable* sparse_set = nullptr;
  PagedArray* slots = nullptr;  // of that one

  std::vector<ColumnWrite> writes;  // to the target, in order of field where it is kept
  std::vector<ColumnMove> moves;    // of every column of a source that is left
  // The same in two parts: those of four bytes that are kept, and the rest.
  std::span<const ColumnMove> narrow_moves;
  std::span<const ColumnMove> other_moves;
  std::vector<IndexUse> indexes;
  std::vector<RemovalLog*> removal_logs;
  Touched touched;
};

class ChangePlan {
 public:
  enum class Kind : std::uint8_t { kInsert, kUpdate, kDelete };
  struct Assigned {
    FieldId field;
    // Written only where the change adds the component.
    bool only_if_added = false;
  };
  struct Spec {
    Kind kind = Kind::kUpdate;
    // The relation or singleton whose rows it is for; otherwise it is for entities.
    std::optional<ComponentId> table;
    // Adding what is present and removing what is absent do nothing. None may be in both lists.
    std::vector<ComponentId> add;
    std::vector<ComponentId> remove;
    // Each once. A value lands where the row has the component afterwards. The other fields of an
    // added component are NULL. A position past the fields is that of a change stamp.
    std::vector<Assigned> fields;
    // For WriteTransaction::UpdateRow: the one component that is written, if the row must have it.
    std::optional<ComponentId> required;
  };

  // What becomes of the entities' rows in one sparse set.
  struct SparsePart {
    ComponentId component;
    bool adds;
    bool removes;
    std::uint64_t epoch = 0;
    const SideTable* set = nullptr;
    Edge absent = {};
    Edge present = {};
  };

  ChangePlan(const State& state, Spec spec);

  const Spec& spec() const { return spec_; }
  std::uint64_t catalog_version() const { return catalog_version_; }
  // Of Spec::fields.
  std::span<const Type> types() const { return types_; }
  bool writes_handles() const { return writes_handles_; }
  bool writes_link_ends() const { return writes_link_ends_; }
  bool writes_keys() const { return writes_keys_; }
  // See Edge::is_plain.
  bool may_be_plain() const {
    return !spec_.table && !writes_keys_ && !writes_handles_ &&
           sparse_parts_.size() == (has_main_table_ ? 0 : 1);
  }
  // If not, it concerns sparse sets alone.
  bool has_main_table() const { return has_main_table_; }
  std::span<SparsePart> sparse_parts() { return sparse_parts_; }

  // The main table is an archetype, or Spec::table with archetype 0. An insert comes from that too.
  const Edge* CachedEdge(const State& state, ArchetypeId from) const {
    const Edge* edge = ToIndex(from) < edges_.size() ? edges_[ToIndex(from)].get() : nullptr;
    return edge != nullptr && state.layout().Is(edge->epoch) ? edge : nullptr;
  }
  // The first that an entity takes.
  const Edge* CachedEdge(const State& state, Entity id) const {
    if (has_main_table_) return CachedEdge(state, state.Locate(id).archetype);
    if (!state.layout().Is(sparse_parts_[0].epoch)) return nullptr;
    const SparsePart& part = sparse_parts_[0];
    const Edge& edge = part.set->RowOfLiving(id) != kNoRow ? part.present : part.absent;
    return state.layout().Is(edge.epoch) ? &edge : nullptr;
  }
  // Nothing if the graph has no such edge yet. Then AddDestination makes it.
  std::optional<ArchetypeId> FindDestination(const State& state, ArchetypeId from) const;
  ArchetypeId AddDestination(State& state, ArchetypeId from) const;
  // These give the State its own copy of each table that the edge names.
  const Edge& Resolve(State& state, ArchetypeId from, ArchetypeId to);
  const Edge& EdgeIn(State& state, SparsePart& part, bool present) const {
    Edge& edge = present ? part.present : part.absent;
    if (!state.layout().Is(edge.epoch)) [[unlikely]]
      ResolveSparse(state, part, present);
    return edge;
  }
  static const SideTable& SetOf(const State& state, SparsePart& part) {
    if (!state.layout().Is(part.epoch)) [[unlikely]] {
      part.set = &state.side_table(part.component);
      part.epoch = state.layout().current();
    }
    return *part.set;
  }

 private:
  class Resolver;

  [[gnu::noinline]] void ResolveSparse(State& state, SparsePart& part, bool present) const;

  bool has_main_table_ = false;
  bool writes_handles_ = false;
  bool writes_link_ends_ = false;
  bool writes_keys_ = false;
  std::uint64_t catalog_version_;
  std::vector<std::unique_ptr<Edge>> edges_;  // by the archetype that they start from
  std::vector<SparsePart> sparse_parts_;
  Spec spec_;
  std::vector<Type> types_;
  // Those of the Spec that are kept in archetypes.
  std::vector<ComponentId> added_;
  std::vector<ComponentId> removed_;
  std::vector<std::uint32_t> by_field_;  // positions in Spec::fields
};

// A plan, and the plain edge that it last took. A step of one row lasts about as long as the chain
// of loads from its caller to its cells, which this shortens.
struct RecentEdge {
  bool Take(const Edge* next) {
    if (next == nullptr || !next->is_plain) return false;
    edge = next;
    epoch = next->epoch;
    return true;
  }

  const ChangePlan* plan = nullptr;
  const Edge* edge = nullptr;
  // In a later one the edge may no longer be plain.
  std::uint64_t epoch = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_
