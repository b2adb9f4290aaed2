// INSERT. A few rows are computed first and handed to the Store in one call; more are written batch
// by batch, behind a checkpoint.
#include <algorithm>

#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/exec/write/conflicts.h"
#include "engine/exec/write/writer.h"

namespace entable::internal {
namespace {

// The DO UPDATE of ON CONFLICT.
struct ConflictUpdate {
  ConflictUpdate(const OnConflict& clause, const Scope& scope)
      : layout(LayoutOf(clause)),
        existing(scope.execution().state->catalog(), clause.existing),
        evaluator(scope, layout),
        kept(clause.assignments.size() + 1) {
    for (const Assignment& assignment : clause.assignments) evaluator.Add(*assignment.value);
    if (clause.where != nullptr) evaluator.AddPredicate(*clause.where);
  }

  static std::vector<ColumnId> LayoutOf(const OnConflict& clause) {
    std::vector<ColumnId> layout = ColumnsOf(clause.existing);
    layout.push_back(clause.existing_id);
    layout.insert(layout.end(), clause.proposed.begin(), clause.proposed.end());
    return layout;
  }

  std::vector<ColumnId> layout;
  FieldFetcher existing;
  Evaluator evaluator;
  ColumnPicker kept;
};

// The source's columns are the id if there is one, the values, and the conditions of `add_if`.
class Inserter final : public Writer {
 public:
  Inserter(const Write& write, const Scope& scope)
      : Writer(write, scope),
        first_value_(write.id != nullptr ? 1 : 0),
        subset_(first_value_ + write.assignments.size() + write.add_if.size()),
        optional_subset_(first_value_ + write.assignments.size()) {
    std::vector<ExprPtr> exprs = IdAndValues();
    for (const ConditionalComponent& optional : write.add_if) exprs.push_back(optional.condition);
    pending_ = Rows(TypesOfExprs(exprs));
    source_ = BuildSource(std::move(exprs));
    if (!write.on_conflict) return;
    conflicts_.emplace(write, execution_.state->catalog());
    if (!write.on_conflict->assignments.empty()) update_.emplace(*write.on_conflict, scope);
  }

 private:
  static constexpr std::size_t kMostPendingRows = kBatchRows / 4;

  std::size_t Apply(Undo& undo) override {
    changed_ = 0;
    pending_.Clear();
    if (update_ || !write_.add_if.empty()) undo.TakeCheckpoint();
    Drain(*source_, [&](const Batch& batch) {
      if (pending_.size + batch.size <= kMostPendingRows) {
        pending_.Append(batch);
        return true;
      }
      undo.TakeCheckpoint();
      WritePending(undo);
      WriteBatch(undo, batch);
      return true;
    });
    WritePending(undo);
    execution_.held_bytes += pending_.bytes();
    return changed_;
  }

  void WritePending(Undo& undo) {
    if (pending_.size == 0) return;
    ViewColumns(pending_, pending_columns_);
    WriteBatch(undo, {pending_.size, pending_columns_});
    pending_.Clear();
  }

  void WriteBatch(Undo& undo, const Batch& rows) {
    if (!conflicts_) return InsertCounting(undo.store(), rows);
    conflicts_->Sort(undo, rows);
    if (!conflicts_->met_ids.empty())
      UpdateMet(undo.store(), subset_.Gather(rows.columns, conflicts_->meeting_rows));
    if (!conflicts_->fresh_rows.empty())
      Insert(undo.store(), subset_.Gather(rows.columns, conflicts_->fresh_rows));
  }

  // A failure's row then counts among all of the source's.
  void InsertCounting(Store& store, const Batch& rows) {
    try {
      Insert(store, rows);
    } catch (Failure& failure) {
      if (failure.row) *failure.row += changed_;
      throw;
    }
  }

  void Insert(Store& store, const Batch& rows) {
    const auto writes = WritesTo(write_.add, rows);
    ids_.resize(rows.size);
    if (write_.table) {
      store.InsertLinks(*write_.table, writes, ids_);
    } else if (write_.id == nullptr) {
      store.Spawn(write_.add, writes, ids_);
    } else {
      TakeGivenIds(store.state(), rows.columns[0]);
      store.Change(ids_, write_.add, {}, writes);
    }
    for (std::size_t i = 0; i < write_.add_if.size(); ++i) {
      AddWhere(store, write_.add_if[i].component,
               rows.columns[first_value_ + write_.assignments.size() + i], rows);
    }
    Report(store.state(), ids_);
    changed_ += rows.size;
  }

  std::span<const FieldWrite> WritesTo(std::span<const ComponentId> components, const Batch& rows) {
    const auto all = Pair(write_.assignments, rows.columns.subspan(first_value_));
    if (write_.add_if.empty()) return all;
    some_writes_.clear();
    std::ranges::copy_if(all, std::back_inserter(some_writes_), [&](const FieldWrite& write) {
      return std::ranges::count(components, write.field.component) > 0;
    });
    return some_writes_;
  }

  void TakeGivenIds(const State& state, const Vector& given) {
    for (std::size_t row = 0; row < ids_.size(); ++row) {
      if (given.is_null(row)) {
        Fail(ErrorCode::dead_entity, "cannot attach components to a NULL entity", write_.id->span);
      }
      ids_[row] = given.cells<Entity>()[row];
      for (const ComponentId component : write_.add) {
        if (!state.Has(ids_[row], component)) continue;
        const std::string& name = state.catalog().component(component).name;
        Fail(ErrorCode::constraint,
             Concat("entity ", to_string(ids_[row]), " has ", name, " already"), {},
             "UPDATE ... ADD writes a component whether or not it is there");
      }
    }
  }

  void AddWhere(Store& store, ComponentId component, const Vector& condition, const Batch& rows) {
    Array<std::uint32_t> chosen;
    Array<Entity> ids;
    for (std::uint32_t row = 0; row < rows.size; ++row) {
      if (condition.is_null(row) || condition.cells<Bool>()[row] == 0) continue;
      chosen.push_back(row);
      ids.push_back(ids_[row]);
    }
    const std::span add(&component, 1);
    try {
      ChangeRows(store, ids, add, {}, WritesTo(add, optional_subset_.Gather(rows.columns, chosen)));
    } catch (Failure& failure) {
      if (failure.row) failure.row = chosen[*failure.row];
      throw;
    }
  }

  void UpdateMet(Store& store, const Batch& proposed) {
    const OnConflict& clause = *write_.on_conflict;
    const Vector ids{conflicts_->met_ids.data(), nullptr, Type::entity};
    const Batch existing = update_->existing.FetchAll(*execution_.state, conflicts_->met_ids);
    std::vector<Vector> input(existing.columns.begin(), existing.columns.end());
    input.push_back(ids);
    const std::span values = proposed.columns.subspan(first_value_, write_.assignments.size());
    input.insert(input.end(), values.begin(), values.end());

    Evaluator& evaluator = update_->evaluator;
    evaluator.Load({proposed.size, input});
    const std::size_t count = clause.assignments.size();
    const Bool* wanted =
        clause.where != nullptr ? evaluator.Test(count) : BoolVector(true).cells<Bool>();
    std::vector<Vector> output;
    for (std::size_t i = 0; i < count; ++i) output.push_back(evaluator.Evaluate(i, wanted));
    output.push_back(ids);
    const Batch kept = update_->kept.Keep({proposed.size, output}, wanted);
    if (kept.size == 0) return;

    const std::span kept_ids(kept.columns.back().cells<Entity>(), kept.size);
    ChangeRows(store, kept_ids, {}, {}, Pair(clause.assignments, kept.columns));
    changed_ += kept.size;
    Report(store.state(), kept_ids);
  }

  std::size_t first_value_;
  OperatorPtr source_;
  std::optional<ConflictFinder> conflicts_;
  std::optional<ConflictUpdate> update_;
  ColumnPicker subset_;
  ColumnPicker optional_subset_;
  std::vector<FieldWrite> some_writes_;
  Rows pending_;
  std::vector<Vector> pending_columns_;
  Array<Entity> ids_;
  std::size_t changed_ = 0;
};

}  // namespace

std::unique_ptr<Writer> MakeInserter(const Write& write, const Scope& scope) {
  return std::make_unique<Inserter>(write, scope);
}

}  // namespace entable::internal
