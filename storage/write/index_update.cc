#include "storage/write/index_update.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

bool IsWorthRebuilding(const State& state, IndexId index, std::size_t changed_rows) {
  constexpr std::size_t kFewRows = 64;
  return changed_rows > kFewRows &&
         changed_rows * 4 > state.RowCount(state.catalog().index(index).component);
}

}  // namespace

bool HasKey(const IndexSchema& index, std::uint32_t field) {
  return std::ranges::any_of(index.keys, [&](const IndexKey& key) { return key.field == field; });
}

void ForEachIndexEntry(const State& state, IndexId index, std::span<const Entity> ids,
                       absl::FunctionRef<void(EntryView, std::size_t)> visit) {
  const IndexSchema& schema = state.catalog().index(index);
  absl::InlinedVector<ColumnBuffer, 2> keys;
  for (const IndexKey& key : schema.keys) {
    keys.emplace_back(state.catalog().field({schema.component, key.field}).type);
  }
  Locations locations;
  EntryBuilder entry(state.index(index).layout());
  for (std::size_t first = 0; first < ids.size(); first += kBatchRows) {
    CheckInterrupt();
    const auto batch = ids.subspan(first, std::min(kBatchRows, ids.size() - first));
    state.Locate(batch, schema.component, locations);
    for (std::size_t k = 0; k < keys.size(); ++k) locations.Gather(schema.keys[k].field, keys[k]);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (keys[0].view().is_null(i)) continue;
      entry.Clear();
      for (const ColumnBuffer& key : keys) entry.AddKey(key.view(), i);
      entry.AddId(batch[i]);
      visit(entry.view(), first + i);
    }
  }
}

void RebuildIndex(State& state, IndexId id) {
  const IndexSchema& schema = state.catalog().index(id);
  const Array<Entity> ids = state.IdsWith(schema.component);
  EntryList entries(state.index(id).layout());
  entries.reserve(ids.size());
  ForEachIndexEntry(state, id, ids,
                    [&](EntryView entry, std::size_t) { entries.Insert(entries.size(), entry); });
  const auto conflict = state.mutable_index(id).Build(entries);
  if (schema.unique && conflict) {
    FailNotUnique(state, schema, conflict->first, conflict->second, std::nullopt);
  }
}

void IndexUpdate::Touch(std::span<const FieldWrite> writes) {
  const Catalog& catalog = state_->catalog();
  for (const FieldWrite& write : writes) {
    for (const IndexId id : catalog.IndexesOf(write.field.component)) {
      if (HasKey(catalog.index(id), write.field.position)) touched_.push_back(id);
    }
  }
}

void IndexUpdate::Deduplicate() {
  std::ranges::sort(touched_);
  touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
}

void IndexUpdate::Before() {
  Deduplicate();
  for (const IndexId id : touched_) {
    if (IsWorthRebuilding(*state_, id, ids_.size())) {
      to_rebuild_.push_back(id);
      continue;
    }
    Index& index = state_->mutable_index(id);
    ForEachIndexEntry(*state_, id, ids_, [&](EntryView entry, std::size_t) { index.Erase(entry); });
  }
}

void IndexUpdate::After() {
  Deduplicate();
  for (const IndexId id : touched_) {
    if (std::ranges::binary_search(to_rebuild_, id) ||
        IsWorthRebuilding(*state_, id, ids_.size())) {
      RebuildIndex(*state_, id);
    } else {
      Insert(id);
    }
  }
}

void IndexUpdate::Insert(IndexId id) {
  const IndexSchema& schema = state_->catalog().index(id);
  Index& index = state_->mutable_index(id);
  ForEachIndexEntry(*state_, id, ids_, [&](EntryView entry, std::size_t position) {
    if (const auto other = schema.unique ? index.FindConflict(entry) : std::nullopt) {
      FailNotUnique(*state_, schema, *other, ids_[position], position);
    }
    index.Insert(entry);
  });
}

}  // namespace entable::internal
