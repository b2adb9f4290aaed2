#include "engine/exec/operators/totals_loop.h"

#include <algorithm>
#include <bit>
#include <new>

#include "absl/numeric/int128.h"
#include "common/failure.h"
#include "engine/exec/expr/fusion.h"

namespace entable::internal {
namespace {

constexpr std::size_t kSumsOfCall = 3;
constexpr std::uint64_t kSignBias = std::uint64_t{1} << 63;

std::vector<const Expr*> ExprsOfTotals(const Aggregate& node, const Expr* predicate) {
  std::vector<const Expr*> exprs;
  if (predicate != nullptr) exprs.push_back(predicate);
  for (const AggregateCall& call : node.calls) {
    if (call.filter != nullptr) exprs.push_back(call.filter.get());
    for (const ExprPtr& arg : call.args) exprs.push_back(arg.get());
  }
  return exprs;
}

Totals TotalsOfCall(const AggregateCall& call) {
  return call.distinct ? Totals::kNone
                       : static_cast<const AggregateFunction*>(call.function)->totals;
}

}  // namespace

bool TotalsLoop::Suits(const Aggregate& node, const Expr* predicate,
                       std::span<const ColumnId> input) {
  if (!node.keys.empty() || std::ranges::count(node.calls, Totals::kNone, TotalsOfCall) > 0)
    return false;
  const std::vector<const Expr*> exprs = ExprsOfTotals(node, predicate);
  bool suits = !exprs.empty();
  for (const Expr* expr : exprs) {
    if (!CanFuse(*expr, input)) return false;
    if (predicate == nullptr || expr == predicate) continue;
    // A column that is computed before the loop would be computed for the other rows too.
    ForEachLoopInput(*expr, input, [&](const Expr& read, bool is_uniform) {
      suits = suits && (is_uniform || read.kind == ExprKind::kColumn);
    });
  }
  return suits;
}

TotalsLoop::TotalsLoop(const Aggregate& node, const Expr* predicate,
                       std::span<const ColumnId> input, const Scope& scope)
    : node_(node),
      predicate_(predicate),
      compiler_(scope, input),
      loop_(compiler_, ExprsOfTotals(node, predicate), "totals"),
      skips_(loop_.AddPort(Type::boolean, true)),
      first_sum_(loop_.AddPort(Type::int64)) {
  for (std::size_t i = 0; i < kSumsOfCall * node.calls.size(); ++i) loop_.AddPort(Type::int64);
  loop_.GuessColumns();
}

std::optional<std::size_t> TotalsLoop::Run(const Batch& batch) {
  // The evaluator may not need that value, or that memory.
  try {
    const Frame frame{batch, ++serial_};
    loop_.FeedUniforms(frame);
    loop_.FeedColumns(frame, nullptr);
    if (!loop_.Prepare(batch.size, [&](program::Lowering& lowering) { WriteProgram(lowering); }))
      return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
  loop_.FeedFlag(skips_, loop_.IsWorthSkipping(matched_, rows_));
  for (const Sum& sum : sums_) loop_.ClearSum(sum.port);
  if (loop_.Run(batch.size).rows < batch.size) return std::nullopt;
  rows_ = batch.size;
  matched_ = matches_ ? static_cast<std::size_t>(IntegerAt(*matches_)) : rows_;
  return matched_;
}

Total TotalsLoop::TotalOf(std::size_t call) const {
  const auto& [count, sum, upper_halves] = calls_[call];
  Total total{.count = count ? IntegerAt(*count) : static_cast<std::int64_t>(rows_)};
  if (!sum) return total;
  if (sums_[*sum].lane == program::Lane::kF64) {
    total.of_floats = loop_.SumOf<double>(sums_[*sum].port);
    return total;
  }
  total.of_integers = IntegerAt(*sum);
  if (upper_halves) {
    total.of_integers +=
        (absl::int128{IntegerAt(*upper_halves)} << 32) - absl::int128{kSignBias} * total.count;
  }
  return total;
}

std::int64_t TotalsLoop::IntegerAt(std::size_t sum) const {
  return sums_[sum].lane == program::Lane::kI32 ? loop_.SumOf<std::int32_t>(sums_[sum].port)
                                                : loop_.SumOf<std::int64_t>(sums_[sum].port);
}

void TotalsLoop::WriteProgram(program::Lowering& lowering) {
  program::Builder& builder = lowering.builder();
  sums_.clear();
  calls_.clear();
  program::Term matched = builder.Mask(true);
  if (predicate_ != nullptr) {
    matched = lowering.LowerPredicate(*predicate_, matched);
    lowering.Guard();
    const auto reads_more = [](const AggregateCall& call) { return !call.args.empty(); };
    if (std::ranges::any_of(node_.calls, reads_more)) loop_.SkipUnless(matched, skips_);
  }
  matches_ = Count(matched);
  for (const AggregateCall& call : node_.calls)
    calls_.push_back(LowerCall(lowering, call, matched));
  lowering.Guard();
  for (const Sum& sum : sums_)
    FusedLoop::Sum(sum.port, {&builder, sum.value}, {&builder, sum.rows});
}

TotalsLoop::CallSums TotalsLoop::LowerCall(program::Lowering& lowering, const AggregateCall& call,
                                           program::Term matched) {
  using program::Lane;
  if (call.filter != nullptr) matched = lowering.LowerPredicate(*call.filter, matched);
  if (call.args.empty()) return {Count(matched)};
  const program::Datum value = lowering.Lower(*call.args[0], matched);
  const program::Term present = And(matched, Not(value.is_null));
  CallSums sums{Count(present)};
  if (TotalsOfCall(call) == Totals::kCount) return sums;

  constexpr int kBitsOfRows = std::bit_width(kBatchRows - 1);
  if (IsFloat(value.type)) {
    sums.sum = Add(Convert(value.term, Lane::kF64), present);
  } else if (value.range.FitsBits(63 - kBitsOfRows)) {
    const Lane lane = value.range.FitsBits(31 - kBitsOfRows) ? Lane::kI32 : Lane::kI64;
    sums.sum = Add(Convert(value.term, lane), present);
  } else {
    const program::Term cell = value.cell();
    const program::Term biased = Xor(cell, lowering.builder().Constant(Lane::kI64, kSignBias));
    sums.sum = Add(KeepBits(cell, 0xFFFF'FFFF), present);
    sums.upper_halves = Add(ShiftRight(biased, 32), present);
  }
  return sums;
}

std::optional<std::size_t> TotalsLoop::Count(program::Term rows) {
  if (IsAlways(rows)) return std::nullopt;
  return Add(rows.builder->Number(program::Lane::kI32, 1), rows);
}

std::size_t TotalsLoop::Add(program::Term value, program::Term rows) {
  const auto is_it = [&](const Sum& sum) { return sum.value == value.id && sum.rows == rows.id; };
  const std::size_t place = std::ranges::find_if(sums_, is_it) - sums_.begin();
  if (place == sums_.size())
    sums_.push_back({value.id, rows.id, value.lane(), static_cast<Port>(first_sum_ + place)});
  return place;
}

}  // namespace entable::internal
