#include "planner/optimize/by_row.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <variant>

#include "planner/make.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/searches.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

struct HasRowForm {
  bool operator()(const Scan& scan) const { return !scan.past && scan.pattern.changes.empty(); }
  bool operator()(const Join& join) const {
    return !KeepsRight(join.kind) && join.keys.empty() &&
           (join.method == JoinMethod::kLateral || !IsVolatile(*plan.inputs[1]));
  }
  bool operator()(const Aggregate& aggregate) const {
    return std::ranges::none_of(aggregate.calls, &AggregateCall::distinct);
  }
  bool operator()(const SetOperation& operation) const {
    return operation.kind == SetKind::kUnionAll;
  }
  template <typename Node>
  bool operator()(const Node& /*node*/) const {
    return std::same_as<Node, Values> || std::same_as<Node, Range> || std::same_as<Node, Filter> ||
           std::same_as<Node, Project> || std::same_as<Node, Sort> || std::same_as<Node, Limit>;
  }

  const Plan& plan;
};

bool IsPlain(const Write& write) {
  const bool attaches = write.kind == Write::Kind::kInsert && write.id != nullptr;
  return write.kind != Write::Kind::kClone && !attaches && !write.on_conflict && !write.top_down &&
         !write.returned && !write.sole_component;
}

// Moves the conjuncts that may go below `boundary`, a node's own columns, out of `predicates`.
// One that can fail or is volatile goes only if all before it do and `keeps_rows` is set.
Predicates TakeMovable(Predicates& predicates, const ColumnSet& boundary, bool keeps_rows) {
  Predicates moved;
  Predicates kept;
  for (ExprPtr& each : predicates) {
    const bool moves =
        !Reads(*each, boundary) && (IsHarmless(*each) || (keeps_rows && kept.empty()));
    (moves ? moved : kept).push_back(std::move(each));
  }
  predicates = std::move(kept);
  return moved;
}

// That of the scan which gives `plan` its rows through Filters and Projects alone, or nullptr.
Search* SearchBelow(const Plan& plan) {
  const auto* scan = std::get_if<Scan>(&BelowRowByRow(plan).node);
  return scan != nullptr ? scan->search.get() : nullptr;
}

void StopAtOnce(const Plan& plan) {
  const Plan* below = &plan;
  while (std::holds_alternative<Project>(below->node)) below = below->inputs[0].get();
  const auto* scan = std::get_if<Scan>(&below->node);
  if (scan != nullptr && scan->pattern.links.empty()) scan->search->stops_at_once = true;
}

bool SortsAtRandom(const Plan& plan) {
  const Sort& sort = std::get<Sort>(plan.node);
  const auto* project = std::get_if<Project>(&plan.inputs[0]->node);
  if (sort.keys.size() != 1 || !sort.keys_are_hidden || project == nullptr) return false;
  const auto key = std::ranges::find(project->columns, sort.keys[0].column, &Computed::id);
  return key != project->columns.end() && key->expr->args.empty() &&
         (IsCall(*key->expr, "random") || IsCall(*key->expr, "random_uniform"));
}

class RowPlanner {
 public:
  RowPlanner(const Catalog& catalog, const FunctionSignatures& functions)
      : catalog_(catalog), functions_(functions) {}

  // Its subqueries come last, while what they read can still be seen.
  PlanPtr Rewrite(PlanPtr plan) {
    std::vector<ExprPtr> holders;
    ListExprs(*plan, holders);
    plan = PushDown(std::move(plan), {});
    for (const ExprPtr& holder : holders) RewriteSubqueries(*holder);
    return plan;
  }

  void RewriteSubqueries(const Expr& expr) {
    ForEachSubquery(expr, [&](const Expr& each) {
      Plan& root = *each.subquery;
      if (!rewritten_.insert(&root).second) return;
      const PlanPtr plan = Rewrite(std::make_shared<Plan>(std::move(root)));
      root = std::move(*plan);
      if (each.kind == ExprKind::kExists) StopAtOnce(root);
    });
  }

 private:
  static void ListExprs(const Plan& plan, std::vector<ExprPtr>& exprs) {
    ForEachExpr(plan, [&](const ExprPtr& expr) { exprs.push_back(expr); });
    for (const PlanPtr& input : plan.inputs) ListExprs(*input, exprs);
  }

  PlanPtr PushDown(PlanPtr plan, Predicates above) {
    if (const auto* filter = std::get_if<Filter>(&plan->node)) {
      Predicates all = Conjuncts(filter->predicate);
      AppendPredicates(all, std::move(above));
      return PushDown(plan->inputs[0], std::move(all));
    }
    if (auto* scan = std::get_if<Scan>(&plan->node)) {
      scan->search = ChooseSearch(catalog_, functions_, *plan, above);
    } else if (std::holds_alternative<Join>(plan->node)) {
      PushIntoJoin(*plan, above);
    } else if (std::holds_alternative<Project>(plan->node)) {
      ColumnList own;
      AppendDefinedColumns(*plan, own);
      plan->inputs[0] = PushDown(plan->inputs[0], TakeMovable(above, ColumnSet(own), true));
    } else {
      for (PlanPtr& input : plan->inputs) input = PushDown(input, {});
      if (std::holds_alternative<Limit>(plan->node)) UseLimit(*plan);
    }
    return MakeFilter(std::move(plan), MakeAnd(std::move(above)));
  }

  [[gnu::noinline]] void PushIntoJoin(Plan& plan, Predicates& above) {
    auto& join = std::get<Join>(plan.node);
    Predicates right = Conjuncts(std::exchange(join.condition, nullptr));
    const bool is_inner = join.kind == JoinKind::kInner;
    if (is_inner) AppendPredicates(right, std::exchange(above, {}));
    Predicates left =
        TakeMovable(is_inner ? right : above, ProducedColumns(*plan.inputs[1]), false);
    join.method = JoinMethod::kLateral;
    plan.inputs[0] = PushDown(plan.inputs[0], std::move(left));
    plan.inputs[1] = PushDown(plan.inputs[1], std::move(right));
  }

  [[gnu::noinline]] static void UseLimit(Plan& limit) {
    if (std::get<Limit>(limit.node).limit == nullptr) return;
    StopAtOnce(*limit.inputs[0]);
    Plan* sort = SortBelow(limit);
    Search* search = sort != nullptr ? SearchBelow(*sort->inputs[0]) : nullptr;
    if (search == nullptr || search->entity != nullptr) return;
    if (SortsAtRandom(*sort)) {
      search->order = Search::Order::kRandom;
      const PlanPtr unsorted = sort->inputs[0];
      *sort = std::move(*unsorted);
    } else if (const std::optional<DistanceOrder> order = FindDistanceOrder(*sort);
               order && !std::get<Sort>(sort->node).keys[0].nulls_first) {
      SearchNearest(BelowRowByRow(*sort->inputs[0]), ProducedColumns(*sort), order->points);
    }
  }

  const Catalog& catalog_;
  const FunctionSignatures& functions_;
  std::unordered_set<const Plan*> rewritten_;
};

bool HasRowForms(const StatementPlan& statement) {
  bool has_forms = !statement.carries_objects && statement.shared_ctes.empty() &&
                   statement.writes.size() + (statement.query != nullptr ? 1 : 0) == 1;
  const auto test = [&](const Plan& root) {
    ForEachNode(root,
                [&](const Plan& plan) { has_forms &= std::visit(HasRowForm{plan}, plan.node); });
  };
  if (statement.query != nullptr) test(*statement.query);
  for (const Write& write : statement.writes) {
    has_forms &= IsPlain(write);
    test(*write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) {
      ForEachSubquery(*expr, [&](const Expr& each) { test(*each.subquery); });
    });
  }
  return has_forms;
}

}  // namespace

bool PlanByRow(StatementPlan& statement, const Catalog& catalog,
               const FunctionSignatures& functions) {
  if (!HasRowForms(statement)) return false;
  BreakDistanceTies(statement);
  RowPlanner planner(catalog, functions);
  if (statement.query != nullptr) statement.query = planner.Rewrite(statement.query);
  for (Write& write : statement.writes) {
    write.source = planner.Rewrite(write.source);
    ForEachExpr(write, [&](const ExprPtr& expr) { planner.RewriteSubqueries(*expr); });
  }
  return true;
}

}  // namespace entable::internal
