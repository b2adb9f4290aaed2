#include "engine/exec/expr/evaluator.h"

#include <algorithm>

#include "common/strings.h"
#include "engine/functions/function.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

bool ReadsOnlyColumns(const Expr& expr, const Scope& scope) {
  switch (expr.kind) {
    case ExprKind::kAlive:
    case ExprKind::kHas:
    case ExprKind::kFollow:
    case ExprKind::kSingleton:
    case ExprKind::kCurrentTick:
      return false;
    case ExprKind::kColumn:
      return !scope.Gives(expr.column);
    default:
      return std::ranges::all_of(expr.args,
                                 [&](const ExprPtr& arg) { return ReadsOnlyColumns(*arg, scope); });
  }
}

}  // namespace

std::size_t Evaluator::Add(const Expr& expr) {
  nodes_.push_back(compiler_.Compile(expr));
  return nodes_.size() - 1;
}

std::size_t Evaluator::AddPredicate(const Expr& expr) {
  nodes_.push_back(compiler_.CompilePredicate(expr));
  return nodes_.size() - 1;
}

Batch Evaluator::EvaluateAll(const Batch& batch) {
  Load(batch);
  results_.resize(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) results_[i] = Evaluate(i);
  return {batch.size, results_};
}

void Evaluator::NameEntity(Failure& failure) const {
  if (!failure.row.has_value()) return;
  const std::size_t row = *std::exchange(failure.row, std::nullopt);
  for (std::size_t i = 0; i < input_.size() && row < frame_.size; ++i) {
    const ColumnInfo& column = scope_.execution().plan.columns[ToIndex(input_[i])];
    if (column.type != Type::entity || frame_.columns[i].is_null(row)) continue;
    if (column.name == "entity" || column.name.ends_with(".entity")) {
      failure.message += Concat(", at entity ", to_string(frame_.columns[i].cells<Entity>()[row]));
      return;
    }
  }
}

FixedList::FixedList(Type type, std::span<const ExprPtr> items, const Scope& scope)
    : values_(type) {
  items_.reserve(items.size());
  for (const ExprPtr& item : items) Add(*item, scope);
}

void FixedList::Add(const Expr& item, const Scope& scope) {
  const bool constant = item.kind == ExprKind::kConstant;
  items_.push_back({&item, constant ? nullptr : std::make_unique<FixedValue>(item, scope)});
}

const ColumnBuffer& FixedList::Evaluate() {
  values_.Clear();
  for (const Item& item : items_) {
    if (item.value == nullptr) {
      values_.Append(item.expr->value);
      continue;
    }
    const Vector value = item.value->Evaluate();
    values_.Append({value.data, value.is_null(0) ? value.nulls : nullptr, value.type}, 1);
  }
  return values_;
}

std::vector<Type> TypesOfExprs(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

bool IsIndependent(const Expr& expr) { return !HasSubquery(expr) && !IsVolatile(expr); }

bool HasIndependentExprs(const Plan& plan) {
  bool independent = true;
  ForEachExpr(plan,
              [&](const ExprPtr& expr) { independent = independent && IsIndependent(*expr); });
  return independent;
}

bool IsRowLocal(const Expr& expr, const Scope& scope) {
  return IsIndependent(expr) && ReadsOnlyColumns(expr, scope);
}

bool HasRowLocalExprs(const Plan& plan, const Scope& scope) {
  bool local = true;
  ForEachExpr(plan, [&](const ExprPtr& expr) { local = local && IsRowLocal(*expr, scope); });
  return local;
}

std::size_t CostOfRow(const Expr& expr) {
  constexpr std::size_t kCostOfSlowStep = 4;
  // References are not counted: a second core takes long to read the rows that the first packed.
  std::size_t cost = HoldsBytes(expr.type) ? kCostOfSlowStep : 0;
  if (expr.kind == ExprKind::kCall &&
      !static_cast<const ScalarFunction*>(expr.function)->is_vector_loop) {
    cost += kCostOfSlowStep / 2;
  }
  for (const ExprPtr& arg : expr.args) cost += CostOfRow(*arg);
  return cost;
}

}  // namespace entable::internal
