#include "planner/optimize/join_order.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/estimate.h"
#include "planner/optimize/join_methods.h"
#include "planner/optimize/statistics.h"

namespace entable::internal {
namespace {

class JoinOrderer {
 public:
  JoinOrderer(const OptimizerContext& context, const std::vector<PlanPtr>& inputs,
              const std::vector<JoinEdge>& edges)
      : context_(context), cluster_of_(inputs.size()) {
    std::iota(cluster_of_.begin(), cluster_of_.end(), 0);
    for (const PlanPtr& input : inputs) {
      clusters_.push_back({input, EstimateRows(context, *input), context.IsInvariant(*input)});
    }
    for (const JoinEdge& edge : edges) open_.push_back({&edge, SelectivityOf(edge)});
  }

  PlanPtr Order() {
    for (std::size_t joins = 1; joins < clusters_.size(); ++joins) {
      CheckInterrupt();
      const std::optional<Pair> connected = BestConnectedPair();
      JoinPair(connected ? *connected : SmallestPair());
    }
    return clusters_[0].plan;
  }

 private:
  // Inputs that are joined already, kept in the place of the first of them.
  struct Cluster {
    PlanPtr plan;
    RowEstimate estimate;
    bool invariant = true;
  };
  struct OpenEdge {
    const JoinEdge* edge = nullptr;
    double selectivity = 1;
  };
  using Pair = std::pair<std::size_t, std::size_t>;  // ascending

  // A key is taken to be unique in the smallest table that it reads, unless both of its sides are
  // seen to have few values. That matters only where there is an order to choose.
  double SelectivityOf(const JoinEdge& edge) const {
    if (!edge.is_key) return Selectivity(*edge.predicate);
    double values = std::numeric_limits<double>::max();
    for (const std::size_t input : edge.inputs) {
      values = std::min(values, clusters_[input].estimate.unfiltered);
    }
    if (clusters_.size() == 2) return 1 / values;
    std::size_t seen = 1;
    for (const ExprPtr& side : edge.predicate->args) {
      const std::optional<std::size_t> distinct = DistinctValuesOf(*side, edge.inputs);
      if (!distinct) return 1 / values;
      seen = std::max(seen, *distinct);
    }
    return 1 / std::min(values, static_cast<double>(seen));
  }

  std::optional<std::size_t> DistinctValuesOf(const Expr& key, const JoinInputs& inputs) const {
    const Expr& value = IsCall(key, "cast") ? *key.args[0] : key;
    for (const std::size_t input : inputs) {
      const FilteredScan source(clusters_[input].plan);
      if (source.scan == nullptr || value.kind != ExprKind::kColumn) continue;
      const ScanColumn* column = source.Find(value.column);
      if (column != nullptr && column->kind == ScanColumn::Kind::kField)
        return AssumeDistinct(context_, *source.scan, column->field);
    }
    return std::nullopt;
  }

  // The two clusters that `edge` reads, if it reads exactly two.
  std::optional<Pair> PairOf(const JoinEdge& edge) const {
    const std::size_t first = cluster_of_[edge.inputs[0]];
    std::size_t second = first;
    for (const std::size_t input : edge.inputs) {
      const std::size_t cluster = cluster_of_[input];
      if (cluster == first || cluster == second) continue;
      if (second != first) return std::nullopt;
      second = cluster;
    }
    if (first == second) return std::nullopt;
    return Pair(std::min(first, second), std::max(first, second));
  }

  double ProductOf(Pair pair) const {
    return clusters_[pair.first].estimate.rows * clusters_[pair.second].estimate.rows;
  }

  // Keys come first whatever the estimates, since the tables may grow while the plan lives.
  std::optional<Pair> BestConnectedPair() const {
    std::optional<Pair> best;
    std::pair<bool, double> least;
    for (const auto& [edge, selectivity] : open_) {
      const std::optional<Pair> pair = PairOf(*edge);
      if (!pair) continue;
      const std::pair<bool, double> cost(!edge->is_key, ProductOf(*pair) * selectivity);
      if (!best || cost < least) {
        best = pair;
        least = cost;
      }
    }
    return best;
  }

  Pair SmallestPair() const {
    std::vector<std::pair<double, std::size_t>> sizes;
    for (std::size_t i = 0; i < clusters_.size(); ++i) {
      if (clusters_[i].plan != nullptr) sizes.emplace_back(clusters_[i].estimate.rows, i);
    }
    std::ranges::partial_sort(sizes, sizes.begin() + 2);
    return std::minmax(sizes[0].second, sizes[1].second);
  }

  bool ShouldSwap(const Cluster& left, const Cluster& right, const Predicates& condition) const {
    // The binder joins a single row to rows that it wants held.
    if (IsSingleRow(*left.plan)) return false;
    if (left.invariant != right.invariant) return left.invariant;
    return EstimateJoinCost(context_, right.estimate, left.plan, left.estimate, condition) <
           EstimateJoinCost(context_, left.estimate, right.plan, right.estimate, condition);
  }

  void JoinPair(Pair pair) {
    std::ranges::replace(cluster_of_, pair.second, pair.first);
    const auto inside = [&](std::size_t input) { return cluster_of_[input] == pair.first; };
    Predicates condition;
    double least_selectivity = 1;
    std::erase_if(open_, [&](const OpenEdge& open) {
      if (!std::ranges::all_of(open.edge->inputs, inside)) return false;
      condition.push_back(open.edge->predicate);
      least_selectivity = std::min(least_selectivity, open.selectivity);
      return true;
    });
    const double rows = ClampRows(ProductOf(pair) * least_selectivity);

    Cluster left = std::exchange(clusters_[pair.first], {});
    Cluster right = std::exchange(clusters_[pair.second], {});
    if (ShouldSwap(left, right, condition)) std::swap(left, right);
    Join join;
    join.condition = MakeAnd(std::move(condition));
    clusters_[pair.first] = {MakePlan(std::move(join), {left.plan, right.plan}),
                             {rows, std::max(left.estimate.unfiltered, right.estimate.unfiltered)},
                             left.invariant && right.invariant};
  }

  const OptimizerContext& context_;
  std::vector<Cluster> clusters_;
  std::vector<std::size_t> cluster_of_;  // by input
  std::vector<OpenEdge> open_;
};

}  // namespace

PlanPtr OrderJoins(const OptimizerContext& context, const std::vector<PlanPtr>& inputs,
                   const std::vector<JoinEdge>& edges) {
  return JoinOrderer(context, inputs, edges).Order();
}

}  // namespace entable::internal
