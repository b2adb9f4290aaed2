// A stable sort by an unsigned number, in time linear in the items and in the bytes of it that
// vary.
#ifndef ENTABLE_COMMON_RADIX_SORT_H_
#define ENTABLE_COMMON_RADIX_SORT_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "common/interrupt.h"

namespace entable::internal {

// `spare` is as long as `items`, and is overwritten. An interruption leaves both in disorder.
template <typename T, typename BitsOf>
void RadixSort(std::span<T> items, std::span<T> spare, const BitsOf& bits_of) {
  constexpr std::size_t kLeastItems = 32;
  constexpr std::size_t kCachedBytes = std::size_t{512} << 10;
  if (items.size() < kLeastItems) {
    for (auto next = items.begin(); next != items.end(); ++next)
      std::rotate(std::ranges::upper_bound(items.begin(), next, bits_of(*next), {}, bits_of), next,
                  next + 1);
    return;
  }
  std::uint64_t varying = 0;
  bool low_half_ascends = true;
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::uint64_t before = bits_of(items[i - 1]);
    const std::uint64_t bits = bits_of(items[i]);
    varying |= bits ^ before;
    low_half_ascends &= static_cast<std::uint32_t>(before) <= static_cast<std::uint32_t>(bits);
  }
  if (low_half_ascends) varying = varying >> 32 << 32;

  // Gives where each of the 256 parts ends.
  const auto scatter = [&](std::span<const T> from, std::span<T> to, int shift) {
    CheckInterrupt();
    const auto digit = [&](const T& item) { return std::uint64_t{bits_of(item)} >> shift & 0xFF; };
    std::array<std::uint32_t, 256> places{};
    for (const T& item : from) ++places[digit(item)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
    for (const T& item : from) to[places[digit(item)]++] = item;
    return places;
  };
  if (const int top = static_cast<int>(std::bit_width(varying)) - 8;
      items.size_bytes() > kCachedBytes && top > std::countr_zero(varying)) {
    std::size_t first = 0;
    for (const std::size_t end : scatter(items, spare, top)) {
      const std::span part = spare.subspan(first, end - first);
      RadixSort(part, items.subspan(first, end - first), bits_of);
      std::ranges::copy(part, items.data() + std::exchange(first, end));
    }
    return;
  }
  std::span<T> sorted = items;
  for (; varying != 0; std::swap(sorted, spare)) {
    const int shift = std::countr_zero(varying);
    scatter(sorted, spare, shift);
    varying &= ~(std::uint64_t{0xFF} << shift);
  }
  if (sorted.data() != items.data()) std::ranges::copy(sorted, items.begin());
}

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_RADIX_SORT_H_
