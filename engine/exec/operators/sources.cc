// The operators without an input, apart from scans of storage.
#include <limits>

#include "common/failure.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/host/attached_table.h"
#include "engine/exec/operators/held_rows.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

class ValuesOperator final : public Operator {
 public:
  ValuesOperator(const Plan& plan, const Values& node, const Scope& scope)
      : rows_(node.rows.size()), whole_(plan.output.size()), slice_(plan.output.size()) {
    for (const std::size_t position : PositionsIn(node.columns, plan.output)) {
      FixedList& column =
          columns_.emplace_back(scope.execution().plan.TypeOf(node.columns[position]));
      for (const std::vector<ExprPtr>& row : node.rows) column.Add(*row[position], scope);
    }
  }

  Work Open() override {
    for (std::size_t i = 0; i < columns_.size(); ++i) whole_[i] = columns_[i].Evaluate().view();
    return {MorselsFor(rows_), rows_, false};
  }

  bool Produce(std::size_t morsel, std::size_t /*worker*/, Consumer consumer) override {
    for (std::size_t i = 0; i < whole_.size(); ++i) slice_[i] = whole_[i].From(morsel * kBatchRows);
    return consumer({RowsInMorsel(morsel, rows_), slice_});
  }

 private:
  std::size_t rows_;
  std::vector<FixedList> columns_;
  std::vector<Vector> whole_;
  std::vector<Vector> slice_;
};

class RangeOperator final : public Operator {
 public:
  RangeOperator(const Plan& plan, const Range& node, const Scope& scope)
      : node_(node),
        width_(plan.output.size()),
        bounds_(Type::int64, std::array{node.start, node.stop, node.step}, scope),
        numbers_(scope.execution()) {}

  Work Open() override {
    const Vector bounds = bounds_.Evaluate().view();
    if (bounds.nulls != nullptr) return {};
    const std::int64_t start = bounds.cells<std::int64_t>()[0];
    const std::int64_t stop = bounds.cells<std::int64_t>()[1];
    const std::int64_t step = bounds.cells<std::int64_t>()[2];
    if (step == 0) Fail(ErrorCode::invalid_argument, "the step of a range is 0", node_.step->span);
    if (step > 0 ? start >= stop : start <= stop) return {};
    // Unsigned arithmetic wraps, which is exact wherever the result fits.
    start_ = static_cast<std::uint64_t>(start);
    step_ = static_cast<std::uint64_t>(step);
    const std::uint64_t length = static_cast<std::uint64_t>(stop) - start_;
    count_ = (step > 0 ? (length - 1) / step_ : (-length - 1) / -step_) + 1;
    const auto at_most = [](std::uint64_t number, std::size_t most) {
      return static_cast<std::size_t>(std::min<std::uint64_t>(number, most));
    };
    return {at_most((count_ - 1) / kBatchRows + 1, SIZE_MAX), at_most(count_, kMaxRows)};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Array<std::uint64_t>& numbers = numbers_.Get(worker);
    const std::uint64_t first = std::uint64_t{morsel} * kBatchRows;
    numbers.resize(std::min<std::uint64_t>(count_ - first, kBatchRows));
    const std::uint64_t step = step_;
    std::uint64_t next = start_ + first * step;
    for (std::uint64_t& number : numbers) number = std::exchange(next, next + step);
    const Vector column{numbers.data(), nullptr, Type::int64};
    return consumer({numbers.size(), {&column, width_}});
  }

 private:
  const Range& node_;
  std::size_t width_;
  FixedList bounds_;
  PerWorker<Array<std::uint64_t>> numbers_;
  std::uint64_t start_ = 0;
  std::uint64_t step_ = 0;
  std::uint64_t count_ = 0;
};

class ExternalScanOperator final : public HeldRowsOperator {
 public:
  ExternalScanOperator(const Plan& plan, const ExternalScan& node, const Scope& scope)
      : HeldRowsOperator(plan, node.columns, scope), table_(*node.table), freshness_(execution_) {
    if (node.argument != nullptr)
      argument_.emplace(node.argument->type, std::span(&node.argument, 1), scope);
  }

 private:
  const Rows& Hold() override {
    if (argument_) {
      rows_ = table_.ReadFor(*execution_.state, argument_->Evaluate().view().ValueAt(0));
    } else if (freshness_.stale()) {
      rows_ = table_.Read(*execution_.state);
      execution_.held_bytes += rows_->bytes();
      freshness_.MarkFresh();
    }
    return *rows_;
  }

  const ExternalTable& table_;
  std::optional<FixedList> argument_;
  Freshness freshness_;
  std::shared_ptr<const Rows> rows_;
};

class CteScanOperator final : public HeldRowsOperator {
 public:
  CteScanOperator(const Plan& plan, const CteScan& node, const Scope& scope)
      : HeldRowsOperator(plan, node.columns, scope), source_(scope.Defining(node.cte)) {}

 private:
  const Rows& Hold() override { return source_.rows(); }

  const Scope& source_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Values& node, const Scope& scope) {
  return std::make_unique<ValuesOperator>(plan, node, scope);
}

OperatorPtr MakeOperator(const Plan& plan, const Range& node, const Scope& scope) {
  return std::make_unique<RangeOperator>(plan, node, scope);
}

OperatorPtr MakeOperator(const Plan& plan, const ExternalScan& node, const Scope& scope) {
  if (const auto* attached = dynamic_cast<const AttachedTable*>(node.table.get())) {
    return attached->MakeScan(PositionsIn(node.columns, plan.output), scope.execution());
  }
  return std::make_unique<ExternalScanOperator>(plan, node, scope);
}

OperatorPtr MakeOperator(const Plan& plan, const CteScan& node, const Scope& scope) {
  return std::make_unique<CteScanOperator>(plan, node, scope);
}

}  // namespace entable::internal
