// INSERT. A few rows are computed first and handed to the Store in one call; more are written batch
// by batch, behind a checkpoint. With DO UPDATE all are held, and the updates are made at once.
#include <algorithm>
#include <set>

#include "common/interrupt.h"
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
    for (const Assignment& assignment : clause.assignments) {
      evaluator.Add(*assignment.value);
      updates.columns.emplace_back(assignment.value->type);
    }
    updates.columns.emplace_back(Type::entity);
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
  Rows updates;  // the values, then the id
};

// Each write computes from the old values, so the second of two would lose the first.
void ClaimRows(Undo& undo, std::span<const Assignment> assignments, std::span<const Entity> ids) {
  std::set<ComponentId> written;
  for (const Assignment& assignment : assignments) written.insert(assignment.field.component);
  for (const ComponentId component : written) {
    if (std::ranges::all_of(ids, [&](Entity id) { return undo.Claim(component, id); })) continue;
    Fail(ErrorCode::cardinality,
         Concat("ON CONFLICT DO UPDATE would write a row of ",
                undo.store().catalog().component(component).name, " twice"),
         {}, "run the INSERTs as separate statements");
  }
}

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
    update_ ? InsertOrUpdate(undo) : InsertAll(undo);
    execution_.held_bytes += pending_.bytes();
    return changed_;
  }

  void InsertAll(Undo& undo) {
    Drain(*source_, [&](const Batch& batch) {
      if (pending_.size + batch.size <= kMostPendingRows) {
        pending_.Append(batch);
        return true;
      }
      undo.TakeCheckpoint();
      WritePending(undo.store());
      WriteBatch(undo.store(), batch);
      return true;
    });
    WritePending(undo.store());
  }

  void InsertOrUpdate(Undo& undo) {
    Store& store = undo.store();
    conflicts_->Start();
    update_->updates.Clear();
    Drain(*source_, [&](const Batch& batch) {
      conflicts_->Sort(*execution_.state, store.state(), batch);
      if (!conflicts_->met_ids.empty())
        HoldUpdates(subset_.Gather(batch.columns, conflicts_->meeting_rows));
      pending_.Append(batch, conflicts_->fresh_rows);
      return true;
    });
    WriteUpdates(undo);
    for (std::size_t morsel = 0; morsel < MorselsFor(pending_.size); ++morsel) {
      CheckInterrupt();
      Insert(store,
             subset_.Slice(pending_, morsel * kBatchRows, RowsInMorsel(morsel, pending_.size)));
    }
  }

  void WritePending(Store& store) {
    if (pending_.size == 0) return;
    ViewColumns(pending_, pending_columns_);
    WriteBatch(store, {pending_.size, pending_columns_});
    pending_.Clear();
  }

  void WriteBatch(Store& store, const Batch& rows) {
    if (!conflicts_) return InsertCounting(store, rows);
    conflicts_->Sort(*execution_.state, store.state(), rows);
    if (!conflicts_->fresh_rows.empty())
      Insert(store, subset_.Gather(rows.columns, conflicts_->fresh_rows));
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

  void HoldUpdates(const Batch& proposed) {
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
    if (kept.size != 0) update_->updates.Append(kept);
  }

  void WriteUpdates(Undo& undo) {
    const Rows& updates = update_->updates;
    const std::span<const Assignment> assignments = write_.on_conflict->assignments;
    ViewColumns(updates, pending_columns_);
    const std::span ids(pending_columns_.back().cells<Entity>(), updates.size);
    if (execution_.plan.writes.size() > 1) ClaimRows(undo, assignments, ids);
    ChangeRows(undo.store(), ids, {}, {}, Pair(assignments, pending_columns_));
    for (std::size_t morsel = 0; morsel < MorselsFor(ids.size()); ++morsel)
      Report(undo.store().state(),
             ids.subspan(morsel * kBatchRows, RowsInMorsel(morsel, ids.size())));
    changed_ += ids.size();
    execution_.held_bytes += updates.bytes();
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
