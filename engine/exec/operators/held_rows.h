// The base of the operators that have all their rows before they give any.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_HELD_ROWS_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_HELD_ROWS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/operator.h"

namespace entable::internal {

class HeldRowsOperator : public Operator {
 public:
  Work Open() final {
    rows_ = &Hold();
    return {MorselsFor(rows_->size), rows_->size};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) final {
    ColumnPicker& picker = pickers_.Get(worker, positions_);
    return consumer(picker.Slice(*rows_, morsel * kBatchRows, RowsInMorsel(morsel, rows_->size)));
  }

 protected:
  // `held` names the columns of the rows that Hold gives.
  HeldRowsOperator(const Plan& plan, std::span<const ColumnId> held, const Scope& scope)
      : execution_(scope.execution()),
        positions_(PositionsIn(held, plan.output)),
        pickers_(execution_) {}

  virtual const Rows& Hold() = 0;

  Execution& execution_;

 private:
  std::vector<std::size_t> positions_;
  PerWorker<ColumnPicker> pickers_;
  const Rows* rows_ = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_HELD_ROWS_H_
