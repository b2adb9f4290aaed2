#include "storage/index/node.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace entable::internal {
namespace {

constexpr std::uint64_t kNoWord = ~std::uint64_t{0};

}  // namespace

IndexNode::IndexNode(const EntryLayout& layout, std::size_t capacity, bool leaf) {
  Allocate(layout.width(), layout.text_count(), capacity, leaf);
}

std::size_t IndexNode::BytesOf(std::size_t width, std::size_t text_count, std::size_t capacity,
                               bool leaf) {
  return sizeof(Header) + kMostEntries * width * sizeof(std::uint64_t) +
         capacity * (text_count * sizeof(Text) + (leaf ? 0 : sizeof(IndexNode)));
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
  std::fill_n(words(), kMostEntries * width, kNoWord);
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

std::size_t IndexNode::BreakTie(const EntryLayout& layout, EntryView entry,
                                std::size_t first) const {
  // Few entries tie as a rule, so the steps begin short.
  const auto is_passed = [&](std::size_t i) { return !layout.Less(entry, (*this)[i]); };
  std::size_t count = 1;
  for (; first + count <= size() && is_passed(first + count - 1); count *= 2) first += count;
  for (count = std::min(count - 1, size() - first); count != 0; count /= 2)
    first += static_cast<std::size_t>(is_passed(first + count / 2)) * (count - count / 2);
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
  for (std::size_t i = size(); i < size() + count; ++i) words()[i * header_->width] = kNoWord;
}

}  // namespace entable::internal
