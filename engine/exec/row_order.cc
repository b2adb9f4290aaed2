#include "engine/exec/row_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/interrupt.h"
#include "common/radix_sort.h"
#include "engine/exec/slices.h"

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
  Array<RankedRow<Bits>> spare(entries.size());
  RadixSort<RankedRow<Bits>>(entries, spare, [](const auto& entry) { return entry.bits; });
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

// The unsigned numbers that order rows by one key, or by one piece of a text key.
template <typename T>
class KeyBits {
 public:
  static constexpr bool kText = std::same_as<T, Text>;
  using Bits = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

  KeyBits(const T* cells, bool descending, std::size_t text_offset)
      : cells_(cells), flip_(descending ? ~Bits{0} : 0), text_offset_(text_offset) {}

  Bits Of(std::uint32_t row) const {
    if constexpr (kText) {
      return TextDigit(cells_[row], text_offset_) ^ flip_;
    } else {
      return OrderedBits(cells_[row]) ^ flip_;
    }
  }
  bool TextGoesOn(Bits bits) const { return kText && ((bits ^ flip_) & 0xFF) == 8; }

 private:
  const T* cells_;
  Bits flip_;
  std::size_t text_offset_;
};

// Divides keys into ranges of about equal numbers of rows, judging by a sample. Each key that
// divides two ranges has one to itself, with an odd number, since it may be that of many rows.
template <typename Bits>
class KeyRanges {
 public:
  static constexpr std::size_t kMost = 256;

  KeyRanges(std::size_t wanted, const auto& key, std::span<const std::uint32_t> rows)
      : half_(std::bit_floor(std::clamp<std::size_t>(wanted, 2, kMost / 2)) / 2) {
    constexpr std::size_t kSamplesForRange = 32;
    Array<Bits> sample(2 * half_ * kSamplesForRange);
    for (std::size_t i = 0; i < sample.size(); ++i)
      sample[i] = key.Of(rows[MixBits(i) % rows.size()]);
    std::ranges::sort(sample);
    for (std::size_t i = 0; i < 2 * half_; ++i) bounds_[i] = sample[(i + 1) * kSamplesForRange - 1];
  }

  // The searches of all the rows take each step together, so none waits for another's loads.
  void Find(const auto& key, std::span<const std::uint32_t> rows, std::uint8_t* ranges) const {
    constexpr std::size_t kAtOnce = 256;
    std::array<Bits, kAtOnce> bits;
    std::array<std::uint32_t, kAtOnce> below;
    for (std::size_t first = 0; first < rows.size(); first += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, rows.size() - first);
      for (std::size_t i = 0; i < count; ++i) bits[i] = key.Of(rows[first + i]);
      below.fill(0);
      for (std::uint32_t step = half_; step > 0; step /= 2) {
        for (std::size_t i = 0; i < count; ++i)
          below[i] += step & -static_cast<std::uint32_t>(bounds_[below[i] + step - 1] < bits[i]);
      }
      // The last bound divides nothing, and has keys on both sides of it.
      for (std::size_t i = 0; i < count; ++i)
        below[i] =
            2 * below[i] + (bits[i] == bounds_[below[i]] && below[i] + 1 < 2 * half_ ? 1 : 0);
      std::copy_n(below.begin(), count, ranges + first);
    }
  }
  Bits OnlyKeyOf(std::size_t odd_range) const { return bounds_[odd_range / 2]; }

 private:
  std::uint32_t half_;
  std::array<Bits, kMost / 2> bounds_{};
};

class RowSorter {
 public:
  RowSorter(const Rows& rows, std::span<const OrderKey> keys, Array<std::uint32_t>& order)
      : rows_(rows), keys_(keys), order_(order) {}

  void Sort() {
    Schedule({0, rows_.size, 0, 0});
    SortScheduled();
  }

  // Threads divide each long run together, and then each sorts some of the short ones alone.
  void Sort(const Execution& execution) {
    // One number sorts so quickly that moving its rows between cores eats much of the gain.
    const auto slices_of = [&](const Run& run) {
      const bool one_number = run.key + 1 == keys_.size() && !HasTextCells(ColumnOf(run).type);
      return Slices(execution, {run.size(), (one_number ? 1 : 4) * run.size()});
    };
    Array<Run> short_runs;
    Schedule({0, rows_.size, 0, 0});
    if (runs_.empty() || slices_of(runs_.back()).count() == 1) return SortScheduled();
    while (!runs_.empty()) {
      Run run = TakeRun();
      if (slices_of(run).count() == 1) {
        short_runs.push_back(run);
        continue;
      }
      SetNullsAside(run);
      if (run.size() < 2) continue;
      VisitKey(run, [&](const auto& key) { Divide(key, run, slices_of(run), short_runs); });
    }
    execution.threads->ForEach(short_runs.size(), [&](std::size_t i, std::size_t /*worker*/) {
      RowSorter sorter(rows_, keys_, order_);
      sorter.Schedule(short_runs[i]);
      sorter.SortScheduled();
    });
  }

 private:
  // Rows that tie on all earlier keys, and on the first bytes of a text key.
  struct Run {
    std::size_t size() const { return end - begin; }

    std::size_t begin;
    std::size_t end;
    std::size_t key;
    std::size_t text_offset;
  };

  Vector ColumnOf(const Run& run) const { return rows_.columns[keys_[run.key].position].view(); }

  void VisitKey(const Run& run, const auto& visit) const {
    const Vector column = ColumnOf(run);
    VisitCell(column.type, [&]<typename T>(T) {
      visit(KeyBits<T>(column.cells<T>(), keys_[run.key].descending, run.text_offset));
    });
  }

  Run TakeRun() {
    CheckInterrupt();
    const Run run = runs_.back();
    runs_.resize(runs_.size() - 1);
    return run;
  }

  void SortScheduled() {
    while (!runs_.empty()) {
      Run run = TakeRun();
      SetNullsAside(run);
      VisitKey(run, [&](const auto& key) { SortRun(key, run); });
    }
  }

  void Schedule(const Run& run) {
    if (run.size() > 1 && run.key < keys_.size()) runs_.push_back(run);
  }

  // The rows of `run` from its `first` to its `end`, which have the same bits.
  void ScheduleTies(const Run& run, std::size_t first, std::size_t end, bool text_goes_on) {
    Schedule({run.begin + first, run.begin + end, text_goes_on ? run.key : run.key + 1,
              text_goes_on ? run.text_offset + 7 : 0});
  }

  void SetNullsAside(Run& run) {
    const Vector column = ColumnOf(run);
    if (column.nulls == nullptr || run.text_offset != 0) return;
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

  template <typename Key>
  void SortRun(const Key& key, const Run& run) {
    std::uint32_t* rows = order_.data() + run.begin;
    Array<RankedRow<typename Key::Bits>> entries(run.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {key.Of(rows[i]), rows[i]};
    SortByBits(entries);
    for (std::size_t i = 0; i < entries.size(); ++i) rows[i] = entries[i].row;

    if (!Key::kText && run.key + 1 == keys_.size()) return;
    for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
      while (end < entries.size() && entries[end].bits == entries[first].bits) ++end;
      ScheduleTies(run, first, end, key.TextGoesOn(entries[first].bits));
    }
  }

  // Groups the rows by their range of keys, stably. Those of a range of one key are ties.
  template <typename Key>
  void Divide(const Key& key, const Run& run, const Slices& slices, Array<Run>& others) {
    using Ranges = KeyRanges<typename Key::Bits>;
    using Counts = std::array<std::uint32_t, Ranges::kMost>;
    const std::span rows(order_.data() + run.begin, run.size());
    const Ranges ranges(slices.count(), key, rows);
    Array<std::uint32_t> before(rows.size());
    Array<std::uint8_t> range_of(rows.size());
    Array<Counts> starts(slices.count());
    slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
      const std::span own = rows.subspan(slice.begin, slice.end - slice.begin);
      std::ranges::copy(own, &before[slice.begin]);
      ranges.Find(key, own, &range_of[slice.begin]);
      Counts counts{};
      for (const std::uint8_t range : std::span(&range_of[slice.begin], own.size()))
        ++counts[range];
      starts[slice.number] = counts;
    });

    std::uint32_t end = 0;
    for (std::size_t range = 0; range < Ranges::kMost; ++range) {
      const std::uint32_t first = end;
      for (Counts& of_slice : starts) end += std::exchange(of_slice[range], end);
      if (range % 2 == 1) {
        ScheduleTies(run, first, end, key.TextGoesOn(ranges.OnlyKeyOf(range)));
      } else if (end - first > 1) {
        others.push_back({run.begin + first, run.begin + end, run.key, run.text_offset});
      }
    }
    slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
      Counts next = starts[slice.number];
      for (std::size_t i = slice.begin; i < slice.end; ++i) rows[next[range_of[i]]++] = before[i];
    });
  }

  const Rows& rows_;
  std::span<const OrderKey> keys_;
  Array<std::uint32_t>& order_;
  Array<Run> runs_;
};

}  // namespace

void OrderRows(const Rows& rows, std::span<const OrderKey> keys, Array<std::uint32_t>& order,
               const Execution* execution) {
  order.clear();
  order.resize(rows.size);
  std::iota(order.begin(), order.end(), 0);
  RowSorter sorter(rows, keys, order);
  if (execution == nullptr) {
    sorter.Sort();
  } else {
    sorter.Sort(*execution);
  }
}

}  // namespace entable::internal
