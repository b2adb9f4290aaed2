// The filter and all the counts and sums of an aggregate without keys as one loop, for one thread.
// It stores nothing but totals.
//
// A float is added where its row lies in the batch, as SumFloats adds it. So a batch that the loop
// hands back gives the same bits, if the rows that do not count are made NULL and not left out.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_TOTALS_LOOP_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_TOTALS_LOOP_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/expr/fused_loop.h"
#include "engine/functions/function.h"
#include "planner/plan.h"

namespace entable::internal {

class TotalsLoop {
 public:
  // `input` is the layout of the batches, and `predicate` may be null.
  static bool Suits(const Aggregate& node, const Expr* predicate, std::span<const ColumnId> input);
  TotalsLoop(const Aggregate& node, const Expr* predicate, std::span<const ColumnId> input,
             const Scope& scope);

  // Returns how many rows matched, or nothing if it leaves the batch to the evaluator.
  std::optional<std::size_t> Run(const Batch& batch);
  // Of that batch.
  Total TotalOf(std::size_t call) const;

 private:
  using Port = FusedLoop::Port;

  struct Sum {
    program::ValueId value;
    program::ValueId rows;
    program::Lane lane;
    Port port;
  };
  // Each is a place in `sums_`. Without a count, every row counts.
  struct CallSums {
    std::optional<std::size_t> count = {};
    std::optional<std::size_t> sum = {};
    // Of integers that could overflow a sum, which then has only their lower halves.
    std::optional<std::size_t> upper_halves = {};
  };

  void WriteProgram(program::Lowering& lowering);
  CallSums LowerCall(program::Lowering& lowering, const AggregateCall& call, program::Term matched);
  std::optional<std::size_t> Count(program::Term rows);
  std::size_t Add(program::Term value, program::Term rows);
  std::int64_t IntegerAt(std::size_t sum) const;

  const Aggregate& node_;
  const Expr* predicate_;
  ExprCompiler compiler_;
  FusedLoop loop_;
  Port skips_;
  Port first_sum_;

  // Of the program.
  std::vector<Sum> sums_;
  std::vector<CallSums> calls_;
  std::optional<std::size_t> matches_;

  std::uint64_t serial_ = 0;
  std::size_t rows_ = 0;
  std::size_t matched_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_TOTALS_LOOP_H_
