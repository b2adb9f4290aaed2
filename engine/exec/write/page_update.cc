#include "engine/exec/write/page_update.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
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

bool PageUpdate::ScansWhatItWrites(const Write& write, const ChangePlan& plan,
                                   const Execution& execution) {
  const auto* scan = std::get_if<Scan>(&BelowFilter(*write.source).node);
  return scan != nullptr && !NamesItsRows(*scan) && execution.plan.writes.size() == 1 &&
         execution.plan.query == nullptr && write.add.empty() && write.remove.empty() &&
         !plan.writes_handles() && !plan.writes_link_ends();
}

PageUpdate::Local::Local(const PageUpdate& update)
    : reader(update.scan_, update.execution_),
      evaluator(update.scope_, update.scan_plan_.output),
      tile(update.scan_.columns.size()) {
  for (const Assignment& assignment : update.write_.assignments) {
    evaluator.Add(*assignment.value);
    held.emplace_back(assignment.value->type);
  }
  if (update.predicate_ != nullptr) evaluator.AddPredicate(*update.predicate_);
  for (const Check& check : update.write_.checks) checks.emplace_back(check, update.scope_);
}

PageUpdate::PageUpdate(const Write& write, const Scope& scope, ChangePlan& plan)
    : write_(write),
      assignment_count_(write.assignments.size()),
      scope_(scope),
      execution_(scope.execution()),
      plan_(plan),
      scan_plan_(BelowFilter(*write.source)),
      scan_(std::get<Scan>(scan_plan_.node)),
      tables_(scan_, scope),
      is_read_later_(assignment_count_),
      is_timeless_(scan_.pattern.changes.empty() && !plan.writes_keys()),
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
  for (const Assignment& assignment : write.assignments) {
    examine(*assignment.value);
    if (execution_.state->catalog().component(assignment.field.component).tracked)
      is_timeless_ = false;
    // An edge has its writes in order of field.
    for (const ColumnId id : ColumnsRead(*assignment.value)) {
      const auto column = std::ranges::find(scan_.columns, id, &ScanColumn::id);
      if (column == scan_.columns.end() || column->kind != ScanColumn::Kind::kField ||
          column->field >= assignment.field) {
        continue;
      }
      const auto earlier = std::ranges::find(write.assignments, column->field, &Assignment::field);
      if (earlier != write.assignments.end())
        is_read_later_[earlier - write.assignments.begin()] = 1;
    }
  }
  total_ = total_ && write.checks.empty() && !plan.writes_keys();
}

bool PageUpdate::IsTotal(const Expr& expr) {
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

bool PageUpdate::Start() {
  if (!tables_.Start()) return false;
  const std::span<const ChangePlan::SparsePart> sparse = plan_.sparse_parts();
  if (scan_.table || !tables_.side_table()) return sparse.empty();
  return !plan_.has_main_table() && sparse.size() == 1 &&
         sparse[0].component == tables_.side_table();
}

std::size_t PageUpdate::Run(WriteTransaction& transaction) {
  const Work work = Prepare(transaction);
  const bool threaded = ThreadsPay(execution_, work);
  const std::size_t workers = threaded ? execution_.workers : 1;
  ReadyWorkers(workers);
  if (threaded) {
    execution_.threads->ForEach(work.morsels, [&](std::size_t morsel, std::size_t worker) {
      UpdatePage(morsel, locals_.Get(worker, *this));
    });
  } else {
    UpdatePages(0, work.morsels, 0);
  }
  return Finish(workers);
}

bool PageUpdate::HasNullInput() const {
  return std::ranges::any_of(execution_.parameters, &Value::is_null) ||
         std::ranges::any_of(singleton_fields_, [&](FieldId field) {
           return execution_.state->table(field.component)
               .column(kFirstFieldColumn + field.position)
               .is_null(0);
         });
}

// Pages that a snapshot shares are better replaced as they are reached than all copied first.
bool PageUpdate::CanWriteInPlace(const Edge& edge, const std::uint32_t* positions) const {
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (write.column->may_have_nulls() || !write.column->OwnsAllPages()) return false;
    if (write.changed != nullptr && !write.changed->OwnsAllPages()) return false;
  }
  for (const ScanColumn& column : scan_.columns) {
    const std::uint32_t position = *positions++;
    if (position < kFetchedColumn) [[likely]] {
      if (edge.source->column(position).may_have_nulls()) return false;
    } else if (position == kFetchedColumn || column.kind == ScanColumn::Kind::kField) {
      return false;
    }
  }
  return true;
}

Work PageUpdate::Prepare(WriteTransaction& transaction) {
  ENTABLE_ASSERT(execution_.state == &transaction.state());
  const State& state = transaction.state();
  transaction_ = &transaction;
  in_place_ = total_ && !HasNullInput() &&
              (tables_.gives_whole_pages() || tables_.terms()->IsJustSparseSet());
  const bool known_fit = state.layout().Is(fit_epoch_) && state.layout().fills() == fit_fills_ &&
                         scan_.pattern.links.empty();
  pages_.clear();
  edges_.clear();
  rows_ = 0;
  touched_ = {};
  tables_.ForEach([&](MatchedTable match) {
    const Edge& edge = plan_.has_main_table() ? transaction.EdgeFrom(plan_, match.id)
                                              : transaction.EdgeIn(plan_, plan_.sparse_parts()[0]);
    if (edge.source != match.table) {
      match.table = edge.source;
      if (match.archetype != nullptr) match.archetype = &state.archetype(match.id);
    }
    if (in_place_ && !known_fit) in_place_ = CanWriteInPlace(edge, match.positions);
    tables_.ListPages(match, pages_);
    edges_.resize(pages_.size(), &edge);
    rows_ += match.table->size();
    touched_ |= edge.touched;
  });
  if (in_place_) {
    fit_epoch_ = state.layout().current();
    fit_fills_ = state.layout().fills();
  } else {
    new_pages_.resize(pages_.size() * assignment_count_);
    drafts_.reserve(pages_.size());
  }
  return {pages_.size(), rows_ * cost_of_row_, independent_};
}

void PageUpdate::ReadyWorkers(std::size_t workers) {
  if (workers > 1 || !in_place_) {
    for (const Edge* edge : edges_) transaction_->OpenColumns(*edge);
  }
  const std::size_t most_rows = std::min(rows_, kBatchRows);
  for (std::size_t worker = 0; worker < workers; ++worker) {
    Local& local = locals_.Get(worker, *this);
    local.matched = 0;
    if (!in_place_) continue;
    local.evaluator.Reserve(most_rows);
    if (predicate_ != nullptr) local.mask.reserve(most_rows);
    if (!is_timeless_) local.writer.Reserve(plan_, std::min(most_rows, RunWriter::kTileRows));
    for (std::size_t i = 0; i < assignment_count_; ++i) {
      if (is_read_later_[i] != 0) local.held[i].Reserve(most_rows);
    }
  }
}

void PageUpdate::UpdatePages(std::size_t begin, std::size_t end, std::size_t worker) {
  Local& local = locals_.Get(worker, *this);
  for (std::size_t morsel = begin; morsel < end; ++morsel) {
    FetchPagesAhead(pages_, morsel, scan_.columns.size());
    if (morsel + 2 < end) Fetch(edges_[morsel + 2]->writes.data());
    UpdatePage(morsel, local);
  }
}

inline bool PageUpdate::Select(const Batch& rows, const Bool*& mask, Local& local) const {
  local.evaluator.Load(rows);
  if (predicate_ != nullptr) mask = local.evaluator.Test(assignment_count_, mask);
  const std::size_t matched = mask == nullptr ? rows.size : CountTrue(mask, rows.size);
  local.matched += matched;
  if (matched == rows.size) mask = nullptr;
  return matched != 0;
}

void PageUpdate::UpdatePage(std::size_t morsel, Local& local) {
  const ScanPage& page = pages_[morsel];
  const Edge& edge = *edges_[morsel];
  const Batch rows = local.reader.Read(page);
  if (!in_place_) {
    CheckInterrupt();
    const Bool* mask = tables_.Test(page, local.reader.scratch);
    if (!Select(rows, mask, local)) return;
    for (const Edge::ColumnWrite& write : edge.writes)
      FillNewPage(morsel, write, local.evaluator, mask);
    return VerifyNewPages(morsel, local, mask);
  }
  const int shift = page.table->page_shift();
  if (!edge.is_watched) return WriteInPlace(edge, {page.page << shift, shift}, rows, local);
  for (std::size_t first = 0; first < rows.size; first += RunWriter::kTileRows) {
    for (std::size_t i = 0; i < local.tile.size(); ++i) local.tile[i] = rows.columns[i].From(first);
    WriteInPlace(edge, {(page.page << shift) + first, shift},
                 {std::min(rows.size - first, RunWriter::kTileRows), local.tile}, local);
  }
}

void PageUpdate::WriteInPlace(const Edge& edge, PagedRow at, const Batch& rows, Local& local) {
  const Bool* mask = nullptr;
  if (!Select(rows, mask, local)) return;
  // It may be a BOOL field that is about to be written.
  if (mask != nullptr) mask = static_cast<Bool*>(std::memcpy(local.mask.data(), mask, rows.size));
  const auto put = [&](const Edge::ColumnWrite& write, const Vector& value) {
    void* cells = write.column->MutableCells(at);
    if (mask == nullptr) {
      std::memcpy(cells, value.data, rows.size * write.column->cell_bytes());
    } else {
      Blend(mask, value.data, cells, cells, write.column->cell_bytes(), rows.size);
    }
  };
  local.writer.Open(*transaction_, edge, at, rows.size);
  bool some_held = false;
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (is_read_later_[write.value] != 0) {
      local.held[write.value].Clear();
      local.held[write.value].Append(local.evaluator.Evaluate(write.value, mask), rows.size);
      some_held = true;
    } else if (mask == nullptr) {
      local.evaluator.EvaluateInto(write.value, write.column->MutableCells(at));
    } else {
      put(write, local.evaluator.Evaluate(write.value, mask));
    }
  }
  for (std::size_t i = 0; some_held && i < edge.writes.size(); ++i) {
    const Edge::ColumnWrite& write = edge.writes[i];
    if (is_read_later_[write.value] != 0) put(write, local.held[write.value].view());
  }
  local.writer.Close();
}

void PageUpdate::FillNewPage(std::size_t morsel, const Edge::ColumnWrite& write,
                             Evaluator& evaluator, const Bool* mask) {
  const ScanPage& page = pages_[morsel];
  const std::size_t rows = page.rows();
  const Vector old = write.column->PageVector(page.page);
  PagedArray::Page& fresh = new_pages_[morsel * assignment_count_ + write.value];
  fresh.cells = write.column->NewCells();
  const Bool* nulls = nullptr;
  if (mask == nullptr) {
    nulls = evaluator.EvaluateInto(write.value, fresh.cells.as<void>());
  } else {
    const Vector value = evaluator.Evaluate(write.value, mask);
    Blend(mask, value.data, old.data, fresh.cells.as<void>(), CellBytes(value.type), rows);
    nulls = value.nulls;
  }
  if (nulls == nullptr && (mask == nullptr || old.nulls == nullptr)) return;

  const auto or_else = [](const Bool* flags, bool value) {
    return flags != nullptr ? flags : BoolVector(value).cells<Bool>();
  };
  fresh.nulls = write.column->NewNulls();
  Bool* flags = fresh.nulls.as<Bool>();
  Blend(or_else(mask, true), or_else(nulls, false), or_else(old.nulls, false), flags, 1, rows);
  const auto* first_null = static_cast<const Bool*>(std::memchr(flags, 1, rows));
  if (first_null == nullptr) {
    fresh.nulls = {};
  } else if (write.not_null && write_.table) {
    FailNotNull(execution_.state->catalog(), write.field, {}, std::nullopt);
  } else if (write.not_null) {
    Fail(ErrorCode::constraint,
         Concat(QualifiedName(execution_.state->catalog(), write.field),
                " is NOT NULL, but would be NULL for entity ",
                to_string(page.ids()[first_null - flags])),
         write_.assignments[write.value].value->span);
  }
}

void PageUpdate::VerifyNewPages(std::size_t morsel, Local& local, const Bool* mask) const {
  const ScanPage& page = pages_[morsel];
  const std::vector<Edge::ColumnWrite>& writes = edges_[morsel]->writes;
  const auto value_of = [&](FieldId field) {
    const auto write = std::ranges::find(writes, field, &Edge::ColumnWrite::field);
    if (write != writes.end())
      return write->column->VectorOf(new_pages_[morsel * assignment_count_ + write->value]);
    return page.table
        ->column(page.archetype != nullptr ? page.archetype->ColumnOf(field)
                                           : kFirstFieldColumn + field.position)
        .PageVector(page.page);
  };
  for (CheckVerifier& check : local.checks) {
    if (page.archetype == nullptr || page.archetype->Has(check.component()))
      check.VerifyValues(*execution_.state, page.ids(), value_of, mask);
  }
}

std::size_t PageUpdate::Finish(std::size_t workers) {
  std::size_t matched = 0;
  for (std::size_t worker = 0; worker < workers; ++worker)
    matched += locals_.Get(worker, *this).matched;
  if (execution_.profile != nullptr) {
    (*execution_.profile)[&scan_plan_] = {1, rows_};
    (*execution_.profile)[write_.source.get()] = {1, matched};
  }
  if (in_place_) {
    if (matched != 0) transaction_->Touch(touched_);
    transaction_->FinishRuns();
    return matched;
  }
  drafts_.clear();
  for (std::size_t morsel = 0; morsel < pages_.size(); ++morsel) {
    const std::span fresh =
        std::span(new_pages_).subspan(morsel * assignment_count_, assignment_count_);
    if (std::ranges::any_of(
            fresh, [](const PagedArray::Page& page) { return static_cast<bool>(page.cells); }))
      drafts_.push_back({edges_[morsel], pages_[morsel].page, fresh.data()});
  }
  transaction_->ReplacePages(drafts_);
  return matched;
}

}  // namespace entable::internal
