// Numbers on a circle: what wrap() and the distance on a torus are made of.
#ifndef ENTABLE_ENGINE_FUNCTIONS_WRAPPING_H_
#define ENTABLE_ENGINE_FUNCTIONS_WRAPPING_H_

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>

#include "common/cell.h"

namespace entable::internal {

// In [low, high), or nothing if that is empty. A number inside the range stays as it is.
template <std::floating_point T>
[[gnu::always_inline]] inline std::optional<T> Wrap(T x, T low, T high) {
  if (low <= x && x < high) return x;
  if (!(low < high)) return std::nullopt;
  const T size = high - low;
  T rest = x - low;
  if (!(std::abs(rest) < size))
    rest = size < rest && rest < 2 * size ? rest - size : std::fmod(rest, size);
  const T wrapped = (rest < 0 ? high : low) + rest;
  // Rounding may put it on `high`, which is `low`. NaN stays NaN.
  return wrapped >= high ? low : wrapped;
}

inline std::optional<std::int64_t> Wrap(std::int64_t x, std::int64_t low, std::int64_t high) {
  if (low <= x && x < high) return x;
  if (low >= high) return std::nullopt;
  const auto bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
  const std::uint64_t size = bits(high) - bits(low);
  return static_cast<std::int64_t>(x < low ? bits(high) - 1 - (bits(low) - 1 - bits(x)) % size
                                           : bits(low) + (bits(x) - bits(low)) % size);
}

// The shorter way from a to b round a circle. Nothing unless its size is positive and finite.
inline std::optional<double> GapOnCircle(double a, double b, double size) {
  if (!(size > 0) || std::isinf(size)) return std::nullopt;
  const auto place = [size](double x) {
    return x >= 0 && x < size ? x : Wrap(x, 0.0, size).value_or(x);
  };
  const double gap = std::abs(place(a) - place(b));
  return size - gap < gap ? size - gap : gap;
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_WRAPPING_H_
