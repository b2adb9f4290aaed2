#include "engine/exec/group_table.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <type_traits>

#include "common/cell.h"
#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/slices.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

constexpr std::uint64_t kHashOfNull = 0x6A09'E667'F3BC'C909;
constexpr std::size_t kLeastSlots = 16;
constexpr std::size_t kSlotsInCache = std::size_t{1} << 14;
constexpr std::size_t kSmallKeyLimit = std::size_t{1} << 16;

template <typename T, bool kFirst>
void HashColumn(const Vector& column, std::span<std::uint64_t> hashes) {
  const T* cells = column.cells<T>();
  const Bool* nulls = column.nulls;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const std::uint64_t hash = nulls != nullptr && nulls[i] != 0 ? kHashOfNull : HashCell(cells[i]);
    hashes[i] = kFirst ? hash : std::rotl(hashes[i], 23) * 0xD6E8'FEB8'6659'FD93 + hash;
  }
}

bool ArePairs(std::span<const Vector> columns) {
  return columns.size() == 2 && columns[0].type == Type::int32 && columns[1].type == Type::int32;
}

// Two INTs, such as a cell's x and y, hash as one number.
void HashPairs(const Vector& first, const Vector& second, std::span<std::uint64_t> hashes) {
  const auto* a = first.cells<std::uint32_t>();
  const auto* b = second.cells<std::uint32_t>();
  for (std::size_t i = 0; i < hashes.size(); ++i)
    hashes[i] = MixBits(std::uint64_t{a[i]} << 32 | b[i]);
  for (std::size_t i = 0; (first.nulls != nullptr || second.nulls != nullptr) && i < hashes.size();
       ++i) {
    if (first.is_null(i))
      hashes[i] = MixBits(kHashOfNull + (second.is_null(i) ? ~std::uint64_t{0} : b[i]));
    else if (second.is_null(i))
      hashes[i] = MixBits(~kHashOfNull + a[i]);
  }
}

void HashKeys(const Batch& keys, Array<std::uint64_t>& hashes) {
  hashes.clear();
  hashes.resize(keys.size);
  if (keys.columns.empty()) hashes.assign(keys.size, 0);
  if (ArePairs(keys.columns)) return HashPairs(keys.columns[0], keys.columns[1], hashes);
  for (const Vector& column : keys.columns) {
    VisitCell(column.type, [&]<typename T>(T) {
      if (&column == keys.columns.data()) return HashColumn<T, true>(column, hashes);
      return HashColumn<T, false>(column, hashes);
    });
  }
}

std::uint64_t HashAgain(std::uint64_t hash) { return MixBits(hash + 1); }

template <typename T>
bool SameKeyCell(const Vector& a, std::size_t a_row, const Vector& b, std::size_t b_row) {
  if (a.is_null(a_row) || b.is_null(b_row)) return a.is_null(a_row) == b.is_null(b_row);
  return CellEqual(a.cells<T>()[a_row], b.cells<T>()[b_row]);
}

}  // namespace

void GroupTable::Clear() {
  if (keys_.size == 0) return;
  // The next keys are likely to be as many as the last.
  slots_.assign(std::max(kLeastSlots, std::bit_ceil(4 * std::min(keys_.size, kSlotsInCache / 4))),
                {});
  small_.clear();
  filter_.clear();
  keys_.Clear();
}

std::span<std::uint32_t> GroupTable::FindOrAdd(const Batch& keys, Lookup& lookup) {
  lookup.groups_.clear();
  lookup.groups_.resize(keys.size);
  if (slots_.empty()) slots_.assign(kLeastSlots, {});
  filter_.clear();
  if (keys.columns.size() == 1 && keys.columns[0].nulls == nullptr) {
    const bool done = VisitCell(keys.columns[0].type, [&]<typename T>(T) {
      if constexpr (std::is_integral_v<T>) return FindOrAddSmall<T>(keys, lookup);
      return false;
    });
    if (done) return lookup.groups_;
  }

  if (keys.columns.size() == 1 && keys.columns[0].type == Type::entity &&
      keys.columns[0].nulls == nullptr) {
    return FindOrAddRuns({keys.columns[0].cells<Entity>(), keys.size}, lookup);
  }
  return FindOrAddHashed(keys, lookup);
}

// A join gives the pairs of one entity together, so only the first of each run is looked up.
std::span<std::uint32_t> GroupTable::FindOrAddRuns(std::span<const Entity> ids, Lookup& lookup) {
  lookup.begins_run_.resize(ids.size());
  lookup.run_heads_.resize(ids.size() + kSelectSlack);
  lookup.run_of_row_.resize(ids.size());
  Bool* __restrict begins = lookup.begins_run_.data();
  for (std::size_t row = 1; row < ids.size(); ++row)
    begins[row] = ids[row].bits() != ids[row - 1].bits() ? 1 : 0;
  if (!ids.empty()) begins[0] = 1;
  Entity* heads = lookup.run_heads_.data();
  Compress(begins, ids.data(), heads, sizeof(Entity), ids.size());
  const std::size_t runs = CountTrue(begins, ids.size());
  const Vector column{heads, nullptr, Type::entity};
  const std::span<const std::uint32_t> groups = FindOrAddHashed({runs, {&column, 1}}, lookup);
  std::uint32_t* __restrict out = lookup.run_of_row_.data();
  for (std::size_t row = 0, begun = 0; row < ids.size(); ++row) {
    begun += begins[row];
    out[row] = groups[begun - 1];
  }
  return lookup.run_of_row_;
}

std::span<std::uint32_t> GroupTable::FindOrAddHashed(const Batch& keys, Lookup& lookup) {
  HashKeys(keys, lookup.hashes_);
  Prefetch(lookup);
  lookup.rows_.clear();
  lookup.rows_.resize(keys.size);
  std::size_t added = 0;
  for (std::uint32_t row = 0; row < keys.size; ++row) {
    const std::size_t next = keys_.size + added;
    const std::uint32_t group = Claim(lookup.hashes_[row], next);
    lookup.groups_[row] = group;
    lookup.rows_[added] = row;
    added += group == next ? 1 : 0;
  }
  keys_.Append(keys, {lookup.rows_.data(), added});

  ListMismatches(keys, lookup);
  for (const std::uint32_t row : lookup.rows_) {
    std::uint32_t& group = lookup.groups_[row];
    for (std::uint64_t hash = lookup.hashes_[row]; !Matches(keys, row, group);) {
      hash = HashAgain(hash);
      group = Claim(hash, keys_.size);
      if (group == keys_.size) keys_.Append(keys, {&row, 1});
    }
  }
  return lookup.groups_;
}

bool GroupTable::AddAllOnThreads(Rows keys, const Execution& execution,
                                 Array<std::uint32_t>& groups) {
  // Each region of the slots costs a pass over all the hashes.
  constexpr std::size_t kMostRegions = 16;
  keys_ = std::move(keys);
  const Slices batches(execution, {MorselsFor(keys_.size), 4 * keys_.size});
  const auto for_each_batch = [&](const auto& step) {
    batches.ForEach([&](const Slice& morsels, std::size_t /*worker*/) {
      ColumnPicker slicer(keys_.columns.size());
      Lookup lookup;
      for (std::size_t morsel = morsels.begin; morsel < morsels.end; ++morsel) {
        const std::size_t first = morsel * kBatchRows;
        step(first, slicer.Slice(keys_, first, RowsInMorsel(morsel, keys_.size)), lookup);
      }
    });
  };

  Array<std::uint64_t> hashes(keys_.size);
  groups.resize(keys_.size);
  for_each_batch([&](std::size_t first, const Batch& batch, Lookup& lookup) {
    HashKeys(batch, lookup.hashes_);
    std::ranges::copy(lookup.hashes_, &hashes[first]);
    std::iota(&groups[first], &groups[first] + batch.size, first);
  });

  slots_.clear();
  slots_.resize(std::bit_ceil(std::max(kLeastSlots, 2 * keys_.size)));
  std::vector<Array<std::uint32_t>> left_over(std::min(execution.workers, kMostRegions));
  execution.threads->ForEach(left_over.size(), [&](std::size_t region, std::size_t /*worker*/) {
    const auto start_of = [&](std::size_t i) { return slots_.size() * i / left_over.size(); };
    FillSlots(start_of(region), start_of(region + 1), hashes, groups, left_over[region]);
  });
  for (const Array<std::uint32_t>& rows : left_over) {
    for (const std::uint32_t row : rows) groups[row] = Claim(hashes[row], row);
  }

  std::atomic<bool> collided = false;
  for_each_batch([&](std::size_t first, const Batch& batch, Lookup& lookup) {
    lookup.groups_.clear();
    lookup.groups_.append({&groups[first], batch.size});
    ListMismatches(batch, lookup);
    if (!lookup.rows_.empty()) collided = true;
  });
  if (collided) Clear();
  return !collided;
}

void GroupTable::FillSlots(std::size_t begin, std::size_t end,
                           std::span<const std::uint64_t> hashes, std::span<std::uint32_t> groups,
                           Array<std::uint32_t>& left_over) {
  constexpr std::size_t kRowsAhead = 16;
  const std::size_t mask = slots_.size() - 1;
  std::fill(slots_.data() + begin, slots_.data() + end, Slot());
  Array<std::uint32_t> rows(kBatchRows);
  for (std::size_t first = 0; first < hashes.size(); first += kBatchRows) {
    CheckInterrupt();
    std::size_t count = 0;
    for (std::size_t row = first; row < std::min(first + kBatchRows, hashes.size()); ++row) {
      rows[count] = static_cast<std::uint32_t>(row);
      count += (hashes[row] & mask) - begin < end - begin ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i) {
      Fetch(&slots_[hashes[rows[std::min(i + kRowsAhead, count - 1)]] & mask]);
      const std::uint32_t row = rows[i];
      std::size_t slot = hashes[row] & mask;
      while (slot < end && slots_[slot].group != kNoRow && slots_[slot].hash != hashes[row]) ++slot;
      if (slot == end) {
        left_over.push_back(row);
      } else if (slots_[slot].group == kNoRow) {
        slots_[slot] = {hashes[row], row};
      } else {
        groups[row] = slots_[slot].group;
      }
    }
  }
}

void GroupTable::Seal() {
  // A larger filter would not stay in the cache, nor repay the pass.
  constexpr std::size_t kMostSlotsFiltered = std::size_t{1} << 20;
  if (slots_.size() > kMostSlotsFiltered) return;
  if (filling_ == nullptr) filling_ = std::make_unique<std::atomic<Filling>>();
  *filling_ = Filling::kNotBegun;
  filter_.resize(slots_.size());
}

bool GroupTable::FillFilter() const {
  if (filter_.empty()) return false;
  Filling filling = *filling_;
  if (filling != Filling::kNotBegun || !filling_->compare_exchange_strong(filling, Filling::kBegun))
    return filling == Filling::kDone;
  const std::size_t mask = slots_.size() - 1;
  std::ranges::fill(filter_, 0);
  for (const Slot& slot : slots_)
    filter_[slot.hash & mask] |=
        static_cast<std::uint8_t>((slot.group != kNoRow ? 1 : 0) << (slot.hash >> 61));
  *filling_ = Filling::kDone;
  return true;
}

void GroupTable::FindThroughFilter(Lookup& lookup) const {
  const std::span<const std::uint64_t> hashes = lookup.hashes_;
  const std::uint8_t* filter = filter_.data();
  const std::size_t mask = slots_.size() - 1;
  lookup.rows_.resize(hashes.size());
  std::uint32_t* rows = lookup.rows_.data();
  std::size_t passed = 0;
  for (std::uint32_t row = 0; row < hashes.size(); ++row) {
    rows[passed] = row;
    passed += filter[hashes[row] & mask] >> (hashes[row] >> 61) & 1;
  }
  for (const std::uint32_t row : std::span(rows, passed)) Fetch(&slots_[hashes[row] & mask]);
  std::ranges::fill(lookup.groups_, kNoRow);
  for (const std::uint32_t row : std::span(rows, passed))
    lookup.groups_[row] = slots_[SlotOf(hashes[row])].group;
}

std::span<std::uint32_t> GroupTable::Find(const Batch& keys, Lookup& lookup) const {
  lookup.groups_.clear();
  if (keys_.size == 0) {
    lookup.groups_.resize(keys.size, kNoRow);
    return lookup.groups_;
  }
  lookup.groups_.resize(keys.size);
  HashKeys(keys, lookup.hashes_);
  if (lookup.mostly_misses_ && FillFilter()) {
    FindThroughFilter(lookup);
  } else {
    Prefetch(lookup);
    for (std::size_t row = 0; row < keys.size; ++row)
      lookup.groups_[row] = slots_[SlotOf(lookup.hashes_[row])].group;
  }
  lookup.mostly_misses_ =
      2 * static_cast<std::size_t>(std::ranges::count(lookup.groups_, kNoRow)) > keys.size;

  ListMismatches(keys, lookup);
  for (const std::uint32_t row : lookup.rows_) {
    std::uint32_t& group = lookup.groups_[row];
    for (std::uint64_t hash = lookup.hashes_[row]; group != kNoRow && !Matches(keys, row, group);) {
      hash = HashAgain(hash);
      group = slots_[SlotOf(hash)].group;
    }
  }
  return lookup.groups_;
}

template <typename T>
bool GroupTable::FindOrAddSmall(const Batch& keys, Lookup& lookup) {
  const T* cells = keys.columns[0].cells<T>();
  const std::size_t count = keys.size;
  const std::size_t limit = std::min(kSmallKeyLimit, 16 * count);
  std::uint32_t* groups = lookup.groups_.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t* small = small_.data();
    const std::size_t known = small_.size();
#pragma GCC unroll 4
    for (; i < count; ++i) {
      const auto key = static_cast<std::uint64_t>(cells[i]);
      if (key >= known || small[key] == kNoRow) [[unlikely]]
        break;
      groups[i] = small[key];
    }
    if (i == count) break;
    const auto key = static_cast<std::uint64_t>(cells[i]);
    if (key >= limit) return false;
    if (key >= known) small_.resize(key + 1, kNoRow);
    const auto row = static_cast<std::uint32_t>(i);
    for (std::uint64_t hash = HashCell(cells[i]);; hash = HashAgain(hash)) {
      groups[i] = Claim(hash, keys_.size);
      if (groups[i] == keys_.size) keys_.Append(keys, {&row, 1});
      if (Matches(keys, row, groups[i])) break;
    }
    small_[key] = groups[i];
  }
  return true;
}

inline std::size_t GroupTable::SlotOf(std::uint64_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot].hash != hash && slots_[slot].group != kNoRow) slot = (slot + 1) & mask;
  return slot;
}

inline std::uint32_t GroupTable::Claim(std::uint64_t hash, std::size_t next) {
  Slot& slot = slots_[SlotOf(hash)];
  if (slot.group != kNoRow) return slot.group;
  slot = {hash, static_cast<std::uint32_t>(next)};
  // A small table is kept sparser, since there a mispredicted probe costs more than a cache miss.
  if (next * (slots_.size() < kSlotsInCache ? 4 : 2) >= slots_.size()) Grow();
  return static_cast<std::uint32_t>(next);
}

void GroupTable::Grow() {
  Array<Slot> old;
  old.assign(slots_.size() * (slots_.size() < 16 * kSlotsInCache ? 4 : 2), {});
  old.swap(slots_);
  for (const Slot& slot : old) {
    if (slot.group != kNoRow) slots_[SlotOf(slot.hash)] = slot;
  }
}

void GroupTable::Prefetch(const Lookup& lookup) const {
  if (slots_.size() <= 2 * kSlotsInCache) return;
  for (const std::uint64_t hash : lookup.hashes_) {
    Fetch(&slots_[hash & (slots_.size() - 1)]);
  }
}

void GroupTable::ListMismatches(const Batch& keys, Lookup& lookup) const {
  lookup.rows_.clear();
  // The hash of one number is a bijection.
  bool is_exact =
      ArePairs(keys.columns) || (keys.columns.size() == 1 && !HasTextCells(keys.columns[0].type));
  for (std::size_t i = 0; i < keys.columns.size() && is_exact; ++i)
    is_exact = keys.columns[i].nulls == nullptr && keys_.columns[i].view().nulls == nullptr;
  for (std::size_t i = 0; i < keys.columns.size() && !is_exact; ++i) {
    const Vector& given = keys.columns[i];
    const Vector held = keys_.columns[i].view();
    VisitCell(given.type, [&]<typename T>(T) {
      for (std::uint32_t row = 0; row < keys.size; ++row) {
        const std::uint32_t group = lookup.groups_[row];
        if (group != kNoRow && !SameKeyCell<T>(given, row, held, group)) [[unlikely]] {
          lookup.rows_.push_back(row);
        }
      }
    });
  }
}

bool GroupTable::Matches(const Batch& keys, std::size_t row, std::uint32_t group) const {
  for (std::size_t i = 0; i < keys.columns.size(); ++i) {
    const bool same = VisitCell(keys.columns[i].type, [&]<typename T>(T) {
      return SameKeyCell<T>(keys.columns[i], row, keys_.columns[i].view(), group);
    });
    if (!same) return false;
  }
  return true;
}

const Bool* MarkFirstAppearances(std::span<const std::uint32_t> groups, std::size_t before,
                                 std::size_t after, Array<Bool>& mask) {
  // After the rows' flags come the new groups': whether each has had its row.
  mask.assign(groups.size() + after - before, 0);
  Bool* taken = mask.data() + groups.size();
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (groups[row] >= before) mask[row] = std::exchange(taken[groups[row] - before], 1) ^ 1;
  }
  return mask.data();
}

}  // namespace entable::internal
