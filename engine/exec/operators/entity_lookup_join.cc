// The join on a reference: it resolves a batch of left rows, and gathers their targets' fields.
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/pair_joiner.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/term_filter.h"

namespace entable::internal {
namespace {

class EntityLookupOperator final : public Operator {
 public:
  EntityLookupOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        left_(BuildOperator(*plan.inputs[0], scope)),
        terms_(std::get<Scan>(plan.inputs[1]->node), scope),
        independent_(HasIndependentExprs(plan)),
        locals_(scope.execution()) {}

  Work Open() override {
    constexpr std::size_t kCostOfLookup = 16;
    const Work left = left_->Open();
    terms_.Start();
    return {left.morsels, std::min(left.cost, kMaxRows) * kCostOfLookup,
            left.independent && independent_};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Local& local = locals_.Get(worker, plan_, node_, scope_);
    return left_->Produce(morsel, worker, [&](const Batch& batch) {
      FindTargets(batch, local);
      local.joiner.Begin(batch, local.targets, consumer);
      return local.joiner.AddAtMostOneEach(local.target_of_row) && local.joiner.Finish();
    });
  }

 private:
  struct Local {
    Local(const Plan& plan, const Join& node, const Scope& scope)
        : key(scope, plan.inputs[0]->output),
          reader(std::get<Scan>(plan.inputs[1]->node), scope.execution()),
          joiner(plan, node, scope) {
      key.Add(*node.keys[0].left);
      for (const Type type : scope.execution().TypesOf(plan.inputs[1]->output)) {
        targets.push_back(NullVector(type));
      }
    }

    Evaluator key;
    ScanReader reader;
    PairJoiner joiner;
    Array<Entity> found;
    Array<std::uint32_t> target_of_row;
    std::vector<Vector> targets;
  };

  void FindTargets(const Batch& batch, Local& local) const {
    const Vector key = local.key.EvaluateAll(batch).columns[0];
    const std::span ids(key.cells<Entity>(), batch.size);
    const Bool* matching = terms_.Test(ids, {}, local.reader.scratch);
    local.found.resize(batch.size);
    local.target_of_row.resize(batch.size);
    std::uint32_t found = 0;
    for (std::size_t row = 0; row < batch.size; ++row) {
      const bool has_target = matching[row] != 0 && !key.is_null(row);
      local.found[found] = ids[row];
      local.target_of_row[row] = has_target ? found : kNoRow;
      found += has_target ? 1 : 0;
    }
    const Batch targets = local.reader.Read(std::span(local.found.data(), found), nullptr);
    std::ranges::copy(targets.columns, local.targets.begin());
  }

  const Plan& plan_;
  const Join& node_;
  const Scope& scope_;
  OperatorPtr left_;
  TermFilter terms_;
  bool independent_;
  PerWorker<Local> locals_;
};

}  // namespace

OperatorPtr MakeEntityLookupJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<EntityLookupOperator>(plan, node, scope);
}

}  // namespace entable::internal
