#include "storage/write/edit.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "storage/write/kept_columns.h"

namespace entable::internal {
namespace {

// Rows are gathered this many at a time, as appending one to a RowList costs more than finding it.
using RowChunk = std::array<std::uint32_t, 256>;

// Lists the rows of the ids that have one, and the positions of those that have and have not.
void FindSideRows(const SideTable& side, std::span<const Entity> ids, RowList& rows,
                  RowList& present, RowList& missing) {
  if (side.table().size() == 0) return missing.AppendRun(0, ids.size());
  RowChunk chunk;
  for (std::size_t first = 0; first < ids.size(); first += chunk.size()) {
    const std::size_t count = std::min(chunk.size(), ids.size() - first);
    for (std::size_t i = 0; i < count; ++i) chunk[i] = side.RowOf(ids[first + i]);
    if (std::count(chunk.begin(), chunk.begin() + count, kNoRow) == 0) {
      rows.Append({chunk.data(), count});
      present.AppendRun(first, count);
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (chunk[i] != kNoRow) rows.push_back(chunk[i]);
      (chunk[i] != kNoRow ? present : missing).push_back(first + i);
    }
  }
}

}  // namespace

ArchetypeGroups GroupByArchetype(const State& state, std::span<const Entity> ids) {
  ArchetypeGroups groups;
  std::unordered_map<ArchetypeId, std::size_t> later_groups;
  const auto slots = state.directory().slots().cells<Directory::Slot>();
  RowChunk chunk;
  for (std::size_t first = 0, count = 0; first < ids.size(); first += count) {
    const ArchetypeId archetype = slots[ids[first].slot() - 1].location.archetype;
    const std::size_t most = std::min(chunk.size(), ids.size() - first);
    for (count = 0; count < most; ++count) {
      if (const std::size_t later = first + count + Directory::kFetchAhead; later < ids.size()) {
        Fetch(&slots[ids[later].slot() - 1]);
      }
      const Location location = slots[ids[first + count].slot() - 1].location;
      if (location.archetype != archetype) break;
      chunk[count] = location.row;
    }
    const std::size_t at = groups.empty() || groups[0].from == archetype
                               ? 0
                               : later_groups.try_emplace(archetype, groups.size()).first->second;
    if (at == groups.size()) groups.push_back({archetype, archetype, {}, {}});
    groups[at].rows.Append({chunk.data(), count});
    groups[at].positions.AppendRun(first, count);
  }
  return groups;
}

void Edit::PlanSpawn(ArchetypeId archetype) {
  Archetype& target = state_->mutable_archetypes().Mutable(archetype);
  Table& table = target.mutable_table();
  const Selection rows = Selection::Run(table.size(), ids_.size());
  table.mutable_column(kIdColumn).Reserve(rows, false);
  for (std::size_t i = 0; i < target.components().size(); ++i) {
    writes_.Plan(target.components()[i], true,
                 {&table, target.first_columns()[i], rows, Selection::Run(0, ids_.size())});
  }
  spawn_table_ = &table;
  spawn_archetype_ = archetype;
}

void Edit::PlanMoves(const ArchetypeGroups& groups) {
  if (groups.size() == 1) {
    PlanMove(groups[0], 0, true);
    return;
  }
  struct Arrivals {
    std::size_t groups = 0;
    std::size_t rows_so_far = 0;
  };
  std::unordered_map<ArchetypeId, Arrivals> arrivals;
  for (const ArchetypeGroup& group : groups) ++arrivals[group.to].groups;
  for (const ArchetypeGroup& group : groups) {
    Arrivals& at_target = arrivals[group.to];
    PlanMove(group, at_target.rows_so_far, at_target.groups == 1);
    if (group.to != group.from) at_target.rows_so_far += group.rows.size();
  }
}

void Edit::PlanInPlace(const ArchetypeGroup& group) {
  if (writes_.empty()) return;
  Archetype& archetype = state_->mutable_archetypes().Mutable(group.from);
  for (std::size_t i = 0; i < archetype.components().size(); ++i) {
    writes_.Plan(archetype.components()[i], false,
                 {&archetype.mutable_table(), archetype.first_columns()[i], group.rows.view(),
                  group.positions.view()});
  }
}

void Edit::PlanMove(const ArchetypeGroup& group, std::size_t arrived, bool arrives_alone) {
  if (group.to == group.from) {
    PlanInPlace(group);
    return;
  }
  ArchetypeGraph& graph = state_->mutable_archetypes();
  Move& move = moves_.emplace_back(Move{&group, &graph.Mutable(group.from), nullptr, {}, {}});
  Table& source = move.source->mutable_table();
  const Selection rows = group.rows.view();
  if (group.to != kNoArchetype) {
    move.target = &graph.Mutable(group.to);
    move.new_rows = Selection::Run(move.target->table().size() + arrived, rows.count);
  }
  state_->mutable_directory().Reserve(source, rows);
  const bool hands_over = move.target != nullptr && move.new_rows.first == 0 && arrives_alone &&
                          rows.is_run() && rows.count == source.size();
  if (hands_over) {
    source.ReserveRemoval(Removal(source.size(), rows));
  } else {
    source.ReserveRemoval(move.removal.emplace(source.size(), rows));
    state_->mutable_directory().Reserve(source, move.removal->fillers());
  }
  if (move.target != nullptr) PlanArrival(move);
}

void Edit::PlanArrival(const Move& move) {
  const Selection rows = move.group->rows.view();
  if (move.removal) {
    ForEachKeptColumn(*move.source, *move.target, [&](const PagedArray& from, PagedArray& to) {
      to.Reserve(move.new_rows, from.AnyNull(rows));
    });
  }
  ForEachTargetComponent(*move.source, *move.target,
                         [&](ComponentId component, std::uint32_t old_column,
                             std::uint32_t new_column, std::uint32_t) {
                           const bool added = old_column == kNoColumn;
                           if (!added && writes_.empty()) return;
                           // A column that is to be handed over is written first.
                           const bool in_source = !added && !move.removal;
                           writes_.Plan(component, added,
                                        {&(in_source ? move.source : move.target)->mutable_table(),
                                         in_source ? old_column : new_column, move.new_rows,
                                         move.group->positions.view()});
                         });
}

void Edit::PlanSideWrite(ComponentId component, bool add) {
  SideTable& side = state_->mutable_side_table(component);
  RowList rows;
  RowList present;
  RowList missing;
  FindSideRows(side, ids_, rows, present, missing);
  Table* table = &side.mutable_table();
  if (rows.size() != 0) {
    writes_.Plan(component, false,
                 {table, kFirstFieldColumn, Keep(std::move(rows)), Keep(std::move(present))});
  }
  const Selection positions = Keep(std::move(missing));
  if (!add || positions.count == 0) return;
  side.ReserveAppend(ids_, positions);
  writes_.Plan(
      component, true,
      {table, kFirstFieldColumn, Selection::Run(table->size(), positions.count), positions});
  side_appends_.push_back({&side, positions});
}

void Edit::PlanSideRemoval(ComponentId component, std::span<const Entity> ids) {
  const SideTable& current = state_->side_table(component);
  if (current.table().size() == 0) return;
  RowList rows;
  RowList present;
  RowList missing;
  FindSideRows(current, ids, rows, present, missing);
  if (rows.size() == 0) return;
  SideTable& side = state_->mutable_side_table(component);
  side_removals_.push_back({&side, Removal(side.table().size(), Keep(std::move(rows)))});
  side.ReserveRemoval(side_removals_.back().removal);
}

void Edit::Apply() noexcept {
  for (const Move& move : moves_) {
    if (move.target == nullptr || !move.removal) continue;
    const Selection rows = move.group->rows.view();
    ForEachKeptColumn(*move.source, *move.target, [&](const PagedArray& from, PagedArray& to) {
      to.Copy(move.new_rows, from, rows);
    });
  }
  writes_.Write();
  if (spawn_table_ != nullptr) FinishSpawn();
  for (const Move& move : moves_) FinishMove(move);
  for (const SideAppend& append : side_appends_) append.side->Append(ids_, append.positions);
  for (const SideRemoval& removal : side_removals_) removal.side->Remove(removal.removal);
  writes_.TrimNulls();
}

void Edit::FinishSpawn() noexcept {
  const Selection rows = Selection::Run(spawn_table_->size(), ids_.size());
  spawn_table_->mutable_column(kIdColumn).Write(rows, {ids_.data(), nullptr, Type::entity},
                                                Selection::Run(0, ids_.size()));
  spawn_table_->Resize(std::size_t{rows.first} + rows.count);
  state_->mutable_directory().Create(ids_, {spawn_archetype_, rows.first});
}

void Edit::FinishMove(const Move& move) noexcept {
  Directory& directory = state_->mutable_directory();
  Table& source = move.source->mutable_table();
  if (move.target == nullptr) directory.Free(source, move.removal->rows());
  if (move.removal) {
    source.Remove(*move.removal);
    directory.Place(move.group->from, source, move.removal->holes());
  } else {
    ForEachKeptColumn(*move.source, *move.target,
                      [](PagedArray& from, PagedArray& to) { std::swap(from, to); });
    source.Resize(0);
  }
  if (move.target == nullptr) return;
  move.target->mutable_table().Resize(std::size_t{move.new_rows.first} + move.new_rows.count);
  directory.Place(move.group->to, move.target->table(), move.new_rows);
}

void AppendOwnRows(State& state, ComponentId table, std::span<const FieldWrite> writes,
                   std::span<Entity> ids) {
  Directory& own_ids = state.mutable_side_table(table).mutable_own_ids();
  own_ids.ReserveNew(ids);
  Edit edit(state, ids, writes);
  edit.PlanSideWrite(table, true);
  edit.Apply();
  own_ids.Create(ids, {kEmptyArchetype, 0});
}

void RemoveOwnRows(State& state, ComponentId table, std::span<const Entity> ids) {
  SideTable& side = state.mutable_side_table(table);
  RowList rows;
  for (const Entity id : ids) rows.push_back(side.RowOf(id));
  const Removal removal(side.table().size(), rows.view());
  side.mutable_own_ids().Reserve(side.table(), removal.rows());
  side.ReserveRemoval(removal);
  side.mutable_own_ids().Free(side.table(), removal.rows());
  side.Remove(removal);
}

}  // namespace entable::internal
