// GROUP BY, DISTINCT and aggregates. Each morsel of the input is aggregated on its own, by any
// thread or in an earlier run, and the morsels are merged in order unless they can share no group.
// Where nothing rounds or is kept, threads take whole slices of morsels instead.
#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "common/interrupt.h"
#include "engine/exec/operators/grouper.h"
#include "engine/exec/operators/held_rows.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/slices.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// A page with more groups than this is quicker to aggregate again than to keep.
constexpr std::size_t kMostKeptGroups = kBatchRows / 8;
constexpr std::size_t kManyGroups = kBatchRows / 2;
constexpr std::size_t kCheapMorsel = 16 * kBatchRows;  // as Work::cost

std::vector<ColumnId> GroupedColumns(const Aggregate& node) {
  std::vector<ColumnId> columns;
  for (const Computed& key : node.keys) columns.push_back(key.id);
  for (const AggregateCall& call : node.calls) columns.push_back(call.id);
  return columns;
}

struct GroupedSlice {
  std::unique_ptr<Groups> groups;
  Slice left{};
  // It must wait, since the morsels that an earlier slice has left may fail too.
  std::exception_ptr failure;
};

class AggregateOperator final : public HeldRowsOperator {
 public:
  AggregateOperator(const Plan& plan, const Aggregate& node, const Scope& scope)
      : HeldRowsOperator(plan, GroupedColumns(node), scope),
        plan_(plan),
        node_(node),
        scope_(scope),
        source_(GrouperInputOf(plan)),
        input_(BuildOperator(source_.rows, scope)),
        independent_(HasIndependentExprs(plan)),
        row_local_(HasRowLocalExprs(plan, scope) &&
                   (source_.predicate == nullptr || IsRowLocal(*source_.predicate, scope))),
        has_distinct_(std::ranges::any_of(node.calls, &AggregateCall::distinct)),
        rounds_(std::ranges::any_of(node.calls, Rounds)),
        groupers_(execution_),
        total_(node),
        rows_(execution_.TypesOf(GroupedColumns(node))) {}

 private:
  // Whether the result could depend on where the input is cut into morsels.
  static bool Rounds(const AggregateCall& call) {
    return call.function->result == Type::float64 && IsFloat(call.args[0]->type);
  }

  const Rows& Hold() override {
    total_.Clear();
    const bool keeps_pages = row_local_ && !has_distinct_;
    Work work = keeps_pages ? input_->OpenUncached() : input_->Open();
    work.independent = work.independent && independent_;
    work.cost *= node_.keys.empty() ? 1 : 3;
    if (source_.predicate != nullptr) work.cost *= 1 + CostOfRow(*source_.predicate);
    slots_ = keeps_pages ? PartialsOf(plan_, *input_, work, execution_) : std::span<PartialSlot>();
    const bool may_cut = work.morsels > 1 && !has_distinct_;
    const Slices slices = may_cut ? Slices(execution_, work) : Slices(work.morsels);
    if (may_cut && (rounds_ || !slots_.empty())) {
      AddMorsels(GroupByMorsels(work, slices.count() > 1), work.morsels, 0, total_);
    } else if (slices.count() > 1) {
      GroupSlices(slices, work.cost / work.morsels);
    } else {
      GrouperOf(0).Start();
      AddMorsels(0, work.morsels, 0, total_);
    }
    if (source_.predicate != nullptr && execution_.profile != nullptr) ProfileFilter();
    total_.Finish(rows_);
    execution_.held_bytes += total_.bytes();
    return rows_;
  }

  void ProfileFilter() {
    NodeProfile& filter = *execution_.ProfileOf(*plan_.inputs[0]);
    ++filter.starts;
    filter.rows = GrouperOf(0).matched();
    filter.time = execution_.ProfileOf(source_.rows)->time;
  }

  // Returns how many morsels it has done. If the first has many groups, merging costs as much as
  // grouping, so it leaves the others of a cheap input. Where that could change how a sum rounds,
  // the choice follows from the data alone.
  std::size_t GroupByMorsels(Work work, bool threaded) {
    std::size_t first = 0;
    if (!node_.keys.empty() && (rounds_ || !threaded) && work.cost <= kCheapMorsel * work.morsels) {
      GroupMorsel(0, 0, 0);
      MergeMorsel(0, 0, 0);
      if (total_.size() > kManyGroups) return 1;
      first = 1;
    }
    // Handing the total from one core to another can take longer than a cheap morsel does.
    constexpr std::size_t kCostOfRun = 100'000;
    constexpr std::size_t kMostInRun = 32;
    const std::size_t run =
        threaded ? std::clamp<std::size_t>(kCostOfRun * work.morsels / (work.cost + 1), 1,
                                           execution_.eager ? 2 : kMostInRun)
                 : 1;
    const auto for_each_in_run = [&](auto step) {
      return [&, step](std::size_t number, std::size_t worker) {
        const std::size_t begin = first + number * run;
        for (std::size_t morsel = begin; morsel < std::min(begin + run, work.morsels); ++morsel)
          (this->*step)(morsel, morsel - begin, worker);
      };
    };
    ForEachMorsel(execution_, {(work.morsels - first + run - 1) / run, work.cost, work.independent},
                  for_each_in_run(&AggregateOperator::GroupMorsel),
                  for_each_in_run(&AggregateOperator::MergeMorsel));
    return work.morsels;
  }

  Grouper& GrouperOf(std::size_t worker) { return groupers_.Get(worker, node_, source_, scope_); }

  void AddMorsel(std::size_t morsel, std::size_t worker, Groups& out) {
    GrouperOf(worker).AddMorsel(*input_, morsel, worker, out);
  }

  void AddMorsels(std::size_t begin, std::size_t end, std::size_t worker, Groups& out) {
    for (std::size_t morsel = begin; morsel < end; ++morsel) {
      CheckInterrupt();
      AddMorsel(morsel, worker, out);
    }
  }

  Groups& Emptied(std::unique_ptr<Groups>& groups) const {
    if (groups == nullptr) groups = std::make_unique<Groups>(node_);
    groups->Clear();
    return *groups;
  }

  // A group for nearly every row costs as much to merge as to find. A slice whose first morsel is
  // like that leaves its other morsels to be added straight to the total, when its turn comes.
  void GroupSlices(const Slices& slices, std::size_t cost_of_morsel) {
    const std::size_t most_groups = std::max(kManyGroups, cost_of_morsel / 16);
    of_slices_.resize(slices.count());
    slices.ForEach([&](const Slice& slice, std::size_t worker) {
      GroupedSlice& grouped = of_slices_[slice.number];
      try {
        Groups& groups = Emptied(grouped.groups);
        AddMorsels(slice.begin, slice.begin + 1, worker, groups);
        const std::size_t end = groups.size() <= most_groups ? slice.end : slice.begin + 1;
        AddMorsels(slice.begin + 1, end, worker, groups);
        grouped.left = {slice.number, end, slice.end};
      } catch (...) {
        grouped.failure = std::current_exception();
      }
    });
    for (const GroupedSlice& grouped : of_slices_) {
      if (grouped.failure) std::rethrow_exception(grouped.failure);
      total_.Merge(*grouped.groups, GrouperOf(0).lookup);
      AddMorsels(grouped.left.begin, grouped.left.end, 0, total_);
      execution_.held_bytes += grouped.groups->bytes();
    }
  }

  bool IsKept(std::size_t morsel) const {
    return !slots_.empty() && slots_[morsel].partial != nullptr;
  }

  // `place` is that of the morsel in its worker's run of morsels.
  void GroupMorsel(std::size_t morsel, std::size_t place, std::size_t worker) {
    if (IsKept(morsel)) return;
    std::vector<std::unique_ptr<Groups>>& of_morsels = GrouperOf(worker).of_morsels;
    if (of_morsels.size() <= place) of_morsels.resize(place + 1);
    Groups& groups = Emptied(of_morsels[place]);
    AddMorsel(morsel, worker, groups);
    if (!slots_.empty() && groups.size() <= kMostKeptGroups) {
      slots_[morsel].bytes = groups.bytes();
      slots_[morsel].partial = std::move(of_morsels[place]);
    }
  }

  void MergeMorsel(std::size_t morsel, std::size_t place, std::size_t worker) {
    Grouper& grouper = GrouperOf(worker);
    total_.Merge(IsKept(morsel) ? static_cast<const Groups&>(*slots_[morsel].partial)
                                : *grouper.of_morsels[place],
                 grouper.lookup);
  }

  const Plan& plan_;
  const Aggregate& node_;
  const Scope& scope_;
  GrouperInput source_;
  OperatorPtr input_;
  bool independent_;
  bool row_local_;
  bool has_distinct_;
  bool rounds_;
  PerWorker<Grouper> groupers_;
  std::span<PartialSlot> slots_;
  std::vector<GroupedSlice> of_slices_;
  Groups total_;
  Rows rows_;
};

// For an input that has all the rows of each group in one morsel. Nothing is merged or held.
class MorselwiseAggregateOperator final : public Operator {
 public:
  MorselwiseAggregateOperator(const Plan& plan, const Aggregate& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        input_(BuildOperator(*plan.inputs[0], scope)),
        independent_(HasIndependentExprs(plan)),
        locals_(scope.execution()) {}

  Work Open() override {
    const Work work = input_->Open();
    return {work.morsels, 3 * work.cost, work.independent && independent_};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    auto& [grouper, groups, rows, picker] = locals_.Get(worker, plan_, node_, scope_);
    grouper.Start();
    groups.Clear();
    grouper.AddMorsel(*input_, morsel, worker, groups);
    groups.Finish(rows);
    for (std::size_t slice = 0; slice < MorselsFor(rows.size); ++slice) {
      if (!consumer(picker.Slice(rows, slice * kBatchRows, RowsInMorsel(slice, rows.size)))) {
        return false;
      }
    }
    return true;
  }

 private:
  struct Local {
    Local(const Plan& plan, const Aggregate& node, const Scope& scope)
        : grouper(node, {*plan.inputs[0]}, scope),
          groups(node),
          rows(scope.execution().TypesOf(GroupedColumns(node))),
          picker(PositionsIn(GroupedColumns(node), plan.output)) {}

    Grouper grouper;
    Groups groups;
    Rows rows;
    ColumnPicker picker;
  };

  const Plan& plan_;
  const Aggregate& node_;
  const Scope& scope_;
  OperatorPtr input_;
  bool independent_;
  PerWorker<Local> locals_;
};

// Whether `key` is the entity of the left rows of a join, as in UPDATE ... FROM.
bool NamesLeftRowOf(const Plan& input, const Expr& key) {
  const Plan& joined = BelowRowByRow(input);
  const auto* join = std::get_if<Join>(&joined.node);
  return join != nullptr && !KeepsRight(join->kind) && IsIdOfEachRow(key, *joined.inputs[0]);
}

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Aggregate& node, const Scope& scope) {
  if (node.keys.size() == 1 && NamesLeftRowOf(*plan.inputs[0], *node.keys[0].expr)) {
    return std::make_unique<MorselwiseAggregateOperator>(plan, node, scope);
  }
  return std::make_unique<AggregateOperator>(plan, node, scope);
}

}  // namespace entable::internal
