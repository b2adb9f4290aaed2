#include "storage/index/node.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace entable::internal {

IndexNode::IndexNode(const EntryLayout& layout, std::size_t capacity, bool leaf) {
  Allocate(layout.width(), layout.text_count(), capacity, leaf);
}

std::size_t IndexNode::BytesOf(std::size_t width, std::size_t text_count, std::size_t capacity,
                               bool leaf) {
  return sizeof(Header) + capacity * (width * sizeof(std::uint64_t) + text_count * sizeof(Text) +
                                      (leaf ? 0 : sizeof(IndexNode)));
}

void IndexNode::Allocate(std::size_t width, std::size_t text_count, std::size_t capacity,
                         bool leaf) {
  header_ = new (AllocateBlock(BytesOf(width, text_count, capacity, leaf)))
      Header{.refs = {},
             .width = static_cast<std::uint16_t>(width),
             .text_count = static_cast<std::uint16_t>(text_count),
             .capacity = static_cast<std::uint8_t>(capacity),
             .size = 0,
             .leaf = leaf};
  if (!leaf) std::uninitialized_default_construct_n(children(), capacity);
}

IndexNode IndexNode::Clone() const {
  IndexNode clone;
  clone.Allocate(header_->width, header_->text_count, header_->capacity, is_leaf());
  clone.AppendFrom(*this, 0);
  return clone;
}

void IndexNode::Free() noexcept {
  ReleaseTexts({texts(), size() * header_->text_count});
  if (!is_leaf()) std::destroy_n(children(), size());
  FreeBlock(header_, BytesOf(header_->width, header_->text_count, header_->capacity, is_leaf()));
}

std::size_t IndexNode::UpperBound(const EntryLayout& layout, EntryView entry,
                                  std::size_t first) const {
  const std::uint64_t* all = words();
  const std::size_t width = header_->width;
  const std::uint64_t sought = entry.words[0];
  // Counting, first by strides, loads its keys side by side, where halving waits for each.
  constexpr std::size_t kStride = 8;
  const std::size_t end = size();
  std::size_t below = 0;
  for (std::size_t i = first + kStride - 1; i < end; i += kStride) below += all[i * width] < sought;
  first += below * kStride;
  below = 0;
  for (std::size_t i = first; i < std::min(first + kStride - 1, end); ++i)
    below += all[i * width] < sought;
  first += below;
  if (first == end || all[first * width] != sought) return first;
  if (width == 1 && header_->text_count == 0) return first + 1;
  if (first + 1 == end || all[(first + 1) * width] != sought)
    return first + static_cast<std::size_t>(!layout.Less(entry, (*this)[first]));
  for (std::size_t count = end - first; count != 0; count /= 2) {
    const std::size_t middle = first + count / 2;
    // Kept free of branches that depend on the keys, but for the rare tie.
    bool passed = all[middle * width] < sought;
    if (all[middle * width] == sought) [[unlikely]]
      passed = !layout.Less(entry, (*this)[middle]);
    first += static_cast<std::size_t>(passed) * (count - count / 2);
  }
  return first;
}

void IndexNode::CopyEntries(std::size_t at, EntryView first, std::size_t count) noexcept {
  // Mostly a few, for which a call of memmove costs more.
  std::uint64_t* to = words() + at * header_->width;
  for (std::size_t i = 0, end = count * header_->width; i < end; ++i) to[i] = first.words[i];
  if (header_->text_count == 0) return;
  std::copy_n(first.texts, count * header_->text_count, texts() + at * header_->text_count);
  RetainTexts({first.texts, count * header_->text_count});
}

// Moves the entries from `from` on so that they begin at `to`.
void IndexNode::Shift(std::size_t from, std::size_t to) noexcept {
  const std::size_t count = size() - from;
  const auto shift = [&](auto* items, std::size_t each) {
    if (each != 0)
      std::memmove(items + to * each, items + from * each, count * each * sizeof *items);
  };
  shift(words(), header_->width);
  shift(texts(), header_->text_count);
  if (!is_leaf() && to < from) {
    std::move(children() + from, children() + size(), children() + to);
  } else if (!is_leaf()) {
    std::move_backward(children() + from, children() + size(), children() + to + count);
  }
  header_->size = static_cast<std::uint8_t>(to + count);
}

void IndexNode::Insert(std::size_t at, EntryView entry, IndexNode child) noexcept {
  ENTABLE_ASSERT(!shared() && room() != 0 && at <= size() && is_leaf() == !child);
  Shift(at, at + 1);
  CopyEntries(at, entry, 1);
  if (child) children()[at] = std::move(child);
}

void IndexNode::Append(EntryView first, std::size_t count) noexcept {
  ENTABLE_ASSERT(!shared() && count <= room());
  CopyEntries(size(), first, count);
  header_->size = static_cast<std::uint8_t>(size() + count);
}

void IndexNode::AppendFrom(const IndexNode& other, std::size_t first) noexcept {
  ENTABLE_ASSERT(is_leaf() == other.is_leaf());
  if (!is_leaf()) {
    std::copy(other.children() + first, other.children() + other.size(), children() + size());
  }
  Append(other[first], other.size() - first);
}

void IndexNode::Erase(std::size_t at, std::size_t count) noexcept {
  ENTABLE_ASSERT(!shared() && count != 0 && at + count <= size());
  if (header_->text_count != 0)
    ReleaseTexts({texts() + at * header_->text_count, count * header_->text_count});
  if (!is_leaf()) std::fill_n(children() + at, count, IndexNode());
  Shift(at + count, at);
}

}  // namespace entable::internal
