// Copy-on-write containers. Copying one costs an atomic increment; the first write after a copy
// clones only the path to what it changes. Copies may live on different threads.
//
// A Mutable call may throw std::bad_alloc, and then changes no content. Repeating it before the
// next copy allocates nothing, which is how a write reserves first and then cannot fail.
#ifndef ENTABLE_STORAGE_PAGE_COW_H_
#define ENTABLE_STORAGE_PAGE_COW_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "common/assert.h"
#include "common/counted.h"

namespace entable::internal {

class RefCount {
 public:
  void Retain() { count_.fetch_add(1, std::memory_order_relaxed); }
  // True if that was the last reference.
  bool Release() { return !shared() || count_.fetch_sub(1, std::memory_order_acq_rel) == 1; }
  bool shared() const { return count_.load(std::memory_order_acquire) != 1; }

 private:
  std::atomic<std::size_t> count_ = 1;
};

// Holds nothing at first; Mutable() then makes a T{}.
template <typename T>
class Cow {
 public:
  Cow() = default;
  explicit Cow(T value) : box_(new Box{{}, std::move(value)}) {}  // NOLINT(*-value-param): moved
  Cow(const Cow& other) noexcept : box_(other.box_) {
    if (box_ != nullptr) box_->refs.Retain();
  }
  Cow(Cow&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Cow& operator=(Cow other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Cow() {
    if (box_ != nullptr && box_->refs.Release()) delete box_;
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T* get() const { return box_ == nullptr ? nullptr : &box_->value; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }

  bool writable() const { return box_ != nullptr && !box_->refs.shared(); }
  T* IfWritable() { return writable() ? &box_->value : nullptr; }
  T& Mutable() {
    if (!writable()) [[unlikely]]
      Clone();
    return box_->value;
  }

 private:
  struct Box {
    static void* operator new(std::size_t bytes) { return AllocateCounted(bytes); }
    static void operator delete(void* box) { FreeCounted(box); }

    RefCount refs;
    T value;
  };

  [[gnu::noinline]] void Clone() { *this = box_ == nullptr ? Cow(T()) : Cow(box_->value); }

  Box* box_ = nullptr;
};

// A list in chunks, of elements that are cheap to copy. It may have gaps, which take a pointer for
// each 64 elements.
template <typename T>
class CowVector {
 public:
  std::size_t size() const { return size_; }
  // REQUIRES: it is not in a gap.
  const T& operator[](std::size_t i) const {
    ENTABLE_ASSERT(Find(i) != nullptr);
    return (*(*chunks_)[i / kChunk])[i % kChunk];
  }
  // nullptr in a gap, and past the end.
  const T* Find(std::size_t i) const {
    const Chunk* chunk = i < size_ ? (*chunks_)[i / kChunk].get() : nullptr;
    return chunk == nullptr ? nullptr : &(*chunk)[i % kChunk];
  }
  // Lengthens the list if need be.
  T& Mutable(std::size_t i) {
    auto& chunks = chunks_.Mutable();
    if (i / kChunk >= chunks.size()) chunks.resize(i / kChunk + 1);
    T& element = chunks[i / kChunk].Mutable()[i % kChunk];
    size_ = std::max(size_, i + 1);
    return element;
  }
  // nullptr if a copy shares it.
  T* IfWritable(std::size_t i) {
    auto* chunks = chunks_.IfWritable();
    auto* chunk = chunks == nullptr ? nullptr : (*chunks)[i / kChunk].IfWritable();
    return chunk == nullptr ? nullptr : &(*chunk)[i % kChunk];
  }
  void push_back(T value) { Mutable(size_) = std::move(value); }

  // These are for a T that is false when it is empty, as a T() is.
  bool Holds(std::size_t i) const { return Find(i) != nullptr && static_cast<bool>(*Find(i)); }
  void Erase(std::size_t i) {
    if (!Holds(i)) return;
    Mutable(i) = T();
    Cow<Chunk>& chunk = chunks_.Mutable()[i / kChunk];
    if (std::ranges::none_of(*chunk, [](const T& each) { return static_cast<bool>(each); }))
      chunk = {};
  }
  template <typename Visit>
  void ForEachHeld(const Visit& visit) const {
    if (!chunks_) return;
    for (const Cow<Chunk>& chunk : *chunks_) {
      if (!chunk) continue;
      for (const T& element : *chunk) {
        if (element) visit(element);
      }
    }
  }

 private:
  static constexpr std::size_t kChunk = 64;
  using Chunk = std::array<T, kChunk>;

  Cow<CountedVector<Cow<Chunk>>> chunks_;
  std::size_t size_ = 0;
};

// A hash map in shards. It cannot be listed, so its order reaches no result.
template <typename Key, typename T>
class CowMap {
 public:
  const T* Find(const Key& key) const {
    const Shard* shard = shards_ ? (*shards_)[ShardOf(key)].get() : nullptr;
    if (shard == nullptr) return nullptr;
    const auto found = Seek(*shard, key);
    return found == shard->end() || found->first != key ? nullptr : &found->second;
  }
  T& Mutable(const Key& key) {
    Shard& shard = shards_.Mutable()[ShardOf(key)].Mutable();
    auto found = Seek(shard, key);
    if (found == shard.end() || found->first != key) found = shard.insert(found, {key, T()});
    return found->second;
  }
  void Erase(const Key& key) {
    std::erase_if(shards_.Mutable()[ShardOf(key)].Mutable(),
                  [&](const Item& item) { return item.first == key; });
  }

 private:
  using Item = std::pair<Key, T>;
  // Sorted. Abseil's tables are left broken by an allocation that fails.
  using Shard = CountedVector<Item>;
  static constexpr int kShardBits = 7;

  static auto Seek(auto& shard, const Key& key) {
    return std::lower_bound(
        shard.begin(), shard.end(), key,
        [](const Item& item, const Key& sought) { return item.first < sought; });
  }
  static std::size_t ShardOf(const Key& key) {
    return std::uint64_t{std::hash<Key>()(key)} * 0x9E37'79B9'7F4A'7C15 >> (64 - kShardBits);
  }

  Cow<std::array<Cow<Shard>, 1 << kShardBits>> shards_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_COW_H_
