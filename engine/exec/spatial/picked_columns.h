// Those columns of one side of a join that something reads, with their rows in another order.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_PICKED_COLUMNS_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_PICKED_COLUMNS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/vector.h"
#include "planner/column_set.h"
#include "planner/plan.h"

namespace entable::internal {

class PickedColumns {
 public:
  PickedColumns(const Plan& side, const ColumnSet& read) : views_(side.output.size()) {
    for (std::size_t i = 0; i < side.output.size(); ++i) {
      if (read.Contains(side.output[i])) positions_.push_back(i);
    }
    buffers_.resize(positions_.size());
  }

  // Takes `rows` of the side's `columns`, and borrows their long texts.
  const std::vector<Vector>& Gather(std::span<const Vector> columns,
                                    std::span<const std::uint32_t> rows) {
    for (std::size_t pick = 0; pick < size(); ++pick) GatherOne(pick, columns, rows);
    return views_;
  }
  // Threads may each gather a different one.
  void GatherOne(std::size_t pick, std::span<const Vector> columns,
                 std::span<const std::uint32_t> rows) {
    const Vector& column = columns[positions_[pick]];
    if (buffers_[pick].type() != column.type) buffers_[pick] = ColumnBuffer(column.type);
    views_[positions_[pick]] = buffers_[pick].Gather(column, rows);
  }

  std::size_t size() const { return positions_.size(); }
  // One for each column of the side. Those that are not read have no cells.
  const std::vector<Vector>& views() const { return views_; }

 private:
  std::vector<std::size_t> positions_;
  std::vector<ColumnBuffer> buffers_;
  std::vector<Vector> views_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_PICKED_COLUMNS_H_
