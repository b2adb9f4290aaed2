// The join that runs its right input again for each left row.
#include "engine/exec/batches.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/pair_joiner.h"

namespace entable::internal {
namespace {

class LateralJoinOperator final : public Operator {
 public:
  LateralJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : left_(BuildOperator(*plan.inputs[0], scope)),
        scope_(scope, plan.inputs[0]->output),
        right_(BuildOperator(*plan.inputs[1], scope_)),
        right_rows_(scope.execution().TypesOf(plan.inputs[1]->output)),
        joiner_(plan, node, scope) {}

  Work Open() override { return {left_->Open().morsels, 0, false}; }

  bool Produce(std::size_t morsel, std::size_t /*worker*/, Consumer consumer) override {
    return left_->Produce(morsel, 0, [&](const Batch& batch) {
      right_rows_.Clear();
      ViewColumns(right_rows_, right_views_);
      joiner_.Begin(batch, right_views_, consumer);
      for (std::uint32_t row = 0; row < batch.size; ++row) {
        scope_.Bind(batch.columns, row);
        if (!JoinRow(row) || !joiner_.EndRow(row)) return false;
      }
      return joiner_.Finish();
    });
  }

 private:
  bool JoinRow(std::uint32_t left_row) {
    bool more = true;
    Drain(*right_, [&](const Batch& batch) {
      more = AddCandidates(left_row, batch);
      return more && !joiner_.NeedsOneCandidate() && !joiner_.IsSettled(left_row);
    });
    return more;
  }

  bool AddCandidates(std::uint32_t left_row, const Batch& batch) {
    if (right_rows_.size >= kBatchRows) {
      if (!joiner_.Flush()) return false;
      right_rows_.Clear();
    }
    auto row = static_cast<std::uint32_t>(right_rows_.size);
    right_rows_.Append(batch);
    ViewColumns(right_rows_, right_views_);
    for (; row < right_rows_.size; ++row) {
      if (!joiner_.Add(left_row, row)) return false;
    }
    return true;
  }

  OperatorPtr left_;
  Scope scope_;
  OperatorPtr right_;
  Rows right_rows_;
  std::vector<Vector> right_views_;
  PairJoiner joiner_;
};

}  // namespace

OperatorPtr MakeLateralJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<LateralJoinOperator>(plan, node, scope);
}

}  // namespace entable::internal
