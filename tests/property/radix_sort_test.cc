// RadixSort sorts, and keeps ties in order, whichever bits vary and however many items there are.
#include "common/radix_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace entable::internal::radix_sort_test {
namespace {

TEST(RadixSortTest, IsAStableSort) {
  using Item = std::pair<std::uint64_t, std::size_t>;
  std::mt19937_64 random(1);
  for (const std::size_t count : {0, 1, 31, 32, 700, 40'000}) {
    for (const std::uint64_t mask : {~0ULL, 0ULL, 1ULL << 63, 0x3F0ULL, 0x7FF'0000'0000ULL}) {
      for (const bool counts_up : {false, true}) {
        std::vector<Item> items(count);
        for (std::size_t i = 0; i < count; ++i)
          items[i] = {(random() & mask) | (counts_up ? i / 3 : 0), i};
        std::vector<Item> expected = items;
        std::ranges::sort(expected);
        std::vector<Item> spare(count);
        RadixSort<Item>(items, spare, [](const Item& item) { return item.first; });
        ASSERT_EQ(items, expected) << count << " items, with the mask " << mask;
      }
    }
  }
}

// The top digits then tell few apart. The items are large, so that they take the widest digit too.
TEST(RadixSortTest, SortsNumbersOfEveryMagnitude) {
  using Item = std::array<std::uint64_t, 64>;
  std::mt19937_64 random(2);
  for (const std::size_t count : {700, 70'000}) {
    std::vector<Item> items(count);
    for (std::size_t i = 0; i < count; ++i) items[i] = {random() >> i % 64, i};
    std::vector<Item> expected = items;
    std::ranges::sort(expected);
    std::vector<Item> spare(count);
    RadixSort<Item>(items, spare, [](const Item& item) { return item[0]; });
    ASSERT_TRUE(items == expected) << count << " items";
  }
}

}  // namespace
}  // namespace entable::internal::radix_sort_test
