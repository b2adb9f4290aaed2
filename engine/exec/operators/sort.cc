// ORDER BY. Under a LIMIT it holds few more rows than it gives: a batch is compared with the worst
// of the best rows so far, and most batches end there.
#include <algorithm>
#include <array>
#include <utility>

#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/operators/limit.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/row_order.h"
#include "engine/exec/slices.h"
#include "engine/functions/registry.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

std::vector<OrderKey> OrderKeysOf(const Sort& node, std::span<const ColumnId> layout) {
  std::vector<OrderKey> keys;
  keys.reserve(node.keys.size());
  for (const SortKey& key : node.keys) {
    keys.push_back({PositionsIn(layout, {&key.column, 1})[0], key.descending, key.nulls_first});
  }
  return keys;
}

// The first `count` rows in order of all that it is shown, and some others, unsorted.
class BestRows {
 public:
  BestRows(std::span<const Type> types, std::span<const OrderKey> keys)
      : keys_(keys),
        best_(types),
        spare_(types),
        picker_(types.size()),
        cutoff_(types[keys[0].position]) {
    // With one key, a later row that only ties has lost.
    const bool tie_may_win = keys.size() > 1;
    const auto name = keys[0].descending ? (tie_may_win ? ">=" : ">") : (tie_may_win ? "<=" : "<");
    beats_ = BuiltinComparison(name, cutoff_.type());
  }

  void Start(std::size_t count) {
    count_ = count;
    best_.Clear();
    cutoff_.Clear();
  }

  void Add(const Batch& batch) {
    if (cutoff_.size() == 0) {
      AddCandidates(batch);
      return;
    }
    const Batch candidates =
        picker_.Keep(batch, BeatCutoff(batch.columns[keys_[0].position], batch.size));
    if (candidates.size > 0) AddCandidates(candidates);
  }

  Rows& rows() { return best_; }

 private:
  void AddCandidates(const Batch& batch) {
    const Vector& key = batch.columns[keys_[0].position];
    if (batch.size > 4 * count_ && key.nulls == nullptr) {
      VisitCell(key.type, [&]<typename T>(T) { ListBestOfBatch(key.cells<T>(), batch.size); });
      best_.Append(batch, order_);
    } else {
      best_.Append(batch);
    }
    if (best_.size >= 2 * count_) Shrink();
  }

  // Leaves in order_ the rows that are at least as good on the first key as the count_-th best.
  template <typename T>
  void ListBestOfBatch(const T* cells, std::size_t size) {
    const auto better = [descending = keys_[0].descending](const T& a, const T& b) {
      return descending ? CellLess(b, a) : CellLess(a, b);
    };
    Array<T> heap(count_);
    // Data that is sorted the other way has its best at the end.
    if (better(cells[size - 1], cells[0])) {
      const auto reversed = std::make_reverse_iterator(cells + size);
      std::partial_sort_copy(reversed, reversed + size, heap.begin(), heap.end(), better);
    } else {
      std::partial_sort_copy(cells, cells + size, heap.begin(), heap.end(), better);
    }
    order_.clear();
    for (std::uint32_t row = 0; row < size; ++row) {
      if (!better(heap.back(), cells[row])) order_.push_back(row);
    }
  }

  void Shrink() {
    OrderRows(best_, keys_, order_);
    ViewColumns(best_, views_);
    spare_.Clear();
    spare_.Append({best_.size, views_}, {order_.data(), count_});
    std::swap(best_, spare_);
    const Vector key = best_.columns[keys_[0].position].view();
    cutoff_.Clear();
    if (beats_ == nullptr || key.is_null(count_ - 1)) return;
    cutoff_.Repeat(key, count_ - 1, beats_->takes_scalars ? 1 : kBatchRows);
  }

  const Bool* BeatCutoff(const Vector& key, std::size_t size) {
    mask_.resize(size);
    Vector cutoff = cutoff_.view();
    cutoff.constant = true;
    beats_->kernel({std::array{key, cutoff}, size, nullptr, mask_.data()});
    if (key.nulls != nullptr) {
      (keys_[0].nulls_first ? OrMasks : AndNotMasks)(mask_.data(), key.nulls, mask_.data(), size);
    }
    return mask_.data();
  }

  std::span<const OrderKey> keys_;
  std::size_t count_ = 0;
  Rows best_;
  Rows spare_;
  ColumnPicker picker_;
  ColumnBuffer cutoff_;  // empty until there is one; borrows from best_
  const ScalarFunction* beats_ = nullptr;
  Array<Bool> mask_;
  Array<std::uint32_t> order_;
  std::vector<Vector> views_;
};

class SortOperator final : public Operator {
 public:
  SortOperator(const Plan& plan, const Sort& node, const Scope& scope)
      : execution_(scope.execution()),
        input_(BuildOperator(*plan.inputs[0], scope)),
        window_(node.limit, node.offset, scope),
        keys_(OrderKeysOf(node, plan.inputs[0]->output)),
        positions_(PositionsIn(plan.inputs[0]->output, plan.output)),
        types_(execution_.TypesOf(plan.inputs[0]->output)),
        best_(types_, keys_),
        pickers_(execution_) {}

  Work Open() override {
    const auto [limit, offset] = window_.Evaluate();
    const std::size_t wanted = limit + offset;
    if (wanted == 0) return {};
    best_.Start(wanted);
    Rows& rows = best_.rows();
    if (wanted < kMaxRows) {
      FindBest(wanted);
    } else {
      Collect(execution_, *input_, rows);
    }
    execution_.held_bytes += rows.bytes();
    OrderRows(rows, keys_, order_, &execution_);
    order_.resize(std::min(order_.size(), wanted));
    ViewColumns(rows, views_);
    return {MorselsFor(order_.size()), order_.size()};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    const std::span rows(&order_[morsel * kBatchRows], RowsInMorsel(morsel, order_.size()));
    return consumer(pickers_.Get(worker, positions_).Gather(views_, rows));
  }

 private:
  void FindBest(std::size_t count) {
    // Each slice has to find a cutoff of its own before it gets quick.
    constexpr std::size_t kDiscount = 8;
    const Work work = input_->Open();
    const Slices slices(execution_, {work.morsels, work.cost / kDiscount, work.independent});
    if (slices.count() == 1) return Show({0, 0, work.morsels}, 0, best_);
    std::vector<Rows> of_slices(slices.count());
    slices.ForEach([&](const Slice& slice, std::size_t worker) {
      BestRows best(types_, keys_);
      best.Start(count);
      Show(slice, worker, best);
      of_slices[slice.number] = std::move(best.rows());
    });
    for (const Rows& rows : of_slices) best_.rows().Append(rows);
  }

  void Show(const Slice& morsels, std::size_t worker, BestRows& best) {
    for (std::size_t morsel = morsels.begin; morsel < morsels.end; ++morsel) {
      CheckInterrupt();
      input_->Produce(morsel, worker, [&](const Batch& batch) { return best.Add(batch), true; });
    }
  }

  Execution& execution_;
  OperatorPtr input_;
  RowWindow window_;
  std::vector<OrderKey> keys_;
  std::vector<std::size_t> positions_;
  std::vector<Type> types_;
  BestRows best_;
  Array<std::uint32_t> order_;
  std::vector<Vector> views_;
  PerWorker<ColumnPicker> pickers_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Sort& node, const Scope& scope) {
  return std::make_unique<SortOperator>(plan, node, scope);
}

}  // namespace entable::internal
