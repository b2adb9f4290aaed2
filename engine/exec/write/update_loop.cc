#include "engine/exec/write/update_loop.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/exec/cache/matches.h"
#include "engine/exec/expr/fusion.h"
#include "engine/functions/vector_ops.h"

namespace entable::internal {
namespace {

std::vector<const Expr*> ExprsOfUpdate(const Write& write, const Expr* predicate) {
  std::vector<const Expr*> exprs;
  if (predicate != nullptr) exprs.push_back(predicate);
  for (const Assignment& assignment : write.assignments) exprs.push_back(assignment.value.get());
  return exprs;
}

bool ComputesIntegers(const Expr& expr) {
  return (expr.kind == ExprKind::kCall && IsInteger(expr.type)) ||
         std::ranges::any_of(expr.args, [](const ExprPtr& arg) { return ComputesIntegers(*arg); });
}

template <typename T>
Interval FindBounds(const PagedArray& column) {
  Interval bounds;
  for (std::size_t page = 0; page < column.page_count(); ++page) {
    T least = 0;
    T greatest = 0;
    FindExtreme(column.PageVector(page), column.RowsInPage(page), false, &least);
    FindExtreme(column.PageVector(page), column.RowsInPage(page), true, &greatest);
    bounds = bounds.Union({least, greatest});
  }
  return bounds;
}

Interval BoundsOfColumn(PagedArray& column) {
  if (!column.knows_bounds()) [[unlikely]] {
    column.SetBounds(column.type() == Type::int32 ? FindBounds<std::int32_t>(column)
                                                  : FindBounds<std::int64_t>(column));
  }
  return column.bounds();
}

}  // namespace

bool UpdateLoop::Suits(const Write& write, const Expr* predicate, const Plan& scan) {
  constexpr std::size_t kMostAssignments = 128;
  return !write.assignments.empty() && write.assignments.size() <= kMostAssignments &&
         std::ranges::all_of(ExprsOfUpdate(write, predicate),
                             [&](const Expr* expr) { return CanFuse(*expr, scan.output); });
}

UpdateLoop::UpdateLoop(const Write& write, const Expr* predicate, const Plan& scan,
                       const Scope& scope)
    : write_(write),
      predicate_(predicate),
      scan_(std::get<Scan>(scan.node)),
      execution_(scope.execution()),
      compiler_(scope, scan.output),
      loop_(compiler_, ExprsOfUpdate(write, predicate), "update"),
      mask_(loop_.AddPort(Type::boolean)),
      matches_port_(loop_.AddPort(Type::boolean)),
      skips_(loop_.AddPort(Type::boolean, true)),
      now_(loop_.AddPort(Type::int64, true)) {
  const auto reads = [&](FieldId field, const FusedLoop::PortInfo& port) {
    return port.position != ExprNode::kNotAnInput &&
           scan_.columns[port.position].kind == ScanColumn::Kind::kField &&
           scan_.columns[port.position].field == field;
  };
  bool needs_ranges = predicate != nullptr && ComputesIntegers(*predicate);
  for (const Assignment& assignment : write.assignments) {
    const Type type = assignment.value->type;
    Port before = 0;
    while (before < mask_ && !reads(assignment.field, loop_.ports()[before])) ++before;
    targets_.push_back({before < mask_ ? before : loop_.AddPort(type), loop_.AddPort(type)});
    const ComponentId component = assignment.field.component;
    const auto first = std::ranges::find(
        write.assignments, component, [](const Assignment& each) { return each.field.component; });
    if (&*first == &assignment && execution_.state->catalog().component(component).tracked) {
      targets_.back().stamps = loop_.AddPort(Type::int64);
      is_tracked_ = sets_stamps_ = true;
    }
    writes_integers_ = writes_integers_ || IsInteger(type);
    needs_ranges = needs_ranges || IsInteger(type) || ComputesIntegers(*assignment.value);
  }
  for (Port port = 0; needs_ranges && port < mask_; ++port) {
    const FusedLoop::PortInfo& info = loop_.ports()[port];
    if (IsInteger(info.type) && info.position != ExprNode::kNotAnInput) {
      integers_.push_back({port, info.position});
    }
  }
  loop_.ExpectRange(now_, kAnyBigint);
}

void UpdateLoop::ExpectNulls(const Edge& edge, const std::uint32_t* positions) {
  for (Port port = 0; port < mask_; ++port) {
    const std::uint32_t column = loop_.ports()[port].position;
    if (column == ExprNode::kNotAnInput) continue;
    const bool has_nulls = positions[column] < kFetchedColumn
                               ? edge.source->column(positions[column]).may_have_nulls()
                               : scan_.columns[column].kind != ScanColumn::Kind::kPresence;
    if (has_nulls) loop_.ExpectNulls(port);
  }
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (write.column->may_have_nulls()) loop_.ExpectNulls(targets_[write.value].before);
  }
}

void UpdateLoop::ExpectRanges(const Edge& edge, const std::uint32_t* positions) {
  for (const auto [port, column] : integers_) {
    if (positions[column] < kFetchedColumn) [[likely]] {
      loop_.ExpectRange(port, BoundsOfColumn(edge.source->mutable_column(positions[column])));
    } else if (positions[column] == kFetchedColumn) {
      loop_.ExpectRange(port, program::RangeOf(loop_.ports()[port].type));
    }
  }
  if (predicate_ == nullptr) return;
  // For RecordBounds, since rows may be passed over.
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (IsInteger(write.column->type())) BoundsOfColumn(*write.column);
  }
}

void UpdateLoop::ExpectPending(std::span<const PendingRange> pending) {
  for (const auto [port, column] : integers_) {
    for (const auto& [field, range] : pending) {
      if (field == scan_.columns[column].field) loop_.ExpectRange(port, range);
    }
  }
}

bool UpdateLoop::Start(std::size_t rows, bool is_masked) {
  if (is_masked && !std::exchange(is_masked_, true)) loop_.Invalidate();
  try {
    loop_.FeedUniforms({{1, {}}, ++serial_});
  } catch (const Failure& failure) {
    // The evaluator knows whether any row needs that value.
    if (failure.code == ErrorCode::out_of_range) return false;
    throw;
  }
  // What a computed column holds is first seen on a page, which may call for another program.
  if (!Prepare(loop_.computes_columns() ? 0 : rows)) return false;
  discarded_.reserve(std::min(rows, kBatchRows));
  BeginRun();
  return true;
}

void UpdateLoop::StartLike(const UpdateLoop& first) {
  loop_.FeedUniforms({{1, {}}, ++serial_});
  loop_.ExpectTheSameAs(first.loop_);
  if (is_masked_ != first.is_masked_ || sets_stamps_ != first.sets_stamps_) loop_.Invalidate();
  is_masked_ = first.is_masked_;
  sets_stamps_ = first.sets_stamps_;
  Prepare(0);
  discarded_.reserve(first.discarded_.bytes() / sizeof(std::uint64_t));
  BeginRun();
}

void UpdateLoop::BeginRun() {
  has_skipped_ = has_stopped_ = false;
  if (is_tracked_) {
    const auto now = static_cast<std::int64_t>(execution_.state->counters().clock);
    loop_.FeedUniform(now_, {&now, nullptr, Type::int64});
  }
  for (std::size_t i = 0; writes_integers_ && i < targets_.size(); ++i) {
    targets_[i].written = {};
    if (IsInteger(write_.assignments[i].value->type)) loop_.ClearBounds(targets_[i].after);
  }
}

bool UpdateLoop::LacksFlags(const Edge& edge) const {
  return std::ranges::any_of(edge.writes, [&](const Edge::ColumnWrite& write) {
    return targets_[write.value].makes_nulls &&
           !std::ranges::all_of(std::span(write.column->pages(), write.column->page_count()),
                                [](const PagedArray::Page& page) { return bool{page.nulls}; });
  });
}

void UpdateLoop::SetInPlace(bool in_place) {
  if (sets_stamps_ == (in_place && is_tracked_)) return;
  sets_stamps_ = !sets_stamps_;
  loop_.Invalidate();
  Prepare(0);
}

void UpdateLoop::AppendPending(std::vector<PendingRange>& pending) const {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const Assignment& assignment = write_.assignments[i];
    if (IsInteger(assignment.value->type)) pending.push_back({assignment.field, targets_[i].range});
  }
}

bool UpdateLoop::Prepare(std::size_t rows) {
  return loop_.Prepare(rows, [&](program::Lowering& lowering) { WriteProgram(lowering); });
}

void UpdateLoop::WriteProgram(program::Lowering& lowering) {
  using program::Datum;
  using program::Term;
  program::Builder& builder = lowering.builder();
  Term matched = is_masked_ ? loop_.Read(builder, mask_).term : builder.Mask(true);
  if (predicate_ != nullptr) {
    matched = lowering.LowerPredicate(*predicate_, matched);
    lowering.Guard();
    loop_.SkipUnless(matched, skips_);
  }

  makes_nulls_ = false;
  std::vector<Datum> values;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    values.push_back(LowerAssignment(lowering, i, matched));
  }
  std::vector<std::pair<Port, Datum>> stamps;
  for (std::size_t i = 0; sets_stamps_ && i < targets_.size(); ++i) {
    if (!targets_[i].stamps) continue;
    Term same = builder.Mask(true);
    for (std::size_t j = i; j < targets_.size(); ++j) {
      if (write_.assignments[j].field.component != write_.assignments[i].field.component) continue;
      same = And(same, AreSame(loop_.Read(builder, targets_[j].before), values[j]));
    }
    Datum stamp = loop_.Read(builder, *targets_[i].stamps);
    stamp.term = Select(same, stamp.term, loop_.Read(builder, now_).term);
    stamps.emplace_back(*targets_[i].stamps, stamp);
  }
  lowering.Guard();
  has_guard_ = lowering.has_guard();

  if (is_filtered()) builder.Effect(program::Op::kCount, matched);
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (IsInteger(values[i].type)) FusedLoop::Bound(targets_[i].after, values[i]);
  }
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    FusedLoop::Write(targets_[i].after, values[i], targets_[i].writes_flags);
  }
  for (const auto& [port, stamp] : stamps) FusedLoop::Write(port, stamp, false);
  if (!write_.checks.empty()) FusedLoop::Write(matches_port_, {Type::boolean, matched}, false);
}

// Gives what the field then holds, in the lane of its cells.
program::Datum UpdateLoop::LowerAssignment(program::Lowering& lowering, std::size_t i,
                                           program::Term matched) {
  program::Builder& builder = lowering.builder();
  const Assignment& assignment = write_.assignments[i];
  Target& target = targets_[i];
  program::Datum value = lowering.Lower(*assignment.value, matched);
  if (execution_.state->catalog().field(assignment.field).not_null) {
    lowering.Doubt(And(matched, std::exchange(value.is_null, builder.Mask(false))));
  }
  target.makes_nulls = !IsNever(value.is_null);
  makes_nulls_ = makes_nulls_ || target.makes_nulls;
  value.term = value.cell();
  // Whatever was computed for a NULL would spoil the bounds of its column.
  if (IsInteger(value.type) && target.makes_nulls) {
    value.term = Select(value.is_null, 0.0, value.term);
    value.range = value.range.Union({0, 0});
  }
  target.range = value.range;
  const program::Datum before = loop_.Read(builder, target.before);
  target.writes_flags = target.makes_nulls || !IsNever(before.is_null);
  return SelectDatum(matched, value, before);
}

void UpdateLoop::Feed(const Edge& edge, std::size_t page, const Batch& rows, const Bool* mask) {
  if (edge.writes.size() < targets_.size()) [[unlikely]] {
    void* discarded = discarded_.data();
    for (const Target& target : targets_) {
      loop_.Feed(target.before, {NullVector(Type::int64).data});
      loop_.Point(target.after, discarded, static_cast<const Bool*>(discarded));
      if (target.stamps) loop_.Point(*target.stamps, discarded, nullptr);
    }
  }
  loop_.FeedColumns({rows, ++serial_}, mask);
  for (const Edge::ColumnWrite& write : edge.writes) {
    const Port before = targets_[write.value].before;
    if (before > mask_) loop_.Feed(before, write.column->PageVector(page));
  }
  if (is_masked_) loop_.Point(mask_, mask != nullptr ? mask : BoolVector(true).data, nullptr);
}

bool UpdateLoop::IsSparse() const {
  return predicate_ != nullptr && write_.checks.empty() &&
         loop_.IsWorthSkipping(last_matched_, last_rows_);
}

program::Progress UpdateLoop::Run(std::size_t rows, bool skips) {
  if (predicate_ != nullptr) {
    loop_.FeedFlag(skips_, skips);
    has_skipped_ = has_skipped_ || skips;
  }
  program::Progress progress = loop_.Run(rows);
  if (!is_filtered()) progress.counted = progress.rows;
  last_rows_ = rows;
  last_matched_ = progress.counted;
  return progress;
}

std::size_t UpdateLoop::WriteInPlace(const Edge& edge, std::size_t page, const Batch& rows) {
  ENTABLE_ASSERT(is_total() && sets_stamps_ == is_tracked_);
  Feed(edge, page, rows, nullptr);
  for (const Edge::ColumnWrite& write : edge.writes) {
    ENTABLE_ASSERT(!write.column->IsShared(page));
    const Target& target = targets_[write.value];
    const Vector cells = write.column->PageVector(page);
    loop_.Point(target.after, cells.data,
                cells.nulls != nullptr ? cells.nulls : reinterpret_cast<Bool*>(discarded_.data()));
    if (target.stamps) loop_.Point(*target.stamps, write.changed->PageVector(page).data, nullptr);
  }
  return Run(rows.size, IsSparse()).counted;
}

std::optional<std::size_t> UpdateLoop::Draft(const Edge& edge, std::size_t page, const Batch& rows,
                                             const Bool* mask, PagedArray::Page* fresh) {
  ENTABLE_ASSERT(!sets_stamps_);
  Feed(edge, page, rows, mask);
  if (!Prepare(rows.size)) {
    has_stopped_ = true;
    return std::nullopt;
  }
  if (!write_.checks.empty()) {
    matches_.resize(rows.size);
    loop_.Point(matches_port_, matches_.data(), nullptr);
  }
  for (const Edge::ColumnWrite& write : edge.writes) {
    const Target& target = targets_[write.value];
    PagedArray::Page& draft = fresh[write.value];
    draft.cells = write.column->NewCells();
    if (target.writes_flags) draft.nulls = write.column->NewNulls();
    loop_.Point(target.after, draft.cells.as<void>(), draft.nulls.as<Bool>());
  }

  // After a page without a match, the first run only looks for one.
  program::Progress progress;
  const bool only_looks = IsSparse() && last_matched_ == 0;
  if (only_looks) progress = Run(rows.size, true);
  if (!only_looks || (progress.counted != 0 && progress.rows == rows.size)) {
    const bool skips = IsSparse();
    for (std::size_t i = 0; skips && i < edge.writes.size(); ++i) {
      const PagedArray& column = *edge.writes[i].column;
      const Vector old = column.PageVector(page);
      PagedArray::Page& draft = fresh[edge.writes[i].value];
      std::memcpy(draft.cells.as<void>(), old.data, rows.size * column.cell_bytes());
      if (old.nulls != nullptr) std::memcpy(draft.nulls.as<Bool>(), old.nulls, rows.size);
    }
    progress = Run(rows.size, skips);
  }

  const bool stopped = progress.rows < rows.size;
  has_stopped_ = has_stopped_ || stopped;
  for (const Edge::ColumnWrite& write : edge.writes) {
    PagedArray::Page& draft = fresh[write.value];
    if (stopped || progress.counted == 0) draft = {};
    if (draft.nulls && std::memchr(draft.nulls.as<Bool>(), 1, rows.size) == nullptr)
      draft.nulls = {};
  }
  return stopped ? std::nullopt : std::optional<std::size_t>(progress.counted);
}

void UpdateLoop::MergeBounds(const UpdateLoop& other) {
  has_skipped_ = has_skipped_ || other.has_skipped_;
  has_stopped_ = has_stopped_ || other.has_stopped_;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (!IsInteger(write_.assignments[i].value->type)) continue;
    targets_[i].written = targets_[i].written.Union(other.loop_.BoundsOf(targets_[i].after));
  }
}

void UpdateLoop::RecordBounds(const Edge& edge) const {
  // A scan that needs a mask may also leave out whole pages.
  if (has_stopped_ || is_masked_) return;
  for (const Edge::ColumnWrite& write : edge.writes) {
    if (!IsInteger(write.column->type())) continue;
    const Interval written = targets_[write.value].written;
    write.column->SetBounds(has_skipped_ ? written.Union(write.column->bounds()) : written);
  }
}

}  // namespace entable::internal
