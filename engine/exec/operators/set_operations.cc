// UNION ALL, INTERSECT and EXCEPT.
#include <algorithm>

#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

class UnionAllOperator final : public Operator {
 public:
  UnionAllOperator(const Plan& plan, const SetOperation& node, const Scope& scope) {
    const std::vector<std::size_t> positions = PositionsIn(node.columns, plan.output);
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
      std::vector<ColumnId> columns;
      for (const std::size_t position : positions)
        columns.push_back(node.input_columns[i][position]);
      inputs_.push_back(BuildOperatorGiving(*plan.inputs[i], columns, scope));
    }
  }

  // A morsel is a whole input, opened only if it is reached.
  Work Open() override { return {inputs_.size(), 0, false}; }
  bool Produce(std::size_t morsel, std::size_t /*worker*/, Consumer consumer) override {
    return Drain(*inputs_[morsel], consumer);
  }

 private:
  std::vector<OperatorPtr> inputs_;
};

// Counts the right input's rows by value, and then spends those counts on the left's.
class IntersectOrExceptOperator final : public Operator {
 public:
  IntersectOrExceptOperator(const Plan& plan, const SetOperation& node, const Scope& scope)
      : execution_(scope.execution()),
        kind_(node.kind),
        left_(BuildOperatorGiving(*plan.inputs[0], node.input_columns[0], scope)),
        right_(BuildOperatorGiving(*plan.inputs[1], node.input_columns[1], scope)),
        table_(execution_.TypesOf(node.columns)),
        picker_(PositionsIn(node.columns, plan.output)) {}

  Work Open() override {
    table_.Clear();
    counts_.clear();
    Drain(*right_, [&](const Batch& batch) {
      for (const std::uint32_t group : Number(batch)) ++counts_[group];
      return true;
    });
    return {left_->Open().morsels, 0, false};
  }

  bool Produce(std::size_t morsel, std::size_t /*worker*/, Consumer consumer) override {
    return left_->Produce(morsel, 0, [&](const Batch& batch) {
      mask_.clear();
      for (const std::uint32_t group : Number(batch))
        mask_.push_back(Keeps(counts_[group]) ? 1 : 0);
      const Batch kept = picker_.Keep(batch, mask_.data());
      return kept.size == 0 || consumer(kept);
    });
  }

 private:
  std::span<const std::uint32_t> Number(const Batch& batch) {
    const std::span<const std::uint32_t> groups = table_.FindOrAdd(batch, lookup_);
    counts_.resize(table_.size(), 0);
    execution_.held_bytes += batch.size * sizeof(Text);
    return groups;
  }

  bool Keeps(std::int64_t& count) const {
    switch (kind_) {
      case SetKind::kIntersect:
        return std::exchange(count, 0) > 0;
      case SetKind::kIntersectAll:
        return count-- > 0;
      case SetKind::kExcept:
        return std::exchange(count, 1) == 0;
      default:
        return count-- <= 0;
    }
  }

  Execution& execution_;
  SetKind kind_;
  OperatorPtr left_;
  OperatorPtr right_;
  GroupTable table_;
  GroupTable::Lookup lookup_;
  Array<std::int64_t> counts_;
  Array<Bool> mask_;
  ColumnPicker picker_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const SetOperation& node, const Scope& scope) {
  if (node.kind == SetKind::kUnionAll) return std::make_unique<UnionAllOperator>(plan, node, scope);
  return std::make_unique<IntersectOrExceptOperator>(plan, node, scope);
}

}  // namespace entable::internal
