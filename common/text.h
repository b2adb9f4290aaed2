// The 16-byte cell of a TEXT column, and an arena to hold the bytes of long ones.
//
// Up to 12 bytes live in the cell itself. A longer text keeps its first 4 there and points to the
// whole, which it does not own. Unused bytes are zero, so all-zero bytes are the empty text.
// It is also the cell of an OBJECT; see object.h.
#ifndef ENTABLE_COMMON_TEXT_H_
#define ENTABLE_COMMON_TEXT_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "common/memory.h"
#include "entable/value.h"

namespace entable::internal {

class alignas(8) Text {
 public:
  static constexpr std::size_t kInlineBytes = 12;
  static constexpr std::size_t kObjectIdentityBytes = 16;

  Text() = default;
  // Copies a short text and borrows a long one.
  explicit Text(std::string_view text) : size_(static_cast<std::uint32_t>(text.size())) {
    if (text.size() <= kInlineBytes) {
      std::copy(text.begin(), text.end(), bytes_.begin());
    } else {
      const char* pointer = text.data();
      std::memcpy(bytes_.data(), pointer, kPrefixBytes);
      std::memcpy(bytes_.data() + kPrefixBytes, static_cast<const void*>(&pointer), sizeof pointer);
    }
  }

  static Text OfObject(const void* identity) {
    Text cell({static_cast<const char*>(identity), kObjectIdentityBytes});
    cell.size_ |= kObjectFlag;
    return cell;
  }

  std::size_t size() const { return size_ & ~kObjectFlag; }
  bool is_object() const { return size_ == (kObjectFlag | kObjectIdentityBytes); }
  bool is_inline() const { return size_ <= kInlineBytes; }

  // For a short text these point into this very cell, so they must not outlive it.
  const char* data() const {
    if (is_inline()) return bytes_.data();
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes_.data() + kPrefixBytes, sizeof pointer);
    return pointer;
  }
  std::string_view view() const { return {data(), size()}; }

  // The cell's two halves. Those of two short texts are equal exactly when the texts are.
  std::uint64_t word(std::size_t half) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(this) + half * sizeof bits, sizeof bits);
    return bits;
  }

  friend bool operator==(const Text& a, const Text& b) {
    if (a.word(0) != b.word(0)) return false;
    return a.word(1) == b.word(1) || (!a.is_inline() && a.view() == b.view());
  }
  // By bytes, which for UTF-8 is by code point.
  friend bool operator<(const Text& a, const Text& b) {
    const int prefix = std::memcmp(a.bytes_.data(), b.bytes_.data(), kPrefixBytes);
    return prefix != 0 ? prefix < 0 : a.view() < b.view();
  }

 private:
  static constexpr std::size_t kPrefixBytes = 4;
  static constexpr std::uint32_t kObjectFlag = 0x8000'0000;  // no text is that long

  std::uint32_t size_ = 0;
  std::array<char, kInlineBytes> bytes_{};
};

// Bytes stay where they are, and objects alive, until Clear(), also when the arena is moved.
class TextArena {
 public:
  // Fails past kMaxTextBytes.
  char* Allocate(std::size_t bytes);
  Text Copy(std::string_view text);
  Text Copy(const Text& text) {
    if (text.is_inline()) return text;
    return text.is_object() ? Hold(text) : Copy(text.view());
  }
  void Clear();
  std::size_t bytes() const;

 private:
  Text Hold(const Text& object);

  std::vector<Array<char>> chunks_;
  std::vector<Value> objects_;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_TEXT_H_
