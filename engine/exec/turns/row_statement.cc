#include "engine/exec/turns/row_statement.h"

#include <algorithm>
#include <utility>

#include "engine/exec/batches.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

ChangePlan::Spec SpecOf(const Write& write) {
  const bool inserts = write.kind == Write::Kind::kInsert;
  ChangePlan::Spec spec{inserts ? ChangePlan::Kind::kInsert : ChangePlan::Kind::kUpdate,
                        write.table};
  if (!write.table) spec.add = write.add;
  spec.remove = write.remove;
  for (const Assignment& assignment : write.assignments)
    spec.fields.push_back({assignment.field, assignment.only_if_added});
  return spec;
}

}  // namespace

RowStatement::RowStatement(const StatementPlan& plan, RowContext& context)
    : context_(context),
      compiler_(plan, context),
      write_(plan.writes.empty() ? nullptr : plan.writes.data()) {
  std::vector<ExprPtr> exprs;
  for (const ResultColumn& column : plan.result)
    exprs.push_back(MakeColumn(column.id, plan.TypeOf(column.id)));
  if (write_ != nullptr) {
    for (const Assignment& assignment : write_->assignments) exprs.push_back(assignment.value);
    if (write_->id != nullptr) exprs.push_back(write_->id);
    if (write_->kind != Write::Kind::kDelete)
      recent_.plan = &plan_.emplace(*context.state, SpecOf(*write_));
    for (const Check& check : write_->checks) {
      if (std::ranges::count(checked_, check.component) == 0) checked_.push_back(check.component);
    }
    row_cells_.resize(write_->assignments.size());
    values_.resize(write_->assignments.size());
  }
  source_ =
      compiler_.CompileQuery(write_ != nullptr ? *write_->source : *plan.query, exprs, *this, [&] {
        for (const ExprPtr& expr : exprs)
          outputs_.push_back({compiler_.Compile(*expr), expr->type});
      });
  has_text_ = std::ranges::any_of(outputs_, HasTextCells, &Output::type);
  cells_.resize(2 * outputs_.size());
}

bool RowStatement::Push() {
  for (const auto& [value, type] : outputs_)
    *end_++ = has_text_ ? Keep(type, value(), context_.arena) : value();
  if (end_ + outputs_.size() > cells_.end()) [[unlikely]] {
    const std::size_t used = end_ - cells_.data();
    cells_.resize(2 * cells_.size());
    end_ = cells_.data() + used;
  }
  return ++rows_ < most_;
}

std::size_t RowStatement::Apply(Store& store) {
  ids_.resize(rows_);
  cascaded_ = false;
  for (std::size_t row = 0; write_->id != nullptr && row < rows_; ++row)
    ids_[row] = cells_[(row + 1) * outputs_.size() - 1].as<Entity>();
  if (rows_ == 1 && plan_ && checked_.empty() && TryOne(store)) return 1;
  std::size_t changed = rows_;
  try {
    WriteTransaction transaction(store);
    if (!checked_.empty()) transaction.EnableUndo();
    if (!plan_ && write_->table) {
      changed = transaction.DeleteLinks(*write_->table, ids_);
    } else if (!plan_) {
      cascaded_ =
          std::ranges::any_of(ids_, [&](Entity id) { return store.state().IsReferredTo(id); });
      changed = transaction.Destroy(ids_);
    } else {
      WriteValues(transaction);
    }
    for (const ComponentId component : checked_) transaction.VerifyChecks(component, ids_);
    transaction.Commit();
  } catch (Failure& failure) {
    if (failure.span.empty()) failure.span = write_->span;
    throw;
  }
  return changed;
}

inline bool RowStatement::TryOne(Store& store) {
  for (std::size_t i = 0; i < row_cells_.size(); ++i)
    row_cells_[i] = cells_[i].is_null ? nullptr : cells_[i].cell(outputs_[i].type);
  if (write_->id != nullptr)
    return WriteTransaction::TryUpdateRow(store, recent_, ids_[0], row_cells_.data());
  ids_[0] = WriteTransaction::TryInsertRow(store, recent_, row_cells_.data());
  return ids_[0] != Entity();
}

void RowStatement::WriteValues(WriteTransaction& transaction) {
  std::optional<Rows> rows;
  if (rows_ == 1) {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = cells_[i].view(outputs_[i].type);
  } else {
    rows.emplace(plan_->types());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      for (std::size_t row = 0; row < rows_; ++row)
        rows->columns[i].AppendOne(cells_[row * outputs_.size() + i].view(outputs_[i].type));
    }
    ViewColumns(*rows, values_);
  }
  write_->id == nullptr ? transaction.Insert(*plan_, values_, ids_)
                        : transaction.Update(*plan_, ids_, values_);
}

}  // namespace entable::internal
