// The query that only fetches fields of one entity, named by its id or by a unique key. Operators
// would spend twice as long on their batches of one row as the lookup itself takes.
#ifndef ENTABLE_ENGINE_EXEC_POINT_READ_H_
#define ENTABLE_ENGINE_EXEC_POINT_READ_H_

#include <vector>

#include "engine/cache/matches.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/exec/scope.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class PointRead {
 public:
  static bool Suits(const StatementPlan& plan, const State& state);
  PointRead(const StatementPlan& plan, const Scope& scope);

  // Appends the row, if there is one.
  void Run(Rows& result);

 private:
  const Execution& execution_;
  Matches& matches_;
  IdFinder finder_;
  Array<Entity> ids_;
  std::vector<ScanColumn> columns_;  // of the result
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_POINT_READ_H_
