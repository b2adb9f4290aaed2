#include "engine/exec/operators/limit.h"

#include <algorithm>

#include "common/failure.h"
#include "common/strings.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

std::size_t RowCountOf(std::optional<FixedValue>& value, const ExprPtr& expr,
                       std::string_view clause, std::size_t if_none) {
  if (!value.has_value()) return if_none;
  const Vector result = value->Evaluate();
  if (result.is_null(0)) return if_none;
  return RequireRowCount(result.cells<std::int64_t>()[0], clause, expr->span);
}

class LimitOperator final : public Operator {
 public:
  LimitOperator(const Plan& plan, const Limit& node, const Scope& scope)
      : input_(BuildOperator(*plan.inputs[0], scope)),
        window_(node.limit, node.offset, scope),
        columns_(plan.output.size()) {}

  // One morsel, so that the input is not opened before a row is wanted, nor read after the last.
  Work Open() override { return {1, 0, false}; }

  bool Produce(std::size_t /*morsel*/, std::size_t /*worker*/, Consumer consumer) override {
    RowWindow::Bounds left = window_.Evaluate();
    bool more = true;
    if (left.limit == 0) return more;
    Drain(*input_, [&](const Batch& batch) {
      const std::size_t skipped = std::min(left.offset, batch.size);
      const std::size_t taken = std::min(left.limit, batch.size - skipped);
      left = {left.limit - taken, left.offset - skipped};
      if (taken == 0) return true;
      for (std::size_t i = 0; i < columns_.size(); ++i)
        columns_[i] = batch.columns[i].From(skipped);
      more = consumer({taken, columns_});
      return more && left.limit > 0;
    });
    return more;
  }

 private:
  OperatorPtr input_;
  RowWindow window_;
  std::vector<Vector> columns_;
};

}  // namespace

std::size_t RequireRowCount(std::int64_t count, std::string_view clause, Span span) {
  if (count < 0) Fail(ErrorCode::invalid_argument, Concat(clause, " is negative: ", count), span);
  return std::min<std::uint64_t>(count, kAllRows);
}

RowWindow::RowWindow(const ExprPtr& limit, const ExprPtr& offset, const Scope& scope)
    : limit_expr_(limit), offset_expr_(offset) {
  if (limit != nullptr) limit_.emplace(*limit, scope);
  if (offset != nullptr) offset_.emplace(*offset, scope);
}

RowWindow::Bounds RowWindow::Evaluate() {
  return {RowCountOf(limit_, limit_expr_, "LIMIT", kAllRows),
          RowCountOf(offset_, offset_expr_, "OFFSET", 0)};
}

OperatorPtr MakeOperator(const Plan& plan, const Limit& node, const Scope& scope) {
  return std::make_unique<LimitOperator>(plan, node, scope);
}

}  // namespace entable::internal
