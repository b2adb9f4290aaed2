// Texts that storage owns. A long one points into a counted heap block, which pages and index nodes
// share, so moving a row copies no text. The cells of objects are held in the same way.
#ifndef ENTABLE_STORAGE_PAGE_STORED_TEXT_H_
#define ENTABLE_STORAGE_PAGE_STORED_TEXT_H_

#include <cstddef>
#include <span>

#include "common/memory.h"
#include "common/text.h"

namespace entable::internal {

// These take only texts that came from a StoredTexts.
void RetainTexts(std::span<const Text> texts) noexcept;
void ReleaseTexts(std::span<const Text> texts) noexcept;

inline void AssignText(Text& cell, const Text& stored) noexcept {
  if (!stored.is_inline()) RetainTexts({&stored, 1});
  if (!cell.is_inline()) ReleaseTexts({&cell, 1});
  cell = stored;
}

// A list that holds a reference to each of its texts.
class StoredTexts {
 public:
  StoredTexts() = default;
  StoredTexts(const StoredTexts& other) : texts_(other.texts_) { RetainTexts(texts_); }
  StoredTexts(StoredTexts&&) = default;
  StoredTexts& operator=(StoredTexts other) noexcept {
    texts_.swap(other.texts_);
    return *this;
  }
  ~StoredTexts() { ReleaseTexts(texts_); }

  const Text* data() const { return texts_.data(); }
  Text* mutable_data() { return texts_.data(); }
  std::size_t size() const { return texts_.size(); }

  // Takes any text, and copies its bytes.
  void AppendCopy(const Text& text);
  // Shares texts that are stored already, in another list or a page.
  void Append(std::span<const Text> stored) {
    texts_.append(stored);
    RetainTexts(stored);
  }
  // Gives the first of them, for AssignText.
  Text* AppendEmpty(std::size_t count) {
    texts_.resize(texts_.size() + count, Text());
    return texts_.end() - count;
  }
  // Keeps the memory.
  void Truncate(std::size_t size) noexcept {
    if (size == texts_.size()) return;
    ReleaseTexts({texts_.data() + size, texts_.size() - size});
    texts_.resize(size);
  }

 private:
  Array<Text> texts_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_STORED_TEXT_H_
