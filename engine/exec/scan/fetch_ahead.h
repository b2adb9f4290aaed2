// Asks the cache for the tables that a loop is coming to. Small tables are scattered, and each ends
// before the CPU has noticed that it is being read. Each step needs what an earlier one fetched.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_
#define ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/exec/scan/scan_page.h"

namespace entable::internal {

// For a loop that is at tables[i], and looks at each one's size.
inline void FetchTablesAhead(std::span<const MatchedTable> tables, std::size_t i) {
  constexpr std::size_t kStep = 8;
  if (i + 2 * kStep >= tables.size()) return;
  Fetch(tables[i + 2 * kStep].table);
  Fetch(&tables[i + kStep].table->ids());
}

// For a loop that is at pages[i], and reads the cells. The CPU and the kernels fetch all but the
// first of them: asking for more here makes the loop wait.
inline void FetchPagesAhead(std::span<const ScanPage> pages, std::size_t i, std::size_t columns) {
  if (i + 1 == pages.size() || pages[i + 1].page != 0) return;
  const auto fetch = [&](std::size_t ahead, const auto& visit) {
    if (i + ahead >= pages.size()) return;
    const PagedArray* stored = &pages[i + ahead].table->ids();
    for (const std::uint32_t position : std::span(pages[i + ahead].positions, columns)) {
      if (position < kFetchedColumn) visit(stored[position]);
    }
  };
  if (i + 12 < pages.size()) Fetch(pages[i + 12].table);
  fetch(9, [](const PagedArray& column) { Fetch(&column); });
  fetch(6, [](const PagedArray& column) { Fetch(column.pages()); });
  fetch(pages[i].table->size() <= 16 ? 3 : 1,
        [](const PagedArray& column) { Fetch(column.PageVector(0).data); });
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_FETCH_AHEAD_H_
