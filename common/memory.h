// Where pages and the executor's buffers get their memory.
//
// Blocks are 64-byte aligned and not zeroed. Freed blocks wait in a bounded pool, shared by all
// threads, so a steady workload asks the system for nothing.
#ifndef ENTABLE_COMMON_MEMORY_H_
#define ENTABLE_COMMON_MEMORY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "common/platform/compiler.h"

namespace entable::internal {

inline constexpr std::size_t kBlockAlignment = 64;

// Throws std::bad_alloc.
void* AllocateBlock(std::size_t bytes);
// `bytes` is what was asked for.
void FreeBlock(void* block, std::size_t bytes) noexcept;

// Asks the cache for memory that is about to be used.
inline void FetchBytes(const void* start, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += kBlockAlignment) FetchPast(start, line);
}

// A std::vector for plain data that takes pooled blocks and leaves new elements uninitialised.
template <typename T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  explicit Array(std::size_t size) { resize(size); }
  Array(const Array& other) { append(other); }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() {
    if (data_ != nullptr) FreeBlock(data_, capacity_ * sizeof(T));
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return capacity_ * sizeof(T); }

  void clear() { size_ = 0; }
  void reserve(std::size_t capacity) {
    if (capacity > capacity_) Grow(capacity);
  }
  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }
  void resize(std::size_t size, T fill) {
    reserve(size);
    if (size > size_) std::fill(data_ + size_, data_ + size, fill);
    size_ = size;
  }
  void assign(std::size_t size, T fill) {
    clear();
    resize(size, fill);
  }
  void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void append(std::span<const T> values) {
    reserve(size_ + values.size());
    std::copy(values.begin(), values.end(), end());
    size_ += values.size();
  }
  void swap(Array& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  [[gnu::noinline]] void Grow(std::size_t at_least) {
    const std::size_t capacity = std::max({at_least, 2 * capacity_, kBlockAlignment / sizeof(T)});
    // Where size_t has 32 bits, a count of rows may overflow it as bytes.
    T* data = static_cast<T*>(AllocateBlock(std::min(capacity, SIZE_MAX / sizeof(T)) * sizeof(T)));
    if (data_ != nullptr) {
      std::memcpy(data, data_, size_ * sizeof(T));
      FreeBlock(data_, capacity_ * sizeof(T));
    }
    data_ = data;
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_MEMORY_H_
