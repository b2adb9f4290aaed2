// INSERT. A few rows are computed first and written in one step; more are written batch by batch,
// while the source reads a checkpoint. With DO UPDATE all are held, and the updates are made at
// once.
#include <algorithm>
#include <bit>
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
void ClaimRows(const Catalog& catalog, ClaimedRows& claimed,
               std::span<const Assignment> assignments, std::span<const Entity> ids) {
  std::set<ComponentId> written;
  for (const Assignment& assignment : assignments) written.insert(assignment.field.component);
  for (const ComponentId component : written) {
    if (std::ranges::all_of(ids, [&](Entity id) { return claimed[component].insert(id).second; }))
      continue;
    Fail(ErrorCode::cardinality,
         Concat("ON CONFLICT DO UPDATE would write a row of ", catalog.component(component).name,
                " twice"),
         {}, "run the INSERTs as separate statements");
  }
}

// The source's columns are the id if there is one, the values, and the conditions of `add_if`.
class Inserter final : public Writer {
 public:
  Inserter(const Write& write, const Scope& scope, ClaimedRows& claimed)
      : Writer(write, scope),
        claimed_(claimed),
        first_value_(write.id != nullptr ? 1 : 0),
        subset_(first_value_ + write.assignments.size() + write.add_if.size()),
        optional_subset_(first_value_ + write.assignments.size()) {
    std::vector<ExprPtr> exprs = IdAndValues();
    for (const ConditionalComponent& optional : write.add_if) exprs.push_back(optional.condition);
    pending_ = Rows(TypesOfExprs(exprs));
    source_ = BuildSource(std::move(exprs));
    steps_.push_back(StepFor(
        write.id != nullptr ? ChangePlan::Kind::kUpdate : ChangePlan::Kind::kInsert, write.add));
    for (const ConditionalComponent& optional : write.add_if)
      steps_.push_back(StepFor(ChangePlan::Kind::kUpdate, {optional.component}));
    if (!write.on_conflict) return;
    conflicts_.emplace(write, execution_.state->catalog());
    const std::vector<Assignment>& assignments = write.on_conflict->assignments;
    if (assignments.empty()) return;
    update_.emplace(*write.on_conflict, scope);
    update_plan_.emplace(*execution_.state, SpecOf(ChangePlan::Kind::kUpdate, assignments));
  }

 private:
  static constexpr std::size_t kMostPendingRows = kBatchRows / 4;

  // Adds some components, and writes their fields from these columns of the source.
  struct Step {
    ChangePlan plan;
    std::vector<std::size_t> columns;
  };

  Step StepFor(ChangePlan::Kind kind, const std::vector<ComponentId>& components) const {
    std::vector<Assignment> assignments;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < write_.assignments.size(); ++i) {
      const ComponentId component = write_.assignments[i].field.component;
      if (!write_.add_if.empty() && std::ranges::count(components, component) == 0) continue;
      assignments.push_back(write_.assignments[i]);
      columns.push_back(first_value_ + i);
    }
    ChangePlan::Spec spec = SpecOf(kind, assignments);
    if (!write_.table) spec.add = components;
    return {ChangePlan(*execution_.state, std::move(spec)), std::move(columns)};
  }

  std::span<const Vector> ValuesFor(const Step& step, const Batch& rows) {
    values_.clear();
    for (const std::size_t column : step.columns) values_.push_back(rows.columns[column]);
    return values_;
  }

  std::size_t Apply(WriteTransaction& transaction) override {
    changed_ = 0;
    pending_.Clear();
    if (update_ || !write_.add_if.empty() || !write_.checks.empty()) transaction.EnableUndo();
    update_ ? InsertOrUpdate(transaction) : InsertAll(transaction);
    execution_.held_bytes += pending_.bytes() + ids_.bytes();
    return changed_;
  }

  void InsertAll(WriteTransaction& transaction) {
    unindexed_ = {};
    Drain(*source_, [&](const Batch& batch) {
      if (pending_.size + batch.size <= kMostPendingRows) {
        pending_.Append(batch);
        return true;
      }
      execution_.state = &transaction.Checkpoint();
      if (!conflicts_ && write_.add_if.empty()) transaction.DeferIndexes(steps_[0].plan);
      WritePending(transaction);
      WriteBatch(transaction, batch);
      if (unindexed_.size() >= MostUnindexed(changed_ - unindexed_.size()))
        IndexDeferred(transaction);
      return true;
    });
    WritePending(transaction);
    IndexDeferred(transaction);
  }

  // Indexes take rows best all at once, but a repeated key must stop even an endless source.
  static std::uint64_t MostUnindexed(std::uint64_t indexed) {
    return std::min(64 * indexed, std::max(indexed, std::uint64_t{1} << 24));
  }

  void IndexDeferred(WriteTransaction& transaction) {
    if (!transaction.defers_indexes()) return;
    CountingFrom(changed_ - unindexed_.size(),
                 [&] { transaction.ResumeIndexes(steps_[0].plan, unindexed_.view()); });
    unindexed_ = {};
  }

  void InsertOrUpdate(WriteTransaction& transaction) {
    conflicts_->Start();
    update_->updates.Clear();
    Drain(*source_, [&](const Batch& batch) {
      conflicts_->Sort(*execution_.state, transaction.state(), batch);
      if (!conflicts_->met_ids.empty())
        HoldUpdates(subset_.Gather(batch.columns, conflicts_->meeting_rows));
      pending_.Append(batch, conflicts_->fresh_rows);
      return true;
    });
    WriteUpdates(transaction);
    for (std::size_t morsel = 0; morsel < MorselsFor(pending_.size); ++morsel) {
      CheckInterrupt();
      Insert(transaction,
             subset_.Slice(pending_, morsel * kBatchRows, RowsInMorsel(morsel, pending_.size)));
    }
  }

  void WritePending(WriteTransaction& transaction) {
    if (pending_.size == 0) return;
    ViewColumns(pending_, pending_columns_);
    WriteBatch(transaction, {pending_.size, pending_columns_});
    pending_.Clear();
  }

  void WriteBatch(WriteTransaction& transaction, const Batch& rows) {
    if (!conflicts_) return CountingFrom(changed_, [&] { Insert(transaction, rows); });
    conflicts_->Sort(*execution_.state, transaction.state(), rows);
    if (!conflicts_->fresh_rows.empty())
      Insert(transaction, subset_.Gather(rows.columns, conflicts_->fresh_rows));
  }

  // A failure's row then counts among all of the source's.
  static void CountingFrom(std::size_t first, absl::FunctionRef<void()> step) {
    try {
      step();
    } catch (Failure& failure) {
      if (failure.row) *failure.row += first;
      throw;
    }
  }

  void Insert(WriteTransaction& transaction, const Batch& rows) {
    Step& step = steps_[0];
    ids_.resize(rows.size);
    if (write_.id == nullptr) {
      transaction.Insert(step.plan, ValuesFor(step, rows), ids_);
    } else {
      TakeGivenIds(transaction.state(), rows.columns[0]);
      RequireDistinctRows(transaction.state(), ids_);
      transaction.Update(step.plan, ids_, ValuesFor(step, rows));
    }
    for (std::size_t i = 0; i < write_.add_if.size(); ++i) {
      AddWhere(transaction, steps_[i + 1],
               rows.columns[first_value_ + write_.assignments.size() + i], rows);
    }
    Report(transaction.state(), ids_);
    if (transaction.defers_indexes()) {
      Array<std::uint32_t> slots(ids_.size());
      std::ranges::transform(ids_, slots.begin(), &Entity::slot);
      unindexed_.Append(slots);
    }
    changed_ += rows.size;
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

  void AddWhere(WriteTransaction& transaction, Step& step, const Vector& condition,
                const Batch& rows) {
    Array<std::uint32_t> chosen;
    Array<Entity> ids;
    for (std::uint32_t row = 0; row < rows.size; ++row) {
      if (condition.is_null(row) || condition.cells<Bool>()[row] == 0) continue;
      chosen.push_back(row);
      ids.push_back(ids_[row]);
    }
    try {
      transaction.Update(step.plan, ids,
                         ValuesFor(step, optional_subset_.Gather(rows.columns, chosen)));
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

  void WriteUpdates(WriteTransaction& transaction) {
    const Rows& updates = update_->updates;
    const std::span<const Assignment> assignments = write_.on_conflict->assignments;
    ViewColumns(updates, pending_columns_);
    const std::span ids(pending_columns_.back().cells<Entity>(), updates.size);
    if (execution_.plan.writes.size() > 1)
      ClaimRows(transaction.state().catalog(), claimed_, assignments, ids);
    transaction.Update(*update_plan_, ids, pending_columns_);
    Report(transaction.state(), ids);
    changed_ += ids.size();
    execution_.held_bytes += updates.bytes();
  }

  ClaimedRows& claimed_;
  std::size_t first_value_;
  std::vector<Step> steps_;  // for the pattern, then for each of `add_if`
  OperatorPtr source_;
  std::optional<ConflictFinder> conflicts_;
  std::optional<ConflictUpdate> update_;
  ColumnPicker subset_;
  ColumnPicker optional_subset_;
  std::optional<ChangePlan> update_plan_;
  std::vector<Vector> values_;
  Rows pending_;
  std::vector<Vector> pending_columns_;
  Array<Entity> ids_;
  RowList unindexed_;  // slots
  std::size_t changed_ = 0;
};

}  // namespace

std::unique_ptr<Writer> MakeInserter(const Write& write, const Scope& scope, ClaimedRows& claimed) {
  return std::make_unique<Inserter>(write, scope, claimed);
}

}  // namespace entable::internal
