// Values of several leaves: tuples, composites and vectors. The binder takes them apart, so a plan
// holds only their leaves.
//
// An operand that several leaves read is repeated in each if it is pure and small, which costs
// nothing once it is compiled. Any other is named in Scope::shared. It stays there until a single
// value is made of those leaves, which evaluates it in a kLet, or they reach a select list or a
// write, which computes it as a column.
#ifndef ENTABLE_PLANNER_BIND_ROWS_H_
#define ENTABLE_PLANNER_BIND_ROWS_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

inline bool IsRow(const ExprPtr& value) { return value->kind == ExprKind::kRow; }

// Without `names` the leaves are x, y, z and w, or numbered if they are more.
ExprPtr MakeRow(Binding& binding, std::vector<ExprPtr> leaves, Span span,
                std::vector<std::string_view> names = {});
// Named like the first of `models` that has names.
ExprPtr MakeRowLike(Binding& binding, std::vector<ExprPtr> leaves, Span span,
                    std::span<const ExprPtr> models);
// The leaves of a row, or else the value alone. Valid while `value` is.
inline std::span<const ExprPtr> Leaves(const ExprPtr& value) {
  return IsRow(value) ? std::span(value->args) : std::span(&value, 1);
}
std::string_view LeafName(Binding& binding, const ExprPtr& row, std::size_t position);
// (row).path
ExprPtr SelectMember(Binding& binding, const ExprPtr& row, const ast::Name& path, Span span);
// Turns each NULL among `values` into a row as wide as the others, and gives that width.
std::size_t RequireOneWidth(Binding& binding, std::span<ExprPtr> values, std::string_view what);
// Leaf `position` of each of `rows`.
std::vector<ExprPtr> LeavesAt(std::span<const ExprPtr> rows, std::size_t position);
[[noreturn]] void FailNotSingle(Binding& binding, const ExprPtr& row);

// Something that stands for `operand`, and that `uses` leaves may read.
ExprPtr ShareAmongLeaves(Scope& scope, ExprPtr operand, std::size_t uses);
// The same for each leaf of a value that a name will stand for. Each use is then to be counted.
ExprPtr ShareValue(Scope& scope, const ExprPtr& value);
void CountRepeat(Binding& binding, const Expr& leaf, Span span);

class ValueList final : public NamedValues {
 public:
  explicit ValueList(Binding& binding) : binding_(binding) {}

  // `value` is one that ShareValue gave.
  void Add(std::string_view name, ExprPtr value) { values_.emplace(name, std::move(value)); }
  ExprPtr Find(const ast::Name& name) override;
  void AppendNames(std::vector<std::string>& names) const override;

 private:
  Binding& binding_;
  NameMap<ExprPtr> values_;
};

// Takes the operands from `first` on out of Scope::shared.
std::vector<Computed> TakeShared(Scope& scope, std::size_t first = 0);
// Puts them back, to be evaluated only where `condition`, which may be repeated, is true.
void RestoreShared(Scope& scope, std::span<const Computed> shared, const ExprPtr& condition);
// `body` inside a kLet for each of `shared`.
ExprPtr WrapInLets(std::vector<Computed> shared, ExprPtr body);
PlanPtr ProjectShared(Binding& binding, PlanPtr input, std::vector<Computed> shared);
// For a clause that has nowhere to compute them.
void RefuseShared(std::span<const Computed> shared, std::string_view clause);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_ROWS_H_
