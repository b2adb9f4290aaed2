#include "engine/exec/turns/live_index.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/failure.h"
#include "common/limits.h"

namespace entable::internal {
namespace {

constexpr int kMostCellBits = 40;

// The least power of two that is at least `count`, as its exponent.
int BitsFor(double count) {
  return count > 1 ? std::bit_width(static_cast<std::uint64_t>(std::min(count, 0x1p40))) : 0;
}

}  // namespace

void LiveIndex::Build(const Shape& shape, std::span<const Entry> entries) {
  constexpr std::size_t kFewestBuckets = 64;
  shape_ = shape;
  buckets_.assign(std::bit_ceil(std::max(entries.size(), kFewestBuckets)), Bucket());
  mask_ = buckets_.size() - 1;
  ChooseCells(entries, std::popcount(mask_));
  found_.resize(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    ++buckets_[found_[i] = BucketOf(entries[i])].capacity;
  std::uint32_t end = 0;
  for (Bucket& bucket : buckets_) {
    bucket.begin = end;
    end += bucket.capacity += bucket.capacity / 4;
  }
  pool_.resize(end);
  size_ = waste_ = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) Append(found_[i], entries[i]);
}

// Only arithmetic that rounds alike everywhere may choose, as the cells show in the order of rows.
void LiveIndex::ChooseCells(std::span<const Entry> entries, int bucket_bits) {
  Point spreads = {};
  for (std::size_t axis = 0; axis < shape_.axes && !entries.empty(); ++axis) {
    // The middle four fifths of a sample, so that a few strays do not count.
    std::array<double, 41> sample{};
    for (std::size_t i = 0; i < sample.size(); ++i)
      sample[i] = entries[MixBits(i + 1) % entries.size()].at[axis];
    std::ranges::sort(sample);
    spreads[axis] = std::min(1e300, 1.5 * (sample[36] - sample[4]));
  }
  const auto cells_of = [&](double side) {
    double cells = 1;
    for (const double spread : spreads) cells *= std::max(1.0, spread / side);
    return cells;
  };
  double dense_side = std::max(1e-100, std::ranges::max(spreads));
  for (int i = 0;
       i < kMostCellBits && 4 * cells_of(dense_side) < static_cast<double>(entries.size()); ++i)
    dense_side /= 1.5;

  std::array<int, 3> most_bits = {};
  std::array<int, 3> wanted_bits = {};
  scales_ = {};
  for (std::size_t axis = 0; axis < shape_.axes; ++axis) {
    const double width = shape_.widths[axis];
    const double side =
        width > 0 ? std::clamp(std::max(width / 2, std::min(dense_side, width)), 1e-100, 1e300)
                  : dense_side;
    const double size = shape_.sizes[axis];
    most_bits[axis] = size == kEndless ? kMostCellBits : BitsFor(size / side / 1.5);
    scales_[axis] =
        size == kEndless ? 1 / side : std::min(1e300, std::ldexp(1 / size, most_bits[axis]));
    wanted_bits[axis] = BitsFor(spreads[axis] * scales_[axis]);
  }
  std::array<int, 3> bits = {};
  for (int spent = 0; spent < bucket_bits; ++spent) {
    std::size_t best = shape_.axes;
    for (std::size_t axis = 0; axis < shape_.axes; ++axis) {
      if (bits[axis] == most_bits[axis] || bits[axis] > wanted_bits[axis] + 1) continue;
      if (best == shape_.axes || wanted_bits[axis] - bits[axis] > wanted_bits[best] - bits[best])
        best = axis;
    }
    if (best != shape_.axes) ++bits[best];
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cell_masks_[axis] = (std::uint64_t{1} << bits[axis]) - 1;
    shifts_[axis] = axis == 0 ? 0 : shifts_[axis - 1] + bits[axis - 1];
  }
}

inline std::uint64_t LiveIndex::CellOf(std::size_t axis, double at) const {
  const double scaled = std::clamp(at * scales_[axis], -0x1p60, 0x1p60);
  const auto whole = static_cast<std::int64_t>(scaled);
  return static_cast<std::uint64_t>(whole - (scaled < static_cast<double>(whole) ? 1 : 0));
}

inline LiveIndex::Cells LiveIndex::CellsOf(std::size_t axis, const Region& region) const {
  if (axis >= shape_.axes) return {};
  const std::uint64_t first = CellOf(axis, region.centre[axis] - region.half[axis]);
  const std::uint64_t last = CellOf(axis, region.centre[axis] + region.half[axis]);
  return {first, std::min(last - first, cell_masks_[axis]) + 1};
}

inline std::uint32_t LiveIndex::BucketOf(const Entry& entry) const {
  std::uint64_t hash = MixBits(entry.key);
  for (std::size_t axis = 0; axis < shape_.axes; ++axis)
    hash += (CellOf(axis, entry.at[axis]) & cell_masks_[axis]) << shifts_[axis];
  return static_cast<std::uint32_t>(hash & mask_);
}

inline const LiveIndex::Place* LiveIndex::PlaceOf(Entity id) const {
  if (id.slot() >= places_.size()) return nullptr;
  const Place& place = places_[id.slot()];
  if (place.bucket > mask_) return nullptr;
  const Bucket& bucket = buckets_[place.bucket];
  const bool agrees =
      place.offset < bucket.size && pool_[bucket.begin + place.offset].id.slot() == id.slot();
  return agrees ? &place : nullptr;
}

bool LiveIndex::Contains(Entity id) const { return PlaceOf(id) != nullptr; }

void LiveIndex::Append(std::uint32_t number, const Entry& entry) {
  Bucket& bucket = buckets_[number];
  if (bucket.size == bucket.capacity) {
    const std::size_t begin = pool_.size();
    const std::size_t capacity = 2 * std::size_t{bucket.size} + 2;
    if (begin + capacity > kMaxRows) Fail(ErrorCode::limit, "FOR EACH searches too many rows");
    pool_.resize(begin + capacity);
    std::copy_n(pool_.data() + bucket.begin, bucket.size, &pool_[begin]);
    bucket.begin = static_cast<std::uint32_t>(begin);
    bucket.capacity = static_cast<std::uint32_t>(capacity);
  }
  if (entry.id.slot() >= places_.size())
    places_.resize(std::size_t{entry.id.slot()} * 3 / 2 + 1, Place());
  places_[entry.id.slot()] = {number, bucket.size};
  pool_[bucket.begin + bucket.size++] = entry;
  ++size_;
}

void LiveIndex::Put(const Entry& entry) {
  const std::uint32_t bucket = BucketOf(entry);
  if (const Place* place = PlaceOf(entry.id); place != nullptr && place->bucket == bucket) {
    pool_[buckets_[bucket].begin + place->offset] = entry;
    return;
  }
  Erase(entry.id);
  Append(bucket, entry);
}

void LiveIndex::Erase(Entity id) {
  const Place* place = PlaceOf(id);
  if (place == nullptr) return;
  Bucket& bucket = buckets_[place->bucket];
  const Entry& last = pool_[bucket.begin + --bucket.size];
  places_[last.id.slot()].offset = place->offset;
  pool_[bucket.begin + place->offset] = last;
  --size_;
}

// A box is one that does not wrap, and has no ball inside.
template <std::size_t kAxes, bool kIsBox>
Selection LiveIndex::Sift(std::uint64_t key, const Region region) {
  const Point sizes = shape_.sizes;
  const auto holds = [&](const Entry& entry) {
    std::uint32_t is_inside = entry.key == key ? 1 : 0;
    double square = 0;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      double gap = std::abs(entry.at[axis] - region.centre[axis]);
      if (!kIsBox) gap = std::min(gap, sizes[axis] - gap);
      is_inside &= region.half[axis] >= gap ? 1 : 0;
      square += gap * gap;
    }
    return kIsBox ? is_inside
                  : is_inside & (square > region.inner ? 1 : 0) & (region.outer >= square ? 1 : 0);
  };
  const std::array cells = {CellsOf(0, region), CellsOf(1, region),
                            kAxes == 3 ? CellsOf(2, region) : Cells()};
  const auto part = [&](std::size_t axis, std::uint64_t step) {
    return ((cells[axis].first + step) & cell_masks_[axis]) << shifts_[axis];
  };
  found_.resize(size_ + 1);
  std::uint32_t* out = found_.data();
  const Entry* pool = pool_.data();
  std::size_t work = 0;
  for (std::uint64_t z = 0; z < cells[2].count; ++z) {
    for (std::uint64_t y = 0; y < cells[1].count; ++y) {
      const std::uint64_t row = MixBits(key) + part(2, z) + part(1, y);
      for (std::uint64_t x = 0; x < cells[0].count; ++x) {
        const Bucket bucket = buckets_[(row + part(0, x)) & mask_];
        for (std::uint32_t i = bucket.begin; i < bucket.begin + bucket.size; ++i) {
          *out = i;
          out += holds(pool[i]);
        }
        work += 1 + bucket.size;
      }
    }
  }
  const std::span found(found_.data(), out);
  constexpr std::size_t kUsualWork = 128;
  waste_ += work - std::min(work, kUsualWork + 16 * found.size());
  return Selection::List(found);
}

Selection LiveIndex::Find(std::uint64_t key, const Region& region) {
  if (shape_.axes == 3) return Sift<3, false>(key, region);
  const bool is_box = region.inner < 0 && region.outer == kEndless && shape_.sizes[0] == kEndless &&
                      shape_.sizes[1] == kEndless;
  return is_box ? Sift<2, true>(key, region) : Sift<2, false>(key, region);
}

bool LiveIndex::Covers(const Region& region) const {
  for (std::size_t axis = 0; axis < shape_.axes; ++axis) {
    if (CellsOf(axis, region).count <= cell_masks_[axis]) return false;
  }
  return true;
}

}  // namespace entable::internal
