// Binding expressions. The work is spread over expressions.cc, predicates.cc and calls.cc.
//
// A `span` that these take has already been placed in the user's text (Binding::Place).
#ifndef ENTABLE_PLANNER_BIND_EXPRESSIONS_H_
#define ENTABLE_PLANNER_BIND_EXPRESSIONS_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

// A single value.
ExprPtr BindExpr(Scope& scope, const ast::Expr& expr);
// A single value or a row, as planner/bind/rows.h has it.
ExprPtr BindValue(Scope& scope, const ast::Expr& expr);
// The same, for an argument that has to be a vector.
ExprPtr BindVector(Scope& scope, const ast::Expr& expr);
// The expression of the result column that parts[0] names, or a member of it. nullptr if there is
// no such column in sight.
ExprPtr BindAlias(Scope& scope, ast::List<ast::Name> parts, Span span);
// Starts `clause` and binds its condition, in which NULL counts as false. nullptr for nullptr.
ExprPtr BindCondition(Scope& scope, const ast::Expr* condition, Clause clause);
// The leaves of BindValue.
std::vector<ExprPtr> BindRow(Scope& scope, const ast::Expr& expr);

ExprPtr BindComparison(Scope& scope, const ast::Binary& comparison, Span span);
ExprPtr BindBetween(Scope& scope, const ast::Between& between, Span span);
ExprPtr BindInList(Scope& scope, const ast::InList& in, Span span);
ExprPtr BindQuantified(Scope& scope, const ast::Quantified& quantified, Span span);
ExprPtr BindCall(Scope& scope, const ast::Call& call, Span span);

ExprPtr MakeFollow(Binding& binding, ExprPtr reference, const Component& component,
                   std::uint32_t position, Span span);

// A query inside an expression. With a `width` above 0 it must give that many columns.
BoundQuery BindExprQuery(Scope& scope, const ast::Query& query, std::size_t width);
// kScalarSubquery, kExists or kInSubquery.
std::shared_ptr<Expr> MakeSubquery(ExprKind kind, Type type, PlanPtr plan, ColumnId column,
                                   Span span);
std::string_view OperatorName(ast::BinaryOp op);
ExprPtr NegateIf(Binding& binding, bool negated, ExprPtr condition);
OrderKey MakeOrderKey(const ast::OrderItem& item, ExprPtr expr);

// Lets an expression use its operands more than once, yet evaluate each once.
class SharedOperands {
 public:
  explicit SharedOperands(Binding& binding) : binding_(binding) {}

  // Something that may be repeated, and that stands for `operand` inside what Wrap is given.
  ExprPtr Share(ExprPtr operand);
  // The same, but any small pure expression stands for itself, in plain sight of the optimiser.
  ExprPtr ShareUnlessSmall(ExprPtr operand);
  ExprPtr Wrap(ExprPtr body);

 private:
  ExprPtr Name(ExprPtr operand);

  Binding& binding_;
  std::vector<Computed> named_;
};

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_EXPRESSIONS_H_
