// Accumulators at their edges and against a model, whole and merged.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "common/limits.h"
#include "common/vector.h"
#include "tests/unit/functions_support.h"

namespace entable::internal::functions_test {
namespace {

class AggregatesOnTarget : public OnEachTarget {};

INSTANTIATE_TEST_SUITE_P(Simd, AggregatesOnTarget, testing::ValuesIn(SimdTargets()),
                         OnEachTarget::Name);

// Aggregates `input` in runs of `run` rows, each in a partial accumulator that numbers the groups
// backwards. `groups` is empty for a single group.
std::vector<Value> Aggregate(std::string_view name, const Rows& input,
                             const std::vector<std::uint32_t>& groups, std::uint32_t group_count,
                             std::size_t run) {
  std::vector<Type> types;
  for (const ColumnBuffer& column : input.columns) types.push_back(column.type());
  const auto& function = Find<AggregateFunction>(name, types);
  const auto total = function.create(types);
  const auto partial = function.create(types);
  total->Resize(group_count);
  std::vector<std::uint32_t> backwards(group_count);
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  for (std::size_t begin = 0; begin < input.size; begin += run) {
    const std::size_t size = std::min(run, input.size - begin);
    std::vector<Vector> columns;
    for (const ColumnBuffer& column : input.columns) columns.push_back(column.view().From(begin));
    std::vector<std::uint32_t> local(groups.empty() ? 0 : size);
    for (std::size_t i = 0; i < local.size(); ++i) local[i] = backwards[groups[begin + i]];
    partial->Resize(0);
    partial->Resize(group_count);
    partial->Update({size, columns}, groups.empty() ? nullptr : local.data());
    total->Merge(*partial, backwards);
  }
  ColumnBuffer out(function.result);
  total->Finish(out);
  std::vector<Value> results(group_count);
  for (std::size_t i = 0; i < group_count; ++i) results[i] = out.view().ValueAt(i);
  return results;
}

// The result as text, which must not depend on how the rows are split.
std::string AggregateText(std::string_view name, const std::vector<Type>& types,
                          const std::vector<std::vector<Value>>& rows) {
  Rows input(types);
  for (const auto& row : rows) input.AppendRow(row);
  const auto result = [&](std::size_t run) {
    try {
      return to_string(Aggregate(name, input, {}, 1, run)[0]);
    } catch (const Failure& failure) {
      return ErrorText(failure);
    }
  };
  EXPECT_EQ(result(1), result(kBatchRows)) << name;
  return result(2);
}

TEST(Aggregates, AtTheEdges) {
  using enum Type;
  const Value none;
  EXPECT_EQ(AggregateText("count", {}, {{}, {}, {}}), "3");
  EXPECT_EQ(AggregateText("count", {text}, {}), "0");
  EXPECT_EQ(AggregateText("sum", {int64}, {{none}}), "NULL");
  EXPECT_EQ(AggregateText("sum", {int64}, {{kLargest}, {kLargest}, {-kLargest}}),
            "9223372036854775807");
  EXPECT_EQ(AggregateText("sum", {int64}, {{kLargest}, {1}}), "error out_of_range");
  EXPECT_EQ(AggregateText("stddev", {float64}, {{1e12 + 1}, {1e12 + 2}, {1e12 + 3}}), "1");
  EXPECT_EQ(AggregateText("stddev", {float64}, {{1.0}}), "NULL");
  EXPECT_EQ(AggregateText("var_pop", {float64}, {{1.0}, {3.0}}), "1");
  EXPECT_EQ(AggregateText("median", {float64}, {{kNaN}, {1.0}, {none}, {4.0}, {2.0}}), "3");
  EXPECT_EQ(AggregateText("bool_and", {boolean}, {{true}, {none}, {false}}), "false");
  EXPECT_EQ(AggregateText("max", {text},
                          {{"a long text, the first"}, {none}, {"z, a still longer text"}, {"b"}}),
            "z, a still longer text");
  EXPECT_EQ(
      AggregateText("string_agg", {text, text}, {{none, "!"}, {"", "?"}, {"a", ","}, {"b", none}}),
      ",ab");
  EXPECT_EQ(AggregateText("string_agg", {text, text}, {{none, ","}}), "NULL");
  EXPECT_EQ(AggregateText("arg_min", {text, int32, text},
                          {{"a", 0, none}, {"b", 1, "y"}, {"c", 1, "x"}, {"d", 1, "x"}}),
            "c");
  EXPECT_EQ(AggregateText("arg_max", {text, float64}, {{"a", 1.0}, {none, kNaN}, {"c", none}}),
            "NULL");
  EXPECT_EQ(AggregateText("$first", {int32}, {{none}, {1}}), "NULL");
  EXPECT_EQ(AggregateText("$only", {int32}, {{5}}), "5");
  EXPECT_EQ(AggregateText("$only", {int32}, {{none}, {1}}), "error cardinality");
}

// Nothing for no values.
std::map<std::string_view, double> ModelAggregates(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - sum / count, 2);
  return {{"count", count},
          {"sum", sum},
          {"avg", sum / count},
          {"min", values.front()},
          {"max", values.back()},
          {"var_pop", squares / count},
          {"median", (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2}};
}

template <typename T>
void CheckAggregates(Random& random, std::uint32_t group_count, bool with_nulls) {
  const auto cells = RandomCells<T>(random, 1003, std::same_as<T, std::int32_t>);
  const auto nulls = RandomMask(random, cells.size());
  const Vector column = {cells.data(), with_nulls ? nulls.data() : nullptr, kTypeOf<T>};
  Rows input(std::vector{kTypeOf<T>});
  input.Append(Batch{cells.size(), {&column, 1}});
  std::vector<std::uint32_t> groups(cells.size());
  std::vector<std::vector<double>> members(group_count);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    groups[row] = random() % group_count;
    if (!column.is_null(row)) members[groups[row]].push_back(static_cast<double>(cells[row]));
  }
  if (group_count == 1) groups.clear();
  std::vector<std::map<std::string_view, double>> models(group_count);
  std::ranges::transform(members, models.begin(), ModelAggregates);
  std::vector<std::string_view> names = {"count", "sum", "avg", "min", "max"};
  if (std::same_as<T, double>) names.insert(names.end(), {"var_pop", "median"});
  for (const std::string_view name : names) {
    for (const std::size_t run : {37, 300, 4096}) {
      const auto results = Aggregate(name, input, groups, group_count, run);
      for (std::size_t group = 0; group < group_count; ++group) {
        ASSERT_EQ(results[group].is_null(), members[group].empty() && name != "count") << name;
        ASSERT_NEAR(results[group].template as<std::optional<double>>().value_or(0),
                    models[group][name], 1e-9)
            << name;
      }
    }
  }
}

TEST_P(AggregatesOnTarget, AgreeWithAModelHoweverTheyAreSplit) {
  for (const std::uint32_t groups : {1, 8, 300}) {
    for (const bool with_nulls : {false, true}) {
      CheckAggregates<std::int32_t>(random_, groups, with_nulls);
      CheckAggregates<Bigint>(random_, groups, with_nulls);
      CheckAggregates<float>(random_, groups, with_nulls);
      CheckAggregates<double>(random_, groups, with_nulls);
    }
  }
}

TEST_P(AggregatesOnTarget, FloatsKeepTheirBits) {
  const auto aggregate = [](std::string_view name, const std::vector<double>& cells, bool flags) {
    const Vector column = {cells.data(), flags ? BoolVector(false).cells<Bool>() : nullptr,
                           Type::float64};
    Rows input(std::vector{Type::float64});
    input.Append(Batch{cells.size(), {&column, 1}});
    return Aggregate(name, input, {}, 1, kBatchRows)[0].as<double>();
  };
  auto cells = RandomCells<double>(random_, 1003);
  EXPECT_TRUE(std::isnan(aggregate("max", cells, false)));
  EXPECT_EQ(aggregate("min", cells, false), -kInfinity);
  cells.assign(100, 0.0);
  cells[0] = 1;
  cells[1] = -0.0;
  EXPECT_TRUE(std::signbit(aggregate("min", cells, false)));

  cells = RandomCells<double>(random_, 1003, false);
  const double sum = aggregate("sum", cells, false);
  EXPECT_EQ(aggregate("sum", cells, true), sum);
  ForceSimdTarget(SimdTargets().back());
  EXPECT_EQ(aggregate("sum", cells, false), sum);
}

}  // namespace
}  // namespace entable::internal::functions_test
