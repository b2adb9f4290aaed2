// The operators of INSERT, UPDATE, DELETE and CLONE.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_
#define ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "engine/exec/expr/evaluator.h"
#include "engine/exec/operator.h"
#include "engine/exec/scan/field_fetcher.h"
#include "engine/exec/write/check_verifier.h"
#include "planner/statement_plan.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

class PageUpdate;

// The rows that the DO UPDATEs of one statement have written.
using ClaimedRows = std::map<ComponentId, std::unordered_set<Entity>>;

class Writer {
 public:
  virtual ~Writer() = default;

  // Returns how many rows it changed.
  std::size_t Run(WriteTransaction& transaction);
  // Those of Write::returned, from the last run.
  const Rows& returned() const { return returned_; }
  // For an UPDATE that may write the pages that it scans.
  virtual PageUpdate* page_update() { return nullptr; }

 protected:
  Writer(const Write& write, const Scope& scope);

  virtual std::size_t Apply(WriteTransaction& transaction) = 0;

  // Evaluates `exprs` for each row of the source.
  OperatorPtr BuildSource(std::vector<ExprPtr> exprs);
  // The id if there is one, then the values of the assignments.
  std::vector<ExprPtr> IdAndValues() const;

  // For the Write's table, and those assignments.
  ChangePlan::Spec SpecOf(ChangePlan::Kind kind, std::span<const Assignment> assignments) const;
  // Fails unless the ids of the Write's table are alive and distinct.
  void RequireDistinctRows(const State& state, std::span<const Entity> ids) const;
  // Verifies the checks for these rows, and adds them to returned().
  void Report(const State& state, std::span<const Entity> ids,
              std::span<const Vector> source_columns = {});
  void AppendReturnedSourceColumns(std::vector<ExprPtr>& exprs) const;

  const Write& write_;
  const Scope& scope_;
  Execution& execution_;

 private:
  std::vector<ExprPtr> source_exprs_;
  std::list<CheckVerifier> checks_;
  std::optional<FieldFetcher> returned_fields_;
  Rows returned_;
};

std::unique_ptr<Writer> MakeInserter(const Write& write, const Scope& scope, ClaimedRows& claimed);
std::unique_ptr<Writer> MakeUpdater(const Write& write, const Scope& scope);
std::unique_ptr<Writer> MakeTopDownUpdater(const Write& write, const Scope& scope);
std::unique_ptr<Writer> MakeDeleter(const Write& write, const Scope& scope);
std::unique_ptr<Writer> MakeCloner(const Write& write, const Scope& scope);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_WRITER_H_
