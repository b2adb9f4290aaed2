// changes(C, SNAPSHOT s) and changes(C, TICK n), which cost the pages that differ.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_CHANGES_TABLE_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_CHANGES_TABLE_H_

#include <memory>
#include <string>

#include "planner/plan.h"
#include "storage/state/timeline.h"

namespace entable::internal {

// Its columns are `entity`, `change`, and the old and the new value of each field in turn. Without
// a `snapshot` it is read for a tick. The timeline must outlive it.
std::shared_ptr<const ExternalTable> MakeChangesTable(const Component& component,
                                                      std::string snapshot,
                                                      const Timeline& timeline);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_CHANGES_TABLE_H_
