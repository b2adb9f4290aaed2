// Reads a predicate as the values that it allows in one column of a scan.
#ifndef ENTABLE_PLANNER_OPTIMIZE_KEY_BOUNDS_H_
#define ENTABLE_PLANNER_OPTIMIZE_KEY_BOUNDS_H_

#include <optional>
#include <vector>

#include "planner/optimize/predicates.h"
#include "planner/signature.h"

namespace entable::internal {

// Either `equal`, or one or both of the ends. They are of the column's type, read nothing of the
// scan, and neither fail nor change.
struct KeyInterval {
  ExprPtr equal;
  ExprPtr lower;
  ExprPtr upper;
  bool lower_inclusive = true;
  bool upper_inclusive = true;
};

struct KeyBounds {
  const ScanColumn* column = nullptr;
  std::vector<KeyInterval> intervals;
  // The predicate is true for every value in them, not just false outside.
  bool exact = true;
};

std::optional<KeyBounds> FindKeyBounds(const FunctionSignatures& functions,
                                       const FilteredScan& target, const Expr& predicate);

// Gives `interval` the ends of `other` that it lacks. False, with nothing changed, if they have an
// end in common.
bool CloseInterval(KeyInterval& interval, const KeyInterval& other);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_KEY_BOUNDS_H_
