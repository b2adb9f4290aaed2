// Chooses the operator of a plan node.
#include <algorithm>
#include <chrono>
#include <utility>
#include <variant>

#include "engine/exec/batches.h"
#include "engine/exec/operator.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

// Counts rows and time for EXPLAIN ANALYZE, which runs on one thread.
class ProfiledOperator final : public Operator {
 public:
  ProfiledOperator(OperatorPtr inner, NodeProfile& profile)
      : inner_(std::move(inner)), profile_(profile) {}

  Work Open() override {
    ++profile_.starts;
    const auto start = Clock::now();
    const Work work = inner_->Open();
    profile_.time += Clock::now() - start;
    return work;
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    auto start = Clock::now();
    const bool more = inner_->Produce(morsel, worker, [&](const Batch& batch) {
      profile_.time += Clock::now() - start;
      profile_.rows += batch.size;
      const bool wants_more = consumer(batch);
      start = Clock::now();
      return wants_more;
    });
    profile_.time += Clock::now() - start;
    return more;
  }

 private:
  using Clock = std::chrono::steady_clock;

  OperatorPtr inner_;
  NodeProfile& profile_;
};

class ReorderOperator final : public Operator {
 public:
  ReorderOperator(OperatorPtr input, std::vector<std::size_t> positions, const Execution& execution)
      : input_(std::move(input)), positions_(std::move(positions)), pickers_(execution) {}

  Work Open() override { return input_->Open(); }
  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    ColumnPicker& picker = pickers_.Get(worker, positions_);
    return input_->Produce(morsel, worker,
                           [&](const Batch& batch) { return consumer(picker.Pick(batch)); });
  }

 private:
  OperatorPtr input_;
  std::vector<std::size_t> positions_;
  PerWorker<ColumnPicker> pickers_;
};

OperatorPtr MakeOperator(const Plan& plan, const Join& node, const Scope& scope) {
  switch (node.method) {
    case JoinMethod::kEntityLookup:
      return MakeEntityLookupJoin(plan, node, scope);
    case JoinMethod::kLateral:
      return MakeLateralJoin(plan, node, scope);
    case JoinMethod::kSpatial:
      return MakeSpatialJoin(plan, node, scope);
    case JoinMethod::kNearest:
      return MakeNearestJoin(plan, node, scope);
    case JoinMethod::kHash:
      break;
  }
  return MakeHashJoin(plan, node, scope);
}

}  // namespace

OperatorPtr BuildOperator(const Plan& plan, const Scope& scope) {
  OperatorPtr built =
      std::visit([&](const auto& node) { return MakeOperator(plan, node, scope); }, plan.node);
  Profile* profile = scope.execution().profile;
  if (profile == nullptr) return built;
  return std::make_unique<ProfiledOperator>(std::move(built), (*profile)[&plan]);
}

OperatorPtr BuildOperatorGiving(const Plan& plan, std::span<const ColumnId> columns,
                                const Scope& scope) {
  OperatorPtr built = BuildOperator(plan, scope);
  if (std::ranges::equal(plan.output, columns)) return built;
  return std::make_unique<ReorderOperator>(std::move(built), PositionsIn(plan.output, columns),
                                           scope.execution());
}

}  // namespace entable::internal
