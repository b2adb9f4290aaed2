#include "engine/session/changes/query_subscriber.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <variant>

#include "engine/session/arguments.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

// A change to every row costs an incremental query about as much as running it so often.
constexpr std::int64_t kRunsWorthBulk = 64;
constexpr std::int64_t kLongestRetryInterval = std::int64_t{1} << 14;

Array<std::uint64_t> HashesOfRows(const Rows& rows) {
  Array<std::uint64_t> hashes;
  hashes.assign(rows.size, 0);
  for (const ColumnBuffer& column : rows.columns) {
    CheckInterrupt();
    const Vector values = column.view();
    VisitCell(values.type, [&]<typename T>(T) {
      for (std::size_t row = 0; row < rows.size; ++row)
        hashes[row] =
            MixBits(hashes[row] + (values.is_null(row) ? 1 : HashCell(values.cells<T>()[row])));
    });
  }
  return hashes;
}

bool AreSameRow(const Rows& a, std::size_t row_of_a, const Rows& b, std::size_t row_of_b) {
  for (std::size_t i = 0; i < a.columns.size(); ++i) {
    if (!AreSameCell(a.columns[i].view(), row_of_a, b.columns[i].view(), row_of_b)) return false;
  }
  return true;
}

// The rows of `after` that `before` lacks, and those of `before` that are left over, as multisets.
std::pair<RowNumbers, RowNumbers> UnmatchedRows(const Rows& before, const Rows& after) {
  const bool are_comparable = std::ranges::equal(before.columns, after.columns, {},
                                                 &ColumnBuffer::type, &ColumnBuffer::type);
  const std::size_t listed = are_comparable && after.size != 0 ? before.size : 0;
  const Array<std::uint64_t> old_hashes =
      listed != 0 ? HashesOfRows(before) : Array<std::uint64_t>();
  // A slot has the first of some rows that are alike, and that one their count.
  Array<std::uint32_t> slots;
  slots.assign(std::bit_ceil(2 * listed + 1), kNoRow);
  const auto slot_of = [&](const Rows& rows, std::size_t row,
                           std::uint64_t hash) -> std::uint32_t& {
    if (row % kBatchRows == 0) CheckInterrupt();
    for (std::uint64_t place = hash;; ++place) {
      std::uint32_t& slot = slots[place & (slots.size() - 1)];
      if (slot == kNoRow || (old_hashes[slot] == hash && AreSameRow(before, slot, rows, row)))
        return slot;
    }
  };
  Array<std::uint32_t> firsts(before.size);
  Array<std::uint32_t> counts;
  counts.assign(before.size, 0);
  for (std::uint32_t row = 0; row < before.size; ++row) {
    firsts[row] = row;
    if (listed != 0) {
      std::uint32_t& slot = slot_of(before, row, old_hashes[row]);
      firsts[row] = slot = std::min(slot, row);
    }
    ++counts[firsts[row]];
  }
  std::pair<RowNumbers, RowNumbers> unmatched;
  const Array<std::uint64_t> hashes = listed != 0 ? HashesOfRows(after) : Array<std::uint64_t>();
  for (std::uint32_t row = 0; row < after.size; ++row) {
    const std::uint32_t first = listed != 0 ? slot_of(after, row, hashes[row]) : kNoRow;
    first == kNoRow || counts[first] == 0 ? unmatched.first.push_back(row) : void(--counts[first]);
  }
  for (std::uint32_t row = 0; row < before.size; ++row) {
    if (counts[firsts[row]] == 0) continue;
    --counts[firsts[row]];
    unmatched.second.push_back(row);
  }
  return unmatched;
}

ResultPtr PickRows(const std::vector<Column>& columns, const Rows& from, const RowNumbers& rows) {
  auto picked = std::make_shared<ResultData>(columns);
  for (std::size_t i = 0; i < columns.size() && !rows.empty(); ++i)
    picked->rows.columns[i].Append(from.columns[i].view(), rows);
  picked->rows.size = rows.size();
  return picked;
}

}  // namespace

QuerySubscriber::QuerySubscriber(Session& session, std::string_view sql, OnChange on_change,
                                 std::span<const Value> values)
    : Subscriber(session, sql),
      parameters_(values.begin(), values.end()),
      on_change_(std::move(on_change)) {
  if (!on_change_) Fail(ErrorCode::misuse, "a subscription needs a callback");
  ScriptReader reader(this->sql());
  parsed_ = reader.Next();
  const bool is_query =
      parsed_ && reader.AtEnd() && std::holds_alternative<ast::QueryStatement>((*parsed_)->node);
  if (!is_query) Fail(ErrorCode::invalid_statement, "a subscription takes one query");
  Arrange(reader.parameter_names(), parameters_);
  Plan(session);
  last_ = std::make_shared<ResultData>(columns_);
}

StatementPlan QuerySubscriber::Bind(Session& session) const {
  const std::vector<Type> types = TypesOfValues(parameters_);
  return BindStatement(session.Binding(types), *parsed_, **parsed_);
}

void QuerySubscriber::Plan(Session& session) {
  is_current_ = false;
  StopBeingIncremental();
  reads_.reset();
  compiled_.emplace(session, Bind(session));
  const StatementPlan& plan = compiled_->plan();
  if (!plan.only_reads()) Fail(ErrorCode::invalid_statement, "a subscription's query cannot write");
  columns_.clear();
  for (const ResultColumn& column : plan.result)
    columns_.push_back({column.name, plan.TypeOf(column.id)});
  if (!plan.single_use && session.settings().optimizer)
    incremental_ = IncrementalQuery::Make(session, Bind(session));
  can_be_incremental_ = incremental_ != nullptr;
  reads_.emplace(plan, session.state(), compiled_->matches());
  basis_ = session.plan_basis();
}

void QuerySubscriber::StopBeingIncremental() {
  if (last_ == nullptr && incremental_ != nullptr) {
    const auto all = std::make_shared<ResultData>(columns_);
    all->rows = incremental_->All();
    last_ = all;
  }
  incremental_ = nullptr;
  last_versions_.clear();
  is_current_ = false;
}

void QuerySubscriber::Refresh(Session& session, const Touched& touched) {
  if (!reads_ || compiled_->plan().single_use || basis_ != session.plan_basis() ||
      !compiled_->timeline_use().Holds(session.timeline())) {
    Plan(session);
  }
  if (interest() != Touched::All() && !touched.Meets(interest())) return;
  if (incremental_ != nullptr && bulk_debt_ > kRunsWorthBulk) {
    StopBeingIncremental();
    bulk_debt_ = 0;
    runs_until_retry_ = retry_interval_ =
        std::clamp(4 * retry_interval_, kRunsWorthBulk, kLongestRetryInterval);
  } else if (incremental_ != nullptr && incremental_->is_worn()) {
    StopBeingIncremental();
  }
  if (incremental_ == nullptr && can_be_incremental_ && runs_until_retry_ == 0)
    incremental_ = IncrementalQuery::Make(session, Bind(session));
  incremental_ != nullptr ? KeepUp(session) : RunIfChanged(session);
}

void QuerySubscriber::KeepUp(Session& session) {
  const bool was_current = std::exchange(is_current_, false);
  if (!incremental_->Prepare(session, parameters_)) {
    is_current_ = true;
    if (!was_current) NoteSuccess();
    return;
  }
  bulk_debt_ =
      std::max<std::int64_t>(0, bulk_debt_ + (incremental_->is_bulk() ? kRunsWorthBulk : -1));
  Tell(last_ != nullptr ? last_->rows : incremental_->before(), incremental_->after(), [&] {
    incremental_->Commit();
    last_ = nullptr;
  });
}

void QuerySubscriber::RunIfChanged(Session& session) {
  reads_->ListVersions(session.state(), versions_);
  if (reads_->determines_result() && is_current_ && last_versions_ == versions_) return;
  is_current_ = false;
  if (runs_until_retry_ > 0) --runs_until_retry_;
  const ResultPtr now = compiled_->Run(session, parameters_);
  Tell(last_->rows, now->rows, [&] {
    last_versions_.swap(versions_);
    last_ = now;
  });
}

void QuerySubscriber::Tell(const Rows& before, const Rows& after,
                           absl::FunctionRef<void()> commit) {
  const auto [come, gone] = UnmatchedRows(before, after);
  ResultPtr entered;
  ResultPtr left;
  if (!come.empty() || !gone.empty()) {
    entered = PickRows(columns_, after, come);
    left = PickRows(last_ != nullptr ? last_->columns : columns_, before, gone);
  }
  commit();
  is_current_ = true;
  NoteSuccess();
  if (entered == nullptr) return;
  BlameHost("the callback",
            [&] { on_change_(ResultAccess::Wrap(entered), ResultAccess::Wrap(left)); });
}

}  // namespace entable::internal
