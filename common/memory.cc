// Sizes round up to classes of 64 bytes plus a payload, four classes to each doubling, so a page of
// 2^k bytes and its header waste nothing. Small classes are cut from 2 MB slabs, and a larger block
// is a mapping of its own. Empty slabs and freed mappings wait in one cache of bounded size.
#include "common/memory.h"

#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <new>

#include "common/memory_account.h"
#include "common/platform/static_mutex.h"
#include "common/platform/system.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define ENTABLE_ADDRESS_SANITIZER
#endif
#endif

namespace entable::internal {

namespace {

constexpr std::size_t kMaxBlockBytes = std::size_t{1} << (sizeof(std::size_t) == 8 ? 46 : 30);

// Each way of taking a block also keeps its account, and gives that back with the block.
#if defined(__SANITIZE_ADDRESS__) || defined(ENTABLE_ADDRESS_SANITIZER)

// A pool would hide overruns and stale pointers from the sanitizer.
void* TakeBlock(std::size_t bytes, MemoryAccount* account) {
  void* start = ::operator new(kBlockAlignment + bytes, std::align_val_t{kBlockAlignment});
  *static_cast<MemoryAccount**>(start) = account;
  return static_cast<std::byte*>(start) + kBlockAlignment;
}

MemoryAccount* ReturnBlock(void* block, std::size_t /*bytes*/) {
  void* start = static_cast<std::byte*>(block) - kBlockAlignment;
  MemoryAccount* account = *static_cast<MemoryAccount**>(start);
  ::operator delete(start, std::align_val_t{kBlockAlignment});
  return account;
}

#else

constexpr std::size_t kSlabBytes = kHugePageBytes;
constexpr std::size_t kMaxCachedBytes = std::size_t{256} << 20;
// A multiple of every system's page size.
constexpr std::size_t kMappingUnit = std::size_t{64} << 10;

struct SizeClass {
  std::size_t index;
  std::size_t bytes;
};

constexpr SizeClass SizeClassOf(std::size_t bytes) {
  const std::size_t payload = (std::max<std::size_t>(bytes, 1) - 1) / kBlockAlignment;
  if (payload <= 8) return {payload, (payload + 1) * kBlockAlignment};
  const std::size_t shift = std::bit_width(payload - 1) - 3;
  const std::size_t steps = ((payload - 1) >> shift) + 1;
  return {4 * shift + steps, ((steps << shift) + 1) * kBlockAlignment};
}

constexpr std::size_t kSlabClasses = SizeClassOf(kSlabBytes / 8).index + 1;
constexpr std::size_t kSizeClasses = SizeClassOf(kMaxBlockBytes).index + 1;
// In the cache, slabs take a list that no larger block uses.
constexpr SizeClass kWholeSlab{0, kSlabBytes};

constexpr std::size_t RoundUpBytes(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

class MappingCache {
 public:
  void* Take(SizeClass size, bool huge_pages) {
    const std::lock_guard lock(mutex_);
    if (Idle* idle = lists_[size.index]) {
      lists_[size.index] = idle->next;
      bytes_ -= idle->bytes;
      return idle;
    }
    const std::size_t bytes = RoundUpBytes(size.bytes, kMappingUnit);
    if (void* mapping = MapMemory(bytes, huge_pages)) return mapping;
    ShrinkTo(0);
    if (void* mapping = MapMemory(bytes, huge_pages)) return mapping;
    throw std::bad_alloc();
  }

  void Give(void* mapping, SizeClass size) {
    const std::size_t bytes = RoundUpBytes(size.bytes, kMappingUnit);
    if (bytes > kMaxCachedBytes / 2) {
      UnmapMemory(mapping, bytes);
      return;
    }
    const std::lock_guard lock(mutex_);
    ShrinkTo(kMaxCachedBytes - bytes);
    lists_[size.index] = new (mapping) Idle{lists_[size.index], bytes};
    bytes_ += bytes;
  }

 private:
  struct Idle {
    Idle* next;
    std::size_t bytes;
  };

  // The classes take turns, so that one no longer in use cannot keep its share.
  void ShrinkTo(std::size_t limit) {
    for (; bytes_ > limit; victim_ = (victim_ + 1) % kSizeClasses) {
      Idle* idle = lists_[victim_];
      if (idle == nullptr) continue;
      lists_[victim_] = idle->next;
      bytes_ -= idle->bytes;
      UnmapMemory(idle, idle->bytes);
    }
  }

  StaticMutex mutex_;
  std::array<Idle*, kSizeClasses> lists_{};
  std::size_t bytes_ = 0;
  std::size_t victim_ = 0;
};

constinit MappingCache mapping_cache;

// The slabs of one size class.
class alignas(kBlockAlignment) SlabPool {
 public:
  void* Allocate(std::size_t bytes, MemoryAccount* account) {
    const std::lock_guard lock(mutex_);
    if (with_room_ == nullptr) AddSlab();
    Slab* slab = with_room_;
    void* block = slab->freed;
    if (block != nullptr) {
      slab->freed = slab->freed->next;
    } else {
      block = reinterpret_cast<std::byte*>(slab) + slab->cut_bytes;
      slab->cut_bytes += bytes;
      slab->room -= bytes + sizeof account;
    }
    slab->AccountOf(block, bytes) = account;
    ++slab->live;
    if (slab->IsFull(bytes)) Unlink(slab);
    return block;
  }

  MemoryAccount* Free(void* block, std::size_t bytes) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) % kSlabBytes;
    auto* slab = reinterpret_cast<Slab*>(static_cast<std::byte*>(block) - offset);
    const std::lock_guard lock(mutex_);
    MemoryAccount* account = slab->AccountOf(block, bytes);
    if (slab->IsFull(bytes)) Link(slab);
    slab->freed = new (block) Freed{slab->freed};
    if (--slab->live != 0 || (slab->previous == nullptr && slab->next == nullptr)) return account;
    Unlink(slab);
    --slab_count_;
    mapping_cache.Give(slab, kWholeSlab);
    return account;
  }

 private:
  struct Freed {
    Freed* next;
  };
  struct alignas(kBlockAlignment) Slab {
    bool IsFull(std::size_t bytes) const {
      return freed == nullptr && room < bytes + sizeof(MemoryAccount*);
    }
    // Blocks are cut from the start, and their accounts listed from the end.
    MemoryAccount*& AccountOf(void* block, std::size_t bytes) {
      auto* start = reinterpret_cast<std::byte*>(this);
      const auto offset =
          static_cast<std::uint32_t>(static_cast<std::byte*>(block) - start - kBlockAlignment);
      return *(reinterpret_cast<MemoryAccount**>(start + kSlabBytes) - 1 -
               offset / static_cast<std::uint32_t>(bytes));
    }

    Slab* previous = nullptr;
    Slab* next = nullptr;
    Freed* freed = nullptr;
    std::size_t cut_bytes = kBlockAlignment;
    std::size_t room = kSlabBytes - kBlockAlignment;
    std::size_t live = 0;
  };

  void AddSlab() {
    // The first slabs take small pages, so that a small world stays small.
    Link(new (mapping_cache.Take(kWholeSlab, slab_count_ >= 2)) Slab);
    ++slab_count_;
  }
  void Link(Slab* slab) {
    slab->previous = nullptr;
    slab->next = with_room_;
    if (with_room_ != nullptr) with_room_->previous = slab;
    with_room_ = slab;
  }
  void Unlink(Slab* slab) {
    (slab->previous != nullptr ? slab->previous->next : with_room_) = slab->next;
    if (slab->next != nullptr) slab->next->previous = slab->previous;
  }

  StaticMutex mutex_;
  Slab* with_room_ = nullptr;
  std::size_t slab_count_ = 0;
};

constinit std::array<SlabPool, kSlabClasses> slab_pools;

// A mapping is rounded up well past its size class.
MemoryAccount*& AccountOfMapping(void* mapping, SizeClass size) {
  return *reinterpret_cast<MemoryAccount**>(static_cast<std::byte*>(mapping) + size.bytes);
}

void* TakeBlock(std::size_t bytes, MemoryAccount* account) {
  const SizeClass size = SizeClassOf(bytes);
  if (size.index < kSlabClasses) return slab_pools[size.index].Allocate(size.bytes, account);
  void* mapping = mapping_cache.Take(size, true);
  AccountOfMapping(mapping, size) = account;
  return mapping;
}

MemoryAccount* ReturnBlock(void* block, std::size_t bytes) {
  const SizeClass size = SizeClassOf(bytes);
  if (size.index < kSlabClasses) return slab_pools[size.index].Free(block, size.bytes);
  MemoryAccount* account = AccountOfMapping(block, size);
  mapping_cache.Give(block, size);
  return account;
}

#endif

}  // namespace

void* AllocateBlock(std::size_t bytes) {
  if (bytes > kMaxBlockBytes) throw std::bad_alloc();
  MemoryAccount* account = AccountScope::current();
  if (account == nullptr) return TakeBlock(bytes, nullptr);
  const std::size_t charge = std::max(bytes, kBlockAlignment);
  account->Charge(charge);
  try {
    return TakeBlock(bytes, account);
  } catch (...) {
    account->Credit(charge);
    throw;
  }
}

void FreeBlock(void* block, std::size_t bytes) noexcept {
  if (MemoryAccount* account = ReturnBlock(block, bytes))
    account->Credit(std::max(bytes, kBlockAlignment));
}

}  // namespace entable::internal
