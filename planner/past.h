// A scan of the past, seen from inside that past.
#ifndef ENTABLE_PLANNER_PAST_H_
#define ENTABLE_PLANNER_PAST_H_

#include "planner/plan.h"

namespace entable::internal {

// The ordinary Scan that `scan` is in the world of Past::catalog.
inline Scan InItsOwnTime(const Scan& scan) {
  using Kind = ScanColumn::Kind;
  Scan own = scan;
  own.table = scan.past->table;
  own.pattern = scan.past->pattern;
  own.past.reset();
  for (ScanColumn& column : own.columns) {
    if (column.kind == Kind::kPastId) column.kind = Kind::kId;
    if (column.kind == Kind::kPastField) column.kind = Kind::kField;
    if (column.kind == Kind::kPastPresence) column.kind = Kind::kPresence;
  }
  return own;
}

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_PAST_H_
