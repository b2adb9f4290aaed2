#include "planner/optimize/join_order.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/estimate.h"
#include "planner/optimize/join_methods.h"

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
      JoinPair(BestPair());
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

  // Each value of the side that has fewer is taken to be among those of the other. A side of which
  // nothing is known is taken to have one for each row of the smallest table that the key reads.
  // That matters only where there is an order to choose.
  double SelectivityOf(const JoinEdge& edge) const {
    if (!edge.is_key) return Selectivity(*edge.predicate);
    double guess = 0;
    for (const std::size_t input : edge.inputs)
      guess = std::max(guess, 1 / clusters_[input].estimate.unfiltered);
    if (clusters_.size() == 2) return guess;
    double share = 1;
    for (const ExprPtr& side : edge.predicate->args) {
      std::optional<KeyShare> known;
      for (const std::size_t input : edge.inputs) {
        if (!known) known = EstimateKeyShare(context_, FilteredScan(clusters_[input].plan), *side);
      }
      if (known) share = std::min(share, known->share);
      if (!known || known->is_bound) share = std::min(share, guess);
    }
    return share;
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

  // Keys come first whatever the estimates, since the tables may grow while the plan lives. Next
  // is a product that lets a key be used, such as that of b and c for `a.x = b.x + c.dx`.
  Pair BestPair() const {
    std::optional<Pair> best;
    std::pair<int, double> least;
    const auto consider = [&](std::optional<Pair> pair, int rank, double selectivity) {
      if (!pair) return;
      const std::pair cost(rank, ProductOf(*pair) * selectivity);
      if (best && cost >= least) return;
      best = pair;
      least = cost;
    };
    for (const auto& [edge, selectivity] : open_) {
      const std::optional<Pair> pair = PairOf(*edge);
      consider(pair, edge->is_key ? 0 : 1, selectivity);
      if (pair || !edge->is_key) continue;
      for (const JoinInputs& side : edge->sides) consider(SmallestPairOf(side), 1, 1);
    }
    if (best) return *best;
    JoinInputs all(clusters_.size());
    std::iota(all.begin(), all.end(), 0);
    return *SmallestPairOf(all);
  }

  // Of the clusters that hold `inputs`.
  std::optional<Pair> SmallestPairOf(const JoinInputs& inputs) const {
    std::vector<std::pair<double, std::size_t>> sizes;
    for (const std::size_t input : inputs)
      sizes.emplace_back(clusters_[cluster_of_[input]].estimate.rows, cluster_of_[input]);
    const auto smallest = std::ranges::min(sizes);
    std::erase(sizes, smallest);
    if (sizes.empty()) return std::nullopt;
    const std::size_t next = std::ranges::min(sizes).second;
    return Pair(std::min(smallest.second, next), std::max(smallest.second, next));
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
