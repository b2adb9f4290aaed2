// Aggregation on one thread: Groups holds the state, and a Grouper feeds it batches.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_GROUPER_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_GROUPER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operator.h"
#include "engine/exec/operators/totals_loop.h"
#include "engine/functions/function.h"

namespace entable::internal {

// The groups of some run of rows, and the state of each call for each of them.
class Groups final : public Partial {
 public:
  explicit Groups(const Aggregate& node);

  std::size_t size() const { return node_.keys.empty() ? 1 : table_.size(); }
  std::size_t bytes() const;

  void Clear();
  // Each row's group, or nullptr if there are no keys.
  const std::uint32_t* Number(const Batch& keys, GroupTable::Lookup& lookup);
  void Update(std::size_t call, const Batch& args, const std::uint32_t* groups);
  void AddTotal(std::size_t call, const Total& total) { accumulators_[call]->AddTotal(total); }
  void Merge(const Groups& later, GroupTable::Lookup& lookup);
  void Finish(Rows& out);

 private:
  template <typename Step>
  void BlamingCall(std::size_t call, Step step) const;
  void Extend();

  const Aggregate& node_;
  GroupTable table_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<Vector> views_;
};

// Evaluates one call's arguments, and hands its accumulator the rows that FILTER and DISTINCT keep.
class CallFeeder {
 public:
  CallFeeder(const AggregateCall& call, std::size_t number, Evaluator& evaluator);

  void Start();
  // For the batch that `evaluator` has loaded. `wanted` and `groups` may be null.
  void Feed(Evaluator& evaluator, std::size_t size, const Bool* wanted, const std::uint32_t* groups,
            Groups& out);

 private:
  const Bool* NullOutside(const Bool* kept, const Bool* nulls, std::size_t size);
  Batch KeepFirstSeen(const Batch& rows);

  std::size_t number_;
  // Then a NULL is as good as no row, and cheaper to make.
  bool takes_totals_;
  std::optional<std::size_t> filter_;
  std::vector<std::size_t> args_;
  std::vector<Vector> columns_;
  ColumnPicker filtered_;
  std::optional<GroupTable> seen_;
  GroupTable::Lookup lookup_;
  Array<Bool> mask_;
  ColumnPicker first_seen_;
};

struct GrouperInput {
  const Plan& rows;
  // That of a Filter between `rows` and the aggregate, which then has no operator of its own.
  const Expr* predicate = nullptr;
  bool suits_loop = false;
};

// It follows from the plan alone, since it decides how floats round.
GrouperInput GrouperInputOf(const Plan& aggregate);

class Grouper {
 public:
  Grouper(const Aggregate& node, const GrouperInput& input, const Scope& scope);

  void Start();
  void AddMorsel(Operator& input, std::size_t morsel, std::size_t worker, Groups& out);
  // How many rows have ever met the predicate, for EXPLAIN ANALYZE.
  std::size_t matched() const { return matched_; }

  GroupTable::Lookup lookup;
  std::vector<std::unique_ptr<Groups>> of_morsels;  // each made when first needed

 private:
  bool AddTotals(const Batch& batch, Groups& out);
  void AddRows(const Batch& batch, Groups& out);

  const Aggregate& node_;
  const GrouperInput input_;
  const Scope& scope_;
  Evaluator evaluator_;  // the keys, then the predicate, then the calls
  std::vector<Vector> keys_;
  std::vector<CallFeeder> feeders_;
  Warmth warmth_;
  std::unique_ptr<TotalsLoop> loop_;
  std::size_t matched_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_GROUPER_H_
