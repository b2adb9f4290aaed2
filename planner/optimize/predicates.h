// Taking predicates apart, and telling what their parts may do.
#ifndef ENTABLE_PLANNER_OPTIMIZE_PREDICATES_H_
#define ENTABLE_PLANNER_OPTIMIZE_PREDICATES_H_

#include <cstddef>
#include <vector>

#include "planner/column_set.h"
#include "planner/expr.h"
#include "planner/plan.h"

namespace entable::internal {

// Conjuncts in the order of evaluation: one that can fail sees only rows that passed those before.
using Predicates = std::vector<ExprPtr>;

// The conjuncts of `predicate`, which may be nullptr, with those that all arms of an OR share
// taken out of it.
Predicates SplitPredicate(const ExprPtr& predicate);
void AppendPredicates(Predicates& to, Predicates more);
// Filters `plan`, extending its own Filter if it is one.
PlanPtr AddFilter(PlanPtr plan, Predicates predicates);

// Whether `expr` may be evaluated on any rows, any number of times.
bool IsHarmless(const Expr& expr);
// Whether `expr` has at most `nodes` nodes and no subquery, so that copies of it are cheap.
bool IsSmall(const Expr& expr, std::size_t nodes = 64);
// A scalar subquery that has one value for the whole statement, and cannot fail.
bool IsConstantSubquery(const Expr& expr);
bool EvaluatesVolatile(const Plan& node);

bool Reads(const Expr& expr, const ColumnSet& columns);
bool ReadsOnly(const Expr& expr, const ColumnSet& columns);

// `expr` without a cast to a wider number that keeps every value.
const Expr& Unwidened(const Expr& expr);

// `=`, or IS NOT DISTINCT FROM.
bool IsEquality(const Expr& expr);
// Whether `predicate` equates something of `inner` alone with other columns alone.
bool IsCorrelation(const Expr& predicate, const ColumnSet& inner);
// Whether `predicate` cannot be true when all of `columns` are NULL.
bool RejectsNulls(const Expr& predicate, const ColumnSet& columns);

// A Scan, or a Filter over one that is not volatile. `scan` is nullptr for any other plan.
struct FilteredScan {
  explicit FilteredScan(const PlanPtr& plan);

  const ScanColumn* Find(ColumnId id) const;
  // Whether `expr` is the entity of each row.
  bool IsEntity(const Expr& expr) const;

  PlanPtr node;
  Scan* scan = nullptr;
  ExprPtr predicate;  // may be null
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_PREDICATES_H_
