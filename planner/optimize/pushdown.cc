#include "planner/optimize/pushdown.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/entity_joins.h"
#include "planner/optimize/inner_joins.h"
#include "planner/optimize/semi_joins.h"

namespace entable::internal {
namespace {

// For one filter. Each makes the plan a level deeper; the others stay subqueries.
constexpr int kMostSemiJoins = 8;

// Takes out of `predicates` those that may move below a node, in the form that `translate` gives
// them there; it gives nullptr for one that has no such form.
template <typename Translate>
Predicates TakeMovable(Predicates& predicates, bool node_keeps_rows, Translate translate) {
  Predicates moved;
  bool may_fail = node_keeps_rows;
  std::erase_if(predicates, [&](const ExprPtr& predicate) {
    ExprPtr below = IsVolatile(*predicate) ? nullptr : translate(predicate);
    if (below == nullptr || (!may_fail && CanFail(*below))) {
      may_fail = false;
      return false;
    }
    moved.push_back(std::move(below));
    return true;
  });
  return moved;
}

// `predicate` with the `computed` columns spelled out; nullptr if that would make it costly.
ExprPtr SpellOutColumns(const ExprPtr& predicate, const std::vector<Computed>& computed) {
  bool grew = false;
  bool costly = false;
  ExprPtr spelled = SubstituteColumns(predicate, [&](ColumnId id) -> ExprPtr {
    const auto found = std::ranges::find(computed, id, &Computed::id);
    if (found == computed.end()) return nullptr;
    grew = grew || !found->expr->args.empty();
    costly = costly || !IsSmall(*found->expr);
    return found->expr;
  });
  return costly || (grew && !IsSmall(*spelled)) ? nullptr : spelled;
}

// Substitution does not reach into subqueries, so they may still read a column of `plan` itself.
ExprPtr UnlessItReadsNode(const ExprPtr& predicate, const Plan& plan) {
  if (predicate == nullptr) return nullptr;
  ColumnList defined;
  AppendDefinedColumns(plan, defined);
  return Reads(*predicate, ColumnSet(std::move(defined))) ? nullptr : predicate;
}

// For a node of one input, or a With: what may move to its last input.
[[gnu::noinline]] Predicates TakeForLastInput(const Plan& plan, Predicates& predicates) {
  if (predicates.empty() || EvaluatesVolatile(plan)) return {};
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return TakeMovable(predicates, true, [&](const ExprPtr& predicate) {
      return UnlessItReadsNode(SpellOutColumns(predicate, project->columns), plan);
    });
  }
  if (const auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
    // A float key may stand for both 0 and -0, which a predicate can tell apart.
    std::vector<Computed> keys = aggregate->keys;
    std::erase_if(keys, [](const Computed& key) { return IsFloat(key.expr->type); });
    if (keys.empty()) return {};
    return TakeMovable(predicates, false, [&](const ExprPtr& predicate) {
      return UnlessItReadsNode(SpellOutColumns(predicate, keys), plan);
    });
  }
  if (std::holds_alternative<Sort>(plan.node) || std::holds_alternative<With>(plan.node)) {
    return TakeMovable(predicates, true, [](const ExprPtr& predicate) { return predicate; });
  }
  return {};
}

[[gnu::noinline]] PlanPtr PushIntoInputs(OptimizerContext& context, PlanPtr plan,
                                         Predicates& predicates) {
  Predicates moved = TakeForLastInput(*plan, predicates);
  std::size_t remaining = plan->inputs.size();
  context.RewriteInputs(*plan, [&](PlanPtr input) {
    return PushDown(context, std::move(input), --remaining == 0 ? std::move(moved) : Predicates());
  });
  return PlacePredicates(context, std::move(plan), std::move(predicates));
}

[[gnu::noinline]] PlanPtr PushIntoUnion(OptimizerContext& context, PlanPtr plan,
                                        Predicates& predicates) {
  constexpr std::size_t kMostCopiedNodes = 1 << 16;
  const auto& set = std::get<SetOperation>(plan->node);
  const std::size_t nodes = kMostCopiedNodes / plan->inputs.size() / (predicates.size() + 1);
  const Predicates moved = TakeMovable(predicates, true, [&](const ExprPtr& predicate) {
    return IsSmall(*predicate, nodes) ? predicate : nullptr;
  });
  for (std::size_t i = 0; i < plan->inputs.size(); ++i) {
    const auto rename = [&](ColumnId id) -> ExprPtr {
      const auto found = std::ranges::find(set.columns, id);
      if (found == set.columns.end()) return nullptr;
      const auto position = static_cast<std::size_t>(found - set.columns.begin());
      return MakeColumn(set.input_columns[i][position], context.statement.TypeOf(id));
    };
    Predicates renamed;
    for (const ExprPtr& predicate : moved) renamed.push_back(SubstituteColumns(predicate, rename));
    plan->inputs[i] = PushDown(context, std::move(plan->inputs[i]), std::move(renamed));
  }
  return PlacePredicates(context, std::move(plan), std::move(predicates));
}

[[gnu::noinline]] PlanPtr PushIntoScan(OptimizerContext& context, PlanPtr plan,
                                       Predicates& predicates) {
  const FilteredScan target(plan);
  Predicates kept;
  std::ranges::reverse(predicates);
  while (!predicates.empty()) {
    ExprPtr predicate = std::move(predicates.back());
    predicates.pop_back();
    if (FoldIntoPattern(context.catalog, target, *predicate)) continue;
    const std::optional<SemiJoin> join = AsSemiJoin(context, plan, *predicate);
    Predicates more;
    if (join && FoldEntityJoin(context, join->kind, plan, join->right, join->condition, more)) {
      predicates.insert(predicates.end(), more.rbegin(), more.rend());
    } else {
      kept.push_back(std::move(predicate));
    }
  }
  return PlacePredicates(context, std::move(plan), std::move(kept));
}

// Makes a right join a left one, drops the padded rows that `predicates` would reject anyway, and
// keeps kLateral only where it is needed.
[[gnu::noinline]] void SimplifyJoin(Plan& plan, const Predicates& predicates) {
  auto& join = std::get<Join>(plan.node);
  const auto rejects_padding = [&](std::size_t side) {
    if (predicates.empty() || EvaluatesVolatile(plan)) return false;
    const ColumnSet columns = ProducedColumns(*plan.inputs[side]);
    return std::ranges::any_of(predicates,
                               [&](const ExprPtr& each) { return RejectsNulls(*each, columns); });
  };
  if (join.kind == JoinKind::kFull && rejects_padding(0)) join.kind = JoinKind::kLeft;
  if (join.kind == JoinKind::kFull && rejects_padding(1)) join.kind = JoinKind::kRight;
  if (join.kind == JoinKind::kRight) {
    join.kind = JoinKind::kLeft;
    std::swap(plan.inputs[0], plan.inputs[1]);
    for (JoinKey& key : join.keys) std::swap(key.left, key.right);
  }
  if (join.kind == JoinKind::kLeft && rejects_padding(1)) join.kind = JoinKind::kInner;
  if (join.method == JoinMethod::kLateral && !IsVolatile(*plan.inputs[1]) &&
      !OuterColumns(*plan.inputs[1]).Intersects(ProducedColumns(*plan.inputs[0]))) {
    join.method = JoinMethod::kHash;
  }
}

// What of a join's `condition` may filter its right side instead. Those that read outer columns
// stay, as they would keep that side from being held once.
[[gnu::noinline]] Predicates TakeForRightSide(const Plan& plan, Predicates& condition) {
  if (condition.empty() || std::get<Join>(plan.node).kind == JoinKind::kFull) return {};
  const ColumnSet right = ProducedColumns(*plan.inputs[1]);
  return TakeMovable(condition, false, [&](const ExprPtr& predicate) {
    return ReadsOnly(*predicate, right) ? predicate : nullptr;
  });
}

[[gnu::noinline]] Predicates TakeForLeftSide(const Plan& plan, Predicates& predicates) {
  const JoinKind kind = std::get<Join>(plan.node).kind;
  if (predicates.empty() || kind == JoinKind::kFull || EvaluatesVolatile(plan)) return {};
  const ColumnSet right = ProducedColumns(*plan.inputs[1]);
  return TakeMovable(predicates, kind == JoinKind::kLeft, [&](const ExprPtr& predicate) {
    return Reads(*predicate, right) ? nullptr : predicate;
  });
}

// The equalities by which a scan that starts again for each left row could look its rows up.
[[gnu::noinline]] Predicates TakeForLateralScan(const Plan& plan, Predicates& predicates) {
  if (std::get<Join>(plan.node).method != JoinMethod::kLateral || EvaluatesVolatile(plan) ||
      FilteredScan(plan.inputs[1]).scan == nullptr) {
    return {};
  }
  const ColumnSet right = ProducedColumns(*plan.inputs[1]);
  return TakeMovable(predicates, false, [&](const ExprPtr& predicate) {
    return IsCorrelation(*predicate, right) && !HasSubquery(*predicate) ? predicate : nullptr;
  });
}

// Any join but a plain inner one.
[[gnu::noinline]] PlanPtr PushIntoJoin(OptimizerContext& context, PlanPtr plan,
                                       Predicates& predicates) {
  auto& join = std::get<Join>(plan->node);
  Predicates condition = SplitPredicate(join.condition);
  if (join.method == JoinMethod::kHash && join.keys.empty() && !EvaluatesVolatile(*plan)) {
    PlanPtr folded =
        FoldEntityJoin(context, join.kind, plan->inputs[0], plan->inputs[1], condition, predicates);
    if (folded != nullptr) return PushDown(context, std::move(folded), std::move(predicates));
  }
  Predicates for_left = TakeForLeftSide(*plan, predicates);
  Predicates for_right = TakeForRightSide(*plan, condition);
  AppendPredicates(for_right, TakeForLateralScan(*plan, condition));
  if (join.kind == JoinKind::kInner)
    AppendPredicates(for_right, TakeForLateralScan(*plan, predicates));
  join.condition = MakeAnd(std::move(condition));
  Predicates* next = &for_left;
  context.RewriteInputs(*plan, [&](PlanPtr input) {
    return PushDown(context, std::move(input), std::move(*std::exchange(next, &for_right)));
  });
  return PlacePredicates(context, std::move(plan), std::move(predicates));
}

// Takes the predicates of the Filters on top of `plan` that others may join.
[[gnu::noinline]] void AbsorbFilters(PlanPtr& plan, Predicates& predicates) {
  while (const auto* filter = std::get_if<Filter>(&plan->node)) {
    if (!predicates.empty() && IsVolatile(*filter->predicate)) return;
    Predicates own = SplitPredicate(filter->predicate);
    AppendPredicates(own, std::move(predicates));
    predicates = std::move(own);
    plan = PlanPtr(plan->inputs[0]);
  }
}

// nullptr if `predicate` has to stay one.
[[gnu::noinline]] PlanPtr JoinSubquery(OptimizerContext& context, const PlanPtr& left,
                                       const Expr& predicate) {
  if (PlanPtr driven = DriveFromSubquery(context, left, predicate)) return driven;
  std::optional<SemiJoin> semi = AsSemiJoin(context, left, predicate);
  if (!semi) return nullptr;
  PlanPtr plan = MakePlan(Join{semi->kind}, {left, std::move(semi->right)});
  Predicates for_right = TakeForRightSide(*plan, semi->condition);
  plan->inputs[1] = PushDown(context, std::move(plan->inputs[1]), std::move(for_right));
  std::get<Join>(plan->node).condition = MakeAnd(std::move(semi->condition));
  return plan;
}

// A lateral join to a SELECT without FROM only computes, and perhaps filters, each left row. Gives
// that plan, or nullptr.
[[gnu::noinline]] PlanPtr InlineLateral(const Plan& plan) {
  const auto& join = std::get<Join>(plan.node);
  if (join.method != JoinMethod::kLateral || IsVolatile(*plan.inputs[1])) return nullptr;
  const Predicates condition = SplitPredicate(join.condition);
  bool filters = !condition.empty();
  PlanPtr right = plan.inputs[1];
  PlanPtr* bottom = &right;
  for (; bottom->get() != &BelowRowByRow(**bottom); bottom = (*bottom)->inputs.data())
    filters = filters || std::holds_alternative<Filter>((*bottom)->node);
  const bool keeps_rows = join.kind == JoinKind::kLeft && !filters;
  if (!IsSingleRow(**bottom) || (join.kind != JoinKind::kInner && !keeps_rows)) return nullptr;
  *bottom = plan.inputs[0];
  return MakeFilter(std::move(right), MakeAnd(condition));
}

}  // namespace

PlanPtr PushDown(OptimizerContext& context, PlanPtr plan, Predicates predicates) {
  CheckInterrupt();
  AbsorbFilters(plan, predicates);
  if (std::holds_alternative<Filter>(plan->node)) {
    plan = PushDown(context, std::move(plan));
    return PlacePredicates(context, std::move(plan), std::move(predicates));
  }
  if (std::holds_alternative<Scan>(plan->node)) {
    return PushIntoScan(context, std::move(plan), predicates);
  }
  if (std::holds_alternative<Join>(plan->node)) {
    SimplifyJoin(*plan, predicates);
    if (PlanPtr inlined = InlineLateral(*plan))
      return PushDown(context, std::move(inlined), std::move(predicates));
    return IsPlainInnerJoin(*plan) ? PlanInnerJoins(context, plan, predicates)
                                   : PushIntoJoin(context, std::move(plan), predicates);
  }
  const auto* set = std::get_if<SetOperation>(&plan->node);
  if (set != nullptr && set->kind == SetKind::kUnionAll) {
    return PushIntoUnion(context, std::move(plan), predicates);
  }
  return PushIntoInputs(context, std::move(plan), predicates);
}

PlanPtr PlacePredicates(OptimizerContext& context, PlanPtr plan, Predicates predicates) {
  const auto has_subquery = [](const ExprPtr& predicate) { return HasSubquery(*predicate); };
  if (context.subquery_uses.empty() || std::ranges::none_of(predicates, has_subquery)) {
    return AddFilter(std::move(plan), std::move(predicates));
  }
  Predicates cheap = TakeMovable(predicates, false, [&](const ExprPtr& predicate) {
    return has_subquery(predicate) ? nullptr : predicate;
  });
  plan = AddFilter(std::move(plan), std::move(cheap));
  Predicates kept;
  int room = kMostSemiJoins;
  for (ExprPtr& predicate : predicates) {
    PlanPtr joined = room > 0 ? JoinSubquery(context, plan, *predicate) : nullptr;
    if (joined != nullptr) {
      plan = std::move(joined);
      --room;
    } else {
      kept.push_back(std::move(predicate));
    }
  }
  return AddFilter(std::move(plan), std::move(kept));
}

}  // namespace entable::internal
