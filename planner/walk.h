// Visiting expressions and plans, and the facts that follow from their shape.
//
// Nothing is remembered: each question costs one pass over the tree that it is asked about.
#ifndef ENTABLE_PLANNER_WALK_H_
#define ENTABLE_PLANNER_WALK_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/column_set.h"
#include "planner/expr.h"
#include "planner/plan.h"
#include "planner/statement_plan.h"

namespace entable::internal {

// The expressions of this node alone, or of a Write apart from its source. None is nullptr.
void ForEachExpr(const Plan& plan, absl::FunctionRef<void(const ExprPtr&)> visit);
void ForEachExpr(const Write& write, absl::FunctionRef<void(const ExprPtr&)> visit);
// The same, for a visitor that may replace them.
void ForEachExprSlot(Plan& plan, absl::FunctionRef<void(ExprPtr&)> visit);
void ForEachExprSlot(Write& write, absl::FunctionRef<void(ExprPtr&)> visit);

// The nodes of `expr` that have a subquery. It does not look inside their plans.
void ForEachSubquery(const Expr& expr, absl::FunctionRef<void(const Expr&)> visit);
// `plan` and every node below it, those of subqueries included, parents first.
void ForEachNode(const Plan& plan, absl::FunctionRef<void(const Plan&)> visit);

// Equality of structure, spans aside. Subqueries are the same only if they share their plan.
bool SameExpr(const Expr& a, const Expr& b);
// The same also for expressions that differ only in which column a kLet defines.
std::size_t HashExpr(const Expr& expr);

// For hash containers keyed by ExprPtr.
struct ExprHash {
  std::size_t operator()(const ExprPtr& expr) const { return HashExpr(*expr); }
};
struct ExprEqual {
  bool operator()(const ExprPtr& a, const ExprPtr& b) const { return SameExpr(*a, *b); }
};

inline bool IsCall(const Expr& expr, std::string_view name) {
  return expr.kind == ExprKind::kCall && expr.function->name == name;
}

// The columns that this node itself brings into being.
void AppendDefinedColumns(const Plan& plan, ColumnList& out);
// The columns that a node above `plan` could read, whatever Plan::output says.
ColumnSet ProducedColumns(const Plan& plan);
// With the outer columns of its subqueries, and without the columns of its own kLets.
ColumnSet ColumnsRead(const Expr& expr);
std::vector<ColumnId> ColumnsRead(const Window& window);
// Read inside `plan` but defined outside it.
ColumnSet OuterColumns(const Plan& plan);
// Read inside `plan` but defined outside it; sorted.
std::vector<CteId> OuterCtes(const Plan& plan);

// The first node at or below `plan` that is not a Filter or a Project.
const Plan& BelowRowByRow(const Plan& plan);
// Whether that is a Scan of the present, and `expr` the id of its rows.
bool IsIdOfEachRow(const Expr& expr, const Plan& plan);

bool HasSubquery(const Expr& expr);
// These look inside subqueries, and for a plan at every node below it.
bool IsVolatile(const Expr& expr);
bool IsVolatile(const Plan& plan);
// False only if no input can raise an error. Knows that arithmetic on widened INTs and small
// constants has room in 64 bits.
bool CanFail(const Expr& expr);
bool CanFail(const Plan& plan);
// The integer `expr` is at most 2 to this power away from zero.
int MagnitudeBits(const Expr& expr);

// `expr` with each column for which `replacement` gives an expression replaced by it. Unchanged
// subtrees are shared. It does not look inside the plans of subqueries.
ExprPtr SubstituteColumns(const ExprPtr& expr, absl::FunctionRef<ExprPtr(ColumnId)> replacement);
// `expr` with each outermost subtree for which `replacement` gives an expression replaced by it.
ExprPtr ReplaceSubtrees(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const Expr&)> replacement);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_WALK_H_
