// The query that only tests and computes on the fields of one entity, named by its id or by a
// unique key. Operators would spend twice as long on their batches of one row as the lookup itself
// takes.
#ifndef ENTABLE_ENGINE_EXEC_POINT_READ_H_
#define ENTABLE_ENGINE_EXEC_POINT_READ_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/exec/cache/matches.h"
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
  // Entity{} if there is none.
  Entity FindId();
  void FetchLikelyRow(Entity id) const;
  // False if the scan does not match the archetype.
  bool Meet(ArchetypeId id, const Archetype& archetype);

  void Compute(const Table& table, std::uint32_t row, Rows& result);

  const Scan& scan_;
  const Execution& execution_;
  Matches& matches_;
  // Those of the result, or with an evaluator those of the scan.
  std::vector<const ScanColumn*> columns_;

  // Has the result's columns, then the predicate if there is one.
  std::optional<Evaluator> evaluator_;
  bool filters_ = false;
  std::vector<ExprPtr> picked_;
  std::vector<Vector> inputs_;

  // The id or the one key is a parameter, or else the finder works it out.
  std::optional<std::size_t> parameter_;
  std::optional<IdFinder> finder_;
  Array<Entity> ids_;

  // The archetype that last matched, and where it has each of columns_.
  ArchetypeId archetype_ = kNoArchetype;
  std::uint64_t serial_ = 0;
  std::vector<std::uint32_t> positions_;
  std::uint32_t slot_minus_row_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_POINT_READ_H_
