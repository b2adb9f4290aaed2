// How an index lays out and orders its entries.
//
// An entry is a few 64-bit words that compare as its keys do, then the row's id. A key that may be
// NULL, the first aside, follows a word that is 0 for NULL and else 1. The word of a TEXT key is
// its first 8 bytes, and the whole text, kept beside the words, breaks ties.
#ifndef ENTABLE_STORAGE_INDEX_ENTRIES_H_
#define ENTABLE_STORAGE_INDEX_ENTRIES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/vector.h"
#include "storage/page/stored_text.h"
#include "storage/schema/schema.h"

namespace entable::internal {

// A borrowed entry, or the first words of one.
struct EntryView {
  const std::uint64_t* words = nullptr;
  const Text* texts = nullptr;
};

struct EntryLayout {
  enum class Word : std::uint8_t { kValue, kText, kNotNull };

  EntryLayout() = default;
  EntryLayout(const Component& component, std::span<const IndexKey> keys);

  std::size_t width() const { return words.size(); }
  Entity IdOf(EntryView entry) const {
    const std::uint64_t bits = entry.words[width() - 1];
    return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
  }
  bool HasNull(EntryView entry) const;
  // Below, at or above 0, by the first `count` words.
  int Compare(EntryView a, EntryView b, std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (a.words[i] != b.words[i]) return a.words[i] < b.words[i] ? -1 : 1;
      if (words[i] != Word::kText) continue;
      if (!(*a.texts == *b.texts)) return *a.texts < *b.texts ? -1 : 1;
      ++a.texts;
      ++b.texts;
    }
    return 0;
  }

  std::vector<Word> words;
  std::size_t text_count = 0;
};

// Spells an entry, or its beginning, a key at a time. Borrows long texts.
class EntryBuilder {
 public:
  explicit EntryBuilder(const EntryLayout& layout) : layout_(&layout) {}

  EntryView view() const { return {words_.data(), texts_.data()}; }
  std::size_t size() const { return words_.size(); }

  void Clear();
  void AddKey(const Vector& values, std::size_t row);
  // Says of the next key only that it is not NULL. Nothing can follow.
  void AddNotNull();
  void AddId(Entity id) { words_.push_back(id.bits()); }

 private:
  const EntryLayout* layout_;
  absl::InlinedVector<std::uint64_t, 16> words_;
  absl::InlinedVector<Text, 4> texts_;
};

// Entries side by side. Their long texts must be stored ones, and are shared.
class EntryList {
 public:
  EntryList() = default;
  explicit EntryList(const EntryLayout& layout)
      : width_(static_cast<std::uint16_t>(layout.width())),
        text_count_(static_cast<std::uint16_t>(layout.text_count)) {}

  std::size_t size() const { return size_; }
  EntryView operator[](std::size_t i) const {
    return {words_.data() + i * width_, texts_.data() + i * text_count_};
  }
  std::span<const std::uint64_t> words() const { return words_; }

  void reserve(std::size_t count) { words_.reserve(count * width_); }
  // Inserts `count` entries that lie side by side in another list.
  void Insert(std::size_t at, EntryView first, std::size_t count = 1);
  void Erase(std::size_t at, std::size_t count = 1);

 private:
  Array<std::uint64_t> words_;
  StoredTexts texts_;
  std::uint32_t size_ = 0;
  std::uint16_t width_ = 0;
  std::uint16_t text_count_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_ENTRIES_H_
