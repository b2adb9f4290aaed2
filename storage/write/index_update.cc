#include "storage/write/index_update.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// A row that is left out of the index gets slot 0.
template <typename KeyOfField>
EntryView SpellEntry(EntryBuilder& entry, const EntryLayout& layout, Entity id,
                     const KeyOfField& key_of) {
  entry.Clear();
  for (const EntryLayout::Key& key : layout.keys()) {
    const Vector value = key_of(key.field);
    if (&key == layout.keys().data() && value.is_null(0)) return entry.view();
    entry.AddKey(value);
  }
  entry.SetSlot(id.slot());
  return entry.view();
}

template <typename Visit>
void ForEachEntry(const EntryLayout& layout, const Table& table, std::uint32_t first_column,
                  Selection rows, const Visit& visit) {
  EntryBuilder entry(layout);
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
    const PagedRow at(rows[i], table.page_shift());
    visit(SpellEntry(entry, layout, table.IdAt(at.row), [&](std::uint32_t field) {
      return table.column(first_column + field).RowVector(at);
    }));
  }
}

bool AreSameEntry(const EntryLayout& layout, EntryView a, EntryView b) {
  return layout.SlotOf(a) == layout.SlotOf(b) && layout.SameKeys(a, b);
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
  FailNotUnique(state, schema, directory.LivingIdIn(old_slot), directory.LivingIdIn(new_slot),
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
  const auto visit_table = [&](const Table& table, std::uint32_t first_column) {
    CheckInterrupt();
    ForEachEntry(layout, table, first_column, Selection::Run(0, table.size()),
                 [&](EntryView entry) {
                   if (layout.SlotOf(entry) != 0) visit(entry);
                 });
  };
  state.ForEachTableWith(state.catalog().index(id).component, visit_table);
}

void RebuildIndex(State& state, IndexId id) {
  const IndexSchema& schema = state.catalog().index(id);
  state.mutable_index(id) = Index(
      EntryLayout(state.catalog().component(schema.component), schema.keys), state.page_shift());
  EntryList entries;
  entries.Reset(state.index(id).layout());
  entries.reserve(state.RowCount(schema.component));
  ForEachIndexEntry(state, id, [&](EntryView entry) { entries.push_back(entry); });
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
  EntryList& removed = DeltaOf(state, index).removed;
  removed.reserve(removed.size() + rows.count);
  ForEachEntry(state.index(index).layout(), table, first_column, rows,
               [&](EntryView entry) { removed.push_back(entry); });
}

void IndexUpdate::Add(const State& state, IndexId index, const Table& table,
                      std::uint32_t first_column, Selection rows) {
  EntryList& added = DeltaOf(state, index).added;
  const EntryLayout& layout = state.index(index).layout();
  ForEachEntry(layout, table, first_column, rows, [&](EntryView entry) {
    if (layout.SlotOf(entry) != 0) added.push_back(entry);
  });
}

void IndexUpdate::Before(const State& state, const Edge& edge, Selection rows) {
  for (const Edge::IndexUse& use : edge.indexes) {
    if (use.before != kNoColumn) Remove(state, use.id, *edge.source, use.before, rows);
  }
}

[[gnu::noinline]] void IndexUpdate::After(const State& state, const Edge& edge, Selection rows) {
  for (const Edge::IndexUse& use : edge.indexes) {
    if (use.after == kNoColumn) continue;
    Delta& delta = DeltaOf(state, use.id);
    const EntryLayout& layout = state.index(use.id).layout();
    delta.added.reserve(delta.added.size() + rows.count);
    ForEachEntry(layout, *edge.target, use.after, rows, [&](EntryView entry) {
      if (use.before != kNoColumn && AreSameEntry(layout, delta.removed[delta.paired++], entry)) {
        delta.removed.Strike(delta.paired - 1);
      } else if (layout.SlotOf(entry) != 0) {
        delta.added.push_back(entry);
      }
    });
  }
}

void IndexUpdate::Replace(const State& state, IndexId index, Entity id, KeyReader old_key,
                          KeyReader new_key) {
  Delta& delta = DeltaOf(state, index);
  const EntryLayout& layout = state.index(index).layout();
  EntryBuilder entry(layout);
  delta.removed.push_back(SpellEntry(entry, layout, id, old_key));
  if (layout.SlotOf(SpellEntry(entry, layout, id, new_key)) != 0)
    delta.added.push_back(entry.view());
}

void IndexUpdate::Apply(State& state, UndoLog& undo, std::span<const Entity> ids) {
  const bool logs = !undo.has_checkpoint();
  for (Delta& delta : std::span(deltas_).first(used_)) {
    Index& index = state.mutable_index(delta.index);
    const EntryLayout& layout = index.layout();
    std::size_t changes = delta.added.size();
    for (std::size_t i = 0; i < delta.removed.size(); ++i) {
      changes += static_cast<std::size_t>(layout.SlotOf(delta.removed[i]) != 0);
    }
    // Changing one entry costs about as much as passing this many.
    constexpr std::size_t kEntriesPerChange = 48;
    if (changes > kEntriesPerChange && changes * kEntriesPerChange > index.size()) {
      if (logs) undo.SaveIndex(index);
      MergeInto(state, delta.index, delta.removed, delta.added, ids);
      continue;
    }
    for (std::size_t i = 0; i < delta.removed.size(); ++i) {
      if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
      const EntryView entry = delta.removed[i];
      if (layout.SlotOf(entry) == 0) continue;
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
      list->clear();
    }
  }
}

}  // namespace entable::internal
