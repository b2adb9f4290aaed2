#include "engine/exec/write/page_update.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/scan/fetch_ahead.h"
#include "engine/functions/simd.h"
#include "planner/walk.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// The Projects and Filters, from the scan up.
std::vector<const Plan*> StagesOf(const Plan& source) {
  std::vector<const Plan*> stages;
  for (const Plan* plan = &source; plan != &BelowRowByRow(source); plan = plan->inputs[0].get())
    stages.insert(stages.begin(), plan);
  return stages;
}

bool IsFilter(const Plan* plan) { return std::holds_alternative<Filter>(plan->node); }

}  // namespace

bool PageUpdate::ScansWhatItWrites(const Write& write, const ChangePlan& plan,
                                   const Execution& execution) {
  const auto* scan = std::get_if<Scan>(&BelowRowByRow(*write.source).node);
  return scan != nullptr && std::ranges::count_if(StagesOf(*write.source), IsFilter) <= 1 &&
         !scan->must_look_up && execution.plan.writes.size() == 1 &&
         execution.plan.query == nullptr && write.add.empty() && write.remove.empty() &&
         !plan.writes_handles() && !plan.writes_link_ends();
}

PageUpdate::Local::Local(const PageUpdate& update)
    : reader(update.scan_, update.execution_),
      evaluator(update.scope_, update.layout_),
      columns(update.layout_.size()) {
  for (const Assignment& assignment : update.write_.assignments) evaluator.Add(*assignment.value);
  for (const Expr* term : update.terms_) evaluator.Add(*term);
  if (update.predicate_ != nullptr) evaluator.AddPredicate(*update.predicate_);
  for (const Check& check : update.write_.checks) checks.emplace_back(check, update.scope_);
}

PageUpdate::PageUpdate(const Write& write, const Scope& scope, ChangePlan& plan)
    : write_(write),
      assignment_count_(write.assignments.size()),
      scope_(scope),
      execution_(scope.execution()),
      plan_(plan),
      scan_plan_(BelowRowByRow(*write.source)),
      layout_(scan_plan_.output),
      scan_(std::get<Scan>(scan_plan_.node)),
      tables_(scan_, scope),
      is_timeless_(scan_.pattern.changes.empty() && !plan.writes_keys()),
      locals_(execution_) {
  const auto examine = [&](const Expr& expr) {
    independent_ = independent_ && IsIndependent(expr);
    cost_of_row_ += CostOfRow(expr);
  };
  for (const Plan* stage : StagesOf(*write.source)) {
    ForEachExpr(*stage, [&](const ExprPtr& expr) { examine(*expr); });
    if (IsFilter(stage)) {
      predicate_ = std::get<Filter>(stage->node).predicate.get();
      terms_before_filter_ = terms_.size();
      continue;
    }
    for (const auto& [id, term] : std::get<Project>(stage->node).columns) {
      layout_.push_back(id);
      terms_.push_back(term.get());
    }
  }
  for (const Assignment& assignment : write.assignments) {
    examine(*assignment.value);
    if (execution_.state->catalog().component(assignment.field.component).tracked)
      is_timeless_ = false;
  }
  suits_loop_ = execution_.routines != nullptr && terms_.empty() &&
                UpdateLoop::Suits(write, predicate_, scan_plan_);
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
  ChooseMethod({});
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

UpdateLoop& PageUpdate::LoopOf(std::size_t worker) {
  std::optional<UpdateLoop>& loop = locals_.Get(worker, *this).loop;
  return loop ? *loop : loop.emplace(write_, predicate_, scan_plan_, scope_);
}

template <typename Visit>
void PageUpdate::ForEachTable(const Visit& visit) const {
  for (std::size_t i = 0; i < pages_.size(); ++i) {
    if (i == 0 || edges_[i] != edges_[i - 1]) visit(*edges_[i], pages_[i].positions);
  }
}

// Pages that a snapshot shares are better replaced as they are reached than all copied first.
bool PageUpdate::CanWriteInPlace(const Edge& edge, const std::uint32_t* positions) const {
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (!write.column->OwnsAllPages()) return false;
    if (write.changed != nullptr && !write.changed->OwnsAllPages()) return false;
  }
  return std::count(positions, positions + scan_.columns.size(), kFetchedColumn) == 0;
}

Work PageUpdate::Prepare(WriteTransaction& transaction) {
  ENTABLE_ASSERT(execution_.state == &transaction.state());
  const State& state = transaction.state();
  transaction_ = &transaction;
  is_masked_ = !tables_.gives_whole_pages() && !tables_.terms()->IsJustSparseSet();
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
    tables_.ListPages(match, pages_);
    edges_.resize(pages_.size(), &edge);
    rows_ += match.table->size();
    touched_ |= edge.touched;
  });
  return {pages_.size(), rows_ * cost_of_row_, independent_};
}

void PageUpdate::ChooseMethod(std::span<const PendingRange> pending) {
  uses_loop_ = suits_loop_ && rows_ > 0 && warmth_.IsWarm(rows_, 1, execution_);
  in_place_ = rows_ == 0;
  if (uses_loop_) {
    UpdateLoop& loop = first_loop();
    const LayoutEpoch& layout = execution_.state->layout();
    bool fits = !is_masked_ && write_.checks.empty() && !plan_.writes_keys();
    if (!fits || !layout.Is(fit_epoch_) || layout.fills() != fit_fills_ ||
        !scan_.pattern.links.empty()) {
      ForEachTable([&](const Edge& edge, const std::uint32_t* positions) {
        loop.ExpectNulls(edge, positions);
        fits = fits && CanWriteInPlace(edge, positions);
      });
      fit_epoch_ = fits ? layout.current() : 0;
      fit_fills_ = layout.fills();
    }
    if (loop.has_integers()) {
      ForEachTable([&](const Edge& edge, const std::uint32_t* positions) {
        loop.ExpectRanges(edge, positions);
      });
      layout.CloseVersion();
      loop.ExpectPending(pending);
    }
    uses_loop_ = loop.Start(rows_, is_masked_);
    in_place_ = uses_loop_ && fits && loop.is_total();
    if (in_place_ && loop.makes_nulls()) {
      ForEachTable([&](const Edge& edge, const std::uint32_t* /*positions*/) {
        in_place_ = in_place_ && !loop.LacksFlags(edge);
      });
    }
    if (uses_loop_) loop.SetInPlace(in_place_);
  }
  if (in_place_) return;
  new_pages_.resize(pages_.size() * assignment_count_);
  drafts_.reserve(pages_.size());
}

std::uint64_t PageUpdate::PlaceOf(std::size_t morsel) const {
  const std::optional<ComponentId> side_table = tables_.side_table();
  const std::uint64_t table =
      side_table ? ~static_cast<std::uint32_t>(ToIndex(*side_table)) : ToIndex(pages_[morsel].id);
  return table << 32 | pages_[morsel].page;
}

std::size_t PageUpdate::FirstMorselFrom(std::uint64_t place) const {
  const auto is_before = [&](const ScanPage& page) {
    return PlaceOf(&page - pages_.data()) < place;
  };
  return std::partition_point(pages_.begin(), pages_.end(), is_before) - pages_.begin();
}

void PageUpdate::ReadyWorkers(std::size_t workers) {
  if (workers > 1 || !in_place_) {
    ForEachTable([&](const Edge& edge, const std::uint32_t* /*positions*/) {
      transaction_->OpenColumns(edge);
    });
  }
  for (std::size_t worker = 0; worker < workers; ++worker) {
    locals_.Get(worker, *this).matched = 0;
    if (uses_loop_ && worker > 0) LoopOf(worker).StartLike(first_loop());
  }
}

void PageUpdate::UpdatePages(std::size_t begin, std::size_t end, std::size_t worker) {
  Local& local = locals_.Get(worker, *this);
  for (std::size_t morsel = begin; morsel < end; ++morsel) {
    FetchPagesAhead(pages_, morsel, scan_.columns.size());
    if (morsel + 6 < end) {
      Fetch(edges_[morsel + 6]);
      FetchBytes(edges_[morsel + 3]->writes.data(), assignment_count_ * sizeof(Edge::ColumnWrite));
    }
    UpdatePage(morsel, local);
  }
}

void PageUpdate::UpdatePage(std::size_t morsel, Local& local) {
  const ScanPage& page = pages_[morsel];
  const Batch rows = local.reader.Read(page);
  if (!in_place_) return DraftPage(morsel, rows, local);
  const std::size_t matched = local.loop->WriteInPlace(*edges_[morsel], page.page, rows);
  if (matched != 0) transaction_->NotePageWritten(*edges_[morsel], page.page);
  local.matched += matched;
}

void PageUpdate::DraftPage(std::size_t morsel, const Batch& rows, Local& local) {
  CheckInterrupt();
  const ScanPage& page = pages_[morsel];
  const Edge& edge = *edges_[morsel];
  const Bool* mask = is_masked_ ? tables_.Test(page, local.reader.scratch) : nullptr;
  if (mask != nullptr && CountTrue(mask, rows.size) == 0) return;
  std::optional<std::size_t> matched;
  if (uses_loop_) {
    matched =
        local.loop->Draft(edge, page.page, rows, mask, &new_pages_[morsel * assignment_count_]);
  }
  if (matched) {
    mask = local.loop->matches();
  } else {
    std::ranges::copy(rows.columns, local.columns.begin());
    local.evaluator.Load({rows.size, local.columns});
    ComputeTerms(0, terms_before_filter_, local, mask);
    if (predicate_ != nullptr) mask = local.evaluator.Test(assignment_count_ + terms_.size(), mask);
    matched = mask == nullptr ? rows.size : CountTrue(mask, rows.size);
    if (matched == rows.size) mask = nullptr;
    if (*matched != 0) ComputeTerms(terms_before_filter_, terms_.size(), local, mask);
    for (std::size_t i = 0; *matched != 0 && i < edge.writes.size(); ++i) {
      FillNewPage(morsel, edge.writes[i], local.evaluator, mask);
    }
  }
  local.matched += *matched;
  if (*matched != 0) VerifyNewPages(morsel, local, mask);
}

void PageUpdate::ComputeTerms(std::size_t begin, std::size_t end, Local& local,
                              const Bool* mask) const {
  for (std::size_t i = begin; i < end; ++i)
    local.columns[scan_plan_.output.size() + i] =
        local.evaluator.Evaluate(assignment_count_ + i, mask);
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
  } else {
    drafts_.clear();
    for (std::size_t morsel = 0; morsel < pages_.size(); ++morsel) {
      const std::span fresh =
          std::span(new_pages_).subspan(morsel * assignment_count_, assignment_count_);
      if (std::ranges::any_of(fresh, [](const PagedArray::Page& page) { return bool{page.cells}; }))
        drafts_.push_back({edges_[morsel], pages_[morsel].page, fresh.data()});
    }
    transaction_->ReplacePages(drafts_);
  }
  if (uses_loop_ && first_loop().has_integers()) RecordBounds(workers);
  return matched;
}

void PageUpdate::RecordBounds(std::size_t workers) {
  UpdateLoop& loop = first_loop();
  for (std::size_t worker = 0; worker < workers; ++worker) loop.MergeBounds(LoopOf(worker));
  ForEachTable(
      [&](const Edge& edge, const std::uint32_t* /*positions*/) { loop.RecordBounds(edge); });
  execution_.state->layout().CloseVersion();
}

}  // namespace entable::internal
