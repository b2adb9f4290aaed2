// A set of columns, kept sorted. Small ones allocate nothing; a lookup is a binary search.
#ifndef ENTABLE_PLANNER_COLUMN_SET_H_
#define ENTABLE_PLANNER_COLUMN_SET_H_

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "planner/expr.h"

namespace entable::internal {

using ColumnList = absl::InlinedVector<ColumnId, 12>;

class ColumnSet {
 public:
  ColumnSet() = default;
  // In any order, with repeats.
  explicit ColumnSet(ColumnList columns) : columns_(std::move(columns)) {
    std::ranges::sort(columns_);
    columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
  }

  const ColumnId* begin() const { return columns_.data(); }
  const ColumnId* end() const { return columns_.data() + columns_.size(); }
  std::size_t size() const { return columns_.size(); }
  bool empty() const { return columns_.empty(); }

  bool Contains(ColumnId id) const { return std::binary_search(begin(), end(), id); }
  bool Intersects(const ColumnSet& other) const {
    const bool smaller = size() <= other.size();
    const ColumnSet& large = smaller ? other : *this;
    return std::ranges::any_of(smaller ? *this : other,
                               [&](ColumnId id) { return large.Contains(id); });
  }

 private:
  ColumnList columns_;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_COLUMN_SET_H_
