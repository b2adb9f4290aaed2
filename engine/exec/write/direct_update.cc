#include "engine/exec/write/direct_update.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/scan/fetch_ahead.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/functions/simd.h"
#include "planner/walk.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

const Plan& BelowFilter(const Plan& plan) {
  return std::holds_alternative<Filter>(plan.node) ? *plan.inputs[0] : plan;
}

}  // namespace

bool DirectUpdate::Suits(const Write& write, const Store& store) {
  const auto* scan = std::get_if<Scan>(&BelowFilter(*write.source).node);
  if (scan == nullptr || scan->table || NamesItsRows(*scan)) return false;
  if (write.assignments.empty() || !write.add.empty() || !write.remove.empty() || write.returned)
    return false;
  return std::ranges::all_of(write.assignments, [&](const Assignment& assignment) {
    return store.AllowsDirectWrite(assignment.field) &&
           !store.state().HasSideTable(assignment.field.component);
  });
}

DirectUpdate::Local::Local(const DirectUpdate& update)
    : reader(update.scan_, update.execution_), evaluator(update.scope_, update.scan_plan_.output) {
  for (const Assignment& assignment : update.write_.assignments) {
    evaluator.Add(*assignment.value);
    held.emplace_back(assignment.value->type);
  }
  if (update.predicate_ != nullptr) evaluator.AddPredicate(*update.predicate_);
  for (const Check& check : update.write_.checks) checks.emplace_back(check, update.scope_);
}

DirectUpdate::DirectUpdate(const Write& write, const Scope& scope)
    : write_(write),
      assignment_count_(write.assignments.size()),
      scope_(scope),
      execution_(scope.execution()),
      scan_plan_(BelowFilter(*write.source)),
      scan_(std::get<Scan>(scan_plan_.node)),
      terms_(scan_, scope),
      is_read_later_(assignment_count_),
      locals_(execution_) {
  const auto examine = [&](const Expr& expr) {
    total_ = total_ && IsTotal(expr);
    independent_ = independent_ && IsIndependent(expr);
    cost_of_row_ += CostOfRow(expr);
  };
  if (const auto* filter = std::get_if<Filter>(&write.source->node)) {
    predicate_ = filter->predicate.get();
    examine(*predicate_);
  }
  std::vector<FieldId> read_later;
  for (std::size_t i = assignment_count_; i-- > 0;) {
    const Assignment& assignment = write.assignments[i];
    examine(*assignment.value);
    is_read_later_[i] = std::ranges::count(read_later, assignment.field) != 0 ? 1 : 0;
    for (const ColumnId id : ColumnsRead(*assignment.value)) {
      const auto column = std::ranges::find(scan_.columns, id, &ScanColumn::id);
      if (column != scan_.columns.end() && column->kind == ScanColumn::Kind::kField) {
        read_later.push_back(column->field);
      }
    }
  }
  total_ = total_ && !terms_.tests_rows() && write.checks.empty();
}

bool DirectUpdate::IsTotal(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kConstant:
      return !expr.value.is_null();
    case ExprKind::kSingleton:
      singleton_fields_.push_back(expr.field);
      return true;
    case ExprKind::kCall:
      if (expr.function->makes_nulls || expr.type == Type::text) return false;
      if (std::ranges::count(expr.function->parameters, Type::text) > 0) return false;
      if (expr.function->can_fail && CanFail(expr)) return false;
      break;
    case ExprKind::kParameter:
    case ExprKind::kColumn:
    case ExprKind::kCurrentTick:
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kCase:
    case ExprKind::kCoalesce:
    case ExprKind::kLet:
      break;
    default:
      return false;
  }
  return std::ranges::all_of(expr.args, [&](const ExprPtr& arg) { return IsTotal(*arg); });
}

bool DirectUpdate::Start() {
  terms_.Start();
  return !terms_.tests_rows() ||
         (terms_.LinkToOneTarget() == nullptr && !terms_.SmallerSparseSet());
}

std::size_t DirectUpdate::Run(Undo& undo) {
  const Work work = Prepare(undo);
  const bool threaded = ThreadsPay(execution_, work);
  const std::size_t workers = threaded ? execution_.workers : 1;
  ReadyWorkers(workers);
  if (threaded) {
    execution_.threads->ForEach(
        work.morsels, [&](std::size_t morsel, std::size_t worker) { UpdatePage(morsel, worker); });
  } else {
    UpdatePages(0, work.morsels, 0);
  }
  return Finish(workers);
}

bool DirectUpdate::HasNullInput() const {
  return std::ranges::any_of(execution_.parameters, &Value::is_null) ||
         std::ranges::any_of(singleton_fields_, [&](FieldId field) {
           return execution_.state->table(field.component)
               .column(kFirstFieldColumn + field.position)
               .is_null(0);
         });
}

void DirectUpdate::RefreshColumns() {
  const Matches& matches = terms_.matches();
  if (columns_generation_ != matches.generation()) columns_.clear();
  columns_generation_ = matches.generation();
  const std::size_t wanted = matches.archetypes().size() * assignment_count_;
  for (std::size_t i = columns_.size(); i < wanted; ++i) {
    const Archetype& archetype =
        execution_.state->archetype(matches.archetypes()[i / assignment_count_]);
    columns_.push_back(archetype.ColumnOf(write_.assignments[i % assignment_count_].field));
  }
  writers_.resize(wanted);
}

Work DirectUpdate::Prepare(Undo& undo) {
  undo_ = &undo;
  in_place_ = total_ && !undo.has_checkpoint() && !HasNullInput();
  pages_.clear();
  rows_ = 0;
  RefreshColumns();
  const std::span<const ArchetypeId> matches = terms_.matches().archetypes();
  for (std::size_t match = 0; match < matches.size(); ++match) {
    FetchTablesAhead(*execution_.state, terms_.matches(), match, scan_.columns.size());
    PrepareTable(match);
  }
  if (!in_place_) new_pages_.resize(pages_.size() * assignment_count_);
  return {pages_.size(), rows_ * cost_of_row_, independent_};
}

void DirectUpdate::PrepareTable(std::size_t match) {
  const ArchetypeId id = terms_.matches().archetypes()[match];
  const Archetype& archetype = execution_.state->archetype(id);
  if (archetype.table().size() == 0 || !terms_.HasWantedLinks(archetype)) return;
  Table& written = undo_->store().WritableTable(id);
  for (std::size_t i = match * assignment_count_; i < (match + 1) * assignment_count_; ++i) {
    ColumnWriter& writer = writers_[i];
    writer = columns_[i] == kNoColumn ? ColumnWriter()
                                      : ColumnWriter(written.mutable_column(columns_[i]));
    // Pages that a snapshot shares are better replaced as they are reached than all copied now.
    if (in_place_ && writer) in_place_ = !writer.column().may_have_nulls() && writer.OwnsAllPages();
  }
  const Table& table = undo_->has_checkpoint() ? archetype.table() : written;
  const std::uint32_t* positions = terms_.matches().positions(match);
  in_place_ = in_place_ && ReadsNoNull(table, positions);
  const std::size_t pages = table.page_count();
  for (std::size_t page = 0; page < pages; ++page)
    pages_.push_back({&table, positions, page, match});
  rows_ += table.size();
}

bool DirectUpdate::ReadsNoNull(const Table& table, const std::uint32_t* positions) const {
  for (const ScanColumn& column : scan_.columns) {
    const std::uint32_t position = *positions++;
    if (position < kFetchedColumn) [[likely]] {
      if (table.column(position).may_have_nulls()) return false;
    } else if (position == kFetchedColumn || column.kind == ScanColumn::Kind::kField) {
      return false;
    }
  }
  return true;
}

void DirectUpdate::ReadyWorkers(std::size_t workers) {
  const std::size_t most_rows = std::min(rows_, kBatchRows);
  for (std::size_t worker = 0; worker < workers; ++worker) {
    Local& local = locals_.Get(worker, *this);
    local.matched = 0;
    if (!in_place_) continue;
    local.evaluator.Reserve(most_rows);
    for (std::size_t i = 0; i < assignment_count_; ++i) {
      if (is_read_later_[i] != 0) local.held[i].Reserve(most_rows);
    }
  }
}

void DirectUpdate::UpdatePages(std::size_t begin, std::size_t end, std::size_t worker) {
  for (std::size_t morsel = begin; morsel < end; ++morsel) {
    FetchPagesAhead(pages_, morsel, scan_.columns.size());
    UpdatePage(morsel, worker);
  }
}

void DirectUpdate::UpdatePage(std::size_t morsel, std::size_t worker) {
  if (!in_place_) CheckInterrupt();
  const ScanPage& page = pages_[morsel];
  Local& local = locals_.Get(worker, *this);
  const std::size_t rows = page.rows();
  local.evaluator.Load(local.reader.Read(page));
  const Bool* mask = nullptr;
  if (terms_.tests_rows())
    mask = terms_.Test(page.ids(), {.matching_archetype = true}, local.reader.scratch);
  if (predicate_ != nullptr) mask = local.evaluator.Test(assignment_count_, mask);
  const std::size_t matched = mask == nullptr ? rows : CountTrue(mask, rows);
  local.matched += matched;
  if (matched == 0) return;
  if (matched == rows) mask = nullptr;
  if (in_place_) return WriteInPlace(page, local, mask);

  for (std::size_t i = 0; i < assignment_count_; ++i) FillNewPage(morsel, i, local.evaluator, mask);
  if (!undo_->has_checkpoint()) return;
  // Checks read the live pages. Everything else reads the checkpoint.
  Install(morsel);
  const State& live = undo_->store().state();
  for (CheckVerifier& check : local.checks) {
    check.VerifyPage(live, live.archetype(terms_.matches().archetypes()[page.table_number]),
                     page.page, mask);
  }
}

void DirectUpdate::WriteInPlace(const ScanPage& page, Local& local, const Bool* mask) {
  const std::size_t rows = page.rows();
  if (mask != nullptr) {
    // It may be a BOOL field that is about to be written.
    std::memcpy(local.mask.data(), mask, rows);
    mask = local.mask.data();
  }
  ColumnWriter* writers = WritersOf(page);
  const auto put = [&](std::size_t i, const Vector& value) {
    void* cells = writers[i].MutableCells(page.page);
    if (mask == nullptr) {
      std::memcpy(cells, value.data, rows * CellBytes(value.type));
    } else {
      Blend(mask, value.data, cells, cells, CellBytes(value.type), rows);
    }
  };
  bool some_held = false;
  for (std::size_t i = 0; i < assignment_count_; ++i) {
    if (!writers[i]) continue;
    if (is_read_later_[i] != 0) {
      local.held[i].Clear();
      local.held[i].Append(local.evaluator.Evaluate(i, mask), rows);
      some_held = true;
    } else if (mask == nullptr) {
      local.evaluator.EvaluateInto(i, writers[i].MutableCells(page.page));
    } else {
      put(i, local.evaluator.Evaluate(i, mask));
    }
  }
  for (std::size_t i = 0; some_held && i < assignment_count_; ++i) {
    if (is_read_later_[i] != 0 && writers[i]) put(i, local.held[i].view());
  }
}

void DirectUpdate::FillNewPage(std::size_t morsel, std::size_t assignment, Evaluator& evaluator,
                               const Bool* mask) {
  const ScanPage& page = pages_[morsel];
  const ColumnWriter& writer = WritersOf(page)[assignment];
  if (!writer) return;
  const std::size_t rows = page.rows();
  const Vector old = writer.column().PageVector(page.page);
  PagedArray::Page& fresh = new_pages_[morsel * assignment_count_ + assignment];
  fresh.cells = writer.NewCells();
  const Bool* nulls = nullptr;
  if (mask == nullptr) {
    nulls = evaluator.EvaluateInto(assignment, fresh.cells.as<void>());
  } else {
    const Vector value = evaluator.Evaluate(assignment, mask);
    Blend(mask, value.data, old.data, fresh.cells.as<void>(), CellBytes(value.type), rows);
    nulls = value.nulls;
  }
  if (nulls == nullptr && (mask == nullptr || old.nulls == nullptr)) return;

  const auto or_else = [](const Bool* flags, bool value) {
    return flags != nullptr ? flags : BoolVector(value).cells<Bool>();
  };
  fresh.nulls = writer.NewNulls();
  Bool* flags = fresh.nulls.as<Bool>();
  Blend(or_else(mask, true), or_else(nulls, false), or_else(old.nulls, false), flags, 1, rows);
  const auto* first_null = static_cast<const Bool*>(std::memchr(flags, 1, rows));
  if (first_null == nullptr) {
    fresh.nulls = {};
  } else if (execution_.state->catalog().field(write_.assignments[assignment].field).not_null) {
    FailNull(assignment, page.ids()[first_null - flags]);
  }
}

void DirectUpdate::FailNull(std::size_t assignment, Entity id) const {
  const Assignment& written = write_.assignments[assignment];
  Fail(ErrorCode::constraint,
       Concat(QualifiedName(execution_.state->catalog(), written.field),
              " is NOT NULL, but would be NULL for entity ", to_string(id)),
       written.value->span);
}

void DirectUpdate::Install(std::size_t morsel) noexcept {
  for (std::size_t i = 0; i < assignment_count_; ++i) {
    PagedArray::Page& fresh = new_pages_[morsel * assignment_count_ + i];
    if (fresh.cells) WritersOf(pages_[morsel])[i].Replace(pages_[morsel].page, std::move(fresh));
  }
}

std::size_t DirectUpdate::Finish(std::size_t workers) {
  std::size_t matched = 0;
  for (std::size_t worker = 0; worker < workers; ++worker)
    matched += locals_.Get(worker, *this).matched;
  if (execution_.profile != nullptr) {
    (*execution_.profile)[&scan_plan_] = {1, rows_};
    (*execution_.profile)[write_.source.get()] = {1, matched};
  }
  for (std::size_t morsel = 0; !in_place_ && morsel < pages_.size(); ++morsel) Install(morsel);
  return matched;
}

}  // namespace entable::internal
