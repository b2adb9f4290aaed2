// What the files of aggregates share.
#ifndef ENTABLE_ENGINE_FUNCTIONS_AGGREGATE_H_
#define ENTABLE_ENGINE_FUNCTIONS_AGGREGATE_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/vector.h"
#include "engine/functions/function.h"

namespace entable::internal {

inline constexpr std::string_view kMinHelp = "The least value.";
inline constexpr std::string_view kMaxHelp = "The greatest value.";

template <std::derived_from<Accumulator> Concrete>
AggregateFunction AggregateOf(std::string_view name, std::vector<Type> parameters, Type result) {
  AggregateFunction function{{name, std::move(parameters), result}};
  function.strict = false;
  function.makes_nulls = name != "count" && name != "count_if";
  function.create =
      []([[maybe_unused]] std::span<const Type> types) -> std::unique_ptr<Accumulator> {
    if constexpr (std::constructible_from<Concrete, std::span<const Type>>) {
      return std::make_unique<Concrete>(types);
    } else {
      return std::make_unique<Concrete>();
    }
  };
  return function;
}

inline std::uint32_t GroupOfRow(const std::uint32_t* groups, std::size_t row) {
  return groups == nullptr ? 0 : groups[row];
}

// Calls visit(row) for the rows that are not NULL, in order, without branching on each flag.
template <typename Visit>
void ForEachPresentRow(const Bool* nulls, std::size_t count, Visit visit) {
  if (nulls == nullptr) {
    for (std::size_t row = 0; row < count; ++row) visit(row);
    return;
  }
  std::array<std::uint32_t, 256> rows;
  for (std::size_t begin = 0; begin < count; begin += rows.size()) {
    const std::size_t end = std::min(count, begin + rows.size());
    std::size_t present = 0;
    for (std::size_t row = begin; row < end; ++row) {
      rows[present] = static_cast<std::uint32_t>(row);
      present += nulls[row] ^ 1U;
    }
    for (std::size_t i = 0; i < present; ++i) visit(rows[i]);
  }
}

// Appends result(group), a std::optional cell, for each group.
template <typename ResultOf>
void AppendGroupResults(ColumnBuffer& out, std::size_t groups, ResultOf result) {
  using Cell = typename decltype(result(0))::value_type;
  const std::size_t first = out.size();
  out.Resize(first + groups);
  for (std::size_t group = 0; group < groups; ++group) {
    const auto cell = result(group);
    out.cells<Cell>()[first + group] = cell.value_or(Cell{});
    if (!cell.has_value()) out.nulls()[first + group] = 1;
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_AGGREGATE_H_
