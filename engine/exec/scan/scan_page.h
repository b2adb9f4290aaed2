// One page of a table that a scan reads.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_SCAN_PAGE_H_
#define ENTABLE_ENGINE_EXEC_SCAN_SCAN_PAGE_H_

#include <cstddef>
#include <span>

#include "engine/exec/cache/matches.h"

namespace entable::internal {

struct ScanPage : MatchedTable {
  std::size_t rows() const { return table->RowsInPage(page); }
  std::span<const Entity> ids() const {
    return {table->ids().PageVector(page).cells<Entity>(), rows()};
  }

  std::size_t page;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_SCAN_PAGE_H_
