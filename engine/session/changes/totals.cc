#include "engine/session/changes/totals.h"

#include <cmath>
#include <limits>

#include "common/failure.h"

namespace entable::internal {
namespace {

constexpr double kLarge = 0x1p900;
constexpr double kScaleOfLarge = 0x1p100;

// The parts ascend in magnitude.
template <typename Parts>
void GrowExpansion(Parts& parts, double term) {
  parts.reserve(parts.size() + 1);
  std::size_t kept = 0;
  for (const double part : parts) {
    const double sum = term + part;
    const double of_part = sum - term;
    const double error = (term - (sum - of_part)) + (part - of_part);
    if (error != 0) parts[kept++] = error;
    term = sum;
  }
  parts.resize(kept);
  if (term != 0) parts.push_back(term);
}

// To the nearest, so that it follows from the sum and not from how that is split.
template <typename Parts>
double RoundExpansion(const Parts& parts) {
  double sum = 0;
  for (std::size_t i = parts.size(); i-- > 0;) {
    const double next = sum + parts[i];
    const double error = parts[i] - (next - sum);
    sum = next;
    if (error == 0) continue;
    const bool is_past_tie =
        i > 0 && (error < 0) == (parts[i - 1] < 0) && (sum + 2 * error) - sum == 2 * error;
    return is_past_tie ? sum + 2 * error : sum;
  }
  return sum;
}

}  // namespace

void RunningTotal::Add(TotalKind kind, const Vector& values, std::size_t row, int sign) {
  if (values.is_null(row)) return;
  count_ += sign;
  if (kind == TotalKind::kCount) return;
  VisitCell(values.type, [&]<typename T>(T) {
    if constexpr (std::floating_point<T>) {
      AddFloat(values.cells<T>()[row], sign);
    } else if constexpr (std::integral<T>) {
      integers_ += absl::int128(std::int64_t{values.cells<T>()[row]}) * sign;
    }
  });
}

void RunningTotal::AddFloat(double term, int sign) {
  if (!std::isfinite(term)) {
    specials_[std::isnan(term) ? 2 : term < 0 ? 1 : 0] += sign;
  } else if (std::abs(term) < kLarge) {
    GrowExpansion(small_, sign * term);
  } else {
    GrowExpansion(large_, sign * term / kScaleOfLarge);
  }
}

double RunningTotal::FloatSum() const {
  using Limits = std::numeric_limits<double>;
  const auto [above, below, nans] = specials_;
  if (nans != 0 || (above != 0 && below != 0)) return Limits::quiet_NaN();
  if (above != 0 || below != 0) return above != 0 ? Limits::infinity() : -Limits::infinity();
  return RoundExpansion(small_) + RoundExpansion(large_) * kScaleOfLarge;
}

Value RunningTotal::Read(TotalKind kind, Type of) const {
  if (kind == TotalKind::kCount) return count_;
  if (count_ == 0) return {};
  const double sum = IsFloat(of) ? FloatSum() : static_cast<double>(integers_);
  if (kind == TotalKind::kAverage) return sum / static_cast<double>(count_);
  if (IsFloat(of)) return sum;
  if (integers_ != static_cast<std::int64_t>(integers_))
    Fail(ErrorCode::out_of_range, "the sum is out of range for BIGINT");
  return static_cast<std::int64_t>(integers_);
}

}  // namespace entable::internal
