// Recognises the ways to write a distance between the two sides of a join, and a bound on one.
//
// The left side is every column that is not in `right`, outer ones included. Only small expressions
// are looked into, and only the first few bands, so the cost is linear in the predicates.
#ifndef ENTABLE_PLANNER_OPTIMIZE_PROXIMITY_H_
#define ENTABLE_PLANNER_OPTIMIZE_PROXIMITY_H_

#include <optional>

#include "planner/optimize/predicates.h"
#include "planner/plan.h"
#include "planner/signature.h"

namespace entable::internal {

// The points, with no reach, if `expr` is the distance between them or its square.
std::optional<Proximity> AsDistance(const ExprPtr& expr, const ColumnSet& right);

// What holds of every pair that passes all of `predicates`.
std::optional<Proximity> FindProximity(const FunctionSignatures& functions,
                                       const Predicates& predicates, const ColumnSet& right);

// The same, and tight, if `predicate` is nothing but a simple bound on a distance.
std::optional<Proximity> AsTightBound(const FunctionSignatures& functions, const ExprPtr& predicate,
                                      const ColumnSet& right);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_PROXIMITY_H_
