// A node of a B+-tree, in one block of fixed capacity. Copies of a handle share the node.
//
//   | header | the words of each entry | their texts | in an inner node, the children |
//
// In an inner node, entry i > 0 is above all of child i - 1 and above none of child i. Entry 0
// repeats the parent's entry for this node, and means nothing on the tree's left edge.
//
// There are words for kMostEntries whatever the capacity, and past the last entry each first word
// is all ones. So a search looks at the same places in every node, and has no loop to end.
#ifndef ENTABLE_STORAGE_INDEX_NODE_H_
#define ENTABLE_STORAGE_INDEX_NODE_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "common/assert.h"
#include "storage/index/entries.h"
#include "storage/page/cow.h"

namespace entable::internal {

class IndexNode {
 public:
  static constexpr std::size_t kMostEntries = 64;

  IndexNode() noexcept : header_(nullptr) {}
  IndexNode(const EntryLayout& layout, std::size_t capacity, bool leaf);
  IndexNode(const IndexNode& other) noexcept : header_(other.header_) {
    if (header_ != nullptr) header_->refs.Retain();
  }
  IndexNode(IndexNode&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  IndexNode& operator=(IndexNode other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~IndexNode() {
    if (header_ != nullptr && header_->refs.Release()) Free();
  }

  explicit operator bool() const { return header_ != nullptr; }
  bool shared() const { return header_->refs.shared(); }
  bool is_leaf() const { return header_->leaf; }
  std::size_t size() const { return header_->size; }
  std::size_t room() const { return header_->capacity - size(); }
  EntryView operator[](std::size_t i) const {
    return {words() + i * header_->width, texts() + i * header_->text_count};
  }
  const IndexNode& child(std::size_t i) const { return children()[i]; }
  // Asks the cache for the words, without waiting for the header. `Width` is a constant or a
  // number.
  template <typename Width>
  [[gnu::always_inline]] void Prefetch(Width width) const {
    constexpr std::size_t kLines = kMostEntries * sizeof(std::uint64_t) / kBlockAlignment;
#pragma GCC unroll 9
    for (std::size_t i = 0; i <= kLines; ++i) {
      FetchPast(header_, i * kBlockAlignment);
      if (width != 1 && i != 0) FetchPast(header_, (kLines + i) * kBlockAlignment);
    }
  }
  // How many entries are not above `entry`. In an inner node the first always counts.
  template <typename Width>
  std::size_t UpperBound(const EntryLayout& layout, Width width, EntryView entry) const;

  // Makes it this handle's alone, which the rest of these require.
  void Unshare() {
    if (shared()) *this = Clone();
  }
  IndexNode& mutable_child(std::size_t i) {
    ENTABLE_ASSERT(!shared() && !is_leaf() && i < size());
    return children()[i];
  }
  // REQUIRES: there is room. `child` is for an inner node.
  void Insert(std::size_t at, EntryView entry, IndexNode child = {}) noexcept;
  // Appends `count` entries that lie side by side, to a leaf.
  void Append(EntryView first, std::size_t count) noexcept;
  // Appends the entries and the children of `other`, from `first` on.
  void AppendFrom(const IndexNode& other, std::size_t first) noexcept;
  void Erase(std::size_t at, std::size_t count) noexcept;

 private:
  struct Header {
    RefCount refs;
    std::uint16_t width;
    std::uint16_t text_count;
    std::uint8_t capacity;
    std::uint8_t size;
    bool leaf;
  };

  static constexpr std::size_t kStride = 8;
  static_assert(kStride * kStride == kMostEntries);

  // Among the words that lie 1 to kStride - 1 steps on.
  [[gnu::always_inline]] static std::size_t CountBelow(const std::uint64_t* from, std::size_t step,
                                                       std::uint64_t sought) {
    std::size_t below = 0;
#pragma GCC unroll 7
    for (std::size_t i = 1; i < kStride; ++i) below += from[i * step] < sought ? 1 : 0;
    return below;
  }
  void Allocate(std::size_t width, std::size_t text_count, std::size_t capacity, bool leaf);
  static std::size_t BytesOf(std::size_t width, std::size_t text_count, std::size_t capacity,
                             bool leaf);
  std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(header_ + 1); }
  Text* texts() const { return reinterpret_cast<Text*>(words() + kMostEntries * header_->width); }
  IndexNode* children() const {
    return reinterpret_cast<IndexNode*>(texts() +
                                        std::size_t{header_->capacity} * header_->text_count);
  }
  // From `first` on, where the first words tie.
  [[gnu::noinline]] std::size_t BreakTie(const EntryLayout& layout, EntryView entry,
                                         std::size_t first) const;
  void CopyEntries(std::size_t at, EntryView first, std::size_t count) noexcept;
  void Shift(std::size_t from, std::size_t to) noexcept;
  [[gnu::noinline]] IndexNode Clone() const;
  [[gnu::noinline]] void Free() noexcept;

  Header* header_;
};

// Counting, first by strides, loads its keys side by side, where halving waits for each.
template <typename Width>
[[gnu::always_inline]] inline std::size_t IndexNode::UpperBound(const EntryLayout& layout,
                                                                Width width,
                                                                EntryView entry) const {
  const std::uint64_t sought = entry.words[0];
  std::size_t at = kStride * CountBelow(words(), kStride * width, sought);
  at += CountBelow(words() + at * width, width, sought) +
        static_cast<std::size_t>(!is_leaf() || words()[0] < sought);
  if (at == size() || words()[at * width] != sought) return at;
  return width == 1 ? at + 1 : BreakTie(layout, entry, at);
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_NODE_H_
