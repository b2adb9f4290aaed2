// The ids that a scan's own list of entities or its index ranges name.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_

#include <optional>
#include <vector>

#include "engine/exec/expr/evaluator.h"
#include "planner/plan.h"

namespace entable::internal {

inline bool NamesItsRows(const Scan& scan) {
  return !scan.entities.empty() || scan.index.has_value();
}

class IdFinder {
 public:
  IdFinder(const Scan& scan, const Scope& scope);

  // Replaces `ids`. Each comes once; they may be dead, or lack the rest of the pattern.
  void Find(Array<Entity>& ids);

 private:
  const Scan& scan_;
  const Execution& execution_;
  // The entities; or for each range its equal keys, its lower bound and its upper.
  std::vector<FixedValue> values_;
  std::vector<Vector> evaluated_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_
