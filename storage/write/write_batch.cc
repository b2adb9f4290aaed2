// The steps that take many rows by id.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/failure.h"
#include "common/strings.h"
#include "storage/state/slot_set.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

// The ids of a step that take one edge: ids[positions[i]] is in rows[i] of its source.
struct RowGroup {
  ArchetypeId from{};
  const Edge* edge = nullptr;
  RowList rows = {};
  RowList positions = {};
  Selection new_rows = {};
  std::optional<Removal> removal = {};
  // The source gives the target its columns whole.
  bool hands_over = false;
};
using RowGroups = absl::InlinedVector<RowGroup, 2>;

namespace {

// Rows are gathered this many at a time, as appending one to a RowList costs more than finding it.
using RowChunk = std::array<std::uint32_t, 256>;

// In order of first appearance.
void GroupByArchetype(const Directory& directory, std::span<const Entity> ids, RowGroups& groups) {
  std::unordered_map<ArchetypeId, std::size_t> later_groups;
  const auto slots = directory.slots().cells<Directory::Slot>();
  RowChunk chunk;
  for (std::size_t first = 0, count = 0; first < ids.size(); first += count) {
    const ArchetypeId archetype = slots[ids[first].slot() - 1].location.archetype;
    const std::size_t most = std::min(chunk.size(), ids.size() - first);
    for (count = 0; count < most; ++count) {
      if (const std::size_t later = first + count + Directory::kFetchAhead; later < ids.size()) {
        Fetch(&slots[ids[later].slot() - 1]);
      }
      ENTABLE_ASSERT(directory.Locate(ids[first + count]).alive());
      const Location location = slots[ids[first + count].slot() - 1].location;
      if (location.archetype != archetype) break;
      chunk[count] = location.row;
    }
    const std::size_t at = groups.empty() || groups[0].from == archetype
                               ? 0
                               : later_groups.try_emplace(archetype, groups.size()).first->second;
    if (at == groups.size()) groups.push_back({archetype});
    groups[at].rows.Append({chunk.data(), count});
    groups[at].positions.AppendRun(first, count);
  }
}

void GroupByPresence(const SideTable& set, std::span<const Entity> ids, RowGroup& present,
                     RowGroup& absent) {
  if (set.table().size() == 0) return absent.positions.AppendRun(0, ids.size());
  RowChunk chunk;
  for (std::size_t first = 0; first < ids.size(); first += chunk.size()) {
    const std::size_t count = std::min(chunk.size(), ids.size() - first);
    for (std::size_t i = 0; i < count; ++i) chunk[i] = set.RowOfLiving(ids[first + i]);
    const std::size_t missing = std::count(chunk.begin(), chunk.begin() + count, kNoRow);
    if (missing == 0) present.rows.Append({chunk.data(), count});
    if (missing == 0 || missing == count) {
      (missing == 0 ? present : absent).positions.AppendRun(first, count);
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (chunk[i] != kNoRow) present.rows.push_back(chunk[i]);
      (chunk[i] != kNoRow ? present : absent).positions.push_back(first + i);
    }
  }
}

Vector TypedValues(const Catalog& catalog, const ChangePlan& plan, std::size_t field,
                   const Vector& values) {
  const Type type = plan.types()[field];
  if (values.type == Type::null) return NullVector(type);
  if (values.type == type) return values;
  Fail(ErrorCode::type_mismatch, Concat(QualifiedName(catalog, plan.spec().fields[field].field),
                                        " is ", to_string(type), ", not ", to_string(values.type)));
}

absl::InlinedVector<const void*, 16> FirstCells(const Catalog& catalog, const ChangePlan& plan,
                                                std::span<const Vector> values) {
  absl::InlinedVector<const void*, 16> cells;
  for (std::size_t i = 0; i < plan.types().size(); ++i) {
    const Vector typed = TypedValues(catalog, plan, i, values[i]);
    cells.push_back(typed.is_null(0) ? nullptr : typed.data);
  }
  return cells;
}

void StampDifferences(const Edge::ColumnWrite& write, Selection rows, const Vector& values,
                      Selection positions, std::int64_t time) {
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
      stamp = same ? stamp : time;
    }
  });
}

}  // namespace

class WriteTransaction::BatchStep {
 public:
  BatchStep(WriteTransaction& transaction, ChangePlan& plan, std::span<const Entity> ids,
            std::span<const Vector> values)
      : transaction_(transaction), state_(transaction.state_), plan_(plan), ids_(ids) {
    for (std::size_t i = 0; i < plan.types().size(); ++i) TakeValues(i, values[i]);
  }

  void GroupNew(std::span<Entity> ids) {
    RowGroup& group = groups_.emplace_back();
    group.edge = &transaction_.EdgeFrom(plan_, kEmptyArchetype);
    group.positions.AppendRun(0, ids.size());
    group.edge->directory->ReserveNew(ids, state_.BeginWrite());
  }

  void GroupLiving() {
    if (!plan_.has_main_table()) return;
    const std::optional<ComponentId> table = plan_.spec().table;
    GroupByArchetype(table ? state_.DirectoryOf(*table) : state_.directory(), ids_, groups_);
    const auto has_checkpoint = [&] {
      return transaction_.scratch_ != nullptr && transaction_.scratch_->undo.has_checkpoint();
    };
    // A new archetype takes a checkpoint, which shares the tables of the edges before it.
    for (bool again = true; again;) {
      const bool had_checkpoint = has_checkpoint();
      for (RowGroup& group : groups_) group.edge = &transaction_.EdgeFrom(plan_, group.from);
      again = had_checkpoint != has_checkpoint();
    }
  }

  void GroupSparse(const SlotSet* as_set) {
    for (ChangePlan::SparsePart& part : plan_.sparse_parts()) {
      const SideTable& set = ChangePlan::SetOf(state_, part);
      RowGroup present;
      RowGroup absent;
      if (as_set != nullptr && set.table().size() < ids_.size() / 8) {
        for (std::size_t row = 0; row < set.table().size(); ++row) {
          if (as_set->Contains(set.table().IdAt(row))) present.rows.push_back(row);
        }
      } else {
        GroupByPresence(set, ids_, present, absent);
      }
      if (present.rows.size() != 0)
        groups_.emplace_back(std::move(present)).edge = &plan_.EdgeIn(state_, part, true);
      if (absent.positions.size() != 0 && part.adds)
        groups_.emplace_back(std::move(absent)).edge = &plan_.EdgeIn(state_, part, false);
    }
  }

  void Run() {
    const bool adds_entries = std::ranges::any_of(
        groups_, [](const RowGroup& group) { return group.edge->adds_entries; });
    log_ = transaction_.LogIf(adds_entries);
    stamp_ = state_.BeginWrite();
    PlaceArrivals();
    for (RowGroup& group : groups_) Reserve(group);
    if (!adds_entries && !transaction_.defers_indexes_) transaction_.ApplyIndexChanges({});
    transaction_.NoteWrite(log_);
    for (const RowGroup& group : groups_) Write(group);
    for (const RowGroup& group : groups_) {
      for (const Edge::ColumnWrite& write : group.edge->writes) {
        if (log_ == nullptr) write.column->TrimNulls(group.new_rows);
      }
    }
    if (!adds_entries) return;
    for (const RowGroup& group : groups_) {
      transaction_.scratch().indexes.After(state_, *group.edge, group.new_rows);
    }
    if (!transaction_.defers_indexes_) transaction_.ApplyIndexChanges(ids_);
  }

 private:
  void TakeValues(std::size_t field, const Vector& given) {
    Vector& values = values_.emplace_back(TypedValues(state_.catalog(), plan_, field, given));
    const std::size_t count = values.constant ? 1 : ids_.size();
    if (values.nulls != nullptr && std::memchr(values.nulls, 1, count) == nullptr) {
      values.nulls = nullptr;
    }
    if (PhysicalTypeOf(values.type) != PhysicalType::kHandle) return;
    const std::span<const Text> cells(values.cells<Text>(), count);
    if (std::ranges::all_of(cells, &Text::is_inline)) return;
    StoredTexts& stored = texts_.emplace_back();
    for (std::size_t i = 0; i < count; ++i)
      stored.AppendCopy(values.is_null(i) ? Text() : cells[i]);
    values.data = stored.data();
  }

  Vector ValuesOf(const Edge::ColumnWrite& write) const {
    if (write.value == Edge::kNullValue) return NullVector(write.column->type());
    return write.value == Edge::kTimeValue ? Vector{&time_, nullptr, Type::int64, true}
                                           : values_[write.value];
  }

  // No table both loses and gains rows in one step.
  void PlaceArrivals() {
    std::unordered_map<const Table*, std::size_t> arriving;
    for (RowGroup& group : groups_) {
      group.new_rows = group.rows.view();
      if (!group.edge->joins()) continue;
      const std::size_t count = group.positions.size();
      const bool may_share = group.edge->kind == Edge::Kind::kMove && groups_.size() > 1;
      const std::size_t before = may_share ? (arriving[group.edge->target] += count) - count : 0;
      group.new_rows = Selection::Run(group.edge->target->size() + before, count);
    }
    for (RowGroup& group : groups_) {
      const Edge& edge = *group.edge;
      const Selection rows = group.rows.view();
      group.hands_over = edge.kind == Edge::Kind::kMove && log_ == nullptr && !edge.overwrites &&
                         edge.target->size() == 0 && rows.is_run() &&
                         rows.count == edge.source->size() &&
                         rows.count >= edge.source->ids().page_rows() / 16 &&
                         (arriving.empty() || arriving[edge.target] == rows.count);
    }
  }

  static Passage PassageOf(const RowGroup& group) {
    return {group.edge, group.rows.view(), group.new_rows,
            group.removal ? group.removal->holes() : Selection(),
            group.removal ? group.removal->fillers() : Selection()};
  }

  void Reserve(RowGroup& group) {
    const Edge& edge = *group.edge;
    const Selection rows = group.rows.view();
    const Selection positions = group.positions.view();
    if (edge.leaves()) {
      const Removal& removal = group.removal.emplace(edge.source->size(), rows);
      edge.source->ReserveRemoval(removal, stamp_);
      for (const Selection placed : {rows, removal.fillers()}) {
        if (edge.directory != nullptr) edge.directory->Reserve(*edge.source, placed, stamp_);
        if (edge.sparse_set != nullptr && !Forgets(group)) edge.sparse_set->Reserve(placed, stamp_);
      }
    } else if (edge.joins() && edge.sparse_set != nullptr) {
      for (std::size_t i = 0; i < positions.count; ++i)
        edge.sparse_set->Reserve(ids_[positions[i]], stamp_);
    }
    if (edge.joins() && !group.hands_over) edge.target->Reserve(group.new_rows, stamp_);
    for (const auto [from, to] : edge.moves) {
      if (to == nullptr) continue;
      to->OpenList(stamp_);
      if (!group.hands_over && from->AnyNull(rows)) to->ReserveNulls(group.new_rows, stamp_);
    }
    for (const Edge::ColumnWrite& write : edge.writes) ReserveWrite(write, group);
    if (!edge.indexes.empty()) transaction_.scratch().indexes.Before(state_, edge, rows);
    transaction_.PrepareUpkeep(
        PassageOf(group), ids_.size(), [&](std::size_t i) { return ids_[positions[i]]; }, log_);
  }

  void ReserveWrite(const Edge::ColumnWrite& write, const RowGroup& group) const {
    write.column->Reserve(group.new_rows, stamp_);
    if (write.changed != nullptr) write.changed->Reserve(group.new_rows, stamp_);
    const Vector values = ValuesOf(write);
    const Selection positions = group.positions.view();
    for (std::size_t i = 0; values.nulls != nullptr && i < positions.count; ++i) {
      if (!values.constant && !values.is_null(positions[i])) continue;
      if (write.not_null)
        FailNotNull(state_.catalog(), write.field, ids_[positions[i]], positions[i]);
      return write.column->ReserveNulls(group.new_rows, stamp_);
    }
  }

  bool Forgets(const RowGroup& group) const {
    return log_ == nullptr && group.edge->sparse_set->IsWorthForgetting(group.rows.view());
  }

  void Write(const RowGroup& group) noexcept {
    const Edge& edge = *group.edge;
    const Selection positions = group.positions.view();
    transaction_.store_.touched_ |= edge.touched;
    transaction_.LogRemovals(PassageOf(group));
    if (edge.leaves()) Leave(group);
    if (edge.kind == Edge::Kind::kAppend) {
      edge.target->mutable_column(kIdColumn).Write(group.new_rows,
                                                   {ids_.data(), nullptr, Type::entity}, positions);
    }
    for (const Edge::ColumnWrite& write : edge.writes) {
      if (write.changed != nullptr)
        StampDifferences(write, group.new_rows, ValuesOf(write), positions, time_);
      write.column->Write(group.new_rows, ValuesOf(write), positions);
    }
    if (edge.joins()) Join(group);
  }

  void Leave(const RowGroup& group) noexcept {
    const Edge& edge = *group.edge;
    Table& source = *edge.source;
    const Selection rows = group.rows.view();
    const std::size_t old_size = source.size();
    const bool forgets = edge.sparse_set != nullptr && Forgets(group);
    for (const auto [from, to] : edge.moves) {
      if (to != nullptr && !group.hands_over) to->Copy(group.new_rows, *from, rows);
      if (to == nullptr || !group.hands_over) continue;
      std::swap(*from, *to);
      from->Close();
      to->Close();
    }
    if (edge.sparse_set != nullptr) {
      forgets ? edge.sparse_set->ForgetSlots() : edge.sparse_set->Free(rows);
    } else if (edge.kind == Edge::Kind::kRemove) {
      edge.directory->Free(source, rows);
    }
    source.Remove(*group.removal);
    edge.sparse_set != nullptr ? edge.sparse_set->Place(group.removal->holes())
                               : edge.directory->Place(edge.from, source, group.removal->holes());
    if (log_ == nullptr) source.Trim(old_size);
    if (group.hands_over) state_.layout().Advance();
    if (source.size() == 0 && edge.directory == &state_.directory()) ++transaction_.churn_;
  }

  void Join(const RowGroup& group) noexcept {
    const Edge& edge = *group.edge;
    edge.target->Resize(std::size_t{group.new_rows.first} + group.new_rows.count);
    if (group.new_rows.first == 0) state_.NoteFill();
    if (edge.sparse_set != nullptr) {
      edge.sparse_set->Place(group.new_rows);
    } else if (edge.kind == Edge::Kind::kAppend) {
      edge.directory->Create(ids_, {edge.to, group.new_rows.first});
    } else {
      edge.directory->Place(edge.to, *edge.target, group.new_rows);
    }
  }

  WriteTransaction& transaction_;
  State& state_;
  ChangePlan& plan_;
  std::span<const Entity> ids_;
  const std::int64_t time_ = static_cast<std::int64_t>(state_.counters().clock);
  absl::InlinedVector<Vector, 8> values_;
  std::vector<StoredTexts> texts_;
  RowGroups groups_;
  UndoLog* log_ = nullptr;
  WriteStamp stamp_{};
};

void WriteTransaction::Insert(ChangePlan& plan, std::span<const Vector> values,
                              std::span<Entity> ids) {
  if (ids.empty()) return;
  RequireLivingEnds(plan, values, ids.size());
  const bool regroups = MakesArchetypes(plan);
  if (regroups) EnableUndo();
  if (ids.size() == 1 && !defers_indexes_) {
    ids[0] = InsertRow(plan, FirstCells(state_.catalog(), plan, values).data());
  } else {
    BatchStep step(*this, plan, ids, values);
    step.GroupNew(ids);
    step.GroupSparse(nullptr);
    step.Run();
  }
  if (regroups) Regroup(*plan.spec().table, SourcesOf(*plan.spec().table, ids));
}

void WriteTransaction::Update(ChangePlan& plan, std::span<const Entity> ids,
                              std::span<const Vector> values) {
  RequireLivingEnds(plan, values, ids.size());
  WriteRows(plan, ids, values);
}

void WriteTransaction::WriteRows(ChangePlan& plan, std::span<const Entity> ids,
                                 std::span<const Vector> values, const SlotSet* as_set) {
  if (ids.empty()) return;
  const bool regroups = MakesArchetypes(plan);
  Array<Entity> sources;
  if (regroups) {
    EnableUndo();
    sources = SourcesOf(*plan.spec().table, ids);
  }
  if (ids.size() == 1 && !defers_indexes_) {
    [[maybe_unused]] const bool found =
        UpdateRow(plan, ids[0], FirstCells(state_.catalog(), plan, values).data());
    ENTABLE_ASSERT(found);
  } else {
    BatchStep step(*this, plan, ids, values);
    step.GroupLiving();
    step.GroupSparse(as_set);
    step.Run();
  }
  if (!regroups) return;
  if (plan.spec().kind == ChangePlan::Kind::kUpdate)
    sources.append(SourcesOf(*plan.spec().table, ids));
  Regroup(*plan.spec().table, std::move(sources));
  churn_ += ids.size();
}

}  // namespace entable::internal
