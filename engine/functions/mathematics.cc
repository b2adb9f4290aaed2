// The mathematical functions. Those of floats follow IEEE 754 and never fail.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <utility>

#include "common/platform/compiler.h"
#include "common/platform/from_chars.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/math/powers.h"
#include "engine/functions/math/trigonometry.h"
#include "engine/functions/overflow.h"
#include "engine/functions/random_draws.h"
#include "engine/functions/row_function.h"
#include "engine/functions/vector_ops.h"
#include "engine/functions/wrapping.h"

namespace entable::internal {
namespace {

// More than any float has on either side of the point.
constexpr std::int64_t kMostDecimalPlaces = 400;

// Removes the last `places` decimal digits, rounding halves up.
std::uint64_t DropDigits(std::uint64_t digits, std::int64_t places) {
  for (; places > 1 && digits != 0; --places) digits /= 10;
  return (digits + 5) / 10;
}

std::int64_t RoundBigint(std::int64_t number, std::int64_t places) {
  if (places >= 0) return number;
  const std::int64_t zeros = -std::max(places, -kMostDecimalPlaces);
  const auto bits = static_cast<std::uint64_t>(number);
  auto rounded = static_cast<std::int64_t>(DropDigits(number < 0 ? 0 - bits : bits, zeros));
  if (number < 0) rounded = -rounded;
  for (std::int64_t i = 0; i < zeros && rounded != 0; ++i) {
    if (MultiplyOverflows<std::int64_t>(rounded, 10, rounded)) {
      FailToFit(Concat("round(", number, ", ", places, ")"), Type::int64);
    }
  }
  return rounded;
}

// digits * 10^exponent
struct DecimalNumber {
  std::uint64_t digits = 0;
  std::int64_t exponent = 0;
};

template <typename T>
DecimalNumber ShortestDecimal(T positive) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), positive, std::chars_format::scientific)
          .ptr;
  DecimalNumber decimal;
  int length = 0;
  const char* at = text.data();
  for (; *at != 'e'; ++at) {
    if (*at == '.') continue;
    decimal.digits = decimal.digits * 10 + static_cast<std::uint64_t>(*at - '0');
    ++length;
  }
  std::from_chars(at + (at[1] == '+' ? 2 : 1), end, decimal.exponent);
  decimal.exponent -= length - 1;
  return decimal;
}

template <typename T>
T NearestFloat(DecimalNumber decimal) {
  std::array<char, 48> text{};
  char* mark = std::to_chars(text.data(), text.data() + 20, decimal.digits).ptr;
  *mark = 'e';
  const char* end = std::to_chars(mark + 1, text.data() + text.size(), decimal.exponent).ptr;
  T number = std::numeric_limits<T>::infinity();  // stays if the decimal is too large
  FromChars(text.data(), end, number);
  return number;
}

// Rounds the number as it prints, so that 2.675 gives 2.68 although the float is a little less.
template <typename T>
T RoundToPlaces(T number, std::int64_t places) {
  if (!std::isfinite(number)) return number;
  const std::int64_t exponent = -std::clamp(places, -kMostDecimalPlaces, kMostDecimalPlaces);
  const DecimalNumber decimal = ShortestDecimal(std::abs(number));
  if (decimal.exponent >= exponent) return number;
  const std::uint64_t digits = DropDigits(decimal.digits, exponent - decimal.exponent);
  return digits == 0 ? T{0} : std::copysign(NearestFloat<T>({digits, exponent}), number);
}

std::int64_t AbsBigint(std::int64_t number) {
  if (number == std::numeric_limits<std::int64_t>::min()) {
    FailToFit(Concat("abs(", number, ")"), Type::int64);
  }
  return number < 0 ? -number : number;
}

template <typename T>
T SignOf(T number) {
  return number != number ? number : static_cast<T>(int{number > 0} - int{number < 0});
}

void RandomKernel(const KernelCall& call) {
  auto* out = static_cast<float*>(call.out);
  for (std::size_t row = 0; row < call.count; ++row) {
    const auto top_bits = static_cast<std::int32_t>(BitsOfDraw(call.draw + row) >> 40);
    out[row] = static_cast<float>(top_bits) * 0x1p-24F;
  }
}

std::int64_t SameBigint(std::int64_t number) { return number; }

// Adds the FLOAT and the DOUBLE overload of a generic lambda of one number.
template <typename Generic>
void AddFloatFunction(FunctionRegistry& registry, std::string_view name, Generic /*row*/,
                      std::string_view help) {
  registry.Add(TotalFunction(name, [](float x) { return Generic{}(x); }), help);
  registry.Add(TotalFunction(name, [](double x) { return Generic{}(x); }), help);
}

template <typename Generic>
void AddRoundingFunction(FunctionRegistry& registry, std::string_view name, Generic row,
                         std::string_view help) {
  AddFloatFunction(registry, name, row, help);
  registry.Add(TotalFunction<SameBigint>(name), help);
}

void AddRoundingFunctions(FunctionRegistry& registry) {
  AddRoundingFunction(registry, "floor", [](auto x) { return std::floor(x); }, "Rounds down.");
  for (const std::string_view name : {"ceil", "ceiling"}) {
    AddRoundingFunction(registry, name, [](auto x) { return std::ceil(x); }, "Rounds up.");
  }
  AddRoundingFunction(registry, "trunc", [](auto x) { return std::trunc(x); }, "Rounds toward 0.");
  constexpr std::string_view kRound =
      "Rounds to a whole number, halves to even; or to decimal places, halves away from 0.";
  AddRoundingFunction(registry, "round", [](auto x) { return std::rint(x); }, kRound);
  registry.Add(FallibleFunction<RoundBigint>("round"), kRound);
  registry.Add(TotalFunction<RoundToPlaces<float>>("round"), kRound);
  registry.Add(TotalFunction<RoundToPlaces<double>>("round"), kRound);
}

constexpr std::string_view kLogHelp = "The logarithm to base 10; log(b, x) is to base b.";

template <typename T>
constexpr math::Precision kPrecisionOf =
    std::same_as<T, float> ? math::Precision::kFloat : math::Precision::kDouble;

template <typename T, double (*kFunction)(double)>
ScalarFunction ElementaryFunction(std::string_view name) {
  return TotalFunction(name, [](T x) { return static_cast<T>(kFunction(x)); });
}

template <typename T>
void AddElementaryFunctions(FunctionRegistry& registry) {
  constexpr math::Precision kPrecision = kPrecisionOf<T>;
  registry.Add(ElementaryFunction<T, math::Cbrt<kPrecision>>("cbrt"), "The cube root.");
  registry.Add(ElementaryFunction<T, math::Exp<kPrecision>>("exp"), "e to the power x.");
  registry.Add(ElementaryFunction<T, math::Ln<kPrecision>>("ln"), "The natural logarithm.");
  registry.Add(ElementaryFunction<T, math::Log10<kPrecision>>("log"), kLogHelp);
  registry.Add(ElementaryFunction<T, math::Log2<kPrecision>>("log2"), "The logarithm to base 2.");
  registry.Add(ElementaryFunction<T, math::Log10<kPrecision>>("log10"),
               "The logarithm to base 10.");
  registry.Add(ElementaryFunction<T, math::SinOfAny<kPrecision>>("sin"),
               "The sine of an angle in radians.");
  registry.Add(ElementaryFunction<T, math::CosOfAny<kPrecision>>("cos"),
               "The cosine of an angle in radians.");
  registry.Add(ElementaryFunction<T, math::TanOfAny<kPrecision>>("tan"),
               "The tangent of an angle in radians.");
  registry.Add(ElementaryFunction<T, math::Asin<kPrecision>>("asin"),
               "The inverse sine, in radians.");
  registry.Add(ElementaryFunction<T, math::Acos<kPrecision>>("acos"),
               "The inverse cosine, in radians.");
  registry.Add(ElementaryFunction<T, math::Atan<kPrecision>>("atan"),
               "The inverse tangent, in radians.");
  registry.Add(ElementaryFunction<T, math::Sinh<kPrecision>>("sinh"), "The hyperbolic sine.");
  registry.Add(ElementaryFunction<T, math::Cosh<kPrecision>>("cosh"), "The hyperbolic cosine.");
  registry.Add(ElementaryFunction<T, math::Tanh<kPrecision>>("tanh"), "The hyperbolic tangent.");
  registry.Add(ElementaryFunction<T, math::Degrees<kPrecision>>("degrees"), "Radians to degrees.");
  registry.Add(ElementaryFunction<T, math::Radians<kPrecision>>("radians"), "Degrees to radians.");
}

void AddTestsOfFloats(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, auto row, std::string_view help) {
    AddFloatFunction(registry, name, row, help);
  };
  add("isnan", [](auto x) { return std::isnan(x); }, "Whether the number is NaN.");
  add("isinf", [](auto x) { return std::isinf(x); }, "Whether the number is infinite.");
  add(
      "isfinite", [](auto x) { return std::isfinite(x); },
      "Whether it is neither NaN nor infinite.");
}

template <typename T>
T Hypotenuse(auto... sides) {
  return static_cast<T>(math::Hypot<kPrecisionOf<T>>(double{sides}...));
}

template <typename T>
void AddFunctionsOfSeveralFloats(FunctionRegistry& registry) {
  constexpr std::string_view kHypot = "The length of a vector of two or three numbers.";
  const auto add = [&](std::string_view name, auto row, std::string_view help) {
    registry.Add(TotalFunction(name, row), help);
  };
  for (const std::string_view name : {"pow", "power"}) {
    add(
        name, [](T x, T y) { return static_cast<T>(math::Pow<kPrecisionOf<T>, double>(x, y)); },
        "x to the power y.");
  }
  add(
      "log",
      [](T base, T x) { return static_cast<T>(math::LogToAnyBase(double{base}, double{x})); },
      kLogHelp);
  add(
      "atan2", [](T y, T x) { return static_cast<T>(math::Atan2<kPrecisionOf<T>, double>(y, x)); },
      "atan2(y, x) is the angle of the point (x, y), in radians.");
  add(
      "lerp", [](T a, T b, T t) { return t == 1 ? b : a + (b - a) * t; },
      "lerp(a, b, t) goes from a, at t = 0, to b, at t = 1.");
  add("hypot", [](T x, T y) { return Hypotenuse<T>(x, y); }, kHypot);
  add("hypot", [](T x, T y, T z) { return Hypotenuse<T>(x, y, z); }, kHypot);
}

}  // namespace

void AddMathematics(FunctionRegistry& registry) {
  AddRoundingFunctions(registry);
  AddElementaryFunctions<float>(registry);
  AddElementaryFunctions<double>(registry);
  AddTestsOfFloats(registry);
  AddFunctionsOfSeveralFloats<float>(registry);
  AddFunctionsOfSeveralFloats<double>(registry);

  constexpr std::string_view kAbs = "The absolute value.";
  registry.Add(FallibleFunction<AbsBigint>("abs"), kAbs);
  for (const Type type : {Type::float32, Type::float64}) {
    registry.Add(VectorFunction("abs", VectorOp::kAbs, {type}, type), kAbs);
    registry.Add(VectorFunction("sqrt", VectorOp::kSqrt, {type}, type), "The square root.");
  }
  for (const Type type : {Type::int64, Type::float32, Type::float64}) {
    registry.Add(VectorFunction("clamp", VectorOp::kClamp, {type, type, type}, type),
                 "clamp(x, low, high) is x, but at least low and at most high.");
  }
  const auto add_wrap = [&]<typename T>(T) {
    registry.Add(TotalFunction("$wrap", [](T x, T low, T high) { return Wrap(x, low, high); }), "");
  };
  add_wrap(std::int64_t{});
  add_wrap(float{});
  add_wrap(double{});
  registry.Add(TotalFunction<GapOnCircle>("$gap"), "");
  constexpr std::string_view kSign = "-1, 0 or 1, by the sign of the number.";
  registry.Add(TotalFunction<SignOf<std::int64_t>>("sign"), kSign);
  AddFloatFunction(registry, "sign", [](auto x) { return SignOf(x); }, kSign);

  registry.Add(TotalFunction("pi", [] { return std::numbers::pi; }), "The number pi.");
  registry.Add(ScalarFunction{{.name = "random", .result = Type::float32, .is_volatile = true},
                              RandomKernel},
               "A random number from 0 up to, but not including, 1.");
}

}  // namespace entable::internal
