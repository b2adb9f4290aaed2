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
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/scope.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class PointRead {
 public:
  static bool Suits(const StatementPlan& plan, const State& state);
  PointRead(const StatementPlan& plan, const Scope& scope);
  PointRead(const PointRead&) = delete;
  PointRead& operator=(const PointRead&) = delete;

  // Appends the row, if there is one.
  void Run(Rows& result);

 private:
  // The id, or one key of the index.
  struct Key {
    Vector Evaluate(const Execution& execution);

    const Expr* expr;
    std::optional<FixedValue> value;  // none for a parameter
    Text cell = {};                   // holds any type
    std::uint32_t position = 0;       // in the archetype that last matched
  };
  struct Row {
    const Table* table = nullptr;
    std::uint32_t row = 0;
  };

  // These have no table if no row matches.
  Row FindByKeys();
  Row FindInSlot(std::uint32_t slot);
  Row RowOf(Entity id);
  bool HasKeys(Row row) const;
  void FetchLikelyRow(std::uint32_t slot) const;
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

  std::optional<IndexId> index_;
  std::vector<Key> keys_;
  std::vector<Vector> key_values_;
  std::optional<EntryLayout> layout_;
  std::optional<EntryBuilder> entry_;

  // The archetype that last matched, and where it has each of columns_.
  ArchetypeId archetype_ = kNoArchetype;
  std::uint64_t serial_ = 0;
  std::vector<std::uint32_t> positions_;
  std::uint32_t slot_minus_row_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_POINT_READ_H_
