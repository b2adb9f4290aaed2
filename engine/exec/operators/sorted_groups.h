// For a hash join with a range or an order: the rows of each key, sorted, so that those within a
// left row's bounds lie side by side and are found in O(log n).
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_SORTED_GROUPS_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_SORTED_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/operators/keyed_rows.h"
#include "engine/exec/row_order.h"

namespace entable::internal {

class SortedGroups {
 public:
  // One thread's readers of the range's bounds.
  class Bounds {
   public:
    Bounds(const Plan& plan, const Join& node, const Scope& scope);

   private:
    friend SortedGroups;

    std::optional<KeyReader> lower_;
    std::optional<KeyReader> upper_;
    Array<Bool> failed_;
  };

  SortedGroups(const Plan& plan, const Join& node, const Scope& scope);

  // Reorders the members, unless no order is wanted and the groups are too small to be worth it.
  void Build(const Rows& rows, RowsByKey& by_key);
  std::size_t bytes() const { return keys_.bytes() + values_.bytes(); }
  // Takes from the candidates of each left row those that are outside its bounds.
  void Narrow(const Batch& left, Bounds& bounds, std::span<Candidates> candidates) const;

 private:
  // Keeps the candidates from the bound on, in their order, or else those up to it.
  void Cut(const Vector& bounds, const Bool* failed, bool inclusive, bool keeps_later,
           std::span<Candidates> candidates) const;

  const Join& node_;
  const Execution& execution_;
  Evaluator evaluator_;
  ColumnPicker slicer_;
  std::vector<OrderKey> order_;
  Rows keys_;  // the expressions of the order, and then the group
  bool descending_ = false;
  bool is_sorted_ = false;
  ColumnBuffer values_;  // of the range, for each member
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_SORTED_GROUPS_H_
