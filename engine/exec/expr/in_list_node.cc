// `value IN (items)`, by comparing with each of a few items, or hashing many once a run.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/expr/node.h"
#include "engine/exec/group_table.h"
#include "engine/functions/registry.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

class InListNode final : public ExprNode {
 public:
  InListNode(const Expr& expr, NodeList args, const Scope& scope)
      : ExprNode(Type::boolean, std::move(args)),
        list_(expr.args[0]->type, std::span(expr.args).subspan(1), scope),
        freshness_(scope.execution()),
        members_(std::array{expr.args[0]->type}),
        equals_(BuiltinComparison("=", expr.args[0]->type)) {
    needs_selection = true;
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    const Vector value = args_[0]->Evaluate(frame, wanted);
    if (freshness_.stale()) {
      if (wanted != nullptr && std::count(wanted, wanted + count, 1) == 0) return BoolVector(false);
      HashItems();
    }
    out_.Reset(count);
    Bool* found = out_.cells<Bool>();
    const Vector cells{value.data, nullptr, value.type};
    if (members_.size() <= kMostCompared && equals_ != nullptr && equals_->takes_scalars &&
        !has_null_) {
      CompareWithEach(cells, found, count);
    } else {
      const std::span<std::uint32_t> groups = members_.Find({count, {&cells, 1}}, lookup_);
      for (std::size_t i = 0; i < count; ++i) found[i] = groups[i] != kNoRow ? 1 : 0;
    }
    if (!has_null_) return {found, value.nulls, Type::boolean};
    Bool* nulls = out_.nulls();
    for (std::size_t i = 0; i < count; ++i) nulls[i] = value.is_null(i) || found[i] == 0 ? 1 : 0;
    return out_.view();
  }

 private:
  // A vector comparison is about a twentieth of the cost of hashing.
  static constexpr std::size_t kMostCompared = 16;

  void CompareWithEach(const Vector& cells, Bool* found, std::size_t count) {
    std::fill_n(found, count, 0);
    equal_.resize(count);
    for (std::size_t i = 0; i < members_.size(); ++i) {
      Vector member = members_.keys().columns[0].view().From(i);
      member.constant = true;
      equals_->kernel({std::array{cells, member}, count, nullptr, equal_.data()});
      OrMasks(found, equal_.data(), found, count);
    }
  }

  void HashItems() {
    const ColumnBuffer& items = list_.Evaluate();
    members_.Clear();
    for (std::size_t morsel = 0; morsel < MorselsFor(items.size()); ++morsel) {
      const Vector slice = items.view().From(morsel * kBatchRows);
      members_.FindOrAdd({RowsInMorsel(morsel, items.size()), {&slice, 1}}, lookup_);
    }
    has_null_ = items.view().nulls != nullptr;
    freshness_.MarkFresh();
  }

  FixedList list_;
  Freshness freshness_;
  GroupTable members_;
  GroupTable::Lookup lookup_;
  bool has_null_ = false;
  const ScalarFunction* equals_;
  Array<Bool> equal_;
};

}  // namespace

NodePtr MakeInListNode(const Expr& expr, NodeList args, const Scope& scope) {
  return std::make_unique<InListNode>(expr, std::move(args), scope);
}

}  // namespace entable::internal
