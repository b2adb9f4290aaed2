#include "engine/api/typed/loop_run.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "common/limits.h"
#include "common/object.h"
#include "common/strings.h"
#include "storage/write/changed_rows.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

static_assert(std::size_t{1} << kMaxPageShift <= kBatchRows, "BoolVector must cover a page");

// What a row of the driving page is marked with.
constexpr std::uint8_t kMatches = 1;
constexpr std::uint8_t kFollowsOn = 2;  // in every source, from the row before

// nullptr if none of them is NULL.
const Entity* FirstNullIn(const Bool* flags, std::span<const Entity> ids) {
  const void* found = flags != nullptr ? std::memchr(flags, 1, ids.size()) : nullptr;
  return found != nullptr ? &ids[static_cast<const Bool*>(found) - flags] : nullptr;
}

}  // namespace

LoopRun::LoopRun(Session& session, LoopPlan& plan)
    : session_(session),
      plan_(plan),
      transaction_(session.store()),
      cursors_(plan.sources().size()),
      columns_(plan.columns().size()),
      nulls_(plan.columns().size()),
      lenders_(plan.lenders()),
      present_(plan.terms().size(), true) {
  plan.Refresh(session.state());
  if (plan.may_be_refused()) transaction_.EnableUndo();
}

// The archetypes or a required sparse set, whichever have the fewest rows.
std::size_t LoopRun::ChooseDriver() const {
  const State& state = session_.state();
  const std::span<const LoopPlan::Source> sources = plan_.sources();
  const auto size_of = [&](std::size_t source) {
    return state.table(*sources[source].sparse_set).size();
  };
  std::size_t smallest = LoopPlan::kArchetypes;
  for (std::size_t i = 1; i < sources.size(); ++i) {
    if (sources[i].is_required &&
        (smallest == LoopPlan::kArchetypes || size_of(i) < size_of(smallest)))
      smallest = i;
  }
  if (smallest == LoopPlan::kArchetypes || !sources[LoopPlan::kArchetypes].is_required)
    return smallest;
  std::size_t rows = 0;
  for (const ArchetypeId id : plan_.archetypes()) {
    rows += state.archetype(id).table().size();
    if (rows > size_of(smallest)) return smallest;
  }
  return LoopPlan::kArchetypes;
}

template <typename Visitor>
void LoopRun::ForEachRun(const Visitor& visit) {
  const std::size_t driver = ChooseDriver();
  const std::size_t tables = driver == LoopPlan::kArchetypes ? plan_.archetypes().size() : 1;
  const bool is_alone = cursors_.size() == (plan_.uses_archetypes() ? 1 : 2);
  for (std::size_t i = 0; i < tables; ++i) {
    const ArchetypeId archetype =
        driver == LoopPlan::kArchetypes ? plan_.archetypes()[i] : ArchetypeId();
    if (tables > 1) plan_.FetchAhead(session_.state(), i);
    const LoopPlan::Place& place = plan_.PlaceOf(transaction_, driver, archetype);
    const PagedArray& ids = place.table->ids();
    const bool copies = place.edge != nullptr && place.edge->is_watched;
    const std::size_t most = std::min(ids.page_rows(), copies ? kComparedRows : kBatchRows);
    for (std::size_t row = 0; row < ids.size(); row += most) {
      const PagedRow at(row, ids.page_shift());
      const std::span run(ids.RowVector(at).cells<Entity>(), std::min(most, ids.size() - row));
      cursors_[driver].place = &place;
      cursors_[driver].at = at;
      if (!(is_alone ? visit(run) : ForEachRunIn(run, driver, {archetype, at.row}, visit))) return;
    }
  }
}

void LoopRun::LocateRows(std::span<const Entity> ids, std::size_t driver, Location first) {
  const State& state = session_.state();
  const std::size_t count = ids.size();
  const std::size_t offset_mask = (std::size_t{1} << state.page_shift()) - 1;
  marks_.assign(count + 1, kMatches | kFollowsOn);
  marks_[count] = 0;
  archetypes_.assign(count, first.archetype);
  std::uint8_t* __restrict marks = marks_.data();
  for (std::size_t i = 0; i < cursors_.size(); ++i) {
    const LoopPlan::Source& source = plan_.sources()[i];
    cursors_[i].rows.resize(count);
    std::uint32_t* __restrict rows = cursors_[i].rows.data();
    if (i == driver) {
      std::iota(rows, rows + count, first.row);
      continue;
    }
    if (source.sparse_set) {
      const SideTable& set = state.side_table(*source.sparse_set);
      for (std::size_t row = 0; row < count; ++row) rows[row] = set.RowOfLiving(ids[row]);
      for (std::size_t row = 0; (source.is_required || source.is_excluded) && row < count; ++row) {
        marks[row] = (rows[row] != kNoRow) == source.is_required ? marks[row] : 0;
      }
    } else if (plan_.uses_archetypes()) {
      for (std::size_t row = 0; row < count; ++row) {
        if (row + Directory::kFetchAhead < count)
          state.directory().Prefetch(ids[row + Directory::kFetchAhead]);
        const Location location = state.Locate(ids[row]);
        rows[row] = location.row;
        archetypes_[row] = location.archetype;
        if (!plan_.Matches(location.archetype)) marks[row] = 0;
        if (source.is_lent && row != 0 && archetypes_[row - 1] != location.archetype)
          marks[row] &= kMatches;
      }
    }
    for (std::size_t row = 1; source.is_lent && row < count; ++row) {
      const bool follows = rows[row] == kNoRow
                               ? rows[row - 1] == kNoRow
                               : rows[row] == rows[row - 1] + 1 && (rows[row] & offset_mask) != 0;
      marks[row] &= follows ? kMatches | kFollowsOn : kMatches;
    }
  }
}

template <typename Visitor>
bool LoopRun::ForEachRunIn(std::span<const Entity> ids, std::size_t driver, Location first,
                           const Visitor& visit) {
  LocateRows(ids, driver, first);
  const int shift = session_.state().page_shift();
  for (std::size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    end = begin + 1;
    if (marks_[begin] == 0) continue;
    while (marks_[end] == (kMatches | kFollowsOn)) ++end;
    for (std::size_t i = 0; i < cursors_.size(); ++i) {
      Cursor& cursor = cursors_[i];
      cursor.place = nullptr;
      if (!plan_.sources()[i].is_lent || cursor.rows[begin] == kNoRow) continue;
      cursor.place = &plan_.PlaceOf(transaction_, i, archetypes_[begin]);
      cursor.at = {cursor.rows[begin], shift};
    }
    if (!visit(ids.subspan(begin, end - begin))) return false;
  }
  return true;
}

inline void LoopRun::Open(std::size_t count) {
  for (Cursor& cursor : cursors_) {
    if (cursor.writes()) cursor.writer.Open(transaction_, *cursor.place->edge, cursor.at, count);
  }
}

inline void LoopRun::Lend() {
  void** const lent = columns_.data();
  for (const Cursor& cursor : cursors_) {
    if (cursor.place == nullptr) continue;
    const PagedRow at = cursor.at;
    for (const auto& [i, column] : cursor.place->lent)
      lent[i] = const_cast<void*>(column->RowVector(at).data);
  }
  if (plan_.has_optional()) LendOptional();
}

void LoopRun::LendOptional() {
  for (std::size_t term = 0; term < present_.size(); ++term)
    present_[term] = ColumnsOf(term) != nullptr;
  for (std::size_t i = 0; i < plan_.columns().size(); ++i) {
    const LoopPlan::Column& column = plan_.columns()[i];
    if (!column.member.optional || !present_[column.term]) continue;
    Cursor& cursor = CursorOf(column);
    const Vector cells = ColumnsOf(column.term)[column.field.position].RowVector(cursor.at);
    nulls_[i] = column.is_written && !HasTextCells(cells.type)
                    ? cursor.writer.NullFlags(column.field)
                    : const_cast<Bool*>(cells.nulls != nullptr ? cells.nulls
                                                               : BoolVector(false).cells<Bool>());
  }
}

// Whatever would stop the loop part of the way, and can be found before it begins.
void LoopRun::Rehearse(std::span<const Entity> ids) {
  for (const LoopPlan::Column& column : plan_.columns()) {
    const PagedArray* first = ColumnsOf(column.term);
    if (first == nullptr) continue;
    const Vector cells = first[column.field.position].RowVector(CursorOf(column).at);
    if (column.is_unguarded)
      RequireWithinMember(catalog(), column.field, column.member, cells, ids);
    if (column.member.optional) continue;
    if (const Entity* id = FirstNullIn(cells.nulls, ids))
      FailNullInMember(catalog(), column.field, *id);
  }
  if (!plan_.writes_null_flags() || plan_.may_be_refused()) return;
  Open(ids.size());
  Lend();
}

void LoopRun::Verify(std::span<const Entity> ids) {
  for (std::size_t i = 0; i < plan_.columns().size(); ++i) {
    const LoopPlan::Column& column = plan_.columns()[i];
    if (!column.is_written || !present_[column.term]) continue;
    if (column.member.is_enum) {
      RequireWithinMember(catalog(), column.field, column.member,
                          {columns_[i], nulls_[i], Type::int32}, ids);
    }
    if (!column.member.optional || !catalog().field(column.field).not_null) continue;
    if (const Entity* id = FirstNullIn(nulls_[i], ids))
      FailNotNull(catalog(), column.field, *id, std::nullopt);
  }
  for (std::size_t i = 0; i < plan_.terms().size(); ++i) {
    const LoopPlan::Term& term = plan_.terms()[i];
    if (term.is_checked && present_[i])
      session_.checks().VerifyRun(*term.component, ids, ColumnsOf(i), cursors_[term.source].at.row);
  }
}

inline void LoopRun::Close(std::span<const Entity> ids) {
  for (Cursor& cursor : cursors_) {
    if (cursor.writes()) cursor.writer.Close();
  }
  if (plan_.may_be_refused()) KeepRefusal([&] { Verify(ids); });
}

std::exception_ptr LoopRun::Visit(detail::LoopBody body) {
  if (plan_.may_meet_nulls() || plan_.has_unguarded() || plan_.writes_null_flags()) {
    ForEachRun([&](std::span<const Entity> ids) {
      Rehearse(ids);
      return true;
    });
  }
  std::exception_ptr thrown;
  const absl::Cleanup finish = [&] {
    for (const std::size_t column : plan_.handle_columns()) lenders_[column]->Shrink();
  };
  ForEachRun([&](std::span<const Entity> rest) {
    for (std::size_t i = 0; i < plan_.handle_columns().size(); ++i) Survey(i, rest.size());
    while (true) {
      std::span ids = rest;
      for (const std::size_t column : plan_.handle_columns()) {
        if (ColumnsOf(plan_.columns()[column].term) != nullptr)
          ids = ids.first(lenders_[column]->MakeRoom(ids.size()));
      }
      Open(ids.size());
      Lend();
      for (const std::size_t column : plan_.handle_columns())
        lenders_[column]->Open(static_cast<const Text*>(columns_[column]), nulls_[column]);
      try {
        body.run(body.function, {ids.size(), ids.data(), columns_.data(), nulls_.data(),
                                 present_.data(), this, &loans_});
      } catch (...) {
        thrown = std::current_exception();
      }
      if (loans_ != detail::Loans::kNone) SettleLoans();
      Close(ids);
      rest = rest.subspan(ids.size());
      if (rest.empty() || thrown) return !thrown;
      for (Cursor& cursor : cursors_)
        cursor.at = {cursor.at.row + ids.size(), session_.state().page_shift()};
    }
  });
  return thrown;
}

// The survey of a page is kept for its version, and is made for a run that takes much of it.
void LoopRun::Survey(std::size_t handle, std::size_t rows) {
  const std::span<const std::size_t> handles = plan_.handle_columns();
  const LoopPlan::Column& column = plan_.columns()[handles[handle]];
  if (ColumnsOf(column.term) == nullptr) return;
  const PagedArray& cells = ColumnsOf(column.term)[column.field.position];
  const Cursor& cursor = CursorOf(column);
  const std::size_t page = cursor.at.page;
  std::vector<CellSurvey>& surveys = cursor.place->surveys;
  surveys.resize(std::max(surveys.size(), (page + 1) * handles.size()));
  CellSurvey& kept = surveys[page * handles.size() + handle];
  if (kept.version != cells.PageVersion(page) && 4 * rows >= cells.RowsInPage(page)) {
    session_.state().layout().CloseVersion();
    kept = SurveyCells(column.member, cells.PageVector(page), cells.RowsInPage(page));
    kept.version = cells.PageVersion(page);
  }
  Lender& lender = *lenders_[handles[handle]];
  if (kept.version == cells.PageVersion(page) && kept.fit) return lender.Expect(kept.longest);
  const CellSurvey survey = SurveyCells(column.member, cells.RowVector(cursor.at), rows);
  if (!survey.fit) FailInColumn(handles[handle], survey.fit.error());
  lender.Expect(survey.longest);
}

void LoopRun::Store(std::size_t column, std::size_t row, const void* cell) noexcept {
  const LoopPlan::Column& stored = plan_.columns()[column];
  const bool was_null = nulls_[column] != nullptr && nulls_[column][row] != 0;
  const Text& old = static_cast<const Text*>(columns_[column])[row];
  const auto assign = [&](const Text* value) {
    CursorOf(stored).writer.Assign(stored.field, row, value);
  };
  KeepRefusal([&] {
    if (cell == nullptr) return was_null ? void() : assign(nullptr);
    if (stored.member.type == Type::object) {
      const Text object = CellOfObject(*static_cast<const Value*>(cell));
      const auto address = [&](const Text& each) { return FindOwner(&each, stored.member)->get(); };
      return !was_null && address(old) == address(object) ? void() : assign(&object);
    }
    const std::string_view bytes = *static_cast<const std::string_view*>(cell);
    if (!was_null && bytes == old.view()) return;
    RequireStorableBytes(catalog(), stored.field, bytes);
    const Text text(bytes);
    assign(&text);
  });
}

void LoopRun::SettleLoans() noexcept {
  loans_ = detail::Loans::kNone;
  for (const std::size_t column : plan_.handle_columns()) {
    const bool is_written = plan_.columns()[column].is_written;
    lenders_[column]->Settle(
        is_written, [&](std::size_t row, std::string_view bytes) { Store(column, row, &bytes); });
  }
}

void LoopRun::FailInColumn(std::size_t column, const Error& error) const {
  Fail(error.code,
       Concat(QualifiedName(catalog(), plan_.columns()[column].field), ": ", error.message), {},
       error.hint);
}

void LoopRun::Refuse(std::size_t column, const Error& error) noexcept {
  KeepRefusal([&] { FailInColumn(column, error); });
}

void LoopRun::Commit() {
  if (refusal_) std::rethrow_exception(refusal_);
  transaction_.ApplyIndexChanges();
  transaction_.Commit();
  for (Cursor& cursor : cursors_) cursor.writer.TrimNulls();
}

}  // namespace entable::internal
