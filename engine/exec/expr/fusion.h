// Decides which expressions one loop can compute, and what that loop takes as its inputs.
//
// A loop computes every arm for every row, so its inputs are evaluated for every row too. They may
// therefore be only what is cheap, has no effect and cannot fail on a row. Anything else keeps the
// nodes above it out of a loop; its arguments and its siblings may still get loops of their own.
//
// A question costs a pass over the expression, which is given up if that is very large or deep.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_FUSION_H_
#define ENTABLE_ENGINE_EXEC_EXPR_FUSION_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "planner/expr.h"

namespace entable::internal {

// `input` is the layout of the batches.
bool CanFuse(const Expr& expr, std::span<const ColumnId> input);
// Whether it can be fused, and a loop would beat its nodes.
bool FusingPays(const Expr& expr, std::span<const ColumnId> input);

// For an expression that CanFuse. A uniform input has one value for all rows.
void ForEachLoopInput(const Expr& expr, std::span<const ColumnId> input,
                      absl::FunctionRef<void(const Expr&, bool is_uniform)> visit);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_FUSION_H_
