// The filter, the assignments and the change stamps of a PageUpdate as one loop, for one thread.
//
// Before a run it looks at the tables: which columns have NULLs, and how large their integers are.
// Columns remember those bounds, and the loop finds the new ones as it writes. Where they prove
// that nothing overflows, the loop has no guard, and so may write in place.
//
// A run is: ExpectNulls and ExpectRanges for each table, Start, WriteInPlace or Draft for each
// page, and RecordBounds for each table.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_UPDATE_LOOP_H_
#define ENTABLE_ENGINE_EXEC_WRITE_UPDATE_LOOP_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/interval.h"
#include "engine/exec/expr/fused_loop.h"
#include "planner/statement_plan.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

// What an update that has not yet run may write to an integer field.
struct PendingRange {
  FieldId field;
  Interval range;
};

class UpdateLoop {
 public:
  static bool Suits(const Write& write, const Expr* predicate, const Plan& scan);
  UpdateLoop(const Write& write, const Expr* predicate, const Plan& scan, const Scope& scope);

  // `positions` are those of the scan's columns in the edge's table. The second may give columns
  // their bounds, and then the caller must close the version.
  void ExpectNulls(const Edge& edge, const std::uint32_t* positions);
  void ExpectRanges(const Edge& edge, const std::uint32_t* positions);
  void ExpectPending(std::span<const PendingRange> pending);
  bool has_integers() const { return !integers_.empty() || writes_integers_; }

  // Makes the program for `rows` rows, of which a mask may leave some out. False if this run has to
  // do without it.
  bool Start(std::size_t rows, bool is_masked);
  // In the place of all of the above, for another thread's loop. Gives it the same program.
  void StartLike(const UpdateLoop& first);
  // Whether it computes every row without a guard or an allocation.
  bool is_total() const { return !has_guard_ && !loop_.computes_columns(); }
  // Whether it may give a NULL where the edge's pages have no flags.
  bool LacksFlags(const Edge& edge) const;
  bool makes_nulls() const { return makes_nulls_; }
  // Once started. In place it sets the change stamps itself.
  void SetInPlace(bool in_place);
  void AppendPending(std::vector<PendingRange>& pending) const;

  // These return how many rows matched. REQUIRES: it is total, and the State owns the pages.
  std::size_t WriteInPlace(const Edge& edge, std::size_t page, const Batch& rows);
  // Fills a page of `fresh` for each write, unless nothing matched. It leaves the rows to the
  // evaluator if it gives nothing.
  std::optional<std::size_t> Draft(const Edge& edge, std::size_t page, const Batch& rows,
                                   const Bool* mask, PagedArray::Page* fresh);
  // Of the last Draft, for an update that has checks.
  const Bool* matches() const { return matches_.data(); }

  // Each thread's loop goes into the first one, which then tells the columns. The caller must close
  // the version.
  void MergeBounds(const UpdateLoop& other);
  void RecordBounds(const Edge& edge) const;

 private:
  using Port = FusedLoop::Port;

  struct Target {
    Port before;
    Port after;
    // Of the first assignment to a tracked component.
    std::optional<Port> stamps = {};

    // Of the program.
    bool makes_nulls = false;
    bool writes_flags = false;
    Interval range = {};
    // Of the run.
    Interval written = {};
  };
  // A port that reads an integer of the scan.
  struct IntegerInput {
    Port port;
    std::uint32_t column;
  };

  bool is_filtered() const { return predicate_ != nullptr || is_masked_; }
  bool Prepare(std::size_t rows);
  void WriteProgram(program::Lowering& lowering);
  program::Datum LowerAssignment(program::Lowering& lowering, std::size_t i, program::Term matched);
  void BeginRun();
  void Feed(const Edge& edge, std::size_t page, const Batch& rows, const Bool* mask);
  program::Progress Run(std::size_t rows, bool skips);
  // Whether so few rows of the last page matched that it pays to branch round the others.
  bool IsSparse() const;

  const Write& write_;
  const Expr* predicate_;
  const Scan& scan_;
  const Execution& execution_;
  ExprCompiler compiler_;
  FusedLoop loop_;
  std::vector<Target> targets_;  // of each assignment
  std::vector<IntegerInput> integers_;
  bool writes_integers_ = false;
  bool is_tracked_ = false;
  Port mask_;
  Port matches_port_;
  Port skips_;
  Port now_;

  // What the program is for, and what it turned out to be.
  bool is_masked_ = false;
  bool sets_stamps_ = false;
  bool has_guard_ = false;
  bool makes_nulls_ = false;

  std::uint64_t serial_ = 0;
  // Of this run: whether it has passed over any rows, and left any to the evaluator.
  bool has_skipped_ = false;
  bool has_stopped_ = false;
  std::size_t last_rows_ = 0;
  std::size_t last_matched_ = 0;
  Array<std::uint64_t> discarded_;  // takes what a table has no column or no flags for
  Array<Bool> matches_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_UPDATE_LOOP_H_
