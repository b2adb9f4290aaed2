// Which rows differ between two States.
//
// A page that both share is passed over, so the cost is a look at each archetype and each page of
// the columns that were written, and a comparison of those pages that are not shared.
#ifndef ENTABLE_STORAGE_STATE_DIFFERENCE_H_
#define ENTABLE_STORAGE_STATE_DIFFERENCE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

// In ascending order.
using RowNumbers = Array<std::uint32_t>;

// Two cells of one type are the same if both are NULL, or their bits or their texts are.
bool AreSameCell(const Vector& a, std::size_t row_of_a, const Vector& b, std::size_t row_of_b);
// Among the rows from `first` up to `end`, which both have.
void AppendDifferingRows(const PagedArray& a, const PagedArray& b, std::size_t first,
                         std::size_t end, RowNumbers& rows);
// Among all the rows that both have.
RowNumbers DifferingRows(const PagedArray& a, const PagedArray& b);
void Unite(RowNumbers& rows, const RowNumbers& more);

// Calls visit(Selection) with the `listed` rows, and with those from `common` up to `size`.
template <typename Visit>
void ForListedAndLater(const RowNumbers& listed, std::size_t common, std::size_t size,
                       const Visit& visit) {
  if (!listed.empty()) visit(Selection::List(listed));
  if (common < size) visit(Selection::Run(common, size - common));
}

struct TableDifference {
  struct Side {
    std::size_t size() const { return table == nullptr ? 0 : table->size(); }

    const Table* table = nullptr;  // null if the State has no such table
    ArchetypeId archetype = kNoArchetype;
  };

  // How many rows both have.
  std::size_t common() const { return std::min(before.size(), after.size()); }
  // Calls visit(Selection) with the rows of that side whose cell the other side does not have.
  template <typename Visit>
  void ForRows(const Side& side, std::size_t column, const Visit& visit) const {
    if (side.table != nullptr) ForListedAndLater(rows[column], common(), side.size(), visit);
  }

  Side before;
  Side after;
  std::optional<ComponentId> side_table;
  // For each column, among the common rows. One that has another id, or other ends, is in all.
  std::vector<RowNumbers> rows;
};
using Difference = std::vector<TableDifference>;

// The archetype in `graph` that has the components and links of `archetype`, or kNoArchetype.
ArchetypeId CounterpartIn(const ArchetypeGraph& graph, const Archetype& archetype,
                          ArchetypeId likely);

// The tables that differ in a row, and the archetypes that differ in their number.
// REQUIRES: both have the same components, by the same ids. A null `before` has no tables.
Difference Compare(const State* before, const State& after);

// Calls visit(component, its first column) for each component of that side.
template <typename Visit>
void ForEachComponentOf(const State& state, const TableDifference& table,
                        const TableDifference::Side& side, const Visit& visit) {
  if (table.side_table)
    return visit(state.catalog().component(*table.side_table), kFirstFieldColumn);
  const Archetype& archetype = state.archetype(side.archetype);
  for (std::size_t i = 0; i < archetype.components().size(); ++i)
    visit(state.catalog().component(archetype.components()[i]), archetype.first_columns()[i]);
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_DIFFERENCE_H_
