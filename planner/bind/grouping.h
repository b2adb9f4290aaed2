// Aggregates and GROUP BY.
//
// Expressions are first bound over the rows of FROM, with each aggregate as a column. Once all of
// them are known, a Grouping lifts them onto the groups.
#ifndef ENTABLE_PLANNER_BIND_GROUPING_H_
#define ENTABLE_PLANNER_BIND_GROUPING_H_

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/bind/scope.h"
#include "planner/bind/types.h"
#include "planner/walk.h"

namespace entable::internal::binder {

// Gives `call` its function, and converts its arguments to fit.
Overload ResolveAggregate(Binding& binding, std::string_view name, AggregateCall& call);

// Resolves `call`, and hands it to the innermost scope whose columns it reads. Returns
// its value. Moves from `call` and `order`.
ExprPtr RegisterAggregate(Scope& scope, std::string_view name, AggregateCall& call,
                          std::vector<OrderKey>& order);

// Has the operands of Scope::shared from `first` on computed for each row, before it is grouped.
void ShareWithAggregates(Scope& scope, std::size_t first, Span span);

// `rows` itself if there is no `order`.
PlanPtr SortRows(Binding& binding, PlanPtr rows, std::vector<OrderKey> order);

// SameExpr, where it does not matter which column a kLet defines.
bool Equivalent(const Expr& a, const Expr& b);
// Finds an Equivalent expression in one step. The expressions must outlive it.
struct Equivalence {
  std::size_t operator()(const Expr* expr) const { return HashExpr(*expr); }
  bool operator()(const Expr* a, const Expr* b) const { return Equivalent(*a, *b); }
};
template <typename T>
using ExprMap = std::unordered_map<const Expr*, T, Equivalence, Equivalence>;

// ReplaceSubtrees that also rewrites, in place, the plans of subqueries.
ExprPtr ReplaceEverywhere(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const Expr&)> replacement);

class Grouping {
 public:
  // With `one_row_each`, as in UPDATE ... FROM, a column that the keys do not determine may be
  // read too, and fails at run time for a group of several rows.
  explicit Grouping(Scope& scope, bool one_row_each = false)
      : scope_(scope), one_row_each_(one_row_each) {}

  void AddKey(const ExprPtr& key);
  // After the other keys. Each of `steps` is left out in turn, from the last, and is then NULL.
  void AddRollup(std::span<const std::vector<ExprPtr>> steps);
  // `expr` over the groups. At most once for an expression, as its subqueries change in place.
  ExprPtr Lift(const ExprPtr& expr);
  // Lifts the inputs of the scope's windows, too.
  PlanPtr Finish(PlanPtr input);

 private:
  // The step of a ROLLUP that a row is counted in, and a column that is NULL if it is no real row.
  struct Rollup {
    std::size_t steps = 0;
    ExprPtr level;
    ExprPtr present;
    bool has_grand_total = false;
  };

  void CheckKey(const ExprPtr& key) const;
  PlanPtr RepeatForEachLevel(PlanPtr input, const Rollup& rollup);
  ExprPtr LiftNode(const Expr& expr);
  // Whether the keys hold its entity, or all of a primary key.
  bool IdentifiesRow(const Source& source) const;
  ColumnId Carry(const Expr& column);

  Scope& scope_;
  bool one_row_each_;
  std::vector<Computed> keys_;
  std::optional<Rollup> rollup_;
  ExprMap<ColumnId> computed_keys_;
  // From a column of the rows to the key or the aggregate that gives it.
  std::unordered_map<ColumnId, ColumnId> lifted_;
  std::unordered_set<ColumnId> key_columns_;
  std::unordered_set<const Source*> identified_;
};

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_GROUPING_H_
