// UPDATE ... TOP DOWN BY. It holds the matched rows, computes a level at a time from the values of
// the level before, and hands all to the transaction in one step.
#include <algorithm>

#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/write/level_order.h"
#include "engine/exec/write/writer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

class TopDownUpdater final : public Writer {
 public:
  TopDownUpdater(const Write& write, const Scope& scope)
      : Writer(write, scope),
        inherited_(write.top_down->inherited),
        plan_(*execution_.state, SpecOf(ChangePlan::Kind::kUpdate, write.assignments)),
        source_(BuildOperator(*write.source, scope)),
        read_(ReadByAssignments()),
        rows_(execution_.TypesOf(read_)),
        id_(PositionOf(*write.id)),
        parent_(PositionOf(*write.top_down->parent)),
        read_picker_(PositionsIn(write.source->output, read_)),
        picker_(read_.size()),
        old_values_(execution_.state->catalog(), inherited_),
        layout_(Layout()),
        evaluator_(scope, layout_) {
    for (const Assignment& assignment : write.assignments) {
      evaluator_.Add(*assignment.value);
      new_values_.columns.emplace_back(assignment.value->type);
    }
    for (const FetchedField& each : inherited_) {
      const auto found = std::ranges::find(write.assignments, each.field, &Assignment::field);
      handed_on_.push_back({static_cast<std::size_t>(found - write.assignments.begin()),
                            ColumnBuffer(found->value->type)});
    }
  }

 private:
  struct HandedOn {
    std::size_t assignment;
    ColumnBuffer values;
  };

  std::size_t PositionOf(const Expr& column) const {
    return PositionsIn(write_.source->output, {&column.column, 1})[0];
  }

  // Apart from the id, which the order has.
  std::vector<ColumnId> ReadByAssignments() const {
    std::vector<ColumnId> read;
    for (const ColumnId column : write_.source->output) {
      const auto reads = [&](const Assignment& each) {
        return ColumnsRead(*each.value).Contains(column);
      };
      if (column != write_.id->column && std::ranges::any_of(write_.assignments, reads))
        read.push_back(column);
    }
    return read;
  }

  std::vector<ColumnId> Layout() const {
    std::vector<ColumnId> layout = {write_.id->column};
    layout.insert(layout.end(), read_.begin(), read_.end());
    for (const FetchedField& each : inherited_) layout.push_back(each.id);
    return layout;
  }

  void HoldRows() {
    rows_.Clear();
    order_.Start();
    Drain(*source_, [&](const Batch& batch) {
      order_.Add({batch.columns[id_].cells<Entity>(), batch.size}, batch.columns[parent_]);
      rows_.Append(read_picker_.Pick(batch));
      return true;
    });
    order_.Finish(write_.top_down->parent->span);
    ViewColumns(rows_, columns_);
  }

  std::size_t Apply(WriteTransaction& transaction) override {
    HoldRows();
    new_values_.Clear();
    for (ColumnBuffer& column : new_values_.columns) column.Resize(rows_.size);
    std::size_t first = 0;
    for (const std::size_t end : order_.level_ends()) {
      for (; first < end; first = std::min(end, first + kBatchRows))
        Compute(first, std::min(kBatchRows, end - first));
    }
    execution_.reusable_bytes += rows_.bytes() + new_values_.bytes() + order_.bytes();

    // An earlier write of the statement may have destroyed some.
    if (execution_.plan.writes.size() > 1) RequireDistinctRows(transaction.state(), order_.ids());
    if (!write_.checks.empty()) transaction.EnableUndo();
    ViewColumns(new_values_, columns_);
    // In the order of the scan they are written a page at a time.
    transaction.Update(plan_, order_.ids(), columns_);
    Report(transaction.state(), order_.ids());
    return rows_.size;
  }

  // The next rows of the order, which are of one level.
  void Compute(std::size_t first, std::size_t count) {
    CheckInterrupt();
    const std::span rows = order_.rows().subspan(first, count);
    const Batch own = rows.back() - rows.front() + 1 == count
                          ? picker_.Slice(rows_, rows.front(), count)
                          : picker_.Gather(columns_, rows);
    inputs_.assign(1, {&order_.ordered_ids()[first], nullptr, Type::entity});
    inputs_.insert(inputs_.end(), own.columns.begin(), own.columns.end());
    const std::span parents = order_.rows_of_parents().subspan(first, count);
    if (parents[0] == kNoRow) {
      AppendOldValues(rows);
    } else {
      for (auto& [assignment, values] : handed_on_)
        inputs_.push_back(values.Gather(new_values_.columns[assignment].view(), parents));
    }
    const Batch computed = evaluator_.EvaluateAll({count, inputs_});
    for (std::size_t i = 0; i < computed.columns.size(); ++i)
      new_values_.columns[i].Scatter(computed.columns[i], rows);
  }

  void AppendOldValues(std::span<const std::uint32_t> rows) {
    parent_ids_.clear();
    for (const std::uint32_t row : rows) parent_ids_.push_back(order_.parents()[row]);
    const Batch old = old_values_.FetchAll(*execution_.state, parent_ids_);
    inputs_.insert(inputs_.end(), old.columns.begin(), old.columns.end());
  }

  std::span<const FetchedField> inherited_;
  ChangePlan plan_;
  OperatorPtr source_;
  std::vector<ColumnId> read_;
  Rows rows_;
  std::vector<Vector> columns_;
  std::size_t id_;
  std::size_t parent_;
  LevelOrder order_;

  ColumnPicker read_picker_;
  ColumnPicker picker_;
  Array<Entity> parent_ids_;
  FieldFetcher old_values_;
  std::vector<HandedOn> handed_on_;
  std::vector<ColumnId> layout_;
  std::vector<Vector> inputs_;
  Evaluator evaluator_;
  Rows new_values_;  // by row
};

}  // namespace

std::unique_ptr<Writer> MakeTopDownUpdater(const Write& write, const Scope& scope) {
  return std::make_unique<TopDownUpdater>(write, scope);
}

}  // namespace entable::internal
