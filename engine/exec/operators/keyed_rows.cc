#include "engine/exec/operators/keyed_rows.h"

#include <algorithm>
#include <numeric>

#include "common/exhaustion.h"
#include "common/interrupt.h"
#include "engine/exec/cache/matches.h"
#include "engine/exec/slices.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

std::vector<Type> JoinKeyTypes(std::span<const JoinKey> keys) {
  std::vector<Type> types;
  for (const JoinKey& key : keys) types.push_back(key.right->type);
  return types;
}

}  // namespace

KeyReader::KeyReader(const Plan& input, std::span<const JoinKey> keys, ExprPtr JoinKey::* side,
                     const Scope& scope)
    : keys_(scope, input.output) {
  for (const JoinKey& key : keys) {
    keys_.Add(*(key.*side));
    if (key.is_tentative) tried_.emplace(key.left->type);
  }
}

KeyReader::KeyReader(const Plan& input, const Expr& tentative, const Scope& scope)
    : keys_(scope, input.output), tried_(tentative.type) {
  keys_.Add(tentative);
}

Batch KeyReader::Read(const Batch& rows, absl::FunctionRef<void(std::size_t)> fail) {
  if (!tried_) return keys_.EvaluateAll(rows);
  if (const std::optional<Batch> keys = Try(rows)) return *keys;
  tried_->Clear();
  std::vector<Vector> one(rows.columns.size());
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::ranges::transform(rows.columns, one.begin(),
                           [row](const Vector& all) { return all.From(row); });
    const std::optional<Batch> key = Try({1, one});
    tried_->Append(key ? key->columns[0] : NullVector(tried_->type()), 1);
    if (!key) fail(row);
  }
  view_ = tried_->view();
  return {rows.size, {&view_, 1}};
}

std::optional<Batch> KeyReader::Try(const Batch& rows) {
  try {
    return keys_.EvaluateAll(rows);
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return std::nullopt;
  }
}

HeldRows::HeldRows(const Plan& input, std::span<const ExprPtr> read, const Scope& scope)
    : execution_(scope.execution()),
      source_(BuildOperator(input, scope)),
      freshness_(input, scope),
      is_volatile_(IsVolatile(input)),
      follows_from_pages_(std::holds_alternative<Scan>(BelowRowByRow(input).node)),
      rows_(execution_.TypesOf(input.output)) {
  for (const ExprPtr& expr : read) {
    for (const ColumnId column : ColumnsRead(*expr)) {
      if (scope.Gives(column)) freshness_.DependOn(scope.Defining(column));
    }
    is_volatile_ = is_volatile_ || !IsIndependent(*expr);
    follows_from_pages_ = follows_from_pages_ && IsRowLocal(*expr, scope);
  }
}

bool HeldRows::Renew() {
  if (!freshness_.stale() && !is_volatile_) return false;
  const bool renews = !HasSamePages();
  if (renews) {
    rows_.Clear();
    Collect(execution_, *source_, rows_);
    ViewColumns(rows_, views_);
  }
  if (versions_) ++(renews ? execution_.join_tables->misses : execution_.join_tables->hits);
  freshness_.MarkFresh();
  return renews;
}

// A run that fails after this drops its operators.
bool HeldRows::HasSamePages() {
  bool known = follows_from_pages_ && execution_.join_tables != nullptr;
  const std::size_t morsels = known ? source_->OpenUncached().morsels : 0;
  new_versions_.clear();
  PageIdentity page;
  for (std::size_t morsel = 0; known && morsel < morsels; ++morsel) {
    page.versions.clear();
    known = source_->Identify(morsel, page);
    new_versions_.insert(new_versions_.end(), {page.table, page.page, page.versions.size()});
    new_versions_.insert(new_versions_.end(), page.versions.begin(), page.versions.end());
  }
  if (known && versions_ == new_versions_) return true;
  if (known) {
    versions_ = new_versions_;
  } else {
    versions_.reset();
  }
  return false;
}

void HeldRows::Account(std::size_t bytes) {
  if (std::exchange(accounted_run_, execution_.run_started) == execution_.run_started && versions_)
    return;
  (versions_ ? execution_.reusable_bytes : execution_.held_bytes) += rows_.bytes() + bytes;
}

RowsByKey::RowsByKey(const Plan& input, std::span<const JoinKey> keys, const Scope& scope)
    : execution_(scope.execution()),
      keys_(keys),
      reader_(input, keys, &JoinKey::right, scope),
      slicer_(input.output.size()),
      key_types_(JoinKeyTypes(keys)),
      table_(key_types_) {
  for (const JoinKey& key : keys) keys_are_pure_ = keys_are_pure_ && IsIndependent(*key.right);
}

void RowsByKey::Build(const Rows& rows) {
  table_.Clear();
  keyless_.clear();
  if (!SuitsThreads(rows) || !table_.AddAllOnThreads(AllKeys(rows), execution_, groups_)) {
    groups_.clear();
    groups_.reserve(rows.size);
    for (std::size_t morsel = 0; morsel < MorselsFor(rows.size); ++morsel)
      groups_.append(table_.FindOrAdd(KeysOf(rows, morsel), lookup_));
  }
  ListByGroup();
  table_.Seal();
}

std::span<const std::uint32_t> RowsByKey::RowsOf(const std::uint32_t& group) const {
  if (group == kNoRow) return {};
  if (keys_are_unique()) return {&group, 1};
  return {members_.data() + starts_[group], members_.data() + starts_[group + 1]};
}

Batch RowsByKey::KeysOf(const Rows& rows, std::size_t morsel) {
  CheckInterrupt();
  const std::size_t first = morsel * kBatchRows;
  return reader_.Read(slicer_.Slice(rows, first, RowsInMorsel(morsel, rows.size)),
                      [&](std::size_t row) { keyless_.insert(first + row); });
}

Rows RowsByKey::AllKeys(const Rows& rows) {
  Rows keys(key_types_);
  for (ColumnBuffer& column : keys.columns) column.Reserve(rows.size);
  for (std::size_t morsel = 0; morsel < MorselsFor(rows.size); ++morsel)
    keys.Append(KeysOf(rows, morsel));
  return keys;
}

// Few distinct keys make a small table, which one thread fills more quickly. The first batch is
// taken as a sample.
bool RowsByKey::SuitsThreads(const Rows& rows) {
  constexpr std::size_t kCostOfInsert = 8;
  const Work work{rows.size, kCostOfInsert * rows.size, keys_are_pure_};
  if (key_types_.empty() || Slices(execution_, work).count() == 1) return false;
  const std::size_t sampled = table_.FindOrAdd(KeysOf(rows, 0), lookup_).size();
  const bool mostly_distinct = 2 * table_.size() > sampled;
  table_.Clear();
  return mostly_distinct || execution_.eager;
}

void RowsByKey::ListByGroup() {
  members_.clear();
  key_count_ = groups_.size();
  if (std::ranges::adjacent_find(groups_, std::greater_equal()) == groups_.end()) return;
  // Counted two places up, so that filling moves each start into its own.
  starts_.assign(table_.size() + 2, 0);
  for (const std::uint32_t group : groups_) ++starts_[group + 2];
  key_count_ = starts_.size() - std::ranges::count(starts_, 0U);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(groups_.size());
  for (std::uint32_t row = 0; row < groups_.size(); ++row)
    members_[starts_[groups_[row] + 1]++] = row;
}

}  // namespace entable::internal
