// Tests a CHECK constraint on rows that have been written.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_CHECK_VERIFIER_H_
#define ENTABLE_ENGINE_EXEC_WRITE_CHECK_VERIFIER_H_

#include <span>
#include <vector>

#include "engine/exec/expr/evaluator.h"
#include "engine/exec/scan/field_fetcher.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class CheckVerifier {
 public:
  CheckVerifier(const Check& check, const Scope& scope);
  CheckVerifier(const CheckVerifier&) = delete;
  CheckVerifier& operator=(const CheckVerifier&) = delete;

  // Fails, naming the component, entity, fields and values, unless it holds for those of `ids` that
  // have the component. There may be any number.
  void Verify(const State& state, std::span<const Entity> ids);
  // Likewise for the rows of one page that a mask, if there is one, keeps.
  void VerifyPage(const State& state, const Archetype& archetype, std::size_t page,
                  const Bool* rows);

 private:
  void VerifyBatch(const State& state, std::span<const Entity> ids, const Batch& fields,
                   const Bool* rows);
  [[noreturn]] void Report(const State& state, std::span<const Entity> ids, std::size_t row) const;

  const Check& check_;
  std::vector<ColumnId> layout_;
  FieldFetcher fetcher_;
  Evaluator evaluator_;
  Array<Bool> present_;
  Array<Bool> broken_;
  std::vector<Vector> lent_;
};

std::vector<ColumnId> ColumnsOf(std::span<const FetchedField> fields);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_CHECK_VERIFIER_H_
