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
#include "common/platform/compiler.h"

namespace entable::internal {

// Orders the items by the digit at `shift`, which has a value for each of `ends`, and says there
// where those with that value end.
template <typename T, typename BitsOf>
void ScatterByDigit(std::span<const T> from, std::span<T> to, int shift,
                    std::span<std::uint32_t> ends, const BitsOf& bits_of) {
  CheckInterrupt();
  const auto end_of = [&](const T& item) -> std::uint32_t& {
    return ends[std::uint64_t{bits_of(item)} >> shift & (ends.size() - 1)];
  };
  std::ranges::fill(ends, 0);
  for (const T& item : from) ++end_of(item);
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::uint32_t{0});
  for (const T& item : from) {
    T* place = &to[end_of(item)++];
    *place = item;
    // The CPU's own prefetcher follows only a few streams.
    FetchPast(place, 64);
  }
}

// `spare` is as long as `items`, and is overwritten. An interruption leaves both in disorder.
template <typename T, typename BitsOf>
void RadixSort(std::span<T> items, std::span<T> spare, const BitsOf& bits_of) {
  constexpr std::size_t kLeastItems = 32;
  constexpr std::size_t kCachedBytes = std::size_t{512} << 10;
  constexpr int kDigit = 8;
  constexpr int kWideDigit = 10;
  constexpr std::size_t kSpareBits = 2;
  if (items.size() < kLeastItems) {
    for (std::size_t next = 1; next < items.size(); ++next) {
      const T item = items[next];
      std::size_t at = next;
      for (; at != 0 && bits_of(item) < bits_of(items[at - 1]); --at) items[at] = items[at - 1];
      items[at] = item;
    }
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

  if (items.size_bytes() > kCachedBytes) {
    // Each part is to fit the cache with its spare, even if it is larger than most.
    const int bits = items.size_bytes() > 64 * kCachedBytes ? kWideDigit : kDigit;
    if (const int top = static_cast<int>(std::bit_width(varying)) - bits;
        top > std::countr_zero(varying)) {
      std::array<std::uint32_t, 1 << kWideDigit> ends;
      const std::span parts = std::span(ends).first(std::size_t{1} << bits);
      ScatterByDigit<T>(items, spare, top, parts, bits_of);
      std::size_t first = 0;
      for (const std::size_t end : parts) {
        const std::span part = spare.subspan(first, end - first);
        RadixSort(part, items.subspan(first, end - first), bits_of);
        std::ranges::copy(part, items.data() + std::exchange(first, end));
      }
      return;
    }
  }
  // Only as many of the top digits as tell most items apart. The rest is for those that still tie.
  std::array<int, sizeof varying> shifts{};
  std::size_t digits = 0;
  for (; varying != 0 && kDigit * digits < std::bit_width(items.size()) + kSpareBits; ++digits) {
    shifts[digits] = std::max(static_cast<int>(std::bit_width(varying)) - kDigit, 0);
    varying &= (std::uint64_t{1} << shifts[digits]) - 1;
  }
  std::span<T> sorted = items;
  std::array<std::uint32_t, 1 << kDigit> ends;
  for (std::size_t i = digits; i-- != 0; std::swap(sorted, spare))
    ScatterByDigit<T>(sorted, spare, shifts[i], ends, bits_of);
  if (sorted.data() != items.data()) {
    std::ranges::copy(sorted, items.begin());
    spare = sorted;
  }
  if (varying == 0) return;
  const auto top_of = [&](std::size_t i) {
    return std::uint64_t{bits_of(items[i])} >> shifts[digits - 1];
  };
  for (std::size_t end = 1; end < items.size(); ++end) {
    if (top_of(end) != top_of(end - 1)) continue;
    const std::size_t first = end - 1;
    while (end < items.size() && top_of(end) == top_of(first)) ++end;
    RadixSort(items.subspan(first, end - first), spare.first(end - first), bits_of);
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_RADIX_SORT_H_
