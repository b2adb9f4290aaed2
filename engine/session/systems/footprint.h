// The fields that an UPDATE reads and writes, to tell whether two may run together.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_FOOTPRINT_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_FOOTPRINT_H_

#include <optional>
#include <vector>

#include "planner/statement_plan.h"
#include "storage/schema/ids.h"

namespace entable::internal {

struct Footprint {
  // Whether one writes a field that the other reads or writes.
  bool ConflictsWith(const Footprint& other) const;
  // Whether one writes a field that the other reads through a reference, and so on any page.
  bool ConflictsAcrossRows(const Footprint& other) const;

  std::vector<FieldId> writes;
  std::vector<FieldId> touches;  // sorted, with the writes and those that it follows
  std::vector<FieldId> follows;  // sorted
};

// Only for an UPDATE that does nothing but set fields of the entities of one pattern, and has no
// subquery, check or random number.
std::optional<Footprint> FootprintOf(const StatementPlan& plan);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_FOOTPRINT_H_
