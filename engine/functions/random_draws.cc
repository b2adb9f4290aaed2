// Random numbers with more bits than the FLOAT of random(). Each row takes one draw, from which
// it derives any further bits. The logarithms are our own, so every platform draws alike.
#include "engine/functions/random_draws.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/math/powers.h"
#include "engine/functions/row_function.h"

namespace entable::internal {
namespace {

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
  return static_cast<std::int64_t>(count == 0 ? bits : first + UniformBelow(bits, count));
}

// As many numbers from 0 up to 1 as one row needs.
class UnitDraws {
 public:
  explicit UnitDraws(std::uint64_t bits) : bits_(bits) {}
  double Next() { return UnitDraw(std::exchange(bits_, BitsOfDraw(bits_ + ++round_))); }

 private:
  std::uint64_t bits_;
  std::uint64_t round_ = 0;
};

double PortableLog(double x) { return math::Ln<math::Precision::kDouble>(x); }

void RequireScale(std::string_view what, double value, double most = math::kInfinite) {
  if (value >= 0 && value < most) return;
  Fail(ErrorCode::invalid_argument,
       Concat(what, " must be ", value >= 0 ? Concat("below ", DescribeValue(most)) : "0 or more",
              ", not ", DescribeValue(value)));
}

// Marsaglia's polar method.
double StandardNormalDraw(std::uint64_t bits) {
  for (UnitDraws draws(bits);;) {
    const double x = 2 * draws.Next() - 1;
    const double y = 2 * draws.Next() - 1;
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * PortableLog(square) / square);
  }
}

double NormalDraw(std::uint64_t bits, double mean, double deviation) {
  RequireScale("the standard deviation of random_normal", deviation);
  return mean + deviation * StandardNormalDraw(bits);
}

double ExponentialDraw(std::uint64_t bits, double mean) {
  RequireScale("the mean of random_exponential", mean);
  return 0 - mean * PortableLog(1 - UnitDraw(bits));
}

// ln(k!), for large k by Stirling's series.
double LogFactorial(double k) {
  if (k < 16) {
    double product = 1;
    for (int factor = 2; factor <= k; ++factor) product *= factor;
    return PortableLog(product);
  }
  const double tail = (1.0 / 12 - (1.0 / 360 - 1 / (1260 * k * k)) / (k * k)) / k;
  return (k + 0.5) * PortableLog(k) - k + 0.5 * PortableLog(2 * std::numbers::pi) + tail;
}

// Hörmann's transformed rejection with squeeze (1993), for a mean of 10 or more.
double LargePoissonDraw(UnitDraws& draws, double mean) {
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = draws.Next() - 0.5;
    const double v = draws.Next();
    const double margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (PortableLog(height) <= k * PortableLog(mean) - mean - LogFactorial(k)) return k;
  }
}

std::int64_t PoissonDraw(std::uint64_t bits, double mean) {
  // Beyond this, the test above is lost in rounding.
  constexpr double kMostMean = 1e12;
  RequireScale("the mean of random_poisson", mean, kMostMean);
  UnitDraws draws(bits);
  if (mean >= 10) return static_cast<std::int64_t>(LargePoissonDraw(draws, mean));
  const double floor = math::Exp<math::Precision::kDouble>(-mean);
  std::int64_t count = 0;
  double product = draws.Next();
  for (; product > floor; ++count) product *= draws.Next();
  return count;
}

Bool ChanceDraw(std::uint64_t bits, double probability) {
  return UnitDraw(bits) < probability ? 1 : 0;
}

template <auto kDraw, typename Result, typename... Args, std::size_t... kPositions>
void DrawEachRow(const KernelCall& call, std::index_sequence<kPositions...> /*positions*/) {
  ComputeWantedRows<Result>(call, [&](std::size_t row) {
    return kDraw(BitsOfDraw(call.draw + row), call.args[kPositions].cells<Args>()[row]...);
  });
}

template <auto kDraw, typename Result, typename... Args>
ScalarFunction DescribeDraw(std::string_view name, Result (* /*draw*/)(std::uint64_t, Args...)) {
  return {{.name = name,
           .parameters = {kTypeOf<Args>...},
           .result = kTypeOf<Result>,
           .can_fail = sizeof...(Args) > 0 && !std::same_as<Result, Bool>,
           .is_volatile = true},
          [](const KernelCall& call) {
            DrawEachRow<kDraw, Result, Args...>(call, std::index_sequence_for<Args...>());
          }};
}

template <auto kDraw>
void AddDraw(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  registry.Add(DescribeDraw<kDraw>(name, kDraw), help);
}

}  // namespace

void AddRandomDraws(FunctionRegistry& registry) {
  AddDraw<UnitDraw>(
      registry, "random_uniform",
      "A random DOUBLE from 0 up to 1, or from low up to high, but not including that.");
  AddDraw<UniformDraw>(registry, "random_uniform", "");
  AddDraw<IntegerDraw>(registry, "random_int",
                       "random_int(low, high) is a random integer, both ends included.");
  AddDraw<StandardNormalDraw>(
      registry, "random_normal",
      "random_normal(mean, sd) draws from a normal distribution, by default the standard one.");
  AddDraw<NormalDraw>(registry, "random_normal", "");
  AddDraw<ExponentialDraw>(registry, "random_exponential",
                           "A random waiting time with the given mean.");
  AddDraw<PoissonDraw>(registry, "random_poisson", "A random count of events with the given mean.");
  AddDraw<ChanceDraw>(registry, "chance", "True with the given probability.");
}

}  // namespace entable::internal
