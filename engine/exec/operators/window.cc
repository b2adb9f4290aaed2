// Window functions. The rows are held, and sorted without being moved; threads then share the
// partitions. They leave in the order in which they came.
#include <algorithm>
#include <numeric>
#include <utility>

#include "common/cell.h"
#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/partitions.h"
#include "engine/exec/row_order.h"
#include "engine/exec/slices.h"

namespace entable::internal {
namespace {

// Raises to `boundary` the mark of each row, but the first, whose key differs from the one before.
void MarkChanges(const Vector& keys, std::size_t count, Boundary boundary, Boundary* marks) {
  VisitCell(keys.type, [&]<typename T>(T) {
    const T* cells = keys.cells<T>();
    for (std::size_t row = 1; row < count; ++row) {
      const bool differs = keys.is_null(row) || keys.is_null(row - 1)
                               ? keys.is_null(row) != keys.is_null(row - 1)
                               : !CellEqual(cells[row], cells[row - 1]);
      marks[row] = std::max(marks[row], differs ? boundary : Boundary::kNone);
    }
  });
}

class WindowOperator final : public Operator {
 public:
  WindowOperator(const Plan& plan, const Window& node, const Scope& scope)
      : execution_(scope.execution()),
        node_(node),
        layout_(plan.inputs[0]->output),
        input_(BuildOperator(*plan.inputs[0], scope)),
        rows_(execution_.TypesOf(layout_)),
        locals_(execution_) {
    for (const std::size_t position : PositionsIn(layout_, node.partition))
      keys_.push_back({position});
    for (const SortKey& key : node.order)
      keys_.push_back({PositionsIn(layout_, {&key.column, 1})[0], key.descending, key.nulls_first});
    std::vector<ColumnId> results;
    results.reserve(node.calls.size());
    for (const WindowCall& call : node.calls) results.push_back(call.id);
    result_types_ = execution_.TypesOf(results);
    std::vector<ColumnId> given = layout_;
    given.insert(given.end(), results.begin(), results.end());
    positions_ = PositionsIn(given, plan.output);
  }

  Work Open() override {
    rows_.Clear();
    Collect(execution_, *input_, rows_);
    if (rows_.size == 0) return {};
    ViewColumns(rows_, views_);
    if (keys_.empty()) {
      order_.resize(rows_.size);
      std::iota(order_.begin(), order_.end(), 0);
    } else {
      OrderRows(rows_, keys_, order_, &execution_);
    }
    constexpr std::size_t kCostOfRow = 10;
    const Slices slices(execution_, {rows_.size, rows_.size * kCostOfRow});
    boundaries_.assign(rows_.size, Boundary::kNone);
    boundaries_[0] = Boundary::kPartition;
    places_.resize(rows_.size);
    slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) { Survey(slice); });
    std::vector<Rows> of_slices(slices.count());
    slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
      of_slices[slice.number] = Compute(slice);
    });
    results_ = std::move(of_slices[0]);
    for (const Rows& results : std::span(of_slices).subspan(1)) results_.Append(results);
    execution_.held_bytes += rows_.bytes() + results_.bytes();
    return {MorselsFor(rows_.size), rows_.size};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    const std::size_t first = morsel * kBatchRows;
    const std::span places(&places_[first], RowsInMorsel(morsel, rows_.size));
    Local& local = locals_.Get(worker, result_types_);
    local.columns.clear();
    for (const std::size_t position : positions_) {
      const std::size_t call = position - layout_.size();
      local.columns.push_back(
          position < layout_.size()
              ? views_[position].From(first)
              : local.results.columns[call].Gather(results_.columns[call].view(), places));
    }
    return consumer({places.size(), local.columns});
  }

 private:
  struct Local {
    explicit Local(std::span<const Type> types) : results(types) {}
    Rows results;
    std::vector<Vector> columns;
  };

  // Fills in places_ and boundaries_.
  void Survey(const Slice& slice) {
    for (std::size_t i = slice.begin; i < slice.end; ++i)
      places_[order_[i]] = static_cast<std::uint32_t>(i);
    const bool needs_peers = std::ranges::any_of(node_.calls, NeedsPeers);
    for (std::size_t k = 0; k < (needs_peers ? keys_.size() : node_.partition.size()); ++k) {
      const Vector& column = views_[keys_[k].position];
      if (column.type == Type::null) continue;
      ColumnBuffer sorted(column.type);
      for (std::size_t i = std::max<std::size_t>(slice.begin, 1); i < slice.end; i += kBatchRows) {
        CheckInterrupt();
        const std::span rows(&order_[i - 1], std::min(kBatchRows, slice.end - i) + 1);
        MarkChanges(sorted.Gather(column, rows), rows.size(),
                    k < node_.partition.size() ? Boundary::kPartition : Boundary::kPeers,
                    &boundaries_[i - 1]);
      }
    }
  }

  std::size_t NextPartition(std::size_t from, std::size_t end) const {
    return std::find(boundaries_.begin() + std::min(from, end), boundaries_.begin() + end,
                     Boundary::kPartition) -
           boundaries_.begin();
  }

  // For the partitions that begin in the slice, a few batches at a time.
  Rows Compute(const Slice& slice) const {
    Rows results(result_types_);
    std::size_t begin = NextPartition(slice.begin, slice.end);
    Partitions partitions(node_, layout_, views_);
    while (begin < slice.end) {
      const std::size_t end =
          NextPartition(std::min(begin + 4 * kBatchRows, slice.end), rows_.size);
      partitions.Show({&order_[begin], end - begin}, {&boundaries_[begin], end - begin});
      for (std::size_t i = 0; i < node_.calls.size(); ++i)
        partitions.Compute(node_.calls[i], results.columns[i]);
      results.size += end - begin;
      begin = end;
    }
    return results;
  }

  Execution& execution_;
  const Window& node_;
  const std::vector<ColumnId>& layout_;
  OperatorPtr input_;
  std::vector<OrderKey> keys_;
  std::vector<Type> result_types_;
  std::vector<std::size_t> positions_;  // among the input's columns and then the results

  Rows rows_;
  std::vector<Vector> views_;
  Array<std::uint32_t> order_;
  Array<std::uint32_t> places_;  // of each row in order_
  // These two are in the order of order_.
  Array<Boundary> boundaries_;
  Rows results_;
  PerWorker<Local> locals_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Window& node, const Scope& scope) {
  return std::make_unique<WindowOperator>(plan, node, scope);
}

}  // namespace entable::internal
