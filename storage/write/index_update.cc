#include "storage/write/index_update.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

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

void MergeInto(const State& state, Index& index, IndexId id, const EntryList& removed,
               EntryList added, std::span<const Entity> ids) {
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

void AppendEntries(EntryList& entries, const Index& index, const Table& table,
                   std::uint32_t first_column, Selection rows) {
  ForEachRunOf(rows, table.page_shift(), [&](std::size_t i, PagedRow at, std::size_t count) {
    if (count > 1 || i % kBatchRows == kBatchRows - 1) CheckInterrupt();
    entries.Append(
        index.layout(), {table.ids().RowVector(at).cells<Entity>(), count},
        [&](std::uint32_t field) { return table.column(first_column + field).RowVector(at); });
  });
}

void ForEachIndexEntry(const State& state, IndexId id, absl::FunctionRef<void(EntryView)> visit) {
  EntryList entries;
  const auto visit_table = [&](const Table& table, std::uint32_t first_column) {
    for (std::size_t page = 0; page < table.page_count(); ++page) {
      CheckInterrupt();
      entries.Reset(state.index(id).layout());
      AppendEntries(entries, state.index(id), table, first_column,
                    Selection::Run(page << table.page_shift(), table.RowsInPage(page)));
      entries.DropStruck();
      for (std::size_t i = 0; i < entries.size(); ++i) visit(entries[i]);
    }
  };
  state.ForEachTableWith(state.catalog().index(id).component, visit_table);
}

void RebuildIndex(State& state, IndexId id) {
  const IndexSchema& schema = state.catalog().index(id);
  Index& index = state.mutable_index(id) = Index(
      EntryLayout(state.catalog().component(schema.component), schema.keys), state.page_shift());
  EntryList entries;
  entries.Reset(index.layout());
  entries.reserve(state.RowCount(schema.component));
  state.ForEachTableWith(schema.component, [&](const Table& table, std::uint32_t first_column) {
    CheckInterrupt();
    AppendEntries(entries, index, table, first_column, Selection::Run(0, table.size()));
  });
  entries.DropStruck();
  MergeInto(state, index, id, {}, std::move(entries), {});
}

IndexUpdate::Delta& IndexUpdate::DeltaOf(Index& index, IndexId id) {
  for (Delta& delta : std::span(deltas_).first(used_)) {
    if (delta.id == id) return delta;
  }
  if (used_ == deltas_.size()) deltas_.emplace_back();
  Delta& delta = deltas_[used_++];
  delta.index = &index;
  delta.id = id;
  delta.removed.Reset(index.layout());
  delta.added.Reset(index.layout());
  return delta;
}

[[gnu::flatten]] void IndexUpdate::List(const Edge& edge, std::span<const Entity> ids, PagedRow at,
                                        Edge::Values values, bool is_written) {
  for (const Edge::IndexUse& use : edge.indexes) {
    const auto stored = [&](std::uint32_t field) {
      return edge.source->column(use.before + field).RowVector(at);
    };
    const auto given = [&](std::uint32_t field) {
      const Edge::ColumnWrite* write = edge.WriteOf({use.component, field});
      return write != nullptr ? values(*write) : stored(field);
    };
    const EntryLayout& layout = use.index->layout();
    auto& [index, id, removed, added] = DeltaOf(*use.index, use.id);
    if (use.before != kNoColumn) (is_written ? added : removed).Append(layout, ids, stored);
    if (use.is_in_target) (is_written ? removed : added).Append(layout, ids, given);
    if (use.before == kNoColumn || !use.is_in_target) continue;
    for (std::size_t back = 1; back <= ids.size(); ++back) {
      const EntryView old = removed[removed.size() - back];
      const EntryView fresh = added[added.size() - back];
      if (layout.SlotOf(old) != layout.SlotOf(fresh) || !layout.SameKeys(old, fresh)) continue;
      removed.Strike(removed.size() - back);
      added.Strike(added.size() - back);
    }
  }
}

void IndexUpdate::Apply(const State& state, UndoLog* undo, std::span<const Entity> ids) {
  for (auto& [index, id, removed, added] : std::span(deltas_).first(used_)) {
    const EntryLayout& layout = index->layout();
    // Changing one entry costs about as much as passing this many.
    constexpr std::size_t kEntriesPerChange = 48;
    if (added.size() + removed.size() > kEntriesPerChange) {
      removed.DropStruck();
      added.DropStruck();
    }
    const std::size_t changes = added.size() + removed.size();
    if (changes > kEntriesPerChange && changes * kEntriesPerChange > index->size()) {
      if (undo != nullptr) undo->Save(*index);
      MergeInto(state, *index, id, std::exchange(removed, {}), std::exchange(added, {}), ids);
      continue;
    }
    const bool unique = state.catalog().index(id).unique;
    for (std::size_t i = 0; i < changes; ++i) {
      if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
      const bool goes = i < removed.size();
      const EntryView entry = goes ? removed[i] : added[i - removed.size()];
      if (layout.SlotOf(entry) == 0) continue;
      if (const std::uint32_t other = unique && !goes ? index->FindKeys(entry) : 0)
        FailConflict(state, id, other, layout.SlotOf(entry), ids);
      if (undo != nullptr) {
        goes ? undo->Erase(*index, entry) : undo->Insert(*index, entry);
      } else if (!goes) {
        index->Insert(entry);
      } else if (index->Erase(entry)) {
        index->Rebalance(entry);
      }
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
