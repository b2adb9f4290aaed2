// A change to rows, resolved against the schema once and against each table when it is first met.
//
// An insert, an update and a delete all take rows along an edge: from one table or from nowhere, to
// the same table, another, or nowhere. An Edge lists all that this entails. It is cached under the
// layout epoch, so following it costs no search.
// A plan is good for one version of the catalogue, and for one thread at a time.
#ifndef ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_
#define ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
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
    PagedArray* column;
    // The stamps to set where the value differs, if the row had the component and it is tracked.
    PagedArray* changed;
    std::uint32_t value;
    FieldId field;
    bool not_null;
    bool is_key;
  };
  struct IndexUse {
    Index* index;
    IndexId id;
    ComponentId component;
    std::uint32_t before;  // the component's first column in the source, or kNoColumn
    bool is_in_target;
  };
  // Gives cells for each of the writes.
  using Values = absl::FunctionRef<Vector(const ColumnWrite&)>;

  static constexpr bool Leaves(Kind kind) { return kind == Kind::kMove || kind == Kind::kRemove; }
  static constexpr bool Joins(Kind kind) { return kind == Kind::kAppend || kind == Kind::kMove; }
  bool leaves() const { return Leaves(kind); }
  bool joins() const { return Joins(kind); }
  const ColumnWrite* WriteOf(FieldId field) const {
    const auto write = std::ranges::find(writes, field, &ColumnWrite::field);
    return write != writes.end() ? &*write : nullptr;
  }

  std::uint64_t epoch = 0;
  Kind kind = Kind::kStay;
  // Whether it has stamps or indexes, so that it matters which values differ.
  bool is_watched = false;
  // Whether a column that it moves may hold a NULL.
  bool moves_nulls = false;
  // Whether it writes a column that the row had.
  bool overwrites = false;
  // Whether it adds entries to a unique index.
  bool may_conflict = false;
  // Whether it is all of its plan, and once its pages are open, only indexes allocate or free.
  bool is_infallible = false;
  // Whether it then only moves cells and copies bits, in pages of the largest size.
  bool is_plain = false;
  Touched touched;
  std::vector<ColumnWrite> writes;  // to the target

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

  // Of every column of a source that is left. The last of them keep cells of four bytes.
  std::vector<ColumnMove> moves;
  std::span<const ColumnMove> narrow_moves;
  std::vector<PagedArray*> stamps;  // each ColumnWrite::changed, once
  std::vector<IndexUse> indexes;
  std::vector<RemovalLog*> removal_logs;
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
    // If not, the caller promises that no value is NULL.
    bool may_give_nulls = true;
  };

  // What becomes of the entities' rows in one sparse set.
  struct SparsePart {
    ComponentId component;
    bool adds;
    bool removes;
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
  // Whether it changes links of which archetypes are made.
  bool makes_archetypes() const { return makes_archetypes_; }
  const Directory& DirectoryIn(const State& state) const {
    return spec_.table ? state.side_table(*spec_.table).own_ids() : state.directory();
  }
  // If not, it concerns sparse sets alone.
  bool has_main_table() const { return has_main_table_; }
  std::span<SparsePart> sparse_parts() { return sparse_parts_; }

  // The main table is an archetype, or Spec::table with archetype 0. An insert comes from that too.
  const Edge* CachedEdge(const State& state, ArchetypeId from) const {
    const Edge* edge = ToIndex(from) < edges_.size() ? edges_[ToIndex(from)].get() : nullptr;
    return edge != nullptr && state.layout().Is(edge->epoch) ? edge : nullptr;
  }
  // Of its first table, in which the entity has `row`.
  const Edge* CachedEdge(const State& state, Entity id, std::uint32_t& row) const;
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

 private:
  class Resolver;

  [[gnu::noinline]] void ResolveSparse(State& state, SparsePart& part, bool present) const;

  bool has_main_table_ = false;
  bool writes_handles_ = false;
  bool writes_link_ends_ = false;
  bool writes_keys_ = false;
  bool makes_archetypes_ = false;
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
    if (next != nullptr && next->is_plain) *this = {plan, next, next->epoch};
    return next != nullptr && next->is_plain;
  }

  const ChangePlan* plan = nullptr;
  const Edge* edge = nullptr;
  std::uint64_t epoch = 0;  // in a later one the edge may no longer be plain
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_CHANGE_PLAN_H_
