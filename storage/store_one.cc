// Store's calls for one row. Each has a lean way, which gives up before it has changed a row if
// there is anything to see to besides copying cells: a page to add or to unshare, a NULL, a text.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/object.h"
#include "storage/checkpoint.h"
#include "storage/kept_columns.h"
#include "storage/row_shape.h"
#include "storage/store.h"

namespace entable::internal {
namespace {

// The cells as the general calls take them.
class RowWrites {
 public:
  RowWrites(const Catalog& catalog, const RowShape& shape, RowCells cells)
      : texts_(shape.fields.size()) {
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      const Type type = catalog.field(shape.fields[i]).type;
      const void* cell = cells[i];
      if (cell != nullptr && type == Type::text) {
        cell = &(texts_[i] = Text(*static_cast<const std::string*>(cell)));
      } else if (cell != nullptr && type == Type::object) {
        cell = &(texts_[i] = CellOfObject(*static_cast<const Value*>(cell)));
      }
      writes_.push_back(
          {shape.fields[i], cell == nullptr ? NullVector(type) : Vector{cell, nullptr, type}});
    }
  }

  std::span<const FieldWrite> view() const { return writes_; }

 private:
  absl::InlinedVector<Text, 16> texts_;
  absl::InlinedVector<FieldWrite, 16> writes_;
};

bool IsPlainComponent(const Catalog& catalog, ComponentId id) {
  const Component& component = catalog.component(id);
  const auto is_text = [](const Field& field) { return CellBytes(field.type) == sizeof(Text); };
  return !component.tracked && catalog.IndexesOf(id).empty() &&
         std::ranges::none_of(component.fields, is_text);
}

bool HasNoNull(const RowShape& shape, RowCells cells) {
  for (std::size_t i = 0; i < shape.fields.size(); ++i) {
    if (cells[i] == nullptr) return false;
  }
  return true;
}

std::span<PagedArray> AllColumns(Table& table) {
  return {&table.mutable_column(kIdColumn), table.column_count()};
}

bool CanPutRow(Table& table, PagedRow row) {
  for (const PagedArray& column : AllColumns(table)) {
    if (!column.CanPut(row)) return false;
  }
  return true;
}

bool CanTakeRow(Table& table, PagedRow row, PagedRow last) {
  for (const PagedArray& column : AllColumns(table)) {
    if (!column.CanTake(row, last)) return false;
  }
  return true;
}

void TakeRow(Table& table, PagedRow row, PagedRow last) noexcept {
  const std::uint64_t version = NewStamp();
  for (PagedArray& column : AllColumns(table)) column.Take(row, last, version);
}

// Calls visit(column, i) for each field of a shape that the archetype has whole.
template <typename Visit>
void ForEachShapeColumn(Archetype& archetype, const RowShape& shape, const Visit& visit) {
  const std::span<std::uint32_t> columns = shape.last_columns;
  if (shape.last_serial != archetype.serial()) [[unlikely]] {
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i] = archetype.ColumnOf(shape.fields[i]);
    shape.last_serial = archetype.serial();
  }
  const std::span<PagedArray> all = AllColumns(archetype.mutable_table());
  for (std::size_t i = 0; i < columns.size(); ++i) visit(all[columns[i]], i);
}

void PutCells(Archetype& archetype, PagedRow row, const RowShape& shape, RowCells cells,
              std::uint64_t version) noexcept {
  ForEachShapeColumn(archetype, shape, [=](PagedArray& column, std::size_t i) {
    column.Put(row, cells[i], version);
  });
}

std::optional<ArchetypeId> KnownEdge(const State& state, ArchetypeId from,
                                     std::span<const ComponentId> add,
                                     std::span<const ComponentId> remove) {
  if (add.empty() && remove.empty()) return from;
  return state.archetypes().FindEdge(from, add, remove);
}

std::optional<ArchetypeId> KnownEdge(const State& state, RowShape::LastEdge& last, ArchetypeId from,
                                     std::span<const ComponentId> add,
                                     std::span<const ComponentId> remove) {
  const std::uint64_t version = state.archetypes().edges_version();
  if (last.edges_version != version || last.from != from) {
    last = {version, from, KnownEdge(state, from, add, remove)};
  }
  return last.to;
}

bool TrySpawn(State& state, const RowShape& shape, RowCells cells, Entity& id) {
  if (shape.kind != RowShape::Kind::kPlainInArchetypes || !HasNoNull(shape, cells)) return false;
  const std::optional<ArchetypeId> to =
      KnownEdge(state, shape.last_add, kEmptyArchetype, shape.components, {});
  if (!to) return false;
  Archetype& archetype = state.mutable_archetypes().Mutable(*to);
  Table& table = archetype.mutable_table();
  const PagedRow row(table.size(), state.page_shift());
  if (!CanPutRow(table, row)) return false;
  state.mutable_directory().ReserveNew({&id, 1});

  const std::uint64_t version = NewStamp();
  table.mutable_column(kIdColumn).Put(row, &id, version);
  PutCells(archetype, row, shape, cells, version);
  state.mutable_directory().Create({&id, 1}, {*to, row.row});
  return true;
}

// `written` has every field that `to` has and the entity lacks.
bool TryMove(State& state, Location from, ArchetypeId to, const RowShape* written, RowCells cells) {
  ArchetypeGraph& graph = state.mutable_archetypes();
  Archetype& source = graph.Mutable(from.archetype);
  Archetype& target = graph.Mutable(to);
  Table& old_table = source.mutable_table();
  const PagedRow old_row(from.row, state.page_shift());
  const PagedRow last(old_table.size() - 1, state.page_shift());
  const PagedRow row(target.table().size(), state.page_shift());
  if (!CanTakeRow(old_table, old_row, last) || !CanPutRow(target.mutable_table(), row))
    return false;
  Directory& directory = state.mutable_directory();
  directory.Reserve(old_table, Selection::Run(from.row, 1));
  directory.Reserve(old_table, Selection::Run(last.row, 1));

  const std::uint64_t version = NewStamp();
  ForEachKeptColumn(source, target, [=](const PagedArray& old_column, PagedArray& column) {
    column.PutFrom(row, old_column, old_row, version);
  });
  if (written != nullptr) PutCells(target, row, *written, cells, version);
  TakeRow(old_table, old_row, last);
  if (from.row != last.row) directory.Place(from.archetype, old_table, Selection::Run(from.row, 1));
  directory.Place(to, target.table(), Selection::Run(row.row, 1));
  return true;
}

bool TryWriteInArchetype(State& state, Location at, const RowShape& shape, RowCells cells) {
  Archetype& archetype = state.mutable_archetypes().Mutable(at.archetype);
  const PagedRow row(at.row, state.page_shift());
  bool can = true;
  ForEachShapeColumn(archetype, shape,
                     [&](const PagedArray& column, std::size_t) { can &= column.CanPut(row); });
  if (can) PutCells(archetype, row, shape, cells, NewStamp());
  return can;
}

// Adds the row if it is missing.
bool TryWriteSparse(State& state, Entity id, const RowShape& shape, RowCells cells) {
  SideTable& side = state.mutable_side_table(shape.components[0]);
  Table& table = side.mutable_table();
  const std::uint32_t found = side.RowOf(id);
  const bool missing = found == kNoRow;
  const PagedRow row(missing ? table.size() : found, state.page_shift());
  const std::span<PagedArray> columns = AllColumns(table);
  for (const PagedArray& column : columns.subspan(missing ? kIdColumn : kFirstFieldColumn)) {
    if (!column.CanPut(row)) return false;
  }
  const std::uint64_t version = NewStamp();
  if (missing) {
    side.ReserveSlot(id);
    side.SetRow(id, row.row);
    columns[kIdColumn].Put(row, &id, version);
  }
  for (std::size_t i = 0; i < shape.fields.size(); ++i) {
    columns[kFirstFieldColumn + shape.fields[i].position].Put(row, cells[i], version);
  }
  return true;
}

bool TryRemoveSparse(State& state, Entity id, ComponentId component) {
  SideTable& side = state.mutable_side_table(component);
  const std::uint32_t found = side.RowOf(id);
  if (found == kNoRow) return state.Alive(id);
  Table& table = side.mutable_table();
  const PagedRow row(found, state.page_shift());
  const PagedRow last(table.size() - 1, state.page_shift());
  if (!CanTakeRow(table, row, last)) return false;
  const Entity filler = table.IdAt(last.row);
  side.ReserveSlot(id);
  side.ReserveSlot(filler);

  side.SetRow(filler, found);
  side.SetRow(id, kNoRow);
  TakeRow(table, row, last);
  return true;
}

bool TryAdd(State& state, Entity id, const RowShape& shape, RowCells cells) {
  const Location at = state.Locate(id);
  if (shape.kind == RowShape::Kind::kGeneral || !at.alive() || !HasNoNull(shape, cells)) {
    return false;
  }
  if (shape.kind == RowShape::Kind::kOnePlainSparse) return TryWriteSparse(state, id, shape, cells);
  const std::optional<ArchetypeId> to =
      KnownEdge(state, shape.last_add, at.archetype, shape.components, {});
  if (!to) return false;
  return *to == at.archetype ? TryWriteInArchetype(state, at, shape, cells)
                             : TryMove(state, at, *to, &shape, cells);
}

bool TrySet(State& state, Entity id, const RowShape& shape, RowCells cells) {
  if (shape.kind == RowShape::Kind::kGeneral || !HasNoNull(shape, cells)) return false;
  for (const ComponentId component : shape.components) {
    if (!state.Has(id, component)) return false;
  }
  if (shape.kind == RowShape::Kind::kOnePlainSparse) return TryWriteSparse(state, id, shape, cells);
  const Location at = state.Locate(id);
  return at.alive() && TryWriteInArchetype(state, at, shape, cells);
}

bool TryRemove(State& state, Entity id, const RowShape& shape) {
  if (shape.kind == RowShape::Kind::kGeneral) return false;
  if (shape.kind == RowShape::Kind::kOnePlainSparse) {
    return TryRemoveSparse(state, id, shape.components[0]);
  }
  const Location at = state.Locate(id);
  if (!at.alive()) return false;
  const std::optional<ArchetypeId> to =
      KnownEdge(state, shape.last_remove, at.archetype, {}, shape.components);
  return to && (*to == at.archetype || TryMove(state, at, *to, nullptr, nullptr));
}

// The general ways are kept out of the calls below, which are otherwise inlined whole.
[[gnu::noinline]] Entity SpawnOneRow(Store& store, const RowShape& shape, RowCells cells) {
  Entity id;
  store.Spawn(shape.components, RowWrites(store.catalog(), shape, cells).view(), {&id, 1});
  return id;
}

[[gnu::noinline]] void WriteOneRow(Store& store, Entity id, std::span<const ComponentId> add,
                                   const RowShape& shape, RowCells cells) {
  store.Change({&id, 1}, add, {}, RowWrites(store.catalog(), shape, cells).view());
}

[[gnu::noinline]] void RemoveFromOneRow(Store& store, Entity id, const RowShape& shape) {
  store.Change({&id, 1}, {}, shape.components, {});
}

void ReserveRows(Table& table, std::size_t count) {
  const Selection rows = Selection::Run(table.size(), count);
  for (PagedArray& column : AllColumns(table)) column.Reserve(rows, false);
}

}  // namespace

RowShape::RowShape(const State& state, std::vector<ComponentId> components,
                   std::vector<FieldId> fields)
    : components(std::move(components)),
      fields(std::move(fields)),
      last_columns(this->fields.size()) {
  for (const ComponentId component : this->components) {
    const bool sparse = state.HasSideTable(component);
    if (!IsPlainComponent(state.catalog(), component) || (sparse && this->components.size() > 1)) {
      kind = Kind::kGeneral;
    } else if (sparse) {
      kind = Kind::kOnePlainSparse;
    }
  }
}

[[gnu::flatten]] Entity Store::SpawnOne(const RowShape& shape, RowCells cells) {
  Entity id;
  return TrySpawn(state_, shape, cells, id) ? id : SpawnOneRow(*this, shape, cells);
}

[[gnu::flatten]] void Store::AddOne(Entity id, const RowShape& shape, RowCells cells) {
  if (!TryAdd(state_, id, shape, cells)) WriteOneRow(*this, id, shape.components, shape, cells);
}

[[gnu::flatten]] void Store::SetOne(Entity id, const RowShape& shape, RowCells cells) {
  if (!TrySet(state_, id, shape, cells)) WriteOneRow(*this, id, {}, shape, cells);
}

[[gnu::flatten]] void Store::RemoveOne(Entity id, const RowShape& shape) {
  if (!TryRemove(state_, id, shape)) RemoveFromOneRow(*this, id, shape);
}

void Store::MakeRoom(std::span<const ComponentId> components, std::size_t count) {
  Atomically(state_, [&] {
    state_.mutable_directory().MakeRoom(count);
    std::vector<ComponentId> in_archetype;
    for (const ComponentId component : components) {
      if (state_.HasSideTable(component)) {
        ReserveRows(state_.mutable_side_table(component).mutable_table(), count);
      } else {
        in_archetype.push_back(component);
      }
    }
    ArchetypeGraph& graph = state_.mutable_archetypes();
    std::optional<ArchetypeId> to = KnownEdge(state_, kEmptyArchetype, in_archetype, {});
    if (!to) to = graph.AddEdge(catalog(), kEmptyArchetype, in_archetype, {});
    ReserveRows(graph.Mutable(*to).mutable_table(), count);
  });
}

}  // namespace entable::internal
