#include "storage/write/index_update.h"

#include <algorithm>
#include <numeric>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// Changing one entry costs about as much as passing this many.
constexpr std::size_t kEntriesPerChange = 48;

[[noreturn]] void FailConflict(const State& state, IndexId id, std::uint32_t old_slot,
                               std::uint32_t new_slot, PositionOfSlot position_of) {
  const IndexSchema& schema = state.catalog().index(id);
  const Directory& directory = state.DirectoryOf(schema.component);
  // Of two that came together, the later is at fault.
  if (position_of(new_slot) && position_of(old_slot) > position_of(new_slot))
    std::swap(old_slot, new_slot);
  // One row is refused before it comes to life.
  const Entity refused = directory.LivingIdIn(new_slot);
  FailNotUnique(state, schema, directory.LivingIdIn(old_slot),
                refused != Entity() ? refused : directory.NextId(), position_of(new_slot));
}

// It leaves the lists empty.
void Merge(const State& state, IndexUpdate::Delta& delta, PositionOfSlot position_of) {
  Index& index = *delta.index;
  const EntryList removed = std::exchange(delta.removed, {});
  EntryList added = std::exchange(delta.added, {});
  Array<std::uint64_t> dropped;
  for (std::size_t i = 0; i < removed.size(); ++i) {
    const std::uint32_t slot = index.layout().SlotOf(removed[i]);
    if (slot / 64 >= dropped.size()) dropped.resize(slot / 64 + 1, 0);
    dropped[slot / 64] |= std::uint64_t{1} << slot % 64;
  }
  added.Sort(index.layout());
  if (const auto conflict = index.Merge(dropped, added, state.catalog().index(delta.id).unique))
    FailConflict(state, delta.id, conflict->first, conflict->second, position_of);
}

void ChangeOneByOne(const State& state, IndexUpdate::Delta& delta, PositionOfSlot position_of) {
  Index& index = *delta.index;
  const bool unique = state.catalog().index(delta.id).unique;
  for (std::size_t& i = delta.made; i < delta.size(); ++i) {
    if (i % kBatchRows == kBatchRows - 1) CheckInterrupt();
    Index::Cursor& next = delta.ahead[i % delta.ahead.size()];
    const Index::Cursor cursor = next;
    if (i + delta.ahead.size() < delta.size()) next = index.Seek(delta[i + delta.ahead.size()]);
    const EntryView entry = delta[i];
    if (i < delta.removed.size()) {
      delta.left_small_nodes |= index.Erase(cursor, entry);
    } else if (const std::uint32_t other = index.Insert(cursor, entry, unique)) {
      FailConflict(state, delta.id, other, index.layout().SlotOf(entry), position_of);
    }
  }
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

void IndexNewRows(State& state, IndexId id, const State* indexed, PositionOfSlot position_of) {
  const ComponentId component = state.catalog().index(id).component;
  // Tables that are new come last.
  std::vector<std::size_t> sizes;
  const auto note_size = [&](const Table& table, std::uint32_t) { sizes.push_back(table.size()); };
  if (indexed != nullptr) indexed->ForEachTableWith(component, note_size);
  IndexUpdate update;
  Index& index = state.mutable_index(id);
  EntryList& added = update.DeltaOf(index, id).added;
  added.reserve(state.RowCount(component) - std::reduce(sizes.begin(), sizes.end()));
  std::size_t visited = 0;
  state.ForEachTableWith(component, [&](const Table& table, std::uint32_t first_column) {
    CheckInterrupt();
    const std::size_t first = visited < sizes.size() ? sizes[visited++] : 0;
    AppendEntries(added, index, table, first_column, Selection::Run(first, table.size() - first));
  });
  update.Apply(state, false, position_of);
}

void RebuildIndex(State& state, IndexId id) {
  const IndexSchema& schema = state.catalog().index(id);
  state.mutable_index(id) = Index(
      EntryLayout(state.catalog().component(schema.component), schema.keys), state.page_shift());
  IndexNewRows(state, id, nullptr, NoPosition);
}

IndexUpdate::Delta& IndexUpdate::DeltaOf(Index& index, IndexId id) {
  for (std::size_t i = kept_; i < used_; ++i) {
    if (deltas_[i].id == id) return deltas_[i];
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
    Delta& delta = DeltaOf(*use.index, use.id);
    EntryList& removed = delta.removed;
    EntryList& added = delta.added;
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

void IndexUpdate::Apply(const State& state, bool may_be_undone, PositionOfSlot position_of) {
  const std::span pending(deltas_.data() + kept_, used_ - kept_);
  if (may_be_undone) kept_ = used_;
  for (Delta& delta : pending) {
    delta.removed.DropStruck();
    delta.added.DropStruck();
    for (std::size_t i = 0; i < std::min(delta.size(), delta.ahead.size()); ++i)
      delta.ahead[i] = delta.index->Seek(delta[i]);
  }
  for (Delta& delta : pending) {
    if (delta.size() <= std::max(kEntriesPerChange, delta.index->size() / kEntriesPerChange)) {
      ChangeOneByOne(state, delta, position_of);
      continue;
    }
    if (may_be_undone) delta.before = *delta.index;
    Merge(state, delta, position_of);
  }
  ForgetFrom(kept_, true);
}

void IndexUpdate::Undo() noexcept {
  ForgetFrom(kept_, false);
  for (std::size_t i = kept_; i-- != 0;) {
    Delta& delta = deltas_[i];
    Index& index = *delta.index;
    if (delta.before) index = std::move(delta.before);
    for (std::size_t at = delta.made; at-- != 0;) {
      const Index::Cursor cursor = index.Seek(delta[at]);
      at < delta.removed.size() ? index.Insert(cursor, delta[at], false)
                                : index.Erase(cursor, delta[at]);
    }
    std::swap(delta.removed, delta.added);
    delta.left_small_nodes = true;
  }
  Forget(true);
}

void IndexUpdate::ForgetFrom(std::size_t first, bool rebalances) noexcept {
  constexpr std::size_t kKeptBytes = 1024;
  constexpr std::size_t kKeptDeltas = 16;
  while (used_ != first) {
    Delta& delta = deltas_[--used_];
    for (std::size_t i = 0; rebalances && delta.left_small_nodes && i < delta.removed.size(); ++i)
      delta.index->Rebalance(delta.removed[i]);
    if (delta.before || delta.removed.bytes() + delta.added.bytes() > kKeptBytes ||
        used_ >= kKeptDeltas)
      delta = {};
    delta.removed.Truncate(0);
    delta.added.Truncate(0);
    delta.made = 0;
    delta.left_small_nodes = false;
  }
}

}  // namespace entable::internal
