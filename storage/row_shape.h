// The components and fields that one of Store's single-row calls is about, worked out once, and the
// routes that such calls have taken. Valid for one version of the catalogue, and for one thread at
// a time.
#ifndef ENTABLE_STORAGE_ROW_SHAPE_H_
#define ENTABLE_STORAGE_ROW_SHAPE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "storage/state.h"

namespace entable::internal {

// For each field of a RowShape, the address of a cell of its type (a std::string for TEXT, a
// Value for OBJECT), or nullptr for NULL.
using RowCells = const void* const*;

// The columns of a table, whose lists of pages no copy of the State shares.
struct OwnedColumns {
  std::span<PagedArray> all;
  // Those with a page that may be shared or hold a NULL, and so must be looked at before a write.
  std::vector<const PagedArray*> watched;
};

// Where a change takes a row from one table, with all that it writes at hand.
struct Route {
  // The rest is good while the State's seal has this number.
  std::uint64_t seal = 0;
  // No column is watched, and every page of the directory, or of the side table's slots, is owned.
  bool clear = false;
  ArchetypeId to{};
  PagedArray* side_slots = nullptr;
  // Only a row that changes archetype has a source.
  OwnedColumns source;
  OwnedColumns target;
  // For each column of the source its twin in the target, or nullptr.
  std::vector<PagedArray*> twins;
  // For each field of the shape, its column in the target.
  std::vector<PagedArray*> written;
};

struct RowShape {
  // A component is plain if it has no index, no tracking and only fields of fixed width.
  enum class Kind : std::uint8_t {
    kPlainInArchetypes,
    kOnePlainSparse,
    kGeneral,
  };
  // By the archetype that they start from.
  using Routes = std::vector<std::unique_ptr<Route>>;

  RowShape() = default;
  // The components are distinct. The fields are all of theirs, component by component.
  RowShape(const State& state, std::vector<ComponentId> components, std::vector<FieldId> fields);

  // These make the route good, unless the change would need a new archetype, or a table that it
  // writes is shared or holds objects.
  void MapSpawn(State& state) const;
  void MapAdd(State& state, Entity id) const;
  void MapRemove(State& state, Entity id) const;

  std::vector<ComponentId> components;
  std::vector<FieldId> fields;
  Kind kind = Kind::kPlainInArchetypes;

  mutable Route spawn;
  mutable Route sparse;
  mutable Routes adds;
  mutable Routes removes;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_ROW_SHAPE_H_
