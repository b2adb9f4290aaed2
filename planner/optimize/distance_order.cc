#include "planner/optimize/distance_order.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "common/strings.h"
#include "planner/optimize/proximity.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// The id of each row of a scan of entities, which then gives it.
std::optional<ColumnId> EntityOfScan(StatementPlan& statement, Scan& scan) {
  if (scan.past ? scan.past->table : scan.table) return std::nullopt;
  const ScanColumn::Kind kind = scan.past ? ScanColumn::Kind::kPastId : ScanColumn::Kind::kId;
  auto id = std::ranges::find(scan.columns, kind, &ScanColumn::kind);
  if (id == scan.columns.end()) {
    id = scan.columns.insert(id, {statement.AddColumn("entity", Type::entity), kind});
  }
  return id->id;
}

// The entity of the rows that give `column` to `plan`.
std::optional<ColumnId> EntityBeside(StatementPlan& statement, Plan& plan, ColumnId column) {
  if (auto* scan = std::get_if<Scan>(&plan.node)) {
    const bool gives = std::ranges::count(scan->columns, column, &ScanColumn::id) != 0;
    return gives ? EntityOfScan(statement, *scan) : std::nullopt;
  }
  if (const auto* held = std::get_if<CteScan>(&plan.node)) {
    const auto id = std::ranges::find_if(held->columns, [&](ColumnId each) {
      return statement.TypeOf(each) == Type::entity &&
             SameName(statement.columns[ToIndex(each)].name, "entity");
    });
    const bool gives = id != held->columns.end() && std::ranges::count(held->columns, column) != 0;
    return gives ? std::optional(*id) : std::nullopt;
  }
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    const auto found = std::ranges::find(project->columns, column, &Computed::id);
    const ColumnSet read =
        found != project->columns.end() ? ColumnsRead(*found->expr) : ColumnSet();
    if (!read.empty()) column = *read.begin();
  } else if (!std::holds_alternative<Filter>(plan.node) &&
             !std::holds_alternative<Join>(plan.node)) {
    return std::nullopt;
  }
  for (const PlanPtr& input : plan.inputs) {
    if (const auto id = EntityBeside(statement, *input, column)) return id;
  }
  return std::nullopt;
}

class TieBreaker {
 public:
  explicit TieBreaker(StatementPlan& statement) : statement_(statement) {}

  void Visit(const Plan& plan) {
    if (std::holds_alternative<Limit>(plan.node)) BreakTiesBelow(plan);
    ForEachExpr(plan, [this](const ExprPtr& expr) { Visit(*expr); });
    for (const PlanPtr& input : plan.inputs) Visit(*input);
  }

  void Visit(const Expr& expr) {
    ForEachSubquery(expr, [this](const Expr& each) {
      if (seen_subqueries_.insert(each.subquery.get()).second) Visit(*each.subquery);
    });
  }

 private:
  [[gnu::noinline]] void BreakTiesBelow(const Plan& limit) {
    Plan* sort = SortBelow(limit);
    if (sort == nullptr) return;
    if (const std::optional<DistanceOrder> order = FindDistanceOrder(*sort)) {
      AddEntityKey(statement_, std::get<Sort>(sort->node), *order);
    }
  }

  StatementPlan& statement_;
  std::unordered_set<const Plan*> seen_subqueries_;
};

}  // namespace

Plan* SortBelow(const Plan& plan) {
  Plan* below = plan.inputs[0].get();
  while (std::holds_alternative<Project>(below->node)) below = below->inputs[0].get();
  return std::holds_alternative<Sort>(below->node) ? below : nullptr;
}

std::optional<DistanceOrder> FindDistanceOrder(const Plan& plan) {
  const SortKey& key = std::get<Sort>(plan.node).keys[0];
  if (key.descending) return std::nullopt;
  for (Plan* below = plan.inputs[0].get(); std::holds_alternative<Project>(below->node);
       below = below->inputs[0].get()) {
    const std::vector<Computed>& columns = std::get<Project>(below->node).columns;
    const auto found = std::ranges::find(columns, key.column, &Computed::id);
    if (found == columns.end()) continue;
    std::optional<Proximity> points = AsDistance(found->expr, ProducedColumns(*below->inputs[0]));
    if (!points) break;
    return DistanceOrder{below, std::move(*points)};
  }
  return std::nullopt;
}

std::optional<ColumnId> AddEntityKey(StatementPlan& statement, Sort& sort,
                                     const DistanceOrder& order) {
  for (const ExprPtr& axis : order.points.right.axes) {
    const ColumnSet read = ColumnsRead(*axis);
    if (read.empty()) continue;
    const std::optional<ColumnId> id = EntityBeside(statement, *order.project, *read.begin());
    if (id && std::ranges::count(sort.keys, *id, &SortKey::column) == 0) sort.keys.push_back({*id});
    return id;
  }
  return std::nullopt;
}

void BreakDistanceTies(StatementPlan& statement) {
  TieBreaker breaker(statement);
  if (statement.query != nullptr) breaker.Visit(*statement.query);
  for (const Write& write : statement.writes) {
    ForEachExpr(write, [&](const ExprPtr& expr) { breaker.Visit(*expr); });
    breaker.Visit(*write.source);
  }
  for (const SharedCte& cte : statement.shared_ctes) breaker.Visit(*cte.definition);
}

}  // namespace entable::internal
