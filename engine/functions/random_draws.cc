// Random numbers with more bits than the FLOAT of random(). Each row takes one draw.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"

namespace entable::internal {
namespace {

std::uint64_t BitsOfDraw(std::uint64_t draw) { return MixBits(MixBits(draw)); }

double UnitDraw(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

[[noreturn]] void FailEmptyRange(std::string_view name, const Value& low, const Value& high) {
  Fail(ErrorCode::invalid_argument,
       Concat(name, " cannot draw from ", DescribeValue(low), " to ", DescribeValue(high)), {},
       "give two finite bounds, the lower first");
}

double UniformDraw(std::uint64_t bits, double low, double high) {
  if (!std::isfinite(high - low) || low > high) FailEmptyRange("random_uniform", low, high);
  const double drawn = low + (high - low) * UnitDraw(bits);
  return drawn < high ? drawn : std::nextafter(high, low);
}

std::int64_t IntegerDraw(std::uint64_t bits, std::int64_t low, std::int64_t high) {
  if (low > high) FailEmptyRange("random_int", low, high);
  const auto first = static_cast<std::uint64_t>(low);
  const std::uint64_t count = static_cast<std::uint64_t>(high) - first + 1;
  if (count == 0) return static_cast<std::int64_t>(bits);
  // Without the lowest 2^64 % count values, every remainder is as likely as any other.
  for (std::uint64_t round = 1; bits < (0 - count) % count; ++round) {
    bits = BitsOfDraw(bits + round);
  }
  return static_cast<std::int64_t>(first + bits % count);
}

void UnitDrawKernel(const KernelCall& call) {
  auto* out = static_cast<double*>(call.out);
  for (std::size_t row = 0; row < call.count; ++row) {
    out[row] = UnitDraw(BitsOfDraw(call.draw + row));
  }
}

template <typename T, T (*kDraw)(std::uint64_t, T, T)>
ScalarFunction DrawBetweenBounds(std::string_view name) {
  return {{.name = name,
           .parameters = {kTypeOf<T>, kTypeOf<T>},
           .result = kTypeOf<T>,
           .can_fail = true,
           .is_volatile = true},
          [](const KernelCall& call) {
            ComputeWantedRows<T>(call, [&](std::size_t row) {
              return kDraw(BitsOfDraw(call.draw + row), call.args[0].cells<T>()[row],
                           call.args[1].cells<T>()[row]);
            });
          }};
}

}  // namespace

void AddRandomDraws(FunctionRegistry& registry) {
  constexpr std::string_view kUniform =
      "A random DOUBLE from 0 up to 1, or from low up to high, but not including that.";
  registry.Add(
      ScalarFunction{{.name = "random_uniform", .result = Type::float64, .is_volatile = true},
                     UnitDrawKernel},
      kUniform);
  registry.Add(DrawBetweenBounds<double, UniformDraw>("random_uniform"), kUniform);
  registry.Add(DrawBetweenBounds<std::int64_t, IntegerDraw>("random_int"),
               "random_int(low, high) is a random integer, both ends included.");
}

}  // namespace entable::internal
