// The components and fields that one of Store's single-row calls is about, worked out once. Valid
// for one version of the catalogue, and for one thread at a time.
#ifndef ENTABLE_STORAGE_ROW_SHAPE_H_
#define ENTABLE_STORAGE_ROW_SHAPE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "storage/state.h"

namespace entable::internal {

// For each field of a RowShape, the address of a cell of its type (a std::string for TEXT, a
// Value for OBJECT), or nullptr for NULL.
using RowCells = const void* const*;

struct RowShape {
  // A component is plain if it has no index, no tracking and only fields of fixed width.
  enum class Kind : std::uint8_t {
    kPlainInArchetypes,
    kOnePlainSparse,
    kGeneral,
  };

  RowShape() = default;
  // The components are distinct. The fields are all of theirs, component by component.
  RowShape(const State& state, std::vector<ComponentId> components, std::vector<FieldId> fields);

  std::vector<ComponentId> components;
  std::vector<FieldId> fields;
  Kind kind = Kind::kPlainInArchetypes;

  // What the last calls looked up, since the next is likely to need the same.
  struct LastEdge {
    std::uint64_t edges_version = 0;
    ArchetypeId from{};
    std::optional<ArchetypeId> to;
  };
  mutable LastEdge last_add;
  mutable LastEdge last_remove;
  // For each field, its column in the archetype that has this serial.
  mutable std::uint64_t last_serial = 0;
  mutable std::vector<std::uint32_t> last_columns;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_ROW_SHAPE_H_
