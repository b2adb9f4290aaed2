// The mathematical functions. Those of floats follow IEEE 754 and never fail.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <utility>

#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/overflow.h"
#include "engine/functions/row_function.h"
#include "engine/functions/vector_ops.h"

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
    if (__builtin_mul_overflow(rounded, 10, &rounded)) {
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
      std::to_chars(text.begin(), text.end(), positive, std::chars_format::scientific).ptr;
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
  const char* end = std::to_chars(mark + 1, text.end(), decimal.exponent).ptr;
  T number = std::numeric_limits<T>::infinity();  // stays if the decimal is too large
  std::from_chars(text.data(), end, number);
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

template <typename T>
T Hypotenuse(T x, T y, T z) {
  const double squares = double{x} * x + double{y} * y + double{z} * z;
  if (std::isnormal(squares)) return static_cast<T>(std::sqrt(squares));
  return std::hypot(std::hypot(x, y), z);
}

void RandomKernel(const KernelCall& call) {
  auto* out = static_cast<float*>(call.out);
  for (std::size_t row = 0; row < call.count; ++row) {
    const auto top_bits = static_cast<std::int32_t>(MixBits(MixBits(call.draw + row)) >> 40);
    out[row] = static_cast<float>(top_bits) * 0x1p-24F;
  }
}

std::int64_t SameBigint(std::int64_t number) { return number; }

// The C library misses some exact roots: it gives 3.0000000000000004 for 27.
template <typename T>
T CubeRoot(T number) {
  const double root = std::cbrt(double{number});
  const double whole = std::rint(root);
  return static_cast<T>(whole * whole * whole == number ? whole : root);
}

// A quotient of logarithms misses some exact powers: it gives 2.9999999999999996 for 125 to base 5.
template <typename T>
T LogToBase(T base, T x) {
  const double power = std::log10(double{x}) / std::log10(double{base});
  const double whole = std::rint(power);
  const bool exact = std::abs(power - whole) < 1e-6 && static_cast<T>(std::pow(base, whole)) == x;
  return static_cast<T>(exact ? whole : power);
}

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

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr std::string_view kLogHelp = "The logarithm to base 10; log(b, x) is to base b.";

void AddFunctionsOfOneFloat(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, auto row, std::string_view help) {
    AddFloatFunction(registry, name, row, help);
  };
  add("cbrt", [](auto x) { return CubeRoot(x); }, "The cube root.");
  add("exp", [](auto x) { return std::exp(x); }, "e to the power x.");
  add("ln", [](auto x) { return std::log(x); }, "The natural logarithm.");
  add("log", [](auto x) { return std::log10(x); }, kLogHelp);
  add("log2", [](auto x) { return std::log2(x); }, "The logarithm to base 2.");
  add("log10", [](auto x) { return std::log10(x); }, "The logarithm to base 10.");
  add("sin", [](auto x) { return std::sin(x); }, "The sine of an angle in radians.");
  add("cos", [](auto x) { return std::cos(x); }, "The cosine of an angle in radians.");
  add("tan", [](auto x) { return std::tan(x); }, "The tangent of an angle in radians.");
  add("asin", [](auto x) { return std::asin(x); }, "The inverse sine, in radians.");
  add("acos", [](auto x) { return std::acos(x); }, "The inverse cosine, in radians.");
  add("atan", [](auto x) { return std::atan(x); }, "The inverse tangent, in radians.");
  add("sinh", [](auto x) { return std::sinh(x); }, "The hyperbolic sine.");
  add("cosh", [](auto x) { return std::cosh(x); }, "The hyperbolic cosine.");
  add("tanh", [](auto x) { return std::tanh(x); }, "The hyperbolic tangent.");
  add(
      "degrees", [](auto x) { return static_cast<decltype(x)>(x / kRadiansPerDegree); },
      "Radians to degrees.");
  add(
      "radians", [](auto x) { return static_cast<decltype(x)>(x * kRadiansPerDegree); },
      "Degrees to radians.");
  add("isnan", [](auto x) { return std::isnan(x); }, "Whether the number is NaN.");
  add("isinf", [](auto x) { return std::isinf(x); }, "Whether the number is infinite.");
  add(
      "isfinite", [](auto x) { return std::isfinite(x); },
      "Whether it is neither NaN nor infinite.");
}

template <typename T>
void AddFunctionsOfSeveralFloats(FunctionRegistry& registry) {
  constexpr std::string_view kHypot = "The length of a vector of two or three numbers.";
  const auto add = [&](std::string_view name, auto row, std::string_view help) {
    registry.Add(TotalFunction(name, row), help);
  };
  for (const std::string_view name : {"pow", "power"}) {
    add(name, [](T x, T y) { return std::pow(x, y); }, "x to the power y.");
  }
  registry.Add(TotalFunction<LogToBase<T>>("log"), kLogHelp);
  add(
      "atan2", [](T y, T x) { return std::atan2(y, x); },
      "atan2(y, x) is the angle of the point (x, y), in radians.");
  add(
      "lerp", [](T a, T b, T t) { return t == 1 ? b : a + (b - a) * t; },
      "lerp(a, b, t) goes from a, at t = 0, to b, at t = 1.");
  add("hypot", [](T x, T y) { return Hypotenuse(x, y, T{0}); }, kHypot);
  registry.Add(TotalFunction<Hypotenuse<T>>("hypot"), kHypot);
}

}  // namespace

void AddMathematics(FunctionRegistry& registry) {
  AddRoundingFunctions(registry);
  AddFunctionsOfOneFloat(registry);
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
  constexpr std::string_view kSign = "-1, 0 or 1, by the sign of the number.";
  registry.Add(TotalFunction<SignOf<std::int64_t>>("sign"), kSign);
  AddFloatFunction(registry, "sign", [](auto x) { return SignOf(x); }, kSign);

  registry.Add(TotalFunction("pi", [] { return std::numbers::pi; }), "The number pi.");
  registry.Add(ScalarFunction{{.name = "random", .result = Type::float32, .is_volatile = true},
                              RandomKernel},
               "A random number from 0 up to, but not including, 1.");
}

}  // namespace entable::internal
