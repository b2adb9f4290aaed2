#include "engine/exec/operators/sorted_groups.h"

#include <algorithm>

#include "common/cell.h"
#include "common/interrupt.h"

namespace entable::internal {

SortedGroups::Bounds::Bounds(const Plan& plan, const Join& node, const Scope& scope) {
  if (!node.range) return;
  if (node.range->lower != nullptr) lower_.emplace(*plan.inputs[0], *node.range->lower, scope);
  if (node.range->upper != nullptr) upper_.emplace(*plan.inputs[0], *node.range->upper, scope);
}

SortedGroups::SortedGroups(const Plan& plan, const Join& node, const Scope& scope)
    : node_(node),
      execution_(scope.execution()),
      evaluator_(scope, plan.inputs[1]->output),
      slicer_(plan.inputs[1]->output.size()) {
  std::vector<JoinOrderKey> keys = node.order;
  if (node.range) {
    keys.resize(std::max<std::size_t>(keys.size(), 1));
    descending_ = keys[0].descending;
    keys[0] = {node.range->value, descending_};
    values_ = ColumnBuffer(node.range->value->type);
  }
  order_.push_back({keys.size()});
  for (const JoinOrderKey& key : keys) {
    order_.push_back({evaluator_.Add(*key.value), key.descending, key.nulls_first});
    keys_.columns.emplace_back(key.value->type);
  }
  keys_.columns.emplace_back(Type::int32);
  if (node.keys.empty()) order_.erase(order_.begin());
}

void SortedGroups::Build(const Rows& rows, RowsByKey& by_key) {
  constexpr std::size_t kRowsWorthSorting = 16;
  is_sorted_ = !by_key.keys_are_unique() && (!node_.order.empty() || execution_.eager ||
                                             rows.size > kRowsWorthSorting * by_key.key_count());
  if (!is_sorted_) return;
  keys_.Clear();
  std::vector<Vector> columns;
  for (std::size_t morsel = 0; morsel < MorselsFor(rows.size); ++morsel) {
    CheckInterrupt();
    const std::size_t first = morsel * kBatchRows;
    const Batch values =
        evaluator_.EvaluateAll(slicer_.Slice(rows, first, RowsInMorsel(morsel, rows.size)));
    columns.assign(values.columns.begin(), values.columns.end());
    columns.push_back({&by_key.groups()[first], nullptr, Type::int32});
    keys_.Append({values.size, columns});
  }
  OrderRows(keys_, order_, by_key.members(), &execution_);
  if (node_.range) values_.Gather(keys_.columns[0].view(), by_key.members());
}

void SortedGroups::Narrow(const Batch& left, Bounds& bounds,
                          std::span<Candidates> candidates) const {
  if (!is_sorted_ || !node_.range) return;
  if (const Bool* nulls = values_.view().nulls) {
    for (auto& [begin, end] : candidates)
      end = std::lower_bound(nulls + begin, nulls + end, 1) - nulls;
  }
  const auto cut = [&](std::optional<KeyReader>& reader, bool inclusive, bool keeps_later) {
    if (!reader) return;
    bounds.failed_.assign(left.size, 0);
    const Batch values = reader->Read(left, [&](std::size_t row) { bounds.failed_[row] = 1; });
    Cut(values.columns[0], bounds.failed_.data(), inclusive, keeps_later, candidates);
  };
  cut(bounds.lower_, node_.range->lower_inclusive, !descending_);
  cut(bounds.upper_, node_.range->upper_inclusive, descending_);
}

void SortedGroups::Cut(const Vector& bounds, const Bool* failed, bool inclusive, bool keeps_later,
                       std::span<Candidates> candidates) const {
  const bool cuts_before_equals = inclusive == keeps_later;
  VisitCell(values_.type(), [&]<typename T>(T) {
    const T* values = values_.view().cells<T>();
    const auto precedes = [this](const T& a, const T& b) {
      return descending_ ? CellLess(b, a) : CellLess(a, b);
    };
    for (std::size_t row = 0; row < candidates.size(); ++row) {
      auto& [begin, end] = candidates[row];
      if (failed[row] != 0) continue;
      if (bounds.is_null(row)) {
        end = begin;
        continue;
      }
      const T& bound = bounds.cells<T>()[row];
      const T* cut = cuts_before_equals
                         ? std::lower_bound(values + begin, values + end, bound, precedes)
                         : std::upper_bound(values + begin, values + end, bound, precedes);
      (keeps_later ? begin : end) = cut - values;
    }
  });
}

}  // namespace entable::internal
