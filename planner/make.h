// Small builders of expressions and plan nodes. They check nothing: the types must already fit.
#ifndef ENTABLE_PLANNER_MAKE_H_
#define ENTABLE_PLANNER_MAKE_H_

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/expr.h"
#include "planner/plan.h"
#include "planner/signature.h"

namespace entable::internal {

// `value` is NULL or of `type`.
ExprPtr MakeConstant(Value value, Type type, Span span = {});
ExprPtr MakeBool(bool value);
ExprPtr MakeBlob(std::string_view bytes, Span span = {});
std::shared_ptr<Expr> MakeParameter(std::uint32_t index, Type type, Span span = {});
ExprPtr MakeColumn(ColumnId id, Type type, Span span = {});
// A node that has nothing but arguments, such as kCase or kCoalesce.
ExprPtr MakeExpr(ExprKind kind, Type type, std::vector<ExprPtr> args, Span span = {});
ExprPtr MakeHas(ExprPtr entity, ComponentId component, Span span);
ExprPtr MakeCall(const Signature* function, std::vector<ExprPtr> args, Span span = {});
// Calls the overload of `name` that takes exactly the types of `args`; nullptr if there is none.
ExprPtr MakeOperator(const FunctionSignatures& functions, std::string_view name,
                     std::vector<ExprPtr> args, Span span = {});
// A copy of `expr` with other arguments.
ExprPtr WithArgs(const Expr& expr, std::vector<ExprPtr> args);

// These flatten their own kind and skip nullptr. One term gives itself, and none gives nullptr.
ExprPtr MakeAnd(std::vector<ExprPtr> terms, Span span = {});
ExprPtr MakeOr(std::vector<ExprPtr> terms, Span span = {});
// The terms that `predicate` joins with AND, in order; none for nullptr.
std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate);

template <typename Node>
PlanPtr MakePlan(Node node, std::vector<PlanPtr> inputs = {}) {
  auto plan = std::make_shared<Plan>();
  plan->node = std::move(node);
  plan->inputs = std::move(inputs);
  return plan;
}

// `input` itself if `predicate` is nullptr.
PlanPtr MakeFilter(PlanPtr input, ExprPtr predicate);
// `input` itself if there are no `columns`.
PlanPtr MakeProject(PlanPtr input, std::vector<Computed> columns);
// One row of no columns.
PlanPtr MakeSingleRow();
bool IsSingleRow(const Plan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_MAKE_H_
