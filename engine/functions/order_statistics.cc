// The aggregates of a value's place in order: median, quantiles and mode. One log holds the values
// of all groups, so a group costs no allocation. Over a window, a tree counts the frame's values.
#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/memory.h"
#include "common/strings.h"
#include "engine/functions/aggregate.h"
#include "engine/functions/builtins.h"

namespace entable::internal {
namespace {

enum class Statistic : std::uint8_t { kContinuous, kDiscrete, kDiscreteFromTop, kMode };

// How often each of some ranks occurs. A node holds the sum of its children, or the greater one.
class RankCounts {
 public:
  RankCounts(std::size_t ranks, bool keeps_greatest)
      : leaves_(std::bit_ceil(ranks)), keeps_greatest_(keeps_greatest) {
    nodes_.assign(2 * leaves_, 0);
  }

  std::uint32_t root() const { return nodes_[1]; }

  void Count(std::size_t rank, int change) {
    std::size_t node = leaves_ + rank;
    nodes_[node] += change;
    for (node /= 2; node > 0; node /= 2) {
      const std::uint32_t left = nodes_[2 * node];
      const std::uint32_t right = nodes_[2 * node + 1];
      nodes_[node] = keeps_greatest_ ? std::max(left, right) : left + right;
    }
  }

  // The rank with so many occurrences before it, or else the first of the commonest.
  std::size_t Find(std::size_t before) const {
    std::size_t node = 1;
    while (node < leaves_) {
      const std::uint32_t left = nodes_[2 * node];
      const bool goes_right = keeps_greatest_ ? left < nodes_[node] : left <= before;
      before -= goes_right ? left : 0;
      node = 2 * node + (goes_right ? 1 : 0);
    }
    return node - leaves_;
  }

 private:
  std::size_t leaves_;
  bool keeps_greatest_;
  Array<std::uint32_t> nodes_;
};

template <typename T>
class OrderAccumulator : public Accumulator {
 public:
  OrderAccumulator(Statistic statistic, Type type) : statistic_(statistic), values_(type) {}

  void Resize(std::size_t groups) final {
    group_count_ = groups;
    if (groups != 0) return;
    values_.Clear();
    groups_.clear();
  }

  void Update(const Batch& args, const std::uint32_t* groups) final {
    if (!TakeFraction(args)) return;
    present_.clear();
    ForEachPresentRow(args.columns[0].nulls, args.size, [&](std::size_t row) {
      present_.push_back(static_cast<std::uint32_t>(row));
      groups_.push_back(GroupOfRow(groups, row));
    });
    values_.Append(args.columns[0], present_);
  }

  void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) final {
    const auto& other = static_cast<const OrderAccumulator&>(later);
    if (other.groups_.empty()) return;
    fraction_ = other.fraction_;
    values_.Append(other.values_.view(), other.values_.size());
    for (const std::uint32_t group : other.groups_) groups_.push_back(groups[group]);
  }

  void Finish(ColumnBuffer& out) final {
    // A counting sort by group, after which group g is from bounds[g] up to bounds[g + 1].
    std::vector<std::size_t> bounds(group_count_ + 2);
    for (const std::size_t group : groups_) ++bounds[group + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    Array<T> sorted(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      sorted[bounds[std::size_t{groups_[i]} + 1]++] = values_.cells<T>()[i];
    }
    AppendResults(out, group_count_, [&](std::size_t group) {
      if (bounds[group] / kBatchRows != bounds[group + 1] / kBatchRows) CheckInterrupt();
      return OfUnsorted({sorted.data() + bounds[group], sorted.data() + bounds[group + 1]});
    });
  }

  void Slide(const Batch& args, std::span<const RowFrame> frames, ColumnBuffer& out) final {
    if (!TakeFraction(args)) return out.AppendNulls(frames.size());
    Array<T> distinct;
    const Array<std::uint32_t> ranks = RankRows(args.columns[0], args.size, distinct);
    RankCounts counts(distinct.size(), statistic_ == Statistic::kMode);
    RowFrame counted;
    const auto count = [&](std::uint32_t& row, std::uint32_t end, int change) {
      for (; row < end; ++row) {
        if (row % kBatchRows == 0) CheckInterrupt();
        if (ranks[row] != kNoRow) counts.Count(ranks[row], change);
      }
    };
    AppendResults(out, frames.size(), [&](std::size_t i) -> std::optional<T> {
      count(counted.end, frames[i].end, 1);
      count(counted.begin, frames[i].begin, -1);
      if (counts.root() == 0) return std::nullopt;
      if (statistic_ == Statistic::kMode) return distinct[counts.Find(0)];
      return Quantile(counts.root(), [&](std::size_t k) { return distinct[counts.Find(k)]; });
    });
  }

  std::size_t bytes() const final { return values_.bytes() + groups_.bytes(); }

 private:
  static constexpr auto kLess = [](const T& a, const T& b) { return CellLess(a, b); };

  // Returns false if there is nothing to compute. The binder lets a fraction be only a literal.
  bool TakeFraction(const Batch& args) {
    if (args.size == 0 || args.columns.size() == 1) return args.size != 0;
    if (args.columns[1].is_null(0)) return false;
    fraction_ = args.columns[1].cells<double>()[0];
    if (fraction_ >= 0 && fraction_ <= 1) return true;
    Fail(ErrorCode::invalid_argument,
         Concat("a quantile is a fraction from 0 to 1, not ", DescribeValue(fraction_)));
  }

  template <typename ResultOf>
  static void AppendResults(ColumnBuffer& out, std::size_t count, ResultOf result) {
    ColumnBuffer borrowed(out.type());
    AppendGroupResults(borrowed, count, result);
    out.Append(borrowed.view(), count);
  }

  // For each row the place of its value in `distinct`, or kNoRow.
  static Array<std::uint32_t> RankRows(const Vector& values, std::size_t rows, Array<T>& distinct) {
    const T* cells = values.cells<T>();
    ForEachPresentRow(values.nulls, rows, [&](std::size_t row) { distinct.push_back(cells[row]); });
    std::sort(distinct.begin(), distinct.end(), kLess);
    const auto same = [](const T& a, const T& b) { return !kLess(a, b); };
    distinct.resize(std::unique(distinct.begin(), distinct.end(), same) - distinct.begin());
    Array<std::uint32_t> ranks;
    ranks.assign(rows, kNoRow);
    ForEachPresentRow(values.nulls, rows, [&](std::size_t row) {
      if (row % kBatchRows == 0) CheckInterrupt();
      ranks[row] = static_cast<std::uint32_t>(
          std::lower_bound(distinct.begin(), distinct.end(), cells[row], kLess) - distinct.begin());
    });
    return ranks;
  }

  // nth(k) is the value with k before it, and is asked in rising order.
  template <typename Nth>
  T Quantile(std::size_t count, Nth nth) const {
    const auto size = static_cast<double>(count);
    if constexpr (std::same_as<T, double>) {
      if (statistic_ == Statistic::kContinuous) {
        const double place = fraction_ * (size - 1);
        const double weight = place - std::floor(place);
        const double low = nth(static_cast<std::size_t>(place));
        if (weight == 0) return low;
        const double high = nth(static_cast<std::size_t>(place) + 1);
        if (weight == 0.5 || !std::isfinite(low) || !std::isfinite(high))
          return std::midpoint(low, high);
        return std::lerp(low, high, weight);
      }
    }
    // Counted from the other end, so that 0.07 * 100 being 7.000000000000001 does no harm.
    const auto beyond = std::min(count - 1, static_cast<std::size_t>(size - fraction_ * size));
    return nth(statistic_ == Statistic::kDiscreteFromTop ? beyond : count - 1 - beyond);
  }

  // Reorders `values`.
  std::optional<T> OfUnsorted(std::span<T> values) const {
    if (values.empty()) return std::nullopt;
    if (statistic_ == Statistic::kMode) return Commonest(values);
    T* unplaced = values.data();
    T* const end = values.data() + values.size();
    return Quantile(values.size(), [&](std::size_t k) {
      T* const nth = values.data() + k;
      if (nth == unplaced) return *std::min_element(nth, end, kLess);
      std::nth_element(unplaced, nth, end, kLess);
      unplaced = nth + 1;
      return *nth;
    });
  }

  static T Commonest(std::span<T> values) {
    std::sort(values.data(), values.data() + values.size(), kLess);
    std::size_t best = 0;
    std::size_t longest = 0;
    for (std::size_t run = 0, i = 0; i < values.size(); ++i) {
      if (kLess(values[run], values[i])) run = i;
      if (i - run <= longest) continue;
      best = run;
      longest = i - run;
    }
    return values[best];
  }

  Statistic statistic_;
  double fraction_ = 0.5;
  std::size_t group_count_ = 0;
  ColumnBuffer values_;
  Array<std::uint32_t> groups_;
  Array<std::uint32_t> present_;
};

template <typename T, Statistic kStatistic>
struct StatisticAccumulator final : OrderAccumulator<T> {
  explicit StatisticAccumulator(std::span<const Type> types)
      : OrderAccumulator<T>(kStatistic, types[0]) {}
};

template <typename T, Statistic kStatistic>
AggregateFunction QuantileAggregate(std::string_view name) {
  AggregateFunction function = AggregateOf<StatisticAccumulator<T, kStatistic>>(
      name, {kTypeOf<T>, Type::float64}, kTypeOf<T>);
  function.can_fail = true;
  return function;
}

}  // namespace

void AddOrderStatistics(FunctionRegistry& registry) {
  using enum Statistic;
  registry.Add(AggregateOf<StatisticAccumulator<double, kContinuous>>("median", {Type::float64},
                                                                      Type::float64),
               "The middle value, or the mean of the two middle ones.");
  registry.Add(QuantileAggregate<double, kContinuous>("quantile_cont"),
               "quantile_cont(x, fraction) interpolates between the two values around it.");
  for (const Type type : kOverloadTypes) {
    VisitCell(type, [&]<typename T>(T) {
      registry.Add(QuantileAggregate<T, kDiscrete>("quantile_disc"),
                   "quantile_disc(x, fraction) is the first value in order that reaches it.");
      registry.Add(QuantileAggregate<T, kDiscreteFromTop>("$quantile_from_top"), "");
      registry.Add(AggregateOf<StatisticAccumulator<T, kMode>>("mode", {type}, type),
                   "The commonest value; of several, the least.");
    });
  }
}

}  // namespace entable::internal
