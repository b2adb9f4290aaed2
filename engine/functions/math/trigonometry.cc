#include "engine/functions/math/trigonometry.h"

#include "absl/numeric/int128.h"
#include "common/assert.h"

namespace entable::internal::math {
namespace {

// 2/pi in binary, with the point after the first word.
constexpr std::array<std::uint64_t, 20> kTwoOverPi = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
    0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
    0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
    0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

// The 64 bits of the table from bit `first` on.
std::uint64_t WordFrom(int first) {
  const absl::uint128 both =
      absl::uint128{kTwoOverPi[first / 64]} << 64 | kTwoOverPi[first / 64 + 1];
  return static_cast<std::uint64_t>(both >> (64 - first % 64));
}

}  // namespace

// With x = significand * 2^exponent, the earlier bits of 2/pi add only whole turns. The product
// with the next 192 is a number of quadrants that has two bits before its point.
ReducedAngle<double> ReduceLargeAngle(double x) {
  ENTABLE_ASSERT(Magnitude(x) > 1 && Magnitude(x) < kInfinite);
  constexpr std::uint64_t kLeadingOne = std::uint64_t{1} << 52;
  const std::uint64_t bits = BitsOf(Magnitude(x));
  const absl::uint128 significand = (bits & (kLeadingOne - 1)) | kLeadingOne;
  const int first = static_cast<int>(bits >> 52) - 1075 + 62;
  const absl::uint128 product = (significand * WordFrom(first) << 64) +
                                significand * WordFrom(first + 64) +
                                (significand * WordFrom(first + 128) >> 64);
  const auto fraction = static_cast<absl::int128>(product << 2);
  const auto quadrants = static_cast<double>(static_cast<int>(product >> 126) + int{fraction < 0});
  const absl::int128 half = fraction / 2;
  const auto high = static_cast<double>(half);
  const auto low = static_cast<double>(half - static_cast<absl::int128>(high));
  const Pair<double> rest = MultiplyPairs<double>({high * 0x1p-127, low * 0x1p-127}, kHalfPi);
  return x < 0 ? ReducedAngle<double>{-quadrants, -rest} : ReducedAngle<double>{quadrants, rest};
}

}  // namespace entable::internal::math
