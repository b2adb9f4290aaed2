#include "planner/optimize/inner_joins.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "common/interrupt.h"
#include "planner/make.h"
#include "planner/optimize/entity_joins.h"
#include "planner/optimize/join_order.h"
#include "planner/optimize/pushdown.h"

namespace entable::internal {
namespace {

class InnerJoinGroup {
 public:
  // Collects the inputs of the join `root`, and the predicates among them.
  void Gather(const Plan& root) {
    for (const PlanPtr& input : root.inputs) GatherInput(input);
    AppendPredicates(predicates_, SplitPredicate(std::get<Join>(root.node).condition));
  }

  void Add(Predicates predicates) { AppendPredicates(predicates_, std::move(predicates)); }

  [[gnu::noinline]] void FoldEntityJoins() {
    FindOwners();
    Predicates guest_filters;
    for (const ExprPtr& predicate : predicates_) {
      if (!IsEquality(*predicate) || predicate->args[0]->type != Type::entity) continue;
      const JoinInputs read = InputsOf(*predicate);
      if (read.size() != 2) continue;
      if (Fold(*predicate, read[0], read[1], guest_filters)) continue;
      Fold(*predicate, read[1], read[0], guest_filters);
    }
    predicates_.insert(predicates_.begin(), guest_filters.begin(), guest_filters.end());
    if (std::erase(inputs_, nullptr) != 0) FindOwners();
  }

  PlanPtr Finish(OptimizerContext& context) {
    if (inputs_.size() == 1) return PushDown(context, inputs_[0], std::move(predicates_));
    Distribute();
    for (JoinEdge& edge : edges_) {
      const std::vector<ExprPtr>& sides = edge.predicate->args;
      if (edge.is_key) edge.sides = {InputsOf(*sides[0]), InputsOf(*sides[1])};
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs_[i] = PushDown(context, std::move(inputs_[i]), std::move(filters_[i]));
    }
    return PlacePredicates(context, OrderJoins(context, inputs_, edges_), std::move(above_));
  }

 private:
  void GatherInput(const PlanPtr& plan) {
    const auto* filter = std::get_if<Filter>(&plan->node);
    if (filter != nullptr && IsHarmless(*filter->predicate)) {
      GatherInput(plan->inputs[0]);
      Add(SplitPredicate(filter->predicate));
      return;
    }
    if (IsPlainInnerJoin(*plan)) {
      const ExprPtr& condition = std::get<Join>(plan->node).condition;
      if (condition == nullptr || IsHarmless(*condition)) return Gather(*plan);
    }
    inputs_.push_back(plan);
  }

  void FindOwners() {
    owners_.clear();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      for (const ColumnId id : ProducedColumns(*inputs_[i])) owners_[id] = i;
    }
  }

  // Sorted.
  JoinInputs InputsOf(const Expr& expr) const {
    JoinInputs inputs;
    for (const ColumnId id : ColumnsRead(expr)) {
      if (const auto found = owners_.find(id); found != owners_.end()) {
        inputs.push_back(found->second);
      }
    }
    std::ranges::sort(inputs);
    inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
    return inputs;
  }

  bool Fold(const Expr& predicate, std::size_t host, std::size_t guest, Predicates& filters) {
    const FilteredScan scan(inputs_[guest]);
    const EntityEquality equality(predicate, inputs_[host], scan);
    if (equality.host == nullptr || !MergeScans(*equality.host, *scan.scan)) return false;
    AppendPredicates(filters, SplitPredicate(scan.predicate));
    for (const ScanColumn& column : scan.scan->columns) owners_[column.id] = host;
    inputs_[guest] = nullptr;
    return true;
  }

  // Whether a hash join of the inputs that it reads could have `predicate` as a key.
  bool EquatesInputs(const Expr& predicate) const {
    if (!IsEquality(predicate)) return false;
    const JoinInputs first = InputsOf(*predicate.args[0]);
    const JoinInputs second = InputsOf(*predicate.args[1]);
    return !first.empty() && !second.empty() &&
           std::ranges::find_first_of(first, second) == first.end();
  }

  // Notes that keys connect `inputs`; false if they did already.
  bool Connect(const JoinInputs& inputs) {
    bool connected = false;
    for (const std::size_t input : inputs) {
      const std::size_t from = islands_[input];
      const std::size_t to = islands_[inputs[0]];
      if (from == to) continue;
      std::ranges::replace(islands_, from, to);
      connected = true;
    }
    return connected;
  }

  [[gnu::noinline]] void Distribute() {
    filters_.resize(inputs_.size());
    islands_.resize(inputs_.size());
    std::iota(islands_.begin(), islands_.end(), 0);
    for (const ExprPtr& predicate : predicates_) {
      if (EquatesInputs(*predicate) && IsHarmless(*predicate)) Connect(InputsOf(*predicate));
    }
    for (ExprPtr& predicate : predicates_) {
      CheckInterrupt();
      JoinInputs inputs = InputsOf(*predicate);
      const bool is_key = EquatesInputs(*predicate);
      if (IsHarmless(*predicate)) {
        PlaceHarmless({std::move(predicate), std::move(inputs), is_key});
      } else if (is_key && !IsVolatile(*predicate) && Connect(inputs)) {
        // Without this key the join is quadratic. What guards it must now come before the join.
        LowerGuards(inputs);
        edges_.push_back({std::move(predicate), std::move(inputs), true});
      } else {
        above_.push_back(std::move(predicate));
      }
    }
  }

  void PlaceHarmless(JoinEdge edge) {
    if (edge.inputs.size() > 1) {
      for (const std::size_t input : edge.inputs) AddImpliedFilter(*edge.predicate, input);
      edges_.push_back(std::move(edge));
    } else if (ColumnsRead(*edge.predicate).empty()) {
      filters_[0].push_back(std::move(edge.predicate));
    } else if (edge.inputs.empty()) {
      above_.push_back(std::move(edge.predicate));
    } else {
      PlaceOnOneInput(std::move(edge));
    }
  }

  // (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) needs a.x = 1 OR a.x = 3.
  void AddImpliedFilter(const Expr& predicate, std::size_t input) {
    constexpr std::size_t kMostCopiedNodes = 256;
    if (predicate.kind != ExprKind::kOr || !IsSmall(predicate, kMostCopiedNodes)) return;
    const ColumnSet own = ProducedColumns(*inputs_[input]);
    std::vector<ExprPtr> arms;
    for (const ExprPtr& arm : predicate.args) {
      Predicates needed = Conjuncts(arm);
      std::erase_if(needed, [&](const ExprPtr& each) {
        return !Reads(*each, own) || !ReadsOnly(*each, own);
      });
      if (needed.empty()) return;
      arms.push_back(MakeAnd(std::move(needed)));
    }
    filters_[input].push_back(MakeOr(std::move(arms)));
  }

  // A filter on outer columns would make the input run again at each restart, unless it is an
  // equality, which becomes a lookup.
  void PlaceOnOneInput(JoinEdge edge) {
    const auto is_inner = [this](ColumnId id) { return owners_.contains(id); };
    const std::size_t input = edge.inputs[0];
    if (std::ranges::all_of(ColumnsRead(*edge.predicate), is_inner) ||
        IsCorrelation(*edge.predicate, ProducedColumns(*inputs_[input]))) {
      filters_[input].push_back(std::move(edge.predicate));
    } else {
      edges_.push_back(std::move(edge));
    }
  }

  // Moves the predicates so far that read only some of `inputs` down to those.
  void LowerGuards(const JoinInputs& inputs) {
    std::erase_if(above_, [&](const ExprPtr& predicate) {
      JoinInputs read = InputsOf(*predicate);
      if (read.empty() || !std::ranges::includes(inputs, read) || IsVolatile(*predicate))
        return false;
      if (read.size() == 1) {
        filters_[read[0]].push_back(predicate);
      } else {
        edges_.push_back({predicate, std::move(read)});
      }
      return true;
    });
  }

  std::vector<PlanPtr> inputs_;
  Predicates predicates_;
  std::unordered_map<ColumnId, std::size_t> owners_;

  std::vector<std::size_t> islands_;  // by input; equal for those that keys connect
  std::vector<Predicates> filters_;   // by input
  std::vector<JoinEdge> edges_;
  Predicates above_;
};

}  // namespace

bool IsPlainInnerJoin(const Plan& plan) {
  const auto* join = std::get_if<Join>(&plan.node);
  return join != nullptr && join->kind == JoinKind::kInner && join->method == JoinMethod::kHash &&
         join->keys.empty();
}

PlanPtr PlanInnerJoins(OptimizerContext& context, const PlanPtr& plan, Predicates& predicates) {
  const auto group = std::make_unique<InnerJoinGroup>();  // keeps this recursive frame small
  group->Gather(*plan);
  if (!EvaluatesVolatile(*plan)) group->Add(std::exchange(predicates, {}));
  group->FoldEntityJoins();
  return PlacePredicates(context, group->Finish(context), std::move(predicates));
}

}  // namespace entable::internal
