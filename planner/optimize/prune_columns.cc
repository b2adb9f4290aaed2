#include <cstddef>
#include <cstdint>
#include <limits>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/optimize/optimizer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Visits readers before what they read, and numbers the visits. A node gives the columns that were
// first read before its own visit began.
class ColumnPruner {
 public:
  explicit ColumnPruner(const StatementPlan& statement)
      : first_read_(statement.columns.size(), kNever) {}

  void Read(ColumnId id) {
    Time& first = first_read_[ToIndex(id)];
    if (first == kNever) first = now_;
  }

  void Read(const std::vector<ColumnId>& ids) {
    for (const ColumnId id : ids) Read(id);
  }

  void Read(const Expr& expr) {
    if (expr.kind == ExprKind::kColumn) Read(expr.column);
    for (const ExprPtr& arg : expr.args) Read(*arg);
    if (expr.subquery == nullptr || !seen_subqueries_.insert(expr.subquery.get()).second) return;
    if (expr.kind != ExprKind::kExists) Read(expr.column);
    Prune(*expr.subquery);
  }

  void Prune(Plan& plan) {
    const Time began = ++now_;
    DropUnread(plan);
    ReadNamedColumns(plan);
    ForEachExpr(plan, [this](const ExprPtr& expr) { Read(*expr); });
    // Last first, as the right side of a lateral join reads the left.
    for (std::size_t i = plan.inputs.size(); i-- > 0;) Prune(*plan.inputs[i]);
    SetOutput(plan, began);
  }

 private:
  using Time = std::uint32_t;
  static constexpr Time kNever = std::numeric_limits<Time>::max();

  bool IsRead(ColumnId id) const { return first_read_[ToIndex(id)] != kNever; }

  [[gnu::noinline]] void DropUnread(Plan& plan) const {
    const auto unread = [this](const auto& column) { return !IsRead(column.id); };
    const auto adds_nothing = [&](auto& added) {
      std::erase_if(added, unread);
      return added.empty();
    };
    while (true) {
      auto* project = std::get_if<Project>(&plan.node);
      auto* window = std::get_if<Window>(&plan.node);
      if (project == nullptr && window == nullptr) break;
      if (!(project != nullptr ? adds_nothing(project->columns) : adds_nothing(window->calls)))
        return;
      const PlanPtr input = std::move(plan.inputs[0]);
      plan = std::move(*input);
    }
    if (auto* scan = std::get_if<Scan>(&plan.node)) {
      std::erase_if(scan->columns, unread);
    } else if (auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
      std::erase_if(aggregate->calls, unread);
    } else if (auto* set = std::get_if<SetOperation>(&plan.node)) {
      if (set->kind == SetKind::kUnionAll) DropUnread(*set);
    }
  }

  void DropUnread(SetOperation& set) const {
    for (std::vector<ColumnId>& columns : set.input_columns) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (IsRead(set.columns[i])) columns[kept++] = columns[i];
      }
      columns.resize(kept);
    }
    std::erase_if(set.columns, [this](ColumnId id) { return !IsRead(id); });
  }

  // Those that a node reads by id and not through an expression.
  void ReadNamedColumns(const Plan& plan) {
    if (const auto* sort = std::get_if<Sort>(&plan.node)) {
      for (const SortKey& key : sort->keys) Read(key.column);
    } else if (const auto* window = std::get_if<Window>(&plan.node)) {
      Read(ColumnsRead(*window));
    } else if (const auto* set = std::get_if<SetOperation>(&plan.node)) {
      for (const std::vector<ColumnId>& columns : set->input_columns) Read(columns);
    } else if (const auto* recursion = std::get_if<Recursion>(&plan.node)) {
      for (const std::vector<ColumnId>& columns : recursion->input_columns) Read(columns);
    } else if (const auto* with = std::get_if<With>(&plan.node)) {
      Read(with->columns);
    }
  }

  [[gnu::noinline]] void SetOutput(Plan& plan, Time began) const {
    ColumnList columns;
    for (const PlanPtr& input : plan.inputs) {
      columns.insert(columns.end(), input->output.begin(), input->output.end());
    }
    AppendDefinedColumns(plan, columns);
    const auto unwanted = [&](ColumnId id) { return first_read_[ToIndex(id)] >= began; };
    plan.output.assign(columns.begin(), std::remove_if(columns.begin(), columns.end(), unwanted));
  }

  absl::InlinedVector<Time, 32> first_read_;  // by ColumnId
  Time now_ = 0;
  std::unordered_set<const Plan*> seen_subqueries_;
};

}  // namespace

void PruneColumns(StatementPlan& statement) {
  ColumnPruner pruner(statement);
  if (statement.query != nullptr) {
    for (const ResultColumn& column : statement.result) pruner.Read(column.id);
    pruner.Prune(*statement.query);
  }
  for (const Write& write : statement.writes) {
    ForEachExpr(write, [&](const ExprPtr& expr) { pruner.Read(*expr); });
    if (write.returned) pruner.Read(write.returned->source_columns);
    pruner.Prune(*write.source);
  }
  for (const SharedCte& cte : statement.shared_ctes) {
    pruner.Read(cte.columns);
    pruner.Prune(*cte.definition);
  }
}

}  // namespace entable::internal
