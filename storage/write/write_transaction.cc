// The beginning and the end of a transaction, and what all of its steps have in common.
#include "storage/write/write_transaction.h"

#include <algorithm>
#include <memory>

#include "storage/write/archetype_collection.h"

namespace entable::internal {

WriteTransaction::Scratch& WriteTransaction::TakeScratch() {
  auto& all = store_.scratches_;
  if (store_.scratches_in_use_ == all.size()) all.push_back(std::make_unique<Scratch>());
  return *(scratch_ = all[store_.scratches_in_use_++].get());
}

void WriteTransaction::ReturnScratch() noexcept {
  ENTABLE_ASSERT(scratch_ == store_.scratches_[store_.scratches_in_use_ - 1].get());
  scratch_->indexes.Clear();
  scratch_->texts.Truncate(0);
  constexpr std::size_t kKeptSlots = 256;
  if (scratch_->slots.size() > kKeptSlots) scratch_->slots = {};
  scratch_ = nullptr;
  --store_.scratches_in_use_;
}

const State& WriteTransaction::Checkpoint() {
  ENTABLE_ASSERT(!is_irrevocable_ && !store_.HasUndoRecords(scratch_));
  undoable_ = true;
  return scratch().undo.Checkpoint(state_);
}

void WriteTransaction::Rollback() noexcept {
  ENTABLE_ASSERT(!is_irrevocable_);
  scratch_->undo.Undo(state_);
  ReturnScratch();
}

void WriteTransaction::Finish() noexcept {
  ENTABLE_ASSERT(!defers_indexes_);
  if (scratch_ != nullptr) {
    scratch_->undo.Forget();
    ReturnScratch();
  }
  if (churn_ == 0) return;
  ENTABLE_ASSERT(!store_.HasUndoRecords(nullptr));
  CollectArchetypesIfDue(state_, std::exchange(churn_, 0));
}

// A new archetype must not outlive a change that fails, as it would show in the order of rows.
const Edge& WriteTransaction::Resolve(ChangePlan& plan, ArchetypeId from) {
  std::optional<ArchetypeId> to = plan.FindDestination(state_, from);
  if (!to) {
    Checkpoint();
    const std::size_t before = state_.archetypes().size();
    to = plan.AddDestination(state_, from);
    churn_ += state_.archetypes().size() - before;
  }
  return plan.Resolve(state_, from, *to);
}

void WriteTransaction::MakeRoom(ChangePlan& plan, std::size_t count) {
  const Edge& edge = EdgeFrom(plan, kEmptyArchetype);
  const WriteStamp stamp = state_.BeginWrite();
  edge.directory->MakeRoom(count, stamp);
  edge.target->Grow(edge.target->size() + count, stamp);
  for (ChangePlan::SparsePart& part : plan.sparse_parts()) {
    Table& table = *plan.EdgeIn(state_, part, false).target;
    table.Grow(table.size() + count, stamp);
  }
}

void WriteTransaction::PrepareUpkeep(const Passage& passage, std::size_t step_rows,
                                     absl::FunctionRef<Entity(std::size_t)> appended,
                                     UndoLog* log) {
  const Edge& edge = *passage.edge;
  const WriteStamp stamp = state_.BeginWrite();
  for (RemovalLog* removals : edge.removal_logs) {
    if (log != nullptr) log->SaveCells(removals->mutable_entries(), {}, stamp);
    removals->Reserve(step_rows, stamp);
  }
  if (log == nullptr) return;
  if (edge.kind == Edge::Kind::kStay) {
    const auto save = [&](PagedArray& column) { log->SaveCells(column, passage.rows, stamp); };
    for (const Edge::ColumnWrite& write : edge.writes) save(*write.column);
    return edge.ForEachStampColumn(save);
  }

  if (edge.joins()) {
    log->SaveSize(*edge.target, std::size_t{passage.new_rows.first} + passage.new_rows.count);
  }
  if (edge.leaves()) {
    const std::size_t new_size = edge.source->size() - passage.rows.count;
    log->SaveSize(*edge.source, new_size);
    for (const Edge::ColumnMove& move : edge.moves) {
      if (passage.holes.count != 0) log->SaveCells(*move.from, passage.holes, stamp);
      log->SaveCells(*move.from, Selection::Run(new_size, passage.rows.count), stamp);
    }
  }
  Array<std::uint32_t>& slots = scratch_->slots;
  slots.clear();
  const auto add = [&](Entity id) {
    const std::uint32_t place = id.slot() - (edge.directory != nullptr ? 1 : 0);
    if (place < edge.slots->size()) slots.push_back(place);
  };
  for (std::size_t i = 0; !edge.leaves() && i < passage.new_rows.count; ++i) add(appended(i));
  for (const Selection rows : {passage.rows, passage.fillers}) {
    for (std::size_t i = 0; i < rows.count; ++i) add(edge.source->IdAt(rows[i]));
  }
  log->SaveCells(*edge.slots, Selection::List(slots), stamp);
  if (edge.directory != nullptr) log->SaveHead(*edge.directory);
}

void WriteTransaction::LogRemovals(const Passage& passage) noexcept {
  for (RemovalLog* removals : passage.edge->removal_logs) {
    for (std::size_t i = 0; i < passage.rows.count; ++i) {
      removals->Append(passage.edge->source->IdAt(passage.rows[i]), state_.counters().clock);
    }
  }
}

void WriteTransaction::ApplyIndexChanges(std::span<const Entity> ids) {
  if (scratch_ != nullptr) scratch_->indexes.Apply(state_, scratch_->undo, ids);
}

}  // namespace entable::internal
