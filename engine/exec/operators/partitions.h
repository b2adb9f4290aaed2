// Some whole partitions of a window's sorted rows, and the values of window functions over them.
//
// Each function takes time in proportion to the rows, or n log n, whatever the size of its frames.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_PARTITIONS_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_PARTITIONS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/frames.h"
#include "common/memory.h"
#include "common/vector.h"
#include "planner/plan.h"

namespace entable::internal {

// What a row is the first of.
enum class Boundary : std::uint8_t { kNone, kPeers, kPartition };

// Whether the call looks at which rows tie in the window's order.
bool NeedsPeers(const WindowCall& call);

class Partitions {
 public:
  // `columns` hold all the rows of the window's input, unsorted, as `layout` names them.
  Partitions(const Window& window, std::span<const ColumnId> layout,
             std::span<const Vector> columns)
      : window_(window), layout_(layout), columns_(columns) {}

  // `rows` are in the window's order, and the first begins a partition.
  void Show(std::span<const std::uint32_t> rows, std::span<const Boundary> boundaries);
  // Appends a value for each of those rows.
  void Compute(const WindowCall& call, ColumnBuffer& out);

 private:
  // Rows and groups of peers count from the first that was shown.
  struct Place {
    std::int64_t row;
    std::int64_t group;
    // Of its partition.
    std::int64_t begin;
    std::int64_t end;
    std::int64_t first_group;
    std::int64_t end_group;
  };

  template <typename Visit>
  void ForEachPlace(Visit visit) const;
  template <typename Cell, typename ValueAt>
  void AppendEach(ColumnBuffer& out, ValueAt value_at) const;

  const Vector& Unsorted(ColumnId column) const;
  // Valid until the next Compute.
  Vector Sorted(ColumnId column);

  void FindFrames(const WindowFrame& frame);
  void FindBounds(const WindowFrame& frame, bool is_end);
  template <typename Key>
  void FindRangeBounds(const Vector& keys, Key offset, FrameSide side, bool is_end);

  void ComputeBuckets(const WindowCall& call, ColumnBuffer& out);
  void ComputeNeighbours(const WindowCall& call, ColumnBuffer& out);
  void ComputeFromFrame(const WindowCall& call, ColumnBuffer& out);
  void ComputeAggregate(const WindowCall& call, ColumnBuffer& out);

  const Window& window_;
  std::span<const ColumnId> layout_;
  std::span<const Vector> columns_;

  std::span<const std::uint32_t> rows_;
  Array<std::uint32_t> groups_;      // the first row of each, and then the end
  Array<std::uint32_t> partitions_;  // the first group of each, and then the end
  Array<RowFrame> frames_;
  Array<std::uint32_t> picks_;
  std::vector<ColumnBuffer> sorted_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_PARTITIONS_H_
