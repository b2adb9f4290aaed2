// The casts, which are the overloads of "cast".
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/overflow.h"
#include "engine/functions/row_function.h"
#include "engine/functions/vector_ops.h"

namespace entable::internal {
namespace {

template <typename From, typename To>
To ConvertCell(From cell) {
  return static_cast<To>(cell);
}

template <typename Float, typename Integer>
Integer RoundToInteger(Float number) {
  constexpr auto kSmallest = static_cast<Float>(std::numeric_limits<Integer>::min());
  const Float rounded = std::rint(number);
  const bool fits = rounded >= kSmallest && rounded < -kSmallest;
  if (!fits) FailToFit(DescribeValue(number), kTypeOf<Integer>);
  return static_cast<Integer>(rounded);
}

template <typename T>
Text CellToText(TextArena& arena, T cell) {
  std::string text;
  AppendCell(text, cell);
  return arena.Copy(std::string_view(text));
}

std::string TextCastHint(std::string_view text, Type type) {
  if (type == Type::entity) return "an entity is written #12 or #12v3";
  if (type == Type::boolean) return "write true or false";
  double number = 0;
  if (!ParseCell(text, number)) return "";
  if (IsInteger(type) && text.find_first_of(".eE") != std::string_view::npos) {
    return "to round a decimal, cast it to DOUBLE first";
  }
  return Concat("the number is out of range for ", to_string(type));
}

template <typename T>
T TextToCell(std::string_view text) {
  T cell{};
  if (!ParseCell(text, cell)) {
    Fail(ErrorCode::invalid_cast,
         Concat("cannot cast ", Quote(Abbreviate(text), '\''), " to ", to_string(kTypeOf<T>)), {},
         TextCastHint(text, kTypeOf<T>));
  }
  return cell;
}

template <typename Integer>
void AddIntegerCasts(FunctionRegistry& registry) {
  registry.Add(TotalFunction<ConvertCell<Bool, Integer>>("cast"), "");
  registry.Add(TotalFunction<ConvertCell<Integer, bool>>("cast"), "");
  registry.Add(FallibleFunction<RoundToInteger<float, Integer>>("cast"), "");
  registry.Add(FallibleFunction<RoundToInteger<double, Integer>>("cast"), "");
}

// A row at a time, since a cast that fails may have overwritten its argument.
void TryCastKernel(const KernelCall& call) {
  const auto& cast = *static_cast<const ScalarFunction*>(call.state);
  const std::size_t cell_bytes = CellBytes(cast.result);
  for (std::size_t row = 0; row < call.count; ++row) {
    const Vector value = call.args[0].From(row);
    void* out = static_cast<std::byte*>(call.out) + row * cell_bytes;
    try {
      cast.kernel({.args = {&value, 1},
                   .count = 1,
                   .wanted = call.wanted == nullptr ? nullptr : call.wanted + row,
                   .out = out,
                   .arena = call.arena,
                   .state = cast.state});
    } catch (const Failure& failure) {
      if (failure.code != ErrorCode::invalid_cast && failure.code != ErrorCode::out_of_range) throw;
      std::memset(out, 0, cell_bytes);
      call.out_nulls[row] = 1;
    }
  }
}

}  // namespace

void AddTryCasts(FunctionRegistry& registry) {
  for (const Signature* cast : registry.Overloads("cast")) {
    if (!cast->can_fail) continue;
    ScalarFunction lenient = {{"$try_cast", cast->parameters, cast->result}, TryCastKernel};
    // So that it is known to allocate.
    lenient.can_fail = true;
    lenient.makes_nulls = true;
    lenient.state = static_cast<const ScalarFunction*>(cast);
    registry.Add(std::move(lenient), "");
  }
}

void AddCasts(FunctionRegistry& registry) {
  const auto add_vector_cast = [&](VectorOp op, Type from, Type to) {
    registry.Add(VectorFunction("cast", op, {from}, to), "");
  };
  add_vector_cast(VectorOp::kToBigint, Type::int32, Type::int64);
  add_vector_cast(VectorOp::kToFloat, Type::int32, Type::float32);
  add_vector_cast(VectorOp::kToDouble, Type::int32, Type::float64);
  add_vector_cast(VectorOp::kToDouble, Type::float32, Type::float64);
  add_vector_cast(VectorOp::kToInt, Type::int64, Type::int32);
  registry.Add(TotalFunction<ConvertCell<std::int64_t, float>>("cast"), "");
  registry.Add(TotalFunction<ConvertCell<std::int64_t, double>>("cast"), "");
  registry.Add(TotalFunction<ConvertCell<double, float>>("cast"), "");
  AddIntegerCasts<std::int32_t>(registry);
  AddIntegerCasts<std::int64_t>(registry);
  for (const Type type : kOverloadTypes) {
    VisitCell(type, [&]<typename T>(T) {
      if constexpr (!std::same_as<T, Text>) {
        registry.Add(TotalFunction<CellToText<T>>("cast"), "");
        registry.Add(FallibleFunction<TextToCell<T>>("cast"), "");
      }
    });
  }
}

}  // namespace entable::internal
