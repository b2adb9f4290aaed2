// The components and fields that one of Store's single-row calls is about, worked out once, and the
// routes that such calls have taken. Valid for one version of the catalogue, and for one thread at
// a time.
#ifndef ENTABLE_STORAGE_WRITE_ROW_SHAPE_H_
#define ENTABLE_STORAGE_WRITE_ROW_SHAPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

// For each field of a RowShape, the address of a cell of its type (a std::string for TEXT, a
// Value for OBJECT), or nullptr for NULL.
using RowCells = const void* const*;

// Where a change takes a row from one table, with all that it writes at hand.
struct Route {
  // The column that a cell leaves and the one that it joins, either of which may be missing; and
  // their cells on the open pages.
  struct Lane {
    PagedArray* from = nullptr;
    PagedArray* to = nullptr;
    std::byte* hole = nullptr;
    std::byte* last = nullptr;
    std::byte* end = nullptr;
  };
  static constexpr std::size_t kNoPage = ~std::size_t{0};

  // The rest is good while the State's seal has this number.
  std::uint64_t seal = 0;
  ArchetypeId to{};
  PagedArray* side_slots = nullptr;
  // No page is shared of side_slots, or if there are none of the directory.
  bool owns_slots = false;

  // The ids. Then, for a row that leaves a table, each of its other columns.
  std::vector<Lane> leaving;
  // For each field of the shape.
  std::vector<Lane> written;

  // The open pages: those of the last row to leave, of the row that filled its hole, and of the
  // last to join. They have been found fit to write, and given new versions.
  std::size_t hole_page = kNoPage;
  std::size_t last_page = kNoPage;
  std::size_t end_page = kNoPage;
  std::size_t room = 0;  // the rows that the table has up to the end of end_page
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

#endif  // ENTABLE_STORAGE_WRITE_ROW_SHAPE_H_
