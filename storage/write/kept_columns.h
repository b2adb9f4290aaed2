// Pairs the columns of two archetypes, for a row that moves from one to the other.
#ifndef ENTABLE_STORAGE_WRITE_KEPT_COLUMNS_H_
#define ENTABLE_STORAGE_WRITE_KEPT_COLUMNS_H_

#include <cstddef>
#include <cstdint>

#include "storage/state/archetype.h"

namespace entable::internal {

// Calls visit(component, its first column in `source` or kNoColumn, its first column in `target`,
// its field count) for each component of `target`.
template <typename Visit>
void ForEachTargetComponent(const Archetype& source, const Archetype& target, const Visit& visit) {
  const auto old_components = source.components();
  const auto new_components = target.components();
  const auto old_columns = source.first_columns();
  const auto new_columns = target.first_columns();
  for (std::size_t i = 0, old = 0; i < new_components.size(); ++i) {
    while (old < old_components.size() && old_components[old] < new_components[i]) ++old;
    const bool kept = old < old_components.size() && old_components[old] == new_components[i];
    visit(new_components[i], kept ? old_columns[old] : kNoColumn, new_columns[i],
          new_columns[i + 1] - new_columns[i]);
  }
}

// Calls visit(source column, target column) for the ids and each field that both have.
template <typename Visit>
void ForEachKeptColumn(Archetype& source, Archetype& target, const Visit& visit) {
  Table& from = source.mutable_table();
  Table& to = target.mutable_table();
  visit(from.mutable_column(kIdColumn), to.mutable_column(kIdColumn));
  ForEachTargetComponent(
      source, target,
      [&](ComponentId, std::uint32_t old_column, std::uint32_t new_column, std::uint32_t fields) {
        for (std::uint32_t i = 0; old_column != kNoColumn && i < fields; ++i) {
          visit(from.mutable_column(old_column + i), to.mutable_column(new_column + i));
        }
      });
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_KEPT_COLUMNS_H_
