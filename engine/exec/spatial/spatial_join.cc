// The join that tries only the pairs of rows that lie near each other.
#include <algorithm>
#include <numeric>

#include "engine/exec/operators/operators.h"
#include "engine/exec/spatial/prober.h"

namespace entable::internal {
namespace {

constexpr std::size_t kLeftRowsInMorsel = 512;
// Building a grid costs about as much as trying every right row this many times.
constexpr std::size_t kScansWorthGrid = 6;
constexpr std::size_t kCostOfLeftRow = 60;

class SpatialJoinOperator final : public Operator {
 public:
  SpatialJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        independent_(HasIndependentExprs(plan) && !KeepsRight(node.kind)),
        inputs_(plan, node, scope),
        indexed_tests_(plan, node, true),
        nested_tests_(plan, node, false),
        index_(plan, indexed_tests_, inputs_, scope.execution()),
        indexed_probers_(scope.execution()),
        nested_probers_(scope.execution()) {}

  Work Open() override {
    if (inputs_.Hold()) indexed_ = false;
    Work work = OpenLeft();
    left_morsels_ = work.morsels;
    if (inputs_.keeps_right) {
      right_matched_.assign(inputs_.right.size(), 0);
      work.morsels += MorselsFor(inputs_.right.size());
    }
    return work;
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Prober& prober = indexed_ ? indexed_probers_.Get(worker, plan_, node_.kind, indexed_tests_,
                                                     inputs_, &index_, scope_)
                              : nested_probers_.Get(worker, plan_, node_.kind, nested_tests_,
                                                    inputs_, nullptr, scope_);
    if (morsel >= left_morsels_)
      return prober.EmitUnmatched(right_matched_, morsel - left_morsels_, consumer);
    const std::size_t first = morsel * kLeftRowsInMorsel;
    const std::span rows(&order_[first], std::min(kLeftRowsInMorsel, order_.size() - first));
    return prober.JoinRows(rows, consumer, inputs_.keeps_right ? right_matched_.data() : nullptr);
  }

 private:
  Work OpenLeft() {
    const std::size_t rows = inputs_.left.size();
    const bool needs_match = node_.kind == JoinKind::kInner || node_.kind == JoinKind::kSemi;
    if (rows == 0 || (needs_match && inputs_.right.size() == 0))
      return {.independent = independent_};
    const SpatialStrategy strategy = ChooseStrategy();
    order_.resize(rows);
    std::iota(order_.begin(), order_.end(), 0);
    if (strategy != SpatialStrategy::kNestedLoop) PrepareIndex();
    if (strategy == SpatialStrategy::kPerCell) index_.SortLeft(order_);
    const std::size_t cost = indexed_ ? kCostOfLeftRow : std::min(inputs_.right.size(), kBatchRows);
    return {(rows + kLeftRowsInMorsel - 1) / kLeftRowsInMorsel, rows * cost, independent_};
  }

  SpatialStrategy ChooseStrategy() const {
    const SpatialStrategy setting = scope_.execution().spatial_join;
    if (setting != SpatialStrategy::kAuto) return setting;
    if (std::min(inputs_.probes, inputs_.right.size()) <= kScansWorthGrid) {
      return SpatialStrategy::kNestedLoop;
    }
    // Going by cell pays when left rows are dense enough to share the right rows that they read.
    return inputs_.left.size() * 8 >= inputs_.right.size() ? SpatialStrategy::kPerCell
                                                           : SpatialStrategy::kPerEntity;
  }

  void PrepareIndex() {
    if (!indexed_) inputs_.right.Locate(inputs_.groups);
    inputs_.left.Locate(inputs_.groups);
    if (indexed_) return index_.Reuse();
    index_.Build();
    indexed_ = true;
  }

  const Plan& plan_;
  const Join& node_;
  const Scope& scope_;
  bool independent_;
  SpatialInputs inputs_;
  PairTests indexed_tests_;
  PairTests nested_tests_;
  RightIndex index_;
  bool indexed_ = false;
  Array<std::uint32_t> order_;  // of the left rows
  std::size_t left_morsels_ = 0;
  Array<Bool> right_matched_;
  PerWorker<Prober> indexed_probers_;
  PerWorker<Prober> nested_probers_;
};

}  // namespace

OperatorPtr MakeSpatialJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<SpatialJoinOperator>(plan, node, scope);
}

}  // namespace entable::internal
