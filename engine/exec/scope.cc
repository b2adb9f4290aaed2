#include "engine/exec/scope.h"

#include <algorithm>
#include <utility>

#include "common/failure.h"
#include "common/strings.h"
#include "planner/walk.h"

namespace entable::internal {

Scope::Scope(const Scope& parent, std::vector<ColumnId> columns)
    : execution_(parent.execution_),
      parent_(&parent),
      columns_(std::move(columns)),
      values_(columns_.size()) {}

Scope::Scope(const Scope& parent, CteId cte, std::function<const Rows&()> rows)
    : execution_(parent.execution_), parent_(&parent), cte_(cte), rows_(std::move(rows)) {}

const Scope* Scope::Find(ColumnId column) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (std::ranges::find(scope->columns_, column) != scope->columns_.end()) return scope;
  }
  return nullptr;
}

const Scope& Scope::Defining(ColumnId column) const {
  if (const Scope* scope = Find(column)) return *scope;
  Fail(ErrorCode::internal, Concat("the plan reads ", execution_.plan.columns[ToIndex(column)].name,
                                   " where nothing gives it"));
}

const Scope& Scope::Defining(CteId cte) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (scope->cte_ == cte) return *scope;
    if (const auto item = scope->shared_.find(cte); item != scope->shared_.end())
      return *item->second;
  }
  Fail(ErrorCode::internal, "the plan reads a WITH item where nothing gives it");
}

const Vector& Scope::value(ColumnId column) const {
  return values_[std::ranges::find(columns_, column) - columns_.begin()];
}

void Scope::Bind(std::span<const Vector> columns, std::size_t row) {
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = columns[i].From(row);
  Touch();
}

Freshness::Freshness(const Plan& plan, const Scope& scope) : execution_(&scope.execution()) {
  for (const ColumnId column : OuterColumns(plan)) DependOn(scope.Defining(column));
  for (const CteId cte : OuterCtes(plan)) DependOn(scope.Defining(cte));
}

void Freshness::DependOn(const Scope& scope) {
  if (std::ranges::find(scopes_, &scope) == scopes_.end()) scopes_.push_back(&scope);
}

void Freshness::DependOn(const Freshness& other) {
  for (const Scope* scope : other.scopes_) DependOn(*scope);
}

}  // namespace entable::internal
