#include "storage/write/index_update.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

void AppendRows(EntryList& entries, const EntryLayout& layout, const Table& table,
                std::uint32_t first_column, Selection rows) {
  entries.reserve(entries.size() + rows.count);
  ForEachRunOf(rows, table.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
    if (count > 1 || i % kBatchRows == kBatchRows - 1) CheckInterrupt();
    entries.Append(
        layout, {table.ids().RowVector(at).cells<Entity>(), count},
        [&](std::uint32_t field) { return table.column(first_column + field).RowVector(at); });
  });
}

[[noreturn]] void FailConflict(const State& state, IndexId id, std::uint32_t old_slot,
                               std::uint32_t new_slot, std::span<const Entity> ids) {
  const IndexSchema& schema = state.catalog().index(id);
  const Directory& directory = state.DirectoryOf(schema.component);
  const auto position_of = [&](std::uint32_t slot) -> std::size_t {
    return std::ranges::find(ids, slot, &Entity::slot) - ids.begin();
  };
  // Of two that came together, the later is at fault.
  if (position_of(old_slot) < ids.size() && position_of(old_slot) > position_of(new_slot))
    std::swap(old_slot, new_slot);
  const std::size_t row = position_of(new_slot);
  FailNotUnique(state, schema, directory.LivingIdIn(old_slot),
                row < ids.size() ? ids[row] : directory.LivingIdIn(new_slot),
                row < ids.size() ? std::optional(row) : std::nullopt);
}

void MergeInto(State& state, IndexId id, const EntryList& removed, EntryList& added,
               std::span<const Entity> ids) {
  Index& index = state.mutable_index(id);
  Array<std::uint64_t> dropped;
  for (std::size_t i = 0; i < removed.size(); ++i) {
    const std::uint32_t slot = index.layout().SlotOf(removed[i]);
    if (slot / 64 >= dropped.size()) dropped.resize(slot / 64 + 1, 0);
    dropped[slot / 64] |= std::uint64_t{1} << slot % 64;
  }
  added.Sort(index.layout());
  if (const auto conflict = index.Merge(dropped, added, state.catalog().index(id).unique))
    FailConflict(state, id, conflict->first, conflict->second, ids);
}

}  // namespace

bool HasKey(const IndexSchema& index, std::uint32_t field) {
  return std::ranges::any_of(index.keys, [&](const IndexKey& key) { return key.field == field; });
}

void ForEachIndexEntry(const State& state, IndexId id, absl::FunctionRef<void(EntryView)> visit) {
  const EntryLayout& layout = state.index(id).layout();
  EntryList entries;
  const auto visit_table = [&](const Table& table, std::uint32_t first_column) {
    for (std::size_t page = 0; page < table.page_count(); ++page) {
      CheckInterrupt();
      entries.Reset(layout);
      AppendRows(entries, layout, table, first_column,
                 Selection::Run(page << table.page_shift(), table.RowsInPage(page)));
      entries.DropStruck();
      for (std::size_t i = 0; i < entries.size(); ++i) visit(entries[i]);
    }
  };
  state.ForEachTableWith(state.catalog().index(id).component, visit_table);
}

void RebuildIndex(State& state, IndexId id) {
  const IndexSchema& schema = state.catalog().index(id);
  state.mutable_index(id) = Index(
      EntryLayout(state.catalog().component(schema.component), schema.keys), state.page_shift());
  const EntryLayout& layout = state.index(id).layout();
  EntryList entries;
  entries.Reset(layout);
  entries.reserve(state.RowCount(schema.component));
  state.ForEachTableWith(schema.component, [&](const Table& table, std::uint32_t first_column) {
    CheckInterrupt();
    AppendRows(entries, layout, table, first_column, Selection::Run(0, table.size()));
  });
  entries.DropStruck();
  MergeInto(state, id, {}, entries, {});
}

IndexUpdate::Delta& IndexUpdate::DeltaOf(const State& state, IndexId index) {
  for (Delta& delta : std::span(deltas_).first(used_)) {
    if (delta.index == index) return delta;
  }
  if (used_ == deltas_.size()) deltas_.emplace_back();
  Delta& delta = deltas_[used_++];
  delta.index = index;
  delta.removed.Reset(state.index(index).layout());
  delta.added.Reset(state.index(index).layout());
  delta.paired = 0;
  return delta;
}

void IndexUpdate::Remove(const State& state, IndexId index, const Table& table,
                         std::uint32_t first_column, Selection rows) {
  AppendRows(DeltaOf(state, index).removed, state.index(index).layout(), table, first_column, rows);
}

void IndexUpdate::Add(const State& state, IndexId index, const Table& table,
                      std::uint32_t first_column, Selection rows) {
  AppendRows(DeltaOf(state, index).added, state.index(index).layout(), table, first_column, rows);
}

void IndexUpdate::Before(const State& state, const Edge& edge, Selection rows) {
  for (const Edge::IndexUse& use : edge.indexes) {
    if (use.before != kNoColumn) Remove(state, use.id, *edge.source, use.before, rows);
  }
}

void IndexUpdate::After(const State& state, const Edge& edge, Selection rows) {
  for (const Edge::IndexUse& use : edge.indexes) {
    if (use.after == kNoColumn) continue;
    Add(state, use.id, *edge.target, use.after, rows);
    if (use.before != kNoColumn)
      Pair(state.index(use.id).layout(), DeltaOf(state, use.id), rows.count);
  }
}

void IndexUpdate::Pair(const EntryLayout& layout, Delta& delta, std::size_t count) {
  for (std::size_t i = delta.added.size() - count; i < delta.added.size(); ++i, ++delta.paired) {
    const EntryView old = delta.removed[delta.paired];
    if (layout.SlotOf(old) != layout.SlotOf(delta.added[i]) ||
        !layout.SameKeys(old, delta.added[i]))
      continue;
    delta.removed.Strike(delta.paired);
    delta.added.Strike(i);
  }
}

void IndexUpdate::Replace(const State& state, const Edge::IndexUse& use, Entity id,
                          EntryList::KeyReader old_key, EntryList::KeyReader new_key) {
  Delta& delta = DeltaOf(state, use.id);
  const EntryLayout& layout = state.index(use.id).layout();
  if (use.before != kNoColumn) delta.removed.Append(layout, {&id, 1}, old_key);
  if (use.after != kNoColumn) delta.added.Append(layout, {&id, 1}, new_key);
  if (use.before != kNoColumn && use.after != kNoColumn) Pair(layout, delta, 1);
}

void IndexUpdate::Apply(State& state, UndoLog& undo, std::span<const Entity> ids) {
  const bool logs = !undo.has_checkpoint();
  for (Delta& delta : std::span(deltas_).first(used_)) {
    Index& index = state.mutable_index(delta.index);
    const EntryLayout& layout = index.layout();
    delta.removed.DropStruck();
    delta.added.DropStruck();
    const std::size_t changes = delta.added.size() + delta.removed.size();
    // Changing one entry costs about as much as passing this many.
    constexpr std::size_t kEntriesPerChange = 48;
    if (changes > kEntriesPerChange && changes * kEntriesPerChange > index.size()) {
      if (logs) undo.SaveIndex(index);
      MergeInto(state, delta.index, delta.removed, delta.added, ids);
      delta = {};
      continue;
    }
    for (std::size_t i = 0; i < delta.removed.size(); ++i) {
      if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
      const EntryView entry = delta.removed[i];
      if (logs) {
        undo.Erase(index, entry);
      } else if (index.Erase(entry)) {
        index.Rebalance(entry);
      }
    }
    const bool unique = state.catalog().index(delta.index).unique;
    for (std::size_t i = 0; i < delta.added.size(); ++i) {
      if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
      const EntryView entry = delta.added[i];
      if (const std::uint32_t other = unique ? index.FindKeys(entry) : 0)
        FailConflict(state, delta.index, other, layout.SlotOf(entry), ids);
      logs ? undo.Insert(index, entry) : index.Insert(entry);
    }
  }
  Clear();
}

void IndexUpdate::Clear() noexcept {
  constexpr std::size_t kKeptBytes = 1024;
  for (Delta& delta : std::span(deltas_).first(std::exchange(used_, 0))) {
    for (EntryList* list : {&delta.removed, &delta.added}) {
      if (list->bytes() > kKeptBytes) *list = {};
      list->Truncate(0);
    }
  }
}

}  // namespace entable::internal
