// What an operator or an expression reads from outside its input: outer columns, and the rows of
// CTEs. Scopes nest as the plan does, and each outlives the operators built inside it.
#ifndef ENTABLE_ENGINE_EXEC_SCOPE_H_
#define ENTABLE_ENGINE_EXEC_SCOPE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "common/vector.h"
#include "engine/exec/execution.h"
#include "planner/plan.h"

namespace entable::internal {

class Scope {
 public:
  explicit Scope(Execution& execution) : execution_(execution) {}
  Scope(const Scope& parent, std::vector<ColumnId> columns);
  Scope(const Scope& parent, CteId cte, std::function<const Rows&()> rows);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  Execution& execution() const { return execution_; }

  bool Gives(ColumnId column) const { return Find(column) != nullptr; }
  // The innermost scope, from this one outwards, that has the column or the CTE.
  const Scope& Defining(ColumnId column) const;
  const Scope& Defining(CteId cte) const;

  // Lets all inside this scope read the CTE of `item`, which is one of them, without a search.
  void Share(const Scope& item) { shared_.emplace(item.cte_.value(), &item); }

  // One row, which changes with each Bind.
  const Vector& value(ColumnId column) const;
  const Rows& rows() const { return rows_(); }

  // Lends row `row` of `columns`, one for each of this scope's.
  void Bind(std::span<const Vector> columns, std::size_t row);
  // Says that what the scope gives has changed.
  void Touch() { version_ = ++execution_.clock; }
  std::uint64_t version() const { return version_; }

 private:
  const Scope* Find(ColumnId column) const;

  Execution& execution_;
  const Scope* parent_ = nullptr;
  std::vector<ColumnId> columns_;
  std::vector<Vector> values_;
  std::optional<CteId> cte_;
  std::function<const Rows&()> rows_;
  std::map<CteId, const Scope*> shared_;
  std::uint64_t version_ = 0;
};

// Tells whether something that was computed earlier still holds: within one run of the statement,
// until a scope that it read is touched.
class Freshness {
 public:
  explicit Freshness(const Execution& execution) : execution_(&execution) {}
  // For the rows of `plan`, built in `scope`.
  Freshness(const Plan& plan, const Scope& scope);

  void DependOn(const Scope& scope);
  void DependOn(const Freshness& other);

  bool stale() const {
    if (computed_at_ < execution_->run_started) return true;
    for (const Scope* scope : scopes_) {
      if (computed_at_ < scope->version()) return true;
    }
    return false;
  }
  void MarkFresh() { computed_at_ = execution_->clock; }

 private:
  const Execution* execution_;
  std::vector<const Scope*> scopes_;
  std::uint64_t computed_at_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCOPE_H_
