#include "engine/exec/write/direct_update.h"

#include <algorithm>
#include <cstring>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/functions/simd.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

const Plan& BelowFilter(const Plan& plan) {
  return std::holds_alternative<Filter>(plan.node) ? *plan.inputs[0] : plan;
}

// Small tables are scattered, so each of their columns would begin with a wait for memory.
void FetchStartOf(const ScanPage& page, std::size_t columns) {
  const std::size_t rows = page.rows();
  for (const std::uint32_t position : std::span(page.positions, columns)) {
    if (position == kIdColumn || position >= kFetchedColumn) continue;
    const Vector column = page.table->column(position).PageVector(page.page);
    const char* cells = column.cells<char>();
    const std::size_t bytes = std::min<std::size_t>(rows * CellBytes(column.type), 512);
    for (std::size_t line = 0; line < bytes; line += kBlockAlignment)
      __builtin_prefetch(cells + line);
  }
}

}  // namespace

bool DirectUpdate::Suits(const Write& write, const Store& store) {
  const auto* scan = std::get_if<Scan>(&BelowFilter(*write.source).node);
  if (scan == nullptr || scan->table || NamesItsRows(*scan)) return false;
  if (!write.add.empty() || !write.remove.empty() || write.returned) return false;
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
      scope_(scope),
      execution_(scope.execution()),
      scan_plan_(BelowFilter(*write.source)),
      scan_(std::get<Scan>(scan_plan_.node)),
      terms_(scan_, scope),
      targets_(write.assignments.size()),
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
  for (std::size_t i = targets_.size(); i-- > 0;) {
    const Assignment& assignment = write.assignments[i];
    examine(*assignment.value);
    targets_[i] = {std::ranges::count(read_later, assignment.field) == 0};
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
  RefreshColumns();
  const bool in_place =
      total_ && !undo.has_checkpoint() && !HasNullInput() && PrepareInPlace(undo.store());
  if (!in_place) {
    undo.TakeCheckpoint();
    PrepareWithCheckpoint(undo.store());
  }
  const bool threaded = ThreadsPay(execution_, {pages_.size(), rows_ * cost_of_row_, independent_});
  const std::size_t workers = threaded ? execution_.workers : 1;
  const std::size_t most_rows = std::min(rows_, kBatchRows);
  for (std::size_t worker = 0; worker < workers; ++worker) {
    Local& local = locals_.Get(worker, *this);
    local.matched = 0;
    if (!in_place) continue;
    local.evaluator.Reserve(most_rows);
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (!targets_[i].is_last_use) local.held[i].Reserve(most_rows);
    }
  }

  const auto update = [&](std::size_t page, std::size_t worker) {
    if (!in_place) CheckInterrupt();
    if (!threaded && page + 1 < pages_.size()) FetchStartOf(pages_[page + 1], scan_.columns.size());
    UpdatePage(pages_[page], locals_.Get(worker, *this), undo.store().state(), in_place);
  };
  if (threaded) {
    execution_.threads->ForEach(pages_.size(), update);
  } else {
    for (std::size_t page = 0; page < pages_.size(); ++page) update(page, 0);
  }

  std::size_t matched = 0;
  for (std::size_t worker = 0; worker < workers; ++worker)
    matched += locals_.Get(worker, *this).matched;
  if (execution_.profile != nullptr) RecordProfile(matched);
  return matched;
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
  const std::size_t wanted = matches.archetypes().size() * targets_.size();
  for (std::size_t i = columns_.size(); i < wanted; ++i) {
    const Archetype& archetype =
        execution_.state->archetype(matches.archetypes()[i / targets_.size()]);
    columns_.push_back(archetype.ColumnOf(write_.assignments[i % targets_.size()].field));
  }
  writers_.resize(wanted);
}

bool DirectUpdate::PrepareInPlace(Store& store) {
  pages_.clear();
  rows_ = 0;
  const Matches& matches = terms_.matches();
  for (std::size_t match = 0; match < matches.archetypes().size(); ++match) {
    const ArchetypeId id = matches.archetypes()[match];
    const Archetype& archetype = store.state().archetype(id);
    if (archetype.table().size() == 0 || !terms_.HasWantedLinks(archetype)) continue;
    TakeWriters(store, match);
    const Table& table = store.state().archetype(id).table();
    for (std::size_t i = 0; i < scan_.columns.size(); ++i) {
      const std::uint32_t position = matches.positions(match)[i];
      if (position == kFetchedColumn) return false;
      if (scan_.columns[i].kind != ScanColumn::Kind::kField) continue;
      if (position == kAbsentColumn || table.column(position).may_have_nulls()) return false;
    }
    // Pages that a snapshot shares are better replaced as they are reached than all copied now.
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      std::optional<ColumnWriter>& writer = writers_[match * targets_.size() + i];
      if (writer && !writer->OwnsAllPages()) return false;
    }
    ListPages(table, match);
  }
  return true;
}

void DirectUpdate::PrepareWithCheckpoint(Store& store) {
  pages_.clear();
  rows_ = 0;
  const std::span<const ArchetypeId> matches = terms_.matches().archetypes();
  for (std::size_t match = 0; match < matches.size(); ++match) {
    const Archetype& before = execution_.state->archetype(matches[match]);
    if (before.table().size() == 0 || !terms_.HasWantedLinks(before)) continue;
    TakeWriters(store, match);
    ListPages(before.table(), match);
  }
}

void DirectUpdate::TakeWriters(Store& store, std::size_t match) {
  const ArchetypeId id = terms_.matches().archetypes()[match];
  for (std::size_t i = match * targets_.size(); i < (match + 1) * targets_.size(); ++i) {
    writers_[i].reset();
    if (columns_[i] != kNoColumn) writers_[i] = store.WriteColumn(id, columns_[i]);
  }
}

void DirectUpdate::ListPages(const Table& table, std::size_t match) {
  const std::size_t pages = table.page_count();
  for (std::size_t page = 0; page < pages; ++page) {
    pages_.push_back({&table, terms_.matches().positions(match), page, match});
  }
  rows_ += table.size();
}

void DirectUpdate::UpdatePage(const ScanPage& page, Local& local, const State& live,
                              bool in_place) {
  const std::size_t rows = page.rows();
  Evaluator& evaluator = local.evaluator;
  evaluator.Load(local.reader.Read(page));
  const Bool* mask = nullptr;
  if (terms_.tests_rows())
    mask = terms_.Test(page.ids(), {.matching_archetype = true}, local.reader.scratch);
  if (predicate_ != nullptr) mask = evaluator.Test(targets_.size(), mask);
  const std::size_t matched = mask == nullptr ? rows : CountTrue(mask, rows);
  local.matched += matched;
  if (matched == 0) return;
  if (matched == rows) mask = nullptr;
  if (mask != nullptr && in_place) {
    // It may be a BOOL field that is about to be written.
    std::memcpy(local.mask.data(), mask, rows);
    mask = local.mask.data();
  }

  bool some_held = false;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    std::optional<ColumnWriter>& writer = WriterOf(page, i);
    if (!writer) continue;
    if (in_place && !targets_[i].is_last_use) {
      local.held[i].Clear();
      local.held[i].Append(evaluator.Evaluate(i, mask), rows);
      some_held = true;
    } else if (mask == nullptr) {
      PutNulls(i, page, evaluator.EvaluateInto(i, writer->OverwriteCells(page.page)), nullptr);
    } else {
      Put(i, page, evaluator.Evaluate(i, mask), mask);
    }
  }
  for (std::size_t i = 0; some_held && i < targets_.size(); ++i) {
    if (!targets_[i].is_last_use && WriterOf(page, i)) Put(i, page, local.held[i].view(), mask);
  }
  for (CheckVerifier& check : local.checks) {
    check.VerifyPage(live, live.archetype(terms_.matches().archetypes()[page.table_number]),
                     page.page, mask);
  }
}

void DirectUpdate::Put(std::size_t assignment, const ScanPage& page, const Vector& value,
                       const Bool* mask) {
  ColumnWriter& writer = *WriterOf(page, assignment);
  const void* old = writer.column().PageVector(page.page).data;
  void* cells = writer.OverwriteCells(page.page);
  if (mask == nullptr) {
    std::memcpy(cells, value.data, page.rows() * CellBytes(value.type));
  } else {
    Blend(mask, value.data, old, cells, CellBytes(value.type), page.rows());
  }
  PutNulls(assignment, page, value.nulls, mask);
}

void DirectUpdate::PutNulls(std::size_t assignment, const ScanPage& page, const Bool* nulls,
                            const Bool* mask) {
  ColumnWriter& writer = *WriterOf(page, assignment);
  if (nulls == nullptr && mask == nullptr) {
    writer.ClearNulls(page.page);
    return;
  }
  if (nulls == nullptr && writer.column().PageVector(page.page).nulls == nullptr) return;
  const std::size_t rows = page.rows();
  Bool* flags = writer.MutableNulls(page.page);
  Blend(mask != nullptr ? mask : BoolVector(true).cells<Bool>(),
        nulls != nullptr ? nulls : BoolVector(false).cells<Bool>(), flags, flags, 1, rows);
  if (CountTrue(flags, rows) == 0) {
    writer.ClearNulls(page.page);
    return;
  }
  const Catalog& catalog = execution_.state->catalog();
  const Assignment& written = write_.assignments[assignment];
  if (!catalog.field(written.field).not_null) return;
  const Entity id = page.ids()[std::find(flags, flags + rows, 1) - flags];
  Fail(ErrorCode::constraint,
       Concat(catalog.component(written.field.component).name, '.',
              catalog.field(written.field).name, " is NOT NULL, but would be NULL for entity ",
              to_string(id)),
       written.value->span);
}

void DirectUpdate::RecordProfile(std::size_t matched) const {
  (*execution_.profile)[&scan_plan_] = {1, rows_};
  (*execution_.profile)[write_.source.get()] = {1, matched};
}

}  // namespace entable::internal
