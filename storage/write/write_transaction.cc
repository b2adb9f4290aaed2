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
  scratch_->texts.clear();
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

Vector WriteTransaction::Stored(Vector values, std::size_t count) {
  const std::span<const Text> cells(values.cells<Text>(), count);
  if (!HasTextCells(values.type) || std::ranges::all_of(cells, &Text::is_inline)) return values;
  StoredTexts& stored = scratch().texts.emplace_back();
  for (std::size_t i = 0; i < count; ++i) stored.AppendCopy(values.is_null(i) ? Text() : cells[i]);
  values.data = stored.data();
  return values;
}

}  // namespace entable::internal
