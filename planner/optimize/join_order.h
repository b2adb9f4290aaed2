// Orders inner joins greedily: always the connected pair with the smallest estimated result, and a
// cross product only when no key connects any. Costs inputs times predicates.
#ifndef ENTABLE_PLANNER_OPTIMIZE_JOIN_ORDER_H_
#define ENTABLE_PLANNER_OPTIMIZE_JOIN_ORDER_H_

#include <array>
#include <cstddef>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/optimize/context.h"

namespace entable::internal {

using JoinInputs = absl::InlinedVector<std::size_t, 2>;

// A predicate, for the first join that has all the `inputs` that it reads.
struct JoinEdge {
  ExprPtr predicate;
  JoinInputs inputs;
  bool is_key = false;
  // For a key, the inputs of each of its arguments.
  std::array<JoinInputs, 2> sides = {};
};

// Joins two or more `inputs`. The `edges` that meet at one join keep their order.
PlanPtr OrderJoins(const OptimizerContext& context, const std::vector<PlanPtr>& inputs,
                   const std::vector<JoinEdge>& edges);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_JOIN_ORDER_H_
