// A node of a B+-tree, in one block of fixed capacity. Copies of a handle share the node.
//
//   | header | the words of each entry | their texts | in an inner node, the children |
//
// In an inner node, entry i > 0 is above all of child i - 1 and above none of child i. Entry 0
// repeats the parent's entry for this node, and means nothing on the tree's left edge.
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
  // Asks the cache for a node whose words take so many bytes, without waiting for its header.
  void Prefetch(std::size_t word_bytes) const { FetchBytes(header_, sizeof(Header) + word_bytes); }
  // How many entries from `first` on are not above `entry`, plus `first`.
  std::size_t UpperBound(const EntryLayout& layout, EntryView entry, std::size_t first) const;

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

  void Allocate(std::size_t width, std::size_t text_count, std::size_t capacity, bool leaf);
  static std::size_t BytesOf(std::size_t width, std::size_t text_count, std::size_t capacity,
                             bool leaf);
  std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(header_ + 1); }
  Text* texts() const {
    return reinterpret_cast<Text*>(words() + std::size_t{header_->capacity} * header_->width);
  }
  IndexNode* children() const {
    return reinterpret_cast<IndexNode*>(texts() +
                                        std::size_t{header_->capacity} * header_->text_count);
  }
  void CopyEntries(std::size_t at, EntryView first, std::size_t count) noexcept;
  void Shift(std::size_t from, std::size_t to) noexcept;
  IndexNode Clone() const;
  void Free() noexcept;

  Header* header_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_NODE_H_
