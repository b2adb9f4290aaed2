// How an index lays out and orders its entries.
//
// An entry is a few 64-bit words that compare as (keys, slot) does. Keys are packed from the top of
// the first word down, none across two words, and the row's slot is the bottom half of the last:
//
//   (k INT)                  | k | slot |
//   (source, target)         | source | target |  |   | slot |
//   (name TEXT, k INT NULL)  | the first 8 bytes |  | 1 k |  |   | slot |
//
// A key that may be NULL, the first aside, follows a bit that is 0 for NULL. A whole text, kept
// beside the words, breaks the ties of its word. The end of a link always lives, so it takes only
// its slot. No row has slot 0 or the highest one, so a bound never equals an entry.
#ifndef ENTABLE_STORAGE_INDEX_ENTRIES_H_
#define ENTABLE_STORAGE_INDEX_ENTRIES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "common/vector.h"
#include "storage/page/stored_text.h"
#include "storage/schema/schema.h"

namespace entable::internal {

// A borrowed entry.
struct EntryView {
  const std::uint64_t* words = nullptr;
  const Text* texts = nullptr;
};

class EntryLayout {
 public:
  struct Bits {
    std::uint32_t word = 0;
    std::uint32_t shift = 0;
  };
  struct Key {
    std::uint32_t field = 0;
    bool is_text = false;
    bool is_link_end = false;
    bool has_flag = false;
    Bits flag;
    Bits value;
    std::uint32_t text = 0;  // how many texts come before it
  };

  EntryLayout() = default;
  EntryLayout(const Component& component, std::span<const IndexKey> keys);

  // The first word of an entry that begins with two ends of a link, or with one and then a slot.
  static std::uint64_t WordOfLink(Entity first, Entity second) {
    return std::uint64_t{first.slot()} << kSlotBits | second.slot();
  }
  // For a key that is an entity.
  static std::uint32_t SlotOfFirstKey(EntryView entry) { return entry.words[0] >> kSlotBits; }

  std::span<const Key> keys() const { return keys_; }
  std::size_t width() const { return width_; }
  std::size_t text_count() const { return text_words_.size(); }

  std::uint32_t SlotOf(EntryView entry) const {
    return static_cast<std::uint32_t>(entry.words[width_ - 1]);
  }
  bool Less(EntryView a, EntryView b) const {
    return a.words[0] != b.words[0] ? a.words[0] < b.words[0] : Compare(a, b, 0) < 0;
  }
  bool SameKeys(EntryView a, EntryView b) const {
    return (a.words[0] ^ b.words[0]) >> (width_ == 1 ? kSlotBits : 0) == 0 &&
           Compare(a, b, kSlotBits) == 0;
  }
  // Whether a unique index refuses to hold both.
  bool Conflict(EntryView a, EntryView b) const { return SameKeys(a, b) && !HasNull(a); }
  bool HasNull(EntryView entry) const;
  std::uint64_t HashKeys(EntryView entry) const;

  void RenumberFields(std::span<const IndexKey> keys) {
    for (std::size_t i = 0; i < keys.size(); ++i) keys_[i].field = keys[i].field;
  }

 private:
  static constexpr std::uint32_t kSlotBits = 32;

  // Below, at or above 0. Leaves out the lowest `ignored` bits.
  int Compare(EntryView a, EntryView b, std::uint32_t ignored) const;

  std::vector<Key> keys_;
  std::vector<std::uint32_t> text_words_;
  std::size_t width_ = 0;
};

// Spells the keys of a lookup, or a bound, one at a time. Borrows long texts.
class EntryBuilder {
 public:
  explicit EntryBuilder(const EntryLayout& layout)
      : layout_(&layout), words_(layout.width()), texts_(layout.text_count()) {}

  EntryView view() const { return {words_.data(), texts_.data()}; }

  void Clear();
  // Takes the first row, which for the first key is not NULL.
  void AddKey(const Vector& value);
  // Says of the next key only that it is not NULL. No key can follow.
  void AddNotNull();
  // Until this is called it is below every entry that begins with its keys, and then above.
  void RaiseRest();

 private:
  const EntryLayout* layout_;
  std::size_t added_ = 0;
  absl::InlinedVector<std::uint64_t, 4> words_;
  absl::InlinedVector<Text, 2> texts_;
};

// Entries side by side. Their long texts must be stored ones, and are shared.
class EntryList {
 public:
  // Empties it, and keeps the memory.
  void Reset(const EntryLayout& layout) noexcept {
    Truncate(0);
    width_ = layout.width();
    text_count_ = layout.text_count();
  }

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return words_.bytes(); }
  EntryView operator[](std::size_t i) const {
    return {words_.data() + i * width_, texts_.data() + i * text_count_};
  }

  void Truncate(std::size_t size) noexcept {
    size_ = size;
    words_.resize(size * width_);
    texts_.Truncate(size * text_count_);
  }
  void reserve(std::size_t count) { words_.reserve(count * width_); }
  // One for each id, struck if its first key is NULL. key_of(field) has a row for each.
  using KeyReader = absl::FunctionRef<Vector(std::uint32_t field)>;
  void Append(const EntryLayout& layout, std::span<const Entity> ids, KeyReader key_of);
  // Keeps the place of an entry, but gives it slot 0.
  void Strike(std::size_t i) {
    words_[(i + 1) * width_ - 1] = 0;
    may_have_struck_ = true;
  }
  void DropStruck() noexcept {
    if (std::exchange(may_have_struck_, false)) Compact();
  }
  void Sort(const EntryLayout& layout);

 private:
  void Compact() noexcept;

  Array<std::uint64_t> words_;
  StoredTexts texts_;
  std::size_t size_ = 0;
  std::size_t width_ = 0;
  std::size_t text_count_ = 0;
  bool may_have_struck_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_ENTRIES_H_
