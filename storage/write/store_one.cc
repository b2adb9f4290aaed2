// Store's calls for one row: along a route where there is one, and else as a batch of one.
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/object.h"
#include "storage/write/checkpoint.h"
#include "storage/write/row_shape.h"
#include "storage/write/store.h"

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

void ReserveRows(Table& table, std::size_t count) {
  const Selection rows = Selection::Run(table.size(), count);
  for (std::size_t i = 0; i < table.column_count(); ++i) {
    table.mutable_column(i).Reserve(rows, false);
  }
}

}  // namespace

Entity Store::SpawnOne(const RowShape& shape, RowCells cells) {
  shape.MapSpawn(state_);
  Entity id = TrySpawnOne(shape, cells);
  if (id == Entity()) Spawn(shape.components, RowWrites(catalog(), shape, cells).view(), {&id, 1});
  return id;
}

void Store::AddOne(Entity id, const RowShape& shape, RowCells cells) {
  shape.MapAdd(state_, id);
  if (TryAddOne(id, shape, cells)) return;
  Change({&id, 1}, shape.components, {}, RowWrites(catalog(), shape, cells).view());
}

void Store::SetOne(Entity id, const RowShape& shape, RowCells cells) {
  shape.MapAdd(state_, id);
  if (TrySetOne(id, shape, cells)) return;
  Change({&id, 1}, {}, {}, RowWrites(catalog(), shape, cells).view());
}

void Store::RemoveOne(Entity id, const RowShape& shape) {
  shape.MapRemove(state_, id);
  if (!TryRemoveOne(id, shape)) Change({&id, 1}, {}, shape.components, {});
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
    std::optional<ArchetypeId> to =
        in_archetype.empty() ? kEmptyArchetype : graph.FindEdge(kEmptyArchetype, in_archetype, {});
    if (!to) to = graph.AddEdge(catalog(), kEmptyArchetype, in_archetype, {});
    ReserveRows(graph.Mutable(*to).mutable_table(), count);
  });
}

}  // namespace entable::internal
