// Filter and Project: the operators that turn each batch into one batch.
#include <algorithm>
#include <optional>

#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/operators/operators.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// `Step` is made once a worker from the plan and the scope, and has Batch Apply(const Batch&).
template <typename Step>
class BatchwiseOperator final : public Operator {
 public:
  BatchwiseOperator(const Plan& plan, const Scope& scope)
      : plan_(plan),
        scope_(scope),
        input_(BuildOperator(*plan.inputs[0], scope)),
        independent_(HasIndependentExprs(plan)),
        row_local_(HasRowLocalExprs(plan, scope)),
        steps_(scope.execution()) {
    ForEachExpr(plan, [&](const ExprPtr& expr) { cost_factor_ += CostOfRow(*expr); });
  }

  Work Open() override {
    const Work work = input_->Open();
    return {work.morsels, std::min(work.cost, kMaxRows) * cost_factor_,
            work.independent && independent_};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Step& step = steps_.Get(worker, plan_, scope_);
    return input_->Produce(morsel, worker, [&](const Batch& batch) {
      const Batch out = step.Apply(batch);
      return out.size == 0 || consumer(out);
    });
  }

  bool Identify(std::size_t morsel, PageIdentity& identity) const override {
    return row_local_ && input_->Identify(morsel, identity);
  }

 private:
  const Plan& plan_;
  const Scope& scope_;
  OperatorPtr input_;
  bool independent_;
  bool row_local_;
  std::size_t cost_factor_ = 1;
  PerWorker<Step> steps_;
};

class FilterStep {
 public:
  FilterStep(const Plan& plan, const Scope& scope)
      : evaluator_(scope, plan.inputs[0]->output),
        picker_(PositionsIn(plan.inputs[0]->output, plan.output)) {
    evaluator_.AddPredicate(*std::get<Filter>(plan.node).predicate);
  }

  Batch Apply(const Batch& batch) {
    evaluator_.Load(batch);
    return picker_.Keep(batch, evaluator_.Test(0));
  }

 private:
  Evaluator evaluator_;
  ColumnPicker picker_;
};

class ProjectStep {
 public:
  ProjectStep(const Plan& plan, const Scope& scope)
      : evaluator_(scope, plan.inputs[0]->output), columns_(plan.output.size()) {
    const std::vector<Computed>& computed = std::get<Project>(plan.node).columns;
    origins_.reserve(plan.output.size());
    for (const ColumnId& id : plan.output) {
      const auto found = std::ranges::find(computed, id, &Computed::id);
      origins_.push_back(found == computed.end()
                             ? Origin{false, PositionsIn(plan.inputs[0]->output, {&id, 1})[0]}
                             : Origin{true, evaluator_.Add(*found->expr)});
    }
  }

  Batch Apply(const Batch& batch) {
    evaluator_.Load(batch);
    for (std::size_t i = 0; i < origins_.size(); ++i) {
      const auto [computed, number] = origins_[i];
      columns_[i] = computed ? evaluator_.Evaluate(number) : batch.columns[number];
    }
    return {batch.size, columns_};
  }

 private:
  struct Origin {
    bool computed;
    std::size_t number;  // of the expression, or of the input's column
  };

  Evaluator evaluator_;
  std::vector<Origin> origins_;
  std::vector<Vector> columns_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Filter& /*node*/, const Scope& scope) {
  return RememberPages(plan, std::make_unique<BatchwiseOperator<FilterStep>>(plan, scope), scope);
}

OperatorPtr MakeOperator(const Plan& plan, const Project& /*node*/, const Scope& scope) {
  return std::make_unique<BatchwiseOperator<ProjectStep>>(plan, scope);
}

}  // namespace entable::internal
