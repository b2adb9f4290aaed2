#include "storage/write/change_plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "storage/write/index_update.h"

namespace entable::internal {

// Fills an Edge, a component at a time.
class ChangePlan::Resolver {
 public:
  Resolver(const ChangePlan& plan, State& state, Edge& edge, Table* source, Table* target)
      : plan_(plan), state_(state), edge_(edge) {
    ENTABLE_ASSERT(plan.catalog_version_ == state.catalog().version());
    edge.epoch = 0;
    edge.kind = source == nullptr   ? Edge::Kind::kAppend
                : target == nullptr ? Edge::Kind::kRemove
                : source == target  ? Edge::Kind::kStay
                                    : Edge::Kind::kMove;
    edge.overwrites = edge.may_conflict = false;
    edge.source = source;
    edge.target = target;
    edge.source_ids = source != nullptr ? &source->mutable_column(kIdColumn) : nullptr;
    edge.target_ids = target != nullptr ? &target->mutable_column(kIdColumn) : nullptr;
    edge.touched = {.reordered = edge.kind != Edge::Kind::kStay};
    edge.writes.clear();
    edge.moves.clear();
    edge.stamps.clear();
    edge.indexes.clear();
    edge.removal_logs.clear();
    if (edge.leaves()) MoveColumn(kIdColumn, target != nullptr ? kIdColumn : kNoColumn);
  }

  // Takes the component's first column in the source and in the target, or kNoColumn.
  void Add(ComponentId id, std::uint32_t before, std::uint32_t after) {
    const Component& component = state_.catalog().component(id);
    const std::size_t first_write = edge_.writes.size();
    if (after != kNoColumn) WriteColumns(component, after, before == kNoColumn);
    const std::span writes = std::span(edge_.writes).subspan(first_write);
    const bool kept = before != kNoColumn && after != kNoColumn;
    for (const IndexId index : state_.catalog().IndexesOf(id)) {
      const IndexSchema& schema = state_.catalog().index(index);
      bool affected = !kept;
      for (Edge::ColumnWrite& write : writes) {
        if (HasKey(schema, write.field.position)) affected = write.is_key = true;
      }
      if (affected)
        edge_.indexes.push_back(
            {&state_.mutable_index(index), index, id, before, after != kNoColumn});
      if (affected && after != kNoColumn && schema.unique) edge_.may_conflict = true;
    }
    if (edge_.leaves() && before != kNoColumn) {
      for (std::uint32_t i = 0; i < component.column_count(); ++i)
        MoveColumn(before + i, kept ? after + i : kNoColumn);
    }
    if (component.tracked && after == kNoColumn)
      edge_.removal_logs.push_back(&state_.mutable_removal_log(id));
    if (kept && !writes.empty()) edge_.overwrites = true;
    if (kept && !writes.empty() && component.tracked) edge_.stamps.push_back(writes[0].changed);
    if (!kept || !writes.empty()) edge_.touched.changed |= Touched::BitOf(id);
  }

  // For a table of one component.
  void AddSole(ComponentId id) {
    Add(id, edge_.source != nullptr ? kFirstFieldColumn : kNoColumn,
        edge_.target != nullptr ? kFirstFieldColumn : kNoColumn);
  }

  const Edge& Finish() {
    edge_.narrow_moves = std::ranges::partition(edge_.moves, [](const Edge::ColumnMove& move) {
      return move.to == nullptr || move.from->cell_bytes() != sizeof(std::uint32_t);
    });
    edge_.slots = edge_.directory != nullptr ? &edge_.directory->mutable_slots()
                                             : &edge_.sparse_set->mutable_slots();
    edge_.is_watched = !edge_.stamps.empty() || !edge_.indexes.empty();
    edge_.moves_nulls = false;
    bool frees = false;
    for (const auto [from, to] : edge_.moves) {
      edge_.moves_nulls |= from->may_have_nulls() || (to != nullptr && to->may_have_nulls());
      frees |= to == nullptr && from->holds_handles();
    }
    std::size_t given = 0;
    bool only_bits = !plan_.spec_.may_give_nulls && state_.page_shift() == kMaxPageShift;
    for (const Edge::ColumnWrite& write : edge_.writes) {
      given += write.value < Edge::kNullValue ? 1 : 0;
      only_bits &= write.value < Edge::kNullValue && !write.column->may_have_nulls();
    }
    edge_.is_infallible = plan_.sparse_parts_.size() == (plan_.has_main_table_ ? 0 : 1) &&
                          given == plan_.types_.size() && !plan_.spec_.table &&
                          !plan_.writes_handles_ && !frees;
    edge_.is_plain =
        edge_.is_infallible && only_bits && !edge_.is_watched && edge_.removal_logs.empty();
    edge_.epoch = state_.layout().current();
    return edge_;
  }

 private:
  void MoveColumn(std::uint32_t from, std::uint32_t to) {
    edge_.moves.push_back({&edge_.source->mutable_column(from),
                           to == kNoColumn ? nullptr : &edge_.target->mutable_column(to)});
  }

  void WriteColumns(const Component& component, std::uint32_t first_column, bool added) {
    const auto column = [&](std::uint32_t position) {
      return &edge_.target->mutable_column(first_column + position);
    };
    PagedArray* changed = component.tracked && !added
                              ? column(component.StampPosition(ChangeKind::kChanged))
                              : nullptr;
    const auto write = [&](std::uint32_t position, std::uint32_t value) {
      const bool not_null =
          position < component.fields.size() && component.fields[position].not_null;
      edge_.writes.push_back(
          {column(position), changed, value, {component.id, position}, not_null, false});
    };
    const std::vector<Assigned>& fields = plan_.spec_.fields;
    const auto assigned = std::ranges::equal_range(
        plan_.by_field_, component.id, {},
        [&](std::uint32_t value) { return fields[value].field.component; });
    for (const std::uint32_t value : assigned) {
      if (added || !fields[value].only_if_added) write(fields[value].field.position, value);
    }
    auto next = assigned.begin();
    for (std::uint32_t position = 0; added && position < component.column_count(); ++position) {
      if (next != assigned.end() && fields[*next].field.position == position) {
        ++next;
      } else {
        write(position, position < component.fields.size() ? Edge::kNullValue : Edge::kTimeValue);
      }
    }
  }

  const ChangePlan& plan_;
  State& state_;
  Edge& edge_;
};

ChangePlan::ChangePlan(const State& state, Spec spec)
    : catalog_version_(state.catalog().version()),
      spec_(std::move(spec)),
      by_field_(spec_.fields.size()) {
  const Catalog& catalog = state.catalog();
  has_main_table_ = spec_.kind != Kind::kUpdate || spec_.table;
  const auto involve = [&](ComponentId id, bool adds, bool removes) {
    if (spec_.table || !state.HasSideTable(id)) {
      has_main_table_ = true;
      if (adds || removes) (adds ? added_ : removed_).push_back(id);
    } else if (std::ranges::count(sparse_parts_, id, &SparsePart::component) == 0) {
      sparse_parts_.push_back({id, adds, removes});
    }
  };
  for (const ComponentId id : spec_.add) involve(id, true, false);
  for (const ComponentId id : spec_.remove) involve(id, false, true);
  if (spec_.kind == Kind::kDelete && !spec_.table) {
    for (const ComponentId id : state.sparse_components())
      sparse_parts_.push_back({id, false, true});
  }
  for (const auto& [field, only_if_added] : spec_.fields) {
    involve(field.component, false, false);
    const Component& component = catalog.component(field.component);
    types_.push_back(component.ColumnType(field.position));
    if (PhysicalTypeOf(types_.back()) == PhysicalType::kHandle) writes_handles_ = true;
    if (IsLinkEnd(component, field.position)) writes_link_ends_ = true;
    for (const IndexId index : catalog.IndexesOf(field.component)) {
      if (HasKey(catalog.index(index), field.position)) writes_keys_ = true;
    }
  }
  if (const Component* table = spec_.table ? &catalog.component(*spec_.table) : nullptr) {
    makes_archetypes_ = table->kind == ComponentKind::kRelation &&
                        table->storage == StorageKind::kArchetype &&
                        (spec_.kind != Kind::kUpdate || writes_link_ends_);
  }
  std::iota(by_field_.begin(), by_field_.end(), 0);
  std::ranges::sort(by_field_, {}, [&](std::uint32_t value) { return spec_.fields[value].field; });
}

const Edge* ChangePlan::CachedEdge(const State& state, Entity id, std::uint32_t& row) const {
  const Location at = state.Locate(id);
  row = at.row;
  if (has_main_table_) return CachedEdge(state, at.archetype);
  // An edge of the present epoch shows that the set is still there.
  const auto is_cached = [&](const Edge& edge) { return state.layout().Is(edge.epoch); };
  if (!at.alive() || sparse_parts_.empty()) return nullptr;
  const SparsePart& part = sparse_parts_[0];
  if (!is_cached(part.present) && !is_cached(part.absent)) return nullptr;
  row = state.side_table(part.component).RowOfLiving(id);
  const Edge& edge = row != kNoRow ? part.present : part.absent;
  return is_cached(edge) ? &edge : nullptr;
}

std::optional<ArchetypeId> ChangePlan::FindDestination(const State& state, ArchetypeId from) const {
  if (spec_.kind == Kind::kDelete) return kNoArchetype;
  if (spec_.table || (added_.empty() && removed_.empty())) return from;
  return state.archetypes().FindEdge(from, added_, removed_);
}

ArchetypeId ChangePlan::AddDestination(State& state, ArchetypeId from) const {
  return state.mutable_archetypes().AddEdge(state.catalog(), from, added_, removed_);
}

const Edge& ChangePlan::Resolve(State& state, ArchetypeId from, ArchetypeId to) {
  if (ToIndex(from) >= edges_.size()) edges_.resize(ToIndex(from) + 1);
  std::unique_ptr<Edge>& edge = edges_[ToIndex(from)];
  if (edge == nullptr) edge = std::make_unique<Edge>();
  edge->from = from;
  edge->to = to;
  const bool has_source = spec_.kind != Kind::kInsert;
  if (spec_.table) {
    SideTable& side = state.mutable_side_table(*spec_.table);
    edge->directory = &side.mutable_own_ids();
    Resolver resolver(*this, state, *edge, has_source ? &side.mutable_table() : nullptr,
                      to != kNoArchetype ? &side.mutable_table() : nullptr);
    resolver.AddSole(*spec_.table);
    return resolver.Finish();
  }

  Archetype* source = has_source ? &state.mutable_archetype(from) : nullptr;
  Archetype* target = to != kNoArchetype ? &state.mutable_archetype(to) : nullptr;
  edge->directory = &state.mutable_directory();
  Resolver resolver(*this, state, *edge, source != nullptr ? &source->mutable_table() : nullptr,
                    target != nullptr ? &target->mutable_table() : nullptr);
  const auto first_column = [](const Archetype* archetype, ComponentId id) {
    return archetype != nullptr ? archetype->FirstColumn(id) : kNoColumn;
  };
  for (std::size_t i = 0; target != nullptr && i < target->components().size(); ++i) {
    const ComponentId id = target->components()[i];
    resolver.Add(id, first_column(source, id), target->first_columns()[i]);
  }
  for (std::size_t i = 0; edge->leaves() && i < source->components().size(); ++i) {
    const ComponentId id = source->components()[i];
    if (first_column(target, id) == kNoColumn)
      resolver.Add(id, source->first_columns()[i], kNoColumn);
  }
  return resolver.Finish();
}

void ChangePlan::ResolveSparse(State& state, SparsePart& part, bool present) const {
  ENTABLE_ASSERT(present || part.adds);
  Edge& edge = present ? part.present : part.absent;
  edge.sparse_set = &state.mutable_side_table(part.component);
  Table* table = &edge.sparse_set->mutable_table();
  Resolver resolver(*this, state, edge, present ? table : nullptr, part.removes ? nullptr : table);
  resolver.AddSole(part.component);
  resolver.Finish();
}

}  // namespace entable::internal
