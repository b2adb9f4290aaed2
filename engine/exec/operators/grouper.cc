#include "engine/exec/operators/grouper.h"

#include <span>
#include <utility>

#include "common/failure.h"
#include "common/strings.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

std::vector<Type> TypesOfGroupKeys(const Aggregate& node) {
  std::vector<Type> types;
  for (const Computed& key : node.keys) types.push_back(key.expr->type);
  return types;
}

const AggregateFunction& FunctionOfCall(const AggregateCall& call) {
  return static_cast<const AggregateFunction&>(*call.function);
}

}  // namespace

Groups::Groups(const Aggregate& node) : node_(node), table_(TypesOfGroupKeys(node)) {
  for (const AggregateCall& call : node.calls)
    accumulators_.push_back(FunctionOfCall(call).create(TypesOfExprs(call.args)));
  Clear();
}

template <typename Step>
void Groups::BlamingCall(std::size_t call, Step step) const {
  try {
    step();
  } catch (Failure& failure) {
    if (failure.span.empty()) failure.span = node_.calls[call].span;
    const std::optional<std::size_t> group = std::exchange(failure.row, std::nullopt);
    if (group && !node_.keys.empty() && node_.keys[0].expr->type == Type::entity) {
      failure.message +=
          Concat(", at entity ", to_string(table_.keys().columns[0].view().ValueAt(*group)));
    }
    throw;
  }
}

void Groups::Clear() {
  table_.Clear();
  for (const auto& accumulator : accumulators_) accumulator->Resize(0);
  Extend();
}

void Groups::Extend() {
  for (const auto& accumulator : accumulators_) accumulator->Resize(size());
}

const std::uint32_t* Groups::Number(const Batch& keys, GroupTable::Lookup& lookup) {
  if (node_.keys.empty()) return nullptr;
  const std::size_t before = table_.size();
  const std::uint32_t* groups = table_.FindOrAdd(keys, lookup).data();
  if (table_.size() != before) Extend();
  return groups;
}

void Groups::Update(std::size_t call, const Batch& args, const std::uint32_t* groups) {
  BlamingCall(call, [&] { accumulators_[call]->Update(args, groups); });
}

void Groups::Merge(const Groups& later, GroupTable::Lookup& lookup) {
  static constexpr std::uint32_t kOnlyGroup = 0;
  if (later.size() == 0) return;
  ViewColumns(later.table_.keys(), views_);
  const std::uint32_t* groups = Number({later.size(), views_}, lookup);
  const std::span targets(groups == nullptr ? &kOnlyGroup : groups, later.size());
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    BlamingCall(i, [&] { accumulators_[i]->Merge(*later.accumulators_[i], targets); });
  }
}

void Groups::Finish(Rows& out) {
  out.Clear();
  out.size = size();
  const std::size_t keys = node_.keys.size();
  for (std::size_t i = 0; i < keys; ++i)
    out.columns[i].Append(table_.keys().columns[i].view(), size());
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    BlamingCall(i, [&] { accumulators_[i]->Finish(out.columns[keys + i]); });
  }
}

std::size_t Groups::bytes() const {
  std::size_t total = sizeof *this + table_.bytes();
  for (const auto& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

CallFeeder::CallFeeder(const AggregateCall& call, std::size_t number, Evaluator& evaluator)
    : number_(number),
      takes_totals_(FunctionOfCall(call).totals == Totals::kCountAndSum && !call.distinct),
      columns_(call.args.size() + 1),
      filtered_(columns_.size()),
      first_seen_(columns_.size()) {
  if (call.filter != nullptr) filter_ = evaluator.AddPredicate(*call.filter);
  for (const ExprPtr& arg : call.args) args_.push_back(evaluator.Add(*arg));
  if (call.distinct) {
    std::vector<Type> types = TypesOfExprs(call.args);
    types.push_back(Type::int32);
    seen_.emplace(types);
  }
}

void CallFeeder::Start() {
  if (seen_) seen_->Clear();
}

void CallFeeder::Feed(Evaluator& evaluator, std::size_t size, const Bool* wanted,
                      const std::uint32_t* groups, Groups& out) {
  const Bool* kept = filter_ ? evaluator.Test(*filter_, wanted) : wanted;
  for (std::size_t i = 0; i < args_.size(); ++i) columns_[i] = evaluator.Evaluate(args_[i], kept);
  // The group numbers travel as a last column. The cells of NullVector are zeros.
  columns_.back() = {groups != nullptr ? groups : NullVector(Type::int32).data, nullptr,
                     Type::int32, groups == nullptr};
  Batch rows{size, columns_};
  if (kept != nullptr && takes_totals_ && groups == nullptr) {
    columns_[0].nulls = NullOutside(kept, columns_[0].nulls, size);
    columns_[0].constant = false;
  } else if (kept != nullptr) {
    rows = filtered_.Keep(rows, kept);
  }
  if (seen_ && rows.size > 0) rows = KeepFirstSeen(rows);
  if (rows.size == 0) return;
  out.Update(number_, {rows.size, rows.columns.first(args_.size())},
             groups == nullptr ? nullptr : rows.columns.back().cells<std::uint32_t>());
}

const Bool* CallFeeder::NullOutside(const Bool* kept, const Bool* nulls, std::size_t size) {
  mask_.resize(size);
  AndNotMasks(BoolVector(true).cells<Bool>(), kept, mask_.data(), size);
  if (nulls != nullptr) OrMasks(mask_.data(), nulls, mask_.data(), size);
  return mask_.data();
}

Batch CallFeeder::KeepFirstSeen(const Batch& rows) {
  const std::size_t known = seen_->size();
  const std::span<const std::uint32_t> numbers = seen_->FindOrAdd(rows, lookup_);
  return first_seen_.Keep(rows, MarkFirstAppearances(numbers, known, seen_->size(), mask_));
}

GrouperInput GrouperInputOf(const Plan& aggregate) {
  const auto& node = std::get<Aggregate>(aggregate.node);
  const Plan& input = *aggregate.inputs[0];
  if (const auto* filter = std::get_if<Filter>(&input.node)) {
    const Plan& rows = *input.inputs[0];
    const Expr* predicate = filter->predicate.get();
    if (TotalsLoop::Suits(node, predicate, rows.output)) return {rows, predicate, true};
  }
  return {input, nullptr, TotalsLoop::Suits(node, nullptr, input.output)};
}

Grouper::Grouper(const Aggregate& node, const GrouperInput& input, const Scope& scope)
    : node_(node),
      input_(input),
      scope_(scope),
      evaluator_(scope, input.rows.output),
      keys_(node.keys.size()) {
  for (const Computed& key : node.keys) evaluator_.Add(*key.expr);
  if (input.predicate != nullptr) evaluator_.AddPredicate(*input.predicate);
  feeders_.reserve(node.calls.size());
  for (const AggregateCall& call : node.calls)
    feeders_.emplace_back(call, feeders_.size(), evaluator_);
}

void Grouper::Start() {
  for (CallFeeder& feeder : feeders_) feeder.Start();
}

void Grouper::AddMorsel(Operator& input, std::size_t morsel, std::size_t worker, Groups& out) {
  input.Produce(morsel, worker, [&](const Batch& batch) {
    if (!AddTotals(batch, out)) AddRows(batch, out);
    return true;
  });
}

bool Grouper::AddTotals(const Batch& batch, Groups& out) {
  const Execution& execution = scope_.execution();
  if (!input_.suits_loop || execution.routines == nullptr ||
      !warmth_.IsWarm(batch.size, Warmth::kFewestOfBatch, execution)) {
    return false;
  }
  if (loop_ == nullptr)
    loop_ = std::make_unique<TotalsLoop>(node_, input_.predicate, input_.rows.output, scope_);
  const std::optional<std::size_t> matched = loop_->Run(batch);
  if (!matched) return false;
  matched_ += *matched;
  for (std::size_t i = 0; i < feeders_.size(); ++i) out.AddTotal(i, loop_->TotalOf(i));
  return true;
}

void Grouper::AddRows(const Batch& batch, Groups& out) {
  evaluator_.Load(batch);
  const Bool* wanted = nullptr;
  if (input_.predicate != nullptr) {
    wanted = evaluator_.Test(keys_.size());
    const std::size_t matched = CountTrue(wanted, batch.size);
    if (matched == 0) return;
    matched_ += matched;
  }
  for (std::size_t i = 0; i < keys_.size(); ++i) keys_[i] = evaluator_.Evaluate(i);
  const std::uint32_t* groups = out.Number({batch.size, keys_}, lookup);
  for (CallFeeder& feeder : feeders_) feeder.Feed(evaluator_, batch.size, wanted, groups, out);
}

}  // namespace entable::internal
