#include "engine/features/normal_forms/shared_values.h"

#include <algorithm>
#include <cmath>

#include "common/interrupt.h"
#include "common/limits.h"
#include "engine/exec/group_table.h"

namespace entable::internal {
namespace {

bool HoldSameValue(const Vector& values, std::size_t a, std::size_t b) {
  if (values.is_null(a) || values.is_null(b)) return values.is_null(a) == values.is_null(b);
  return VisitCell(values.type, [&]<typename T>(T /*zero*/) {
    const T* cells = values.cells<T>();
    if constexpr (std::floating_point<T>) {
      if (cells[a] == 0 && std::signbit(cells[a]) != std::signbit(cells[b])) return false;
    }
    return CellEqual(cells[a], cells[b]);
  });
}

std::optional<SharedValues::Conflict> FindConflict(const FieldValues& values,
                                                   const SharedValues& shared) {
  for (std::size_t column = 0; column < values.columns.size(); ++column) {
    CheckInterrupt();
    const Vector cells = values.columns[column].view();
    for (std::uint32_t row = 0; row < shared.groups.size(); ++row) {
      const std::uint32_t first = shared.first_rows[shared.groups[row]];
      if (!HoldSameValue(cells, first, row)) return SharedValues::Conflict{first, row, column};
    }
  }
  return std::nullopt;
}

}  // namespace

FieldValues::FieldValues(const State& state, ComponentId component,
                         std::span<const std::uint32_t> positions)
    : ids(state.IdsWith(component)) {
  Locations locations;
  state.Locate(ids, component, locations);
  for (const std::uint32_t position : positions) {
    CheckInterrupt();
    locations.Gather(position,
                     columns.emplace_back(state.catalog().field({component, position}).type));
  }
}

bool FieldValues::AllNull(std::size_t row) const {
  return std::ranges::all_of(
      columns, [&](const ColumnBuffer& column) { return column.view().is_null(row); });
}

SharedValues ShareValues(const FieldValues& values, std::size_t determinant_count) {
  const auto determinant = std::span(values.columns).first(determinant_count);
  std::vector<Type> types;
  for (const ColumnBuffer& column : determinant) types.push_back(column.type());
  GroupTable table(types);
  GroupTable::Lookup lookup;
  SharedValues shared;
  for (std::size_t first = 0; first < values.ids.size(); first += kBatchRows) {
    CheckInterrupt();
    std::vector<Vector> keys;
    for (const ColumnBuffer& column : determinant) keys.push_back(column.view().From(first));
    const std::size_t count = std::min(kBatchRows, values.ids.size() - first);
    shared.groups.append(table.FindOrAdd({count, keys}, lookup));
  }
  for (std::uint32_t row = 0; row < shared.groups.size(); ++row) {
    if (shared.groups[row] == shared.first_rows.size()) shared.first_rows.push_back(row);
  }
  shared.conflict = FindConflict(values, shared);
  return shared;
}

}  // namespace entable::internal
