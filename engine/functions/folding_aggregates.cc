// The aggregates whose state is a few numbers a group: count, sum, avg, variance, covariance, and
// min and max of anything but text.
#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "absl/numeric/int128.h"
#include "common/cell_text.h"
#include "common/limits.h"
#include "common/memory.h"
#include "common/strings.h"
#include "engine/functions/aggregate.h"
#include "engine/functions/builtins.h"
#include "engine/functions/overflow.h"
#include "engine/functions/simd.h"
#include "engine/functions/sliding.h"
#include "engine/functions/vector_ops.h"

namespace entable::internal {
namespace {

constexpr std::size_t kFewGroups = 32;

bool HasFewGroups(std::size_t groups, std::size_t rows) {
  return groups <= kFewGroups && rows >= 8 * kFewGroups;
}

// The sum of term(row) for each group. With few groups, a row would often wait for the store of the
// one before, so neighbouring rows add to different tables.
template <typename Term>
std::array<std::int64_t, kFewGroups> SumFewGroups(const std::uint32_t* groups, std::size_t count,
                                                  Term term) {
  std::array<std::array<std::int64_t, kFewGroups>, 4> tables{};
  std::size_t row = 0;
  for (; row + 4 <= count; row += 4) {
    tables[0][groups[row]] += term(row);
    tables[1][groups[row + 1]] += term(row + 1);
    tables[2][groups[row + 2]] += term(row + 2);
    tables[3][groups[row + 3]] += term(row + 3);
  }
  for (; row < count; ++row) tables[0][groups[row]] += term(row);
  for (std::size_t i = 0; i < kFewGroups; ++i)
    tables[0][i] += tables[1][i] + tables[2][i] + tables[3][i];
  return tables[0];
}

// The same, over the rows that are not NULL.
template <typename Term>
std::array<std::int64_t, kFewGroups> SumFewGroups(const std::uint32_t* groups, const Bool* nulls,
                                                  std::size_t count, Term term) {
  if (nulls == nullptr) return SumFewGroups(groups, count, term);
  return SumFewGroups(groups, count,
                      [=](std::size_t row) { return term(row) & (std::int64_t{nulls[row]} - 1); });
}

// A join gives the rows of a group together, and each would wait for the store of the one before.
// So the quarters of a large batch take turns.
template <typename Visit>
void ForEachRowByQuarters(std::size_t rows, Visit visit) {
  const std::size_t quarter = rows >= 256 ? rows / 4 : 0;
  for (std::size_t row = 0; row < quarter; ++row) {
#pragma GCC unroll 4
    for (std::size_t turn = 0; turn < 4; ++turn) visit(turn * quarter + row);
  }
  for (std::size_t row = 4 * quarter; row < rows; ++row) visit(row);
}

std::int64_t CountPresent(const Bool* nulls, std::size_t count) {
  return static_cast<std::int64_t>(nulls == nullptr ? count : count - CountTrue(nulls, count));
}

// A state has Add(values, row) and Merge(later). Its AddAll is a faster way through a whole batch,
// and returns false if it has none for this one.
struct CountState {
  static constexpr Totals kTotals = Totals::kCount;
  std::int64_t count = 0;

  void AddTotal(const Total& total) { count += total.count; }
  void Add(const Vector& /*values*/, std::size_t /*row*/) { ++count; }
  void Merge(const CountState& later) { count += later.count; }
  static bool AddAll(std::span<CountState> states, const Vector& values, std::size_t rows,
                     const std::uint32_t* groups) {
    if (groups == nullptr) {
      states[0].count += CountPresent(values.nulls, rows);
      return true;
    }
    if (!HasFewGroups(states.size(), rows)) return false;
    const auto counts =
        SumFewGroups(groups, values.nulls, rows, [](std::size_t) { return std::int64_t{1}; });
    for (std::size_t i = 0; i < states.size(); ++i) states[i].count += counts[i];
    return true;
  }

  std::optional<std::int64_t> Count() const { return count; }
};

struct TrueCountState {
  std::int64_t count = 0;

  void Add(const Vector& values, std::size_t row) { count += values.cells<Bool>()[row]; }
  void Merge(const TrueCountState& later) { count += later.count; }
  static bool AddAll(std::span<TrueCountState> states, const Vector& values, std::size_t rows,
                     const std::uint32_t* groups) {
    if (groups != nullptr || values.nulls != nullptr) return false;
    states[0].count += static_cast<std::int64_t>(CountTrue(values.cells<Bool>(), rows));
    return true;
  }

  std::optional<std::int64_t> Count() const { return count; }
};

template <typename T>
struct SumState {
  static constexpr Totals kTotals = Totals::kCountAndSum;
  std::conditional_t<std::integral<T>, absl::int128, double> sum = 0;
  std::int64_t count = 0;

  void Add(const Vector& values, std::size_t row) {
    sum += values.cells<T>()[row];
    ++count;
  }
  void AddTotal(const Total& total) {
    if constexpr (std::integral<T>) {
      Merge({total.of_integers, total.count});
    } else {
      Merge({total.of_floats, total.count});
    }
  }
  void Merge(const SumState& later) {
    sum += later.sum;
    count += later.count;
  }
  static bool AddAll(std::span<SumState> states, const Vector& values, std::size_t rows,
                     const std::uint32_t* groups) {
    if constexpr (std::floating_point<T>) {
      if (groups == nullptr) {
        states[0].Merge({SumFloats(values, rows), CountPresent(values.nulls, rows)});
        return true;
      }
    } else if constexpr (std::same_as<T, std::int32_t>) {
      if (groups == nullptr) {
        states[0].Merge({SumInts(values, rows), CountPresent(values.nulls, rows)});
        return true;
      }
      if (HasFewGroups(states.size(), rows)) {
        AddToFewGroups(states, values, rows, groups);
        return true;
      }
    } else if (groups == nullptr) {
      states[0].Merge({SumBigints(values, rows), CountPresent(values.nulls, rows)});
      return true;
    }
    AddToGroups(states.data(), values.cells<T>(), values.nulls, rows, groups);
    return true;
  }

  // A NULL adds 0, so the rounding does not depend on whether there are flags.
  static void AddToGroups(SumState* states, const T* cells, const Bool* nulls, std::size_t rows,
                          const std::uint32_t* groups) {
    if (nulls == nullptr) {
      return ForEachRowByQuarters(
          rows, [=](std::size_t row) { states[groups[row]].Merge({cells[row], 1}); });
    }
    ForEachRowByQuarters(rows, [=](std::size_t row) {
      const std::array<T, 2> terms = {cells[row], 0};
      states[groups[row]].Merge({terms[nulls[row]], 1 - nulls[row]});
    });
  }

  // A batch of INTs sums to less than 48 bits, so one addition can count the rows above them.
  static void AddToFewGroups(std::span<SumState> states, const Vector& values, std::size_t rows,
                             const std::uint32_t* groups) {
    constexpr std::int64_t kOneRow = std::int64_t{1} << 48;
    static_assert(kBatchRows <= 1 << 14);
    const auto totals =
        SumFewGroups(groups, values.nulls, rows,
                     [cells = values.cells<T>()](std::size_t row) { return kOneRow + cells[row]; });
    for (std::size_t i = 0; i < states.size(); ++i) {
      const std::int64_t present = (totals[i] + kOneRow / 2) / kOneRow;
      states[i].Merge({totals[i] - present * kOneRow, present});
    }
  }

  using Cell = std::conditional_t<std::integral<T>, std::int64_t, double>;
  std::optional<Cell> Sum() const {
    if (count == 0) return std::nullopt;
    if constexpr (std::integral<T>) {
      if (sum != static_cast<Cell>(sum)) {
        FailToFit(Concat("the sum, about ", DescribeValue(static_cast<double>(sum)), ","),
                  Type::int64);
      }
    }
    return static_cast<Cell>(sum);
  }
  std::optional<double> Average() const {
    if (count == 0) return std::nullopt;
    return static_cast<double>(sum) / static_cast<double>(count);
  }
};

template <bool kGreatest, typename T>
struct ExtremeState {
  T best{};
  bool seen = false;

  void Add(const Vector& values, std::size_t row) { Merge({values.cells<T>()[row], true}); }
  void Merge(const ExtremeState& later) {
    if (!later.seen) return;
    if (!seen || (kGreatest ? CellLess(best, later.best) : CellLess(later.best, best)))
      *this = later;
  }
  static bool AddAll(std::span<ExtremeState> states, const Vector& values, std::size_t rows,
                     const std::uint32_t* groups) {
    if (!IsNumeric(kTypeOf<T>) || groups != nullptr || values.nulls != nullptr) return false;
    ExtremeState batch{.seen = true};
    FindExtreme(values, rows, kGreatest, &batch.best);
    states[0].Merge(batch);
    return true;
  }

  std::optional<T> Best() const { return seen ? std::optional(best) : std::nullopt; }
};

// Welford's method, which never subtracts large sums of squares.
struct SpreadState {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void Add(const Vector& values, std::size_t row) {
    const double value = values.cells<double>()[row];
    const double deviation = value - mean;
    count += 1;
    mean += deviation * (1 / count);  // the next row need not wait for this division
    squared_deviations += deviation * (value - mean);
  }
  void Merge(const SpreadState& later) {
    if (later.count == 0) return;
    if (count == 0) {
      *this = later;
      return;
    }
    const double gap = later.mean - mean;
    const double share = later.count / (count + later.count);
    squared_deviations += later.squared_deviations + gap * gap * count * share;
    mean += gap * share;
    count += later.count;
  }
  static bool AddAll(std::span<SpreadState> /*states*/, const Vector& /*values*/,
                     std::size_t /*rows*/, const std::uint32_t* /*groups*/) {
    return false;
  }

  template <bool kSample, bool kRoot>
  std::optional<double> Spread() const {
    const double freedom = kSample ? count - 1 : count;
    if (freedom <= 0) return std::nullopt;
    return kRoot ? std::sqrt(squared_deviations / freedom) : squared_deviations / freedom;
  }
};

// Of the rows in which neither y nor x is NULL. It is made whole from a row, and has no Add.
struct PairState {
  SpreadState y;
  SpreadState x;
  double products = 0;  // of the deviations

  void Merge(const PairState& later) {
    if (x.count > 0 && later.x.count > 0) {
      products += (later.y.mean - y.mean) * (later.x.mean - x.mean) * x.count *
                  (later.x.count / (x.count + later.x.count));
    }
    products += later.products;
    y.Merge(later.y);
    x.Merge(later.x);
  }

  template <bool kSample>
  std::optional<double> Covariance() const {
    const double freedom = kSample ? x.count - 1 : x.count;
    return freedom <= 0 ? std::nullopt : std::optional(products / freedom);
  }
  std::optional<double> Correlation() const {
    if (x.squared_deviations == 0 || y.squared_deviations == 0) return std::nullopt;
    const double both = x.squared_deviations * y.squared_deviations;
    const double scale = std::isnormal(both)
                             ? std::sqrt(both)
                             : std::sqrt(x.squared_deviations) * std::sqrt(y.squared_deviations);
    return std::clamp(products / scale, -1.0, 1.0);
  }
  std::optional<double> Slope() const {
    return x.squared_deviations == 0 ? std::nullopt
                                     : std::optional(products / x.squared_deviations);
  }
  std::optional<double> Intercept() const {
    const std::optional<double> slope = Slope();
    return slope ? std::optional(y.mean - *slope * x.mean) : std::nullopt;
  }
};

template <typename State>
State StateOfRow(std::span<const Vector> args, std::size_t row) {
  State state{};
  const Vector values = args.empty() ? Vector{} : args[0];
  if (values.is_null(row)) return state;
  if constexpr (std::same_as<State, PairState>) {
    if (args[1].is_null(row)) return state;
    state.y.Add(values, row);
    state.x.Add(args[1], row);
  } else {
    state.Add(values, row);
  }
  return state;
}

template <typename State>
void FoldRows(std::span<State> states, const Batch& args, const std::uint32_t* groups) {
  const Vector values = args.columns.empty() ? Vector{} : args.columns[0];
  if (args.size == 0 || State::AddAll(states, values, args.size, groups)) return;
  if (groups == nullptr) {
    State state = states[0];
    ForEachPresentRow(values.nulls, args.size, [&](std::size_t row) { state.Add(values, row); });
    states[0] = state;
  } else {
    ForEachPresentRow(values.nulls, args.size,
                      [=](std::size_t row) { states[groups[row]].Add(values, row); });
  }
}

void FoldRows(std::span<PairState> states, const Batch& args, const std::uint32_t* groups) {
  for (std::size_t row = 0; row < args.size; ++row)
    states[GroupOfRow(groups, row)].Merge(StateOfRow<PairState>(args.columns, row));
}

template <typename State, auto kResult>
class FoldingAccumulator final : public Accumulator {
 public:
  void Resize(std::size_t groups) override { states_.resize(groups, State{}); }

  void Update(const Batch& args, const std::uint32_t* groups) override {
    FoldRows(std::span<State>(states_), args, groups);
  }

  void AddTotal([[maybe_unused]] const Total& total) override {
    if constexpr (requires { State::kTotals; }) states_[0].AddTotal(total);
  }

  void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) override {
    const State* others = static_cast<const FoldingAccumulator&>(later).states_.data();
    for (std::size_t i = 0; i < groups.size(); ++i) states_[groups[i]].Merge(others[i]);
  }

  void Finish(ColumnBuffer& out) override {
    AppendGroupResults(out, states_.size(),
                       [&](std::size_t group) { return (states_[group].*kResult)(); });
  }

  void Slide(const Batch& args, std::span<const RowFrame> frames, ColumnBuffer& out) override {
    SlidingFold fold([&](std::uint32_t row) { return StateOfRow<State>(args.columns, row); },
                     [](State& state, const State& later) { state.Merge(later); });
    AppendGroupResults(out, frames.size(),
                       [&](std::size_t i) { return (fold.Over(frames[i]).*kResult)(); });
  }

  std::size_t bytes() const override { return states_.bytes(); }

 private:
  Array<State> states_;
};

template <typename State, auto kResult>
AggregateFunction FoldOf(std::string_view name, std::vector<Type> parameters) {
  using Cell = typename std::invoke_result_t<decltype(kResult), State>::value_type;
  AggregateFunction function =
      AggregateOf<FoldingAccumulator<State, kResult>>(name, std::move(parameters), kTypeOf<Cell>);
  if constexpr (requires { State::kTotals; }) function.totals = State::kTotals;
  return function;
}

template <typename T>
void AddSums(FunctionRegistry& registry) {
  using State = SumState<T>;
  AggregateFunction sum = FoldOf<State, &State::Sum>("sum", {kTypeOf<T>});
  sum.can_fail = std::integral<T>;
  registry.Add(std::move(sum), "The total: exact for integers, and added as DOUBLE for floats.");
  registry.Add(FoldOf<State, &State::Average>("avg", {kTypeOf<T>}), "The mean.");
}

template <bool kGreatest, typename T>
AggregateFunction ExtremeAggregate(std::string_view name) {
  using State = ExtremeState<kGreatest, T>;
  return FoldOf<State, &State::Best>(name, {kTypeOf<T>});
}

template <bool kSample, bool kRoot>
AggregateFunction SpreadAggregate(std::string_view name) {
  return FoldOf<SpreadState, &SpreadState::Spread<kSample, kRoot>>(name, {Type::float64});
}

}  // namespace

void AddFoldingAggregates(FunctionRegistry& registry) {
  constexpr std::string_view kCount = "The number of rows, or of values that are not NULL.";
  registry.Add(FoldOf<CountState, &CountState::Count>("count", {}), kCount);
  for (const Type type : kCarriedTypes) {
    registry.Add(FoldOf<CountState, &CountState::Count>("count", {type}), kCount);
  }
  for (const Type type : kOverloadTypes) {
    VisitCell(type, [&]<typename T>(T) {
      if constexpr (!std::same_as<T, Text>) {
        registry.Add(ExtremeAggregate<false, T>("min"), kMinHelp);
        registry.Add(ExtremeAggregate<true, T>("max"), kMaxHelp);
      }
      if constexpr (std::is_signed_v<T>) AddSums<T>(registry);
    });
  }
  registry.Add(ExtremeAggregate<false, Bool>("bool_and"), "Whether every value is true.");
  registry.Add(ExtremeAggregate<true, Bool>("bool_or"), "Whether any value is true.");
  for (const std::string_view name : {"stddev", "stddev_samp"}) {
    registry.Add(SpreadAggregate<true, true>(name), "The standard deviation of a sample.");
  }
  for (const std::string_view name : {"variance", "var_samp"}) {
    registry.Add(SpreadAggregate<true, false>(name), "The variance of a sample.");
  }
  registry.Add(SpreadAggregate<false, true>("stddev_pop"),
               "The standard deviation of a whole population.");
  registry.Add(SpreadAggregate<false, false>("var_pop"), "The variance of a whole population.");
  registry.Add(FoldOf<TrueCountState, &TrueCountState::Count>("count_if", {Type::boolean}),
               "The number of values that are true.");
  const std::vector<Type> pair = {Type::float64, Type::float64};
  registry.Add(FoldOf<PairState, &PairState::Correlation>("corr", pair),
               "corr(y, x) is Pearson's correlation.");
  registry.Add(FoldOf<PairState, &PairState::Covariance<false>>("covar_pop", pair),
               "The covariance of a whole population.");
  registry.Add(FoldOf<PairState, &PairState::Covariance<true>>("covar_samp", pair),
               "The covariance of a sample.");
  registry.Add(FoldOf<PairState, &PairState::Slope>("regr_slope", pair),
               "regr_slope(y, x) is the slope of the line of least squares.");
  registry.Add(FoldOf<PairState, &PairState::Intercept>("regr_intercept", pair),
               "regr_intercept(y, x) is that line's y where x is 0.");
}

}  // namespace entable::internal
