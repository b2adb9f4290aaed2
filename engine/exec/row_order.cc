#include "engine/exec/row_order.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "common/cell.h"
#include "common/interrupt.h"

namespace entable::internal {
namespace {

template <typename Bits>
struct RankedRow {
  Bits bits;
  std::uint32_t row;
};

// Stable. The rows of `entries` ascend.
template <typename Bits>
void SortByBits(Array<RankedRow<Bits>>& entries) {
  constexpr std::size_t kLeastForRadix = 200;
  if (entries.size() < kLeastForRadix) {
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return std::tie(a.bits, a.row) < std::tie(b.bits, b.row);
    });
    return;
  }
  Bits varying = 0;
  for (const auto& entry : entries) varying |= entry.bits ^ entries[0].bits;
  Array<RankedRow<Bits>> sorted(entries.size());
  for (std::size_t shift = 0; shift < 8 * sizeof(Bits); shift += 8) {
    if ((varying >> shift & 0xFF) == 0) continue;
    CheckInterrupt();
    std::array<std::uint32_t, 256> starts{};
    for (const auto& entry : entries) ++starts[entry.bits >> shift & 0xFF];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
    for (const auto& entry : entries) sorted[starts[entry.bits >> shift & 0xFF]++] = entry;
    entries.swap(sorted);
  }
}

// Seven bytes of `text` from `offset`, then how many bytes are left, counting up to eight.
std::uint64_t TextDigit(const Text& text, std::size_t offset) {
  const std::string_view rest = text.view().substr(offset);
  std::uint64_t digit = 0;
  for (std::size_t i = 0; i < 7; ++i) {
    digit = digit << 8 | (i < rest.size() ? static_cast<unsigned char>(rest[i]) : 0);
  }
  return digit << 8 | std::min<std::size_t>(rest.size(), 8);
}

class RowSorter {
 public:
  RowSorter(const Rows& rows, std::span<const OrderKey> keys, Array<std::uint32_t>& order)
      : rows_(rows), keys_(keys), order_(order) {}

  void Sort() {
    Schedule({0, rows_.size, 0, 0});
    while (!runs_.empty()) {
      CheckInterrupt();
      Run run = runs_.back();
      runs_.resize(runs_.size() - 1);
      const Vector column = rows_.columns[keys_[run.key].position].view();
      if (column.nulls != nullptr && run.text_offset == 0) SetNullsAside(column, run);
      VisitCell(column.type, [&]<typename T>(T) { SortRun(column.cells<T>(), run); });
    }
  }

 private:
  // Rows that tie on all earlier keys, and on the first bytes of a text key.
  struct Run {
    std::size_t begin;
    std::size_t end;
    std::size_t key;
    std::size_t text_offset;
  };

  void Schedule(const Run& run) {
    if (run.end - run.begin > 1 && run.key < keys_.size()) runs_.push_back(run);
  }

  void SetNullsAside(const Vector& column, Run& run) {
    const bool nulls_first = keys_[run.key].nulls_first;
    Array<std::uint32_t> later;
    std::size_t middle = run.begin;
    for (std::size_t i = run.begin; i < run.end; ++i) {
      if (column.is_null(order_[i]) == nulls_first) {
        order_[middle++] = order_[i];
      } else {
        later.push_back(order_[i]);
      }
    }
    std::ranges::copy(later, order_.begin() + middle);
    if (nulls_first) {
      Schedule({std::exchange(run.begin, middle), middle, run.key + 1, 0});
    } else {
      Schedule({middle, std::exchange(run.end, middle), run.key + 1, 0});
    }
  }

  template <typename T>
  void SortRun(const T* cells, const Run& run) {
    constexpr bool kText = std::same_as<T, Text>;
    using Bits = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
    const Bits flip = keys_[run.key].descending ? ~Bits{0} : 0;
    std::uint32_t* rows = order_.data() + run.begin;

    Array<RankedRow<Bits>> entries(run.end - run.begin);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if constexpr (kText) {
        entries[i] = {TextDigit(cells[rows[i]], run.text_offset) ^ flip, rows[i]};
      } else {
        entries[i] = {OrderedBits(cells[rows[i]]) ^ flip, rows[i]};
      }
    }
    SortByBits(entries);
    for (std::size_t i = 0; i < entries.size(); ++i) rows[i] = entries[i].row;

    if (!kText && run.key + 1 == keys_.size()) return;
    for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
      while (end < entries.size() && entries[end].bits == entries[first].bits) ++end;
      const bool text_goes_on = kText && ((entries[first].bits ^ flip) & 0xFF) == 8;
      Schedule({run.begin + first, run.begin + end, text_goes_on ? run.key : run.key + 1,
                text_goes_on ? run.text_offset + 7 : 0});
    }
  }

  const Rows& rows_;
  std::span<const OrderKey> keys_;
  Array<std::uint32_t>& order_;
  Array<Run> runs_;
};

}  // namespace

void OrderRows(const Rows& rows, std::span<const OrderKey> keys, Array<std::uint32_t>& order) {
  order.clear();
  order.resize(rows.size);
  std::iota(order.begin(), order.end(), 0);
  RowSorter(rows, keys, order).Sort();
}

}  // namespace entable::internal
