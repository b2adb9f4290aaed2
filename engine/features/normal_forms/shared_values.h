// The data of a NORMALIZE: the distinct values of the fields that move, once it is certain that
// nothing is lost by keeping each only once.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SHARED_VALUES_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SHARED_VALUES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/vector.h"
#include "storage/state/state.h"

namespace entable::internal {

// Some fields of every row of a component or a relation. Long texts are borrowed from the State.
struct FieldValues {
  FieldValues(const State& state, ComponentId component, std::span<const std::uint32_t> positions);

  bool AllNull(std::size_t row) const;

  Array<Entity> ids;
  std::vector<ColumnBuffer> columns;
};

struct SharedValues {
  struct Conflict {
    std::uint32_t first_row = 0;
    std::uint32_t row = 0;
    std::size_t column = 0;
  };

  Array<std::uint32_t> groups;      // by row
  Array<std::uint32_t> first_rows;  // by group
  // Two rows of one group that differ, if only in the sign of a zero.
  std::optional<Conflict> conflict;
};

// Groups the rows by the first `determinant_count` columns.
SharedValues ShareValues(const FieldValues& values, std::size_t determinant_count);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SHARED_VALUES_H_
