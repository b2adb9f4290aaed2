// The counted, pooled, 64-byte-aligned memory of a page. Copies share it.
#ifndef ENTABLE_STORAGE_PAGE_BLOCK_H_
#define ENTABLE_STORAGE_PAGE_BLOCK_H_

#include <cstddef>
#include <utility>

#include "common/memory.h"
#include "storage/page/cow.h"

namespace entable::internal {

class Block {
 public:
  Block() = default;
  // A block of text starts out all empty texts, and owns each. Any other is uninitialised.
  Block(std::size_t bytes, bool holds_text);
  static Block Zeroed(std::size_t bytes, bool holds_text = false);
  Block(const Block& other) noexcept : data_(other.data_) {
    if (data_ != nullptr) header().refs.Retain();
  }
  Block(Block&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  Block& operator=(Block other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Block() {
    if (data_ != nullptr && header().refs.Release()) Free();
  }

  explicit operator bool() const { return data_ != nullptr; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }
  std::size_t bytes() const { return data_ == nullptr ? 0 : header().bytes; }
  bool shared() const { return data_ != nullptr && header().refs.shared(); }

  // A new block, no smaller than this one, that has its content and then zeros.
  Block Clone(std::size_t new_bytes) const;

 private:
  struct alignas(kBlockAlignment) Header {
    RefCount refs;
    std::size_t bytes = 0;
    bool holds_text = false;
  };

  Header& header() const { return *(reinterpret_cast<Header*>(data_) - 1); }
  void Free() noexcept;

  std::byte* data_ = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_BLOCK_H_
