// Makes a whole State of one whose tables were overwritten with cells that are not trusted.
//
// It brings the directories, the sparse sets and the indexes into line with the rows that differ,
// and checks those rows and their links, so it costs what changed.
#ifndef ENTABLE_STORAGE_WRITE_RECONCILE_H_
#define ENTABLE_STORAGE_WRITE_RECONCILE_H_

#include <map>

#include "storage/state/difference.h"
#include "storage/write/id_edit.h"

namespace entable::internal {

struct IdEdits {
  IdEdit entities;
  std::map<ComponentId, IdEdit> links;  // of every relation
};

// `next` is a copy of `before` in which only counters, archetypes, tables, removal logs and what
// holds SQL have changed. Gives how the two differ. What would break an invariant of storage fails
// as in StateBuilder, and `next` is then of no use.
Difference Reconcile(const State& before, State& next, const IdEdits& ids);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_RECONCILE_H_
