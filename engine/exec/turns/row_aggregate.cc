// Aggregates on single rows. Counts and sums are added up as the rows come. The arguments of the
// others are held, and given to their accumulators at the end.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "common/failure.h"
#include "engine/exec/batches.h"
#include "engine/exec/turns/row_compiler.h"
#include "engine/functions/function.h"

namespace entable::internal {
namespace {

class CallState {
 public:
  CallState(RowCompiler& compiler, const AggregateCall& call)
      : call_(call),
        function_(static_cast<const AggregateFunction&>(*call.function)),
        target_(compiler.RegisterOf(call.id)),
        filter_(compiler.Compile(call.filter)),
        args_(compiler.CompileAll(call.args)),
        picks_first_(function_.name == "$first"),
        results_(function_.result) {
    std::vector<Type> types;
    for (const ExprPtr& arg : call.args) types.push_back(arg->type);
    if (!types.empty()) type_ = types[0];
    held_ = Rows(types);
    accumulator_ = function_.create(types);
  }

  void Clear() {
    totals_.clear();
    firsts_.clear();
    groups_.clear();
    if (held_.size != 0) held_.Clear();
  }

  void AddGroup(RowContext& context) {
    if (function_.totals != Totals::kNone) totals_.push_back({});
    if (picks_first_) firsts_.push_back(Keep(type_, args_[0](), context.arena));
  }

  [[gnu::always_inline]] void Add(std::uint32_t group) {
    if (picks_first_ || (filter_ && !filter_().is_true())) return;
    if (function_.totals == Totals::kNone) return Hold(group);
    const Scalar value = args_.empty() ? Scalar::Of(0) : args_[0]();
    if (value.is_null) return;
    Total& total = totals_[group];
    ++total.count;
    if (IsFloat(type_)) {
      total.of_floats += AsDouble(type_, value);
    } else {
      total.of_integers += value.as<std::int64_t>();
    }
  }

  bool only_counts_rows() const {
    return function_.totals == Totals::kCount && args_.empty() && !filter_;
  }
  void AddRows(std::size_t rows) { totals_[0].count += static_cast<std::int64_t>(rows); }

  void Finish(std::size_t groups) {
    if (function_.totals != Totals::kNone || picks_first_) return;
    Compute(groups, [&] {
      ColumnPicker slicer(held_.columns.size());
      for (std::size_t morsel = 0; morsel < MorselsFor(held_.size); ++morsel) {
        const std::size_t first = morsel * kBatchRows;
        accumulator_->Update(slicer.Slice(held_, first, RowsInMorsel(morsel, held_.size)),
                             &groups_[first]);
      }
    });
  }

  void Load(std::size_t group) {
    if (picks_first_) {
      *target_ = firsts_[group];
    } else if (function_.totals == Totals::kNone) {
      *target_ = Scalar::At(results_.view(), group);
    } else {
      *target_ = ValueOf(totals_[group]);
    }
  }

 private:
  [[gnu::noinline]] void Hold(std::uint32_t group) {
    for (std::size_t i = 0; i < args_.size(); ++i) {
      const Scalar value = args_[i]();
      held_.columns[i].AppendOne(value.view(held_.columns[i].type()));
    }
    ++held_.size;
    groups_.push_back(group);
  }

  Scalar ValueOf(const Total& total) {
    if (function_.totals == Totals::kCount) return Scalar::Of(total.count);
    if (total.count == 0) return {};
    if (IsFloat(type_) && function_.result == Type::float64)
      return Scalar::Of(is_sum_ ? total.of_floats
                                : total.of_floats / static_cast<double>(total.count));
    Compute(1, [&] { accumulator_->AddTotal(total); });
    return Scalar::At(results_.view(), 0);
  }

  template <typename Update>
  void Compute(std::size_t groups, const Update& update) {
    try {
      accumulator_->Resize(0);
      accumulator_->Resize(groups);
      update();
      results_.Clear();
      accumulator_->Finish(results_);
    } catch (Failure& failure) {
      if (failure.span.empty()) failure.span = call_.span;
      throw;
    }
  }

  const AggregateCall& call_;
  const AggregateFunction& function_;
  Scalar* target_;
  Operand filter_;
  std::vector<Operand> args_;
  bool picks_first_;
  bool is_sum_ = function_.name == "sum";
  Type type_ = Type::null;
  Array<Total> totals_;
  Array<Scalar> firsts_;
  Rows held_;
  Array<std::uint32_t> groups_;
  std::unique_ptr<Accumulator> accumulator_;
  ColumnBuffer results_;
};

class AggregateSource final : public RowSource, private RowSink {
 public:
  AggregateSource(RowCompiler& compiler, const Plan& plan, RowSink& next)
      : context_(compiler.context()), next_(next) {
    const auto& node = std::get<Aggregate>(plan.node);
    compiler.CompileOver(*plan.inputs[0], [&] {
      for (const auto& [id, expr] : node.keys)
        keys_.push_back({compiler.RegisterOf(id), compiler.Compile(*expr), expr->type});
      for (const AggregateCall& call : node.calls) {
        if (compiler.IsRead(call.id)) calls_.emplace_back(compiler, call);
      }
    });
    input_ = compiler.Compile(*plan.inputs[0], *this);
  }

  bool Run() override {
    groups_ = 0;
    cells_.clear();
    if (!by_hash_.empty()) by_hash_ = {};
    for (CallState& call : calls_) call.Clear();
    if (keys_.empty()) AddGroup();
    input_->Run();
    for (CallState& call : calls_) call.Finish(groups_);
    for (std::uint32_t group = 0; group < groups_; ++group) {
      for (std::size_t i = 0; i < keys_.size(); ++i)
        *keys_[i].cell = cells_[group * keys_.size() + i];
      for (CallState& call : calls_) call.Load(group);
      context_.NextRow();
      if (!next_.Push()) return false;
    }
    return true;
  }

 private:
  struct Key {
    Scalar* cell;
    Operand value;
    Type type;
  };
  // Up to so many groups are found without hashing.
  static constexpr std::uint32_t kFewGroups = 8;

  bool Push() override {
    const std::uint32_t group = keys_.empty() ? 0 : FindGroup();
    for (CallState& call : calls_) call.Add(group);
    return true;
  }

  bool PushMany(std::size_t rows) override {
    if (!keys_.empty() || !std::ranges::all_of(calls_, &CallState::only_counts_rows))
      return RowSink::PushMany(rows);
    for (CallState& call : calls_) call.AddRows(rows);
    return true;
  }

  std::uint32_t AddGroup() {
    for (const Key& key : keys_) cells_.push_back(Keep(key.type, *key.cell, context_.arena));
    for (CallState& call : calls_) call.AddGroup(context_);
    return groups_++;
  }

  bool IsOf(std::uint32_t group) const {
    const Scalar* held = &cells_[group * keys_.size()];
    return std::ranges::all_of(keys_, [&](const Key& key) {
      const Scalar other = *held++;
      return other.is_null == key.cell->is_null &&
             (other.is_null || AreEqual(key.type, other, *key.cell));
    });
  }

  [[gnu::noinline]] std::uint32_t FindGroup() {
    for (const Key& key : keys_) *key.cell = key.value();
    for (std::uint32_t group = 0; group < std::min(groups_, kFewGroups); ++group) {
      if (IsOf(group)) return group;
    }
    if (groups_ < kFewGroups) return AddGroup();
    std::uint64_t hash = 0;
    for (const Key& key : keys_)
      hash = MixBits(hash + (key.cell->is_null ? 1 : HashOf(key.type, *key.cell)));
    for (auto [each, end] = by_hash_.equal_range(hash); each != end; ++each) {
      if (IsOf(each->second)) return each->second;
    }
    return by_hash_.emplace(hash, AddGroup())->second;
  }

  RowContext& context_;
  RowSink& next_;
  std::vector<Key> keys_;
  std::vector<CallState> calls_;
  RowSource* input_ = nullptr;
  std::uint32_t groups_ = 0;
  Array<Scalar> cells_;  // the keys of each group
  std::unordered_multimap<std::uint64_t, std::uint32_t> by_hash_;
};

}  // namespace

RowSource* CompileAggregate(RowCompiler& compiler, const Plan& plan, RowSink& sink) {
  return compiler.New<AggregateSource>(compiler, plan, sink);
}

}  // namespace entable::internal
