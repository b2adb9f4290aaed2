#include "planner/optimize/spatial_joins.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "planner/make.h"
#include "planner/optimize/distance_order.h"
#include "planner/optimize/join_methods.h"
#include "planner/optimize/proximity.h"
#include "planner/optimize/reach.h"
#include "planner/optimize/torus.h"

namespace entable::internal {
namespace {

bool IsRepeatable(const Expr& expr) { return IsHarmless(expr) && !HasSubquery(expr); }

// `above` are predicates that each row of the join has yet to pass.
[[gnu::noinline]] void TrySpatialJoin(const OptimizerContext& context, Plan& plan,
                                      const Predicates& above) {
  auto& join = std::get<Join>(plan.node);
  if (join.method != JoinMethod::kHash || (join.condition == nullptr && above.empty())) {
    return;
  }
  Predicates bounds = Conjuncts(join.condition);
  AppendPredicates(bounds, above);
  const ColumnSet right = ProducedColumns(*plan.inputs[1]);
  std::optional<Proximity> proximity = FindProximity(context.functions, bounds, right);
  if (!proximity || (proximity->is_on_torus() && KeepsRight(join.kind))) return;
  Predicates condition;
  for (const JoinKey& key : join.keys) {
    ExprPtr equality = MakeOperator(
        context.functions, key.nulls_match ? "is not distinct from" : "=", {key.left, key.right});
    if (equality == nullptr || !IsRepeatable(*equality) || !ReadsOnly(*key.right, right)) return;
    condition.push_back(std::move(equality));
  }
  for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
    std::optional<Proximity> tight;
    if (!proximity->tight) tight = AsTightBound(context.functions, conjunct, right);
    if (tight && tight->is_on_torus()) tight.reset();
    condition.insert(tight ? condition.begin() : condition.end(), conjunct);
    if (tight) proximity = std::move(tight);
  }
  join.method = JoinMethod::kSpatial;
  join.condition = MakeAnd(std::move(condition));
  join.proximity = std::move(proximity);
  UnrollTorus(context, plan);
}

[[gnu::noinline]] Predicates WithoutReadersOf(const Plan& side, Predicates predicates) {
  const ColumnSet columns = ProducedColumns(side);
  std::erase_if(predicates, [&](const ExprPtr& each) { return Reads(*each, columns); });
  return predicates;
}

void OfferBounds(const OptimizerContext& context, Plan& plan, const Predicates& bounds) {
  const auto* join = std::get_if<Join>(&plan.node);
  if (join == nullptr || bounds.empty() || KeepsRight(join->kind)) return;
  OfferBounds(context, *plan.inputs[0], WithoutReadersOf(*plan.inputs[1], bounds));
  if (join->kind != JoinKind::kInner) return;
  OfferBounds(context, *plan.inputs[1], WithoutReadersOf(*plan.inputs[0], bounds));
  TrySpatialJoin(context, plan, bounds);
}

// Lets the search end at a bound on its own distance. False for a bound that a grid serves better.
bool TakeBound(const OptimizerContext& context, const Predicates& predicates,
               const ColumnSet& right, Proximity& points) {
  const std::optional<Proximity> bound = FindProximity(context.functions, predicates, right);
  const bool is_on_one_axis = bound && bound->shape == Proximity::Shape::kBox &&
                              bound->right.axes[1]->kind == ExprKind::kConstant;
  if (!bound || is_on_one_axis) return true;
  const auto is_same_size = [](const ExprPtr& a, const ExprPtr& b) {
    return a == nullptr || b == nullptr ? a == b : SameExpr(*a, *b);
  };
  if (bound->shape != Proximity::Shape::kBall ||
      !std::ranges::equal(bound->left.axes, points.left.axes, ExprEqual()) ||
      !std::ranges::equal(bound->right.axes, points.right.axes, ExprEqual()) ||
      !std::ranges::equal(bound->sizes, points.sizes, is_same_size) ||
      (bound->right.reach != nullptr && Reads(*bound->right.reach, right))) {
    return false;
  }
  points.left.reach =
      ReachBuilder(context.functions, right).Sum(bound->left.reach, bound->right.reach);
  return true;
}

// The sides of a `<>` between the rows. One of entities seldom rules out more than a row.
std::optional<JoinKey> FindUnequal(const Predicates& predicates, const ColumnSet& right) {
  std::optional<JoinKey> best;
  for (const ExprPtr& each : predicates) {
    if (!IsCall(*each, "<>") || !IsRepeatable(*each)) continue;
    JoinKey sides{each->args[0], each->args[1]};
    if (Reads(*sides.left, right)) std::swap(sides.left, sides.right);
    const bool is_between = !Reads(*sides.left, right) && ReadsOnly(*sides.right, right);
    if (is_between && (!best || best->right->type == Type::entity)) best = std::move(sides);
  }
  return best;
}

}  // namespace

void UseSpatialJoin(const OptimizerContext& context, Plan& plan) {
  TrySpatialJoin(context, plan, {});
}

void UseSpatialJoinsBelow(const OptimizerContext& context, Plan& filter) {
  if (!std::holds_alternative<Join>(filter.inputs[0]->node)) return;
  OfferBounds(context, *filter.inputs[0], Conjuncts(std::get<Filter>(filter.node).predicate));
}

void SortForLeastDistance(const OptimizerContext& context, Plan& plan) {
  auto& aggregate = std::get<Aggregate>(plan.node);
  if (!aggregate.keys.empty() || aggregate.calls.size() != 1) return;
  AggregateCall& call = aggregate.calls[0];
  if (call.function->name != "min" || call.filter != nullptr) return;
  const ExprPtr distance = call.args[0];
  PlanPtr& input = plan.inputs[0];
  if (!AsDistance(distance, ProducedColumns(*input))) return;
  const ColumnId id = context.statement.AddColumn("distance", distance->type);
  call.args[0] = MakeColumn(id, distance->type);
  input = MakePlan(Sort{{{id}}}, {MakeProject(input, {{id, distance}})});
  input = MakePlan(Limit{MakeConstant(std::int64_t{1}, Type::int64)}, {input});
}

void UseNearestJoin(const OptimizerContext& context, Plan& plan) {
  auto& sort = std::get<Sort>(plan.node);
  std::optional<DistanceOrder> order = FindDistanceOrder(plan);
  if (!order || sort.keys[0].nulls_first) return;
  PlanPtr input = order->project->inputs[0];
  Predicates predicates;
  if (const auto* filter = std::get_if<Filter>(&input->node)) {
    predicates = Conjuncts(filter->predicate);
    input = PlanPtr(input->inputs[0]);
  }
  const ColumnSet right = ProducedColumns(*input);
  Proximity& points = order->points;
  if (!context.IsInvariant(*input) || IsVolatile(*order->project) ||
      !TakeBound(context, predicates, right, points)) {
    return;
  }
  points.limit = sort.limit;
  points.offset = sort.offset;
  const std::optional<ColumnId> entity = AddEntityKey(context.statement, sort, *order);
  if (entity && sort.keys[1].column == *entity && !sort.keys[1].descending &&
      sort.keys.size() == 2) {
    points.tie_breaker = MakeColumn(*entity, Type::entity);
  }

  Predicates local;
  Predicates equalities;
  std::erase_if(predicates, [&](const ExprPtr& each) {
    if (!IsRepeatable(*each)) return false;
    const bool is_local = ReadsOnly(*each, right);
    (is_local ? local : equalities).push_back(each);
    return is_local;
  });
  points.unequal = FindUnequal(predicates, right);
  if (points.unequal && IsIdOfEachRow(*points.unequal->right, *input)) points.unequal.reset();
  Join join{JoinKind::kInner, JoinMethod::kNearest, TakeJoinKeys(equalities, right),
            MakeAnd(std::move(predicates)), std::move(points)};
  order->project->inputs[0] =
      MakePlan(std::move(join), {MakeSingleRow(), AddFilter(std::move(input), std::move(local))});
  UnrollTorus(context, *order->project->inputs[0]);
}

}  // namespace entable::internal
