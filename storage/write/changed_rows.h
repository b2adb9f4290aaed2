// Finds which rows of a run within one page a write has changed, in vector code. NULL equals NULL,
// and the rest as CellEqual says.
#ifndef ENTABLE_STORAGE_WRITE_CHANGED_ROWS_H_
#define ENTABLE_STORAGE_WRITE_CHANGED_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "common/vector.h"

namespace entable::internal {

// So long a run keeps a copy in the nearest cache. While one is compared, the next is fetched.
inline constexpr std::size_t kComparedRows = 512;

// The cells of a column, and those that they replace or that are about to replace them.
struct Overwrite {
  Vector stored;
  Vector other;
};

// These are for the rows in which any of the columns differs.
void StampChangedRows(std::span<const Overwrite> columns, std::span<std::int64_t> stamps,
                      std::int64_t time);
void ForEachChangedRun(std::span<const Overwrite> columns, std::size_t count,
                       absl::FunctionRef<void(std::size_t first, std::size_t count)> visit);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_CHANGED_ROWS_H_
