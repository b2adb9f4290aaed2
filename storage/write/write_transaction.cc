// The beginning and the end of a transaction, and what all of its steps have in common.
#include "storage/write/write_transaction.h"

#include <algorithm>
#include <memory>

#include "storage/write/archetype_collection.h"

namespace entable::internal {
namespace {

template <typename Matches>
std::optional<std::size_t> PositionIn(std::size_t count, const Matches& matches) {
  for (std::size_t i = 0; i < count; ++i) {
    if (matches(i)) return i;
  }
  return std::nullopt;
}

// It keeps the memory for one row's.
void ReleaseCopies(StoredTexts& texts) noexcept {
  texts.size() > 1 ? void(texts = {}) : texts.Truncate(0);
}

}  // namespace

WriteTransaction::Scratch& WriteTransaction::TakeScratch() {
  auto& all = store_.scratches_;
  if (store_.scratches_in_use_ == all.size()) all.push_back(std::make_unique<Scratch>());
  return *(scratch_ = all[store_.scratches_in_use_++].get());
}

void WriteTransaction::ReturnScratch() noexcept {
  ENTABLE_ASSERT(scratch_ == store_.scratches_[store_.scratches_in_use_ - 1].get());
  for (StoredTexts& texts : scratch_->texts) ReleaseCopies(texts);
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
  scratch_->indexed.reset();
  scratch_->undo.Undo(state_);
  scratch_->indexes.Undo();
  ReturnScratch();
}

void WriteTransaction::Finish() noexcept {
  ENTABLE_ASSERT(!defers_indexes());
  if (scratch_ != nullptr) {
    scratch_->indexes.Forget(!has_checkpoint());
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

void WriteTransaction::ApplyPending(std::span<const Entity> ids) {
  scratch_->indexes.Apply(state_, !has_checkpoint(), [&](std::uint32_t slot) {
    return PositionIn(ids.size(), [&](std::size_t i) { return ids[i].slot() == slot; });
  });
}

void WriteTransaction::DeferIndexes(const ChangePlan& plan) {
  ENTABLE_ASSERT(has_checkpoint());
  if (!defers_indexes() && plan.writes_keys() && !plan.makes_archetypes())
    scratch_->indexed.emplace(state_);
}

void WriteTransaction::ResumeIndexes(const ChangePlan& plan, Selection slots) {
  const auto position_of = [&](std::uint32_t slot) {
    return PositionIn(slots.count, [&](std::size_t i) { return slots[i] == slot; });
  };
  const ChangePlan::Spec& spec = plan.spec();
  for (const ComponentId component : spec.table ? std::vector{*spec.table} : spec.add) {
    for (const IndexId id : state_.catalog().IndexesOf(component))
      IndexNewRows(state_, id, &*scratch_->indexed, position_of);
  }
  scratch_->indexed.reset();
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

Vector WriteTransaction::Stored(std::size_t field, Vector values, std::size_t count) {
  const std::span<const Text> cells(values.cells<Text>(), count);
  if (!HasTextCells(values.type) || std::ranges::all_of(cells, &Text::is_inline)) return values;
  if (scratch().texts.size() <= field) scratch_->texts.resize(field + 1);
  StoredTexts& stored = scratch_->texts[field];
  ReleaseCopies(stored);
  for (std::size_t i = 0; i < count; ++i) stored.AppendCopy(values.is_null(i) ? Text() : cells[i]);
  values.data = stored.data();
  return values;
}

}  // namespace entable::internal
