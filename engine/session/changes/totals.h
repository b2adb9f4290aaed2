// A count and a sum from which terms can be taken out again, leaving no trace.
//
// A sum of floats is held exactly, as a few DOUBLEs that do not overlap (Shewchuk's expansions),
// and rounded only when it is read.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_TOTALS_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_TOTALS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/numeric/int128.h"
#include "common/vector.h"

namespace entable::internal {

enum class TotalKind : std::uint8_t { kCount, kSum, kAverage };

class RunningTotal {
 public:
  // `sign` is 1 or -1. A NULL counts for nothing.
  void Add(TotalKind kind, const Vector& values, std::size_t row, int sign);
  // `of` is the type of the terms.
  Value Read(TotalKind kind, Type of) const;

 private:
  using Expansion = absl::InlinedVector<double, 2>;

  void AddFloat(double term, int sign);
  double FloatSum() const;

  std::int64_t count_ = 0;
  absl::int128 integers_ = 0;
  Expansion small_;
  // Scaled down, so that no sum overflows.
  Expansion large_;
  // How many are +infinity, -infinity and NaN.
  std::array<std::int32_t, 3> specials_ = {};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_TOTALS_H_
