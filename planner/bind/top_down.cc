#include "planner/bind/top_down.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

class Inheritance {
 public:
  Inheritance(Binding& binding, const Write& write, ExprPtr parent)
      : binding_(binding), write_(write), parent_(std::move(parent)) {}

  // For what is computed before any entity is written.
  void RequireOld(const ExprPtr& operand) {
    if (Rewrite(operand) == operand) return;
    Fail(ErrorCode::unsupported,
         "the members of a vector cannot share this operand, which reads the new values that TOP "
         "DOWN hands on",
         operand->span, "write the vector as a tuple");
  }

  ExprPtr Rewrite(const ExprPtr& value) {
    ForEachSubquery(*value, [&](const Expr& holder) {
      ForEachNode(*holder.subquery, [&](const Plan& node) {
        ForEachExpr(node, [&](const ExprPtr& expr) { RefuseNewValues(*expr); });
      });
    });
    return ReplaceSubtrees(
        value, [&](const Expr& expr) { return ReadsNewValue(expr) ? Inherit(expr) : nullptr; });
  }

  std::vector<FetchedField> inherited() && { return std::move(inherited_); }

 private:
  bool ReadsNewValue(const Expr& expr) const {
    return expr.kind == ExprKind::kFollow && SameExpr(*expr.args[0], *parent_) &&
           std::ranges::count(write_.assignments, expr.field, &Assignment::field) != 0;
  }

  void RefuseNewValues(const Expr& expr) const {
    if (ReadsNewValue(expr)) {
      Fail(ErrorCode::unsupported, "a subquery cannot read the new values that TOP DOWN hands on",
           expr.span, "follow the reference outside the subquery");
    }
    for (const ExprPtr& arg : expr.args) RefuseNewValues(*arg);
  }

  ExprPtr Inherit(const Expr& follow) {
    auto found = std::ranges::find(inherited_, follow.field, &FetchedField::field);
    if (found == inherited_.end()) {
      const std::string name = Concat("parent's ", binding_.catalog().field(follow.field).name);
      found = inherited_.insert(found, {binding_.AddColumnFor(name, follow), follow.field});
    }
    ExprPtr value = binding_.Read(found->id, follow.span);
    const Pattern& pattern = std::get<Scan>(BelowRowByRow(*write_.source).node).pattern;
    if (std::ranges::count(pattern.all, follow.field.component) != 0) return value;
    // A parent that lacks the component has a new value that goes nowhere.
    return MakeExpr(ExprKind::kCase, follow.type,
                    {MakeHas(parent_, follow.field.component, follow.span), std::move(value),
                     MakeConstant({}, follow.type)},
                    follow.span);
  }

  Binding& binding_;
  const Write& write_;
  ExprPtr parent_;
  std::vector<FetchedField> inherited_;
};

}  // namespace

void BindTopDown(Scope& scope, const ast::Update& update, Write& write) {
  Binding& binding = scope.binding;
  const Span span = binding.Place(update.top_down_by->span);
  scope.clause = {"TOP DOWN BY"};
  ExprPtr parent =
      Expect(binding, BindExpr(scope, *update.top_down_by), Type::entity, "TOP DOWN BY");
  if (write.table) {
    Fail(ErrorCode::invalid_statement, "TOP DOWN orders entities, and these rows are none", span);
  }
  if (IsVolatile(*parent) || HasSubquery(*parent)) {
    Fail(ErrorCode::invalid_statement, "TOP DOWN BY takes a reference, such as an ENTITY field",
         span);
  }
  Inheritance inheritance(binding, write, parent);
  for (const Computed& operand : scope.shared) inheritance.RequireOld(operand.expr);
  for (Assignment& assignment : write.assignments)
    assignment.value = inheritance.Rewrite(assignment.value);
  if (parent->kind != ExprKind::kColumn) {
    const ColumnId id = binding.AddColumn("parent", Type::entity);
    write.source = binding.NewProject(std::move(write.source), {{id, std::move(parent)}});
    parent = binding.Read(id, span);
  }
  write.top_down = {std::move(parent), std::move(inheritance).inherited()};
}

}  // namespace entable::internal::binder
