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
  // Likewise for rows that lie side by side in one page, given the component's columns.
  void VerifyRun(const State& state, std::span<const Entity> ids, const PagedArray* columns,
                 std::uint32_t first_row);
  // Likewise for the rows that a mask, if there is one, keeps. value_of(FieldId) gives a Vector.
  template <typename ValueOf>
  void VerifyValues(const State& state, std::span<const Entity> ids, const ValueOf& value_of,
                    const Bool* rows) {
    lent_.clear();
    for (const FetchedField& fetched : check_.fields) lent_.push_back(value_of(fetched.field));
    VerifyBatch(state, ids, {ids.size(), lent_}, rows);
  }
  ComponentId component() const { return check_.component; }

 private:
  void VerifyBatch(const State& state, std::span<const Entity> ids, const Batch& fields,
                   const Bool* rows);
  [[noreturn]] void Report(const State& state, Entity id, const Batch& fields,
                           std::size_t row) const;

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
