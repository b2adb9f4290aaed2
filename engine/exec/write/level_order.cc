#include "engine/exec/write/level_order.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"

namespace entable::internal {

void LevelOrder::Add(std::span<const Entity> ids, const Vector& parents) {
  std::span cells(parents.cells<Entity>(), ids.size());
  if (parents.nulls != nullptr) {
    batch_.resize(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) batch_[i] = parents.nulls[i] ? Entity() : cells[i];
    cells = batch_;
  }
  Keep(ids, ids_);
  Keep(cells, parents_);
  size_ += ids.size();
}

void LevelOrder::Keep(std::span<const Entity> batch, Array<Entity>& all) {
  const std::size_t end = size_ + batch.size();
  if (end <= all.size() && std::memcmp(&all[size_], batch.data(), batch.size_bytes()) == 0) return;
  is_stale_ = true;
  all.resize(size_);
  all.append(batch);
}

void LevelOrder::Finish(Span span) {
  const std::size_t count = size_;
  if (!is_stale_ && count == ids_.size()) return;
  is_stale_ = true;
  ids_.resize(count);
  parents_.resize(count);
  const Array<std::uint32_t> rows_of_parents = FindRowsOfParents();
  const Array<std::uint32_t> depths = FindDepths(rows_of_parents, span);

  // The starts of the levels, which filling moves to their ends.
  level_ends_.assign(count == 0 ? 0 : std::ranges::max(depths) + 1, 0);
  for (const std::uint32_t depth : depths) ++level_ends_[depth];
  std::exclusive_scan(level_ends_.begin(), level_ends_.end(), level_ends_.begin(), 0U);
  rows_.resize(count);
  ordered_ids_.resize(count);
  rows_of_parents_.resize(count);
  for (std::uint32_t row = 0; row < count; ++row) {
    const std::uint32_t place = level_ends_[depths[row]]++;
    rows_[place] = row;
    ordered_ids_[place] = ids_[row];
    rows_of_parents_[place] = depths[row] == 0 ? kNoRow : rows_of_parents[row];
  }
  is_stale_ = false;
}

std::size_t LevelOrder::bytes() const {
  return ids_.bytes() + parents_.bytes() + rows_.bytes() + ordered_ids_.bytes() +
         rows_of_parents_.bytes() + level_ends_.bytes();
}

Array<std::uint32_t> LevelOrder::FindRowsOfParents() const {
  GroupTable table(std::array{Type::entity});
  GroupTable::Lookup lookup;
  const auto for_each_batch = [&](std::span<const Entity> all, const auto& visit) {
    for (std::size_t morsel = 0; morsel < MorselsFor(all.size()); ++morsel) {
      CheckInterrupt();
      const Vector column{&all[morsel * kBatchRows], nullptr, Type::entity};
      visit(Batch{RowsInMorsel(morsel, all.size()), {&column, 1}});
    }
  };
  Array<std::uint32_t> rows;
  for_each_batch(ids_, [&](const Batch& batch) { table.FindOrAdd(batch, lookup); });
  for_each_batch(parents_, [&](const Batch& batch) { rows.append(table.Find(batch, lookup)); });
  return rows;
}

Array<std::uint32_t> LevelOrder::FindDepths(std::span<const std::uint32_t> rows_of_parents,
                                            Span span) const {
  constexpr std::uint32_t kUnknown = kNoRow;
  constexpr std::uint32_t kOnPath = kNoRow - 1;
  Array<std::uint32_t> depths;
  depths.assign(ids_.size(), kUnknown);
  Array<std::uint32_t> path;
  for (std::uint32_t first = 0; first < ids_.size(); ++first) {
    std::uint32_t row = first;
    for (path.clear(); row != kNoRow && depths[row] == kUnknown; row = rows_of_parents[row]) {
      depths[row] = kOnPath;
      path.push_back(row);
    }
    if (row != kNoRow && depths[row] == kOnPath) {
      Fail(ErrorCode::invalid_argument,
           Concat("TOP DOWN met a cycle: entity ", to_string(ids_[row]), " is its own ancestor"),
           span, "change one of the references, or leave an entity of the cycle out with WHERE");
    }
    std::uint32_t depth = row == kNoRow ? 0 : depths[row] + 1;
    for (std::size_t i = path.size(); i-- > 0;) depths[path[i]] = depth++;
  }
  return depths;
}

}  // namespace entable::internal
