// Makes a ScalarFunction of a function for one row, and reads the signature from its C++ type.
//
// Parameters are cells, or std::string_view for TEXT, after a TextArena& if the function makes new
// text. The result is a cell, a bool, a std::string_view into an argument, or a std::optional of
// one if it may be NULL. The function is inlined into the loop over the batch.
#ifndef ENTABLE_ENGINE_FUNCTIONS_ROW_FUNCTION_H_
#define ENTABLE_ENGINE_FUNCTIONS_ROW_FUNCTION_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/cell.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "engine/functions/function.h"

namespace entable::internal {

// Checks for an interrupt about once a megabyte, since one batch of text may be gigabytes.
class TextWorkMeter {
 public:
  void Spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ < kBytesPerCheck) return;
    spent_ = 0;
    CheckInterrupt();
  }

 private:
  static constexpr std::size_t kBytesPerCheck = std::size_t{1} << 20;
  std::size_t spent_ = 0;
};

// Stores compute(row) for each wanted row and a zero cell for the others. A Failure gets its row.
template <typename Cell, typename Compute>
void ComputeWantedRows(const KernelCall& call, Compute compute) {
  auto* out = static_cast<Cell*>(call.out);
  const Bool* wanted = call.wanted;
  const std::size_t count = call.count;
  std::size_t row = 0;
  try {
    for (; row < count; ++row) {
      out[row] = wanted == nullptr || wanted[row] != 0 ? Cell(compute(row)) : Cell{};
    }
  } catch (Failure& failure) {
    failure.row = row;
    throw;
  }
}

// For a test that is mostly quick. try_row(row) stores a result and says if it is sure of it, and
// decide(row) gives that of the other wanted rows. No branch depends on which rows those are.
template <typename Try, typename Decide>
void DecideInTwoSteps(const KernelCall& call, Try try_row, Decide decide) {
  auto* out = static_cast<Bool*>(call.out);
  std::array<std::uint32_t, 512> unsure;
  for (std::size_t begin = 0; begin < call.count; begin += unsure.size()) {
    const std::size_t end = std::min(call.count, begin + unsure.size());
    std::size_t count = 0;
    for (std::size_t row = begin; row < end; ++row) {
      unsure[count] = static_cast<std::uint32_t>(row);
      count += std::size_t{!try_row(row)};
    }
    for (const std::uint32_t row : std::span(unsure.data(), count)) {
      try {
        if (call.wanted == nullptr || call.wanted[row] != 0) out[row] = Bool{decide(row)};
      } catch (Failure& failure) {
        failure.row = row;
        throw;
      }
    }
  }
}

namespace row_function {

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
struct CellFor : std::type_identity<T> {};
template <>
struct CellFor<bool> : std::type_identity<Bool> {};
template <>
struct CellFor<std::string_view> : std::type_identity<Text> {};
template <typename T>
struct CellFor<std::optional<T>> : CellFor<T> {};
template <typename T>
using CellOf = typename CellFor<std::remove_cvref_t<T>>::type;

template <typename Parameter>
decltype(auto) Read(const CellOf<Parameter>& cell) {
  if constexpr (std::same_as<Parameter, std::string_view>) {
    return cell.view();
  } else {
    return cell;
  }
}

template <typename Cell>
std::size_t TextBytes(const Cell& cell) {
  if constexpr (std::same_as<Cell, Text>) return cell.size();
  return 0;
}

// Keeps a copy of a constant, whose one cell the result may overwrite.
template <typename Cell>
struct Argument {
  explicit Argument(const Vector& values)
      : cells(values.cells<Cell>()),
        is_constant(values.constant),
        constant(is_constant ? *cells : Cell{}) {}
  const Cell& operator[](std::size_t row) const { return is_constant ? constant : cells[row]; }

  const Cell* cells;
  bool is_constant;
  Cell constant;
};

template <typename Row, bool kTakesArena, typename Returned, typename... Parameters>
struct Adapter {
  using Out = CellOf<Returned>;
  static constexpr bool kHandlesText =
      std::same_as<Out, Text> || (std::same_as<CellOf<Parameters>, Text> || ...);

  static Out Compute(const KernelCall& call, [[maybe_unused]] std::size_t row,
                     const CellOf<Parameters>&... cells) {
    if constexpr (kTakesArena) {
      return Row{}(*call.arena, Read<Parameters>(cells)...);
    } else if constexpr (kIsOptional<Returned>) {
      const Returned result = Row{}(Read<Parameters>(cells)...);
      if (result.has_value()) return Out(*result);
      call.out_nulls[row] = 1;
      return {};
    } else {
      return Out(Row{}(Read<Parameters>(cells)...));
    }
  }

  // The other loops need whole columns, so that the compiler can vectorise them.
  static constexpr bool TakesScalars(bool can_fail) {
    return kHandlesText || kIsOptional<Returned> || can_fail;
  }

  template <bool kCanFail, typename... Columns>
  static void Loop(const KernelCall& call, Columns... columns) {
    if constexpr (kHandlesText) {
      TextWorkMeter meter;
      ComputeWantedRows<Out>(call, [&](std::size_t row) {
        const Out result = Compute(call, row, columns[row]...);
        meter.Spend((TextBytes(result) + ... + TextBytes(columns[row])));
        return result;
      });
    } else if constexpr (kCanFail) {
      ComputeWantedRows<Out>(call,
                             [&](std::size_t row) { return Compute(call, row, columns[row]...); });
    } else {
      auto* out = static_cast<Out*>(call.out);
      const std::size_t count = call.count;
      for (std::size_t row = 0; row < count; ++row) out[row] = Compute(call, row, columns[row]...);
    }
  }

  template <bool kCanFail, std::size_t... kIndex>
  static void Run(const KernelCall& call) {
    if constexpr (TakesScalars(kCanFail)) {
      Loop<kCanFail>(call, Argument<CellOf<Parameters>>(call.args[kIndex])...);
    } else {
      Loop<kCanFail>(call, call.args[kIndex].template cells<CellOf<Parameters>>()...);
    }
  }

  template <bool kCanFail, std::size_t... kIndex>
  static ScalarFunction Describe(std::string_view name, std::index_sequence<kIndex...>) {
    ScalarFunction function{{.name = name,
                             .parameters = {kTypeOf<CellOf<Parameters>>...},
                             .result = kTypeOf<Out>,
                             .can_fail = kCanFail,
                             .makes_nulls = kIsOptional<Returned>},
                            Run<kCanFail, kIndex...>};
    function.takes_scalars = TakesScalars(kCanFail);
    return function;
  }
  using Indices = std::index_sequence_for<Parameters...>;
};

template <typename Row, typename Returned, typename... Parameters>
Adapter<Row, false, Returned, Parameters...> AdapterOf(Returned (Row::*)(Parameters...) const);
template <typename Row, typename Returned, typename... Parameters>
Adapter<Row, true, Returned, Parameters...> AdapterOf(Returned (Row::*)(TextArena&, Parameters...)
                                                          const);

template <bool kCanFail, typename Row>
ScalarFunction Describe(std::string_view name) {
  using RowAdapter = decltype(AdapterOf(&Row::operator()));
  return RowAdapter::template Describe<kCanFail>(name, typename RowAdapter::Indices{});
}

template <auto kFunction, typename = decltype(kFunction)>
struct Named;
template <auto kFunction, typename Returned, typename... Parameters>
struct Named<kFunction, Returned (*)(Parameters...)> {
  Returned operator()(Parameters... arguments) const { return kFunction(arguments...); }
};

}  // namespace row_function

// For a lambda without captures, or a named function, that has a result for any arguments.
template <typename Row>
ScalarFunction TotalFunction(std::string_view name, Row /*row*/) {
  return row_function::Describe<false, Row>(name);
}
template <auto kRow>
ScalarFunction TotalFunction(std::string_view name) {
  return row_function::Describe<false, row_function::Named<kRow>>(name);
}

// For one that may call Fail. It sees only the wanted rows.
template <typename Row>
ScalarFunction FallibleFunction(std::string_view name, Row /*row*/) {
  return row_function::Describe<true, Row>(name);
}
template <auto kRow>
ScalarFunction FallibleFunction(std::string_view name) {
  return row_function::Describe<true, row_function::Named<kRow>>(name);
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_ROW_FUNCTION_H_
