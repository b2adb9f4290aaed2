#include "engine/exec/operators/ctes.h"

#include <utility>

#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

class WithOperator final : public Operator {
 public:
  WithOperator(const Plan& plan, const With& node, const Scope& scope)
      : cte_(node.cte, *plan.inputs[0], node.columns, scope),
        body_(BuildOperator(*plan.inputs[1], cte_.scope())) {}

  Work Open() override {
    cte_.Start();
    return body_->Open();
  }
  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    return body_->Produce(morsel, worker, consumer);
  }

 private:
  HeldCte cte_;
  OperatorPtr body_;
};

class RecursionOperator final : public Operator {
 public:
  RecursionOperator(const Plan& plan, const Recursion& node, const Scope& scope)
      : distinct_(node.distinct),
        types_(scope.execution().TypesOf(node.columns)),
        last_round_(types_),
        this_round_(types_),
        scope_(scope, node.cte, [this]() -> const Rows& { return last_round_; }),
        seed_(BuildOperatorGiving(*plan.inputs[0], node.input_columns[0], scope)),
        step_(BuildOperatorGiving(*plan.inputs[1], node.input_columns[1], scope_)),
        seen_(types_),
        unseen_(types_.size()),
        output_(PositionsIn(node.columns, plan.output)) {}

  Work Open() override { return {1, 0, false}; }

  bool Produce(std::size_t /*morsel*/, std::size_t /*worker*/, Consumer consumer) override {
    seen_.Clear();
    this_round_.Clear();
    const auto take = [&](const Batch& batch) {
      const Batch rows = distinct_ ? KeepUnseen(batch) : batch;
      if (rows.size == 0) return true;
      this_round_.Append(rows);
      scope_.execution().held_bytes += rows.size * sizeof(Text);
      return consumer(output_.Pick(rows));
    };
    for (Operator* round = seed_.get(); Drain(*round, take); round = step_.get()) {
      CheckInterrupt();
      if (this_round_.size == 0) return true;
      std::swap(last_round_, this_round_);
      this_round_.Clear();
      scope_.Touch();
    }
    return false;
  }

 private:
  Batch KeepUnseen(const Batch& batch) {
    const std::size_t known = seen_.size();
    const std::span<const std::uint32_t> groups = seen_.FindOrAdd(batch, lookup_);
    return unseen_.Keep(batch, MarkFirstAppearances(groups, known, seen_.size(), mask_));
  }

  bool distinct_;
  std::vector<Type> types_;
  Rows last_round_;
  Rows this_round_;
  Scope scope_;
  OperatorPtr seed_;
  OperatorPtr step_;
  GroupTable seen_;
  GroupTable::Lookup lookup_;
  Array<Bool> mask_;
  ColumnPicker unseen_;
  ColumnPicker output_;
};

}  // namespace

HeldCte::HeldCte(CteId cte, const Plan& definition, std::span<const ColumnId> columns,
                 const Scope& outer)
    : definition_(BuildOperatorGiving(definition, columns, outer)),
      freshness_(definition, outer),
      scope_(outer, cte, [this]() -> const Rows& { return Compute(); }),
      rows_(outer.execution().TypesOf(columns)) {}

void HeldCte::Start() {
  if (!freshness_.stale()) return;
  computed_ = false;
  scope_.Touch();
  freshness_.MarkFresh();
}

const Rows& HeldCte::Compute() {
  if (!computed_) {
    rows_.Clear();
    Collect(scope_.execution(), *definition_, rows_);
    scope_.execution().held_bytes += rows_.bytes();
    computed_ = true;
  }
  return rows_;
}

OperatorPtr MakeOperator(const Plan& plan, const With& node, const Scope& scope) {
  return std::make_unique<WithOperator>(plan, node, scope);
}

OperatorPtr MakeOperator(const Plan& plan, const Recursion& node, const Scope& scope) {
  return std::make_unique<RecursionOperator>(plan, node, scope);
}

}  // namespace entable::internal
