// The step that takes many rows by id, a column at a time.
#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"
#include "common/interrupt.h"
#include "storage/state/slot_set.h"
#include "storage/write/passage.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

// Rows are gathered this many at a time, as appending one to a RowList costs more than finding it.
using RowChunk = std::array<std::uint32_t, 256>;

Vector TypedValues(const Catalog& catalog, const ChangePlan& plan, std::size_t field,
                   const Vector& values) {
  const Type type = plan.types()[field];
  if (values.type == type) return values;
  if (values.type != Type::null)
    FailWrongType(catalog, plan.spec().fields[field].field, values.type);
  return NullVector(type);
}

void StampDifferences(const Edge::ColumnWrite& write, Selection rows, const Vector& values,
                      Selection positions, std::uint64_t time) {
  const PagedArray& column = *write.column;
  const bool nulls = column.may_have_nulls() || values.nulls != nullptr;
  VisitPhysical(column.physical_type(), [&]<typename T>(T) {
    const auto cells = column.cells<T>();
    const auto stamps = write.changed->mutable_cells<std::int64_t>();
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::size_t at = values.constant ? 0 : positions[i];
      bool same = AreSameCell<T>(&cells[rows[i]], values.cells<T>() + at);
      if (nulls && (values.is_null(at) || column.is_null(rows[i])))
        same = values.is_null(at) == column.is_null(rows[i]);
      std::int64_t& stamp = stamps[rows[i]];
      stamp = same ? stamp : static_cast<std::int64_t>(time);
    }
  });
}

}  // namespace

class WriteTransaction::BatchStep {
 public:
  BatchStep(WriteTransaction& transaction, ChangePlan& plan, std::span<const Entity> ids,
            std::span<const Vector> values)
      : transaction_(transaction), state_(transaction.state_), plan_(plan), ids_(ids) {
    for (std::size_t i = 0; i < plan.types().size(); ++i) {
      Vector typed = TypedValues(state_.catalog(), plan, i, values[i]);
      const std::size_t count = typed.constant ? 1 : ids.size();
      if (typed.nulls != nullptr && std::memchr(typed.nulls, 1, count) == nullptr)
        typed.nulls = nullptr;
      values_.push_back(transaction.Stored(i, typed, count));
    }
  }

  // If the plan inserts, `new_ids` are the step's own.
  void Run(std::span<Entity> new_ids, const SlotSet* as_set) {
    if (!new_ids.empty()) {
      groups_.push_back({{&transaction_.EdgeFrom(plan_, kEmptyArchetype)}});
      groups_[0].position_list.AppendRun(0, ids_.size());
      groups_[0].edge->directory->ReserveNew(new_ids, state_.BeginWrite());
    } else if (plan_.has_main_table()) {
      GroupByArchetype();
    }
    for (ChangePlan::SparsePart& part : plan_.sparse_parts()) GroupByPresence(part, as_set);
    // A conflict between two of its own rows is described from them, once they are written.
    const bool indexes_last = std::ranges::any_of(groups_, &Edge::may_conflict, &Group::edge);
    UndoLog* log = transaction_.LogIf(indexes_last);
    PlaceArrivals(log == nullptr);
    for (Group& group : groups_) {
      group.Reserve(state_, ids_, [&](const auto& write) { return ValuesOf(write); }, log);
      if (!group.edge->indexes.empty() && !transaction_.defers_indexes()) ListEntries(group);
    }
    if (!indexes_last) transaction_.ApplyIndexChanges(ids_);
    transaction_.NoteWrite(log);
    for (const Group& group : groups_) Write(group);
    for (const Group& group : groups_) {
      const Edge& edge = *group.edge;
      transaction_.Touch(edge.touched);
      if (edge.leaves()) transaction_.NoteDeparture(edge);
      if (log != nullptr) continue;
      if (edge.leaves()) edge.source->Trim(edge.source->size() + group.rows.count);
      for (const Edge::ColumnWrite& write : edge.writes) write.column->TrimNulls(group.new_rows);
    }
    if (indexes_last) transaction_.ApplyIndexChanges(ids_);
  }

 private:
  struct Group : Passage {
    RowList row_list = {};
    RowList position_list = {};
  };

  Vector ValuesOf(const Edge::ColumnWrite& write) const {
    if (write.value < Edge::kNullValue) return values_[write.value];
    return write.value == Edge::kTimeValue ? Vector{&time_, nullptr, Type::int64, true}
                                           : NullVector(write.column->type());
  }

  // In order of first appearance.
  void GroupByArchetype() {
    const Directory& directory = plan_.DirectoryIn(state_);
    const bool had_checkpoint = transaction_.has_checkpoint();
    const auto slots = directory.slots().cells<Directory::Slot>();
    std::map<ArchetypeId, std::size_t> later_groups;
    RowChunk chunk;
    for (std::size_t first = 0, count = 0; first < ids_.size(); first += count) {
      const ArchetypeId from = slots[ids_[first].slot() - 1].location.archetype;
      const std::size_t most = std::min(chunk.size(), ids_.size() - first);
      for (count = 0; count < most; ++count) {
        if (const std::size_t later = first + count + Directory::kFetchAhead; later < ids_.size())
          Fetch(&slots[ids_[later].slot() - 1]);
        ENTABLE_ASSERT(directory.Locate(ids_[first + count]).alive());
        const Location location = slots[ids_[first + count].slot() - 1].location;
        if (location.archetype != from) break;
        chunk[count] = location.row;
      }
      const std::size_t at = groups_.empty() || groups_[0].edge->from == from
                                 ? 0
                                 : later_groups.try_emplace(from, groups_.size()).first->second;
      if (at == groups_.size()) groups_.push_back({{&transaction_.EdgeFrom(plan_, from)}});
      groups_[at].row_list.Append({chunk.data(), count});
      groups_[at].position_list.AppendRun(first, count);
    }
    // A new archetype takes a checkpoint, which shares the tables of the edges before it.
    if (had_checkpoint == transaction_.has_checkpoint()) return;
    for (const Group& group : groups_) transaction_.EdgeFrom(plan_, group.edge->from);
  }

  void GroupByPresence(ChangePlan::SparsePart& part, const SlotSet* as_set) {
    const SideTable& set = state_.side_table(part.component);
    Group present{};
    Group absent{};
    if (set.table().size() == 0) {
      absent.position_list.AppendRun(0, ids_.size());
    } else if (as_set != nullptr && set.table().size() < ids_.size() / 8) {
      for (std::size_t row = 0; row < set.table().size(); ++row) {
        if (as_set->Contains(set.table().IdAt(row))) present.row_list.push_back(row);
      }
    } else {
      SplitByPresence(set, present, absent);
    }
    if (present.row_list.size() != 0)
      groups_.emplace_back(std::move(present)).edge = &plan_.EdgeIn(state_, part, true);
    if (absent.position_list.size() != 0 && part.adds)
      groups_.emplace_back(std::move(absent)).edge = &plan_.EdgeIn(state_, part, false);
  }

  void SplitByPresence(const SideTable& set, Group& present, Group& absent) const {
    RowChunk chunk;
    for (std::size_t first = 0; first < ids_.size(); first += chunk.size()) {
      const std::size_t count = std::min(chunk.size(), ids_.size() - first);
      for (std::size_t i = 0; i < count; ++i) chunk[i] = set.RowOfLiving(ids_[first + i]);
      const std::size_t missing = std::count(chunk.begin(), chunk.begin() + count, kNoRow);
      if (missing == 0) present.row_list.Append({chunk.data(), count});
      if (missing == 0 || missing == count) {
        (missing == 0 ? present : absent).position_list.AppendRun(first, count);
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) {
        if (chunk[i] != kNoRow) present.row_list.push_back(chunk[i]);
        (chunk[i] != kNoRow ? present : absent).position_list.push_back(first + i);
      }
    }
  }

  // No table both loses and gains rows in one step.
  void PlaceArrivals(bool may_hand_over) {
    std::map<const Table*, std::size_t> arriving;
    for (Group& group : groups_) {
      group.new_rows = group.rows = group.row_list.view();
      group.positions = group.position_list.view();
      if (!group.edge->joins()) continue;
      const std::size_t count = group.positions.count;
      const bool may_share = group.edge->kind == Edge::Kind::kMove && count < ids_.size();
      const std::size_t before = may_share ? (arriving[group.edge->target] += count) - count : 0;
      group.new_rows = Selection::Run(group.edge->target->size() + before, count);
    }
    for (Group& group : groups_) {
      const Edge& edge = *group.edge;
      const Selection rows = group.rows;
      group.hands_over = may_hand_over && edge.kind == Edge::Kind::kMove && !edge.overwrites &&
                         edge.target->size() == 0 && rows.is_run() &&
                         rows.count == edge.source->size() &&
                         rows.count >= edge.source->ids().page_rows() / 16 &&
                         (arriving.empty() || arriving[edge.target] == rows.count);
    }
  }

  void ListEntries(const Group& group) {
    const Edge& edge = *group.edge;
    const auto list = [&](std::size_t i, PagedRow at, std::size_t count) {
      if (count > 1 || i % kBatchRows == kBatchRows - 1) CheckInterrupt();
      const auto values = [&](const Edge::ColumnWrite& write) {
        const Vector all = ValuesOf(write);
        return all.constant ? all : all.From(group.positions[i]);
      };
      // Rows that go may have no positions.
      const Entity* ids = i < group.positions.count
                              ? &ids_[group.positions[i]]
                              : edge.source_ids->RowVector(at).cells<Entity>();
      transaction_.scratch().indexes.List(edge, {ids, count}, at, values, false);
    };
    const Selection rows = edge.source != nullptr ? group.rows : group.new_rows;
    if (group.positions.is_run()) return ForEachRunOf(rows, state_.page_shift(), list);
    for (std::size_t i = 0; i < rows.count; ++i) list(i, {rows[i], state_.page_shift()}, 1);
  }

  void Write(const Group& group) noexcept {
    const Edge& edge = *group.edge;
    const Selection rows = group.new_rows;
    if (edge.leaves()) Leave(group, *group.removal);
    if (edge.kind == Edge::Kind::kAppend)
      edge.target_ids->Write(rows, {ids_.data(), nullptr, Type::entity}, group.positions);
    for (const Edge::ColumnWrite& write : edge.writes) {
      const Vector values = ValuesOf(write);
      if (write.changed != nullptr) StampDifferences(write, rows, values, group.positions, time_);
      write.column->Write(rows, values, group.positions);
    }
    if (!edge.joins()) return;
    edge.target->Resize(std::size_t{rows.first} + rows.count);
    if (rows.first == 0) state_.layout().NoteFill();
    if (edge.sparse_set != nullptr) return edge.sparse_set->Place(rows);
    edge.leaves() ? edge.directory->Place(edge.to, *edge.target, rows)
                  : edge.directory->Create(ids_, {edge.to, rows.first});
  }

  void Leave(const Group& group, const Removal& removal) noexcept {
    const Edge& edge = *group.edge;
    Table& source = *edge.source;
    const Selection rows = group.rows;
    for (RemovalLog* removals : edge.removal_logs) {
      for (std::size_t i = 0; i < rows.count; ++i) removals->Append(source.IdAt(rows[i]), time_);
    }
    for (const auto [from, to] : edge.moves) {
      if (to != nullptr && !group.hands_over) to->Move(group.new_rows, *from, rows);
      if (to == nullptr || !group.hands_over) continue;
      std::swap(*from, *to);
      from->Close();
      to->Close();
    }
    if (group.hands_over) state_.layout().Advance();
    if (edge.sparse_set != nullptr) {
      group.forgets_slots ? edge.sparse_set->ForgetSlots() : edge.sparse_set->Free(rows);
    } else if (edge.kind == Edge::Kind::kRemove) {
      edge.directory->Free(source, rows);
    }
    source.Remove(removal);
    edge.sparse_set != nullptr ? edge.sparse_set->Place(removal.holes())
                               : edge.directory->Place(edge.from, source, removal.holes());
  }

  WriteTransaction& transaction_;
  State& state_;
  ChangePlan& plan_;
  std::span<const Entity> ids_;
  const std::uint64_t time_ = state_.counters().clock;
  absl::InlinedVector<Vector, 8> values_;
  absl::InlinedVector<Group, 2> groups_;
};

void WriteTransaction::WriteRows(ChangePlan& plan, std::span<const Entity> ids,
                                 std::span<const Vector> values, std::span<Entity> new_ids,
                                 const SlotSet* as_set) {
  if (ids.empty()) return;
  if (plan.writes_link_ends()) RequireLivingEnds(plan, values, ids.size());
  if (ids.size() > 1)
    return KeepingGroups(plan, ids,
                         [&] { BatchStep(*this, plan, ids, values).Run(new_ids, as_set); });
  absl::FixedArray<const void*, 16> cells(plan.types().size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Vector typed = TypedValues(state_.catalog(), plan, i, values[i]);
    cells[i] = typed.is_null(0) ? nullptr : typed.data;
  }
  Entity id = ids[0];
  WriteOne(plan, new_ids.empty() ? id : new_ids[0], cells.data());
}

}  // namespace entable::internal
