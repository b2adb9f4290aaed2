#include "planner/make.h"

#include <algorithm>
#include <span>

namespace entable::internal {
namespace {

std::shared_ptr<Expr> NewExprNode(ExprKind kind, Type type, Span span) {
  auto expr = std::make_shared<Expr>();
  expr->kind = kind;
  expr->type = type;
  expr->span = span;
  return expr;
}

void AppendFlattened(ExprKind kind, const ExprPtr& term, std::vector<ExprPtr>& out) {
  if (term == nullptr) return;
  if (term->kind != kind) {
    out.push_back(term);
    return;
  }
  for (const ExprPtr& arg : term->args) AppendFlattened(kind, arg, out);
}

ExprPtr MakeConnective(ExprKind kind, std::vector<ExprPtr> terms, Span span) {
  if (terms.size() == 1) return std::move(terms[0]);
  std::vector<ExprPtr> flat;
  flat.reserve(terms.size());
  for (const ExprPtr& term : terms) AppendFlattened(kind, term, flat);
  if (flat.empty()) return nullptr;
  if (flat.size() == 1) return std::move(flat[0]);
  return MakeExpr(kind, Type::boolean, std::move(flat), span);
}

}  // namespace

ExprPtr MakeConstant(Value value, Type type, Span span) {
  auto expr = NewExprNode(ExprKind::kConstant, type, span);
  expr->value = std::move(value);
  return expr;
}

ExprPtr MakeBool(bool value) { return MakeConstant(value, Type::boolean); }

ExprPtr MakeBlob(std::string_view bytes, Span span) {
  return MakeConstant(std::as_bytes(std::span(bytes)), Type::blob, span);
}

std::shared_ptr<Expr> MakeParameter(std::uint32_t index, Type type, Span span) {
  auto expr = std::make_shared<Expr>();
  expr->kind = ExprKind::kParameter;
  expr->type = type;
  expr->span = span;
  expr->index = index;
  return expr;
}

ExprPtr MakeColumn(ColumnId id, Type type, Span span) {
  auto expr = NewExprNode(ExprKind::kColumn, type, span);
  expr->column = id;
  return expr;
}

ExprPtr MakeExpr(ExprKind kind, Type type, std::vector<ExprPtr> args, Span span) {
  auto expr = NewExprNode(kind, type, span);
  expr->args = std::move(args);
  return expr;
}

ExprPtr MakeHas(ExprPtr entity, ComponentId component, Span span) {
  auto expr = NewExprNode(ExprKind::kHas, Type::boolean, span);
  expr->args.push_back(std::move(entity));
  expr->field.component = component;
  return expr;
}

ExprPtr MakeCall(const Signature* function, std::vector<ExprPtr> args, Span span) {
  auto expr = NewExprNode(ExprKind::kCall, function->result, span);
  expr->function = function;
  expr->args = std::move(args);
  return expr;
}

ExprPtr MakeOperator(const FunctionSignatures& functions, std::string_view name,
                     std::vector<ExprPtr> args, Span span) {
  const auto fits = [](Type type, const ExprPtr& arg) { return type == arg->type; };
  for (const Signature* overload : functions.Overloads(name)) {
    const std::vector<Type>& types = overload->parameters;
    if (std::equal(types.begin(), types.end(), args.begin(), args.end(), fits)) {
      return MakeCall(overload, std::move(args), span);
    }
  }
  return nullptr;
}

ExprPtr WithArgs(const Expr& expr, std::vector<ExprPtr> args) {
  auto copy = std::make_shared<Expr>(expr);
  copy->args = std::move(args);
  return copy;
}

ExprPtr MakeAnd(std::vector<ExprPtr> terms, Span span) {
  return MakeConnective(ExprKind::kAnd, std::move(terms), span);
}

ExprPtr MakeOr(std::vector<ExprPtr> terms, Span span) {
  return MakeConnective(ExprKind::kOr, std::move(terms), span);
}

std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate) {
  std::vector<ExprPtr> conjuncts;
  AppendFlattened(ExprKind::kAnd, predicate, conjuncts);
  return conjuncts;
}

PlanPtr MakeFilter(PlanPtr input, ExprPtr predicate) {
  if (predicate == nullptr) return input;
  return MakePlan(Filter{std::move(predicate)}, {std::move(input)});
}

PlanPtr MakeProject(PlanPtr input, std::vector<Computed> columns) {
  if (columns.empty()) return input;
  return MakePlan(Project{std::move(columns)}, {std::move(input)});
}

PlanPtr MakeSingleRow() {
  Values values;
  values.rows.emplace_back();
  return MakePlan(std::move(values));
}

bool IsSingleRow(const Plan& plan) {
  const auto* values = std::get_if<Values>(&plan.node);
  return values != nullptr && values->columns.empty() && values->rows.size() == 1;
}

}  // namespace entable::internal
