#include "engine/exec/write/conflicts.h"

#include <algorithm>
#include <array>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"

namespace entable::internal {

ConflictFinder::ConflictFinder(const Write& write, const Catalog& catalog)
    : write_(write), updates_(!write.on_conflict->assignments.empty()) {
  if (write.on_conflict->on_entity && write.id != nullptr) {
    keys_.push_back({std::nullopt, ColumnPicker(1), GroupTable(std::array{Type::entity})});
  }
  const std::size_t first_value = write.id != nullptr ? 1 : 0;
  for (const IndexId id : write.on_conflict->indexes) {
    const IndexSchema& index = catalog.index(id);
    std::vector<std::size_t> positions;
    std::vector<Type> types;
    for (const IndexKey& key : index.keys) {
      const auto found = std::ranges::find(write.assignments, FieldId{index.component, key.field},
                                           &Assignment::field);
      if (found == write.assignments.end()) break;
      positions.push_back(first_value + (found - write.assignments.begin()));
      types.push_back(found->value->type);
    }
    // A key field that is given no value is NULL, and so meets nothing.
    if (positions.size() == index.keys.size()) {
      keys_.push_back({id, ColumnPicker(std::move(positions)), GroupTable(types)});
    }
  }
}

void ConflictFinder::Start() {
  met_.clear();
  for (Key& key : keys_) {
    key.proposed.Clear();
    key.taken.clear();
  }
}

void ConflictFinder::Sort(const State& before, const State& state, const Batch& rows) {
  if (!updates_) Start();
  fresh_rows.clear();
  meeting_rows.clear();
  met_ids.clear();
  for (Key& key : keys_) {
    key.values = key.picker.Pick(rows);
    key.groups = key.proposed.FindOrAdd(key.values, key.lookup);
    key.taken.resize(key.proposed.size(), false);
  }
  for (std::uint32_t row = 0; row < rows.size; ++row) Place(before, state, row);
}

bool ConflictFinder::IsOld(const State& before, const State& state, const Key& key,
                           Entity id) const {
  if (key.index) return before.Has(id, state.catalog().index(*key.index).component);
  return std::ranges::all_of(write_.add, [&](ComponentId component) {
    return before.Has(id, component) || !state.Has(id, component);
  });
}

void ConflictFinder::Place(const State& before, const State& state, std::uint32_t row) {
  for (const Key& key : keys_) {
    if (HasNull(key, row)) continue;
    const std::optional<Entity> existing = FindExisting(state, key, row);
    if (!existing && !key.taken[key.groups[row]]) continue;
    if (!updates_) return;
    if (!existing || !IsOld(before, state, key, *existing) || !met_.insert(*existing).second) {
      std::vector<std::string> values;
      for (const Vector& column : key.values.columns)
        values.push_back(DescribeValue(column.ValueAt(row)));
      Fail(ErrorCode::cardinality,
           Concat("ON CONFLICT DO UPDATE would write the row with the key ",
                  JoinStrings(values, ", "), " twice"),
           {}, "give each key once, with GROUP BY if need be");
    }
    meeting_rows.push_back(row);
    met_ids.push_back(*existing);
    return;
  }
  for (Key& key : keys_) key.taken[key.groups[row]] = true;
  fresh_rows.push_back(row);
}

bool ConflictFinder::HasNull(const Key& key, std::size_t row) {
  return std::ranges::any_of(key.values.columns,
                             [&](const Vector& column) { return column.is_null(row); });
}

std::optional<Entity> ConflictFinder::FindExisting(const State& state, const Key& key,
                                                   std::size_t row) {
  if (!key.index) {
    const Entity id = key.values.columns[0].cells<Entity>()[row];
    const auto is_present = [&](ComponentId component) { return state.Has(id, component); };
    return std::ranges::any_of(write_.add, is_present) ? std::optional(id) : std::nullopt;
  }
  probe_.clear();
  for (const Vector& column : key.values.columns) probe_.push_back(column.From(row));
  found_.clear();
  state.Lookup(*key.index, {probe_}, found_);
  return found_.empty() ? std::nullopt : std::optional(found_[0]);
}

}  // namespace entable::internal
