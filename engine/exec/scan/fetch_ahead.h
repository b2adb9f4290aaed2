// Asks the cache for the tables that a loop is coming to. Small tables are scattered, and each ends
// before the CPU has noticed that it is being read. Each step needs what an earlier one fetched.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_
#define ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/exec/scan/scan_page.h"

namespace entable::internal {

// Calls visit(column) for those of the first `columns` positions that are in the table.
template <typename Visit>
void ForEachStoredColumn(const Table& table, const std::uint32_t* positions, std::size_t columns,
                         const Visit& visit) {
  for (const std::uint32_t position : std::span(positions, columns)) {
    if (position < kFetchedColumn) visit(table.column(position));
  }
}

// For a loop that is at tables[i], and looks at each one's size.
inline void FetchTablesAhead(std::span<const MatchedTable> tables, std::size_t i) {
  constexpr std::size_t kStep = 8;
  if (i + 2 * kStep >= tables.size()) return;
  Fetch(tables[i + 2 * kStep].table);
  Fetch(&tables[i + kStep].table->ids());
}

// For a loop that is at pages[i], and reads the cells. Kernels fetch the rest of a long page.
inline void FetchPagesAhead(std::span<const ScanPage> pages, std::size_t i, std::size_t columns) {
  static constexpr std::size_t kMostBytes = 1024;
  if (i + 1 == pages.size() || pages[i + 1].page != 0) return;
  const auto fetch = [&](std::size_t ahead, const auto& visit) {
    if (i + ahead >= pages.size()) return;
    ForEachStoredColumn(*pages[i + ahead].table, pages[i + ahead].positions, columns, visit);
  };
  if (i + 12 < pages.size()) Fetch(pages[i + 12].table);
  fetch(9, [](const PagedArray& column) { Fetch(&column); });
  fetch(6, [](const PagedArray& column) { Fetch(column.pages()); });
  const std::size_t ahead = pages[i].table->size() <= 16 ? 3 : 1;
  fetch(ahead, [](const PagedArray& column) {
    FetchBytes(column.PageVector(0).data,
               std::min(column.size() * column.cell_bytes(), kMostBytes));
  });
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_
