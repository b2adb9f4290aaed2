// Runs the steps of a FOR EACH or a BEGIN ATOMIC, wholly or not at all.
//
// Every step can run in batches, as a statement of its own. Inside a loop, one that has a plan by
// row runs by row unless its tables are too large for that. The choice is made as the loop starts,
// from the sizes of the tables alone, so a run replays.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_PROCEDURE_H_
#define ENTABLE_ENGINE_EXEC_TURNS_PROCEDURE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/runner.h"
#include "engine/exec/turns/members.h"
#include "engine/exec/turns/row_statement.h"

namespace entable::internal {

class Procedure {
 public:
  // It has the plan, the profile and the routines of `execution`, which must outlive it.
  Procedure(const Execution& execution, CacheCounts& match_counts);
  ~Procedure();

  // Returns how many rows its statements changed.
  std::uint64_t Run(Store& store, const RunOptions& options);

 private:
  struct Task {
    const Step* step = nullptr;
    std::vector<Task> body;
    std::unique_ptr<Runner> in_batches;
    std::unique_ptr<RowStatement> by_row;
    bool runs_by_row = false;
    // For each of its writes, the scans whose indexes that has to refresh.
    std::vector<std::vector<RowScan*>> affected;
    Rows rows;
    std::vector<Scalar> cells;
    Array<Entity> turns;
    // For a kTurn, if its pattern has no links to test.
    std::optional<Members> members;
  };

  std::vector<Task> MakeTasks(const std::vector<Step>& steps);
  void FindAffectedScans(std::vector<Task>& tasks);
  void ChooseMethods(std::vector<Task>& tasks, std::size_t turns);

  void RunAll(std::vector<Task>& tasks);
  void RunStatement(Task& task);
  void RunInBatches(Task& task);
  // Gives the cells of its rows, or of the first `most`, and sets `rows` to how many those are.
  std::span<const Scalar> Query(Task& task, std::size_t most, std::size_t& rows);
  void Let(Task& task);
  void TakeTurns(Task& task);
  void SetVariable(std::size_t index, Type type, Scalar value);
  void ExpectLosses();

  const StatementPlan& plan_;
  CacheCounts& match_counts_;
  RowContext context_;
  // Beside each of the context's parameters.
  std::vector<Type> types_;
  std::vector<TextArena> texts_;
  std::vector<Value> values_;
  std::vector<Task> tasks_;
  std::vector<RowScan*> scans_;

  // Of this run.
  Store* store_ = nullptr;
  RunOptions options_;
  std::vector<WrittenRows> written_;
  std::size_t turns_ = 1;  // about how often the running body is to run
  std::uint64_t changed_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_PROCEDURE_H_
