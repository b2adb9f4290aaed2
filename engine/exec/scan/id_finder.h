// The ways in which a scan can list its ids without reading its tables: its lookups, the sources of
// the links to one target, and the sparse sets of an OR.
//
// They race for a growing number of ids, so a choice costs a few times the best one, whatever the
// data. Which wins follows from the data alone.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_

#include <cstddef>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "engine/exec/expr/evaluator.h"
#include "engine/exec/scan/term_filter.h"
#include "planner/plan.h"

namespace entable::internal {

class IdFinder {
 public:
  // `terms` is nullptr for a relation or a singleton.
  IdFinder(const Scan& scan, const TermFilter* terms, const Scope& scope);

  // After TermFilter::Start. False if reading the tables is cheaper.
  bool Start() { return !ways_.empty() && Choose(); }
  // Each comes once; they may be dead, or lack the rest of the pattern.
  std::span<const Entity> ids() const { return ids_; }
  // A scan that stops early is given a few ids at first. While there are more, this replaces them
  // with several times as many others.
  bool has_more() const { return has_more_; }
  void FindMore();

 private:
  struct Lookup {
    const RowLookup* rows;
    // The entities; then for each range its equal keys, its lower bound and its upper.
    std::vector<FixedValue> values;
    std::vector<Vector> evaluated;
  };
  using SparseSets = std::span<const ComponentId>;
  using Way = std::variant<Lookup, const TermFilter::Link*, SparseSets>;

  bool Choose();
  // The most ids for which the way beats reading the tables.
  std::size_t BudgetOf(const Way& way);
  std::size_t RowsInTables();
  // Replaces the ids. False, with some of them found, if there are over `most`.
  bool Find(const Way& way, std::size_t most);
  bool Append(const Lookup& lookup, std::size_t most);
  bool Append(const TermFilter::Link* link, std::size_t most);
  bool Append(SparseSets sets, std::size_t most);
  void DropRepeats();

  const Scan& scan_;
  const TermFilter* terms_;
  const Execution& execution_;
  std::vector<Way> ways_;

  Array<Entity> ids_;
  std::optional<std::size_t> rows_in_tables_;
  bool has_more_ = false;
  std::size_t asked_ = 0;
  Array<Entity> given_;  // sorted
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_ID_FINDER_H_
