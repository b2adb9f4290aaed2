// An index that keeps up with agents as they move: a hash table on a key and a cell of a grid.
//
// Each axis has a power of two of cells, round which space wraps, so any box covers distinct
// buckets, and a torus needs nothing more. Putting or erasing a row takes constant time. The order
// of a bucket follows from the rows that were put and erased, and from nothing else.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_LIVE_INDEX_H_
#define ENTABLE_ENGINE_EXEC_TURNS_LIVE_INDEX_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "common/cell.h"
#include "common/memory.h"
#include "storage/page/selection.h"

namespace entable::internal {

class LiveIndex {
 public:
  using Point = std::array<double, 3>;
  static constexpr double kEndless = std::numeric_limits<double>::infinity();

  struct Entry {
    Point at;  // finite, and within the size of each axis
    std::uint64_t key;
    Entity id;
  };
  struct Region {
    Point centre = {};
    Point half = {};
    // The squared distance from the centre is above the first, and at most the second.
    double inner = -1;
    double outer = kEndless;
  };
  struct Shape {
    std::size_t axes = 0;
    // kEndless for an axis that is not a circle.
    Point sizes = {kEndless, kEndless, kEndless};
    // Of the usual region. If they are 0, the density of the rows chooses the cells.
    Point widths = {};
  };

  void Build(const Shape& shape, std::span<const Entry> entries);
  // Whether it has outgrown its buckets, or its cells have cost more than building it again would.
  bool is_worn() const { return size_ > 2 * buckets_.size() || waste_ > 16 * buckets_.size(); }
  double cell_size() const { return 1 / scales_[0]; }

  // These go by the slot of the id.
  void Put(const Entry& entry);
  void Erase(Entity id);
  bool Contains(Entity id) const;

  // What these give are positions, good until the next call.
  const Entry& at(std::size_t position) const { return pool_[position]; }
  // For no axes. It may give entries of other keys too.
  Selection Find(std::uint64_t key) const {
    const Bucket& bucket = buckets_[MixBits(key) & mask_];
    return Selection::Run(bucket.begin, bucket.size);
  }
  Selection Find(std::uint64_t key, const Region& region);
  // Whether Find would look at every cell.
  bool Covers(const Region& region) const;

 private:
  struct Bucket {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;
  };
  struct Place {
    std::uint32_t bucket = 0;
    std::uint32_t offset = 0;
  };
  struct Cells {
    std::uint64_t first = 0;
    std::uint64_t count = 1;
  };

  void ChooseCells(std::span<const Entry> entries, int bucket_bits);
  std::uint64_t CellOf(std::size_t axis, double at) const;
  Cells CellsOf(std::size_t axis, const Region& region) const;
  std::uint32_t BucketOf(const Entry& entry) const;
  const Place* PlaceOf(Entity id) const;
  void Append(std::uint32_t bucket, const Entry& entry);
  template <std::size_t kAxes, bool kIsBox>
  Selection Sift(std::uint64_t key, Region region);

  Shape shape_;
  Point scales_ = {};  // cells in a unit of length
  std::array<std::uint64_t, 3> cell_masks_ = {};
  std::array<int, 3> shifts_ = {};
  std::uint64_t mask_ = 0;
  Array<Bucket> buckets_;
  Array<Entry> pool_;
  Array<Place> places_;  // by slot; one counts only if the entry there agrees
  Array<std::uint32_t> found_;
  std::size_t size_ = 0;
  std::size_t waste_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_LIVE_INDEX_H_
