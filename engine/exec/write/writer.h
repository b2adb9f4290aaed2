// The operators of INSERT, UPDATE and DELETE.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_
#define ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_

#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/expr/evaluator.h"
#include "engine/exec/operator.h"
#include "engine/exec/scan/field_fetcher.h"
#include "engine/exec/write/check_verifier.h"
#include "engine/exec/write/undo.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class DirectUpdate;

class Writer {
 public:
  virtual ~Writer() = default;

  // Returns how many rows it changed.
  std::size_t Run(Undo& undo);
  // Those of Write::returned, from the last run.
  const Rows& returned() const { return returned_; }
  // What does all of its work, if it is an UPDATE that may write pages directly.
  virtual DirectUpdate* direct() { return nullptr; }

 protected:
  Writer(const Write& write, const Scope& scope);

  virtual std::size_t Apply(Undo& undo) = 0;

  // Evaluates `exprs` for each row of the source.
  OperatorPtr BuildSource(std::vector<ExprPtr> exprs);
  // The id if there is one, then the values of the assignments.
  std::vector<ExprPtr> IdAndValues() const;

  // `values` has a column for each of `assignments`.
  std::span<const FieldWrite> Pair(std::span<const Assignment> assignments,
                                   std::span<const Vector> values);
  // Writes rows that exist, whether of entities, links or a singleton.
  void ChangeRows(Store& store, std::span<const Entity> ids, std::span<const ComponentId> add,
                  std::span<const ComponentId> remove, std::span<const FieldWrite> writes) const;
  // Verifies the checks for these rows, and adds them to returned().
  void Report(const State& state, std::span<const Entity> ids,
              std::span<const Vector> source_columns = {});
  void AppendReturnedSourceColumns(std::vector<ExprPtr>& exprs) const;

  const Write& write_;
  const Scope& scope_;
  Execution& execution_;

 private:
  std::vector<ExprPtr> source_exprs_;
  std::vector<FieldWrite> field_writes_;
  std::list<CheckVerifier> checks_;
  std::optional<FieldFetcher> returned_fields_;
  Rows returned_;
};

std::unique_ptr<Writer> MakeInserter(const Write& write, const Scope& scope);
std::unique_ptr<Writer> MakeUpdater(const Write& write, const Scope& scope, const Store& store);
std::unique_ptr<Writer> MakeDeleter(const Write& write, const Scope& scope);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_
