#include "engine/session/changes/kept_result.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/session/session.h"
#include "planner/optimize/optimizer.h"

namespace entable::internal {

KeptResult::KeptResult(Session& session, StatementPlan plan, Plan& leaf,
                       std::vector<ColumnId> inputs)
    : plan_(std::move(plan)) {
  for (const ResultColumn& column : plan_.result)
    columns_.emplace_back(plan_.TypeOf(column.id), session.state().page_shift());
  texts_.resize(columns_.size());
  before_ = EmptyRows();
  after_ = EmptyRows();
  inputs.push_back(plan_.AddColumn("key", Type::entity));
  plan_.result.push_back({.name = "key", .id = inputs.back()});
  std::vector<Column> columns;
  for (const ColumnId id : inputs) {
    columns.push_back({"", plan_.TypeOf(id)});
    input_->columns.emplace_back(plan_.TypeOf(id));
  }
  leaf = {
      ExternalScan{MakeHeldTable("what changed", std::move(columns), input_), std::move(inputs)}};
  PruneColumns(plan_);
  runner_.emplace(plan_, session.match_counts());
}

Rows KeptResult::EmptyRows() const {
  Rows rows;
  rows.columns.reserve(columns_.size() + 1);
  for (const PagedArray& column : columns_) rows.columns.emplace_back(column.type());
  return rows;
}

void KeptResult::Read(std::span<const std::uint32_t> places, Rows& rows) const {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    for (const std::uint32_t place : places)
      rows.columns[i].AppendOne(columns_[i].RowVector(place));
  }
  rows.size = places.size();
}

Rows KeptResult::All() const {
  Array<std::uint32_t> places;
  for (const std::uint32_t place : place_of_key_) {
    if (place != kNoRow) places.push_back(place);
  }
  Rows rows = EmptyRows();
  Read(places, rows);
  return rows;
}

void KeptResult::Prepare(Session& session, std::span<const Value> parameters,
                         std::span<const std::uint32_t> keys) {
  keys_ = keys;
  before_.Clear();
  after_.Clear();
  new_keys_.Clear();
  if (input_->size != 0) {
    after_.columns.push_back(std::move(new_keys_));
    const absl::Cleanup take_keys = [&] {
      new_keys_ = std::move(after_.columns.back());
      after_.columns.pop_back();
    };
    RunOptions options = session.Running();
    options.parameters = parameters;
    runner_->Run(session.store(), options, after_);
  }

  old_places_.clear();
  for (const std::uint32_t key : keys) {
    if (key >= place_of_key_.size()) place_of_key_.resize(std::size_t{key} + 1, kNoRow);
    if (place_of_key_[key] != kNoRow) old_places_.push_back(place_of_key_[key]);
  }
  Read(old_places_, before_);
  // The old places are used first, then the free ones, and then new ones.
  new_places_.resize(after_.size);
  for (std::size_t i = 0; i < after_.size; ++i) {
    const std::size_t spare = i - old_places_.size();
    new_places_[i] = i < old_places_.size() ? old_places_[i]
                     : spare < free_places_.size()
                         ? free_places_[free_places_.size() - 1 - spare]
                         : static_cast<std::uint32_t>(place_count_ + spare - free_places_.size());
  }
  free_places_.reserve(free_places_.size() + old_places_.size());
  for (std::size_t i = 0; i < columns_.size() && after_.size != 0; ++i) {
    const Vector values = after_.columns[i].view();
    columns_[i].Grow(std::size_t{new_places_.back()} + 1, stamp_);
    columns_[i].Reserve(Selection::List(new_places_), stamp_);
    if (values.nulls != nullptr) columns_[i].ReserveNulls(Selection::List(new_places_), stamp_);
    texts_[i].Truncate(0);
    for (std::size_t row = 0; row < after_.size && HasTextCells(values.type); ++row)
      texts_[i].AppendCopy(values.is_null(row) ? Text() : values.cells<Text>()[row]);
  }
}

void KeptResult::Commit() noexcept {
  const std::size_t count = new_places_.size();
  const std::size_t reused = std::min(count, old_places_.size());
  const Selection unused = Selection::List(std::span(old_places_).subspan(reused));
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Vector values = after_.columns[i].view();
    if (HasTextCells(values.type)) {
      const Text none;
      columns_[i].Write(unused, {&none, nullptr, values.type, true}, unused);
      values.data = texts_[i].data();
    }
    columns_[i].Write(Selection::List(new_places_), values, Selection::Run(0, count));
    texts_[i].Truncate(0);
  }
  for (const std::uint32_t key : keys_) place_of_key_[key] = kNoRow;
  for (std::size_t i = 0; i < count; ++i)
    place_of_key_[new_keys_.cells<Entity>()[i].slot()] = new_places_[i];
  const std::size_t taken = std::min(count - reused, free_places_.size());
  place_count_ += static_cast<std::uint32_t>(count - reused - taken);
  free_places_.resize(free_places_.size() - taken);
  free_places_.append(std::span(old_places_).subspan(reused));
  for (Rows* rows : {input_.get(), &before_, &after_}) {
    const bool is_large = rows->size > kBatchRows;
    rows->Clear();
    for (ColumnBuffer& column : rows->columns) {
      if (is_large) column = ColumnBuffer(column.type());
    }
  }
}

}  // namespace entable::internal
